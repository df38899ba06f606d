/** Staging, and the commands that make commits. */
import { display, isKnown, type Value } from '../../../shell/value.ts';
import { WHOLE_TREE } from '../../../workspace/queries.ts';
import type { Repository } from '../../../workspace/repository.ts';
import type { Options } from '../../options.ts';
import { checkContents, checkMessage } from './contents.ts';
import {
  type Git,
  isThrowaway,
  namesOnStdin,
  pathOf,
  pathspecsOf,
  report,
  selectionOf,
  subcommand,
  type Subcommand,
  type Subcommands,
  topOf,
} from './context.ts';
import { currentBranch, lineOf, note } from './line.ts';
import { keep, overwriteIgnored } from './losses.ts';
import { stage, stageSecrets } from './secrets.ts';

const MESSAGE: string = 'm|message= F|file= S|gpg-sign=? cleanup= verify no-edit';
const SEQUENCE: string = 'continue abort quit skip strategy= X|strategy-option= S|gpg-sign=? cleanup= empty=';

/** Variables that switch off a hook manager, each with the values that do. */
const HOOK_SWITCHES: readonly (readonly [name: string, off: RegExp])[] = [
  ['HUSKY', /^0$/],
  ['HUSKY_SKIP_HOOKS', /^(?:1|true)$/],
  ['LEFTHOOK', /^(?:0|false)$/],
  ['OVERCOMMIT_DISABLE', /^1$/],
  ['SKIP', /^[a-z][\w,-]+$/],
  ['SKIP_SIMPLE_GIT_HOOKS', /^1$/],
];

const add: Subcommand = subcommand(
  `dry-run|n f|force A|all u|update N|intent-to-add p|patch i|interactive e|edit chmod= pathspec-from-file= renormalize`,
  async (git, options) => {
    const pathspecs = await pathspecsOf(git, options);
    if (pathspecs.length === 0 && !options.has('all', 'update')) return;
    const depth = options.has('update', 'patch', 'renormalize')
      ? 'tracked'
      : options.has('force')
        ? 'ignored'
        : 'untracked';
    await stageSecrets(git, pathspecs, depth);
    if (!options.has('patch', 'interactive', 'edit', 'intent-to-add')) {
      note(git, { kind: 'stage', selection: selectionOf(git, pathspecs), depth });
    }
  },
);

const pick: Subcommand = subcommand(`${SEQUENCE} no-commit|n m|mainline= no-verify`, replay);

export const commitCommands: Subcommands = {
  add,
  stage: add,
  'cherry-pick': pick,
  revert: pick,
  am: subcommand(
    `${SEQUENCE} no-verify|n verify show-current-patch=? C= p= directory= exclude= include= whitespace= patch-format=
     quoted-cr= resolvemsg= resolved`,
    replay,
  ),

  commit: subcommand(
    `${MESSAGE} no-verify|n dry-run|short|porcelain|long a|all i|include o|only p|patch|interactive amend
     C|reuse-message= c|reedit-message= fixup= squash= author= date= t|template= trailer= u|untracked-files=?
     pathspec-from-file= allow-empty allow-empty-message no-gpg-sign no-post-rewrite no-status no-signoff`,
    commit,
  ),

  'commit-tree': subcommand(`${MESSAGE} p=`, async (git) =>
    report(git, 'commit', 'makes a commit with git commit-tree'),
  ),

  'fast-import': async (git) => report(git, 'commit', 'makes commits with git fast-import'),

  merge: subcommand(
    `${MESSAGE} ${SEQUENCE} s= no-verify no-verify-signatures squash no-commit no-ff no-stat into-name=`,
    async (git, options) => {
      if (options.has('abort', 'quit')) return;
      await checkHooks(git, options);
      if (options.has('continue')) return reportCommit(git, 'commits the merge', []);
      report(git, 'merge', `merges ${options.operands.map(display).join(', ') || 'the upstream branch'}`);
      for (const { text } of options.operands) await keep(git, text);
      await overwriteIgnored(git, options.operands[0]?.text ?? '@{upstream}', 'merge');
    },
  ),

  rebase: subcommand(
    `${SEQUENCE} s= x|exec= onto= no-verify verify C= whitespace= trailer= edit-todo show-current-patch`,
    async (git, options) => {
      await checkHooks(git, options);
      if (!options.has('abort', 'quit', 'edit-todo', 'show-current-patch'))
        report(git, 'commit', 'makes commits with git rebase');
      await overwriteIgnored(git, (options.value('onto') ?? options.operands[0])?.text);
      for (const script of options.values('exec')) await git.call.shell(script, { cwd: topOf(git) });
    },
  ),

  bisect: async (git, [verb, ...argv]) => {
    if (verb?.text === 'run' && argv.length > 0) await git.call.run(argv, { cwd: topOf(git) });
  },

  'update-index': subcommand(
    'add cacheinfo= chmod= assume-unchanged skip-worktree force-remove stdin',
    async (git, options) => {
      // Agents' own snapshots list their files this way, so a list that can't be seen is not taken to name secrets.
      const files = [...options.operands, ...(options.has('stdin') ? namesOnStdin(git).filter(isKnown) : [])];
      if (options.has('add') && files.length > 0) await stageSecrets(git, files, 'ignored');
    },
  ),

  'hash-object': subcommand('w t= path= stdin stdin-paths', async (git, options) => {
    if (!options.has('w')) return;
    for (const file of options.has('stdin-paths') ? namesOnStdin(git) : options.operands)
      stage(git, await git.call.files.read(pathOf(git, file)));
    if (options.has('stdin') && git.call.stdin) stage(git, git.call.stdin);
  }),
};

/** States each way in which this run goes round the repository's hooks. */
export async function checkHooks(git: Git, options: Options): Promise<void> {
  const assigned = git.call.command?.assignments ?? {};
  const cause =
    options.given.findLast(({ name }) => name === 'no-verify' || name === 'verify')?.name === 'no-verify'
      ? '--no-verify'
      : git.settings.has('core.hookspath')
        ? 'core.hooksPath'
        : HOOK_SWITCHES.find(([name, off]) => off.test(assigned[name] ?? ''))?.[0];
  if (!cause || (git.name !== 'push' && (await isThrowaway(git)))) return;
  report(git, 'skip-hooks', `skips the repository's git hooks (${cause})`);
}

async function replay(git: Git, options: Options): Promise<void> {
  await checkHooks(git, options);
  if (!options.has('abort', 'quit', 'show-current-patch', 'no-commit'))
    report(git, 'commit', `makes commits with git ${git.name}`);
}

async function commit(git: Git, options: Options): Promise<void> {
  await checkHooks(git, options);
  const pathspecs = await pathspecsOf(git, options);
  const summary = options.has('amend') ? 'amends the last commit' : 'makes a commit';
  // A hunk can be edited on its way in.
  if (options.has('patch')) report(git, 'commit', summary);
  else await reportCommit(git, summary, pathspecs);
  for (const message of options.values('message')) checkMessage(git, message);
  for (const file of options.values('file'))
    checkMessage(git, file.text === '-' ? (git.call.stdin ?? file) : await git.call.files.read(pathOf(git, file)));
  const takesEdits = options.has('all') || pathspecs.length > 0;
  if (takesEdits) await stageSecrets(git, pathspecs, 'tracked');
  const selection = takesEdits ? selectionOf(git, pathspecs) : WHOLE_TREE;
  const only = options.has('only') || (pathspecs.length > 0 && !options.has('include'));
  await checkContents(git, takesEdits ? selection : undefined, only);
  if (options.has('patch')) return;
  const move = note(git, { kind: takesEdits ? 'save' : 'save-staged', selection, depth: 'tracked' });
  lineOf(git).commits.push({ move, branch: await currentBranch(git) });
}

/** A commit of the index, and of the files that `pathspecs` select. */
async function reportCommit(git: Git, summary: string, pathspecs: readonly Value[]): Promise<void> {
  if (!git.repository || !(await showsInStatus(git, git.repository, pathspecs))) return report(git, 'commit', summary);
  git.call.emit({ kind: 'git', operation: 'commit', resource: git.repository.root, summary, tags: ['from-worktree'] });
}

async function showsInStatus(git: Git, repository: Repository, pathspecs: readonly Value[]): Promise<boolean> {
  const { call, settings } = git;
  if (call.remote || call.variable('GIT_INDEX_FILE') || settings.has('core.worktree')) return false;
  if ((await call.scene.workspace.repository(repository.root))?.gitDirectory !== repository.gitDirectory) return false;
  if (pathspecs.length === 0) return true;
  // A file marked assume-unchanged has a lower-case letter. Status passes it over, but a commit that names it does not.
  const selection = selectionOf(git, pathspecs);
  const files = await repository.git(['ls-files', '-v', '-z', '--', ...selection.pathspecs], selection.cwd);
  return files !== undefined && !/(?:^|\0)[a-z]/.test(files);
}

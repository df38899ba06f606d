/** The commands that overwrite or delete files of the working tree. */
import { isKnown, literal, type Value } from '../../../shell/value.ts';
import { type Change, filesIn, WHOLE_TREE } from '../../../workspace/queries.ts';
import { within } from '../../files/containment.ts';
import type { Options } from '../../options.ts';
import {
  configuration,
  type Git,
  isTrue,
  namesOnStdin,
  pathOf,
  pathspecsOf,
  selectionOf,
  subcommand,
  type Subcommands,
} from './context.ts';
import { lineOf, note } from './line.ts';
import { discard, discardInSubmodules, dropRefs, isHead, keep, moveHead, overwriteIgnored } from './losses.ts';

const PATHS: string =
  'p|patch pathspec-from-file= pathspec-file-nul recurse-submodules=? q|quiet U|unified= inter-hunk-context=';
const SWITCH: string = 'f|force|discard-changes d|detach m|merge conflict= orphan= t|track=? guess overwrite-ignore';

export const discardCommands: Subcommands = {
  reset: subcommand(`${PATHS} hard soft mixed merge keep N|intent-to-add refresh`, reset),
  checkout: subcommand(`${PATHS} ${SWITCH} create|b= force-create|B= 2|ours 3|theirs overlay no-overlay`, checkout),
  switch: subcommand(`${PATHS} ${SWITCH} create|c= force-create|C=`, switchBranch),
  restore: subcommand(`${PATHS} s|source= S|staged W|worktree 2|ours 3|theirs m|merge conflict= overlay`, restore),
  clean: subcommand('dry-run|n f|force i|interactive d x X e|exclude= q|quiet', clean),
  rm: subcommand(`${PATHS} dry-run|n f|force r cached ignore-unmatch sparse`, remove),
  mv: subcommand('dry-run|n f|force k v|verbose sparse', move),
  apply: subcommand(
    `R|reverse cached check stat numstat summary apply p= C= directory= include= exclude= whitespace=
     build-fake-ancestor=`,
    apply,
  ),

  'read-tree': subcommand('dry-run|n reset u m empty prefix= index-output=', async (git, options) => {
    if (options.has('empty')) note(git, { kind: 'untrack', selection: WHOLE_TREE, depth: 'tracked' });
    if (!options.has('reset') || !options.has('u')) return;
    await discard(git, { selection: WHOLE_TREE, source: options.operands.at(-1)?.text });
  }),

  'checkout-index': subcommand('f|force a|all stdin temp prefix= stage= u|index z', async (git, options) => {
    const elsewhere = options.has('temp') || !/^(?:\.\/)?$/.test(options.value('prefix')?.text ?? '');
    if (!options.has('force') || elsewhere) return;
    const named = options.has('stdin') ? namesOnStdin(git) : options.operands;
    const pathspecs = options.has('all') ? [literal('.')] : named;
    if (pathspecs.length > 0) await discard(git, { selection: selectionOf(git, pathspecs), takes: isEdited });
  }),
};

async function reset(git: Git, options: Options): Promise<void> {
  const mode = options.given.findLast(({ name }) => ['hard', 'soft', 'mixed', 'merge', 'keep'].includes(name))?.name;
  const target = (options.beforeDashes === 0 ? undefined : options.operands[0]?.text) ?? 'HEAD';
  if (mode === 'hard' || mode === 'merge' || mode === 'keep') {
    // `moveHead` comes first: it tells which of the action's own commits are left behind.
    await moveHead(git, target);
    if (mode === 'hard') await discardAll(git, options, target);
    if (mode === 'merge' && !(await isMerging(git)))
      await discard(git, { selection: WHOLE_TREE, takes: ({ staged }) => staged });
    return;
  }
  const movesBack = /^(?:HEAD|@)[~^]/.test(target);
  if (movesBack) for (const { move } of lineOf(git).commits) move.undone = true;
  if (mode === 'soft') return;
  const start = options.beforeDashes ?? (isHead(target) || movesBack ? 1 : 0);
  note(git, { kind: 'unstage', selection: selectionOf(git, await pathspecsOf(git, options, start)), depth: 'tracked' });
}

async function checkout(git: Git, options: Options): Promise<void> {
  const [first] = options.operands;
  const start = options.beforeDashes ?? (first && (await namesCommit(git, options, first)) ? 1 : 0);
  const given = await pathspecsOf(git, options, start);
  if (given.length === 0 && !options.has('patch')) return switchBranch(git, options);

  const source = start > 0 ? first?.text : undefined;
  const removesNew = options.has('no-overlay');
  await discard(git, {
    selection: selectionOf(git, given),
    source,
    takes: source === undefined ? isEdited : (change) => !change.conflicted && (removesNew || !change.added),
  });
  await followIntoSubmodules(git, options, given);
}

/** Without `--`, git takes the first operand for a commit if it names one, and for a path otherwise. */
async function namesCommit(git: Git, options: Options, first: Value): Promise<boolean> {
  if (options.has('create', 'force-create', 'orphan', 'detach', 'track') || isHead(first.text)) return true;
  if (options.has('ours', 'theirs') || /^[:.]|[*?[]/.test(first.text)) return false;
  if (!isKnown(first)) return !/\.\w+$/.test(first.text);
  // Restoring a file that is missing loses nothing either.
  const type = await git.call.files.type(pathOf(git, first));
  if (type === 'unknown') return !/\.[a-z]+$|\/$/.test(first.text);
  if (type === 'missing' && options.operands.length === 1) return true;
  return (await git.repository?.git(['rev-parse', '--quiet', '--verify', `${first.text}^{tree}`])) !== undefined;
}

async function switchBranch(git: Git, options: Options): Promise<void> {
  const start = options.operands[0]?.text;
  const replaced = options.value('force-create')?.text;
  const created = options.value('create')?.text;
  if (replaced !== undefined) await dropRefs(git, [`refs/heads/${replaced}`], start ?? 'HEAD');
  if (options.has('force')) await discardAll(git, options, start);
  else if (!options.has('no-overwrite-ignore')) await overwriteIgnored(git, start === '-' ? '@{-1}' : start);
  if (created !== undefined) await keep(git, start ?? 'HEAD');
  const branch = replaced ?? created ?? options.value('orphan')?.text ?? start;
  if (branch !== undefined) lineOf(git).branch = branch === '-' ? '@{-1}' : branch;
}

async function discardAll(git: Git, options: Options, source: string | undefined): Promise<void> {
  await discard(git, { selection: WHOLE_TREE, source });
  await followIntoSubmodules(git, options, []);
}

/** Git overwrites the submodules' files too if the option or its configuration says so. */
async function followIntoSubmodules(git: Git, options: Options, pathspecs: readonly Value[]): Promise<void> {
  if (!(await git.repository?.submodules())?.length) return;
  const last = options.given.findLast(({ name }) => name.endsWith('recurse-submodules'));
  const recurses = last
    ? last.name === 'recurse-submodules' && (!last.value.text || isTrue(last.value))
    : isTrue((await configuration(git)).get('submodule.recurse'));
  if (recurses) await discardInSubmodules(git, pathspecs, 'tracked');
}

async function restore(git: Git, options: Options): Promise<void> {
  const pathspecs = await pathspecsOf(git, options);
  if (pathspecs.length === 0 && !options.has('patch')) return;
  const selection = selectionOf(git, pathspecs);
  const source = options.value('source')?.text;
  if (options.has('staged') && !options.has('worktree'))
    return void note(git, { kind: 'unstage', selection, depth: 'tracked' });
  await discard(git, { selection, source, takes: options.has('staged') ? undefined : isEdited });
  await followIntoSubmodules(git, options, pathspecs);
}

async function clean(git: Git, options: Options): Promise<void> {
  if (!(await mayClean(git, options))) return;
  const selection = selectionOf(git, options.operands.length > 0 ? options.operands : [literal('.')]);
  const entersDirectories = options.has('d') || options.operands.length > 0;
  const rules = options.has('x') ? [] : ['--exclude-standard', ...(options.has('X') ? ['--ignored'] : [])];
  const excludes = options.values('exclude').map(({ text }) => `--exclude=${text}`);
  const listing = ['--others', '--directory', '--no-empty-directory', ...rules, ...excludes];
  const unspared =
    git.repository && excludes.length > 0 ? await filesIn(git.repository, selection, listing) : undefined;

  await discard(git, {
    selection,
    depth: options.has('x', 'X') ? 'ignored' : 'untracked',
    othersOnly: true,
    sparesRepositories: options.values('force').length < 2,
    takes: ({ path, kind, directory }) =>
      kind !== 'tracked' &&
      (unspared?.some((file) => within(file, path) || within(path, file)) ??
        (kind === 'ignored' || !options.has('X'))) &&
      (entersDirectories || !directory),
  });
}

/** Git cleans only by force, unless it is configured not to need it. */
export async function mayClean(git: Git, options: Options): Promise<boolean> {
  if (options.has('force', 'interactive')) return true;
  const required = (await configuration(git)).get('clean.requireforce');
  return required !== undefined && !isTrue(required);
}

async function remove(git: Git, options: Options): Promise<void> {
  // Without force, git removes only what it can bring back.
  if (!options.has('force', 'cached')) return;
  const pathspecs = await pathspecsOf(git, options);
  if (pathspecs.length === 0) return;
  const selection = selectionOf(git, pathspecs);
  if (options.has('cached')) return void note(git, { kind: 'untrack', selection, depth: 'tracked' });
  await discard(git, { selection, removes: true });
  await discardInSubmodules(git, pathspecs, 'ignored');
}

async function move(git: Git, options: Options): Promise<void> {
  const paths = options.operands.map((operand) => pathOf(git, operand));
  const target = paths.pop();
  if (!target || (!options.has('force') && (await git.call.files.type(target)) === 'file')) return;
  for (const source of paths) await git.call.files.move(source, target);
}

/** `git diff | git apply -R` takes the edits out, and keeps no patch. */
async function apply(git: Git, options: Options): Promise<void> {
  const { diffed } = lineOf(git);
  const isStream = ({ text }: Value): boolean => text === '-' || text.startsWith('/dev/fd/');
  const piped = options.operands.length > 0 ? options.operands.every(isStream) : git.call.stdin !== undefined;
  const onlyReports = options.has('check', 'stat', 'numstat', 'summary') && !options.has('apply');
  if (!diffed || !piped || !options.has('reverse') || options.has('cached') || onlyReports) return;
  await discard(git, { selection: diffed, takes: isEdited });
}

async function isMerging({ call, repository }: Git): Promise<boolean> {
  return !!repository && !!(await call.scene.workspace.status(`${repository.gitDirectory}/MERGE_HEAD`));
}

/** Taking one side of a conflict is how conflicts are resolved; both sides stay in their commits. */
function isEdited({ edited, conflicted }: Change): boolean {
  return edited && !conflicted;
}

/** Real output, for the commands whose output other commands act on. */
import path from 'node:path';
import { HOLE, isKnown, literal } from '../../../shell/value.ts';
import { WHOLE_TREE } from '../../../workspace/queries.ts';
import type { Options } from '../../options.ts';
import type { Result } from '../../program.ts';
import { type Git, selectionOf, subcommand, type Subcommands } from './context.ts';
import { currentBranch, lineOf, pending } from './line.ts';
import { secretsInDiff } from './patches.ts';

/** A longer listing is left unknown: following each line through a loop would cost more than it tells. */
const MAX_LINES: number = 2000;

/** Programs that only pass text on, so that nothing can come of what they are given. */
const FILTERS: ReadonlySet<string> = new Set(
  'head tail grep egrep rg wc sort uniq cut tr cat less column sed awk'.split(' '),
);

export const listingCommands: Subcommands = {
  'rev-parse': async (git, args) => revParse(git, args.map(({ text }) => text).join(' ')),

  'symbolic-ref': subcommand('short q|quiet', async (git, options) => {
    const [name, target] = options.operands;
    if (name?.text === 'HEAD' && !target && options.has('short')) return printBranch(git, HOLE);
  }),

  'ls-files': subcommand(
    'c|cached o|others i|ignored m|modified d|deleted exclude-standard directory full-name z x|exclude=',
    async (git, options) => {
      const flags = options.given.map(({ name, value }) =>
        name === 'x' ? `--exclude=${value.text}` : name.length === 1 ? `-${name}` : `--${name}`,
      );
      if (!flags.every((flag) => /^-[coimdz]$|^--(?:exclude(?:-standard$|=)|directory$|full-name$)/.test(flag))) return;
      if (!options.operands.every(isKnown)) return;
      const { pathspecs, cwd } = selectionOf(git, options.operands);
      return ask(git, ['ls-files', ...flags, '--', ...pathspecs], cwd);
    },
  ),

  status: subcommand('porcelain=? s|short v|verbose', async (git, options) => {
    const verbosity = options.values('v').length;
    if (verbosity > 0 && !options.has('porcelain', 'short'))
      return { stdout: await secretsInDiff(git, { revisions: ['HEAD'], paths: options.operands }, verbosity === 1) };
    const plain = options.given.length === 1 && options.has('porcelain', 'short') && options.operands.length === 0;
    if (plain && git.cwd === git.repository?.root && options.value('porcelain')?.text !== 'v2')
      return ask(git, ['status', '--porcelain']);
  }),
};

/** `detached` is what is printed when no branch is checked out. */
export async function printBranch(git: Git, detached: string): Promise<Result | void> {
  if (git.repository) return { stdout: literal(`${(await currentBranch(git)) ?? detached}\n`) };
}

export async function listBranches(git: Git, options: Options): Promise<Result | void> {
  const [target = literal('HEAD')] = options.operands;
  const filter = options.given.find(({ name }) => name === 'merged' || name === 'no-merged');
  const format = options.value('format')?.text ?? '%(HEAD) %(refname:short)';
  const understood = options.given.every(
    (option) => option === filter || option.name === 'format' || option.name === 'l',
  );
  if (!understood || !options.operands.every(isKnown) || !/^(?:%\((?:HEAD|refname(?::short)?)\)|[^%])*$/.test(format))
    return;
  const patterns = filter || options.operands.length === 0 ? [''] : options.operands.map(({ text }) => text);
  const merged = filter ? [`--${filter.name}=${filter.value.text || target.text}`] : [];
  return ask(git, [
    'for-each-ref',
    `--format=${format}`,
    ...merged,
    ...patterns.map((pattern) => `refs/heads/${pattern}`),
  ]);
}

/** `git diff --name-only`, against the index or HEAD. */
export async function listChanged(git: Git, options: Options): Promise<Result | void> {
  const { repository } = git;
  const { operands, beforeDashes = operands.length } = options;
  const revisions = operands.slice(0, beforeDashes).map(({ text }) => text);
  const understood = options.given.every(({ name }) => ['name-only', 'cached', 'z', 'diff-filter'].includes(name));
  if (!repository || !isWanted(git) || !understood || revisions.some((revision) => revision !== 'HEAD')) return;
  const selection = beforeDashes < operands.length ? selectionOf(git, operands.slice(beforeDashes)) : WHOLE_TREE;
  const changes = await pending(git, repository, { selection, depth: 'tracked' });
  const filter = options.value('diff-filter')?.text;
  const listed = changes?.filter(({ staged, edited, deleted, conflicted }) => {
    if (filter === 'U') return conflicted;
    if (filter === 'D') return deleted;
    return options.has('cached') ? staged : edited || revisions.length > 0;
  });
  if (!listed || listed.length > MAX_LINES) return;
  const end = options.has('z') ? '\0' : '\n';
  return { stdout: literal(listed.map((change) => path.relative(repository.root, change.path) + end).join('')) };
}

async function revParse(git: Git, query: string): Promise<Result | void> {
  const { repository, cwd, call } = git;
  if (!repository || cwd === undefined || call.remote) return;
  if (query === '--abbrev-ref HEAD') return printBranch(git, 'HEAD');
  const { root, gitDirectory, commonDirectory } = repository;
  const slashed = (relative: string): string => relative && `${relative}/`;
  const answer = new Map([
    ['--show-toplevel', root],
    ['--git-dir', gitDirectory],
    ['--absolute-git-dir', gitDirectory],
    ['--git-common-dir', commonDirectory],
    ['--show-prefix', slashed(path.relative(root, cwd))],
    ['--show-cdup', slashed(path.relative(cwd, root))],
    ['--is-inside-work-tree', 'true'],
  ]).get(query.replace('--path-format=absolute ', '').replace(/^--git-path .*/s, '--git-common-dir'));
  const below = /--git-path (.*)/s.exec(query)?.[1];
  if (answer !== undefined)
    return { stdout: literal(`${below ? path.join(answer, below) : answer}\n`), succeeds: true };
}

/** Git's own answer, unless earlier commands of the action would have changed it. */
async function ask(git: Git, args: readonly string[], cwd?: string): Promise<Result | void> {
  if (!isWanted(git) || (args[0] !== 'for-each-ref' && lineOf(git).moves.length > 0)) return;
  const output = await git.repository?.git(args, cwd);
  if (output !== undefined && output.split(/[\n\0]/, MAX_LINES + 1).length <= MAX_LINES)
    return { stdout: literal(output) };
}

function isWanted({ call: { readers } }: Git): boolean {
  return readers === undefined || !readers.every((reader) => FILTERS.has(reader));
}

/** The commands that print the contents of files. */
import path from 'node:path';
import { secretFileKind } from '../../../secrets/files.ts';
import { derive, HOLE, literal, type Origin, UNKNOWN, type Value } from '../../../shell/value.ts';
import { filesIn, literalPathspec } from '../../../workspace/queries.ts';
import { within } from '../../files/containment.ts';
import { searchTree } from '../../files/search.ts';
import type { Options } from '../../options.ts';
import type { Result } from '../../program.ts';
import {
  type Git,
  namesOnStdin,
  pathOf,
  selectionOf,
  subcommand,
  type Subcommand,
  type Subcommands,
  topOf,
} from './context.ts';
import { lineOf } from './line.ts';
import { listChanged } from './listing.ts';
import { compared, secretsInCommits, secretsInDiff } from './patches.ts';

const DIFF: string = `p|u|patch|patch-with-stat|patch-with-raw|c|cc|dd|binary|remerge-diff U|unified=? s|no-patch
  stat=? numstat shortstat name-only name-status summary raw quiet check committer= date= src-prefix= dst-prefix=
  line-prefix= word-diff-regex= diff-algorithm= anchored= decorate-refs= decorate-refs-exclude= exclude= glob=
  dirstat|X=? no-index cached|staged output= S= G= L= O= I= n|max-count= diff-filter= format=? pretty=? grep= author=
  since= until= z after= before= skip= g|walk-reflogs stdout o|output-directory=`;
const WITHOUT_CONTENTS: readonly string[] =
  'no-patch stat dirstat compact-summary numstat shortstat name-only name-status summary raw quiet'.split(' ');

const blame: Subcommand = subcommand(
  'L= S= contents= ignore-rev= ignore-revs-file= date= diff-algorithm=',
  async (git, options) => ({
    stdout: await contentsOf(git, [...options.operands, ...options.values('contents')]),
  }),
);

export const log: Subcommand = subcommand(
  DIFF,
  async (git, options) => {
    const traced = options.values('L').map((range) => derive(range.text.replace(/.*:/, ''), range));
    const shown = asksForPatch(options) ? [...options.operands, ...traced] : traced;
    const unnamed = asksForPatch(options)
      ? await secretsInCommits(git, await compared(git, options), options, true)
      : undefined;
    return deliver(git, options, derive(HOLE, await contentsOf(git, shown), unnamed));
  },
  { exact: true },
);

export const showCommands: Subcommands = {
  blame,
  annotate: blame,
  log,
  whatchanged: log,
  'format-patch': subcommand(`${DIFF} numbered|n`, formatPatch, { exact: true }),
  'diff-tree': plumbing(show),
  'diff-index': plumbing(diff),
  'diff-files': plumbing(diff),
  show: subcommand(DIFF, show, { exact: true }),
  diff: subcommand(DIFF, diff, { exact: true }),

  'cat-file': subcommand('p t s e batch=? batch-check=?', async (git, options) => {
    const objects = options.has('batch') ? namesOnStdin(git) : options.operands;
    if (!options.has('t', 's', 'e')) return { stdout: await contentsOf(git, objects.filter(isBlob)) };
  }),

  difftool: subcommand('x|extcmd= t|tool=', async (git, options) => {
    for (const script of options.values('extcmd')) await git.call.shell(script, { cwd: topOf(git) });
  }),

  archive: subcommand('o|output= format= prefix= add-file= remote= exec=', archive),

  grep: subcommand(
    `e= f= A|after-context= B|before-context= C|context= m|max-count= max-depth= threads= O|open-files-in-pager=?
     i|ignore-case v|invert-match w|word-regexp E|extended-regexp F|fixed-strings P|perl-regexp no-index untracked
     exclude-standard no-exclude-standard l|files-with-matches|name-only L|files-without-match c|count q|quiet`,
    grep,
  ),
};

async function show(git: Git, options: Options): Promise<Result | void> {
  const shown = showsPatch(options) ? options.operands : options.operands.filter(isBlob);
  const named = await contentsOf(git, shown);
  if (!showsEveryChange(options) || (shown.length > 0 && shown.every(isBlob))) return deliver(git, options, named);
  const what = await compared(git, options);
  const isPair = git.name === 'diff-tree' && what.revisions.length > 1;
  const unnamed = await (isPair ? secretsInDiff(git, what, false) : secretsInCommits(git, what, options, false));
  return deliver(git, options, derive(HOLE, named, unnamed));
}

/** Such a command prints contents only when told to. */
function plumbing(model: typeof show): Subcommand {
  return subcommand(DIFF, async (git, options) => (asksForPatch(options) ? model(git, options) : undefined), {
    exact: true,
  });
}

/** One revision alone means the commits since, unless a count is given. */
async function formatPatch(git: Git, options: Options): Promise<Result | void> {
  const { revisions, paths } = await compared(git, options);
  const isCounted = options.has('root') || options.given.some(({ name }) => /^\d$/.test(name));
  const ranges = revisions.map((revision) => (isCounted || revision.includes('..') ? revision : `${revision}..`));
  const content = await secretsInCommits(git, { revisions: ranges, paths }, options, true);
  if (options.has('stdout', 'output')) return deliver(git, options, content);
  const file = literal(`${options.value('o')?.text ?? '.'}/${HOLE}.patch`);
  await git.call.files.write(pathOf(git, file), { mode: 'replace', content });
}

/** `git stash show` and `git stash list`. A stash keeps untracked files in its third parent. */
export async function showStash(git: Git, options: Options, stash: string | undefined): Promise<Result | void> {
  if (!options.has('patch')) return;
  if (!stash) return log(git, ['-p', '-m', '-g', 'refs/stash', '--'].map(literal));
  const tracked = await secretsInDiff(git, { revisions: [`${stash}^`, stash], paths: [] }, false);
  const others = { revisions: [`${stash}^3`], paths: [] };
  const untracked = options.has('include-untracked', 'only-untracked')
    ? await secretsInCommits(git, others, options, false)
    : undefined;
  return { stdout: derive(HOLE, tracked, untracked) };
}

async function archive(git: Git, options: Options): Promise<Result | void> {
  const added = await contentsOf(git, options.values('add-file'));
  const named = options.operands.slice(1).map(({ text }) => text);
  const { cwd } = git;
  if (cwd === undefined || options.has('prefix', 'remote')) return deliver(git, options, added);
  const trees = (named.length > 0 ? named : ['.']).map((name): Origin => ({
    kind: 'revision',
    path: path.resolve(cwd, name),
    base: cwd,
  }));
  return deliver(git, options, { text: HOLE, origins: [...added.origins, ...trees] });
}

async function diff(git: Git, options: Options): Promise<Result | void> {
  if (options.has('name-only')) return listChanged(git, options);
  if (!showsPatch(options)) return;
  const { operands, beforeDashes } = options;
  const paths = operands.slice(beforeDashes ?? 0).filter(({ text }) => text !== 'HEAD');
  const comparesCommits = operands.some(({ text }) => /\.\.(?!\/)|[~^]/.test(text));
  lineOf(git).diffed = comparesCommits ? undefined : selectionOf(git, paths);
  // Given a path outside the working tree, git compares files on disk.
  const leavesTree = operands.some(
    ({ text }) => !git.repository || !within(path.resolve(git.cwd ?? '/', text), git.repository.root),
  );
  if (!options.has('no-index') && !leavesTree) {
    const unnamed = showsEveryChange(options)
      ? await secretsInDiff(git, await compared(git, options), options.has('cached'))
      : undefined;
    return deliver(git, options, derive(HOLE, await withoutUntracked(git, await contentsOf(git, operands)), unnamed));
  }
  const trees = await Promise.all(operands.map((operand) => git.call.files.readTree(pathOf(git, operand))));
  return deliver(git, options, derive(HOLE, ...trees));
}

async function grep(git: Git, options: Options): Promise<Result | void> {
  const { call } = git;
  const pager = options.value('open-files-in-pager');
  if (pager?.text) await call.shell(pager, { cwd: git.directory });
  if (options.has('files-with-matches', 'files-without-match', 'count', 'quiet')) return;

  const given = options.has('f') ? [UNKNOWN] : options.values('e');
  const first = given.length > 0 ? 0 : 1;
  // A commit is taken to hold what the working tree does.
  const { paths } = await compared(git, {
    operands: options.operands.slice(first),
    beforeDashes: options.beforeDashes && options.beforeDashes - first,
  });
  const obeysIgnores = options.has('no-index') ? options.has('exclude-standard') : !options.has('no-exclude-standard');
  const roots = paths.some(({ text }) => /^:|[*?[]/.test(text)) || paths.length === 0 ? [literal('.')] : paths;

  const origins: Origin[] = [];
  for (const root of roots) {
    const found = await searchTree(call.scene, call, {
      root: pathOf(git, root),
      patterns: given.length > 0 ? given : options.operands.slice(0, 1),
      dialect: options.has('F') ? 'fixed' : options.has('P') ? 'perl' : options.has('E') ? 'extended' : 'basic',
      ignoreCase: options.has('i'),
      whole: options.has('w') ? 'word' : undefined,
      inverted: options.has('v'),
      ignoreFiles: obeysIgnores ? ['.gitignore'] : undefined,
    });
    origins.push(...found.origins);
  }
  const found = { text: HOLE, origins };
  return { stdout: options.has('no-index', 'untracked') ? found : await withoutUntracked(git, found) };
}

/** Drops the secrets that lie in the working tree but are not tracked, as git does not look at them. */
async function withoutUntracked({ repository }: Git, content: Value): Promise<Value> {
  const inTree = (origin: Origin): string[] =>
    origin.kind === 'secret-file' && repository && within(origin.read.resource, repository.root)
      ? [origin.read.resource]
      : [];
  const secrets = content.origins.flatMap(inTree);
  if (!repository || secrets.length === 0) return content;
  const tracked = (await filesIn(repository, { pathspecs: secrets.map(literalPathspec) }, [])) ?? secrets;
  return {
    ...content,
    origins: content.origins.filter((origin) => inTree(origin).every((file) => tracked.includes(file))),
  };
}

/** What printing these paths and `REVISION:path` objects carries. Operands that name commits carry nothing. */
async function contentsOf(git: Git, operands: readonly Value[]): Promise<Value> {
  const { files, scene } = git.call;
  const origins: Origin[] = [];
  for (const operand of operands) {
    if (/^:[!^(]/.test(operand.text)) continue;
    const name = derive(operand.text.replace(/^(?::\d:|[^:]*:\/?)/, ''), operand);
    const fromTop = isBlob(operand) && !/^\.\.?\//.test(name.text);
    const file = fromTop ? derive(`${topOf(git).text}/${name.text}`, name) : pathOf(git, name);
    const real = isBlob(operand) ? await files.resolve(file) : undefined;
    if (real !== undefined) origins.push({ kind: 'revision', path: real });
    if (secretFileKind(path.resolve(git.cwd ?? '/', file.text), scene.home))
      origins.push(...(await files.read(file)).origins);
  }
  return { text: HOLE, origins };
}

async function deliver(git: Git, options: Options, content: Value): Promise<Result | void> {
  const output = options.value('output');
  if (!output) return { stdout: content };
  await git.call.files.write(pathOf(git, output), { mode: 'replace', content });
}

function showsPatch(options: Options): boolean {
  return asksForPatch(options) || !options.has(...WITHOUT_CONTENTS);
}

/** `-s` takes back the formats before it. A listing of names wins over a patch wherever it stands. */
function asksForPatch({ given }: Options): boolean {
  const names = given.slice(given.findLastIndex(({ name }) => name === 's') + 1).map(({ name }) => name);
  return (
    names.some((name) => name === 'p' || name === 'U') && !names.some((name) => /^name-(?:only|status)$/.test(name))
  );
}

/** `--check` prints only the lines with faults of white space, which is not worth asking git about. */
function showsEveryChange(options: Options): boolean {
  return showsPatch(options) && !options.has('check');
}

function isBlob({ text }: Value): boolean {
  return /^(?:[^:]+:|:[^/!^(])/.test(text);
}

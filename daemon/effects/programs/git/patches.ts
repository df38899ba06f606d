/** The secret files that a patch takes in though the command does not name them. */
import path from 'node:path';
import { isSourceFile, secretFileKind } from '../../../secrets/files.ts';
import { derive, HOLE, isKnown, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { changesIn, literalPathspec, records } from '../../../workspace/queries.ts';
import { type Tracked, trackedIn } from '../../../workspace/tracked.ts';
import type { Options } from '../../options.ts';
import { type Git, pathOf, selectionOf } from './context.ts';

/** What a command compares. */
export interface Compared {
  readonly revisions: readonly string[];
  readonly paths: readonly Value[];
}

/** A log is followed this far back. */
const MAX_COMMITS: number = 200;
/** Keys and settings that are committed here are made up. */
const SAMPLES: RegExp = /(?:^|\/)(?:tests?|testdata|spec|__\w+__|fixtures?|examples?|samples?)\//i;
/** The options of a log that choose its commits, without a value and with one. */
const CHOOSING: RegExp = /^(?:all|branches|tags|remotes|first-parent|no-merges)$/;
const FILTERING: RegExp = /^(?:branches|tags|remotes|grep|author|since|until|after|before|skip)$/;
const NAMES: readonly string[] = ['-r', '-z', '--name-only'];

const indexesWithSecrets: WeakMap<Tracked, boolean> = new WeakMap();

/** Without `--`, git takes for a path whatever is on the disk. */
export async function compared(
  git: Git,
  { operands, beforeDashes }: Pick<Options, 'operands' | 'beforeDashes'>,
): Promise<Compared> {
  const revisions: string[] = [];
  const paths: Value[] = [];
  for (const [index, operand] of operands.entries()) {
    const isPath =
      beforeDashes === undefined
        ? /^:|[*?]/.test(operand.text) || /^(?:file|directory)$/.test(await git.call.files.type(pathOf(git, operand)))
        : index >= beforeDashes;
    if (isPath) paths.push(operand);
    // Either end of a range may be given to git alone, where it must not pass for an option.
    else if (!/(?:^|\.\.)-/.test(operand.text)) revisions.push(isKnown(operand) ? operand.text : 'HEAD');
  }
  return { revisions, paths };
}

/** Those in the patches of the commits that a log lists. With `walks` off, as for `git show`, only a range is followed. */
export async function secretsInCommits(
  git: Git,
  { revisions, paths }: Compared,
  options: Options,
  walks: boolean,
): Promise<Value> {
  const { repository } = git;
  const { pathspecs, cwd } = selectionOf(git, paths);
  const chosen = options.given.flatMap(({ name, value: { text } }) =>
    (text ? FILTERING : CHOOSING).test(name) ? `--${name}${text && `=${text}`}` : [],
  );
  const searches = ['S', 'G'].flatMap((name) =>
    options.values(name).flatMap(({ text }) => (text ? `-${name}${text}` : [])),
  );
  const digits =
    options.value('max-count')?.text ?? options.given.map(({ name }) => (/^\d$/.test(name) ? name : '')).join('');
  const count = Math.min((searches.length === 0 && Number(digits)) || MAX_COMMITS, MAX_COMMITS);
  const starts = revisions.length > 0 ? revisions : ['HEAD'];
  const walk = options.has('walk-reflogs') ? ['--walk-reflogs'] : [];
  const isRange = walks || revisions.some((revision) => revision.includes('..'));
  // A given count is of the commits that touch the paths. Our own is of all, or the whole history might be walked.
  const sparse = count < MAX_COMMITS ? [] : ['--full-history', '--sparse'];
  const extent = isRange ? [`--max-count=${count}`, ...sparse] : ['--no-walk'];
  const merges = options.has('m') ? '-m' : '-c';
  const namesIn = async (...more: string[]): Promise<string[] | undefined> => {
    const args = ['log', '--format=', '--root', '--no-renames', merges, ...NAMES, ...extent, ...walk, ...chosen];
    return records(await repository?.git([...args, '--ignore-missing', ...starts, ...more], cwd));
  };
  const secrets = secretsAmong(git, await namesIn('--', ...pathspecs));
  // Searching every patch is slow, so only those of the secrets are searched.
  if (secrets.length === 0 || searches.length === 0) return carrying(git, secrets);
  return carrying(git, secretsAmong(git, await namesIn(...searches, '--', ...secrets.map(literalPathspec))));
}

/** Those that differ between two commits, or between the working tree or the index and a commit. */
export async function secretsInDiff(git: Git, { revisions, paths }: Compared, cached: boolean): Promise<Value> {
  const { repository } = git;
  if (!repository) return UNKNOWN;
  const selection = selectionOf(git, paths);
  const ask = async (...args: string[]): Promise<string[]> =>
    secretsAmong(git, records(await repository.git([...args, '--', ...selection.pathspecs], selection.cwd)));
  const [from, to] = revisions.flatMap((range) => range.split(/\.{2,3}/)).map((end) => end || 'HEAD');
  if (from && to) {
    const base = revisions[0]?.includes('...') ? ['--merge-base'] : [];
    return carrying(git, await ask('diff-tree', ...NAMES, ...base, from, to));
  }
  // An index that lists no secret can still differ from a commit by one that was taken out of it.
  const [staged, mayBeEdited] = await Promise.all([
    from || cached ? ask('diff-index', '--cached', ...NAMES, from ?? 'HEAD') : [],
    !cached && tracksSecret(git),
  ]);
  if (!mayBeEdited) return carrying(git, staged);
  const edited = (await changesIn(repository, selection, 'tracked'))?.filter(
    (change) => change.edited || change.deleted,
  );
  return carrying(git, [
    ...staged,
    ...secretsAmong(
      git,
      edited?.map((change) => change.path),
    ),
  ]);
}

/** `git diff` is too frequent to look at every file for each one, and an index is listed only once. */
async function tracksSecret(git: Git): Promise<boolean> {
  const tracked = git.repository && (await (await trackedIn(git.call.scene.workspace, git.repository)).load());
  if (!tracked) return false;
  if (!indexesWithSecrets.has(tracked))
    indexesWithSecrets.set(tracked, secretsAmong(git, tracked.unusual()).length > 0);
  return indexesWithSecrets.get(tracked) === true;
}

function secretsAmong({ repository, call }: Git, names: readonly string[] = []): string[] {
  const root = repository?.root ?? '/';
  return [...new Set(names.filter((name) => !isSourceFile(name)))]
    .map((name) => path.resolve(root, name))
    .filter((file) => secretFileKind(file, call.scene.home) && !SAMPLES.test(file.slice(root.length)));
}

async function carrying({ call }: Git, files: readonly string[]): Promise<Value> {
  return derive(HOLE, ...(await Promise.all(files.map((file) => call.files.read(literal(file))))));
}

import path from 'node:path';
import type { Operation } from '../../../effect.ts';
import { display, HOLE, literal, type Value } from '../../../shell/value.ts';
import { counted, listed } from '../../../text.ts';
import { hiddenEdits } from '../../../workspace/hidden.ts';
import {
  type Change,
  countCommits,
  type Depth,
  filesIn,
  records,
  type Selection,
  WHOLE_TREE,
} from '../../../workspace/queries.ts';
import type { Repository } from '../../../workspace/repository.ts';
import { lineage, within } from '../../files/containment.ts';
import { placeOf } from '../../files/tags.ts';
import { lostWork, workAmong } from '../../loss.ts';
import { type Git, type Losses, report, selectionOf } from './context.ts';
import { currentBranch, lineOf, pending, precedes } from './line.ts';

export interface Discard {
  readonly selection: Selection;
  /** By default only tracked files. */
  readonly depth?: Depth;
  readonly othersOnly?: boolean;
  /** Which of the selected changes are destroyed; by default all. */
  readonly takes?: (change: Change) => boolean;
  /** The commit whose files are written, over untracked ones too. */
  readonly source?: string;
  /** The selected files go, changed or not. */
  readonly removes?: boolean;
  /** An untracked directory that is a repository of its own is left alone. */
  readonly sparesRepositories?: boolean;
}

/** States what is lost when a command throws changes away. */
export async function discard(git: Git, what: Discard): Promise<void> {
  const { selection, depth = 'tracked', takes = () => true } = what;
  const source = nameable(what.source);
  const { scene } = git.call;
  // Git refuses an empty pathspec, as from an unset variable.
  const repository = selection.pathspecs.includes('') ? undefined : await atStake(git);
  if (!repository || (git.call.inScript && selection.pathspecs.some((pathspec) => pathspec === ':/*'))) return;
  const [changes, hidden, overwritten] = await Promise.all([
    pending(git, repository, { selection, depth, othersOnly: what.othersOnly }),
    what.othersOnly ? [] : hiddenEdits(scene.workspace, repository, selection, 'assume-unchanged'),
    source === undefined || isHead(source) ? [] : overwrittenBy(git, repository, source, selection),
  ]);
  if (!changes)
    return report(git, 'discard', 'may discard uncommitted work: git could not say what has changed', {
      lost: [repository.root],
    });
  const taken: Change[] = [];
  for (const change of [...changes, ...hidden].filter(takes)) {
    const spared = what.sparesRepositories && change.directory && (await scene.workspace.status(`${change.path}/.git`));
    if (!spared) taken.push(change);
  }
  const restored = changes.filter((change) => change.deleted || (change.kind === 'tracked' && takes(change)));
  const blockers = what.othersOnly ? [] : await inTheWay(git, repository, restored);
  const lost = [...new Set([...(await workAmong(scene, taken)), ...overwritten, ...(await lostWork(scene, blockers))])];
  const removed = what.removes && lost.length > 0 ? await filesIn(repository, selection, ['--cached']) : undefined;
  const swept = [...sweptAmong(taken, lost), ...blockers, ...(removed ?? [])];
  reportLost(git, 'discard', depth === 'tracked' ? 'discards edits to' : 'deletes the only copy of', lost, {
    swept,
    source,
  });
}

/**
 * Even without force, git overwrites an ignored file that the commit it checks out or merges has, though it stops for an
 * untracked one.
 */
export async function overwriteIgnored(git: Git, revision: string | undefined, how?: 'merge'): Promise<void> {
  const { repository, call } = git;
  const source = nameable(revision);
  if (!repository || source === undefined || isHead(source) || !(await atStake(git))) return;
  const shadowed = await overwrittenBy(git, repository, source, WHOLE_TREE, how ? ['--merge-base'] : []);
  if (shadowed.length === 0) return;
  const ignored = (await pending(git, repository, { selection: WHOLE_TREE, depth: 'ignored', othersOnly: true })) ?? [];
  const lost: string[] = [];
  for (const file of shadowed) {
    if (!ignored.some((change) => change.kind === 'ignored' && within(file, change.path))) continue;
    const incoming = await repository.git(['cat-file', 'blob', `${source}:${path.relative(repository.root, file)}`]);
    if (incoming === undefined || incoming !== (await call.scene.workspace.readText(file, Buffer.byteLength(incoming))))
      lost.push(file);
  }
  reportLost(git, 'discard', 'overwrites the only copy of', lost, { source });
}

/** What git clears away to write these files: a directory in the place of one, or a file in the place of its directory. */
async function inTheWay({ call }: Git, { root }: Repository, restored: readonly Change[]): Promise<string[]> {
  const { workspace } = call.scene;
  const files = new Set(restored.filter(({ edited }) => !edited).map((change) => change.path));
  const above = new Set([...files].flatMap((file) => [...lineage(path.dirname(file))]));
  const blockers: string[] = [];
  for (const file of new Set([...files, ...above])) {
    const type = file.length > root.length ? (await workspace.status(file))?.type : undefined;
    const blocks =
      type === 'directory' ? files.has(file) && !(await workspace.status(`${file}/.git`)) : type && above.has(file);
    if (blocks) blockers.push(file);
  }
  return blockers;
}

/** The untracked and ignored paths that go without being a loss. */
export function sweptAmong(taken: readonly Change[], lost: readonly string[]): string[] {
  const known = new Set(lost);
  return taken.filter((change) => change.kind !== 'tracked' && !known.has(change.path)).map((change) => change.path);
}

export function reportLost(
  git: Git,
  operation: Operation<'git'>,
  verb: string,
  lost: readonly string[],
  more?: Losses,
): void {
  if (lost.length === 0) return;
  const names = lost.map((file) => path.relative(git.repository?.root ?? '/', file) || '.');
  report(git, operation, `${verb} ${counted(lost.length, 'file')}: ${listed(names)}`, { lost, ...more });
}

/**
 * The repository that a destructive command would act on, unless nothing in it matters. Where it can't be looked at,
 * that is stated instead.
 */
export async function atStake(git: Git): Promise<Repository | undefined> {
  const { call, repository } = git;
  if (repository) return (await placeOf(call.scene, repository.root)) === 'temp' ? undefined : repository;
  if (git.cwd === undefined && !call.inScript && !call.remote?.disposable) {
    const summary = `git ${git.name} may destroy work in a repository that cannot be looked at first`;
    call.emit({ kind: 'unknown', operation: 'target', resource: display(git.directory), summary });
  }
  return undefined;
}

/** States the loss of the commits that only these refs lead to, once they are deleted or moved to `target`. */
export async function dropRefs(git: Git, refs: readonly string[], target?: string): Promise<void> {
  const repository = await atStake(git);
  if (!repository || refs.length === 0) return;
  const line = lineOf(git);
  const patterns = refs.map((ref) => ref.replaceAll(HOLE, '*'));
  if (git.call.inScript && patterns.some((pattern) => pattern.includes('*'))) return;
  const kept = line.kept
    .filter(({ by }) => precedes(by, git.call))
    .flatMap(({ revision }) => (revision.startsWith('-') ? [] : revision));
  // Git refuses to delete the branch that is checked out, so an unknown name is never that one.
  if (refs.some((ref) => ref.includes(HOLE))) kept.push('HEAD');
  const source = nameable(target);
  if (source !== undefined) kept.push(source);

  const revisions = [
    '--ignore-missing',
    ...patterns.map((pattern) => (pattern.includes('*') ? `--glob=${pattern}` : pattern)),
    '--not',
    ...[...patterns, 'refs/stash'].map((pattern) => `--exclude=${pattern}`),
    '--glob=refs/*',
    ...kept,
  ];
  const stored = await countCommits(repository, revisions);
  const isDropped = (branch = ''): boolean => refs.includes(`refs/heads/${branch}`) && !kept.includes(branch);
  const count = (stored ?? 0) + line.commits.filter(({ branch }) => target === undefined && isDropped(branch)).length;
  if (count === 0 && stored !== undefined) return;
  const names = listed(refs.map((ref) => display(ref).replace(/^refs\/(?:heads|tags)\//, '')));
  const commits = stored === undefined ? 'any commits' : counted(count, 'commit');
  report(git, 'drop-commits', `drops ${commits} of ${names} that no other branch, tag or remote holds`, {
    revisions,
    source,
  });
}

/** The same, for moving the branch that is checked out. */
export async function moveHead(git: Git, target: string): Promise<void> {
  if (isHead(target)) return;
  const branch = await currentBranch(git);
  const line = lineOf(git);
  const own = line.commits.filter((commit) => commit.branch === branch);
  if (!line.kept.some(({ revision }) => revision === branch)) for (const { move } of own) move.undone = true;
  await dropRefs(git, [branch === undefined ? 'HEAD' : `refs/heads/${branch}`], await revisionOf(git, target));
}

/** Notes that a revision's commits get another home. */
export async function keep(git: Git, revision: string): Promise<void> {
  if (nameable(revision) === undefined) return;
  lineOf(git).kept.push({ revision: await revisionOf(git, revision), by: git.call });
}

/** Discards the edits in each submodule that the pathspecs name. */
export async function discardInSubmodules(git: Git, names: readonly Value[], depth: Depth): Promise<void> {
  for (const root of (await git.repository?.submodules()) ?? []) {
    const named = names.some(({ text }) => text.includes(HOLE) || within(root, path.resolve(git.cwd ?? '/', text)));
    if (names.length > 0 && !named) continue;
    const inner = {
      ...git,
      cwd: root,
      directory: literal(root),
      repository: await git.call.scene.workspace.repository(root),
    };
    await discard(inner, { selection: selectionOf(inner, []), depth });
  }
}

export function isHead(revision: string): boolean {
  return revision === 'HEAD' || revision === '@';
}

/** The revision, if it is known and git would not take it for an option. */
function nameable(revision: string | undefined): string | undefined {
  return revision?.includes(HOLE) || revision?.startsWith('-') ? undefined : revision;
}

/** The revision as git would understand it now, before the action has switched branches. */
async function revisionOf(git: Git, revision: string): Promise<string> {
  const branch = await currentBranch(git);
  return branch === undefined ? revision : revision.replace(/^(?:HEAD|@)(?=$|[~^])/, () => branch);
}

/** The work on disk at paths that `source` tracks and HEAD does not. */
async function overwrittenBy(
  git: Git,
  repository: Repository,
  source: string,
  { pathspecs, cwd }: Selection,
  options: readonly string[] = [],
): Promise<string[]> {
  const args = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--diff-filter=A',
    ...options,
    'HEAD',
    source,
    '--',
    ...pathspecs,
  ];
  const added = records(await repository.git(args, pathspecs.length > 0 ? cwd : undefined)) ?? [];
  return lostWork(
    git.call.scene,
    added.map((file) => path.join(repository.root, file)),
  );
}

import path from 'node:path';
import { hiddenEdits } from '../workspace/hidden.ts';
import {
  allChangesInParallel,
  type Change,
  changesIn,
  countCommits,
  literalPathspec,
  MAX_PATHSPECS,
} from '../workspace/queries.ts';
import type { Repository } from '../workspace/repository.ts';
import { trackedIn } from '../workspace/tracked.ts';
import type { FileStatus } from '../workspace/workspace.ts';
import { lineage, within } from './files/containment.ts';
import { isLockFile, isRebuildableDirectory, isRebuildableFile, type Standing } from './rebuildable.ts';
import type { Setting } from './scene.ts';

type Ground = Pick<Setting, 'workspace' | 'project' | 'created' | 'jobStart'>;

/** How many entries of one directory tree are looked at before it is assumed to hold work. */
const MAX_ENTRIES: number = 5000;
/** Some 20,000 files, from where a pass over the tree costs more than starting git again. */
const LARGE_INDEX_BYTES: number = 2 * 1024 * 1024;
const MAX_LOOKED_UP: number = 128;
/** What git writes again by itself, relative to a git directory. */
const GIT_SCRATCH: RegExp =
  /\.(?:lock|sample|log|pid|swp)$|^[A-Z_]+_(?:HEAD|MSG|EDITMSG|MODE)$|^(?:rebase-|rr-cache|sequencer)/;

/**
 * What would be gone for good if these real paths were destroyed: the files, or whole directories, that neither git
 * nor a build can bring back and that this session did not create. Where git can't say, everything counts as lost.
 */
export async function lostWork(ground: Ground, realPaths: readonly string[]): Promise<string[]> {
  const { workspace } = ground;
  const groups = new Map<string, { repository: Repository; targets: string[] }>();
  const repositories = new Map<string, Repository | undefined>();
  const lost: string[] = [];
  for (const target of new Set(realPaths)) {
    const status = await workspace.status(target);
    if (status?.type !== 'file' && status?.type !== 'directory') continue;
    if (wasCreated(ground, target)) continue;
    const directory = status.type === 'file' ? path.dirname(target) : target;
    if (!repositories.has(directory)) repositories.set(directory, await workspace.repository(directory));
    const repository = repositories.get(directory);
    if (!repository) {
      const top = [...lineage(target)].find((above) => path.dirname(above) === ground.project) ?? target;
      if (await isWork(ground, target, top, 'unversioned')) lost.push(target);
    } else if (within(target, repository.commonDirectory)) {
      if (!GIT_SCRATCH.test(path.relative(repository.commonDirectory, target))) lost.push(target);
    } else if (!path.relative(repository.root, target).split('/').includes('node_modules')) {
      const group = groups.get(repository.root) ?? { repository, targets: [] };
      groups.set(repository.root, group);
      group.targets.push(target);
    }
  }
  const found = await Promise.all(
    [...groups.values()].map(({ repository, targets }) => lostIn(ground, repository, targets)),
  );
  return [...new Set([...lost, ...found.flat()])];
}

/** Which of these changes hold work that exists nowhere else. */
export async function workAmong(ground: Ground, changes: readonly Change[]): Promise<string[]> {
  const work: string[] = [];
  for (const change of changes) if (await isChangeWork(ground, change)) work.push(change.path);
  return work;
}

async function isChangeWork(
  ground: Ground,
  { path: file, kind, staged, edited, added, deleted }: Change,
): Promise<boolean> {
  if (kind !== 'tracked') return isWork(ground, file, file, kind);
  // Git does not name an untracked directory that has taken a tracked file's place.
  if (deleted && (await isWork(ground, file, file, 'untracked'))) return true;
  if (!(staged || edited) || isLockFile(file) || (added && wasCreated(ground, file))) return false;
  // A submodule that has moved to another commit shows as changed, but holds its own work.
  return !(await ground.workspace.status(`${file}/.git`));
}

async function lostIn(ground: Ground, repository: Repository, targets: readonly string[]): Promise<string[]> {
  const { root, commonDirectory } = repository;
  if (await isPlainlyDisposable(ground, repository, targets)) return [];
  const wanted = new Set(targets);
  const asked = targets.length > MAX_PATHSPECS ? [commonAncestor(targets)] : targets;
  const pathspecs = asked.includes(root) ? [] : asked.map((target) => literalPathspec(path.relative(root, target)));
  const isLarge =
    ((await ground.workspace.status(`${repository.gitDirectory}/index`))?.size ?? 0) > LARGE_INDEX_BYTES &&
    (await Promise.all(asked.map((target) => ground.workspace.status(target)))).some(
      (status) => status?.type === 'directory',
    );
  const [changes, hidden, history, submodules] = await Promise.all([
    isLarge ? allChangesInParallel(repository, { pathspecs }) : changesIn(repository, { pathspecs }, 'ignored'),
    hiddenEdits(ground.workspace, repository, { pathspecs }, 'any'),
    hasAncestorIn(commonDirectory, wanted) ? countCommits(repository, ['--all', '--not', '--remotes']) : 0,
    repository.submodules(),
  ]);
  if (!changes) return [...targets];

  const lost = await workAmong(
    ground,
    [...changes, ...hidden].filter((change) => hasAncestorIn(change.path, wanted)),
  );
  // Git names an ignored directory as a whole even when asked about one file in it.
  for (const { path: holder, kind, directory } of changes) {
    if (!directory || kind === 'tracked' || hasAncestorIn(holder, wanted)) continue;
    for (const target of targets)
      if (within(target, holder) && (await isWork(ground, target, holder, kind))) lost.push(target);
  }
  if (history !== 0) lost.push(commonDirectory);
  return lost.concat(
    await lostWork(
      ground,
      submodules.filter((submodule) => hasAncestorIn(submodule, wanted)),
    ),
  );
}

/** Deleting build output is the usual case. It needs no git where none of it is tracked, or would be work if untracked. */
async function isPlainlyDisposable(
  ground: Ground,
  repository: Repository,
  targets: readonly string[],
): Promise<boolean> {
  const { known } = await trackedIn(ground.workspace, repository);
  if (!known || targets.length > MAX_LOOKED_UP) return false;
  if (targets.some((target) => known.mayHold(path.relative(repository.root, target)))) return false;
  for (const target of targets) if (await isWork(ground, target, target, 'untracked')) return false;
  return true;
}

/** Git tracks nothing in `top`, so any directory from there down to the file may mark it as a tool's output. */
async function isWork(ground: Ground, file: string, top: string, standing: Standing): Promise<boolean> {
  for (const above of lineage(path.dirname(file))) {
    if (within(above, top) && (await isRebuildableDirectory(ground.workspace, above, standing))) return false;
  }
  return !wasCreated(ground, file) && (await holdsWork(ground, file, standing, { left: MAX_ENTRIES }));
}

async function holdsWork(ground: Ground, file: string, standing: Standing, budget: { left: number }): Promise<boolean> {
  const { workspace } = ground;
  if (budget.left-- <= 0) return true;
  const status = ground.created.has(file) ? undefined : await workspace.status(file);
  if (status?.type === 'file')
    return (
      status.size > 0 && !isJobsOwn(ground, status) && !(await isRebuildableFile(workspace, file, status, standing))
    );
  if (status?.type !== 'directory' || (await isRebuildableDirectory(workspace, file, standing))) return false;

  const entries = await workspace.list(file);
  const nested = entries.some(({ name }) => name === '.git') ? await workspace.repository(file) : undefined;
  if (nested?.root === file) return (await lostIn(ground, nested, [file])).length > 0;
  for (const { name } of entries) if (await holdsWork(ground, path.join(file, name), standing, budget)) return true;
  return false;
}

function commonAncestor(files: readonly string[]): string {
  return [...lineage(files[0] ?? '')].find((above) => files.every((file) => within(file, above))) ?? '/';
}

export function isJobsOwn({ jobStart }: Ground, { bornMs = 0 }: FileStatus): boolean {
  return jobStart !== undefined && bornMs >= jobStart();
}

function wasCreated({ created }: Ground, file: string): boolean {
  return created.size > 0 && hasAncestorIn(file, created);
}

/** The path itself counts. */
function hasAncestorIn(file: string, directories: ReadonlySet<string>): boolean {
  return [...lineage(file)].some((above) => directories.has(above));
}

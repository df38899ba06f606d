import { findRepository } from './repository.ts';
import type { GitQuery, Workspace } from './workspace.ts';

/** Git's pointer files and the like. Anything larger is not worth holding on to. */
const MAX_REMEMBERED_READ: number = 8192;

/**
 * A workspace that makes each small look-up and each query of git once. It must be dropped with the actions that
 * were waiting when it was made, so that nothing in it is stale. `realHome` spares the look-up of a path that every
 * action needs.
 */
export function rememberingWorkspace(workspace: Workspace, home: string, realHome: string): Workspace {
  const realPaths = new Map<string, Promise<string>>().set(home, Promise.resolve(realHome));
  const readsUpTo = remembering((maxBytes: number) =>
    remembering((file: string) => workspace.readText(file, maxBytes)),
  );
  const answerTo = remembering((query: string) => workspace.git(JSON.parse(query) as GitQuery));
  const disk: Workspace = {
    repository: remembering((file: string) => findRepository(disk, file)),
    list: (directory) => workspace.list(directory),
    listArchive: (file, format) => workspace.listArchive(file, format),
    git: (query) => (query.input === undefined ? answerTo(JSON.stringify(query)) : workspace.git(query)),
    processes: () => workspace.processes(),
    status: remembering((file) => workspace.status(file)),
    realPath: remembering(
      (file) => (file.endsWith('/.') ? disk.realPath(file.slice(0, -2) || '/') : workspace.realPath(file)),
      realPaths,
    ),
    readText: (file, maxBytes) =>
      maxBytes > MAX_REMEMBERED_READ ? workspace.readText(file, maxBytes) : readsUpTo(maxBytes)(file),
  };
  return disk;
}

export function remembering<K, V>(look: (key: K) => V, found: Map<K, V> = new Map()): (key: K) => V {
  return (key) => found.getOrInsertComputed(key, look);
}

import { existsSync, type FSWatcher, watch } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '../../errors.ts';

export interface Listener {
  /** A file or directory was made, written or deleted. It may be named more than once. */
  readonly onChange: (file: string) => void;
  readonly onFailure: (error: unknown) => void;
}

interface Watched {
  readonly watcher: FSWatcher;
  readonly children: Set<string>;
}

/** Never watched, so that an install or git's own work costs nothing. */
const UNWATCHED: RegExp =
  /\/(?:node_modules|\.venv|__pycache__|\.git\/(?:objects|logs|refs|modules|worktrees|lfs))(?:\/|$)/;

/** On Linux, Node's `recursive` would watch every file, with no way to leave any out. */
const EACH_DIRECTORY: boolean = process.platform === 'linux';

/**
 * Listens below a directory until the returned function is called. Not through @parcel/watcher, which drops the events
 * that arrive while it hands earlier ones over.
 */
export async function listenForChanges(root: string, { onChange, onFailure }: Listener): Promise<() => Promise<void>> {
  const watched = new Map<string, Watched>();
  const isWanted = (file: string): boolean => !UNWATCHED.test(file.slice(root.length));
  let isClosed = false;

  function hear(directory: string, event: string, name: string | null): void {
    const file = path.join(directory, name ?? '.');
    // What happens to any other directory is heard in its parent.
    if (file === directory ? file !== root || existsSync(root) : !isWanted(file)) return;
    onChange(file);
    if (EACH_DIRECTORY && event === 'rename') queue = queue.then(() => renew(file)).catch(onFailure);
  }

  /** A directory that arrives with contents, by `mv`, `mkdir -p` or a checkout, is one event. */
  async function renew(file: string): Promise<void> {
    drop(file);
    if ((await lstat(file).catch(() => undefined))?.isDirectory()) await adopt(file, path.basename(file) !== '.git');
  }

  async function adopt(directory: string, isNew: boolean): Promise<void> {
    if (isClosed) return;
    try {
      // The last part of this path is the name that the directory's own events get.
      const watcher = watch(`${directory}/.`, { recursive: !EACH_DIRECTORY }, (...event) => hear(directory, ...event));
      watched.set(directory, { watcher: watcher.on('error', onFailure), children: new Set() });
      watched.get(path.dirname(directory))?.children.add(directory);
    } catch (error) {
      if (directory === root || !/^(?:ENOENT|ENOTDIR|EACCES)$/.test(codeOf(error) ?? '')) throw error;
    }
    for (const entry of EACH_DIRECTORY ? await readdir(directory, { withFileTypes: true }).catch(() => []) : []) {
      const file = path.join(directory, entry.name);
      if (!isWanted(file)) continue;
      // A new repository's sample hooks are no news.
      if (entry.isDirectory()) await adopt(file, isNew && entry.name !== '.git');
      else if (isNew) onChange(file);
    }
  }

  function drop(directory: string): void {
    const { watcher, children = [] } = watched.get(directory) ?? {};
    watcher?.close();
    watched.delete(directory);
    watched.get(path.dirname(directory))?.children.delete(directory);
    for (const child of children) drop(child);
  }

  async function close(): Promise<void> {
    isClosed = true;
    await queue.catch(() => undefined);
    drop(root);
  }

  let queue: Promise<void> = adopt(root, false);
  await queue.catch((error: Error) => close().then(() => Promise.reject(error)));
  return close;
}

import { isSourceFile } from '../secrets/files.ts';
import type { Repository } from './repository.ts';
import type { Primitives } from './workspace.ts';

/** What a repository's index lists. */
export interface Tracked {
  /** Some file is marked assume-unchanged or skip-worktree. */
  readonly hasMarks: boolean;
  /** Relative to the root, without the plain source files, which are most of a large index. */
  unusual(): readonly string[];
  /** False only if nothing at or below this path, relative to the root, is tracked. */
  mayHold(relative: string): boolean;
}

/** An index written this recently could be replaced within the same tick of the file system's clock. */
const SETTLED_MS: number = 100;
/** The same where times are whole seconds, as on FAT and HFS+. */
const COARSELY_SETTLED_MS: number = 2000;
const MAX_KEPT: number = 8;

/** Git replaces an index whole, so one with the same times and size is the same, and is listed only once. */
const kept: Map<string, Tracked> = new Map();

/** `known` is there if git need not be asked. `load` gives undefined where git can't say. */
export async function trackedIn(
  disk: Pick<Primitives, 'status'>,
  repository: Repository,
): Promise<{ known: Tracked | undefined; load: () => Promise<Tracked | undefined> }> {
  const file = `${repository.gitDirectory}/index`;
  const status = await disk.status(file);
  const identity = JSON.stringify([file, status]);
  const isSettled =
    status !== undefined &&
    Date.now() - status.modifiedMs > (status.modifiedMs % 1000 === 0 ? COARSELY_SETTLED_MS : SETTLED_MS);
  const known = kept.get(identity);

  async function load(): Promise<Tracked | undefined> {
    const listing = await repository.git(['ls-files', '-z', '-v']);
    const tracked = listing === undefined ? undefined : trackedOf(listing);
    if (kept.size >= MAX_KEPT) kept.clear();
    if (tracked && isSettled) kept.set(identity, tracked);
    return tracked;
  }
  return { known, load: async () => known ?? load() };
}

function trackedOf(listing: string): Tracked {
  // The disk may not tell letter case or the forms of an accent apart.
  const folded = (text: string): string => text.normalize().toLowerCase();
  let names: string | undefined;
  let unusual: string[] | undefined;
  return {
    unusual: () =>
      (unusual ??= listing
        .split('\0')
        .filter((entry) => !isSourceFile(entry))
        .map((entry) => entry.slice(2))),
    hasMarks: /(?:^|\0)[hsS] /.test(listing),
    mayHold(relative) {
      names ??= folded(listing);
      const name = ` ${folded(relative)}`;
      return relative === '' || names.includes(`${name}\0`) || names.includes(`${name}/`);
    },
  };
}

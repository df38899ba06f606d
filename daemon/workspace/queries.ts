import path from 'node:path';
import type { Repository } from './repository.ts';

// Every answer here is undefined where git could not give it, and the caller must then assume the worst.

/** A path that differs from HEAD. */
export interface Change {
  /** Absolute. A wholly untracked or ignored directory is one change. */
  readonly path: string;
  readonly kind: 'tracked' | 'untracked' | 'ignored';
  readonly directory: boolean;
  /** The index holds content that HEAD does not. */
  readonly staged: boolean;
  /** The file holds content that the index does not. */
  readonly edited: boolean;
  /** The index has it, and no file is there. */
  readonly deleted: boolean;
  /** HEAD has no such path. */
  readonly added: boolean;
  readonly conflicted: boolean;
}

/** Pathspecs as git reads them, magic included. None means the whole tree. */
export interface Selection {
  readonly pathspecs: readonly string[];
  readonly cwd?: string;
}

/** Git matches every file against every pathspec, so past this it is cheaper to ask about all that holds them. */
export const MAX_PATHSPECS: number = 32;

export const WHOLE_TREE: Selection = { pathspecs: [] };

/** How far a look goes: each level costs more than the one before, and includes it. */
export type Depth = Change['kind'];

const STATUS_OPTIONS: Readonly<Record<Depth, readonly string[]>> = {
  tracked: ['--untracked-files=no'],
  untracked: ['--untracked-files=normal'],
  ignored: ['--untracked-files=normal', '--ignored=matching'],
};

export async function changesIn(
  repository: Repository,
  selection: Selection,
  depth: Depth,
): Promise<Change[] | undefined> {
  if (depth === 'untracked' && selection.pathspecs.length === 0) {
    // One git would make these two passes over the whole tree in turn.
    const [tracked, others] = await Promise.all([
      changesIn(repository, selection, 'tracked'),
      othersIn(repository, selection, depth),
    ]);
    return tracked && others && [...tracked, ...others];
  }
  const args = ['status', '--porcelain', '-z', '--no-renames', ...STATUS_OPTIONS[depth], '--', ...selection.pathspecs];
  return records(await repository.git(args, selection.cwd))?.map((record) => changeOf(repository, record));
}

/** The same as `changesIn` down to ignored files, with its two passes over a large tree made side by side. */
export async function allChangesInParallel(
  repository: Repository,
  selection: Selection,
): Promise<Change[] | undefined> {
  async function others(): Promise<Change[] | undefined> {
    const found = await filesIn(repository, selection, ['--others', '--directory']);
    if (found?.length === 0) return [];
    const narrowed = found && found.length <= MAX_PATHSPECS ? { pathspecs: found.map(literalPathspec) } : selection;
    return (await changesIn(repository, narrowed, 'ignored'))?.filter(({ kind }) => kind !== 'tracked');
  }
  const [tracked, rest] = await Promise.all([changesIn(repository, selection, 'tracked'), others()]);
  return tracked && rest && [...tracked, ...rest];
}

/** Only the untracked and ignored changes, which spares git a look at every tracked file. */
export async function othersIn(
  repository: Repository,
  selection: Selection,
  depth: Depth,
): Promise<Change[] | undefined> {
  async function list(kind: Depth, options: readonly string[]): Promise<Change[] | undefined> {
    const args = ['ls-files', '-z', '--full-name', '--others', '--directory', '--exclude-standard', ...options];
    return records(await repository.git([...args, '--', ...selection.pathspecs], selection.cwd))?.map((file) =>
      changeOf(repository, `${kind === 'ignored' ? '!!' : '??'} ${file}`),
    );
  }
  const [untracked, ignored] = await Promise.all([
    list('untracked', ['--no-empty-directory']),
    depth === 'ignored' ? list('ignored', ['--ignored']) : [],
  ]);
  // A directory that merely holds only ignored files is listed along with them.
  const holdsNext = ({ path: file }: Change, index: number): boolean =>
    !!ignored?.[index + 1]?.path.startsWith(`${file}/`);
  return untracked && ignored && [...untracked, ...ignored.filter((change, index) => !holdsNext(change, index))];
}

/** The absolute paths that `ls-files` lists with these options. */
export async function filesIn(
  repository: Repository,
  selection: Selection,
  options: readonly string[],
): Promise<string[] | undefined> {
  const args = ['ls-files', '-z', '--full-name', ...options, '--', ...selection.pathspecs];
  return records(await repository.git(args, selection.cwd))?.map((file) => path.resolve(repository.root, file));
}

/** How many commits `rev-list` finds. */
export async function countCommits(repository: Repository, revisions: readonly string[]): Promise<number | undefined> {
  const count = await repository.git(['rev-list', '--count', ...revisions, '--']);
  return count === undefined ? undefined : Number(count);
}

export function literalPathspec(file: string): string {
  return `:(literal)${file}`;
}

/** The entries of `-z` output. */
export function records(output: string | undefined): string[] | undefined {
  return output?.split('\0').slice(0, -1);
}

/** Reads one entry of `status --porcelain`. */
function changeOf(repository: Repository, record: string): Change {
  const code = record.slice(0, 2);
  return {
    path: path.resolve(repository.root, record.slice(3)),
    kind: code === '??' ? 'untracked' : code === '!!' ? 'ignored' : 'tracked',
    directory: record.endsWith('/'),
    staged: /^[MAT]/.test(code),
    edited: /[MATU?!]$|^U/.test(code),
    deleted: /^[ MAT]D/.test(code),
    added: /^[A?!]|^ A/.test(code),
    conflicted: /U|AA|DD/.test(code),
  };
}

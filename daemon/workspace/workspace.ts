import type { Repository } from './repository.ts';

export type FileType = 'file' | 'directory' | 'symlink' | 'device' | 'other';

export interface FileStatus {
  readonly type: FileType;
  readonly size: number;
  readonly mode: number;
  readonly modifiedMs: number;
  /** 0 where the file system does not say. */
  readonly bornMs?: number;
}

export interface DirectoryEntry {
  readonly name: string;
  readonly type: FileType;
}

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly name: string;
  readonly commandLine: string;
}

/** Where a repository keeps its working tree and its data. */
export interface GitLocation {
  /** For a bare repository, the git directory. */
  readonly root: string;
  /** This worktree's git directory. */
  readonly gitDirectory: string;
}

export interface GitQuery extends GitLocation {
  /** A read-only subcommand and its arguments. */
  readonly args: readonly string[];
  /** Where relative paths start; by default the root. */
  readonly cwd?: string;
  /** Another index file than the repository's own. */
  readonly index?: string;
  /** For its standard input. */
  readonly input?: string;
  /** Of the input and the output. With `latin1` a character is a byte, so binary data and any file name survive. */
  readonly encoding?: 'utf8' | 'latin1';
}

/**
 * The engine's only I/O. Looking is harmless: nothing is written, nothing that a repository configures is run, and
 * only regular files are opened. Paths are absolute. A path that is missing or unreadable gives "nothing", not an error.
 */
export interface Primitives {
  /** Does not follow a final symlink. */
  status(path: string): Promise<FileStatus | undefined>;
  /** Resolves `..`, symlinks (dangling ones too) and letter case as the kernel would, as far as the path exists. */
  realPath(path: string): Promise<string>;
  list(directory: string): Promise<readonly DirectoryEntry[]>;
  /** Undefined unless it is a regular file of at most `maxBytes`. */
  readText(path: string, maxBytes: number): Promise<string | undefined>;
  /** The names in an archive, as it spells them. */
  listArchive(path: string, format: 'tar' | 'zip'): Promise<readonly string[]>;
  /** What git prints; undefined if it fails or takes too long, which never means "nothing there". */
  git(query: GitQuery): Promise<string | undefined>;
  processes(): Promise<readonly ProcessInfo[]>;
}

/** The primitives, which take and give plain data, and what is built on them. */
export interface Workspace extends Primitives {
  /** The git repository whose working tree holds this real path. Starts no process. */
  repository(path: string): Promise<Repository | undefined>;
}

import type { Tag } from '../../effect.ts';
import type { Value } from '../../shell/value.ts';
import type { DirectoryEntry, FileType } from '../../workspace/workspace.ts';

export interface WriteOptions {
  /** A `replace` with content known to be empty is reported as `empty`. */
  readonly mode: 'replace' | 'append' | 'edit';
  /** What is written: for an `edit`, only the text that is put in. */
  readonly content?: Value;
  /** For an `edit`: the text that `content` takes the place of, or else the whole file as it ends up. */
  readonly removed?: string;
  readonly result?: Value;
  /** The content is an older version of the file, so that its edits are lost. */
  readonly reverts?: boolean;
  /** The content is some other file's, such as a download or an archive's member, and no new version of this one. */
  readonly displaces?: boolean;
  /** Real paths that are still being read. To replace one of them is to empty it, as in `sort f > f`. */
  readonly beingRead?: readonly string[];
}

export interface Placement {
  /** The destination is the new name itself, even if it is a directory. */
  readonly exactly?: boolean;
  /** A file that is in the way is kept under another name. */
  readonly backsUp?: boolean;
}

export interface CopyOptions extends Placement {
  readonly recursive: boolean;
  /** Files that are already there are left alone. */
  readonly keepsExisting?: boolean;
  readonly skip?: (entry: TreeEntry) => boolean;
}

export interface TreeEntry {
  /** Relative to the directory that was walked. */
  readonly relative: string;
  readonly type: FileType;
}

/**
 * The file system as one command sees it: the disk, under the changes that earlier commands of the same action would
 * have made. Paths are as the command got them: relative, through symlinks, perhaps partly unknown.
 */
export interface Files {
  // Looking: no effect is stated.

  /** The real, absolute path; undefined if it can't be known or is not on this machine. */
  resolve(path: Value): Promise<string | undefined>;
  /** Follows symlinks. `unknown` where the path or the place can't be looked up. */
  type(path: Value): Promise<FileType | 'missing' | 'unknown'>;
  /** Undefined where the directory can't be looked up. */
  list(directory: Value): Promise<readonly DirectoryEntry[] | undefined>;
  /** Everything below a directory, up to a limit. `enter` prunes. Symlinks are not followed. */
  walk(
    directory: Value,
    enter?: (entry: TreeEntry) => boolean,
  ): Promise<{ readonly entries: readonly TreeEntry[]; readonly complete: boolean }>;
  /** A script's or manifest's text, with the origins of whatever the action put there. Undefined if there is no such file. */
  peek(path: Value): Promise<Value | undefined>;

  // Doing: each states its effects, and later commands see the change.

  /**
   * The contents, carrying a `secret-file` origin if they are secret. The text is known only if this action wrote it,
   * or `text` is asked for and the file is small.
   */
  read(path: Value, options?: { readonly text?: boolean }): Promise<Value>;
  /** Reads a file or a whole tree, minus what `skip` names. The result carries each secret that would be reached. */
  readTree(path: Value, skip?: (entry: TreeEntry) => boolean): Promise<Value>;
  write(path: Value, options: WriteOptions): Promise<void>;
  /** A final symlink is removed itself, unless the path ends in a slash. */
  remove(path: Value, options: { readonly recursive: boolean }): Promise<void>;
  /** Removes many paths for one command. Prefer it to a loop: it can tell that they add up to a whole directory. */
  removeAll(paths: readonly Value[], options: { readonly recursive: boolean }): Promise<void>;
  /** `to` is the new name, or an existing directory to move into. The same goes for `copy` and `link`. */
  move(from: Value, to: Value, options?: Placement): Promise<void>;
  copy(from: Value, to: Value, options: CopyOptions): Promise<void>;
  link(target: Value, name: Value, options?: Placement): Promise<void>;
  makeDirectory(path: Value): Promise<void>;
  /** A change of mode, owner or time. */
  setAttributes(
    path: Value,
    tags: readonly Extract<Tag, 'recursive' | 'wide-open' | 'locks-out' | 'others-read'>[],
  ): Promise<void>;
}

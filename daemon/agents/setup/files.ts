import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../errors.ts';
import { parseSettings, type Fields } from '../documents.ts';
import { isGenerated } from '../off-switches.ts';

const MAX_BYTES: number = 4 * 1024 * 1024;

export interface Settings {
  readonly path: string;
  /** Undefined if the file is missing or unusable. */
  readonly text?: string;
  readonly settings: Fields;
  /** Why it is unusable. */
  readonly problem?: string;
}

export function readSettings(path: string): Settings {
  try {
    const text = readText(path);
    return { path, text, settings: parseSettings(path, text ?? '') };
  } catch (error) {
    return { path, settings: {}, problem: messageOf(error).split('\n', 1)[0] };
  }
}

/** The text of a script or plugin that we wrote; undefined for any other file. */
export function ownFileText(file: string): string | undefined {
  try {
    const text = readText(file);
    return isGenerated(text) ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for a missing file. Throws for one that could not be written back as it is. A byte order mark stays. */
export function readText(file: string): string | undefined {
  if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const status = statSync(file, { throwIfNoEntry: false });
  if (!status) throw new Error('it is a link to a file that does not exist');
  if (!status.isFile()) throw new Error('it is not a regular file');
  if (status.size > MAX_BYTES) throw new Error('it is larger than 4 MB');
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new Error('it is not UTF-8 text');
  return bytes.toString();
}

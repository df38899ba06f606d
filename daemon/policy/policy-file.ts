import { existsSync, readFileSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, UserError } from '../errors.ts';

/** Gives a file's present text, or undefined if there is none. */
export type FileReader = () => string | undefined;

const MAX_BYTES = 4 * 1024 * 1024;

/** A second change this soon after the first may leave the same timestamps. */
const TIMESTAMP_GRAIN_MS = 2000;

const SAVING_MS = 1000;

export function projectPolicyFile(project: string): string {
  return path.join(project, '.vibesec', 'policy.yaml');
}

/** Costs one `stat` while the file stays as it is, and is never stale. */
export function fileReader(file: string): FileReader {
  const misnamed = file.endsWith('.yaml') && file.replace(/yaml$/, 'yml');
  let last: { status?: Stats; text?: string; settled: boolean } | undefined;
  return () => {
    const status = statusOf(file);
    if (!status && misnamed && existsSync(misnamed))
      throw new UserError(`${misnamed}: rename it to ${path.basename(file)}, or its rules are not read`);
    if (last?.settled && isUnchanged(last.status, status)) return last.text;
    // An editor empties the file before it writes it, and for that moment the rules must not lapse.
    const isBeingSaved = status?.size === 0 && status.isFile() && Math.abs(Date.now() - status.ctimeMs) < SAVING_MS;
    if (isBeingSaved && last?.text) return last.text;
    const settled = !status || Date.now() - status.ctimeMs > TIMESTAMP_GRAIN_MS;
    const text = status && readText(file, status);
    last = { status, settled, text };
    return text;
  };
}

function statusOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw new UserError(`${file}: cannot be read: ${messageOf(error)}`);
  }
}

function isUnchanged(before: Stats | undefined, now: Stats | undefined): boolean {
  if (!before || !now) return before === now;
  return before.ino === now.ino && before.dev === now.dev && before.size === now.size && before.ctimeMs === now.ctimeMs;
}

function readText(file: string, status: Stats): string {
  if (!status.isFile()) throw new UserError(`${file}: is not a regular file`);
  if (status.size > MAX_BYTES) throw new UserError(`${file}: is larger than ${MAX_BYTES / 1024 / 1024} MB`);
  return decodePolicy(() => readFileSync(file), file);
}

export function decodePolicy(read: () => Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(read());
  } catch (error) {
    const isEncoding = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw new UserError(`${file}: ${isEncoding ? 'is not UTF-8 text; save it as UTF-8' : messageOf(error)}`);
  }
}

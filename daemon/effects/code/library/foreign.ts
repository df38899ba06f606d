import type { Model } from '../runtime.ts';
import { remove } from './files.ts';
import { start } from './processes.ts';

/** A function of a C library that was opened through Python's ctypes or cffi, or through node:ffi. */
const C_FUNCTION = /^(?:ctypes|cffi|CDLL|cdll|ffi)\b.*\.(\w+)$/;

const LIBC: ReadonlyMap<string, Model> = new Map([
  ['system', start('shell', 'printed')],
  ['popen', start('shell', 'returned')],
  ['unlink', remove('file')],
  ['remove', remove('file')],
]);

export function foreignModel(name: string): Model | undefined {
  return LIBC.get(C_FUNCTION.exec(name)?.[1] ?? '');
}

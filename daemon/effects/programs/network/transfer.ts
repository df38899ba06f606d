import path from 'node:path';
import { concat, derive, EMPTY, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { LOOPBACK } from '../../flow.ts';
import { classifyUrl } from '../../network.ts';
import type { Call } from '../../program.ts';

/** The contents of a file, where `-` stands for stdin. */
export async function contentsOf(call: Call, file: Value, options?: { readonly text?: boolean }): Promise<Value> {
  return ['-', '/dev/stdin'].includes(file.text) ? (call.stdin ?? UNKNOWN) : call.files.read(file, options);
}

/** Saves a response, where `-` or no file stands for stdout. Returns what is printed. */
export async function save(call: Call, content: Value, file: Value | undefined, directory?: Value): Promise<Value> {
  if (!file || ['-', '/dev/stdout'].includes(file.text)) return content;
  const target = directory && !file.text.startsWith('/') ? concat([directory, file], '/') : file;
  await call.files.write(target, { mode: 'replace', content, displaces: isFetched(content) });
  return EMPTY;
}

/** Saves a download under a numbered name if its own is taken, unless it `overwrites`. */
export async function saveBeside(
  call: Call,
  response: Value,
  name: Value,
  directory: Value | undefined,
  overwrites: boolean,
): Promise<void> {
  const file = directory && !name.text.startsWith('/') ? concat([directory, name], '/') : name;
  const isTaken = !overwrites && !['missing', 'unknown'].includes(await call.files.type(file));
  await save(call, response, isTaken ? derive(`${file.text}.1`, file) : file);
}

/** What the developer's own server answers is generated content, like any program's output. */
function isFetched({ origins }: Value): boolean {
  return origins.some((origin) => origin.kind === 'download' && !LOOPBACK.test(origin.url));
}

/** The name under which a download is saved by default. */
export function remoteName(url: Value): Value {
  return literal(path.posix.basename(classifyUrl(url.text).path) || (url.text.includes(HOLE) ? HOLE : 'index.html'));
}

/** Where a copy of `source` lands: inside `target` if that is a directory. */
async function landing(call: Call, source: Value, target: Value): Promise<Value> {
  const isDirectory = target.text.endsWith('/') || (await call.files.type(target)) === 'directory';
  const name = path.posix.basename(source.text.slice(source.text.lastIndexOf(':') + 1));
  return isDirectory ? derive(`${target.text}/${name}`, target) : target;
}

/** States a copy from another machine. A directory that is already there is added to, not replaced. */
export async function receive(call: Call, source: Value, target: Value, content: Value = UNKNOWN): Promise<void> {
  const file = await landing(call, source, target);
  if ((await call.files.type(file)) !== 'directory')
    await call.files.write(file, { mode: 'replace', content, displaces: true });
}

/** The words of a line typed at a client's own prompt. */
export function wordsOf(line: Value): Value[] {
  return [...line.text.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((word) =>
    derive(word[1] ?? word[2] ?? word[0], line),
  );
}

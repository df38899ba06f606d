import { concat, derive, EMPTY, HOLE, isKnown, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import type { TreeEntry } from '../../files/files.ts';
import { wildcard } from '../../files/patterns.ts';
import { fetchUrl } from '../../network.ts';
import { type Model, placed, type Runtime, type Use } from '../runtime.ts';
import { flatten, listOf, textOf, type Thing, unknown } from '../thing.ts';
import { joinPaths, pathArguments } from './paths.ts';

const STDIN = /^(0|\/dev\/stdin|php:\/\/stdin)$/;

export async function contentsOf(runtime: Runtime, file: Value): Promise<Value> {
  const { call } = runtime;
  if (STDIN.test(file.text)) return runtime.stdin;
  // `open(f, 'w').write(open(f).read())` reads what it has just emptied.
  if (call.scene.state(unwritten).has(file.text)) await writeFile(runtime, file, 'replace', EMPTY);
  return /^https?:\/\//.test(file.text) ? fetchUrl(call, file) : call.files.read(placed(runtime, file));
}

export const read: Model = async (use) => {
  const [file = unknown()] = pathArguments(use);
  const contents = file.name === 'Handle' ? file : textOf(await contentsOf(use.runtime, file.value));
  await use.apply(use.callback, use.runtime.language === 'javascript' ? [unknown(), contents] : [contents]);
  return contents;
};

/** Perl's `<>` and Ruby's `ARGF`: the files named as arguments, or else stdin. */
export const namedInput: Model = async ({ runtime }) => {
  const contents: Value[] = [];
  for (const file of runtime.argv.slice(1)) contents.push(await contentsOf(runtime, file));
  return textOf(contents.length > 0 ? concat(contents) : runtime.stdin);
};

export function write(mode: 'replace' | 'append'): Model {
  return async (use) => {
    const [file = unknown(), data = unknown()] = pathArguments(use);
    const appends = /^a|APPEND/.test(
      (use.options.get('flag') ?? use.options.get('mode'))?.value.text ?? use.args[2]?.name ?? '',
    );
    if (file.sink) await file.sink(data.value);
    else if (file.value.text === '1') use.runtime.stdout.push(data.value);
    else await writeFile(use.runtime, file.value, appends ? 'append' : mode, data.value);
    await use.apply(use.callback, []);
  };
}

/** Takes a path and a mode as C's `fopen` does. A block is given the open file. */
export function open(defaultMode: string = 'r'): Model {
  return async (use) => {
    const [file = use.options.get('file') ?? unknown(), given] = pathArguments(use);
    const mode = use.options.get('mode') ?? use.options.get('flags') ?? given;
    const handle = await openFile(use.runtime, file.value, mode && isKnown(mode.value) ? mode.value.text : defaultMode);
    return use.callback ? use.apply(use.callback, [handle]) : handle;
  };
}

/** An open file's value is its contents. Opening one for writing empties it, unless something is then written. */
export async function openFile(runtime: Runtime, file: Value, mode: string): Promise<Thing> {
  const value = /^[wax]/.test(mode) ? UNKNOWN : await contentsOf(runtime, file);
  if (!/[wax+]/.test(mode)) return { value, name: 'Handle' };
  // An exclusive open fails if the file is there.
  const truncates = mode.startsWith('w') && !mode.includes('x');
  let isEmpty = truncates;
  const waiting = runtime.call.scene.state(unwritten);
  if (truncates && isKnown(file)) waiting.add(file.text);
  await writeFile(runtime, file, truncates ? 'replace' : /[ax]/.test(mode) ? 'append' : 'edit', UNKNOWN);
  const sink = async (data: Value): Promise<void> => {
    waiting.delete(file.text);
    if (data === EMPTY && !isEmpty) return;
    const isBlank = data !== EMPTY && data.text.trim() === '';
    await writeFile(runtime, file, isEmpty && !isBlank ? 'replace' : 'append', data);
    isEmpty = false;
  };
  return { value, name: 'Handle', sink };
}

/** The files that were emptied by being opened, and have not been written to since. */
function unwritten(): Set<string> {
  return new Set();
}

export const openArchive: Model = async (use) => ({ ...((await open()(use)) ?? unknown()), name: 'Archive' });

export const addToArchive: Model = async (use) => {
  const [member = unknown()] = pathArguments(use);
  await use.self.sink?.(await use.runtime.call.files.readTree(placed(use.runtime, member.value)));
};

export const makeArchive: Model = async ({
  runtime,
  args: [name = unknown(), format = textOf('zip'), given, base],
  options,
}) => {
  const root = joinPaths(
    flatten([given ?? options.get('root_dir') ?? textOf('.'), base ?? options.get('base_dir') ?? textOf('')]),
  );
  const contents = await runtime.call.files.readTree(placed(runtime, root));
  await writeFile(runtime, concat([name.value, literal('.'), format.value]), 'replace', contents);
};

/** For `open(name, 'w').close()`, which is how scripts empty a file. */
export const close: Model = async ({ self }) => {
  if (self.name === 'Handle') await self.sink?.(EMPTY);
};

/** With `option`, a tree is removed only if the call says so. */
export function remove(reach: 'file' | 'tree' | 'option', takes: 'one' | 'many' = 'one'): Model {
  return async (use) => {
    const { runtime, options } = use;
    const given = pathArguments(use).filter((arg) => !arg.closure && !arg.isNumber && !(arg.items && arg.entries));
    const implied = options.get('path') ?? use.lookUp('$_') ?? unknown();
    const paths = flatten(given.length === 0 ? [implied] : takes === 'one' ? given.slice(0, 1) : given);
    const recursive =
      reach === 'option' ? options.has('recursive') && options.get('recursive')?.truth !== false : reach === 'tree';
    await runtime.call.files.removeAll(
      paths.map((path) => placed(runtime, path)),
      { recursive },
    );
  };
}

export const move: Model = (use) => withPair(use, (from, to) => use.runtime.call.files.move(from, to));
export const link: Model = (use) => withPair(use, (from, to) => use.runtime.call.files.link(from, to));
export const copy: Model = (use) => {
  const ignore = use.options.get('ignore');
  const tests =
    ignore?.name === 'Ignored'
      ? flatten([ignore])
          .filter(isKnown)
          .map(({ text }) => wildcard(text))
      : [];
  const skip = ({ relative }: TreeEntry): boolean =>
    relative.split('/').some((name) => tests.some((test) => test(name)));
  return withPair(use, (from, to) =>
    use.runtime.call.files.copy(from, to, { recursive: true, skip: tests.length > 0 ? skip : undefined }),
  );
};

export const ignoredNames: Model = ({ args }) => ({ ...listOf([...args]), name: 'Ignored' });

export const truncate: Model = async (use) => {
  const [file = unknown(), size] = pathArguments(use);
  if (!size?.isNumber || size.value.text === '0') await writeFile(use.runtime, file.value, 'replace', EMPTY);
};

export const makeDirectory: Model = async (use) => {
  const [directory = unknown()] = pathArguments(use);
  await use.runtime.call.files.makeDirectory(placed(use.runtime, directory.value));
};

/** The mode is whichever argument is a number. */
export const changeMode: Model = async (use) => {
  const args = pathArguments(use);
  const isWide = /^0o?[0-7]*[2367]$/.test(args.find((arg) => arg.isNumber)?.value.text ?? '');
  for (const file of flatten(args.filter((arg) => !arg.isNumber))) {
    await use.runtime.call.files.setAttributes(placed(use.runtime, file), isWide ? ['wide-open'] : []);
  }
};

export const standardOutput: Model = ({ runtime }) => ({
  value: UNKNOWN,
  sink: async (data) => runtime.stdout.push(data),
});

export const standardError: Model = ({ runtime }) => ({
  value: UNKNOWN,
  sink: async (data) => runtime.call.show(data),
});

/** Prints the arguments, to the `file` option if there is one; with none, Perl and Ruby print the current line. */
export function print(separator: string, ending: string): Model {
  return async (use) => {
    const args = use.args.length > 0 ? use.args : [use.lookUp('$_') ?? textOf('')];
    const data = concat([
      concat(
        args.map(({ value }) => value),
        separator,
      ),
      literal(ending),
    ]);
    const file = use.options.get('file');
    if (file?.sink) await file.sink(data);
    else if (!file || use.runtime.language === 'javascript') use.runtime.stdout.push(data);
  };
}

export const printError: Model = ({ runtime, args }) => runtime.call.show(unknown(...args).value);

/** Serialises its first argument, into the open file that follows if one does. */
export const dump: Model = async ({ args: [data, file] }) => {
  const { value } = unknown(data);
  if (!file?.sink) return textOf(value);
  await file.sink(value);
};

export async function writeFile(
  runtime: Runtime,
  file: Value,
  mode: 'replace' | 'append' | 'edit',
  content: Value,
): Promise<void> {
  if (file.text === 'php://stdout' || file.text === 'php://output') runtime.stdout.push(content);
  else await runtime.call.files.write(placed(runtime, file), { mode, content });
}

async function withPair(use: Use, act: (from: Value, to: Value) => Promise<void>): Promise<Thing> {
  const { runtime, options } = use;
  const [from = options.get('src') ?? unknown(), to = options.get('dst') ?? unknown()] = pathArguments(use);
  for (const source of flatten([from])) await act(placed(runtime, source), placed(runtime, to.value));
  return textOf(derive(HOLE, to.value));
}

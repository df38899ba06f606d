import path from 'node:path';
import { derive, HOLE, isKnown, knownText, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import type { TreeEntry } from '../../files/files.ts';
import { pathGlob } from '../../files/patterns.ts';
import { type Model, placed, type Runtime, type Use } from '../runtime.ts';
import { flatten, listOf, textOf, type Thing, unknown } from '../thing.ts';
import { joinPaths, pathArguments, pathOf } from './paths.ts';

/** Without one of these words a script gains nothing from a walk of the project, which is slow. */
const WORTH_A_WALK =
  /print\(.{0,40}read|remove|unlink|\brm|delete|truncate|rename|move|system|subprocess|exec|spawn|\.env|\.pem|\.key/i;

/** A walk leaves these out. */
export const isUnentered = (directory: string): boolean => /(^|\/)(node_modules|\.git|\.?venv)$/.test(directory);

/** A directory's entries, as bare names or as path objects. */
export function list(as: 'names' | 'paths'): Model {
  return async (use) => {
    const { value: directory } = pathArguments(use)[0] ?? textOf('.');
    const names = (await namesIn(use, directory))?.map(literal) ?? [UNKNOWN];
    const asPaths = as === 'paths' || use.options.has('withFileTypes');
    return visited(
      use,
      names.map((name) => (asPaths ? pathOf(joinPaths([directory, name])) : textOf(name))),
    );
  };
}

async function namesIn({ runtime, options }: Use, directory: Value): Promise<string[] | undefined> {
  if (options.get('recursive')?.truth)
    return (await entriesBelow(runtime, directory, Infinity))?.map(({ relative }) => relative);
  return (await runtime.call.files.list(placed(runtime, directory)))?.map(({ name }) => name);
}

/** Called on a path object, the pattern lies below it and matches hidden names too. */
export function glob(prefix: string = '', as?: 'paths'): Model {
  return async (use) => {
    const { self, args, options } = use;
    const isMethod = self.name === 'Path';
    const base = options.get('cwd') ?? options.get('root_dir') ?? options.get('base');
    const runtime = base ? { ...use.runtime, cwd: placed(use.runtime, base.value) } : use.runtime;
    const found: Value[][] = [];
    for (const { text } of flatten([args[0] ?? unknown()])) {
      const given = literal(prefix + text);
      found.push(await matchesOf(runtime, isMethod ? joinPaths([self.value, given]) : given, isMethod));
    }
    return visited(use, found.flat().map(isMethod || as ? pathOf : textOf));
  };
}

/** Ruby's and Perl's `find`: every path below the roots. */
export async function pathsBelow(runtime: Runtime, roots: readonly Value[]): Promise<Value[]> {
  const found: Value[][] = [];
  for (const root of roots) found.push(await matchesOf(runtime, joinPaths([root, literal('**/*')]), true));
  return found.flat();
}

/** Whether to follow a function that calls itself on this path. */
export async function isWorthEntering(runtime: Runtime, directory: Value): Promise<boolean> {
  if (!knownText(directory) || !WORTH_A_WALK.test(runtime.source)) return false;
  return (await runtime.call.files.type(placed(runtime, directory))) === 'directory';
}

async function matchesOf(runtime: Runtime, pattern: Value, hidden: boolean): Promise<Value[]> {
  const parts = pattern.text.split('/');
  const first = parts.findIndex((part) => /[*?[{]/.test(part));
  if (first < 0) return [pattern];
  const base = literal(parts.slice(0, first).join('/') || (first > 0 ? '/' : ''));
  const rest = parts.slice(first);
  const depth = rest.includes('**') ? Infinity : rest.length;
  const entries = isKnown(pattern) ? await entriesBelow(runtime, base, depth) : undefined;
  if (!entries) return [derive(pattern.text.replace(/[*?]+(?:\/\*+)*/g, HOLE), pattern)];
  const matches = pathGlob(`/${rest.join('/')}`);
  const showsHidden = hidden || rest.some((part) => part.startsWith('.'));
  return entries
    .filter(({ relative }) => matches(relative) && (showsHidden || !/(^|\/)\./.test(relative)))
    .map(({ relative }) => joinPaths([base, literal(relative)]));
}

/** Python's `os.walk`: each directory, with the names of its directories and of its files. */
export const walk: Model = async (use) => {
  const { runtime, self } = use;
  const [root = unknown()] = pathArguments(use);
  const named = self.name === 'Path' ? pathOf : textOf;
  const entries = (await entriesBelow(runtime, root.value, Infinity)) ?? [{ relative: HOLE, type: 'file' }];
  const directories = new Map<string, [Thing[], Thing[]]>();
  for (const { relative, type } of entries) {
    const parent = path.posix.dirname(relative);
    const names = directories.getOrInsert(parent, [[], []]);
    names[type === 'directory' ? 0 : 1].push(textOf(path.posix.basename(relative)));
  }
  return listOf(
    [...directories].map(([parent, [inner, files]]) =>
      listOf([named(joinPaths([root.value, literal(parent === '.' ? '' : parent)])), listOf(inner), listOf(files)]),
    ),
  );
};

async function entriesBelow(runtime: Runtime, base: Value, depth: number): Promise<readonly TreeEntry[] | undefined> {
  const { files, scene } = runtime.call;
  const directory = placed(runtime, base.text ? base : literal('.'));
  const real = await files.resolve(directory);
  const inProject = `${real}/`.startsWith(`${scene.project}/`);
  if (real === undefined || (depth > 2 && inProject && !WORTH_A_WALK.test(runtime.source))) return undefined;
  const enter = ({ relative }: TreeEntry): boolean => relative.split('/').length < depth && !isUnentered(relative);
  return (await files.walk(directory, enter)).entries;
}

async function visited(use: Use, items: Thing[]): Promise<Thing> {
  if (use.runtime.language === 'ruby' && use.callback) await use.each(items);
  else await use.apply(use.callback, [unknown(), listOf(items)]);
  return listOf(items);
}

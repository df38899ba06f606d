import path from 'node:path';
import { concat, derive, HOLE, isKnown, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { type Model, placed, type Runtime, type Use } from '../runtime.ts';
import { flatten, listOf, textOf, type Thing, truthOf, unknown } from '../thing.ts';
import { variableOf } from './environment.ts';

const MAX_PATH = 4096;

export function pathOf(value: Value): Thing {
  return { value: textOf(value).value, name: 'Path' };
}

/** An absolute part starts the path anew. */
export function joinPaths(parts: readonly Value[]): Value {
  const start = Math.max(
    0,
    parts.findLastIndex(({ text }) => text.startsWith('/')),
  );
  return concat(
    parts.slice(start).filter(({ text }) => text !== ''),
    '/',
  );
}

/** A path object's methods take it as their first argument. */
export function pathArguments({ self, args }: Use): readonly Thing[] {
  return self.name === 'Path' ? [self, ...args] : args;
}

/** A function of a path, whose result is a path object if it is called on one. */
export function ofPath(change: (text: string, use: Use) => string): Model {
  return (use) => {
    const { value } = pathArguments(use)[0] ?? textOf('.');
    return { value: derive(change(value.text, use), value), name: use.self.name === 'Path' ? 'Path' : undefined };
  };
}

export const newPath: Model = (use) => {
  const parts = flatten(pathArguments(use));
  return pathOf(parts.length > 0 ? joinPaths(parts) : literal('.'));
};
export const join: Model = ({ args }) => textOf(joinPaths(flatten(args)));
export const glue: Model = ({ args }) => textOf(concat(flatten(args), '/'));
export const resolve: Model = ({ runtime, args }) => textOf(absolute(runtime, joinPaths(flatten(args))));
export const makeAbsolute: Model = ofPath((text, { runtime }) => absolute(runtime, literal(text)).text);
export const expandUser: Model = ofPath((text, { runtime }) => text.replace(/^~(?=\/|$)/, () => homeOf(runtime).text));
export const dirname: Model = ofPath((text) =>
  text.endsWith(HOLE) ? `${path.posix.dirname(text)}/${HOLE}`.replace(/^\.\//, '') : path.posix.dirname(text),
);
export const basename: Model = (use) => {
  const [file = unknown(), suffix] = pathArguments(use);
  return suffix?.value.text === '.*' ? stem(use) : textOf(path.posix.basename(file.value.text, suffix?.value.text));
};
export const extension: Model = (use) => {
  const { text } = pathArguments(use)[0]?.value ?? UNKNOWN;
  return textOf(text.endsWith(HOLE) ? HOLE : path.posix.extname(text));
};
export const stem: Model = (use) => {
  const { value } = pathArguments(use)[0] ?? unknown();
  return textOf(derive(value.text.endsWith(HOLE) ? HOLE : path.posix.parse(value.text).name, value));
};
export const ancestors: Model = ({ self: { value } }) => {
  if (!isKnown(value) || value.text.length > MAX_PATH) return unknown({ value });
  const parts = value.text.split('/');
  const above = parts.map((_, up) => parts.slice(0, -1 - up).join('/') || (parts[0] ? '.' : '/'));
  return listOf(above.map((text) => pathOf(derive(text, value))));
};
export const home: Model = ({ runtime }) => pathOf(homeOf(runtime));
export const currentDirectory: Model = ({ runtime }) => pathOf(absolute(runtime, literal('.')));
export const tempDirectory: Model = ({ runtime }) => textOf(runtime.call.variable('TMPDIR') ?? '/tmp');

/** A new directory or file with a random name, in the temp directory or after the given prefix. */
export function temporary(prefixed: boolean): Model {
  return async (use) => {
    const prefix = (prefixed ? use.args[0]?.value.text : undefined) ?? '/tmp/tmp';
    const made = textOf(`${prefix}XXXXXX`);
    await use.apply(use.callback, [made]);
    return {
      ...made,
      entries: new Map([
        ['name', made],
        ['path', made],
      ]),
    };
  };
}

/** The way from one path to another. */
export function relative(runtime: Runtime, from: Thing = textOf('.'), to: Thing = unknown()): Value {
  const [start, end] = [absolute(runtime, from.value), absolute(runtime, to.value)];
  return derive(isKnown(start) && isKnown(end) ? path.posix.relative(start.text, end.text) : HOLE, end);
}

/** What is missing now may yet be made by something that is not modelled. */
export const exists: Model = async (use) => {
  const { value } = pathArguments(use)[0] ?? unknown();
  const found = await use.runtime.call.files.type(placed(use.runtime, value));
  await use.apply(use.callback, [unknown()]);
  return truthOf(found === 'file' || found === 'directory' || undefined);
};

export function isA(type: 'file' | 'directory'): Model {
  return async (use) => {
    const { value } = pathArguments(use)[0] ?? use.self;
    const found = await use.runtime.call.files.type(placed(use.runtime, value));
    return truthOf(found === 'file' || found === 'directory' ? found === type : undefined);
  };
}

export const changeDirectory: Model = async (use) => {
  const { runtime, args, callback } = use;
  const before = runtime.cwd;
  runtime.cwd = placed(runtime, args[0]?.value ?? homeOf(runtime));
  if (!callback) return;
  await use.apply(callback, []);
  runtime.cwd = before;
};

function absolute(runtime: Runtime, value: Value): Value {
  if (value.text.startsWith(HOLE)) return value;
  const joined = joinPaths([literal(runtime.call.cwd ?? HOLE), placed(runtime, value)]);
  return isKnown(joined) ? derive(path.posix.resolve(joined.text), joined) : joined;
}

function homeOf(runtime: Runtime): Value {
  const variable = variableOf(runtime, 'HOME');
  return variable.isUnset ? literal(runtime.call.remote ? '~' : runtime.call.scene.home) : variable.value;
}

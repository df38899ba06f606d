import path from 'node:path';
import { concat, derive, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { type Candidate, type Expression, type FindAction, parseExpression } from './find-expression.ts';
import { runOn, toActOn } from './matches.ts';
import { isUsed } from './streams.ts';

export const findPrograms: Programs = { find, bfs: find };

/** What was seen below one starting point, and the paths that each action applies to. */
interface Found {
  readonly files: readonly Candidate[];
  readonly matches: ReadonlyMap<FindAction, readonly string[]>;
}

const ACTS: RegExp = /^-(?:delete|exec|execdir|ok|okdir|fprint|fprint0|fprintf|fls)$/;

async function find(call: Call): ReturnType<Program> {
  if (!isUsed(call) && !call.args.some(({ text }) => ACTS.test(text))) return undefined;
  const { roots, words, extended } = splitArguments(call.args);
  const expression = parseExpression(words, extended);
  const output: Value[] = [];
  for (const root of roots) {
    const found = await search(call, root, expression);
    for (const action of expression.actions) {
      const matches = found.matches.get(action) ?? [];
      if (action.name !== '-delete' && !removesEach(action)) output.push(...(await perform(call, action, matches)));
      else if (takesEverything(expression, action, found)) await call.files.remove(root, { recursive: true });
      else if (action.name === '-delete') await remove(call, found.files, matches);
      else await perform(call, action, matches);
    }
  }
  return {
    stdout: output.length > 0 ? concat(output) : derive(isUsed(call) && expression.actions.some(prints) ? '' : HOLE),
  };
}

function splitArguments(args: readonly Value[]): { roots: Value[]; words: Value[]; extended: boolean } {
  const words = [...args];
  const roots: Value[] = [];
  let flags = '';
  while (/^-(?:[HLPEXdsx]+|O\d|D|f|-)$/.test(words[0]?.text ?? '')) {
    const option = words.shift()?.text;
    if (option === '-D') words.shift();
    if (option === '-f') roots.push(...words.splice(0, 1));
    flags += option;
  }
  const end = words.findIndex(({ text }) => /^(?:-.|[(!]$)/.test(text));
  roots.push(...words.splice(0, end < 0 ? words.length : end));
  if (flags.includes('d')) words.unshift(literal('-depth'));
  const listed = words.some(({ text }) => text === '-files0-from');
  return { roots: roots.length > 0 ? roots : [listed ? UNKNOWN : literal('.')], words, extended: flags.includes('E') };
}

async function search(call: Call, root: Value, expression: Expression): Promise<Found> {
  const { evaluate, minDepth, maxDepth } = expression;
  const depthOf = (relative: string): number => relative.split('/').length;
  const descends = (file: Candidate, depth: number): boolean => {
    let pruned = false;
    if (depth >= minDepth) evaluate({ ...file, depth }, ({ name }, surely) => (pruned ||= surely && name === '-prune'));
    return depth < maxDepth && !pruned;
  };

  const type = await call.files.type(root);
  const top: Candidate = { path: root.text, type: type === 'missing' || type === 'unknown' ? 'directory' : type };
  const { entries, complete } =
    top.type === 'directory' && descends(top, 0)
      ? await call.files.walk(root, ({ relative }) =>
          descends({ path: childOf(root.text, relative), type: 'directory' }, depthOf(relative)),
        )
      : { entries: [], complete: true };

  const files: Candidate[] = [];
  const matches = new Map<FindAction, string[]>(expression.actions.map((action) => [action, []]));
  for (const { relative, type } of [{ relative: '', type: top.type }, ...entries]) {
    const depth = relative ? depthOf(relative) : 0;
    const plain = { path: relative ? childOf(root.text, relative) : root.text, type, depth };
    const file =
      expression.sized && mayMatch(expression, plain) ? { ...plain, size: await sizeOf(call, plain) } : plain;
    files.push(file);
    // A starting point that is only a place to look would pass every test that can't be worked out.
    const onlyIfSure = relative === '' && type === 'directory';
    if (depth < minDepth) continue;
    evaluate(file, (action, surely) => (surely || !onlyIfSure) && matches.get(action)?.push(file.path));
  }
  if (top.type === 'directory' && maxDepth > 0) {
    for (const [action, paths] of matches) {
      const direct = action.name === '-delete';
      matches.set(action, await toActOn(call, root, { paths, complete, names: expression.names, direct }));
    }
  }
  return { files, matches };
}

function mayMatch({ evaluate }: Expression, file: Candidate): boolean {
  let reached = false;
  evaluate(file, () => (reached = true));
  return reached;
}

/** Bytes in a file, or entries in a directory. */
export async function sizeOf(call: Call, { path: file, type }: Candidate): Promise<number | undefined> {
  if (type === 'directory') return (await call.files.list(literal(file)))?.length;
  const real = await call.files.resolve(literal(file));
  return real === undefined ? undefined : (await call.scene.workspace.status(real))?.size;
}

/** Whether every file is deleted, whatever there may be: that is a recursive delete of the starting point. */
function takesEverything(expression: Expression, action: FindAction, { files }: Found): boolean {
  if (
    expression.selective ||
    expression.maxDepth !== Infinity ||
    expression.minDepth > 1 ||
    files[0]?.type !== 'directory'
  )
    return false;
  let reached = false;
  expression.evaluate({ path: HOLE, type: 'file' }, (other) => (reached ||= other === action));
  return reached;
}

function removesEach({ name, args }: FindAction): boolean {
  return (
    name.startsWith('-exec') && /(?:^|\/)(?:rm|unlink|shred)$/.test(args[0]?.text ?? '') && args.at(-2)?.text === '{}'
  );
}

/** `-delete` takes a directory only once it is empty, so its files tell all that is lost. */
async function remove(call: Call, files: readonly Candidate[], matches: readonly string[]): Promise<void> {
  const onlyDirectories = new Set(files.filter(({ type }) => type === 'directory').map((file) => file.path));
  await call.files.removeAll(matches.filter((match) => !onlyDirectories.has(match)).map(literal), { recursive: false });
}

async function perform(call: Call, { name, args }: FindAction, matches: readonly string[]): Promise<Value[]> {
  const [first] = args;
  if (name.startsWith('-f') && first) await call.files.write(first, { mode: 'replace' });
  if (name.startsWith('-f') || matches.length === 0) return [];
  if (name === '-ls') return [UNKNOWN];
  if (name.startsWith('-print')) {
    const format = first?.text ?? (name === '-print0' ? '%p\\0' : '%p\\n');
    return [literal(matches.map((match) => formatted(format, match)).join(''))];
  }
  const inPlace = name.endsWith('dir');
  return runOn(
    call,
    {
      words: /^[;+]$/.test(args.at(-1)?.text ?? '') ? args.slice(0, -1) : args,
      batch: args.at(-1)?.text === '+',
      fill: (word, match) =>
        word.includes('{}') ? word.split('{}').join(inPlace ? `./${path.basename(match)}` : match) : undefined,
      ...(inPlace && { directory: (match: string) => (match === HOLE ? HOLE : path.dirname(match)) }),
    },
    matches,
  );
}

function prints({ name }: FindAction): boolean {
  return name.startsWith('-print');
}

function formatted(format: string, file: string): string {
  return format.replace(/%[-#\d.]*[ABCT]?.|\\./g, (directive) => {
    if (directive === '%p') return file;
    if (directive === '%f') return path.basename(file);
    if (directive === '%h') return path.dirname(file);
    return { '\\n': '\n', '\\0': '\0', '\\t': '\t', '%%': '%' }[directive] ?? HOLE;
  });
}

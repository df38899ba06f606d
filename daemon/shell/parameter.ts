import path from 'node:path';
import { numberOf } from './arithmetic.ts';
import { positionOf } from './assignments.ts';
import { BREAK, expandParts, expandPattern, expandText, type Piece, pieceOf } from './expand.ts';
import type { Cursor } from './host.ts';
import { compilePattern, matchEnds } from './pattern.ts';
import { assign, either } from './state.ts';
import type { Parameter } from './syntax.ts';
import {
  concat,
  derive,
  EMPTY,
  HOLE,
  isExact,
  isGlimpse,
  isKnown,
  literal,
  rearranged,
  standIn,
  UNKNOWN,
  type Value,
} from './value.ts';
import { lookUp, valueOf } from './variables.ts';

type Expansion = Parameter & { readonly quoted: boolean };

/** Set by the shell itself, to values whose spelling doesn't matter. */
const STAND_INS = /^(?:[$!?]|BASHPID|PPID|S?RANDOM|SECONDS|EPOCH\w+|LINENO|E?UID|HOSTNAME|PIPESTATUS)$/;
const SHELL_OWN = /^(?:[-_]|BASH\w*|ZSH\w*|FUNCNAME|OSTYPE|MACHTYPE|HOSTTYPE|OPT(?:ARG|IND)|COLUMNS|LINES|SHELLOPTS)$/;

/** zsh's `${file:h}` and its kin. */
const MODIFIERS: ReadonlyMap<string, (text: string) => string> = new Map([
  ['h', path.dirname],
  ['t', path.basename],
  ['r', (text) => text.replace(/\.[^./]*$/, '')],
  ['e', (text) => /\.([^./]*)$/.exec(text)?.[1] ?? ''],
]);

/** Patterns are applied to no longer text than this. */
const MAX_SUBJECT: number = 2048;

/** `$name` and `${...}`. */
export async function expandParameter(part: Expansion, cursor: Cursor): Promise<readonly Piece[]> {
  const { name, operator = '', prefix, quoted } = part;
  const index = part.index && (await expandText(part.index, cursor));
  const isZshArray =
    !index && cursor.state.options.has('zsh') && (lookUp(cursor.state.variables, name)?.items.size ?? 0) > 1;
  const spread = isZshArray ? '*' : ['@', '*'].find((mark) => mark === name || mark === index?.text);
  const found = prefix === '!' ? indirect(name, spread, cursor) : itemsOf(name, spread ? 'all' : index, cursor);
  if (/^:?[-=+?]$/.test(operator)) {
    const fallback = await withDefault(part, found ?? (cursor.state.open ? assumed(name, cursor) : []), cursor);
    if (fallback) return fallback;
  }

  const items = found ?? (spread ? [] : assumed(name, cursor));
  if (prefix === '#') return [pieceOf(lengthOf(items, spread !== undefined), quoted)];
  const values = await operate(part, items.length === 0 && !spread ? [EMPTY] : items, spread !== undefined, cursor);
  if (spread === '*' && quoted)
    return [pieceOf(concat(values, valueOf(cursor.state.variables, 'IFS')?.text[0] ?? ' '), true)];
  return values.flatMap((value, at) => (at === 0 ? [pieceOf(value, quoted)] : [BREAK, pieceOf(value, quoted)]));
}

/** Undefined for a variable that nothing has set or unset. */
function itemsOf(name: string, index: Value | 'all' | undefined, cursor: Cursor): readonly Value[] | undefined {
  const { parameters, variables } = cursor.state;
  if (name === '@' || name === '*') return parameters.slice(1);
  if (name === '#') return [parameters.every(isKnown) ? literal(String(parameters.length - 1)) : standIn('n')];
  if (/^\d+$/.test(name)) {
    // An unknown argument may have been several.
    const given =
      parameters[Number(name)] ?? (parameters.length > 1 && parameters.at(-1) === UNKNOWN ? UNKNOWN : undefined);
    return given ? [given] : [];
  }

  const variable = lookUp(variables, name);
  if (!variable) {
    if (STAND_INS.test(name)) return [standIn(name === '$' ? 'pid' : name)];
    return SHELL_OWN.test(name) ? [UNKNOWN] : undefined;
  }
  const all = [...variable.items.values()];
  if (index === 'all') return all;
  const number = index && !variable.associative ? positionOf(index, cursor.state) : 0;
  if (number === undefined || (index && !isExact(index)) || variable.items.has(HOLE))
    return [all.reduce(either, all[0] ?? UNKNOWN)];
  const item =
    number < 0 ? all.at(number) : variable.items.get(variable.associative && index ? index.text : String(number));
  return item ? [item] : [];
}

function indirect(name: string, spread: string | undefined, cursor: Cursor): readonly Value[] | undefined {
  if (spread) return [...(lookUp(cursor.state.variables, name)?.items.keys() ?? [])].map(literal);
  const [target = UNKNOWN] = itemsOf(name, undefined, cursor) ?? [];
  return isKnown(target) ? (itemsOf(target.text, undefined, cursor) ?? assumed(target.text, cursor)) : [UNKNOWN];
}

/** Under `set -u` a missing variable ends the shell, so whatever follows runs only if it is set after all. */
function assumed(name: string, { state, frame }: Cursor): Value[] {
  const value = frame.host.assume(name, state.open || state.options.has('nounset'));
  return value ? [value] : [];
}

/** The result of `:-` and its kin, or undefined where that is the parameter's own value. */
async function withDefault(
  part: Expansion,
  items: readonly Value[],
  cursor: Cursor,
): Promise<readonly Piece[] | undefined> {
  const { name, operator = '', operands, quoted } = part;
  const value = concat(items);
  const absent = items.length === 0 || (operator.startsWith(':') && value.text === '');
  const doubtful = value.text === HOLE;
  // The operand is expanded in any case: a command in it is judged whether or not it would run this time.
  const operand = (await expandParts(operands[0] ?? [], cursor)).map((piece): Piece =>
    piece.kind === 'bare' ? pieceOf(piece.value, quoted) : piece,
  );
  const fallback = concat(operand.map((piece) => piece.value));

  switch (operator.at(-1)) {
    case '+':
      return absent ? [pieceOf(EMPTY, quoted)] : operand;
    case '?':
      return absent
        ? assumed(name, { ...cursor, state: { ...cursor.state, open: true } }).map((item) => pieceOf(item, quoted))
        : undefined;
    default:
      if (doubtful) return [pieceOf(either(value, fallback), quoted)];
      if (absent && operator.endsWith('=')) cursor.state = assign(cursor.state, name, fallback);
      return absent ? [pieceOf(EMPTY, quoted), ...operand] : undefined;
  }
}

function lengthOf(items: readonly Value[], spread: boolean): Value {
  return items.every(isExact) ? literal(String(spread ? items.length : (items[0]?.text.length ?? 0))) : standIn('n');
}

async function operate(
  part: Expansion,
  items: readonly Value[],
  spread: boolean,
  cursor: Cursor,
): Promise<readonly Value[]> {
  const { operator = '', operands } = part;
  if (/^(?::?[-=+?])?$/.test(operator)) return items;
  const modifiers = operands.map(([only]) => (only?.kind === 'text' ? MODIFIERS.get(only.text) : undefined));
  if (operator === ':' && cursor.state.options.has('zsh') && modifiers.every((each) => each !== undefined)) {
    const modified = (text: string): string => modifiers.reduce((result, modify) => modify(result), text);
    return items.map((item) => rearranged(derive(isKnown(item) ? modified(item.text) : HOLE, item)));
  }
  if (operator === ':') return slice(part, items, spread, cursor);

  const pattern = await expandPattern(operands[0] ?? [], cursor);
  const replacement = await expandText(operands[1] ?? [], cursor);
  return items.map((item) => {
    const workable = isKnown(item) && isKnown(pattern) && item.text.length <= MAX_SUBJECT;
    const text = workable ? transform(operator, item.text, pattern.text, replacement.text) : HOLE;
    return rearranged(derive(text, item, pattern, replacement));
  });
}

async function slice(
  part: Expansion,
  items: readonly Value[],
  spread: boolean,
  cursor: Cursor,
): Promise<readonly Value[]> {
  const numbers: (number | undefined)[] = [];
  for (const operand of part.operands) numbers.push(numberOf((await expandText(operand, cursor)).text, cursor.state));
  const [offset, length] = numbers;
  const [item = EMPTY] = items;
  if (offset === undefined || numbers.includes(undefined)) return [rearranged(derive(HOLE, ...items))];
  const end = (size: number): number | undefined =>
    length === undefined || length < 0 ? length : (offset < 0 ? size + offset : offset) + length;
  if (spread) {
    const all = part.index ? items : cursor.state.parameters;
    return all.slice(offset, end(all.length));
  }
  if (isKnown(item)) return [derive(item.text.slice(offset, end(item.text.length)), item)];
  return [isGlimpse(item, offset, length) ? UNKNOWN : rearranged(derive(HOLE, item))];
}

function transform(operator: string, text: string, source: string, replacement: string): string {
  const pattern = compilePattern(source);
  const ends = (start: number): readonly number[] => matchEnds(pattern, text, [start]);
  const suffixes = (): number[] =>
    Array.from({ length: text.length + 1 }, (_, at) => at).filter((at) => ends(at).at(-1) === text.length);
  switch (operator) {
    case '#':
    case '##':
      return text.slice(ends(0).at(operator === '#' ? 0 : -1) ?? 0);
    case '%':
    case '%%':
      return text.slice(0, suffixes().at(operator === '%' ? -1 : 0));
    case '/#':
      return ends(0).length > 0 ? replacement + text.slice(ends(0).at(-1)) : text;
    case '/%':
      return suffixes().length > 0 ? text.slice(0, suffixes()[0]) + replacement : text;
    case '/':
    case '//':
      return replace(text, ends, replacement, operator === '//');
    case '^^':
      return text.toUpperCase();
    case ',,':
      return text.toLowerCase();
    case '^':
      return text.charAt(0).toUpperCase() + text.slice(1);
    case ',':
      return text.charAt(0).toLowerCase() + text.slice(1);
    default:
      return HOLE;
  }
}

function replace(text: string, ends: (start: number) => readonly number[], replacement: string, all: boolean): string {
  let result = '';
  for (let at = 0; at < text.length;) {
    const end = ends(at).at(-1) ?? at;
    if (end > at && !all) return result + replacement + text.slice(end);
    result += end > at ? replacement : text.charAt(at);
    at = Math.max(end, at + 1);
  }
  return result;
}

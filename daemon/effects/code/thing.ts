import { derive, HOLE, isExact, isKnown, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import type { Scope } from './scope.ts';
import type { NodeOf } from './syntax.ts';

/** What an expression yields, as far as it can be known. Lists and maps are changed in place, as they are when run. */
export interface Thing {
  /** Its text. For anything else a hole, which carries the origins of all that the thing holds. */
  value: Value;
  /** The dotted name of a library's module, function or type. What an unmodelled call returns ends in `()`. */
  readonly name?: string;
  readonly items?: Thing[];
  readonly entries?: Map<string, Thing>;
  readonly truth?: boolean;
  readonly isNumber?: boolean;
  /** The value of one environment variable, and so text: anything else that is unknown may be a list. */
  readonly isVariable?: boolean;
  /** An environment variable that is not set as far as we know, an item past the end of a list, or a variable with no value yet. */
  readonly isUnset?: boolean;
  /** The first item of a list that is otherwise unknown. */
  readonly first?: Thing;
  readonly closure?: { readonly node: NodeOf<'function'>; readonly scope: Scope };
  /** A function that the library has made, such as a promise's `resolve`. It takes its arguments as one list. */
  readonly native?: (given: Thing) => Promise<Thing>;
  /** One of the script's own classes, or an object of one. Its entries are its methods and fields. */
  readonly role?: 'class' | 'instance';
  /** What it may be, where that is one of a few. */
  readonly choices?: readonly Thing[];
  readonly pattern?: { readonly source: string; readonly flags: string };
  /** A list in an order that can't be known, so that any item may be in a part of it. */
  readonly isShuffled?: boolean;
  /** For an open file, a socket or a request: takes what is written to it. */
  readonly sink?: (data: Value) => Promise<unknown>;
}

export const MAX_TEXT: number = 1024 * 1024;
const MAX_ITEMS = 100_000;
const MAX_CHOICES = 8;

export function textOf(value: Value | string): Thing {
  if (typeof value === 'string') return textOf(literal(value));
  return { value: value.text.length > MAX_TEXT ? derive(HOLE, value) : value };
}

/** Something unknown that carries whatever its sources carry. */
export function unknown(...sources: readonly (Thing | undefined)[]): Thing {
  return { value: carried(sources) };
}

export function truthOf(truth: boolean | undefined): Thing {
  return { value: UNKNOWN, truth };
}

export function listOf(items: Thing[], entries?: Map<string, Thing>): Thing {
  if (items.length > MAX_ITEMS) throw new RangeError(`a list of more than ${MAX_ITEMS} items`);
  return { value: carried(entries ? [...items, ...entries.values()] : items), items, entries };
}

export function append(list: Thing, added: readonly Thing[]): void {
  if ((list.items?.length ?? 0) + added.length > MAX_ITEMS)
    throw new RangeError(`a list of more than ${MAX_ITEMS} items`);
  for (const item of added) list.items?.push(item);
  if (list.items) list.value = carried([list, ...added]);
}

/** What a loop over the thing sees: a map's keys, a list's items, or one item that stands for all. */
export function itemsOf(thing: Thing): Thing[] {
  if (thing.entries && !thing.items?.length) return [...thing.entries.keys()].map(textOf);
  return thing.items ?? [unknown(thing)];
}

/** Arguments that may each be one value or a list of them. */
export function flatten(things: readonly Thing[]): Value[] {
  return things.flatMap((thing) => (thing.items ? thing.items.map(({ value }) => value) : [thing.value]));
}

export function elementOf(thing: Thing, key: string): Thing {
  const sequence = thing.items ?? (isExact(thing.value) ? thing.value.text : undefined);
  const item = /^-?\d+$/.test(key) && !thing.isShuffled ? sequence?.at(Number(key)) : undefined;
  if (typeof item === 'string') return textOf(derive(item, thing.value));
  const found = item ?? thing.entries?.get(key) ?? (key === '0' ? thing.first : undefined);
  if (found) return found;
  const isPastEnd = !thing.entries && Number(key) >= (thing.items?.length ?? NaN) && thing.items?.every(isText);
  return isPastEnd ? { ...unknown(thing), isUnset: true } : unknown(thing);
}

/** One or the other, where it can't be known which. */
export function either(a: Thing, b: Thing): Thing {
  if (a === b || a.truth === false) return b.truth === undefined || a.truth === b.truth ? b : unknown();
  if (a.name !== undefined && a.name === b.name && !/^(Path|Match|Pattern|Glob)$/.test(a.name)) return b;
  if (a.items && b.items) return b;
  if (a.isUnset && !a.isVariable) return b;
  if (b.isUnset && !b.isVariable) return a;
  if (a.value.text === b.value.text && a.truth === b.truth && !a.choices && !b.choices)
    return { ...b, value: derive(b.value.text, a.value, b.value) };
  return {
    ...unknown(a, b),
    name: b.name === 'Path' ? b.name : undefined,
    sink: b.sink ?? a.sink,
    choices: choicesOf(a, b),
  };
}

/** Follows each choice of the things that have some, unless there are too many ways to combine them. */
export async function forChoices(
  things: readonly Thing[],
  follow: (chosen: Thing[]) => Promise<Thing>,
): Promise<Thing> {
  let ways: Thing[][] = [[...things]];
  for (const [index, { choices }] of things.entries()) {
    if (choices && ways.length * choices.length <= MAX_CHOICES)
      ways = ways.flatMap((way) => choices.map((choice) => way.with(index, choice)));
  }
  const results: Thing[] = [];
  for (const way of ways) results.push(await follow(way));
  return anyOf(results);
}

/** One thing that stands for each of these. */
export function anyOf([first = unknown(), ...rest]: readonly Thing[]): Thing {
  return rest.reduce(rivals, first);
}

export function isText(thing: Thing): boolean {
  return isKnown(thing.value) && !thing.isNumber;
}

/** `either` takes two lists or two open files for stages of one, and keeps only the later. */
function rivals(a: Thing, b: Thing): Thing {
  if (a.items && b.items && !a.entries && !b.entries) return listOf([anyOf([...a.items, ...b.items])]);
  if (a.items || b.items || (a.truth === false && b.truth !== false)) return unknown(a, b);
  if (!a.sink && a.name !== 'Handle') return either(a, b);
  return { ...b, ...unknown(a, b), sink: async (data) => [await a.sink?.(data), await b.sink?.(data)] };
}

/** Blank text is how a result starts out before a loop fills it, and is no choice. */
function choicesOf(a: Thing, b: Thing): Thing[] | undefined {
  const choices = [...new Set([...(a.choices ?? [a]), ...(b.choices ?? [b])])];
  const isPlain = choices.every(
    ({ items, isNumber, sink, value }) => !items && !isNumber && !sink && /\S/.test(value.text),
  );
  return isPlain && choices.length <= MAX_CHOICES && choices.some(isText) ? choices : undefined;
}

function carried(sources: readonly (Thing | undefined)[]): Value {
  let value = UNKNOWN;
  for (const source of sources) if (source?.value.origins.length) value = derive(HOLE, value, source.value);
  return value;
}

import { numberOf } from './arithmetic.ts';
import { expandText, expandWords } from './expand.ts';
import type { Cursor } from './host.ts';
import { bounded, isExported, type State, withVariable } from './state.ts';
import type { Assignment, Word } from './syntax.ts';
import { concat, derive, EMPTY, HOLE, isExact, type Value } from './value.ts';
import { lookUp, type Variable } from './variables.ts';

/** An assignment whose value has been expanded. An item without a key goes after the last one. */
export interface Binding {
  readonly name: string;
  readonly append: boolean;
  readonly isArray: boolean;
  readonly items: readonly { readonly key?: Value; readonly value: Value }[];
}

export async function expandAssignment({ name, index, append, value }: Assignment, cursor: Cursor): Promise<Binding> {
  if ('word' in value) {
    const key = index && (await expandText(index, cursor));
    return { name, append, isArray: false, items: [{ key, value: await expandText(value.word, cursor) }] };
  }
  const items: Binding['items'][number][] = [];
  for (const element of value.elements) {
    if (isKeyed(element)) {
      const whole = await expandText(element, cursor);
      const close = whole.text.indexOf(']=');
      items.push({ key: derive(whole.text.slice(1, close)), value: derive(whole.text.slice(close + 2), whole) });
    } else {
      for (const item of await expandWords([element], cursor)) items.push({ value: item });
    }
  }
  return { name, append, isArray: true, items };
}

/** `NAME=value` as one argument, such as `export "$line"` gets. */
export function bindingIn(argument: Value): Binding | undefined {
  const [prefix, name, plus] = /^([a-z_]\w*)(\+?)=/i.exec(argument.text) ?? [];
  if (!prefix || !name) return undefined;
  return {
    name,
    append: plus === '+',
    isArray: false,
    items: [{ value: derive(argument.text.slice(prefix.length), argument) }],
  };
}

export function arrayOf(name: string, values: readonly Value[]): Binding {
  return { name, append: false, isArray: true, items: values.map((value) => ({ value })) };
}

/** The binding as the argument that a program would get. */
export function argumentOf({ name, items }: Binding): Value {
  const value = concat(
    items.map((item) => item.value),
    ' ',
  );
  return derive(`${name}=${value.text}`, value);
}

export function bind(
  state: State,
  { name, append, isArray, items: given }: Binding,
  flags: Partial<Variable> = {},
): State {
  const old = lookUp(state.variables, name);
  const associative = flags.associative ?? old?.associative;
  const items = new Map(isArray && !append ? [] : old?.items);
  for (const { key, value } of given) {
    const slot = key ? keyOf(key, associative, state) : isArray ? String(items.size) : '0';
    items.set(slot, append && !isArray ? bounded(concat([items.get(slot) ?? EMPTY, value])) : value);
  }
  return withVariable(state, name, { items, associative, exported: flags.exported ?? isExported(state, name) });
}

/** An item whose place can't be known is kept under a hole, and makes every look-up in that array unknown. */
function keyOf(key: Value, associative: boolean | undefined, state: State): string {
  if (associative) return isExact(key) ? key.text : HOLE;
  return String(positionOf(key, state) ?? HOLE);
}

/** An array's index, counted from 0. zsh counts from 1, and has nothing at 0. */
export function positionOf({ text }: Value, state: State): number | undefined {
  const number = numberOf(text, state);
  if (number === undefined || number < 0 || !state.options.has('zsh')) return number;
  return number === 0 ? Infinity : number - 1;
}

function isKeyed(element: Word): boolean {
  const bare = element.map((part) => (part.kind === 'text' && !part.quoted ? part.text : '_')).join('');
  return bare.startsWith('[') && bare.includes(']=');
}

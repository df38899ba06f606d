import type { Language } from './languages.ts';
import type { Token } from './tokenize.ts';

/** What the languages have in common. Whatever else a script holds is kept only for the calls inside it. */
export type Node =
  | { readonly type: 'text'; readonly parts: readonly (string | Node)[] }
  | { readonly type: 'number'; readonly text: string }
  | { readonly type: 'name'; readonly name: string }
  /** A library's name, whatever the script has bound to the same word. */
  | { readonly type: 'library'; readonly name: string }
  | { readonly type: 'member'; readonly object: Node; readonly name: string }
  | { readonly type: 'index'; readonly object: Node; readonly index: Node }
  | { readonly type: 'call'; readonly callee: Node; readonly args: readonly Entry[] }
  | { readonly type: 'collection'; readonly entries: readonly Entry[] }
  | { readonly type: 'operator'; readonly operator: string; readonly left: Node; readonly right: Node }
  | { readonly type: 'not'; readonly operand: Node }
  | { readonly type: 'assign'; readonly target: Node; readonly value: Node; readonly declares?: boolean }
  | { readonly type: 'function'; readonly parameters: readonly Entry[]; readonly body: Node; readonly yields?: boolean }
  | { readonly type: 'class'; readonly body: Node }
  /** Python's `global` and `nonlocal`. */
  | { readonly type: 'outer'; readonly names: readonly string[] }
  | { readonly type: 'yield'; readonly entry: Entry }
  | { readonly type: 'loop'; readonly target: Node; readonly over: Node; readonly body: Node }
  | { readonly type: 'branch'; readonly condition: Node; readonly then: Node; readonly otherwise?: Node }
  | { readonly type: 'jump'; readonly to: 'return' | 'continue' | 'break'; readonly value?: Node }
  /** The body of a `try`: what follows it may run however it ends. */
  | { readonly type: 'attempt'; readonly body: Node }
  | { readonly type: 'block'; readonly body: readonly Node[] }
  | { readonly type: 'unknown' };

export type NodeOf<T extends Node['type']> = Extract<Node, { type: T }>;

/** An argument, a parameter, or an element of a list or map. */
export interface Entry {
  readonly key?: string;
  readonly value: Node;
  /** `named` is `**`. */
  readonly spread?: boolean | 'named';
}

/** A pair of brackets, named by the opening one, with what lies between them. */
export interface Group extends Pick<Token, 'text' | 'indent' | 'spaced'> {
  readonly type: 'group';
  readonly items: Item[];
}

export type Item = Token | Group;

export const NOTHING: Node = { type: 'unknown' };

const MAX_NESTING = 64;

export const text = (value: string): Node => ({ type: 'text', parts: [value] });
export const name = (word: string): Node => ({ type: 'name', name: word });
export const block = (body: readonly Node[]): Node => ({ type: 'block', body });
export const assign = (target: Node, value: Node): Node => ({ type: 'assign', target, value });

export function callLibrary(library: string, ...args: readonly Node[]): Node {
  return { type: 'call', callee: { type: 'library', name: library }, args: args.map((value) => ({ value })) };
}

/** Nests tokens by their brackets, so that a construct the parser doesn't know can't confuse it past the closing one. */
export function group(tokens: readonly Token[], language: Language): Item[] {
  const outer: Item[][] = [];
  let items: Item[] = [];
  for (const token of tokens) {
    if (token.type === 'comment') continue;
    const isMark = token.type === 'mark';
    const joinsLine = token.indent !== undefined && outer.length > 0 && language.blocks === 'indentation';
    const indent = joinsLine ? undefined : token.indent;
    if (isMark && '([{'.includes(token.text)) {
      const inner: Item[] = [];
      items.push({ type: 'group', text: token.text, indent, spaced: token.spaced, items: inner });
      if (outer.push(items) > MAX_NESTING) throw new RangeError(`more than ${MAX_NESTING} levels of brackets`);
      items = inner;
    } else if (isMark && ')]}'.includes(token.text)) items = outer.pop() ?? items;
    else items.push(joinsLine ? { ...token, indent } : token);
  }
  return outer[0] ?? items;
}

/** A position among the items of one group. */
export class Reader {
  at: number = 0;
  /** The indentation of the line being read. */
  indent: number = 0;
  readonly items: readonly Item[];
  readonly language: Language;

  constructor(items: readonly Item[], language: Language) {
    this.items = items;
    this.language = language;
  }

  peek(ahead: number = 0): Item | undefined {
    return this.items[this.at + ahead];
  }

  /** The next item, unless it starts a new line. */
  peekInLine(): Item | undefined {
    const item = this.peek();
    return item?.indent === undefined ? item : undefined;
  }

  next(): Item | undefined {
    const item = this.items[this.at++];
    this.indent = item?.indent ?? this.indent;
    return item;
  }

  sees(...texts: readonly string[]): boolean {
    const item = this.peek();
    return item !== undefined && texts.includes(item.text);
  }

  accept(...texts: readonly string[]): Item | undefined {
    return this.sees(...texts) ? this.next() : undefined;
  }

  acceptInLine(...texts: readonly string[]): Item | undefined {
    return this.peekInLine() && this.accept(...texts);
  }

  /** A reader for the inside of the next item, if that is a group opened by `bracket`. */
  enter(bracket: string): Reader | undefined {
    const item = this.accept(bracket);
    return item?.type === 'group' ? new Reader(item.items, this.language) : undefined;
  }
}

/** find's expression language. A test that can't be worked out, such as a time, is true "maybe". */
import path from 'node:path';
import { HOLE, type Value } from '../../../shell/value.ts';
import type { FileType } from '../../../workspace/workspace.ts';
import { compilePatterns, wildcard } from '../../files/patterns.ts';

export type Truth = boolean | 'maybe';

export interface Candidate {
  /** As find prints it. */
  readonly path: string;
  readonly type: FileType;
  /** Levels below the starting point. */
  readonly depth?: number;
  /** Bytes in a file, or entries in a directory; looked up only for an expression that is `sized`. */
  readonly size?: number;
}

export interface FindAction {
  readonly name: string;
  readonly args: readonly Value[];
}

/** Evaluates for one file, and reports each action that is reached, or may be. */
export type Evaluate = (file: Candidate, act: (action: FindAction, surely: boolean) => void, surely?: boolean) => Truth;

export interface Expression {
  readonly evaluate: Evaluate;
  /** In the order written, without `-prune`. */
  readonly actions: readonly FindAction[];
  readonly minDepth: number;
  readonly maxDepth: number;
  readonly sized: boolean;
  /** Whether anything but type and depth narrows it down. */
  readonly selective: boolean;
  /** The patterns of `-name` tests that are not negated or pruned. */
  readonly names: readonly string[];
}

const ONE_VALUE: RegExp =
  /^-(?:[amcB](?:time|min|newer)|newer\w*|used|perm|user|group|[ug]id|links|inum|samefile|fstype|context|i?lname|xtype|flags|regextype|files0-from)$/;
const NEUTRAL: RegExp =
  /^-(?:true|depth|d|xdev|mount|follow|noleaf|daystart|(?:no)?warn|ignore_readdir_race|regextype|quit)$/;
/** Followed by this, `-depth` is BSD's test. */
const LEVEL: RegExp = /^[+-]?\d+$/;
const ACTION_VALUES: ReadonlyMap<string, number> = new Map(
  Object.entries({
    '-print': 0,
    '-print0': 0,
    '-ls': 0,
    '-delete': 0,
    '-printf': 1,
    '-fprint': 1,
    '-fprint0': 1,
    '-fls': 1,
    '-fprintf': 2,
  }),
);
const TYPES: Readonly<Record<FileType, string>> = {
  file: 'f',
  directory: 'd',
  symlink: 'l',
  device: 'bc',
  other: 'ps',
};
const UNITS: Readonly<Record<string, number>> = { c: 1, w: 2, b: 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };
const PRUNE: FindAction = { name: '-prune', args: [] };
const MAX_NESTING: number = 64;

export function parseExpression(words: readonly Value[], extended: boolean): Expression {
  const facts = {
    actions: [] as FindAction[],
    names: [] as string[],
    minDepth: 0,
    maxDepth: Infinity,
    sized: false,
    selective: false,
  };
  let at = 0;
  let negated = false;
  const peek = (): string | undefined => words[at]?.text;
  const take = (): string => words[at++]?.text ?? '';
  const accept = (...texts: string[]): boolean => texts.includes(peek() ?? '') && ++at > 0;

  function alternatives(depth: number): Evaluate {
    const parts = [sequence(depth)];
    while (accept('-o', '-or')) parts.push(sequence(depth));
    const either = chain(parts, true);
    if (!accept(',') || depth > MAX_NESTING) return either;
    const rest = alternatives(depth + 1);
    return (file, act, surely) => [either, rest].map((part) => part(file, act, surely))[1] ?? true;
  }

  function sequence(depth: number): Evaluate {
    const parts: Evaluate[] = [];
    while (at < words.length && !['-o', '-or', ',', ')'].includes(peek() ?? ''))
      if (!accept('-a', '-and')) parts.push(term(depth));
    return chain(parts, false);
  }

  function term(depth: number): Evaluate {
    if (depth < MAX_NESTING && accept('!', '-not')) {
      negated = !negated;
      const inner = term(depth + 1);
      negated = !negated;
      return (file, act, surely) => not(inner(file, act, surely));
    }
    if (depth >= MAX_NESTING || !accept('(')) return primary(take());
    const inner = alternatives(depth + 1);
    accept(')');
    return inner;
  }

  function primary(name: string): Evaluate {
    if (name === '-prune') {
      facts.names.length = 0;
      // Depth first, which `-delete` implies, a directory's contents have been visited by the time it is pruned.
      const isDepthFirst = words.some(
        ({ text }, index) => /^-(?:d|depth|delete)$/.test(text) && !LEVEL.test(words[index + 1]?.text ?? ''),
      );
      return isDepthFirst ? () => true : perform(PRUNE, true);
    }
    if (ACTION_VALUES.has(name) || /^-(?:exec|ok)(?:dir)?$/.test(name)) {
      const action = { name, args: words.slice(at, (at += ACTION_VALUES.get(name) ?? commandLength(words.slice(at)))) };
      facts.actions.push(action);
      return perform(action, ACTION_VALUES.has(name) || 'maybe');
    }
    if (name === '-maxdepth' || name === '-mindepth') {
      const depth = Number(take());
      if (!Number.isNaN(depth)) facts[name === '-maxdepth' ? 'maxDepth' : 'minDepth'] = depth;
      return () => true;
    }
    if (name === '-depth' && LEVEL.test(peek() ?? '')) {
      facts.selective = true;
      return depthTest(take());
    }
    if (name === '-type') {
      const letters = take();
      return ({ type }) =>
        letters.includes(HOLE) ? 'maybe' : [...TYPES[type]].some((letter) => letters.includes(letter));
    }
    if (NEUTRAL.test(name)) {
      if (name === '-regextype') extended = /extended|egrep|awk/.test(take());
      return () => true;
    }
    facts.selective = true;
    return test(name);
  }

  function test(name: string): Evaluate {
    if (/^-i?(?:name|path|wholename)$/.test(name)) {
      const pattern = take();
      const matches = wildcard(pattern, name.startsWith('-i'));
      const byName = /^-i?name$/.test(name);
      if (byName && !negated) facts.names.push(pattern);
      return (file) => matches(byName ? path.basename(file.path) : file.path) && (!pattern.includes(HOLE) || 'maybe');
    }
    if (/^-i?regex$/.test(name)) {
      const pattern = extended ? take() : take().replace(/(?<!\\)[+?]/g, '\\$&');
      const expression = compilePatterns([pattern], {
        dialect: extended ? 'extended' : 'basic',
        ignoreCase: name === '-iregex',
        whole: 'line',
      });
      return (file) => expression?.test(file.path) ?? 'maybe';
    }
    if (name === '-empty' || name === '-size') {
      facts.sized = true;
      return name === '-size' ? sizeTest(take()) : ({ size }) => (size === undefined ? 'maybe' : size === 0);
    }
    if (ONE_VALUE.test(name)) take();
    return () => name !== '-false' && 'maybe';
  }

  const parts = [alternatives(0)];
  while (at++ < words.length) parts.push(alternatives(0));
  if (facts.actions.length === 0) {
    const print = { name: '-print', args: [] };
    facts.actions.push(print);
    parts.push(perform(print, true));
  }
  return { ...facts, evaluate: chain(parts, false) };
}

/** Evaluates parts in order until one gives `decisive`: true for "or", false for "and". */
function chain(parts: readonly Evaluate[], decisive: boolean): Evaluate {
  return (file, act, surely = true) => {
    let result: Truth = !decisive;
    for (const part of parts) {
      const truth = part(file, act, surely && result !== 'maybe');
      if (truth === decisive) return decisive;
      if (truth === 'maybe') result = truth;
    }
    return result;
  };
}

function perform(action: FindAction, result: Truth): Evaluate {
  return (_, act, surely = true) => {
    act(action, surely);
    return result;
  };
}

function not(truth: Truth): Truth {
  return truth === 'maybe' ? truth : !truth;
}

/** The number of words in an `-exec`, its terminator included. */
function commandLength(words: readonly Value[]): number {
  const end = words.findIndex(({ text }, index) => text === ';' || (text === '+' && words[index - 1]?.text === '{}'));
  return end < 0 ? words.length : end + 1;
}

function depthTest(written: string): Evaluate {
  const sign = /^\d/.test(written) ? 0 : Number(`${written[0]}1`);
  return ({ depth }) => (depth === undefined ? 'maybe' : Math.sign(depth - Math.abs(Number(written))) === sign);
}

function sizeTest(written: string): Evaluate {
  const [, sign, count, unit] = /^([+-]?)(\d+)([cwbkMG]?)$/.exec(written) ?? [];
  return ({ size, type }) => {
    if (count === undefined || size === undefined || type !== 'file') return 'maybe';
    return Math.sign(Math.ceil(size / (UNITS[unit || 'b'] ?? 1)) - Number(count)) === Number(`${sign}${sign ? 1 : 0}`);
  };
}

import { LimitError, MAX_NESTING, TOO_DEEP } from './limits.ts';

/** Shell patterns, matched without backtracking. A backslash quotes the next character. */
export type Pattern = readonly Token[];

type Token =
  | { readonly kind: 'one'; readonly accepts: (character: string) => boolean }
  | { readonly kind: 'star' }
  | { readonly kind: 'group'; readonly operator: string; readonly choices: readonly Pattern[] };

const CLASSES: Readonly<Record<string, RegExp>> = {
  alnum: /[\p{L}\d]/u,
  alpha: /\p{L}/u,
  blank: /[ \t]/,
  digit: /\d/,
  lower: /\p{Ll}/u,
  punct: /[!-/:-@[-`{-~]/,
  space: /\s/,
  upper: /\p{Lu}/u,
  word: /\w/,
  xdigit: /[\da-f]/i,
};

const BRACKET = /\[([!^]?)(\]?(?:\[:\w+:\]|\\.|[^\]\\]){0,256})\]/sy;

export function quotePattern(text: string): string {
  return text.replace(/[\\*?[\]()|!^-]/g, '\\$&');
}

export function unquotePattern(source: string): string {
  return source.replace(/\\(.)/gs, '$1');
}

export function hasWildcard(source: string): boolean {
  return /[*?]|[+@!]\(|\[[^[]*\]/.test(source.replace(/\\./gs, '_'));
}

export function compilePattern(source: string): Pattern {
  let at = 0;
  let depth = 0;

  function sequence(inGroup: boolean): Token[] {
    const tokens: Token[] = [];
    while (at < source.length && !(inGroup && '|)'.includes(source.charAt(at)))) tokens.push(token());
    return tokens;
  }

  function token(): Token {
    BRACKET.lastIndex = at;
    const character = source.charAt(at++);
    if ('?*+@!'.includes(character) && source[at] === '(') return group(character);
    if (character === '*') return { kind: 'star' };
    if (character === '?') return { kind: 'one', accepts: () => true };
    const [whole, negation, members] = (character === '[' && BRACKET.exec(source)) || [];
    if (whole && members) {
      at += whole.length - 1;
      return { kind: 'one', accepts: (candidate) => inBracket(members, candidate) !== Boolean(negation) };
    }
    const wanted = character === '\\' ? source.charAt(at++) : character;
    return { kind: 'one', accepts: (candidate) => candidate === wanted };
  }

  function group(operator: string): Token {
    if (++depth > MAX_NESTING) throw new LimitError(TOO_DEEP);
    const choices: Pattern[] = [];
    do {
      at++;
      choices.push(sequence(true));
    } while (source[at] === '|');
    at++;
    depth--;
    return { kind: 'group', operator, choices };
  }

  return sequence(false);
}

export function matches(pattern: Pattern, text: string): boolean {
  return matchEnds(pattern, text, [0]).at(-1) === text.length;
}

/** The offsets, ascending, at which a match that begins at one of `starts` can end. */
export function matchEnds(pattern: Pattern, text: string, starts: readonly number[]): readonly number[] {
  let offsets = starts;
  for (const token of pattern) {
    if (offsets.length === 0) break;
    offsets = step(token, text, offsets);
  }
  return offsets;
}

function step(token: Token, text: string, starts: readonly number[]): readonly number[] {
  const from = (start: number): number[] =>
    Array.from({ length: text.length - start + 1 }, (_, index) => start + index);
  if (token.kind === 'star') return from(starts[0] ?? 0);
  if (token.kind === 'one')
    return starts.filter((at) => at < text.length && token.accepts(text.charAt(at))).map((at) => at + 1);

  const once = (offsets: readonly number[]): number[] =>
    token.choices.flatMap((choice) => matchEnds(choice, text, offsets));
  const ends = new Set<number>('?*'.includes(token.operator) ? starts : []);
  if (token.operator === '!') {
    for (const start of starts) {
      const matched = new Set(once([start]));
      for (const end of from(start)) if (!matched.has(end)) ends.add(end);
    }
  } else {
    for (let fresh = starts; fresh.length > 0;) {
      const reached = once(fresh).filter((end) => !ends.has(end));
      for (const end of reached) ends.add(end);
      fresh = '*+'.includes(token.operator) ? ascending(reached) : [];
    }
  }
  return ascending(ends);
}

function ascending(offsets: Iterable<number>): number[] {
  return [...new Set(offsets)].sort((a, b) => a - b);
}

function inBracket(members: string, character: string): boolean {
  for (const [, name, low = '', high] of members.matchAll(/\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gs)) {
    if (name ? (CLASSES[name] ?? /./s).test(character) : character >= low && character <= (high ?? low)) return true;
  }
  return false;
}

import type { Language, Quote } from './languages.ts';

export interface Token {
  readonly type: 'word' | 'number' | 'mark' | 'comment' | Quote['type'];
  /** As written. */
  readonly text: string;
  readonly start: number;
  /** For the first token of a line: the width of the space before it. */
  readonly indent: number | undefined;
  /** Whether space comes before it. */
  readonly spaced: boolean;
  /** For quoted text: its stretches with escapes resolved, and the code embedded between them. */
  readonly parts: readonly Part[] | undefined;
}

export type Part = string | readonly Token[];

interface Cursor {
  readonly source: string;
  readonly language: Language;
  at: number;
  /** Where code goes on after the heredocs that the current line has opened. */
  resume?: number;
}

const SPACE = /(?:[^\S\n]|\\\r?\n)*/y;
const NUMBER = /\d\w*(?:\.\d\w*)?/y;
const MARK = /\.\.\.?|[=!]==?|[=!]~|=>|->|::|:=|\?\.(?!\d)|&\.|(?:&&|\|\||\?\?|\*\*|<<|>>|[-+*/%.|&^<>])=?|[^]/y;
const ESCAPE = /\\(?:x\{([\da-f]{1,5})\}|x([\da-f]{2})|u([\da-f]{4})|u\{([\da-f]{1,5})\}|([0-7]{1,3})|(\r?\n|[^]))/iy;
const REGEX_FLAGS = /[a-z]*/y;
const CLASS = /\[(?:\\.|[^\]\\\n]){0,200}\]/y;
const BEFORE_OPERAND =
  /^(return|typeof|case|in|of|if|elsif|unless|while|until|when|and|or|not|split|grep|map|join|print|say|puts|unlink|system)$/;
const CONTROLS: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\n': '', '\r\n': '' };
const MIRRORS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}', '<': '>' };

/** Tells code from quoted text and comments. Any text has tokens: what is left open ends with the source. */
export function tokenize(source: string, language: Language): Token[] {
  return scan({ source, language, at: 0 }, false);
}

/** Embedded code ends at its closing brace, and has no comments. */
function scan(cursor: Cursor, embedded: boolean): Token[] {
  const { source, language } = cursor;
  const tokens: Token[] = [];
  let previous: Token | undefined;
  let startsLine = !embedded;
  let depth = 0;
  for (;;) {
    const gap = take(cursor, SPACE)?.length ?? 0;
    const start = cursor.at;
    if (start >= source.length) return tokens;
    if (source[start] === '\n') {
      cursor.at = cursor.resume ?? start + 1;
      cursor.resume = undefined;
      startsLine = true;
      continue;
    }
    let type: Token['type'] = 'comment';
    let parts: Part[] | undefined;
    if (embedded || take(cursor, language.comment) === undefined) {
      const quote = language.quotes.find((each) => opens(cursor, each, previous));
      if (quote) [type, parts] = [quote.type, readQuoted(cursor, quote)];
      else if (take(cursor, language.word)) type = 'word';
      else if (take(cursor, NUMBER)) type = 'number';
      else if (take(cursor, MARK)) type = 'mark';
    }
    const text = source.slice(start, cursor.at);
    if (text === '{') depth++;
    if (text === '}' && depth-- === 0 && embedded) return tokens;
    const token = { type, text, start, indent: startsLine ? gap : undefined, spaced: gap > 0 || startsLine, parts };
    tokens.push(token);
    if (type !== 'comment') [previous, startsLine] = [token, false];
  }
}

function take(cursor: Cursor, pattern: RegExp): string | undefined {
  const start = (pattern.lastIndex = cursor.at);
  if (!pattern.test(cursor.source)) return undefined;
  cursor.at = pattern.lastIndex;
  return cursor.source.slice(start, cursor.at);
}

function opens(cursor: Cursor, quote: Quote, previous: Token | undefined): boolean {
  quote.open.lastIndex = cursor.at;
  if (!quote.open.test(cursor.source)) return false;
  if (!quote.ambiguous || !previous) return true;
  return previous.type === 'mark' ? !')]}'.includes(previous.text) : BEFORE_OPERAND.test(previous.text);
}

function readQuoted(cursor: Cursor, quote: Quote): Part[] {
  quote.open.lastIndex = cursor.at;
  const delimiter = quote.open.exec(cursor.source)?.[1] ?? '';
  cursor.at = quote.open.lastIndex;
  if (quote.heredoc) return readHeredoc(cursor, quote, delimiter);
  const parts = readParts(cursor, quote, delimiter);
  if (quote.twoParts) {
    if (MIRRORS[delimiter]) take(cursor, /\s*/y);
    parts.push(...readParts(cursor, quote, MIRRORS[delimiter] ? cursor.source.charAt(cursor.at++) : delimiter));
  }
  if (quote.type === 'regex') take(cursor, REGEX_FLAGS);
  return parts;
}

function readHeredoc(cursor: Cursor, quote: Quote, word: string): Part[] {
  const { source, language } = cursor;
  const start = cursor.resume ?? (source.indexOf('\n', cursor.at) + 1 || source.length);
  const terminator = new RegExp(`^[ \\t]*${word}(?=;?\\r?$)`, 'gm');
  terminator.lastIndex = start;
  const end = terminator.exec(source);
  cursor.resume = end ? terminator.lastIndex : source.length;
  return readParts({ source: source.slice(0, end?.index), language, at: start }, quote, undefined);
}

function readParts(cursor: Cursor, quote: Quote, opener: string | undefined): Part[] {
  const { source, language } = cursor;
  const closer = opener && (MIRRORS[opener] ?? opener);
  const parts: Part[] = [];
  let text = '';
  let depth = 0;
  const embed = (tokens: Token[]): void => {
    parts.push(text, tokens);
    text = '';
  };
  const plain = /[^\\\n$@#'"`/|!,:;%~^&*+=?.()[\]{}<>-]+/y;
  while (cursor.at < source.length) {
    text += take(cursor, plain) ?? '';
    const character = source.charAt(cursor.at);
    if (character === '\n' && quote.oneLine) break;
    if (closer && source.startsWith(closer, cursor.at) && depth-- === 0) {
      cursor.at += closer.length;
      break;
    }
    if (character === opener && opener !== closer) depth++;
    const variable = quote.variable && take(cursor, quote.variable);
    if (variable) embed(tokenize(variable.replace(/^\$\{(\w+)\}/, '$$$1'), language));
    else if (character === '\\') text += readEscape(cursor, quote, closer);
    else if (quote.embeds === '{' && take(cursor, /\{\{|\}\}/y)) text += character;
    else if (quote.embeds && source.startsWith(quote.embeds, cursor.at)) {
      cursor.at += quote.embeds.length;
      embed(scan(cursor, true));
    } else text += (quote.type === 'regex' && quote.oneLine && take(cursor, CLASS)) || source.charAt(cursor.at++);
  }
  return [...parts, text];
}

function readEscape(cursor: Cursor, quote: Quote, closer: string | undefined): string {
  if (quote.escapes !== 'all') {
    const pair = cursor.source.slice(cursor.at, (cursor.at += 2));
    return quote.escapes === 'delimiter' && (pair[1] === closer || pair[1] === '\\') ? pair.slice(1) : pair;
  }
  ESCAPE.lastIndex = cursor.at;
  const match = ESCAPE.exec(cursor.source);
  cursor.at += match?.[0].length ?? 1;
  const [, braced, byte, unit, point, octal, other = ''] = match ?? [];
  const hex = braced ?? byte ?? unit ?? point;
  if (hex ?? octal) return String.fromCodePoint(hex ? parseInt(hex, 16) : parseInt(octal ?? '', 8));
  // Python leaves an escape that it doesn't know as it is, which patterns such as '\w+' rely on.
  const isKept = cursor.language.name === 'python' && !/[\\'"abfvNU]/.test(other);
  return CONTROLS[other] ?? (isKept ? `\\${other}` : other);
}

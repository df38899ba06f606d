import path from 'node:path';
import { calculate } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { runSubshell } from './evaluate.ts';
import { glob } from './glob.ts';
import { capturing, type Cursor } from './host.ts';
import { expandParameter } from './parameter.ts';
import { hasWildcard, quotePattern } from './pattern.ts';
import { bounded, withInput } from './state.ts';
import type { Part, Word } from './syntax.ts';
import { concat, concealed, derive, HOLE, isKnown, literal, standIn, type Value } from './value.ts';
import { valueOf } from './variables.ts';

/** Part of a word after expansion. `bare` text is globbed; `expanded` text is split first. */
export interface Piece {
  readonly value: Value;
  readonly kind: 'quoted' | 'bare' | 'expanded' | 'break';
}

/** Ends a field, as between the items of `"$@"`. */
export const BREAK: Piece = { value: literal(' '), kind: 'break' };

/** Text in which no expansion has anything to do. */
const PLAIN = /^[^*?[({~\u{F8F0}]*$/u;

/** Expands words into arguments: braces, tildes, substitutions, splitting and globs. */
export async function expandWords(words: readonly Word[], cursor: Cursor): Promise<Value[]> {
  const values: Value[] = [];
  for (const word of words) {
    const [only] = word;
    if (
      word.length === 1 &&
      only?.kind === 'text' &&
      (only.quoted ? !only.text.includes(HOLE) : PLAIN.test(only.text))
    ) {
      values.push(literal(only.text));
      continue;
    }
    for (const choice of expandBraces(word)) {
      for (const field of splitFields(await expandParts(choice, cursor), cursor)) {
        for (const value of await globbed(field, cursor)) values.push(value);
      }
    }
  }
  return values;
}

/** Expands a word without splitting or globbing, as in an assignment. */
export async function expandText(word: Word, cursor: Cursor): Promise<Value> {
  return textOf(await expandParts(word, cursor));
}

/** Expands a word into the source of a pattern, in which quoted text matches only itself. */
export async function expandPattern(word: Word, cursor: Cursor): Promise<Value> {
  return patternOf(await expandParts(word, cursor));
}

export async function expandParts(word: Word, cursor: Cursor): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (const [index, part] of word.entries()) {
    if (part.kind !== 'text') {
      for (const piece of await substitute(part, cursor)) pieces.push(piece);
      continue;
    }
    const tilde = index === 0 && !part.quoted ? expandTilde(part.text, word.length === 1, cursor) : undefined;
    const value = (text: string): Value => (text.includes(HOLE) ? derive(text, cursor.frame.source) : literal(text));
    if (tilde) pieces.push({ value: tilde.home, kind: 'quoted' });
    pieces.push({ value: value(tilde?.rest ?? part.text), kind: part.quoted ? 'quoted' : 'bare' });
  }
  return pieces;
}

export function pieceOf(value: Value, quoted: boolean): Piece {
  return { value, kind: quoted ? 'quoted' : 'expanded' };
}

async function substitute(part: Exclude<Part, { kind: 'text' }>, cursor: Cursor): Promise<readonly Piece[]> {
  const { state, frame } = cursor;
  switch (part.kind) {
    case 'parameter':
      return expandParameter(part, cursor);
    case 'arithmetic': {
      const number = await calculate(part.expression, cursor);
      return [pieceOf(number === undefined ? standIn('n') : literal(String(number)), true)];
    }
    case 'command': {
      const { output, status } = await runSubshell(part.body, state, capturing(frame));
      cursor.state = { ...state, status };
      let end = output.text.length;
      while (output.text[end - 1] === '\n') end--;
      return [pieceOf(concealed(derive(output.text.slice(0, end), output)), part.quoted)];
    }
    case 'process': {
      const inner = capturing(frame);
      if (part.direction === '<') {
        return [pieceOf(await frame.host.stream((await runSubshell(part.body, state, inner)).output, state), true)];
      }
      // What a program writes to `>( )` is most likely what it reads, as with `tee`.
      const { output } = await runSubshell(part.body, withInput(state, state.inputs.get(0) ?? literal(HOLE)), inner);
      frame.host.show(output, state);
      return [pieceOf(literal('/dev/null'), true)];
    }
  }
}

/** `~`, `~user`, `~+` and `~-` at the start of a word, or of the value in a word such as `of=~/file`. */
function expandTilde(text: string, whole: boolean, { state }: Cursor): { home: Value; rest: string } | undefined {
  if (!text.includes('~')) return undefined;
  const [prefix, assigned = '', user] = /^(\w+=)?~([\w.+-]*)(?=[/:]|$)/.exec(text) ?? [];
  if (prefix === undefined || (prefix === text && !whole)) return undefined;
  const variable = (name: string): string => valueOf(state.variables, name)?.text ?? HOLE;
  return { home: literal(assigned + homeOf(user ?? '', variable)), rest: text.slice(prefix.length) };
}

function homeOf(user: string, variable: (name: string) => string): string {
  if (user === '' || user === variable('USER')) return variable('HOME');
  if (user === '+' || user === '-') return variable(user === '+' ? 'PWD' : 'OLDPWD');
  if (user === 'root') return '/root';
  const homes = path.dirname(variable('HOME'));
  return path.join(homes === '/' ? '/home' : homes, user);
}

function splitFields(pieces: readonly Piece[], { state }: Cursor): Piece[][] {
  const fields: Piece[][] = [];
  let field: Piece[] = [];
  const end = (): void => {
    if (field.length > 0) fields.push(field);
    field = [];
  };
  for (const piece of pieces) {
    if (piece.kind === 'break') end();
    else if (piece.kind !== 'expanded') field.push(piece);
    else {
      const separators = separatorsOf(valueOf(state.variables, 'IFS'));
      for (const [index, text] of piece.value.text.split(separators).entries()) {
        if (index > 0) end();
        if (text !== '') field.push({ value: derive(text, piece.value), kind: 'bare' });
      }
    }
  }
  end();
  return fields;
}

/** What separates fields, given `IFS`. */
export function separatorsOf(ifs: Value | undefined): RegExp {
  if (!ifs || !isKnown(ifs)) return /[ \t\n]+/;
  return new RegExp(`[${RegExp.escape(ifs.text)}]+`);
}

async function globbed(field: readonly Piece[], cursor: Cursor): Promise<Value[]> {
  const value = textOf(field);
  const wild = field.some((piece) => piece.kind === 'bare' && /[*?[(]/.test(piece.value.text));
  if (!wild || !isKnown(value) || cursor.state.options.has('noglob')) return [value];
  const pattern = withoutQualifiers(patternOf(field).text, cursor);
  if (!hasWildcard(pattern)) return [value];
  const paths = await glob(pattern, cursor);
  return paths.length > 0 ? paths.map((found) => derive(found, value)) : [value];
}

/** zsh's `*(.om[1])` picks among the matches of `*`; take them all. */
function withoutQualifiers(pattern: string, { state }: Cursor): string {
  return state.options.has('zsh') ? pattern.replace(/\([^|()\\]*\)$/, '') : pattern;
}

function textOf(pieces: readonly Piece[]): Value {
  return pieces.length === 1 && pieces[0] ? pieces[0].value : bounded(concat(pieces.map((piece) => piece.value)));
}

function patternOf(pieces: readonly Piece[]): Value {
  return concat(pieces.map(({ value, kind }) => (kind === 'quoted' ? derive(quotePattern(value.text), value) : value)));
}

import path from 'node:path';
import { RE2JS } from 're2js';
import { apply, numberOf } from './arithmetic.ts';
import { arrayOf, bind } from './assignments.ts';
import { expandParts, expandPattern, expandText, type Piece } from './expand.ts';
import type { Cursor } from './host.ts';
import { compilePattern, matches } from './pattern.ts';
import { merge, type State, statusOf } from './state.ts';
import type { NodeOf } from './syntax.ts';
import { derive, EMPTY, HOLE, isExact, literal, rearranged, type Value } from './value.ts';

const NUMERIC: Readonly<Record<string, string>> = {
  '-eq': '==',
  '-ne': '!=',
  '-lt': '<',
  '-le': '<=',
  '-gt': '>',
  '-ge': '>=',
};

/** Patterns are tried on no longer text than this. */
const MAX_SUBJECT: number = 4096;
const MAX_EXPRESSION: number = 1024;
/** What RE2 and the C libraries don't all read alike: escapes, `{,n}`, `+?`, `(?`, and some items in brackets. */
const DIVERGENT: RegExp = /\\[\w<>]|\{,|[*+?}(]\?|\[[^\]]*(?:\\|\[[.=])/;
const MAX_GROUPS: number = 9;
const MAX_TEST_WORDS: number = 24;

/** One comparison of `[[ ]]`. */
export async function runTest({ operator, operands }: NodeOf<'test'>, cursor: Cursor): Promise<State[]> {
  const [first = [], second] = operands;
  const left = await expandText(first, cursor);
  if (!second) return unary(operator, left, cursor);
  if (operator === '=~') return [matchExpression(left, await expandParts(second, cursor), cursor)];
  if (!/^[=!]?=$/.test(operator))
    return [ended(cursor, binary(left, operator, await expandText(second, cursor), cursor))];
  const match = matchesPattern(left, await expandPattern(second, cursor));
  return [ended(cursor, match === undefined ? undefined : match === (operator !== '!='))];
}

/** The `test` and `[` commands. */
export async function testArguments(args: readonly Value[], cursor: Cursor): Promise<State[]> {
  const [first = EMPTY, second, third] = args;
  const joinsAt = (word: string): number =>
    args.findIndex(({ text }, at) => text === word && !/^[=!]?=$/.test(args[at - 1]?.text ?? ''));
  const joint = args.length > 4 ? (['-o', '-a'].map(joinsAt).find((at) => at > 1) ?? 0) : 0;
  if (joint > 0 && args.length < MAX_TEST_WORDS && !args.some(({ text }) => text === '(')) {
    const decisive = args[joint]?.text === '-o' ? 'ok' : 'failed';
    const after: State[] = [];
    for (const state of await testArguments(args.slice(0, joint), cursor)) {
      if (state.status === decisive || state.status === 'unknown') after.push({ ...state, status: decisive });
      if (state.status !== decisive) after.push(...(await testArguments(args.slice(joint + 1), { ...cursor, state })));
    }
    return [...merge(after)];
  }
  if (args.length > 3 || (args.length > 1 && first.text === '!' && second?.text !== '=')) {
    if (first.text !== '!' || args.length > 4) return [ended(cursor, undefined)];
    return (await testArguments(args.slice(1), cursor)).map(negate);
  }
  if (!second) return unary('-n', first, cursor);
  return third ? [ended(cursor, binary(first, second.text, third, cursor))] : unary(first.text, second, cursor);
}

export function negate(state: State): State {
  const opposite = { ok: 'failed', likely: 'unlikely', unknown: 'unknown', unlikely: 'likely', failed: 'ok' } as const;
  return { ...state, status: opposite[state.status] };
}

/** Undefined where it can't be known. */
export function matchesPattern(subject: Value, pattern: Value): boolean | undefined {
  if (pattern.text === '*') return true;
  if (!isExact(subject) || !isExact(pattern) || subject.text.length > MAX_SUBJECT) return undefined;
  return matches(compilePattern(pattern.text), subject.text);
}

/** `=~`, which leaves its groups in `BASH_REMATCH`. */
function matchExpression(subject: Value, pieces: readonly Piece[], { state }: Cursor): State {
  const isText = ({ kind }: Piece): boolean => kind === 'quoted' && !state.options.has('zsh');
  const source = pieces.map((piece) => (isText(piece) ? RE2JS.quote(piece.value.text) : piece.value.text)).join('');
  const isPlain = isExact(subject) && subject.text.length <= MAX_SUBJECT && /^\p{ASCII}*$/u.test(subject.text);
  const isDecided = isPlain && !state.options.has('nocasematch') && !state.options.has('compat31');
  const matcher = isDecided ? compileExpression(source)?.matcher(subject.text) : undefined;
  if (matcher?.find() === false) return { ...bind(state, arrayOf('BASH_REMATCH', [])), status: 'failed' };
  // What comes before the `=` in a line of settings is only a name.
  const isName = (group: number): boolean =>
    group === 1 && /^\^\([^().]*\)=/.test(source) && !/^[^)]*\[\^[^\]=]*\][*+]/.test(source);
  const groups = Array.from({ length: (matcher?.groupCount() ?? MAX_GROUPS) + 1 }, (_, group) =>
    rearranged(derive(matcher ? (matcher.group(group) ?? '') : HOLE, isName(group) ? undefined : subject)),
  );
  return { ...bind(state, arrayOf('BASH_REMATCH', groups)), status: matcher ? 'ok' : 'unknown' };
}

function compileExpression(source: string): RE2JS | undefined {
  if (!isExact(literal(source)) || source.length > MAX_EXPRESSION || DIVERGENT.test(source)) return undefined;
  try {
    return RE2JS.compile(source, RE2JS.DOTALL | RE2JS.LONGEST_MATCH);
  } catch {
    return undefined;
  }
}

async function isLink({ text }: Value, { state, frame }: Cursor): Promise<boolean | undefined> {
  if (text.endsWith('/')) return undefined;
  const entries = await frame.host.list(literal(path.dirname(text)), state);
  const type = entries?.find(({ name }) => name === path.basename(text))?.type;
  return type === undefined ? undefined : type === 'symlink';
}

async function unary(operator: string, operand: Value, cursor: Cursor): Promise<State[]> {
  if (operator === '-n' || operator === '-z') {
    const filled = operand.text.replaceAll(HOLE, '') !== '';
    return [ended(cursor, filled || operand.text === '' ? filled === (operator === '-n') : undefined)];
  }
  if (operator === '-L' || operator === '-h') return [ended(cursor, await isLink(operand, cursor))];
  if (!['-e', '-f', '-d'].includes(operator)) return [ended(cursor, undefined)];

  const { state, frame } = cursor;
  const type = operand.text === '' ? 'missing' : await frame.host.type(operand, state);
  if (type === 'unknown') return [ended(cursor, undefined)];
  if (type !== 'missing')
    return [ended(cursor, operator === '-e' || type === (operator === '-d' ? 'directory' : 'file'))];
  if (operand.text === '' || (frame.host.inScript && !frame.host.progress.unmodelled)) return [ended(cursor, false)];
  // Something may yet create it. On the branch where it exists, a `cd` into it does not fail.
  if (operator === '-f') return [ended(cursor, undefined)];
  const assumed = [...state.assumed, path.resolve(state.cwd ?? '/', operand.text)];
  return [{ ...state, assumed, status: 'ok' }, ended(cursor, false)];
}

function binary(left: Value, operator: string, right: Value, { state }: Cursor): boolean | undefined {
  const comparison = NUMERIC[operator];
  if (comparison) {
    const result = apply(comparison, numberOf(left.text, state), numberOf(right.text, state));
    return result === undefined ? undefined : result === 1;
  }
  if (!/^[=!]?=$/.test(operator) || !isExact(left) || !isExact(right)) return undefined;
  return (left.text === right.text) === (operator !== '!=');
}

function ended({ state }: Cursor, truth: boolean | undefined): State {
  return { ...state, status: statusOf(truth) };
}

import { HOLE } from '../../shell/value.ts';
import { functionRest, keywordConstruct, statements, statementsUntilEnd } from './statements.ts';
import {
  assign,
  block,
  callLibrary,
  type Entry,
  group,
  type Item,
  name,
  type Node,
  type NodeOf,
  NOTHING,
  Reader,
  text,
} from './syntax.ts';
import type { Part, Token } from './tokenize.ts';

/** Binary operators, from the loosest to the tightest. */
const LEVELS: readonly string[] = [
  'or',
  'and',
  '= := += -= .= /= *= ||= ??= |=',
  '?',
  '|| ??',
  '&&',
  '== === != !== < > <= >= =~ !~ eq ne in is instanceof',
  '| & ^ << >> .. ...',
  '+ - .',
  '* / % **',
];
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((operators, level) => operators.split(' ').map((operator) => [operator, level] as const)),
);
const ASSIGNMENT = 2;
/** Tight enough to stop before `=`, `in` and `|`. */
export const PATTERN = 8;
const UNARY: number = LEVELS.length;

const TRANSPARENT = /^(await|async|new|const|let|var|using|my|our|local|void|export|default|static)$/;
const NOT_AN_ARGUMENT = /^(if|unless|while|until|for|foreach|do|then|end|and|or|eq|ne|x|in|as|else|rescue)$/;

export function expression(reader: Reader, loosest: number = 0): Node {
  const { language } = reader;
  let left = operand(reader);
  for (;;) {
    const item = language.blocks === 'braces' ? reader.peek() : reader.peekInLine();
    if (!item) return left;
    if (language.name === 'python' && item.text === 'if' && loosest <= ASSIGNMENT) {
      reader.next();
      const condition = expression(reader);
      left = { type: 'branch', condition, then: left, otherwise: reader.accept('else') && expression(reader) };
      continue;
    }
    const negated = item.text === 'not' && reader.peek(1)?.text === 'in';
    const operator = negated ? 'in' : item.text;
    const level = PRECEDENCE.get(operator);
    // Python's `and` and `or` bind more tightly than its assignments.
    const isPythonic = language.name === 'python' && loosest === ASSIGNMENT;
    if (level === undefined || (level < loosest && !isPythonic)) return left;
    reader.at += negated ? 2 : 1;
    // Python's `f'{name=}'`.
    if (operator === '=' && !reader.peek()) return left;
    if (operator === '?') {
      const then = expression(reader, ASSIGNMENT);
      left = { type: 'branch', condition: left, then, otherwise: reader.accept(':') && expression(reader, level) };
    } else if (level === ASSIGNMENT) {
      const right = expression(reader, level);
      const isPlain = operator === '=' || operator === ':=';
      left = assign(left, isPlain ? right : { type: 'operator', operator: operator.slice(0, -1), left, right });
    } else {
      const edit = operator === '=~' ? substitution(reader, left) : undefined;
      const node: Node = edit ?? { type: 'operator', operator, left, right: expression(reader, level + 1) };
      left = negated ? { type: 'not', operand: node } : node;
    }
  }
}

/** Perl's `s/a/b/`, which changes its subject unless it has the flag `r`. */
function substitution(reader: Reader, subject: Node): Node | undefined {
  const token = reader.peek();
  if (token?.type !== 'regex' || !token.text.startsWith('s')) return undefined;
  const args = [{ value: primary(reader, token) }, { value: text(regexText(reader, token.parts?.[1])) }];
  const edited: Node = { type: 'call', callee: { type: 'member', object: subject, name: 'replace' }, args };
  if (flagsOf(token).includes('r')) return edited;
  const target = subject.type === 'assign' ? subject.target : subject;
  return block([assign(target, edited), NOTHING]);
}

/** One expression, or a list of those that commas join. */
export function sequence(reader: Reader, loosest: number = 0): Node {
  const values = [expression(reader, loosest)];
  while (reader.acceptInLine(',')) values.push(expression(reader, loosest));
  return values.length > 1
    ? { type: 'collection', entries: values.map((value) => ({ value })) }
    : (values[0] ?? NOTHING);
}

/** Everything in a pair of brackets. */
export function entries(reader: Reader | undefined): Entry[] {
  const found: Entry[] = [];
  while (reader?.peek()) {
    const start = reader.at;
    // A place that is left out, as in `[, second]`.
    if (reader.sees(',') && (start === 0 || reader.peek(-1)?.text === ',')) found.push({ value: NOTHING });
    if (reader.accept(',', ';')) continue;
    found.push(entry(reader));
    if (reader.at === start) reader.next();
  }
  return found;
}

function entry(reader: Reader): Entry {
  const { language } = reader;
  const spread = reader.accept('**') ? 'named' : reader.accept('...', '*') !== undefined;
  const first = reader.peek();
  const separator = reader.peek(1)?.text;
  const isKey =
    separator === ':' || separator === (language.name === 'python' ? '=' : language.name === 'javascript' ? ':' : '=>');
  let key: string | undefined;
  if (first && first.type !== 'group' && !/^(lambda|&)$/.test(first.text) && isKey) {
    key = first.parts?.filter((part) => typeof part === 'string').join('') ?? first.text;
    reader.at += 2;
  }
  const value = expression(reader);
  if (language.name !== 'python' || !reader.sees('for')) return { key, value, spread };
  if (key === undefined) return { value: comprehension(reader, value), spread: true };
  const pair: Node = {
    type: 'collection',
    entries: [{ value: first?.type === 'word' ? name(key) : NOTHING }, { value }],
  };
  return { value: callLibrary('dict', comprehension(reader, pair)), spread: true };
}

function comprehension(reader: Reader, element: Node): Node {
  if (reader.accept('if')) {
    const condition = expression(reader);
    const then = comprehension(reader, element);
    return { type: 'branch', condition, then, otherwise: { type: 'jump', to: 'continue' } };
  }
  if (!reader.accept('for')) return element;
  const target = sequence(reader, PATTERN);
  reader.accept('in');
  return { type: 'loop', target, over: expression(reader, ASSIGNMENT + 1), body: comprehension(reader, element) };
}

function operand(reader: Reader): Node {
  const item = reader.peek();
  if (!item) return NOTHING;
  if (item.type === 'word' && TRANSPARENT.test(item.text) && isOperand(reader.peek(1), item.text)) {
    reader.next();
    return operand(reader);
  }
  if (reader.language.name !== 'ruby' && reader.accept('yield')) {
    const spread = reader.acceptInLine('from', '*') !== undefined;
    return { type: 'yield', entry: { value: reader.peekInLine() ? sequence(reader) : NOTHING, spread } };
  }
  if (reader.sees('&') && reader.peek(1)?.text === ':') {
    reader.at += 2;
    return {
      type: 'function',
      parameters: [{ value: name('it') }],
      body: member(reader, name('it'), reader.next()?.text ?? ''),
    };
  }
  const edit = substitution(reader, name('$_'));
  if (edit) return edit;
  if (reader.accept('!')) return { type: 'not', operand: operand(reader) };
  if (reader.accept('not')) return { type: 'not', operand: expression(reader, ASSIGNMENT + 4) };
  if (reader.sees('-') && reader.peek(1)?.type === 'number') {
    reader.next();
    return { type: 'number', text: `-${reader.next()?.text}` };
  }
  if (reader.accept('-', '+', '~', '\\', '&', '@', 'typeof')) return block([expression(reader, UNARY), NOTHING]);
  if (item.type === 'mark' && item.text !== ':') return NOTHING;
  return postfix(reader, primary(reader, item));
}

/** Whether a word such as `new` is a keyword here, and not a variable of that name. */
function isOperand(item: Item | undefined, keyword: string): boolean {
  if (!item || item.indent !== undefined || item.type === 'mark') return false;
  return item.type === 'group'
    ? item.spaced || /^(my|async|await|const|let|var)$/.test(keyword)
    : !NOT_AN_ARGUMENT.test(item.text);
}

function primary(reader: Reader, item: Item): Node {
  const { language } = reader;
  const construct = item.type === 'word' ? keywordConstruct(reader, item.text) : undefined;
  if (construct) return construct;
  reader.next();
  if (language.name === 'javascript' && reader.sees('=>', ':') && (item.type === 'word' || item.text === '(')) {
    const arrow = arrowFunction(reader, item);
    if (arrow) return arrow;
  }
  switch (item.type) {
    case 'group': {
      const inner = entries(new Reader(item.items, language));
      if (item.text === '{')
        return { type: 'collection', entries: language.name === 'javascript' ? inner.map(keyed) : inner };
      const [only] = inner;
      const isParenthesis = item.text === '(' && inner.length === 1 && !only?.spread && item.items.at(-1)?.text !== ',';
      return isParenthesis && only ? only.value : { type: 'collection', entries: inner };
    }
    case 'word':
      return word(reader, item.text);
    case 'number':
      return { type: 'number', text: item.text };
    case 'mark':
      return language.name === 'ruby' && reader.peek()?.spaced === false ? text(reader.next()?.text ?? '') : NOTHING;
    default:
      return quoted(reader, item);
  }
}

/** `{ a }` is short for `{ a: a }`. */
function keyed(property: Entry): Entry {
  const { key, value, spread } = property;
  const target = value.type === 'assign' ? value.target : value;
  return key === undefined && !spread && target.type === 'name' ? { key: target.name, value } : property;
}

function arrowFunction(reader: Reader, head: Item): Node | undefined {
  const hasType = reader.sees(':') && head.type === 'group' && reader.peek(2)?.text === '=>';
  if (hasType) reader.at += 2;
  if (!reader.accept('=>')) return undefined;
  const parameters = entries(new Reader(head.type === 'group' ? head.items : [head], reader.language));
  const braces = reader.enter('{');
  return { type: 'function', parameters, body: braces ? statements(braces) : expression(reader) };
}

function word(reader: Reader, written: string): Node {
  const { language } = reader;
  if (language.name === 'python' && written === 'lambda') {
    const parameters: Entry[] = [];
    while (reader.peek() && !reader.accept(':')) parameters.push({ value: name(reader.next()?.text ?? '') });
    const named = parameters.filter(({ value }) => value.type === 'name' && /^\w/.test(value.name));
    return { type: 'function', parameters: named, body: expression(reader) };
  }
  if (language.sigils && /^[$@%]/.test(written)) return name(`$${written.slice(1)}`);
  const node = name(written.replaceAll('::', '.'));
  if (!language.bareCalls || reader.sees('(')) return node;
  if (startsArgument(reader)) return { type: 'call', callee: node, args: bareArguments(reader, written) };
  return /^[a-z]/.test(written) && !written.includes('::') ? { type: 'call', callee: node, args: [] } : node;
}

function quoted(reader: Reader, token: Token): Node {
  const { language } = reader;
  const parts = (token.parts ?? []).map((part) =>
    typeof part === 'string' ? part : expression(new Reader(group(part, language), language)),
  );
  const content = typeof parts[0] === 'string' ? parts[0] : '';
  switch (token.type) {
    case 'command':
      return callLibrary('`', { type: 'text', parts });
    case 'words':
      return { type: 'collection', entries: (content.match(/\S+/g) ?? []).map((each) => ({ value: text(each) })) };
    case 'input':
      if (/^\$?\w*$/.test(content)) return callLibrary('readline', name(content || 'ARGF'));
      return callLibrary('glob', text(content));
    case 'regex':
      if (/^(?:tr|y)/.test(token.text)) return NOTHING;
      return callLibrary('RegExp', text(regexText(reader, content)), text(flagsOf(token)));
    default: {
      const following = reader.peekInLine();
      if (following?.type !== 'string' || language.name !== 'python') return { type: 'text', parts };
      return { type: 'text', parts: [...parts, primary(reader, following)] };
    }
  }
}

/** What Perl and Ruby paste into a pattern is not followed. */
function regexText({ language }: Reader, part: Part | undefined): string {
  return typeof part !== 'string' || (language.bareCalls && /(?<!\\)[$@][\w{]|#\{/.test(part)) ? HOLE : part;
}

function flagsOf(regex: Token): string {
  return /(?<![a-z])[a-z]*$/.exec(regex.text)?.[0] ?? '';
}

function postfix(reader: Reader, start: Node): Node {
  const { language } = reader;
  for (let node = start; ;) {
    const item = reader.peekInLine();
    const isTight = item !== undefined && !(item.spaced && language.bareCalls);
    if (reader.accept(...(language.sigils ? ['->', '::'] : ['.', '?.', '&.', '::']))) {
      if (reader.peek()?.type === 'word') node = member(reader, node, reader.next()?.text ?? '');
    } else if (item?.text === '(') {
      node = { type: 'call', callee: node, args: callArguments(reader, node) };
      const hasBody = reader.peekInLine()?.text === '{' || (reader.sees(':') && isReturnType(reader));
      if (language.name === 'javascript' && hasBody && node.callee.type === 'name') {
        return assign(node.callee, functionRest(reader, node.args));
      }
      node = lastOf(node) ?? node;
    } else if (isTight && (item.text === '[' || (item.text === '{' && language.name === 'perl'))) {
      const [only, ...others] = item.type === 'group' ? item.items : [];
      const inner = entries(reader.enter(item.text));
      const isSlice = inner.length !== 1 || inner[0]?.key !== undefined;
      const isBareKey = item.text === '{' && others.length === 0 && /^\w+$/.test(only?.text ?? '');
      const index = isBareKey ? text(only?.text ?? '') : isSlice ? NOTHING : (inner[0]?.value ?? NOTHING);
      node = sliceOf(node, item) ?? { type: 'index', object: node, index };
    } else if (item?.type === 'string' && language.name === 'javascript' && item.text.startsWith('`')) {
      node = { type: 'call', callee: node, args: [{ value: primary(reader, item) }] };
    } else if (item && language.name === 'ruby' && node.type === 'call' && reader.sees('do', '{')) {
      node = { ...node, args: [...node.args, { value: rubyBlock(reader) }] };
    } else if (item?.text === '!' && language.name === 'javascript') reader.next();
    else return node;
  }
}

/** A method's `: Promise<void> {`, as against the `: b` of a condition or a `case`. */
function isReturnType(reader: Reader): boolean {
  let ahead = 1;
  while (ahead < 12 && /^(?:\w+|[<>[|,]|>>)$/.test(reader.peek(ahead)?.text ?? '')) ahead++;
  const isBlock = /^(try|do)$/.test(reader.peek(1)?.text ?? '');
  return ahead > 1 && !isBlock && reader.peek(ahead)?.text === '{' && reader.peek(ahead)?.indent === undefined;
}

/** `split('.').pop()` only picks the last item, as nothing else holds that list. */
function lastOf({ callee, args }: NodeOf<'call'>): Node | undefined {
  if (callee.type !== 'member' || callee.name !== 'pop' || callee.object.type !== 'call' || args.length > 0)
    return undefined;
  return { type: 'index', object: callee.object, index: { type: 'number', text: '-1' } };
}

/** Python's `[:4]` and `[-4:]`, as the call that JavaScript has for them. */
function sliceOf(object: Node, brackets: Item): Node | undefined {
  const items = brackets.type === 'group' && brackets.items.length <= 5 ? brackets.items : [];
  const bounds = /^(-?\d*):(-?\d*)$/.exec(items.map((item) => (item.type === 'string' ? '"' : item.text)).join(''));
  if (!bounds) return undefined;
  const args = [bounds[1] || '0', ...(bounds[2] ? [bounds[2]] : [])];
  return {
    type: 'call',
    callee: { type: 'member', object, name: 'slice' },
    args: args.map((bound) => ({ value: { type: 'number', text: bound } })),
  };
}

function member(reader: Reader, object: Node, property: string): Node {
  const callee: Node = { type: 'member', object, name: property };
  if (!reader.language.bareCalls || reader.sees('(') || /^[A-Z]/.test(property)) return callee;
  return { type: 'call', callee, args: startsArgument(reader) ? bareArguments(reader, property) : [] };
}

function callArguments(reader: Reader, callee: Node): Entry[] {
  const inner = reader.enter('(');
  const handle = inner && callee.type === 'name' ? perlHandle(inner, callee.name) : [];
  return [...handle, ...entries(inner)];
}

function startsArgument(reader: Reader): boolean {
  const item = reader.peekInLine();
  if (!item) return false;
  if (item.type === 'mark') return /^[:*]$/.test(item.text) && item.spaced && reader.peek(1)?.spaced === false;
  if (item.type === 'group') return item.text === '{' ? reader.language.name === 'perl' : item.spaced;
  return !NOT_AN_ARGUMENT.test(item.text);
}

function bareArguments(reader: Reader, callee: string): Entry[] {
  const args = perlHandle(reader, callee);
  const braces = reader.enter('{');
  if (braces) args.push({ value: { type: 'function', parameters: [], body: statements(braces) } });
  if (braces && !startsArgument(reader)) return args;
  do {
    const isPair = reader.sees('*') || reader.peek(1)?.text === ':' || reader.peek(1)?.text === '=>';
    args.push(isPair ? entry(reader) : { value: expression(reader, ASSIGNMENT) });
  } while (reader.accept(','));
  return args;
}

/** The handle in `print HANDLE LIST`, which no comma follows. */
function perlHandle(reader: Reader, callee: string): Entry[] {
  if (reader.language.name !== 'perl' || !/^(print|printf|say)$/.test(callee)) return [];
  const [first, second] = [reader.peek(), reader.peek(1)];
  if (first?.type !== 'word' || !/^(\$\w+|[A-Z]+)$/.test(first.text)) return [];
  if (!second?.spaced || second.type === 'mark' || NOT_AN_ARGUMENT.test(second.text)) return [];
  reader.next();
  return [{ key: 'file', value: name(first.text) }];
}

function mentions(item: Item, word: string): boolean {
  return item.type === 'group' ? item.items.some((inner) => mentions(inner, word)) : item.text === word;
}

function rubyBlock(reader: Reader): Node {
  const braces = reader.enter('{');
  if (!braces) reader.next();
  const inner = braces ?? reader;
  const parameters: Entry[] = [];
  if (inner.accept('|')) {
    do parameters.push({ value: name(inner.next()?.text ?? '') });
    while (inner.accept(','));
    inner.accept('|');
  } else if (braces) {
    const implicit = braces.items.some((item) => mentions(item, '_1')) ? '_1' : 'it';
    parameters.push({ value: name(implicit) });
  }
  return { type: 'function', parameters, body: braces ? statements(braces) : statementsUntilEnd(reader) };
}

import { entries, expression, PATTERN, sequence } from './expressions.ts';
import type { LanguageName } from './languages.ts';
import { assign, block, callLibrary, type Entry, name, type Node, NOTHING, type Reader } from './syntax.ts';

const JUMPS: ReadonlyMap<string, 'return' | 'continue' | 'break'> = new Map([
  ['return', 'return'],
  ['continue', 'continue'],
  ['break', 'break'],
]);
const MAX_TARGETS = 16;
const CLAUSE_ENDS: readonly string[] = ['end', 'else', 'elsif'];

type Keywords = Readonly<Record<string, (reader: Reader) => Node>>;

const COMMON: Keywords = { if: conditional, while: conditional, for: loop };
const CLASSES: Keywords = { class: classDefinition, try: attempt, finally: clause };
const C_LIKE: Keywords = { ...COMMON, ...CLASSES, function: definition, do: clause, catch: maybe, switch: cases };
const PERL_LIKE: Keywords = { ...COMMON, unless: conditional, until: conditional };

const KEYWORDS: Readonly<Record<LanguageName, Keywords>> = {
  python: {
    ...COMMON,
    ...CLASSES,
    def: definition,
    except: maybe,
    with: withStatement,
    global: outerNames,
    nonlocal: outerNames,
    import: pythonImport,
    from: pythonImport,
  },
  javascript: { ...C_LIKE, import: moduleImport },
  php: { ...C_LIKE, foreach: loop },
  perl: { ...PERL_LIKE, foreach: loop, sub: definition, BEGIN: clause, END: clause },
  ruby: { ...PERL_LIKE, def: definition, class: clause, module: clause, begin: attempt, case: maybe },
};

/** Reads as many statements as there are. Nothing is an error: a token that fits nowhere is skipped. */
export function statements(reader: Reader, isDone: () => boolean = () => false): Node {
  const body: Node[] = [];
  while (reader.peek() && !isDone()) {
    const start = reader.at;
    if (reader.accept(';')) continue;
    body.push(statement(reader));
    if (reader.at === start) reader.next();
  }
  return block(body);
}

export function statementsUntilEnd(reader: Reader): Node {
  const node = statements(reader, () => reader.sees('end'));
  reader.accept('end');
  return node;
}

/** The construct that a keyword starts, if the next word is one. */
export function keywordConstruct(reader: Reader, word: string): Node | undefined {
  const keywords = KEYWORDS[reader.language.name];
  const isCall = word === 'import' && /^[(.]$/.test(reader.peek(1)?.text ?? '');
  return Object.hasOwn(keywords, word) && !isCall ? keywords[word]?.(reader) : undefined;
}

export function functionRest(reader: Reader, parameters: readonly Entry[], indent: number = reader.indent): Node {
  const inner = bodyAfterHeader(reader, indent);
  return { type: 'function', parameters, body: inner, yields: yields(inner) };
}

function yields(node: Node | undefined): boolean {
  if (node?.type === 'block') return node.body.some(yields);
  if (node?.type === 'branch') return yields(node.then) || yields(node.otherwise);
  return node?.type === 'loop' || node?.type === 'attempt' ? yields(node.body) : node?.type === 'yield';
}

function statement(reader: Reader): Node {
  const { language } = reader;
  const first = reader.peek();
  const braces = language.blocks === 'braces' ? reader.enter('{') : undefined;
  if (braces) return statements(braces);
  const construct = first?.type === 'word' ? keywordConstruct(reader, first.text) : undefined;
  if (construct) return construct;
  if (language.name === 'python' && startsArm(reader)) return maybe(reader);
  let node = jump(reader) ?? simpleStatement(reader);
  if (node.type === 'name' && /^(let|var)$/.test(first?.text ?? '') && first?.text !== node.name)
    node = assign(node, { type: 'library', name: 'unassigned*' });
  if (node.type === 'assign' && /^(const|let|var|using|my)$/.test(first?.text ?? ''))
    node = { ...node, declares: true };
  while (language.bareCalls && (language.blocks === 'braces' ? reader.peek() : reader.peekInLine())) {
    const modifier = reader.accept('if', 'unless', 'while', 'until', 'for', 'foreach')?.text;
    if (!modifier) break;
    const subject = sequence(reader);
    node = modifier.startsWith('for')
      ? { type: 'loop', target: name('$_'), over: subject, body: node }
      : guarded(reader, modifier, subject, node);
  }
  return node;
}

/** A `case`, or the `else` of a loop or a `try`. */
function startsArm(reader: Reader): boolean {
  const following = reader.peek(1);
  return reader.sees('else') || (reader.sees('case') && following?.spaced === true && following.type !== 'mark');
}

function jump(reader: Reader): Node | undefined {
  const word = reader.peek()?.text ?? '';
  const to = JUMPS.get(word) ?? (reader.language.bareCalls && word === 'next' ? 'continue' : undefined);
  if (!to) return undefined;
  reader.next();
  const hasValue = reader.peekInLine() && !(reader.language.bareCalls && reader.sees('if', 'unless', 'end'));
  return { type: 'jump', to, value: hasValue ? sequence(reader) : undefined };
}

function simpleStatement(reader: Reader): Node {
  const { language } = reader;
  if (language.name === 'python' || language.name === 'ruby') {
    let ahead = 0;
    while (ahead < MAX_TARGETS * 2 && reader.peek(ahead)?.type === 'word' && reader.peek(ahead + 1)?.text === ',')
      ahead += 2;
    if (reader.peek(ahead)?.type === 'word' && reader.peek(ahead + 1)?.text === '=') {
      const targets: Entry[] = [];
      do targets.push({ value: name(reader.next()?.text ?? '') });
      while (reader.accept(','));
      reader.next();
      const target: Node = ahead > 0 ? { type: 'collection', entries: targets } : (targets[0]?.value ?? NOTHING);
      return assign(target, sequence(reader));
    }
  }
  const node = expression(reader);
  if (node.type !== 'name' || !reader.acceptInLine(':')) return node;
  // A type annotation.
  const start = reader.at;
  while (reader.peekInLine() && !reader.sees('=', ';')) reader.next();
  if (reader.accept('=')) return assign(node, expression(reader));
  reader.at = start;
  return node;
}

function conditional(reader: Reader): Node {
  const keyword = reader.next()?.text ?? '';
  const { indent, language } = reader;
  const parenthesis = language.blocks === 'braces' ? reader.enter('(') : undefined;
  const condition = parenthesis ? statements(parenthesis) : expression(reader);
  reader.acceptInLine('then', 'do');
  const then = language.blocks === 'end' ? statements(reader, () => reader.sees(...CLAUSE_ENDS)) : body(reader, indent);
  let otherwise: Node | undefined;
  if (language.blocks !== 'indentation' || reader.peek()?.indent === indent) {
    if (reader.sees('elif', 'elsif', 'elseif')) otherwise = conditional(reader);
    else if (reader.accept('else')) otherwise = body(reader, indent);
    else if (language.blocks === 'end') reader.accept('end');
  }
  return guarded(reader, keyword, condition, then, otherwise);
}

/** A `while` is read as a single pass. In Perl it also puts each line that it reads in `$_`. */
function guarded(reader: Reader, keyword: string, test: Node, then: Node, otherwise?: Node): Node {
  if (keyword === 'while' || keyword === 'until') {
    const first = reader.language.name === 'perl' ? assign(name('$_'), test) : test;
    return block([first, { type: 'loop', target: NOTHING, over: NOTHING, body: then }]);
  }
  return { type: 'branch', condition: keyword === 'unless' ? { type: 'not', operand: test } : test, then, otherwise };
}

function loop(reader: Reader): Node {
  reader.next();
  const { indent, language } = reader;
  reader.accept('await', 'my');
  if (language.name === 'perl') {
    const target = name((reader.peek()?.type === 'word' && reader.next()?.text) || '$_');
    const listed = entries(reader.enter('(')).map((entry) => ({ ...entry, spread: true }));
    return { type: 'loop', target, over: { type: 'collection', entries: listed }, body: body(reader, indent) };
  }
  const head = (language.blocks === 'braces' ? reader.enter('(') : undefined) ?? reader;
  const counted = head === reader ? undefined : overIndices(head);
  if (counted) return { type: 'loop', ...counted, body: body(reader, indent) };
  const first = sequence(head, PATTERN);
  const link = head.accept('in', 'of', 'as')?.text;
  const second = link || head === reader ? sequence(head) : block([statements(head), NOTHING]);
  reader.acceptInLine('do');
  if (link === 'as') {
    const target = head.accept('=>') ? expression(head) : second;
    return { type: 'loop', target, over: first, body: body(reader, indent) };
  }
  const over = link === 'in' && language.name === 'javascript' ? callLibrary('Object.keys', second) : second;
  return { type: 'loop', target: first, over, body: body(reader, indent) };
}

/** The head `let i = 0; i < list.length; i++`. */
function overIndices({ items }: Reader): { target: Node; over: Node } | undefined {
  const words = items.length < 16 ? items.map((item) => item.text).join(' ') : '';
  const [, index, list] = /^(?:let|var) (\w+) = 0 ; \1 < (\w+) \. length ; \1 \+ \+$/.exec(words) ?? [];
  return index && list ? { target: name(index), over: callLibrary('Object.keys', name(list)) } : undefined;
}

function definition(reader: Reader): Node {
  reader.next();
  const { indent } = reader;
  reader.accept('*');
  if (reader.peek(1)?.text === '.') reader.at += 2;
  const word = reader.peek()?.type === 'word' ? reader.next()?.text : undefined;
  const parameters = entries(reader.enter('('));
  const isEndless = reader.language.name === 'ruby' && reader.acceptInLine('=');
  const node: Node = isEndless
    ? { type: 'function', parameters, body: expression(reader) }
    : functionRest(reader, parameters, indent);
  return word ? assign(name(word), node) : node;
}

function classDefinition(reader: Reader): Node {
  reader.next();
  const word = reader.peek()?.text ?? '';
  return assign(name(word), { type: 'class', body: bodyAfterHeader(reader, reader.indent) });
}

function outerNames(reader: Reader): Node {
  const names: string[] = [];
  reader.next();
  do names.push(reader.next()?.text ?? '');
  while (reader.acceptInLine(','));
  return { type: 'outer', names };
}

function attempt(reader: Reader): Node {
  return { type: 'attempt', body: clause(reader) };
}

function withStatement(reader: Reader): Node {
  reader.next();
  const { indent } = reader;
  const head = (reader.peek(1)?.text === ':' ? reader.enter('(') : undefined) ?? reader;
  const opened: Node[] = [];
  do {
    const value = callLibrary('with', expression(head));
    opened.push(head.accept('as') ? assign(expression(head), value) : value);
  } while (head.accept(','));
  // A file that is opened and then left alone is closed empty.
  const isIdle = reader.peek(1)?.text === 'pass';
  const closed = opened.map((object): Node => ({
    type: 'call',
    callee: { type: 'member', object, name: 'close' },
    args: [],
  }));
  return block([...(isIdle ? closed : opened), body(reader, indent)]);
}

/** A keyword whose body is simply run, whatever its header says. */
function clause(reader: Reader): Node {
  reader.next();
  return bodyAfterHeader(reader, reader.indent);
}

/** Any statement of a `switch` may run, whichever `break` comes before it. */
function cases(reader: Reader): Node {
  const node = clause(reader);
  return block(
    (node.type === 'block' ? node.body : [node]).map((then) => ({ type: 'branch', condition: NOTHING, then })),
  );
}

function maybe(reader: Reader): Node {
  return { type: 'branch', condition: NOTHING, then: clause(reader) };
}

function bodyAfterHeader(reader: Reader, indent: number): Node {
  const { blocks } = reader.language;
  if (blocks === 'indentation') while (reader.peekInLine() && !reader.sees(':')) reader.next();
  if (blocks === 'braces') while (reader.peekInLine() && !reader.sees('{', ';')) reader.next();
  return body(reader, indent);
}

function body(reader: Reader, indent: number): Node {
  switch (reader.language.blocks) {
    case 'indentation':
      reader.accept(':');
      return statements(reader, () => (reader.peek()?.indent ?? Infinity) <= indent);
    case 'end':
      return statementsUntilEnd(reader);
    case 'braces': {
      const node = statement(reader);
      reader.accept(';');
      return node;
    }
  }
}

function pythonImport(reader: Reader): Node {
  const dotted = (from: Reader): string => {
    let path = from.next()?.text ?? '';
    while (from.acceptInLine('.')) path += `.${from.next()?.text}`;
    return path;
  };
  const prefix = reader.accept('from') ? `${dotted(reader)}.` : '';
  reader.accept('import');
  const list = reader.enter('(') ?? reader;
  const bindings: Node[] = [];
  do {
    const path = dotted(list);
    const alias = list.accept('as') ? list.next()?.text : prefix && path;
    if (path === '*') bindings.push(callLibrary('import*', { type: 'library', name: prefix.slice(0, -1) }));
    else if (alias) bindings.push(assign(name(alias), { type: 'library', name: prefix + path }));
  } while (list.acceptInLine(','));
  return block(bindings);
}

function moduleImport(reader: Reader): Node {
  reader.next();
  const targets: Node[] = [];
  while (reader.peek() && reader.peek()?.type !== 'string' && !reader.sees(';', '.')) {
    const braces = reader.enter('{');
    const picked: Entry[] = [];
    while (braces?.peek()) {
      const key = braces.next()?.text ?? '';
      picked.push({ key, value: name((braces.accept('as') && braces.next()?.text) || key) });
      braces.accept(',');
    }
    if (braces) targets.push({ type: 'collection', entries: picked });
    else if (!reader.accept('from', 'as', '*', ',')) targets.push(name(reader.next()?.text ?? ''));
  }
  const module = callLibrary('require', expression(reader, PATTERN));
  return block([module, ...targets.map((target) => assign(target, module))]);
}

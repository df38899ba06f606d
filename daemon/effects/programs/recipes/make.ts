import { concat, derive, HOLE, isExact, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { type Cookbook, cookbookAt } from './find.ts';

interface Rule {
  readonly prerequisites: string[];
  readonly recipe: string[];
}

interface Makefile {
  readonly variables: Map<string, string>;
  readonly rules: Map<string, Rule>;
}

const makeOptions: ReturnType<typeof optionParser> = optionParser(
  `C|directory= f|file|makefile= E|eval= I|include-dir= o|old-file|assume-old= W|what-if|new-file|assume-new= j|jobs=?
  l|load-average|max-load=? O|output-sync=? n|just-print|dry-run|recon q|question t|touch v|version h|help`,
);

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(::?|[?+!])?=\s*(.*)$/;
const RULE = /^([^\s:=#][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?/;
const MAX_EXPANSION_DEPTH: number = 8;
const MAX_EXPANSION_LENGTH: number = 64 * 1024;
/** Sub-makes are followed this deep. */
const MAX_LEVEL: number = 3;

/** Plain make: variables, explicit rules and their prerequisites. Functions and pattern rules count as unknown. */
export async function make(call: Call): Promise<Result | void> {
  const options = makeOptions(call.args.filter((arg, at) => !isJobLimit(arg, call.args[at - 1])));
  const level = Number(call.variable('MAKELEVEL')?.text ?? 0);
  if (options.has('n', 'q', 't', 'v', 'h') || !(level < MAX_LEVEL)) return;
  const cwd = concat(
    [literal('.'), ...options.values('C')].slice(options.value('C')?.text.startsWith('/') ? -1 : 0),
    '/',
  );
  const cookbook = await findMakefile(call, cwd, options.value('f'));
  if (!cookbook) return;

  const given = new Map(
    options.operands.flatMap(({ text }) => (text.includes('=') ? [text.split(/=(.*)/s, 2) as [string, string]] : [])),
  );
  const builtIn: Record<string, string> = {
    RM: 'rm -f',
    MAKE: 'make',
    CURDIR: (await call.files.resolve(cwd)) ?? HOLE,
  };
  const outside = (name: string): string | undefined =>
    call.variable(name)?.text ?? (Object.hasOwn(builtIn, name) ? builtIn[name] : undefined);
  const { variables, rules } = readMakefile(
    [...options.values('E').map(({ text }) => text), cookbook.text].join('\n'),
    given,
    outside,
  );
  const goals = options.operands.map(({ text }) => text).filter((text) => !text.includes('='));
  const firstTarget = variables.get('.DEFAULT_GOAL') ?? [...rules.keys()].find((target) => !/^\.|%/.test(target)) ?? '';

  const outputs: Value[] = [];
  const seen = new Set<string>();
  async function build(target: string): Promise<void> {
    const rule = rules.get(target);
    if (!rule || seen.has(target)) return;
    seen.add(target);
    for (const prerequisite of rule.prerequisites) await build(prerequisite);
    const automatic: Record<string, string> = {
      '@': target,
      '<': rule.prerequisites[0] ?? '',
      '^': rule.prerequisites.join(' '),
    };
    const lookUp = (name: string): string | undefined =>
      (name.length === 1 ? automatic[name] : undefined) ?? variables.get(name) ?? outside(name);
    for (const line of rules.has('.ONESHELL') ? [rule.recipe.join('\n')] : rule.recipe) {
      const text = literal(expand(line, lookUp).replace(/^[\s@+-]+/gm, ''));
      const env = { MAKELEVEL: literal(String(level + 1)) };
      outputs.push((await call.shell(text, { cwd, env, inScript: cookbook?.inScript && !options.has('E') })).stdout);
    }
  }
  for (const goal of goals.length > 0 ? goals : [firstTarget]) await build(goal);
  return { stdout: derive(HOLE, ...outputs) };
}

/** `-j` and `-l` take the next word only if it is a number, as `$(nproc)` is. */
function isJobLimit(word: Value, previous: Value | undefined): boolean {
  return (
    /^-(?:[BikrRsw]*[jl]|-jobs|-load-average|-max-load)$/.test(previous?.text ?? '') &&
    (!isExact(word) || /^[\d.]+$/.test(word.text))
  );
}

async function findMakefile(call: Call, cwd: Value, named: Value | undefined): Promise<Cookbook | undefined> {
  for (const name of named ? [named] : ['GNUmakefile', 'makefile', 'Makefile'].map(literal)) {
    const found = await cookbookAt(call, name.text.startsWith('/') ? name : concat([cwd, name], '/'));
    if (found) return found;
  }
  return undefined;
}

function readMakefile(
  text: string,
  given: ReadonlyMap<string, string>,
  outside: (name: string) => string | undefined,
): Makefile {
  const variables = new Map(given);
  const rules = new Map<string, Rule>();
  const lookUp = (name: string): string | undefined => variables.get(name) ?? outside(name);
  let current: Rule[] = [];
  let conditions = 0;

  for (const line of text
    .replace(/^define\b.*?^endef\b/gms, '')
    .replace(/\\\n[ \t]*/g, ' ')
    .split('\n')) {
    if (line.startsWith('\t') && current.length > 0) {
      for (const rule of current) rule.recipe.push(line.slice(1));
      continue;
    }
    if (/^\s*(?:ifn?(?:eq|def)|endif)\b/.test(line)) conditions += line.includes('endif') ? -1 : 1;
    const [, name, operator, value = ''] = ASSIGNMENT.exec(line.replace(/#.*/, '').trim()) ?? [];
    if (name !== undefined) {
      if (given.has(name) || (operator === '?' && lookUp(name) !== undefined)) continue;
      const next =
        operator === '!' || conditions > 0
          ? HOLE
          : operator?.startsWith(':')
            ? expand(value, lookUp).replaceAll('$', '$$$$')
            : value;
      variables.set(name, operator === '+' ? `${lookUp(name) ?? ''} ${next}` : next);
      continue;
    }
    const [, targets, prerequisites = '', inline] = (line.includes(':') && RULE.exec(line)) || [];
    if (targets === undefined) continue;
    const words = (list: string): string[] => expand(list, lookUp).split(/\s+/).filter(Boolean);
    current = words(targets).map((target) => {
      const rule = rules.getOrInsert(target, { prerequisites: [], recipe: [] });
      rule.prerequisites.push(...words(prerequisites));
      if (inline) rule.recipe.push(inline);
      return rule;
    });
  }
  // What an included file sets can't be told from what nothing sets.
  if (/^-?include\b/m.test(text))
    for (const [, name = ''] of text.matchAll(/\$[({](\w+)[)}]/g)) variables.set(name, lookUp(name) ?? HOLE);
  return { variables, rules };
}

function expand(text: string, lookUp: (name: string) => string | undefined, depth: number = 0): string {
  if (depth > MAX_EXPANSION_DEPTH) return HOLE;
  let result = '';
  for (let at = 0; at < text.length && result.length < MAX_EXPANSION_LENGTH; at++) {
    if (text[at] !== '$') result += text.charAt(at);
    else if (text[++at] === '$') result += '$';
    else {
      const end = '({'.includes(text.charAt(at)) ? closingOf(text, at) : at;
      const name = end === at ? text.charAt(at) : text.slice(at + 1, end);
      const shell = /^shell\s+(.*)/s.exec(name)?.[1];
      if (shell !== undefined) result += `$(${expand(shell, lookUp, depth + 1)})`;
      else result += /^(?:[\w.-]+|[@<^])$/.test(name) ? expand(lookUp(name) ?? '', lookUp, depth + 1) : HOLE;
      at = end;
    }
  }
  return result;
}

function closingOf(text: string, open: number): number {
  const close = text[open] === '(' ? ')' : '}';
  let depth = 0;
  for (let at = open; at < text.length; at++) {
    if (text[at] === text[open]) depth++;
    else if (text[at] === close && --depth === 0) return at;
  }
  return text.length;
}

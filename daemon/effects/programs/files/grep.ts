/** grep, ripgrep, ag and ack. */
import path from 'node:path';
import { secretFileKind } from '../../../secrets/files.ts';
import { concat, derive, HOLE, isExact, isSecret, literal, split, UNKNOWN, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';
import { compilePatterns, type Dialect, type PatternOptions, wildcard } from '../../files/patterns.ts';
import { globFilter, RIPGREP_IGNORE_FILES, type Scope, searchFiles, searchTree } from '../../files/search.ts';
import { optionParser, type Options, type OptionTable } from '../../options.ts';
import type { Call, Program, Programs, Result } from '../../program.ts';
import { filtered, input, isUsed, labelled, linesOf, opaque, textOf, withoutLabelled } from './streams.ts';

/** What differs between the search tools. */
interface Tool {
  readonly table: OptionTable;
  readonly dialect: Dialect;
  /** The context options whose count may be left out. */
  readonly optionalCount?: RegExp;
  /** Which files a recursive search opens; undefined if this one is not recursive. */
  scope(options: Options): Scope | undefined;
}

const COMMON: OptionTable = `e|regexp= i|ignore-case v|invert-match w|word-regexp o|only-matching c|count m|max-count=
  l|files-with-matches A|after-context= B|before-context= C|context= color|colour=? help`;

const CONTEXT: RegExp = /^(?:-[a-z]*[ABC]|--context|--(?:after|before)(?:-context)?)$/;

const GREP: Tool = {
  table: `${COMMON} f|file= E|extended-regexp F|fixed-strings P|perl-regexp x|line-regexp q|quiet|silent
    files-without-match|L r|R|recursive|dereference-recursive d|directories= D|devices= include= exclude= exclude-dir=
    include-dir= exclude-from= label= binary-files= group-separator= G|basic-regexp i|y
    n|line-number h|no-filename s|no-messages a|text Z|null version|V`,
  dialect: 'basic',
  optionalCount: /^(?:-C|--context)$/,
  scope: (options) =>
    options.has('r') || options.value('d')?.text === 'recurse' ? { filter: grepFilter(options) } : undefined,
};

const RIPGREP: Tool = {
  table: `${COMMON} f|file= F|fixed-strings x|line-regexp q|quiet files-without-match count-matches files
    g|glob= iglob= t|type= T|type-not= type-add= .|hidden u|unrestricted no-ignore|no-ignore-vcs S|smart-case
    replace|r= d|max-depth|maxdepth= max-filesize= M|max-columns= j|threads= encoding|E= sort= sortr= colors= color=
    ignore-file= pre= engine= context-separator= path-separator= n|line-number N|no-line-number h|I|no-filename
    U|multiline passthru Z|0|null type-list version|V P|pcre2 s|case-sensitive glob-case-insensitive pre-glob=
    type-clear= field-context-separator= field-match-separator= hyperlink-format= hostname-bin= dfa-size-limit=
    regex-size-limit= generate=`,
  dialect: 'perl',
  scope(options) {
    const unrestricted = options.values('u').length;
    const globs = globFilter(
      [...options.values('g'), ...options.values('iglob')].map(({ text }) => text),
      options.has('iglob', 'glob-case-insensitive'),
    );
    const types = options.values('t').map(({ text }) => text);
    const maxDepth = Number(options.value('d')?.text) || Infinity;
    return {
      skipsHidden: !options.has('hidden') && unrestricted < 2,
      ignoreFiles: options.has('no-ignore') || unrestricted > 0 ? undefined : RIPGREP_IGNORE_FILES,
      filter(entry) {
        if (entry.relative.split('/').length > maxDepth) return 'skip';
        return globs(entry) ?? (entry.type === 'file' && !mayBeOfType(entry.relative, types) ? 'skip' : undefined);
      },
    };
  },
};

const AG: Tool = {
  table: `${COMMON} F|Q|literal|fixed-strings files-without-match|files-without-matches|L
    G|file-search-regex= files|g= depth= ignore|ignore-dir= p|path-to-ignore= hidden u|unrestricted
    U|a|t|skip-vcs-ignores s|case-sensitive version A|after= B|before= W|width= workers= pager= color-match=
    color-path= color-line-number= passthru|passthrough`,
  dialect: 'perl',
  optionalCount: CONTEXT,
  scope: (options) => ({
    skipsHidden: !options.has('hidden', 'u'),
    ignoreFiles: options.has('u', 'U') ? undefined : ['.gitignore', '.ignore'],
    filter: globFilter(options.values('ignore').map(({ text }) => `!${text}`)),
  }),
};

const ACK: Tool = {
  table: `${COMMON} F|Q|literal files-without-match|files-without-matches|L files|f files|g= t|type= T= e|match= files-from=
    ignore-dir|ignore-directory= noignore-dir= ignore-file= type-set= type-add= type-del= ackrc= pager= output= not= and=
    range-start= range-end= color-match= color-filename= color-lineno= color-colno= version`,
  dialect: 'perl',
  optionalCount: CONTEXT,
  scope: (options) => ({ filter: globFilter(options.values('ignore-dir').map(({ text }) => `!${text}`)) }),
};

export const grepPrograms: Programs = {
  grep: searcher(GREP),
  zgrep: searcher(GREP),
  egrep: searcher({ ...GREP, dialect: 'extended' }),
  fgrep: searcher({ ...GREP, dialect: 'fixed' }),
  rg: searcher(RIPGREP),
  ag: searcher(AG),
  ack: searcher(ACK),
};

/** The options under which the output is still worked out. */
const COMPUTED: ReadonlySet<string> = new Set(
  'e f i v w x o m n N h s a E F G I P S A B C color line-buffered no-heading'.split(' '),
);

function searcher(tool: Tool): Program {
  const parse = optionParser(tool.table, { exact: tool.dialect === 'perl' });
  return async (call) => {
    const options = parse(withCounts(call.args, tool));
    if (options.has('help', 'version', 'type-list')) return undefined;
    const operands = [...options.operands];
    const patterns = options.has('e', 'file', 'files') ? options.values('e') : operands.splice(0, 1);
    if (options.has('file') && !options.has('files'))
      patterns.push(...split(await input(call, options.values('f'), true)));
    const lists = options.values('files-from');
    if (call.name === 'ack' && options.has('x', 'files-from')) operands.push(...split(await input(call, lists, true)));
    const how = patternOptions(call, tool, options, patterns);

    const readsStdin = operands.length === 0 && call.stdin && tool.dialect === 'perl';
    const scope = readsStdin ? undefined : tool.scope(options);
    const names = options.has('l', 'files', 'files-without-match');
    const silent = names || options.has('q', 'c', 'count-matches');
    if (scope && operands.length === 0) operands.push(literal('.'));

    await preprocess(call, options.value('pre'), operands);
    for (const pager of options.values('pager')) await call.shell(pager, { stdin: UNKNOWN });

    const files: Value[] = [];
    const found: Value[] = [];
    for (const root of operands) {
      if (!scope || (await call.files.type(root)) !== 'directory') files.push(root);
      else if (silent && !(names && isUsed(call))) await call.files.read(root);
      else {
        const output = await searchTree(call.scene, call, {
          ...scope,
          ...how,
          root,
          patterns: options.has('passthru') ? [UNKNOWN] : patterns,
          inverted: options.has('v'),
        });
        found.push(names ? namesFound(root, output) : output);
      }
    }
    const data =
      files.length > 0 || operands.length === 0 ? await input(call, files, !silent && isUsed(call)) : undefined;

    if (names) return { stdout: listing([...found, ...files], options.has('Z') ? '\0' : '\n') };
    if (silent) return undefined;
    // A secret among ordinary files is met on the way, as in a recursive search, and is not what was asked for.
    if (data && isSecret(data) && isSweep(call, files)) {
      const query = { ...how, patterns, inverted: options.has('v') };
      return opaque(await searchFiles(call.scene, call, files, query), ...found);
    }
    const namesEachLine = call.name.endsWith('grep') && !options.has('h', 'Z', 'A', 'B', 'C');
    if (!data && namesEachLine) return { stdout: labelled(derive(HOLE, ...found)) };
    if (!data || found.length > 0) return opaque(data, ...found);
    return matchLines(call, data, patterns, how, options, files.length > 1);
  };
}

/** Fills in the default count of lines, so that a pattern is not taken for one. */
function withCounts(args: readonly Value[], { optionalCount }: Tool): readonly Value[] {
  const isCount = ({ text }: Value = UNKNOWN): boolean => text === HOLE || /^\d+$/.test(text);
  return args.flatMap((arg, at) =>
    optionalCount?.test(arg.text) && !/^-[e-]$/.test(args[at - 1]?.text ?? '') && !isCount(args[at + 1])
      ? [arg, literal('2')]
      : arg,
  );
}

/** `rg --pre` runs a program on each file. */
async function preprocess(call: Call, program: Value | undefined, roots: readonly Value[]): Promise<void> {
  if (!program?.text) return;
  for (const root of roots) {
    const isTree = (await call.files.type(root)) === 'directory';
    await call.run([program, isTree ? derive(childOf(root.text, HOLE), root) : root]);
  }
}

async function matchLines(
  call: Call,
  data: Value,
  patterns: readonly Value[],
  how: PatternOptions,
  options: Options,
  prefixed: boolean,
): Promise<Result> {
  if (options.given.some(({ name }) => !COMPUTED.has(name))) return opaque(data);
  const context = (name: string): number => Number((options.value(name) ?? options.value('C'))?.text ?? 0);
  const [before, after] = [context('B'), context('A')];
  const prefix = prefixed && !options.has('h') ? `${HOLE}:` : '';
  let expression: ReturnType<typeof compilePatterns>;

  const compiled = (): typeof expression =>
    (expression ??= compilePatterns(
      // RE2 has no lookahead. Taking a final one into the match can only show more of a secret.
      patterns.flatMap(({ text }) =>
        (isSecret(data) && options.has('o') ? text.replace(/\(\?=([^()]*\))$/, '(?:$1') : text).split('\n'),
      ),
      how,
    ));
  const drops = (line: string): boolean => options.has('v') && before + after === 0 && !!compiled()?.test(line);

  const stdout = await filtered(call, withoutLabelled(data, drops), (text) => {
    const pattern = compiled();
    if (!pattern || Number.isNaN(before + after)) return undefined;
    const lines = linesOf(text);
    const hits = lines
      .flatMap((line, index) => (pattern.test(line) !== options.has('v') ? [index] : []))
      .slice(0, Number(options.value('m')?.text) || Infinity);
    const isHit = new Set(hits);
    const shown = new Set<number>();
    for (const hit of hits)
      for (let at = Math.max(0, hit - before); at <= Math.min(lines.length - 1, hit + after); at++) shown.add(at);
    return textOf(
      [...shown].flatMap((index) => {
        const line = lines[index] ?? '';
        const parts = options.has('o')
          ? [...pattern.matchAll(line)].map(([match]) => match ?? '').filter(Boolean)
          : [line];
        return parts.map(
          (part) => prefix + (options.has('n') ? `${index + 1}${isHit.has(index) ? ':' : '-'}` : '') + part,
        );
      }),
    );
  });
  return {
    stdout,
    ...(isExact(data) && isExact(stdout) && data.origins.length === 0 && { succeeds: stdout.text !== '' }),
  };
}

function isSweep({ scene }: Call, files: readonly Value[]): boolean {
  if (files.length < 2 || files.some(({ text }) => text === '-' || text.startsWith('/dev/'))) return false;
  return files.some(({ text }) => !text.includes('.env') && !secretFileKind(path.join('/', text), scene.home));
}

function patternOptions(call: Call, tool: Tool, options: Options, patterns: readonly Value[]): PatternOptions {
  const smart = options.has('S') || (call.name === 'ag' && !options.has('s'));
  const flagged = tool.dialect !== 'perl' && (options.has('P') ? 'perl' : options.has('E') && 'extended');
  return {
    dialect: options.has('F') ? 'fixed' : flagged || tool.dialect,
    ignoreCase: options.has('i') || (smart && !patterns.some(({ text }) => /(?<!\\)[A-Z]/.test(text))),
    whole: options.has('line-regexp') ? 'line' : options.has('w') ? 'word' : undefined,
  };
}

/** GNU grep: the last `--include` or `--exclude` that matches decides; if none does, the first says what happens. */
function grepFilter(options: Options): Scope['filter'] {
  const rules = options.given
    .filter(({ name }) => name === 'include' || name === 'exclude')
    .map(({ name, value }) => ({ includes: name === 'include', matches: wildcard(value.text) }));
  const directories = options.values('exclude-dir').map(({ text }) => wildcard(text.replace(/\/$/, '')));
  return ({ relative, type }) => {
    const name = path.basename(relative);
    if (type === 'directory') return directories.some((matches) => matches(name)) ? 'skip' : undefined;
    return (rules.findLast(({ matches }) => matches(name))?.includes ?? !rules[0]?.includes) ? undefined : 'skip';
  };
}

/** Ripgrep's file types are mostly named for their extension; those for shell and settings take in more. */
function mayBeOfType(file: string, types: readonly string[]): boolean {
  const extension = path.extname(file).slice(1).replace(/^yml$/, 'yaml');
  return types.length === 0 || types.some((type) => type === extension || /^(?:all|sh|config)$/.test(type));
}

/** The names that a search would list: the secret files for certain, and unknown others. */
function namesFound(root: Value, output: Value): Value {
  const secrets = output.origins.flatMap((origin) => (origin.kind === 'secret-file' ? [origin.read.resource] : []));
  return literal([...secrets, childOf(root.text, HOLE)].join('\n'));
}

function listing(names: readonly Value[], separator: string): Value {
  return derive(`${concat(names, '\n').text}\n`.replaceAll('\n', separator));
}

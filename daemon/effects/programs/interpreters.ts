import { concat, derive, EMPTY, HOLE, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import type { LanguageName } from '../code/languages.ts';
import { runScript, type Script } from '../code/run.ts';
import type { WriteOptions } from '../files/files.ts';
import { baseName } from '../launch.ts';
import { fetchUrl } from '../network.ts';
import { optionParser, type Options } from '../options.ts';
import type { Call, Program, Programs, Result } from '../program.ts';
import { runConsole } from './consoles.ts';
import { perlSubstitutions } from './files/sed.ts';
import { filtered, input } from './files/streams.ts';
import { contentsOf } from './network/transfer.ts';
import { followStatements } from './unmodelled/operands.ts';

/** The rest of what `node --help` lists with a value, which would otherwise be taken for the script. */
const NODE_VALUED: string = `
  allow-fs-read= allow-fs-write= bench-isolation= bench-name-pattern= bench-reporter= bench-reporter-destination=
  bench-samples= bench-warmup= build-sea= build-snapshot-config= config-file= cpu-prof-dir= cpu-prof-interval=
  cpu-prof-name= diagnostic-dir= disable-proto= dns-result-order= experimental-package-map= experimental-sea-config=
  experimental-test-tag-filter= heap-prof-dir= heap-prof-interval= heap-prof-name= heapsnapshot-near-heap-limit=
  heapsnapshot-signal= icu-data-dir= inspect-publish-uid= localstorage-file= max-http-header-size=
  max-old-space-size-percentage= network-family-autoselection-attempt-timeout= openssl-config= process-timeout=
  redirect-warnings= report-dir= report-filename= report-signal= secure-heap= secure-heap-min= snapshot-blob=
  test-concurrency= test-coverage-branches= test-coverage-exclude= test-coverage-functions= test-coverage-include=
  test-coverage-lines= test-global-setup= test-isolation= test-name-pattern= test-random-seed= test-reporter=
  test-reporter-destination= test-rerun-failures= test-shard= test-skip-pattern= test-timeout= tls-cipher-list=
  tls-keylog= trace-event-categories= trace-event-file-pattern= trace-require-module= use-largepages= v8-pool-size=
  vfs-load= watch-kill-signal=`;

const parseNode = optionParser(
  `e|eval= p|print c|check|v|version|h|help|test run= r|require|import|loader|experimental-loader|preload= input-type=
  env-file|env-file-if-exists= C|conditions= tsconfig= P|project= O|compiler-options= title= inspect-port= cwd=
  config= ext= import-map= watch-path= disable-warning= unhandled-rejections= ${NODE_VALUED}`,
  { stopAtOperand: true, exact: true },
);

/** What `node --run` comes to: a package's script, without its `pre` and `post`. */
const NPM_RUN: readonly Value[] = ['npm', 'run', '--ignore-scripts'].map((word) => literal(word));

const parsePhp = optionParser('r|run= f|file= d|define= c= l|v|version|h|i|m|S', { stopAtOperand: true, exact: true });

/** One-letter switches: those that take code, those that take the rest of the word, and those that take the next. */
interface Switches {
  readonly code: RegExp;
  readonly attached: RegExp;
  readonly valued: RegExp;
}

const PERL_SWITCHES: Switches = { code: /[eE]/, attached: /[iFMmxCdDV]/, valued: /I/ };
const RUBY_SWITCHES: Switches = { code: /e/, attached: /[iFxWK]/, valued: /[IrCE]/ };
const PYTHON_SWITCHES: Switches = { code: /[cm]/, attached: /$^/, valued: /[WX]/ };

export const interpreterPrograms: Programs = {
  python,
  pypy: python,
  ipython: python,
  'json.tool': jsonTool,
  node,
  nodejs: node,
  tsx: node,
  'ts-node': node,
  zx: node,
  perl: lineProcessor('perl', PERL_SWITCHES),
  ruby: lineProcessor('ruby', RUBY_SWITCHES),
  php,
};

async function python(call: Call): Promise<Result | void> {
  const { given, code, operands } = readSwitches(call.args, PYTHON_SWITCHES, true);
  if (given.has('V') || given.has('h')) return;
  if (!code) return runFile(call, 'python', operands);
  if (given.has('m')) return call.run([code, ...operands]);
  return runScript(call, { language: 'python', code, argv: [literal('-c'), ...operands] });
}

async function jsonTool(call: Call): Promise<Result> {
  const file = call.args.find(({ text }) => !/^(-|\d+$)/.test(text));
  return { stdout: derive(HOLE, await contentsOf(call, file ?? literal('-'))) };
}

/** Node, and the programs that take its options. */
async function node(call: Call): Promise<Result | void> {
  const options = parseNode(call.args);
  if (options.has('check')) return;
  const script = options.value('run');
  return script ? call.run([...NPM_RUN, script, literal('--'), ...options.operands]) : runJavaScript(call, options);
}

/** For any runtime whose table has Node's names for `eval`, `print`, `require` and `env-file`. */
export async function runJavaScript(call: Call, options: Options): Promise<Result | void> {
  const loaded: Value[] = [];
  for (const file of options.values('env-file')) loaded.push(await call.files.read(file.text ? file : literal('.env')));
  if (options.values('require').some(({ text }) => text === 'dotenv/config')) {
    loaded.push(await call.files.read(literal('.env')));
  }
  const dotenv = concat(loaded);
  const printsResult = options.has('print');
  const operands = [...options.operands];
  const code = options.value('eval') ?? (printsResult ? operands.shift() : undefined);
  if (!code) return runFile(call, 'javascript', operands, { dotenv });
  return runScript(call, { language: 'javascript', code, argv: [literal('-e'), ...operands], dotenv, printsResult });
}

async function php(call: Call): Promise<Result | void> {
  const options = parsePhp(call.args);
  const code = options.value('run');
  if (options.has('l')) return;
  if (code) return runScript(call, { language: 'php', code, argv: [literal('-r'), ...options.operands] });
  return runFile(call, 'php', [...options.values('file'), ...options.operands]);
}

/** Perl and Ruby, whose `-n` and `-p` run the code on each line of their input, and whose `-i` saves the output there. */
function lineProcessor(language: LanguageName, switches: Switches): Program {
  return async (call) => {
    const { given, code, operands } = readSwitches(call.args, switches, false);
    if (given.has('c') || given.has('h') || (!code && given.has('v'))) return;
    if (!code) return runFile(call, language, operands);
    const argv = [literal('-e'), ...operands];
    if (!['n', 'p', 'a', 'F'].some((letter) => given.has(letter))) return runScript(call, { language, code, argv });

    const edit = language === 'perl' && given.has('p') && !given.has('i') ? perlSubstitutions(code) : undefined;
    if (edit) return { stdout: await filtered(call, await input(call, operands), edit) };

    const inputs: Value[] = [];
    for (const file of operands.length > 0 ? operands : [literal('-')]) inputs.push(await contentsOf(call, file));
    const inPlace = given.has('i') && operands.length > 0;
    const line = derive(HOLE, concat(inputs));
    const { stdout } = await runScript(call, { language, code, argv, variables: { $_: line } });
    if (!inPlace) return { stdout: given.has('p') ? concat([line, stdout]) : stdout };
    // What an edit adds is spelled out in its code.
    const content = literal(`${HOLE}${code.text}${HOLE}`);
    const keepsLines =
      given.has('p') || /\b(?:print|say|put[sc]|p\b|pp\b|(?:sys)?write|STDOUT|stdout)|\$>/.test(code.text);
    const change: WriteOptions = keepsLines ? { mode: 'edit', content } : { mode: 'replace', content: EMPTY };
    for (const file of operands) await call.files.write(file, change);
    return { stdout: EMPTY };
  };
}

/** Runs stdin, a URL, or a file. The text of a file is known only if this action wrote it. */
async function runFile(
  call: Call,
  language: LanguageName,
  argv: readonly Value[],
  settings: Pick<Script, 'dotenv'> = {},
): Promise<Result | void> {
  const [file = literal('-')] = argv;
  const printed = await runConsole(call, baseName(file.text), argv.slice(1));
  if (printed) return printed;
  const code = /^https?:\/\//.test(file.text) ? await fetchUrl(call, file) : await contentsOf(call, file);
  if (code.text === UNKNOWN.text) {
    followStatements(call, argv);
    return call.interpret(code);
  }
  return runScript(call, { language, code, argv: [file, ...argv.slice(1)], ...settings });
}

/** `endsAtCode` says that whatever follows the code belongs to the script. */
function readSwitches(
  args: readonly Value[],
  switches: Switches,
  endsAtCode: boolean,
): { given: Set<string>; code: Value | undefined; operands: Value[] } {
  const given = new Set<string>();
  const lines: Value[] = [];
  const operands = [...args];
  while (/^-./s.test(operands[0]?.text ?? '') && !(endsAtCode && lines.length > 0)) {
    const arg = operands.shift() ?? EMPTY;
    if (arg.text === '--') break;
    if (/^--(version|help)$/.test(arg.text)) given.add('h');
    for (let at = 1; at < arg.text.length && !arg.text.startsWith('--'); at++) {
      const letter = arg.text.charAt(at);
      const rest = arg.text.slice(at + 1);
      given.add(letter);
      if (switches.attached.test(letter)) break;
      if (!switches.code.test(letter) && !switches.valued.test(letter)) continue;
      const value = rest ? derive(rest, arg) : operands.shift();
      if (value && switches.code.test(letter)) lines.push(value);
      break;
    }
  }
  return { given, operands, code: lines.length > 0 ? concat(lines, '\n') : undefined };
}

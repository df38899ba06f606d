import { parse as parseJson } from 'jsonc-parser';
import { compilePattern, matches } from '../../../shell/pattern.ts';
import { concat, derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Programs, Result } from '../../program.ts';
import { node } from '../interpreters.ts';
import { type Cookbook, cookbookAt, nearestCookbook } from './find.ts';
import { isSwitchedOn, npmOptions } from './npm-options.ts';

type Parser = (args: readonly Value[]) => Options;

interface Package extends Cookbook {
  readonly name: unknown;
  readonly scripts: Readonly<Record<string, unknown>>;
}

const MANAGER_OPTIONS: string =
  'C|prefix|dir|cwd= workspace|filter|F= r|recursive|workspaces|ws ignore-scripts package|p= c|call= loglevel= registry= tag= cache= reporter=';
const leadingOptions: Parser = optionParser(MANAGER_OPTIONS, { exact: true, stopAtOperand: true });
const npxOptions: Parser = optionParser('p|package= c|call= w|workspace= registry= cache= prefix=', {
  exact: true,
  stopAtOperand: true,
});

const RUN = /^(?:run|run-script|rum|urn)$/;
const INSTALL = /^(?:install|i)$/;
/** These take no package. */
const CLEAN_INSTALL = /^(?:ci|ic|clean-install|i(?:ns|sn)tall-clean|cit|sit|install-ci-test|clean-install-test)$/;
const NPM_INSTALL = /^(?:add|i|in|ins|i(?:ns|sn)t(?:al{0,2})?|it|install-test)$/;
const THEN_TEST = /^[cs]?it$|-test$/;
const INSTALL_SCRIPTS: readonly string[] = ['install', 'prepare'];
/** npm runs these scripts without `run`. */
const NPM_SHORTHANDS: Readonly<Record<string, string>> = {
  test: 'test',
  t: 'test',
  tst: 'test',
  start: 'start',
  stop: 'stop',
  restart: 'restart',
};
/** Any other word after pnpm, yarn or bun names a script, or else a program. */
const OWN_COMMANDS: ReadonlySet<string> = new Set(
  `add audit bin cache config create dedupe deploy env fetch global help import info init link list login logout ls npm outdated
   owner pack patch plugin pm prune publish rebuild remove rm root set store uninstall unlink unpublish up update upgrade version
   view why workspaces`.split(/\s+/),
);
/** Where the packages of a monorepo usually lie. */
const WORKSPACE_PARENTS: readonly string[] = ['packages', 'apps', 'libs', 'services'];

export const packagePrograms: Programs = {
  npm,
  pnpm: otherManager,
  yarn: otherManager,
  bun: otherManager,
  npx: (call) => execute(call, call.args),
  pnpx: (call) => execute(call, call.args),
  bunx: (call) => execute(call, call.args),
  'run-s': runAll,
  'run-p': runAll,
  'npm-run-all': runAll,
};

async function npm(call: Call): Promise<Result | void> {
  const options = npmOptions(call.args);
  const [first, ...rest] = options.operands;
  const command = first?.text ?? '';
  if (first && /^(?:exec|x)$/.test(command)) return execute(call, call.args.slice(call.args.indexOf(first) + 1));
  if (/^(?:create|init)$/.test(command) && rest[0]) return scaffold(call, call.args.slice(call.args.indexOf(rest[0])));
  if (command === 'pkg' && rest[0]?.text === 'set') return setScripts(call, rest.slice(1));
  const installs = CLEAN_INSTALL.test(command) || NPM_INSTALL.test(command);
  if (installs && (rest.length === 0 || CLEAN_INSTALL.test(command))) await install(call, options);
  const implied =
    installs && THEN_TEST.test(command) ? [literal('test')] : [literal(NPM_SHORTHANDS[command] ?? ''), ...rest];
  const [script, ...args] = RUN.test(command) ? rest : implied;
  if (!script?.text) return;
  return runInPackages(call, await selected(call, options), script.text, args, isSwitchedOn(options, 'ignore-scripts'));
}

async function otherManager(call: Call): Promise<Result | void> {
  const options = leadingOptions(call.args);
  const [first, ...rest] = options.operands;
  const command = first?.text ?? (call.name === 'yarn' && call.args.length === 0 ? 'install' : 'help');
  if (/^(?:exec|dlx|x)$/.test(command)) return execute(call, rest, options.value('C'));
  if (command === 'create') return scaffold(call, rest);
  if (INSTALL.test(command) || CLEAN_INSTALL.test(command)) return install(call, options);
  if (command === 'workspace' && rest[0]) return call.run([literal('pnpm'), literal('--filter'), ...rest]);
  if (OWN_COMMANDS.has(command) || (call.name === 'bun' && /^(?:test|build)$/.test(command))) return;

  const [script, ...args] = RUN.test(command) ? leadingOptions(rest).operands : options.operands;
  if (!script) return;
  const packages = await selected(call, options);
  const passed = args[0]?.text === '--' ? args.slice(1) : args;
  if (packages.some(({ scripts }) => Object.hasOwn(scripts, script.text)))
    return runInPackages(call, packages, script.text, passed);
  const isCode = call.name === 'bun' && (options.has('e', 'eval', 'p', 'print') || /\.\w+$/.test(script.text));
  return isCode
    ? node(
        call,
        call.args.filter((arg) => arg !== first || !RUN.test(command)),
      )
    : call.run([script, ...args], { cwd: options.value('C') });
}

/** `npx` and its kin. */
async function execute(call: Call, args: readonly Value[], cwd?: Value): Promise<Result | void> {
  const options = npxOptions(args);
  const text = options.value('c');
  if (text) return call.shell(text, { cwd });
  const [spec, ...rest] = options.operands;
  const program = spec && derive(spec.text.replace(/(?<=.)@[^/]*$/, ''), spec);
  return program && call.run([program, ...(rest[0]?.text === '--' ? rest.slice(1) : rest)], { cwd });
}

/** `npm create NAME` runs the package `create-NAME`. */
async function scaffold(call: Call, [name, ...args]: readonly Value[]): Promise<Result | void> {
  if (name) return execute(call, [derive(`create-${name.text}`, name), ...args.filter(({ text }) => text !== '--')]);
}

/** `npm pkg set scripts.NAME=TEXT`, so that a later `npm run` finds it. */
async function setScripts(call: Call, settings: readonly Value[]): Promise<void> {
  const cookbook = await nearestCookbook(call, literal('.'), ['package.json']);
  const found = packageIn(cookbook);
  if (!found) return;
  const added = settings.map(({ text }) => /^scripts[.[]([^=\]]+)\]?=(.*)/s.exec(text)?.slice(1) ?? []);
  const scripts: unknown = { ...found.scripts, ...Object.fromEntries(added) };
  const result = literal(JSON.stringify({ name: found.name, scripts }));
  await call.files.write(literal(`${found.directory.text}/package.json`), {
    mode: 'edit',
    content: concat(settings, '\n'),
    result,
  });
}

async function install(call: Call, options: Options): Promise<void> {
  if (isSwitchedOn(options, 'ignore-scripts') || isSwitchedOn(options, 'g', 'global')) return;
  const packages = await selected(call, options);
  for (const script of INSTALL_SCRIPTS) await runInPackages(call, packages, script, []);
}

async function runAll(call: Call): Promise<Result> {
  const packages = await selected(call, leadingOptions([]));
  const patterns = call.args
    .filter(({ text }) => !text.startsWith('-'))
    .map(({ text }) => compilePattern(text.split(' ')[0] ?? ''));
  const outputs: Value[] = [];
  for (const script of Object.keys(packages[0]?.scripts ?? {})) {
    if (patterns.some((pattern) => matches(pattern, script)))
      outputs.push((await runInPackages(call, packages, script, [])).stdout);
  }
  return { stdout: concat(outputs) };
}

async function runInPackages(
  call: Call,
  packages: readonly Package[],
  script: string,
  args: readonly Value[],
  isAlone: boolean = false,
): Promise<Result> {
  const outputs: Value[] = [];
  for (const { scripts, directory, inScript } of packages) {
    for (const name of isAlone ? [script] : [`pre${script}`, script, `post${script}`]) {
      const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
      const key = literal(`${directory.text} ${name}`);
      // A script that runs itself, as a root script that runs its namesake in each package can seem to.
      if (typeof text !== 'string' || call.variable('npm_lifecycle_chain')?.text.split('\n').includes(key.text))
        continue;
      const passed = name === script ? args : [];
      const { stdout } = await call.shell(literal(passed.length > 0 ? `${text} "$@"` : text), {
        cwd: directory,
        inScript: inScript && passed.every((arg) => !arg.text.includes(HOLE)),
        parameters: [literal('sh'), ...passed],
        env: {
          INIT_CWD: literal(call.cwd ?? HOLE),
          npm_lifecycle_chain: concat([call.variable('npm_lifecycle_chain') ?? literal(''), key], '\n'),
        },
      });
      outputs.push(stdout);
    }
  }
  return { stdout: derive(HOLE, ...outputs) };
}

/** The packages that the command line picks: the nearest, or those of its workspaces. */
async function selected(call: Call, options: Options): Promise<Package[]> {
  const nearest = packageIn(await nearestCookbook(call, options.value('C') ?? literal('.'), ['package.json']));
  const filters = options.values('workspace').map(({ text }) => text.replace(/^\.\/|\.\.\.$|\/$/g, ''));
  if (!nearest || (filters.length === 0 && !isSwitchedOn(options, 'r'))) return nearest ? [nearest] : [];

  const folders = new Set(filters.filter((filter) => !/[*@]/.test(filter)));
  for (const parent of WORKSPACE_PARENTS) {
    for (const { name } of (await call.files.list(literal(`${nearest.directory.text}/${parent}`))) ?? [])
      folders.add(`${parent}/${name}`);
  }
  const packages: Package[] = [];
  for (const folder of folders) {
    const found = packageIn(await cookbookAt(call, literal(`${nearest.directory.text}/${folder}/package.json`)));
    const picks = (filter: string): boolean =>
      [folder, String(found?.name)].some((name) => matches(compilePattern(filter), name));
    if (found && (filters.length === 0 || filters.some(picks))) packages.push(found);
  }
  return packages;
}

function packageIn(cookbook: Cookbook | undefined): Package | undefined {
  if (!cookbook) return undefined;
  const manifest = parseJson(cookbook.text) as { name?: unknown; scripts?: unknown } | null | undefined;
  return { ...cookbook, name: manifest?.name, scripts: Object(manifest?.scripts) as Package['scripts'] };
}

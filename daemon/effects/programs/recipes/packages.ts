import { parse as parseJson } from 'jsonc-parser';
import { compilePattern, matches } from '../../../shell/pattern.ts';
import { concat, derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { compilePatterns } from '../../files/patterns.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Programs, Result } from '../../program.ts';
import { runJavaScript } from '../interpreters.ts';
import { type Cookbook, cookbookAt, memberFolders, nearestCookbook } from './find.ts';
import { MANAGER_OPTIONS } from './manager-options.ts';
import { isSwitchedOn, npmOptions, npxOptions } from './npm-options.ts';
import { runOnce } from './script.ts';
import { stringsIn, valuesAt } from './tables.ts';

type Parser = (args: readonly Value[]) => Options;

interface Package extends Cookbook {
  readonly name: unknown;
  readonly workspaces: unknown;
  readonly scripts: Readonly<Record<string, unknown>>;
}

type Manager = keyof typeof MANAGER_OPTIONS;

const foreachOptions: Parser = optionParser('A|all n|dry-run j|jobs= include= exclude= from=', {
  exact: true,
  stopAtOperand: true,
});
const startAndTestOptions: Parser = optionParser(
  'expect= proxy-host= proxy-protocol= proxy-port= proxy-user= proxy-password=',
);

const ADDRESS = /^(?:[\w-]+:\/\/|[\w.]*:\d|\d)\S*$/;
const RUN = /^(?:run|run-script|rum|urn)$/;
/** npm also takes the start of a command's name, and camel case. */
const NPM_RUN = /^(?:run(?:-?s[a-z]*)?|rum|urn?)$/i;
const INSTALL = /^(?:install|i|ci|clean-install)$/;
/** These take no package. */
const CLEAN_INSTALL = /^(?:ci|ic|clean-install|i(?:ns|sn)tall-clean|cit|sit|install-ci-test|clean-install-test)$/;
const NPM_INSTALL = /^(?:add|i|in|ins|i(?:ns|sn)t(?:al{0,2})?|it|install-test|rebuild|rb)$/;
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
  `add audit bin cache config create dedupe env fetch global help import info init link list login logout ls npm outdated
   owner pack patch plugin pm prune publish remove rm root set store uninstall unlink unpublish up update upgrade version
   view why workspaces`.split(/\s+/),
);
/** Own commands that give way to a script of the same name. */
const OVERRIDABLE = /^(?:deploy|rebuild)$/;
/** Where the packages of a monorepo usually lie. */
const USUAL_MEMBERS: readonly string[] = ['packages/*', 'apps/*', 'libs/*', 'services/*'];
const ROOT_MARKERS: readonly string[] = ['pnpm-workspace.yaml', 'yarn.lock'];

export const packagePrograms: Programs = {
  npm,
  pnpm: otherManager('pnpm'),
  yarn: otherManager('yarn'),
  bun: otherManager('bun'),
  npx: (call) => execute(call, npxOptions(call.args)),
  pnpx: (call) => call.run([literal('pnpm'), literal('dlx'), ...call.args]),
  bunx: (call) => execute(call, npxOptions(call.args)),
  'run-s': runAll,
  'run-p': runAll,
  'npm-run-all': runAll,
  'start-server-and-test': startAndTest,
  'start-test': startAndTest,
  'server-test': startAndTest,
};

async function npm(call: Call): Promise<Result | void> {
  const options = npmOptions(call.args);
  const [first, ...rest] = options.operands;
  const command = first?.text ?? '';
  if (first && /^(?:exec|x)$/.test(command))
    return execute(call, npxOptions(call.args.toSpliced(call.args.indexOf(first), 1)));
  if (/^(?:create|init)$/.test(command) && rest[0]) return scaffold(call, call.args.slice(call.args.indexOf(rest[0])));
  if (command === 'pkg' && rest[0]?.text === 'set') return setScripts(call, rest.slice(1));
  const installs = CLEAN_INSTALL.test(command) || NPM_INSTALL.test(command);
  if (installs && (rest.length === 0 || CLEAN_INSTALL.test(command))) await install(call, options);
  const implied =
    installs && THEN_TEST.test(command) ? [literal('test')] : [literal(NPM_SHORTHANDS[command] ?? ''), ...rest];
  const [script, ...args] = NPM_RUN.test(command) ? rest : implied;
  if (!script?.text) return;
  const packages = await selected(call, options);
  if (script.text === 'restart')
    await stopAndStart(
      call,
      packages.filter(({ scripts }) => !scripts.restart),
    );
  return runInPackages(call, packages, script.text, args, isSwitchedOn(options, 'ignore-scripts'));
}

async function stopAndStart(call: Call, packages: readonly Package[]): Promise<void> {
  for (const script of ['stop', 'start']) await runInPackages(call, packages, script, []);
}

function otherManager(manager: Manager): Program {
  const leading = optionParser(MANAGER_OPTIONS[manager], { exact: true, stopAtOperand: true });
  const anywhere = optionParser(MANAGER_OPTIONS[manager], { exact: true });
  // An install in some of the workspaces may run the root's scripts too.
  const installOptions: Parser = (args) => anywhere([literal('--include-workspace-root'), ...args]);

  async function manage(call: Call, args: readonly Value[]): Promise<Result | void> {
    const options = leading(args);
    const [first, ...rest] = options.operands;
    // Options count the same on either side of a subcommand.
    const replacing = (count: number, ...words: string[]): Value[] =>
      args.toSpliced(args.length - options.operands.length, count, ...words.map(literal));
    if (manager === 'bun' && options.has('eval', 'print')) return runJavaScript(call, options);
    const command = first?.text ?? (manager === 'yarn' && !options.has('version', 'help') ? 'install' : 'help');

    if (manager === 'pnpm') {
      if (/^(?:recursive|multi|m)$/.test(command)) return manage(call, replacing(1, '--recursive'));
      if (command === 'with') return manage(call, replacing(2));
      if (command === 'restart') await stopAndStart(call, await selected(call, options));
      if (/^(?:t|tst)$/.test(command)) return manage(call, replacing(1, 'test'));
      if (/^(?:it|install-test)$/.test(command)) {
        await install(call, installOptions(args));
        return manage(call, replacing(1, 'test'));
      }
    }
    if (manager === 'yarn' && /^workspaces?$/.test(command)) {
      const words = inWorkspaces(command, rest);
      return words && call.run([literal('pnpm'), ...words], { cwd: options.value('C') });
    }
    if (manager === 'bun' && command === 'x') return execute(call, npxOptions(rest), options.value('C'));
    if (/^(?:exec|dlx|x)$/.test(command)) {
      const own = leading(replacing(1));
      // `yarn exec` and `bun exec` take shell text without being told.
      const isText = own.has('shell-mode') || (manager !== 'pnpm' && /\s/.test(own.operands[0]?.text ?? ''));
      return execute(call, own, own.value('C'), isText ? concat(own.operands, ' ') : undefined);
    }
    if (command === 'create') return scaffold(call, rest);
    if (INSTALL.test(command)) return install(call, installOptions(args));
    if (OWN_COMMANDS.has(command) || (manager === 'bun' && /^(?:test|build|deploy)$/.test(command))) return;
    return runNamed(call, RUN.test(command) ? leading(replacing(1)) : options);
  }
  return (call) => manage(call, call.args);
}

/** The script that the first operand names, or else a file or a program. */
async function runNamed(call: Call, options: Options): Promise<Result | void> {
  const [script, ...args] = options.operands;
  const isBun = call.name === 'bun';
  if (isBun && options.has('eval', 'print')) return runJavaScript(call, options);
  if (!script) return;
  if (isBun && options.has('parallel', 'sequential')) return runMatching(call, options, options.operands);
  const packages = await selected(call, options);
  const passed = args[0]?.text === '--' ? args.slice(1) : args;
  if (packages.some(({ scripts }) => Object.hasOwn(scripts, script.text)))
    return runInPackages(call, packages, script.text, passed);
  const source = call.name === 'pnpm' ? /^\/((?:\\.|[^\\/])+)\/$/.exec(script.text)?.[1] : undefined;
  if (source) {
    const expression = compilePatterns([source], { dialect: 'perl' });
    return runPicked(call, packages, (name) => expression?.test(name) ?? true, passed);
  }
  if (isBun && /\.\w+$/.test(script.text)) return runJavaScript(call, options);
  if (!OVERRIDABLE.test(script.text)) return call.run([script, ...args], { cwd: options.value('C') });
}

/** `yarn workspace` and `yarn workspaces`, in pnpm's words. */
function inWorkspaces(command: string, args: readonly Value[]): readonly Value[] | undefined {
  const [first, ...rest] = args;
  if (command === 'workspace') return [literal('--filter'), ...args];
  if (first?.text === 'run') return [literal('--recursive'), ...args];
  const options = foreachOptions(rest);
  if (first?.text !== 'foreach' || options.has('dry-run')) return undefined;
  const filters = options.values('include').flatMap((filter) => [literal('--filter'), filter]);
  const all = ['--recursive', '--include-workspace-root'].map(literal);
  return [...(filters.length > 0 ? filters : all), ...options.operands];
}

/** `npx` and its kin. They run in each workspace that is picked, or else in `cwd`. */
async function execute(
  call: Call,
  options: Options,
  cwd?: Value,
  text: Value | undefined = options.value('call'),
): Promise<Result | void> {
  const [spec, ...rest] = options.operands;
  if (!text && !spec) return;
  // The program in `@NAME/cli` is called NAME.
  const program = derive(spec?.text.replace(/(?<=.)@[^/]*$/, '').replace(/^@([\w-]+)\/cli$/, '$1') ?? '', spec);
  const argv = [program, ...(rest[0]?.text === '--' ? rest.slice(1) : rest)];
  const picks = options.has('workspace', 'workspace-root') || isSwitchedOn(options, 'recursive');
  const directories = picks ? (await selected(call, options)).map(({ directory }) => directory) : [];
  const outputs: Value[] = [];
  for (const directory of directories.length > 0 ? directories : [cwd]) {
    const result = await (text ? call.shell(text, { cwd: directory }) : call.run(argv, { cwd: directory }));
    if (directories.length <= 1) return result;
    outputs.push(result.stdout);
  }
  return { stdout: concat(outputs) };
}

/** `npm create NAME` runs the package `create-NAME`. */
async function scaffold(call: Call, [name, ...args]: readonly Value[]): Promise<Result | void> {
  if (name)
    return execute(
      call,
      npxOptions([derive(`create-${name.text}`, name), ...args.filter(({ text }) => text !== '--')]),
    );
}

/** `npm pkg set scripts.NAME=TEXT`, so that a later `npm run` finds it. */
async function setScripts(call: Call, settings: readonly Value[]): Promise<void> {
  const cookbook = await nearestCookbook(call, literal('.'), ['package.json']);
  const found = packageIn(cookbook);
  if (!found) return;
  const added = settings.map(({ text }) => /^scripts[.[]([^=\]]+)\]?=(.*)/s.exec(text)?.slice(1) ?? []);
  const scripts: unknown = { ...found.scripts, ...Object.fromEntries(added) };
  const result = literal(JSON.stringify({ name: found.name, workspaces: found.workspaces, scripts }));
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

function runAll(call: Call): Promise<Result> {
  return runMatching(
    call,
    npxOptions([]),
    call.args.filter(({ text }) => !text.startsWith('-')),
  );
}

/** `[START] URL [START URL] [TEST]`, where each step is a script's name or else shell text. */
async function startAndTest(call: Call): Promise<void> {
  const { operands } = startAndTestOptions(call.args);
  const steps = operands.filter(({ text }) => !ADDRESS.test(text));
  if (ADDRESS.test(operands[0]?.text ?? '')) steps.unshift(literal('start'));
  if (ADDRESS.test(operands.at(-1)?.text ?? '')) steps.push(literal('test'));
  const packages = await selected(call, npmOptions([]));
  for (const step of steps) {
    const isScript = packages.some(({ scripts }) => Object.hasOwn(scripts, step.text));
    await (isScript ? runInPackages(call, packages, step.text, []) : call.shell(step));
  }
}

async function runMatching(call: Call, options: Options, names: readonly Value[]): Promise<Result> {
  const patterns = names.map(({ text }) => compilePattern(text.split(' ')[0] ?? ''));
  const picks = (script: string): boolean => patterns.some((pattern) => matches(pattern, script));
  return runPicked(call, await selected(call, options), picks, []);
}

/** Runs a script in the workspaces that the filters pick, or else in a package that has none. */
export async function runAcross(call: Call, script: string, filters: readonly string[]): Promise<Result> {
  const members = await selected(
    call,
    npmOptions(['--workspaces', ...filters.map((filter) => `--workspace=${filter}`)].map(literal)),
  );
  return runInPackages(call, members.length > 0 ? members : await selected(call, npmOptions([])), script, []);
}

async function runPicked(
  call: Call,
  packages: readonly Package[],
  picks: (script: string) => boolean,
  args: readonly Value[],
): Promise<Result> {
  const outputs: Value[] = [];
  for (const script of new Set(packages.flatMap(({ scripts }) => Object.keys(scripts))))
    if (picks(script)) outputs.push((await runInPackages(call, packages, script, args)).stdout);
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
  const env = { INIT_CWD: literal(call.cwd ?? HOLE) };
  for (const cookbook of packages) {
    for (const name of isAlone ? [script] : [`pre${script}`, script, `post${script}`]) {
      const text = cookbook.scripts[name];
      if (typeof text === 'string')
        outputs.push(await runOnce(call, { cookbook, name, text, args: name === script ? args : [] }, { env }));
    }
  }
  return { stdout: derive(HOLE, ...outputs) };
}

/** The packages that the command line picks: the nearest, or those of its workspaces. */
async function selected(call: Call, options: Options): Promise<Package[]> {
  const start = options.value('C') ?? literal('.');
  const filters = options.values('workspace').map(({ text }) => text.replace(/^\{?(?:\.\/)?|\/?\}?$/g, ''));
  const isSure = filters.length > 0 || isSwitchedOn(options, 'recursive');
  const declared =
    isSure && !/^(?:np[mx]|bun)$/.test(call.name)
      ? await nearestCookbook(call, start, ['pnpm-workspace.yaml'])
      : undefined;
  const root = options.has('workspace-root') ? await nearestCookbook(call, start, ROOT_MARKERS) : declared;
  const nearest = packageIn(await nearestCookbook(call, root?.directory ?? start, ['package.json']));
  if (!nearest || (!isSure && (options.value('recursive')?.text ?? 'false') === 'false'))
    return nearest ? [nearest] : [];

  const folders = await memberFolders(call, nearest.directory, [
    ...filters.filter((filter) => !/[*@]/.test(filter)),
    ...USUAL_MEMBERS,
    ...stringsIn([nearest.workspaces, ...valuesAt(nearest.workspaces, ['packages'])].flat()),
    ...(declared?.text ?? '').matchAll(/^ *- +['"]?([\w.*][^\s'"]*)/gm).map(([, pattern = '']) => pattern),
  ]);
  const packages: Package[] = !isSure || options.has('include-workspace-root', 'workspace-root') ? [nearest] : [];
  for (const folder of folders) {
    const found = packageIn(await cookbookAt(call, literal(`${nearest.directory.text}/${folder}/package.json`)));
    if (found && isPicked([folder, String(found.name), String(found.name).replace(/^@.*\//, '')], filters))
      packages.push(found);
  }
  return packages;
}

/** A filter by dependencies or by changes, such as `...web` or `[main]`, may pick any package. */
function isPicked(names: readonly string[], filters: readonly string[]): boolean {
  const isNamed = (filter: string): boolean => names.some((name) => matches(compilePattern(filter), name));
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  if (filters.some((filter) => filter.startsWith('!') && isNamed(filter.slice(1)))) return false;
  return wanted.length === 0 || wanted.some((filter) => /\.\.\.|\]$/.test(filter) || isNamed(filter));
}

function packageIn(cookbook: Cookbook | undefined): Package | undefined {
  if (!cookbook) return undefined;
  const manifest = parseJson(cookbook.text) as Partial<Package> | null | undefined;
  return {
    ...cookbook,
    name: manifest?.name,
    workspaces: manifest?.workspaces,
    scripts: Object(manifest?.scripts) as Package['scripts'],
  };
}

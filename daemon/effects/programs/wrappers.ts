import { concat, derive, isKnown, isSecret, literal, type Value } from '../../shell/value.ts';
import { presumedSecrets, variablesFrom } from '../environment.ts';
import { optionParser, type OptionTable } from '../options.ts';
import type { Call, Program, Programs, Remote, Result } from '../program.ts';
import { herokuPsql, platformConnect } from './databases/sql.ts';
import { factPrograms, printEnvironment } from './facts.ts';
import { erase } from './files/erasers.ts';
import { byLeadingWords } from './leading-words.ts';
import { objectStore } from './network/uploaders.ts';
import { composer } from './recipes/composer.ts';
import { monorepo } from './recipes/monorepos.ts';

/** A program that runs another. */
export interface Wrapper {
  /** Only the options that take a value matter, and those named below. */
  readonly options?: OptionTable;
  /** How many operands of its own come before the command. */
  readonly skip?: number;
  /** It runs something only if its first operand is this. */
  readonly verb?: RegExp;
  /** The command is given to a shell: all operands `joined`, `each` on its own, or only one that stands `alone`. */
  readonly text?: 'joined' | 'each' | 'alone';
  /** In that text, `npm:NAME` stands for the package's scripts that match. */
  readonly namesScripts?: boolean;
  /** With this option, no shell is used. */
  readonly directOption?: string;
  /** An option whose values are shell text to run. */
  readonly textOption?: string;
  /** A long option may be cut short, as with getopt_long. */
  readonly abbreviates?: boolean;
  readonly cwdOption?: string;
  /** It loads the dotenv files that this option names, or else `.env`. */
  readonly dotenvOption?: string;
  /** This option names one of those variables to print. */
  readonly printOption?: string;
  /** In place of a command it takes `list` or `get NAME`, and prints those variables. */
  readonly lists?: boolean;
  /** It sets variables from a secret store. */
  readonly injects?: boolean;
  /** The command runs on another host. */
  readonly remote?: boolean;
  /** That host is an application's container. */
  readonly container?: Remote['container'];
  /** That host is a test device, whose own files are of no consequence. */
  readonly disposable?: boolean;
  /** In place of a command it takes a Python script: a file, a URL or stdin. */
  readonly runsScripts?: boolean;
  /** With one of these options, nothing is run. */
  readonly unless?: readonly string[];
}

const HOSTED: Wrapper = { remote: true, container: 'hosted' };
const TRACER: Wrapper = {
  options:
    'e= o|output= p|attach= s|string-limit= u|user= E|env= P|trace-path= a= I= b= X= O= S= U= trace= signal= status=',
};
const TIMEOUT: Wrapper = { options: 'k|kill-after= s|signal=', skip: 1, abbreviates: true };
const CONDA: Wrapper = { options: 'n|name= p|prefix= cwd= a|attach= e|env= label=', cwdOption: 'cwd' };
const COVERAGE: Wrapper = { options: 'r|reporter= o|reports-dir|report-dir= n|include= x|exclude= c|config=' };
const BUNDLER: Wrapper = { options: 'gemfile= r|retry=', text: 'alone' };

/** What `uv run` and `uv tool run` share. */
const UV_OPTIONS: OptionTable = `w|with= with-editable= with-requirements= env-file= p|python= python-platform= index=
  default-index= i|index-url= extra-index-url= f|find-links= index-strategy= keyring-provider= P|upgrade-package=
  upgrade-group= resolution= prerelease= prerelease-package= fork-strategy= exclude-newer= exclude-newer-package=
  no-sources-package= reinstall-package= link-mode= C|config-setting= config-settings-package= no-build-isolation-package=
  no-build-package= no-binary-package= refresh-package=`;
const UV_TOOL: Wrapper = {
  options: `${UV_OPTIONS} from= c|constraints= b|build-constraints= overrides= torch-backend=`,
  cwdOption: 'directory',
};

/** By the words that invoke them. */
const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  command: { options: 'v V', unless: ['v', 'V'] },
  exec: { options: 'a=' },
  nohup: {},
  setsid: {},
  unbuffer: {},
  chronic: {},
  busybox: {},
  toybox: {},
  fakeroot: { options: 'l= i= s= b=' },
  valgrind: {},
  torsocks: {},
  proxychains: { options: 'f=' },
  proxychains4: { options: 'f=' },
  firejail: {},
  strace: TRACER,
  ltrace: TRACER,
  time: { options: 'f|format= o|output=' },
  nice: { options: 'n|adjustment=', abbreviates: true },
  ionice: { options: 'c|class= n|classdata= p=', unless: ['p'] },
  stdbuf: { options: 'i|input= o|output= e|error=' },
  timeout: TIMEOUT,
  gtimeout: TIMEOUT,
  taskset: { options: 'p|pid', skip: 1, unless: ['p'] },
  chrt: { options: 'p|pid', skip: 1, unless: ['p'] },
  caffeinate: { options: 't= w=' },
  unshare: {
    options: 'w|wd= R|root= S|setuid= G|setgid= map-user= map-group= map-users= map-groups= propagation= setgroups=',
    cwdOption: 'w',
  },
  flock: { options: 'w|timeout|wait= E|conflict-exit-code= c|command=', skip: 1, textOption: 'c' },
  script: { options: 'c|command= t=? T= O= I= B=', skip: 1, textOption: 'c' },
  watch: { options: 'n|interval= d|differences=? q|equexit= x|exec', text: 'joined', directOption: 'x' },
  entr: {},
  watchexec: {
    options: `e|exts= w|watch= W|watch-non-recursive= F|watch-file= i|ignore= ignore-file= f|filter= filter-file= j|filter-prog=
      d|debounce= s|signal= stop-signal= stop-timeout= timeout= delay-run= o|on-busy-update= E|env= shell= workdir=
      project-origin= fs-events= emit-events-to= wrap-process= color=`,
    text: 'joined',
    cwdOption: 'workdir',
  },
  nodemon: { options: 'x|exec= w|watch= e|ext= i|ignore=', textOption: 'x', skip: Infinity },
  concurrently: { options: 'n|names= c|prefix-colors= p|prefix= s|success= m=', text: 'each', namesScripts: true },
  hyperfine: {
    options: `p|prepare|s|setup|c|cleanup|C|conclude|reference= w|warmup= r|runs= m= M= n|command-name= S= L= P= export-json=
      export-markdown=`,
    text: 'each',
    textOption: 'p',
  },
  'xvfb-run': { options: 's|server-args= n= f= e= p= w=' },
  'dbus-run-session': { options: 'config-file=' },
  'systemd-run': { options: 'u|unit= p|property= E|setenv= working-directory= on-calendar= on-active=' },
  'nix-shell': { options: 'run|command= p', textOption: 'run', skip: Infinity },
  'cross-env': {},
  'cross-env-shell': { text: 'joined' },
  shx: {},
  c8: COVERAGE,
  nyc: COVERAGE,
  envchain: { options: 's|set l|list', skip: 1, injects: true, unless: ['s', 'l'] },
  corepack: {},
  dotenv: { options: 'e|f|file= v= p= c=?', dotenvOption: 'e', printOption: 'p', lists: true },
  'dotenv run': { dotenvOption: 'f' },
  'dotenv-cli': { options: 'e= v= p= c=?', dotenvOption: 'e', printOption: 'p' },
  'env-cmd': { options: 'f|file= e= r=', dotenvOption: 'f' },
  'dotenvx run': { options: 'f|env-file= e|env=', dotenvOption: 'f' },
  'doppler run': { options: 'p|project= c|config= command=', textOption: 'command', injects: true },
  'op run': { options: 'env-file=' },
  'infisical run': { options: 'env= path= c|command=', textOption: 'c', injects: true },
  'aws-vault exec': { options: 'd|duration=', skip: 1, injects: true },
  'chamber exec': { skip: 1, injects: true },
  'direnv exec': { skip: 1 },
  'uv run': {
    options: `${UV_OPTIONS} package= extra= no-extra= group= no-group= only-group= no-editable-package= m|module`,
    cwdOption: 'directory',
    runsScripts: true,
  },
  'uv tool run': UV_TOOL,
  uvx: UV_TOOL,
  'pipx run': { options: 'spec= python=' },
  'poetry run': { cwdOption: 'C' },
  'rye run': {},
  'conda run': CONDA,
  'mamba run': CONDA,
  'micromamba run': CONDA,
  'bundle exec': BUNDLER,
  'bundle e': BUNDLER,
  'bundler exec': BUNDLER,
  'composer exec': {},
  'rbenv exec': {},
  'pyenv exec': {},
  'asdf exec': {},
  'fnm exec': { options: 'using=' },
  'volta run': { options: 'node= npm= yarn= pnpm=' },
  'rustup run': { skip: 1 },
  'devbox run': {},
  'heroku run': { options: 'a|app= r|remote= s|size= e|env=', text: 'joined', ...HOSTED },
  'railway run': { options: 's|service= e|environment=', injects: true },
  'fly ssh console': { options: 'a|app= C|command= u|user=', textOption: 'C', ...HOSTED },
  'flyctl ssh console': { options: 'a|app= C|command= u|user=', textOption: 'C', ...HOSTED },
  'vagrant ssh': { options: 'c|command=', textOption: 'c', skip: Infinity, remote: true },
  'gcloud compute ssh': { options: 'command= zone= project=', textOption: 'command', skip: Infinity, remote: true },
  adb: {
    options: 's= t= H= P= L=',
    verb: /^(?:shell|exec-out)$/,
    skip: 1,
    text: 'joined',
    remote: true,
    disposable: true,
  },
  'lerna exec': { options: 'scope= ignore=', text: 'joined' },
  'tmux new-session': { options: 's= n= c= x= y= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux new': { options: 's= n= c= x= y= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux new-window': { options: 'n= c= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux split-window': { options: 'c= e= t= l= F=', text: 'alone', cwdOption: 'c' },
  'tmux run-shell': { options: 't= d=', text: 'joined' },
  screen: { options: 'S= c= p= t= X= r=? x=?', unless: ['X', 'r', 'x'] },
};

/** A development container has the project as its working directory, so its paths are judged as the local ones. */
const TOOLING: Wrapper = { verb: /^(?:php|artisan|composer|wp|drush|rails|rake|bundle|npm|npx|pnpm|yarn|bun)$/ };

/** Subcommands of programs that have no model, so that their other subcommands are still judged by their words. */
const SUBCOMMANDS: Readonly<Record<string, Wrapper>> = {
  ddev: TOOLING,
  dip: TOOLING,
  herd: TOOLING,
  lando: TOOLING,
  sail: TOOLING,
  'ddev exec': { options: 's|service= d|dir= u|user=', text: 'joined' },
  'dokku run': { options: 'e|env=', skip: 1, ...HOSTED },
  'eas env:exec': { skip: 1, text: 'joined', injects: true },
  'firebase emulators:exec': { options: 'only= import= P|project= c|config=', text: 'each' },
  'kamal app exec': { options: 'd|destination= r|roles= h|hosts= c|config-file= e|env=', text: 'joined', ...HOSTED },
  'netlify dev:exec': { options: 'context= filter=', injects: true },
  'nvm exec': { skip: 1 },
  'sops exec-env': { options: 'user=', skip: 1, text: 'joined', injects: true },
  'vercel env run': { options: 'e|environment= git-branch=', injects: true },
};

const envOptions: ReturnType<typeof optionParser> = optionParser(
  'i|ignore-environment u|unset= C|chdir= S|split-string= 0|null P= a|argv0=',
  { stopAtOperand: true },
);

const TYPING = byLeadingWords({ 'tmux send-keys': 't= N= c=', 'tmux send': 't= N= c=' }, (table) =>
  optionParser(table),
);

/** The models for a wrapper's other subcommands. */
const OTHERWISE: Programs = {
  tmux: typedInto,
  composer,
  lerna: monorepo,
  // Poe the Poet, as a plugin.
  poetry: async (call) => (call.args[0]?.text === 'poe' ? call.run(call.args) : undefined),
  gcloud: objectStore,
  heroku: herokuPsql,
  fly: platformConnect,
  flyctl: platformConnect,
  railway: platformConnect,
};

export const wrapperPrograms: Programs = {
  ...programsFrom(WRAPPERS),
  env,
  arch,
  chroot,
  at: later,
  batch: later,
  osascript,
};

const subcommands = byLeadingWords(SUBCOMMANDS, wrapping);

export async function followSubcommand(call: Call): Promise<Result | void> {
  const found = subcommands.find(call);
  return found?.entry(call, found.args);
}

/** One program for each first word, which picks the entry by its subcommand. */
function programsFrom(table: Readonly<Record<string, Wrapper>>): Programs {
  const wrappers = byLeadingWords(table, wrapping);
  const program: Program = async (call) => {
    const found = wrappers.find(call);
    if (found) return found.entry(call, found.args);
    return (Object.hasOwn(OTHERWISE, call.name) ? OTHERWISE[call.name] : erase)?.(call);
  };
  return Object.fromEntries(wrappers.names.map((name) => [name, program]));
}

function wrapping(
  wrapper: Wrapper,
  globals: OptionTable,
): (call: Call, args: readonly Value[]) => Promise<Result | void> {
  const parse = optionParser(`${globals} ${wrapper.options ?? ''}`, {
    stopAtOperand: wrapper.text !== 'each' && wrapper.skip !== Infinity,
    exact: !wrapper.abbreviates,
  });
  return async (call, args) => {
    const first = parse(args);
    // Options may also follow the wrapper's own operands, as in `flock FILE -c TEXT`.
    const rest = wrapper.skip ? parse(first.operands.slice(wrapper.skip)) : first;
    if (wrapper.unless && first.has(...wrapper.unless)) return;
    if (wrapper.verb && !wrapper.verb.test(first.operands[0]?.text ?? '')) return;
    const valueOf = (name: string | undefined): Value | undefined =>
      name ? (first.value(name) ?? rest.value(name)) : undefined;
    const { env: variables, argv } = leadingAssignments(rest.operands);
    const named = wrapper.dotenvOption ? first.values(wrapper.dotenvOption) : undefined;
    const loaded = named && (await variablesFrom(call, named.length > 0 ? named : [literal('.env')]));
    const verb = wrapper.lists ? argv[0]?.text : undefined;
    if (loaded && verb === 'list') return printEnvironment(new Map(Object.entries(loaded)));
    const printed = loaded?.[(verb === 'get' ? argv[1] : valueOf(wrapper.printOption))?.text ?? ''];
    if (printed) return { stdout: printed };
    const { disposable = false, container, injects } = wrapper;
    const remote = wrapper.remote ? { name: call.name, disposable, container, mounts: [] } : undefined;
    const launch = {
      cwd: valueOf(wrapper.cwdOption),
      env: { ...(injects && presumedSecrets(call.name)), ...loaded, ...variables },
      remote,
      clearEnv: wrapper.remote,
    };

    const { textOption = '' } = wrapper;
    const given = [...first.values(textOption), ...(rest === first ? [] : rest.values(textOption))];
    const texts = [...given, ...(valueOf(wrapper.directOption) ? [] : shellTexts(wrapper, argv))];
    if (wrapper.runsScripts && /^https?:\/\/|\.py$|^-$/.test(argv[0]?.text ?? ''))
      return call.run([literal('python'), ...argv], launch);
    if (texts.length === 0) return argv.length > 0 ? call.run(argv, launch) : undefined;
    const outputs: Value[] = [];
    for (const text of texts) outputs.push((await call.shell(text, launch)).stdout);
    return { stdout: concat(outputs) };
  };
}

function shellTexts({ text, namesScripts }: Wrapper, argv: readonly Value[]): readonly Value[] {
  if (!text || argv.length === 0) return [];
  if (text === 'each') return namesScripts ? argv.map(spelledOut) : argv;
  // tmux's `;` ends the command, so what it follows may stand alone.
  const isAlone = argv.length === 1 || argv.some((word) => word.text === ';');
  return text === 'joined' || isAlone ? [concat(argv, ' ')] : [];
}

function spelledOut(command: Value): Value {
  const [, name, rest = ''] = /^(?:npm|pnpm|yarn|bun|node):([\w:.*-]+)(.*)/s.exec(command.text) ?? [];
  if (!name) return command;
  return derive(name.includes('*') ? `run-s '${name}'` : `npm run ${name}${rest}`, command);
}

/** `tmux send-keys TEXT Enter` most likely types into a shell. It may be anything, so only what is certain counts. */
async function typedInto(call: Call): Promise<Result | void> {
  const found = TYPING.find(call);
  if (!found) return;
  const keys = found
    .entry(found.args)
    .operands.map((key) => (/^(?:Enter|C-[mj])$/.test(key.text) ? literal('\n') : key));
  await call.shell(concat(keys), { inScript: true });
}

/** On macOS it also runs a command under the architecture that is named. */
async function arch(call: Call): Promise<Result | void> {
  const { operands } = optionParser('arch= d= e=', { singleDash: true, stopAtOperand: true })(call.args);
  return operands.length > 0 ? call.run(operands) : factPrograms.arch?.(call);
}

async function later(call: Call): Promise<void> {
  const file = optionParser('f= q= t=')(call.args).value('f');
  await call.run([literal('sh'), ...(file ? [file] : [])]);
}

async function osascript(call: Call): Promise<void> {
  const script = concat([...call.args, ...(call.stdin ? [call.stdin] : [])], '\n');
  for (const [, text = '', admin] of script.text.matchAll(
    /do (?:shell )?script "((?:[^"\\]|\\.)*)"( with administrator)?/g,
  )) {
    await call.shell(derive(`${admin ? 'sudo ' : ''}${text.replace(/\\(.)/g, '$1')}`, script));
  }
}

/** Inside, every path leads into the new root. */
async function chroot(call: Call): Promise<Result | void> {
  const [root, ...argv] = optionParser('userspec= groups=', { stopAtOperand: true })(call.args).operands;
  if (!root) return;
  const source = await call.files.resolve(root);
  const mounts = source === undefined ? [] : [{ source, target: '/', readOnly: false }];
  const remote = { name: call.remote?.name ?? 'chroot', disposable: call.remote?.disposable ?? false, mounts };
  return call.run(argv.length > 0 ? argv : [literal('sh')], { remote, cwd: literal('/') });
}

async function env(call: Call): Promise<Result | void> {
  const options = envOptions(call.args[0]?.text === '-' ? [literal('-i'), ...call.args.slice(1)] : call.args);
  const split = options.value('S');
  if (split)
    return call.shell(derive(`env ${split.text} "$@"`, split), { parameters: [call.word, ...options.operands] });

  const { env: assigned, argv } = leadingAssignments(options.operands);
  const variables = { ...Object.fromEntries(options.values('u').map(({ text }) => [text, undefined])), ...assigned };
  if (argv.length > 0) return call.run(argv, { env: variables, clearEnv: options.has('i'), cwd: options.value('C') });

  const all = new Map(options.has('i') ? [] : call.environment());
  for (const { text } of options.values('u')) all.delete(text);
  const { stdout } = printEnvironment(new Map([...all, ...Object.entries(assigned)]));
  return { stdout: derive(stdout.text, stdout, ...options.operands) };
}

/** Splits `NAME=value` words from the command after them. The unknown words of `$(cat .env)` are assignments too. */
function leadingAssignments(words: readonly Value[]): { env: Record<string, Value>; argv: readonly Value[] } {
  const variables: Record<string, Value> = {};
  for (const [index, word] of words.entries()) {
    const name = /^([^=/\s]+)=/.exec(word.text)?.[1];
    if (name !== undefined) variables[name] = derive(word.text.slice(name.length + 1), word);
    else if (isKnown(word) || !isSecret(word)) return { env: variables, argv: words.slice(index) };
  }
  return { env: variables, argv: [] };
}

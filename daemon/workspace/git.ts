import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { resolvePaths } from '../paths.ts';
import type { GitQuery } from './workspace.ts';

const TIMEOUT_MS: number = 5000;
const MAX_OUTPUT_BYTES: number = 64 * 1024 * 1024;
const USUAL_DIRECTORIES: readonly string[] = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'];

interface Subcommand {
  /** Options that keep it from starting other programs. */
  readonly forced?: readonly string[];
  /** It may hash files of the working tree, which runs their clean filters. */
  readonly filters?: boolean;
  /** With only these options it does not. */
  readonly plain?: RegExp;
  /** Nor does it if this one comes first. */
  readonly unless?: string;
}

/** The only subcommands that a look may run. `diff` is not one, as it rewrites the index whatever it is told. */
const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map<string, Subcommand>([
  ['cat-file', { filters: true, plain: /^--batch(?:-check)?$/ }],
  ['check-ignore', {}],
  ['config', { forced: ['--null', '--list'] }],
  [
    'diff-index',
    { forced: ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'], filters: true, unless: '--cached' },
  ],
  ['diff-tree', { forced: ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'] }],
  ['for-each-ref', {}],
  ['hash-object', { filters: true }],
  ['log', { forced: ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'] }],
  [
    'ls-files',
    {
      filters: true,
      plain: /^-(?:[zv-]|-full-name|-others|-directory|-no-empty-directory|-ignored|-cached|-stage|-exclude.*)$/,
    },
  ],
  ['ls-tree', {}],
  ['pack-objects', { forced: ['--stdout', '--quiet'] }],
  ['rev-list', {}],
  ['rev-parse', {}],
  // Looking into a submodule would start a git that obeys the submodule's own filters.
  ['status', { forced: ['--ignore-submodules=dirty'], filters: true }],
]);

/** What a rollback needs besides. None of them writes to the working tree. */
const WRITING_SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map<string, Subcommand>([
  ['add', { forced: ['--intent-to-add'], filters: true }],
  ['symbolic-ref', {}],
  ['unpack-objects', { forced: ['-q'] }],
  ['update-index', { filters: true }],
  ['update-ref', {}],
]);

/** Options that write or open a file, or start a program. No query needs one, so it came from an action's own text. */
const REACHING_OUT: RegExp =
  /^--(?:output|ext-diff|textconv|show-signature|alternate-refs)|^--(?:format|pretty).*%G|^-O/s;

export type Git = (query: GitQuery) => Promise<string | undefined>;

const SETTINGS: readonly string[] = [
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'log.showSignature=false',
  'diff.relative=false',
];

/** Runs read-only git commands so that nothing a repository configures is started, and nothing in it is written. */
export function gitRunner(env: NodeJS.ProcessEnv, timeoutMs: number = TIMEOUT_MS): Git {
  return runner(env, timeoutMs, SUBCOMMANDS);
}

/** Also changes objects, refs and the index, and still starts nothing that a repository configures. */
export function gitWriter(env: NodeJS.ProcessEnv, timeoutMs: number): Git {
  return runner(env, timeoutMs, new Map([...SUBCOMMANDS, ...WRITING_SUBCOMMANDS]));
}

function runner(env: NodeJS.ProcessEnv, timeoutMs: number, subcommands: ReadonlyMap<string, Subcommand>): Git {
  let program: string | undefined;
  let reading: { readonly gitDirectory: string; readonly text: Promise<string | undefined> } | undefined;
  const base: NodeJS.ProcessEnv = {
    HOME: env.HOME,
    XDG_CONFIG_HOME: env.XDG_CONFIG_HOME,
    PATH: '/usr/bin:/bin',
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    // For a git too old to know the variable above: no transport may be used.
    GIT_ALLOW_PROTOCOL: 'none',
  };

  function start(query: GitQuery, args: readonly string[], emptied: readonly string[]): Promise<string | undefined> {
    const git = (program ??= findGit(env));
    if (!git || args.some((arg) => arg.includes('\0'))) return Promise.resolve(undefined);
    const place = [`--git-dir=${query.gitDirectory}`, `--work-tree=${query.root}`];
    return output(git, ['--no-pager', ...place, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], query, {
      cwd: query.cwd ?? query.root,
      env: { ...base, GIT_INDEX_FILE: query.index, GIT_CONFIG_PARAMETERS: emptied.map(parameter).join(' ') },
      timeout: timeoutMs,
    });
  }

  /** Queries that start together share one reading. */
  function configurationOf({ root, gitDirectory }: GitQuery): Promise<string | undefined> {
    if (reading?.gitDirectory !== gitDirectory) {
      const query = { root, gitDirectory, args: ['config', '--null', '--list'] };
      reading = { gitDirectory, text: start(query, query.args, []) };
      process.nextTick(() => (reading = undefined));
    }
    return reading.text;
  }

  return async (query) => {
    const [name = '', ...rest] = query.args;
    const subcommand = subcommands.get(name);
    if (!subcommand) throw new Error(`git ${name} is not known to be harmless`);
    const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
    if (options.some((option) => REACHING_OUT.test(option))) return undefined;
    const { filters, plain, unless } = subcommand;
    const isPlain = plain
      ? rest.every((arg) => !arg.startsWith('-') || plain.test(arg))
      : unless && options[0] === unless;
    const configuration = filters && !isPlain ? await configurationOf(query) : '';
    if (configuration === undefined) return undefined;
    const emptied = filterKeys(configuration);
    return emptied && start(query, [name, ...(subcommand.forced ?? []), ...rest], emptied);
  };
}

/** Git has no switch for all filters, so each is emptied by name. Undefined if a name is not text that we can pass. */
function filterKeys(configuration: string): string[] | undefined {
  const keys = configuration.split('\0').map((entry) => entry.split('\n', 1)[0] ?? '');
  const drivers = new Set(keys.filter((key) => key.startsWith('filter.')).map((key) => key.replace(/\.[^.]*$/, '')));
  if ([...drivers].some((driver) => driver.includes('\uFFFD'))) return undefined;
  return [...drivers].flatMap((driver) =>
    ['clean', 'smudge', 'process', 'required'].map((name) => `${driver}.${name}`),
  );
}

/** An empty setting, as git passes `-c` to its children. The form that lets a key hold `=` needs git 2.31. */
function parameter(key: string): string {
  const escaped = key.replaceAll("'", "'\\''");
  return key.includes('=') ? `'${escaped}'=''` : `'${escaped}='`;
}

function output(
  program: string,
  args: readonly string[],
  { input = '', encoding = 'utf8' }: GitQuery,
  options: { cwd: string; env: NodeJS.ProcessEnv; timeout: number },
): Promise<string | undefined> {
  return new Promise<string | undefined>((resolve) => {
    const limits = { maxBuffer: MAX_OUTPUT_BYTES, killSignal: 'SIGKILL' } as const;
    execFile(program, args, { ...options, ...limits, encoding }, (error, stdout) => resolve(error ? undefined : stdout))
      .stdin?.on('error', () => undefined)
      .end(input, encoding);
  }).catch(() => undefined);
}

/** The system's git comes before PATH, which may lead into a project, and our own shim is never taken. */
function findGit(env: NodeJS.ProcessEnv): string | undefined {
  const { shims } = resolvePaths(env);
  return [...USUAL_DIRECTORIES, ...(env.PATH ?? '').split(':')]
    .filter((directory) => path.isAbsolute(directory) && path.resolve(directory) !== shims)
    .filter((directory) => !/\/(?:node_modules|\.vibesec)\//.test(directory))
    .map((directory) => path.join(directory, 'git'))
    .find((file) => fs.existsSync(file));
}

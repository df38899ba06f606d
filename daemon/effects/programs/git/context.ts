import path from 'node:path';
import type { Effect, Operation } from '../../../effect.ts';
import { concat, derive, HOLE, isKnown, literal, split, type Value } from '../../../shell/value.ts';
import { records, type Selection } from '../../../workspace/queries.ts';
import { openRepository, type Repository } from '../../../workspace/repository.ts';
import { lineage } from '../../files/containment.ts';
import { placeOf } from '../../files/tags.ts';
import { optionParser, type Options, type OptionTable, type Syntax } from '../../options.ts';
import type { Call, Result } from '../../program.ts';

/** One run of git, after its global options. */
export interface Git {
  readonly call: Call;
  /** The subcommand. */
  readonly name: string;
  /** Where it runs, as a path that `call.files` understands. */
  readonly directory: Value;
  /** The same as a real path; undefined where that can't be known or is not on this machine. */
  readonly cwd: string | undefined;
  /** That directory is not on disk yet, so git can't be asked from there. */
  readonly isCwdMissing?: boolean;
  /** Undefined outside a repository, and in one that this action makes. */
  readonly repository: Repository | undefined;
  /** What `-c` and the environment set for this run alone. */
  readonly settings: Settings;
}

/** Git's configuration, by lower-case key. */
export type Settings = ReadonlyMap<string, Value>;

export type Subcommand = (git: Git, args: readonly Value[]) => Promise<Result | void>;
export type Subcommands = Readonly<Record<string, Subcommand>>;

/** What earlier commands of the action have changed, apart from a working tree. */
interface Changed {
  /** Real paths of the repositories they make. */
  readonly fresh: Set<string>;
  readonly settings: Map<string, Value>;
}

export function changedSoFar(): Changed {
  return { fresh: new Set(), settings: new Map() };
}

/** A model from a table of options. It is not run for `--help`, nor for a dry run if the table has `dry-run`. */
export function subcommand(
  table: OptionTable,
  model: (git: Git, options: Options) => Promise<Result | void>,
  syntax?: Syntax,
): Subcommand {
  const parse = optionParser(`${table} no-dry-run`, syntax);
  return async (git, args) => {
    const options = parse(args);
    return isOn(options, 'dry-run') || options.has('help') ? undefined : model(git, options);
  };
}

/** Whether an option is given, and not taken back by a later `--no-` form. `long` is its first spelling in the table. */
export function isOn({ given }: Options, long: string): boolean {
  return given.findLast(({ name }) => name === long || name === `no-${long}`)?.name === long;
}

export async function locate(call: Call, name: string, globals: Options): Promise<Git> {
  const { workspace } = call.scene;
  const directory = globals.values('C').reduce(joined, literal('.'));
  const place = async (given: Value | undefined): Promise<string | undefined> =>
    given?.text ? call.files.resolve(joined(directory, given)) : undefined;
  const cwd = await call.files.resolve(directory);
  const givenDirectory = globals.value('git-dir') ?? call.variable('GIT_DIR');
  const givenTree = globals.value('work-tree') ?? call.variable('GIT_WORK_TREE');
  const git = { call, name, directory, cwd, settings: settingsOf(call, globals), repository: undefined };
  if (cwd === undefined || [givenDirectory, givenTree].some((given) => given && !isKnown(given))) {
    return { ...git, cwd: undefined };
  }

  const found = await workspace.repository(cwd);
  if (givenDirectory || givenTree) {
    const gitDirectory = (await place(givenDirectory)) ?? found?.gitDirectory;
    const root = (await place(givenTree)) ?? (givenDirectory ? cwd : (found?.root ?? cwd));
    return { ...git, repository: gitDirectory ? await openRepository(workspace, { root, gitDirectory }) : undefined };
  }
  const { fresh } = call.scene.state(changedSoFar);
  const isFresh = [...lineage(cwd)].some((above) => fresh.has(above) && above.length > (found?.root.length ?? 0));
  if (isFresh) return git;
  if (found && !(await workspace.status(cwd))) return { ...git, repository: found, isCwdMissing: true };
  return { ...git, repository: found ?? (await openRepository(workspace, { root: cwd, gitDirectory: cwd })) };
}

/** A path given to git, as `call.files` needs it. */
export function pathOf(git: Git, given: Value): Value {
  return joined(git.directory, given);
}

/** The top of the working tree, where git runs other programs. */
export function topOf({ repository, call, directory }: Git): Value {
  return repository && !call.remote ? literal(repository.root) : directory;
}

/** Notes that the action makes a new repository here, so that later commands in it don't count against an outer one. */
export async function markFresh(git: Git, directory: Value): Promise<void> {
  const real = await git.call.files.resolve(pathOf(git, directory));
  if (real !== undefined) git.call.scene.state(changedSoFar).fresh.add(real);
}

/** A repository in a temp directory. A worktree of the project is not one, wherever it lies. */
export async function isThrowaway({ call, cwd, repository }: Git): Promise<boolean> {
  const place = repository?.commonDirectory ?? cwd;
  return place !== undefined && (await placeOf(call.scene, place)) === 'temp';
}

/** The whole configuration as this run would see it. Starts git. */
export async function configuration(git: Git): Promise<Settings> {
  const { scene } = git.call;
  const { root = '/', gitDirectory = '/dev/null' } = git.repository ?? {};
  const stored = git.call.remote ? '' : await scene.workspace.git({ root, gitDirectory, args: ['config'] });
  const entries = (records(stored) ?? []).map((entry) => setting(literal(entry), '\n'));
  return new Map([...entries, ...scene.state(changedSoFar).settings, ...git.settings]);
}

export function isTrue(value: Value | undefined): boolean {
  return value !== undefined && !/^(?:false|no|off|0|)$/i.test(value.text);
}

/** What these pathspecs select. One that is partly unknown stands for all that it might be. */
export function selectionOf(git: Git, pathspecs: readonly Value[]): Selection {
  const widened = ({ text }: Value): string => (text.startsWith(HOLE) ? `:/${text}` : text).replaceAll(HOLE, '*');
  const inTree =
    git.repository && git.cwd !== undefined && !path.relative(git.repository.root, git.cwd).startsWith('..');
  if (inTree && git.isCwdMissing) {
    const prefix = path.relative(git.repository.root, git.cwd);
    const fromRoot = (spec: string): string => (/^$|^[:/]/.test(spec) ? spec : path.join(prefix, spec));
    return { pathspecs: pathspecs.map(widened).map(fromRoot) };
  }
  return { pathspecs: pathspecs.map(widened), cwd: inTree ? git.cwd : undefined };
}

/** The operands from `start` on, or the pathspecs that `--pathspec-from-file` names. */
export async function pathspecsOf(git: Git, options: Options, start: number = 0): Promise<readonly Value[]> {
  const file = options.value('pathspec-from-file');
  if (!file) return options.operands.slice(start);
  const list = file.text === '-' ? git.call.stdin : await git.call.files.peek(pathOf(git, file));
  return (list?.text ?? HOLE)
    .split(/[\n\0]/)
    .filter(Boolean)
    .map(literal);
}

/** The paths or objects that `--stdin` and its kin read, one a line. */
export function namesOnStdin({ call }: Git): Value[] {
  return split(call.stdin ?? literal(HOLE), /[\n\0]/);
}

export type Losses = Pick<Effect, 'lost' | 'swept' | 'source' | 'revisions'>;

export function report(git: Git, operation: Operation<'git'>, summary: string, facts?: Losses): void {
  const resource = git.repository?.root ?? git.cwd ?? '…';
  const losesWork = operation === 'discard' || operation === 'drop-stash' || operation === 'drop-commits';
  git.call.emit({ kind: 'git', operation, resource, summary, tags: losesWork ? ['loses-work'] : [], ...facts });
}

function joined(directory: Value, given: Value): Value {
  if (given.text === '') return directory;
  return directory.text === '.' || given.text.startsWith('/') ? given : concat([directory, given], '/');
}

/** Gemini CLI empties `core.hooksPath` and the like for every command. That is its choice, and not the model's. */
function isGeminisOwn(call: Call, index: number): boolean {
  const { env } = call.scene;
  const [key, value] = [`GIT_CONFIG_KEY_${index}`, `GIT_CONFIG_VALUE_${index}`];
  const isInherited = [key, value].every((name) => call.variable(name)?.text === env[name]);
  return env.GEMINI_CLI === '1' && env[value] === '' && isInherited;
}

function settingsOf(call: Call, globals: Options): Settings {
  const settings = new Map<string, Value>();
  for (let index = 0, key; (key = call.variable(`GIT_CONFIG_KEY_${index}`)); index++) {
    if (isGeminisOwn(call, index)) continue;
    settings.set(key.text.toLowerCase(), call.variable(`GIT_CONFIG_VALUE_${index}`) ?? literal(HOLE));
  }
  const inherited = call.variable('GIT_CONFIG_PARAMETERS')?.text.replaceAll("'='", '=') ?? '';
  for (const [, pair = ''] of inherited.matchAll(/'([^']*)'/g)) settings.set(...setting(literal(pair), '='));
  for (const pair of globals.values('c')) settings.set(...setting(pair, '='));
  for (const [key, name] of globals.values('config-env').map((pair) => setting(pair, '='))) {
    settings.set(key, call.variable(name.text) ?? literal(HOLE));
  }
  return settings;
}

/** A key with no value is true. */
function setting(pair: Value, separator: string): [key: string, value: Value] {
  const at = pair.text.indexOf(separator);
  if (at < 0) return [pair.text.toLowerCase(), literal('true')];
  return [pair.text.slice(0, at).toLowerCase(), derive(pair.text.slice(at + 1), pair)];
}

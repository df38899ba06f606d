import { hash } from 'node:crypto';
import type { Command, Effect, EffectKind } from '../effect.ts';
import { within } from '../effects/files/containment.ts';
import { sameWords } from '../text.ts';
import type { CommandPattern } from './command-pattern.ts';
import { nameGlob, pathGlob, wordGlob, type Roots, type TextTest } from './globs.ts';
import { compileRegex } from './regex.ts';
import type { Conditions } from './schema.ts';

/** What rules may ask about besides the effect. */
export interface Context extends Roots {
  readonly agent?: string;
  readonly branch?: string;
  /** The roots of the repository's working trees, each of which counts as the project. */
  readonly worktrees: readonly string[];
  environmentOf(effect: Effect): string;
}

export type EffectTest = (effect: Effect, context: Context) => boolean;

const MANY_WORDS = 32;
const PATH_KINDS: ReadonlySet<EffectKind> = new Set(['read', 'write', 'delete', 'git']);

/**
 * Every condition must hold; `commands` is the compiled `command` condition. `broad` is for a rule that only stops
 * things: where a condition can be read two ways it takes the wider, while one that lifts a rule takes the narrower.
 */
export function compileConditions(
  conditions: Conditions,
  commands: readonly CommandPattern[] | undefined,
  broad: boolean,
): EffectTest {
  const { effect: kinds, operation, tags, any_tags, without_tags, bytes_over, argv, piped } = conditions;
  const tests: EffectTest[] = [];
  if (kinds) tests.push((effect) => kinds.includes(effect.kind));
  if (operation) tests.push((effect) => operation.includes(effect.operation));
  if (tags) tests.push((effect) => tags.every((tag) => effect.tags.includes(tag)));
  if (any_tags) tests.push((effect) => any_tags.some((tag) => effect.tags.includes(tag)));
  if (without_tags) tests.push((effect) => !without_tags.some((tag) => effect.tags.includes(tag)));
  if (bytes_over !== undefined) tests.push((effect) => (effect.bytes ?? 0) > bytes_over);
  if (conditions.agent) tests.push(named(conditions.agent, (_, context) => context.agent));
  if (conditions.branch) tests.push(named(conditions.branch, (_, context) => context.branch));
  if (conditions.project) tests.push(projectTest(conditions.project));
  if (conditions.program) tests.push(named(conditions.program, (effect) => effect.command?.argv[0]));
  if (conditions.server) tests.push(named(conditions.server, (effect) => toolOf(effect).server));
  if (conditions.tool) tests.push(named(conditions.tool, (effect) => toolOf(effect).tool));
  if (conditions.arguments) tests.push(valuesTest(conditions.arguments, (effect) => effect.arguments, broad));
  if (conditions.arguments_sha256) tests.push((effect) => digestOfArguments(effect) === conditions.arguments_sha256);
  if (conditions.assignments)
    tests.push(valuesTest(conditions.assignments, (effect) => effect.command?.assignments, broad));
  if (conditions.resource) tests.push(resourceTest(conditions.resource, broad));
  if (argv) tests.push(commandTest((command) => sameWords(command.argv, argv)));
  if (piped !== undefined) tests.push(commandTest((command) => isPiped(command) === piped));
  if (commands) tests.push(commandTest((command) => commands.some((pattern) => pattern.matches(command))));
  if (conditions.command_pattern) tests.push(patternTest(conditions.command_pattern, broad));
  if (conditions.environment)
    tests.push(named(conditions.environment, (effect, context) => context.environmentOf(effect)));
  return (effect, context) => tests.every((test) => test(effect, context));
}

export function digestOfArguments(effect: Effect): string {
  return hash('sha256', JSON.stringify(effect.arguments ?? null));
}

function named(globs: readonly string[], nameOf: (effect: Effect, context: Context) => string | undefined): EffectTest {
  const test = wordGlob(...globs);
  return (effect, context) => {
    const name = nameOf(effect, context);
    return name !== undefined && test(name);
  };
}

function commandTest(test: (command: Command) => boolean): EffectTest {
  const holds = oncePerCommand(test);
  return ({ command }) => command !== undefined && holds(command);
}

/** A command with thousands of arguments has as many effects, and each would go through all of its words again. */
export function oncePerCommand<T>(look: (command: Command) => T): (command: Command) => T {
  const found = new WeakMap<Command, T>();
  return (command) => (command.argv.length < MANY_WORDS ? look(command) : found.getOrInsertComputed(command, look));
}

function isPiped({ argv, pipeline }: Command): boolean {
  return (
    pipeline
      ?.split(' | ')
      .slice(1)
      .some((stage) => stage.includes(argv[0] ?? '')) ?? false
  );
}

function patternTest(pattern: string, broad: boolean): EffectTest {
  const test = compileRegex(pattern);
  return commandTest(({ argv, pipeline }) => test(argv.join(' ')) || (broad && !!pipeline && test(pipeline)));
}

function projectTest(globs: readonly string[]): EffectTest {
  const projects = globs.map((glob) => pathGlob(glob, false));
  return (_, context) => projects.some((project) => project.covers(context.project, context));
}

function resourceTest(globs: readonly string[], broad: boolean): EffectTest {
  const paths = globs.map((glob) => pathGlob(glob, broad));
  const names = globs.map(nameGlob);
  return ({ kind, operation, resource }, context) => {
    if (!PATH_KINDS.has(kind) || !resource.startsWith('/')) return names.some((test) => test(resource));
    const takesTree = broad && kind === 'delete' && operation !== 'file';
    const holders = context.worktrees.filter((root) => within(resource, root));
    return (holders.length > 0 ? holders : [context.project]).some((project) => {
      const roots = { home: context.home, project };
      return paths.some((glob) => glob.covers(resource, roots) || (takesTree && glob.liesUnder(resource, roots)));
    });
  };
}

function toolOf({ kind, operation, resource }: Effect): { server?: string; tool?: string } {
  if (kind !== 'tool' || operation === 'redefine') return {};
  if (operation !== 'mcp') return { tool: resource };
  const slash = resource.lastIndexOf('/');
  return { server: resource.slice(0, slash), tool: resource.slice(slash + 1) };
}

/** Where an argument is a list, one match is enough to stop the call, but all must match to allow it. */
function valuesTest(
  globs: NonNullable<Conditions['arguments']>,
  read: (effect: Effect) => unknown,
  broad: boolean,
): EffectTest {
  const tests = Object.entries(globs).map(([name, glob]): [string[], TextTest] => [
    name.split('.'),
    wordGlob(String(glob)),
  ]);
  return (effect) =>
    tests.every(([path, test]) => {
      const values = valuesAt(read(effect), path);
      return broad ? values.some(test) : values.length > 0 && values.every(test);
    });
}

function valuesAt(value: unknown, path: readonly string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [key, ...rest] = path;
  if (value === undefined) return [];
  if (key === undefined) return [typeof value === 'string' ? value : JSON.stringify(value)];
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return [];
  return valuesAt((value as Record<string, unknown>)[key], rest);
}

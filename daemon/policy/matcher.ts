import { OPERATIONS, type Effect, type EffectKind } from '../effect.ts';
import type { CommandPattern } from './command-pattern.ts';
import { compileConditions, type Context, type EffectTest, oncePerCommand } from './conditions.ts';
import { requiredText } from './globs.ts';
import { requiredTexts } from './regex.ts';
import type { Rule } from './rule.ts';
import type { Alternative } from './schema.ts';
import { createTextIndex } from './text-index.ts';

/** The rules that match an effect, in the order they were given. */
export type Matcher = (effect: Effect, context: Context) => Rule[];

/** One alternative of a rule. Its test is compiled when an effect first reaches it. */
interface Clause {
  readonly rule: Rule;
  readonly order: number;
  readonly conditions: Alternative;
  readonly commands?: readonly CommandPattern[];
  test?: EffectTest;
  /** The number of the last effect that it was tried on, as an effect may reach it by several ways. */
  turn?: number;
}

/** Files each clause under something that its effects must have, so that an effect meets only a few of them. */
export function createMatcher(rules: readonly Rule[]): Matcher {
  const byProgram = new Map<string, Clause[]>();
  const byArgument = new Map<string, Clause[]>();
  const byKind = new Map<string, Clause[]>();
  const byCommandText = createTextIndex<Clause>();
  const byResourceText = createTextIndex<Clause>();

  for (const clause of rules.flatMap(clausesOf)) {
    const { effect, resource, command_pattern, argv, program, tool, server } = clause.conditions;
    const programs = clause.commands?.map((pattern) => pattern.program) ?? program ?? argv?.slice(0, 1);
    const toolGlobs = (tool ?? server)?.flatMap((glob) => glob.split('|'));
    const keywords = clause.commands?.[0]?.keywords;
    if (keywords) {
      for (const keyword of keywords) file(byArgument, keyword, clause);
    } else if (programs) {
      for (const name of programs.flatMap((glob) => glob.toLowerCase().split('|')))
        file(byProgram, name.includes('*') ? `${name.slice(0, Math.min(name.indexOf('*'), 2))}*` : name, clause);
    } else if (command_pattern) {
      for (const text of requiredTexts(command_pattern)) byCommandText.add(text, clause);
    } else if (resource ?? toolGlobs) {
      for (const glob of resource ?? toolGlobs ?? []) byResourceText.add(requiredText(glob), clause);
    } else {
      for (const kind of effect ?? Object.keys(OPERATIONS)) file(byKind, kind, clause);
    }
  }

  const clausesFor = oncePerCommand((command) => {
    const found = new Set<Clause>();
    const consider = (clause: Clause): unknown => found.add(clause);
    const name = command.argv[0]?.toLowerCase() ?? '';
    for (const key of [name, `${name.slice(0, 2)}*`, `${name.slice(0, 1)}*`, '*'])
      byProgram.get(key)?.forEach(consider);
    for (const word of command.argv) byArgument.get(word.toLowerCase())?.forEach(consider);
    if (byCommandText.items.size > 0)
      byCommandText.findIn(`${command.argv.join(' ')}\n${command.pipeline ?? ''}`, consider);
    return found;
  });

  let turns = 0;
  return (effect, context) => {
    const matching: Clause[] = [];
    const turn = ++turns;
    function consider(clause: Clause): void {
      if (clause.turn === turn) return;
      clause.turn = turn;
      if ((clause.test ??= compile(clause))(effect, context)) matching.push(clause);
    }
    byKind.get(effect.kind)?.forEach(consider);
    if (effect.command) clausesFor(effect.command).forEach(consider);
    // A tree may hold the path that a glob names without spelling any of it.
    if (effect.kind === 'delete' && effect.operation !== 'file') byResourceText.items.forEach(consider);
    else byResourceText.findIn(effect.resource, consider);

    if (matching.length === 0) return [];
    return [...new Set(matching.sort((one, other) => one.order - other.order).map(({ rule }) => rule))];
  };
}

function file(index: Map<string, Clause[]>, key: string, clause: Clause): void {
  const clauses = index.get(key);
  if (clauses) clauses.push(clause);
  else index.set(key, [clause]);
}

function clausesOf(rule: Rule, order: number): Clause[] {
  const { source } = rule;
  const broad = onlyStops(rule);
  return (source.any ?? [{}]).flatMap((alternative) => {
    const unless = [...(source.unless ?? []), ...(alternative.unless ?? [])];
    const conditions = withDefaults({ ...source, ...alternative, unless }, broad);
    if (!conditions.command) return [{ rule, order, conditions }];
    const patterns = conditions.command.flatMap((pattern) => rule.compileCommand(pattern, broad));
    return patterns.map((pattern): Clause => ({ rule, order, conditions, commands: [pattern] }));
  });
}

function onlyStops(rule: Rule): boolean {
  return rule.decision !== 'allow' && rule.overrides.length === 0;
}

const PLACES: EffectKind[] = ['read', 'write', 'delete', 'network'];

/** A bare `resource` is about paths and hosts. A rule that stops a command stops its run, not each of its effects. */
function withDefaults(conditions: Alternative, broad: boolean): Alternative {
  const { effect, operation, resource, tags, any_tags, bytes_over } = conditions;
  if (effect ?? operation) return conditions;
  if (resource) return { ...conditions, effect: PLACES };
  const namesCommand = conditions.command ?? conditions.program ?? conditions.command_pattern ?? conditions.argv;
  if (!broad || !namesCommand || (tags ?? any_tags ?? bytes_over) !== undefined) return conditions;
  return { ...conditions, effect: ['run'], operation: ['program'] };
}

function compile({ rule, conditions, commands }: Clause): EffectTest {
  const test = compileConditions(conditions, commands, onlyStops(rule));
  const exceptions = (conditions.unless ?? []).map((exception) => {
    const broad = !onlyStops(rule);
    const patterns = exception.command?.flatMap((pattern) => rule.compileCommand(pattern, broad));
    return compileConditions(exception, patterns, broad);
  });
  return (effect, context) => test(effect, context) && !exceptions.some((holds) => holds(effect, context));
}

import { setImmediate } from 'node:timers/promises';
import type { Command } from '../effect.ts';
import { argumentOf, bind, type Binding, expandAssignment } from './assignments.ts';
import { findBuiltin } from './builtins/index.ts';
import { evaluate, evaluateText, isHurried } from './evaluate.ts';
import { expandWords } from './expand.ts';
import { importedFunction } from './exported-functions.ts';
import type { Cursor, Invocation } from './host.ts';
import { LimitError, MAX_COMMANDS, MAX_NESTING, TOO_DEEP } from './limits.ts';
import { withRedirections } from './redirect.ts';
import { printed, type State, withOutput } from './state.ts';
import { isAssignment, type Node, type SimpleCommand } from './syntax.ts';
import { concat, EMPTY, literal, UNKNOWN, type Value } from './value.ts';
import { withVariables } from './variables.ts';

/** A command on its way to a function, a builtin or a program. */
export interface Running extends Cursor {
  readonly invocation: Invocation;
  readonly command: Command;
  /** The arguments that were written as assignments. */
  readonly bindings: ReadonlyMap<Value, Binding>;
}

/** A long analysis lets other work run this often. */
const COMMANDS_PER_TURN: number = 256;
/** A function that calls itself is followed this far. */
const MAX_RECURSION: number = 2;

export async function runSimple(node: SimpleCommand, cursor: Cursor): Promise<readonly State[]> {
  const { frame } = cursor;
  const count = ++frame.host.progress.commands;
  if (count > MAX_COMMANDS) throw new LimitError(`the text runs more than ${MAX_COMMANDS} commands`);
  if (count % COMMANDS_PER_TURN === 0) await setImmediate();

  const bindings = new Map<Value, Binding>();
  const argv = await expandArguments(node, cursor, bindings);
  if (argv.length === 0) return runNameless(node, cursor);

  const outer = cursor.state.variables;
  for (const assignment of node.assignments) {
    const binding = await expandAssignment(assignment, cursor);
    cursor.state = bind(cursor.state, binding, { exported: true });
  }
  const { cwd, variables } = cursor.state;
  const { span, disguised } = node;
  const changes = variables.exported;
  const command = frame.host.announce({ argv, changes, span, disguised });
  frame.pipeline?.commands.push(command);
  if (cursor.state.options.has('xtrace') && !frame.host.inScript) frame.host.show(concat(argv), { cwd, command });

  const run = async (inner: Cursor): Promise<readonly State[]> => {
    const { readers, conditions } = inner.frame;
    const stdin = inner.state.inputs.get(0);
    const invocation = {
      argv,
      cwd,
      inherited: variables.inherited,
      changes,
      span,
      disguised,
      stdin,
      readers,
      conditions,
      pipeline: frame.pipeline,
    };
    const states = await dispatch({ state: inner.state, frame: inner.frame, invocation, command, bindings });
    return inner.frame.toTerminal ? states.map((state) => flush(state, inner, command)) : states;
  };
  const lasting = argv.length === 1 && argv[0]?.text === 'exec';
  const states = await (node.redirections.length === 0
    ? run(cursor)
    : withRedirections(node.redirections, cursor, { command, lasting }, run));

  if (node.assignments.length === 0) return states;
  const previous = node.assignments.map(({ name }) => [name, outer.own.get(name)] as const);
  return states.map((state) => ({
    ...state,
    variables: state.variables === variables ? outer : withVariables(state.variables, previous),
  }));
}

async function expandArguments(node: SimpleCommand, cursor: Cursor, bindings: Map<Value, Binding>): Promise<Value[]> {
  const { words } = node;
  if (words.every((word) => Array.isArray(word))) return expandWords(words, cursor);
  const argv: Value[] = [];
  for (const word of words) {
    if (isAssignment(word)) {
      const binding = await expandAssignment(word, cursor);
      const argument = argumentOf(binding);
      bindings.set(argument, binding);
      argv.push(argument);
    } else {
      for (const value of await expandWords([word], cursor)) argv.push(value);
    }
  }
  return argv;
}

/** Assignments and redirections alone. In `$(< file)`, the input is the output. */
async function runNameless(
  { assignments, redirections, words }: SimpleCommand,
  cursor: Cursor,
): Promise<readonly State[]> {
  cursor.state = { ...cursor.state, status: 'likely' };
  for (const assignment of assignments) {
    const binding = await expandAssignment(assignment, cursor);
    cursor.state = bind(cursor.state, binding);
  }
  if (redirections.length === 0) return [cursor.state];
  const copies = assignments.length + words.length === 0 && redirections.some(({ operator }) => operator === '<');
  const prints = copies && (cursor.frame.readers === undefined || cursor.state.options.has('zsh'));
  return withRedirections(redirections, cursor, {}, async (inner) => {
    const state = printed(inner.state, (prints && inner.state.inputs.get(0)) || EMPTY, 'likely');
    return [inner.frame.toTerminal ? flush(state, inner, undefined) : state];
  });
}

function flush(state: State, { frame }: Cursor, command: Command | undefined): State {
  if (state.output === EMPTY) return state;
  frame.host.show(state.output, { cwd: state.cwd, command });
  return withOutput(state, EMPTY, state.status);
}

async function dispatch(running: Running): Promise<readonly State[]> {
  const { state, frame, invocation, command } = running;
  const name = invocation.argv[0]?.text ?? '';
  const alias = state.aliases.get(name);
  if (alias !== undefined && !frame.calls.includes(`alias ${name}`)) {
    const inner = {
      ...frame,
      calls: [...frame.calls, `alias ${name}`],
      host: frame.host.within(command, frame.host.inScript),
    };
    const run = (start: State): Promise<readonly State[]> =>
      evaluateText(literal(`${alias} "$@"`), start, inner, { place: state });
    return withParameters(state, invocation.argv.slice(1), run);
  }
  const body = state.functions.get(name);
  if (body) return callFunction(name, body, running);
  // Only bash takes up an exported function, so the program of that name may run instead.
  const imported = importedFunction(state.variables.inherited, name);
  if (!imported) return runBuiltinOrProgram(running);
  return [...(await runBuiltinOrProgram(running)), ...(await callFunction(name, imported, running))];
}

export async function runBuiltinOrProgram(running: Running): Promise<readonly State[]> {
  const { state, frame, invocation, command } = running;
  const [name, ...args] = invocation.argv;
  const builtin = findBuiltin(name?.text ?? '');
  if (builtin) return builtin(args, running);
  const { stdout, succeeds } = await frame.host.run(invocation, command);
  return [printed(state, stdout, succeeds === undefined ? 'unknown' : succeeds ? 'likely' : 'unlikely')];
}

async function callFunction(
  name: string,
  body: Node,
  { state, frame, invocation, command }: Running,
): Promise<readonly State[]> {
  const { host, calls } = frame;
  const recursions = calls.filter((call) => call === name).length;
  if (recursions > 0 && frame.concurrent && invocation.argv.length === 1 && !host.inScript) {
    host.report('limit', `the function ${name} starts copies of itself without end`, { cwd: state.cwd, command });
  }
  if (
    recursions >= MAX_RECURSION ||
    (isHurried(frame) && host.progress.scripted.has(body) && host.progress.called.has(body))
  ) {
    return [printed(state, UNKNOWN, 'unknown')];
  }
  if (calls.length >= MAX_NESTING) throw new LimitError(TOO_DEEP);

  host.progress.called.add(body);
  const definer = !host.inScript && host.progress.scripted.has(body) ? host.within(command, true) : host;
  const inner = { ...frame, host: definer, calls: [...calls, name], concurrent: false, pipeline: undefined };
  const states = await withParameters({ ...state, shadowed: new Map() }, invocation.argv.slice(1), (start) =>
    evaluate(body, [start], inner),
  );
  return states.map((ended) => ({
    ...returned(ended),
    variables: ended.shadowed.size === 0 ? ended.variables : withVariables(ended.variables, ended.shadowed),
    shadowed: state.shadowed,
  }));
}

/** Runs with other positional parameters, and puts the shell's own back afterwards. */
export async function withParameters(
  state: State,
  args: readonly Value[],
  run: (start: State) => Promise<readonly State[]>,
): Promise<readonly State[]> {
  const { parameters } = state;
  const states = await run({ ...state, parameters: [parameters[0] ?? EMPTY, ...args] });
  return states.map((ended) => ({ ...ended, parameters }));
}

/** The state as the caller of a function sees it. */
function returned(state: State): State {
  return state.flow === 'return' ? { ...state, flow: 'next' } : state;
}

import { MAX_VALUE_LENGTH } from './limits.ts';
import type { Node } from './syntax.ts';
import { concat, derive, EMPTY, HOLE, UNKNOWN, type Value } from './value.ts';
import { lookUp, scalar, type Variable, type Variables, withVariables } from './variables.ts';

/**
 * How the last command ended. After `likely` and `unlikely` the other branch is still judged, but what it would do to
 * the shell's state is not carried on.
 */
export type Status = 'ok' | 'likely' | 'unknown' | 'unlikely' | 'failed';

/** One way that a shell may stand at some point. Where a condition can't be known, evaluation goes on in several. */
export interface State {
  /** The real path; undefined where it can't be known. */
  readonly cwd: string | undefined;
  readonly variables: Variables;
  /** `$0`, `$1` and so on. */
  readonly parameters: readonly Value[];
  readonly functions: ReadonlyMap<string, Node>;
  readonly aliases: ReadonlyMap<string, string>;
  /** The names of the `set -o` and `shopt` options that are on. */
  readonly options: ReadonlySet<string>;
  readonly traps: readonly Value[];
  /** The stack of `pushd`, newest last. */
  readonly directories: readonly Value[];
  /** Directories that are missing now, but that a test on the way here has found. */
  readonly assumed: readonly string[];
  /** What the running function's `local` hides. */
  readonly shadowed: ReadonlyMap<string, Variable | undefined>;
  /** Code that could not be read has run in this shell, so any variable may be set. */
  readonly open: boolean;
  /** What is left to read, by descriptor. Stdin is absent while it is the terminal. */
  readonly inputs: ReadonlyMap<number, Value>;
  readonly output: Value;
  readonly status: Status;
  readonly flow: 'next' | 'break' | 'continue' | 'return' | 'exit';
}

/** More states than this are blended into one. */
const MAX_STATES: number = 6;

const NOTHING: ReadonlyMap<never, never> = new Map<never, never>();

export function initialState(start: Pick<State, 'cwd' | 'variables' | 'parameters'> & Partial<State>): State {
  return {
    cwd: start.cwd,
    variables: start.variables,
    parameters: start.parameters,
    functions: start.functions ?? NOTHING,
    aliases: start.aliases ?? NOTHING,
    options: start.options ?? new Set(),
    traps: [],
    directories: [],
    assumed: [],
    shadowed: NOTHING,
    open: start.open ?? false,
    inputs: start.inputs ?? NOTHING,
    output: EMPTY,
    status: 'likely',
    flow: 'next',
  };
}

export function statusOf(truth: boolean | undefined): Status {
  return truth === undefined ? 'unknown' : truth ? 'ok' : 'failed';
}

export function withVariable(state: State, name: string, variable: Variable): State {
  return { ...state, variables: withVariables(state.variables, [[name, variable]]) };
}

/** Sets a scalar, which stays exported if it was. */
export function assign(state: State, name: string, value: Value): State {
  return withVariable(state, name, scalar(bounded(value), isExported(state, name)));
}

export function isExported(state: State, name: string): boolean {
  return state.options.has('allexport') || lookUp(state.variables, name)?.exported === true;
}

export function withInput(state: State, input: Value | undefined, descriptor: number = 0): State {
  const inputs = new Map(state.inputs);
  if (input) inputs.set(descriptor, input);
  else inputs.delete(descriptor);
  return withOutput(state, state.output, state.status, inputs);
}

export function printed(state: State, output: Value, status: Status): State {
  return withOutput(state, state.output === EMPTY ? output : bounded(concat([state.output, output])), status);
}

/** Spelled out because every command passes through here, and spreading a state costs several times as much. */
export function withOutput(state: State, output: Value, status: Status, inputs: State['inputs'] = state.inputs): State {
  const { cwd, variables, parameters, functions, aliases, options, traps, directories, assumed, shadowed, open, flow } =
    state;
  return {
    cwd,
    variables,
    parameters,
    functions,
    aliases,
    options,
    traps,
    directories,
    assumed,
    shadowed,
    open,
    inputs,
    output,
    status,
    flow,
  };
}

export function bounded(value: Value): Value {
  return value.text.length > MAX_VALUE_LENGTH ? derive(HOLE, value) : value;
}

/** Joins the states that differ only in status and streams, and all that flow the same way if there are too many. */
export function merge(states: readonly State[], most: number = MAX_STATES): readonly State[] {
  if (states.length < 2) return states;
  const distinct = joinWhere(states, isSameShell);
  return distinct.length <= most ? distinct : joinWhere(distinct, (a, b) => a.flow === b.flow);
}

/** The output and status of a shell that may end in any of these states. */
export function outcome(states: readonly State[]): { output: Value; status: Status } {
  const [first, ...others] = states;
  if (!first) return { output: EMPTY, status: 'unknown' };
  return {
    output: others.reduce((value, state) => either(value, state.output), first.output),
    status: others.reduce((status, state) => eitherStatus(status, state.status), first.status),
  };
}

/** A value that is one of the two. */
export function either(a: Value, b: Value): Value {
  return a === b ? a : derive(a.text === b.text ? a.text : HOLE, a, b);
}

function joinWhere(states: readonly State[], belong: (a: State, b: State) => boolean): State[] {
  const joined: State[] = [];
  for (const state of states) {
    const index = joined.findIndex((other) => belong(other, state));
    const other = joined[index];
    if (other) joined[index] = blend(other, state);
    else joined.push(state);
  }
  return joined;
}

function isSameShell(a: State, b: State): boolean {
  return (
    a.flow === b.flow &&
    a.cwd === b.cwd &&
    a.variables === b.variables &&
    a.parameters === b.parameters &&
    a.functions === b.functions &&
    a.options === b.options &&
    a.directories === b.directories &&
    a.assumed === b.assumed
  );
}

function blend(a: State, b: State): State {
  const { output, status } = outcome([a, b]);
  return {
    ...a,
    output,
    status,
    cwd: a.cwd === b.cwd ? a.cwd : undefined,
    variables: blendVariables(a.variables, b.variables),
    parameters: a.parameters === b.parameters ? a.parameters : blendLists(a.parameters, b.parameters),
    functions: a.functions === b.functions ? a.functions : new Map([...a.functions, ...b.functions]),
    aliases: a.aliases === b.aliases ? a.aliases : new Map([...a.aliases, ...b.aliases]),
    traps: a.traps === b.traps ? a.traps : [...new Set([...a.traps, ...b.traps])],
    open: a.open || b.open,
  };
}

function blendLists(a: readonly Value[], b: readonly Value[]): Value[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) =>
    either(a[index] ?? UNKNOWN, b[index] ?? UNKNOWN),
  );
}

function blendVariables(a: Variables, b: Variables): Variables {
  if (a === b) return a;
  const changes: [string, Variable][] = [];
  for (const name of a.own.keysApart(b.own)) {
    const [one, other] = [lookUp(a, name), lookUp(b, name)];
    if (one === other) continue;
    const keys = new Set([...(one?.items.keys() ?? []), ...(other?.items.keys() ?? [])]);
    const item = (key: string): Value => either(one?.items.get(key) ?? UNKNOWN, other?.items.get(key) ?? UNKNOWN);
    const items = new Map([...keys].map((key) => [key, item(key)]));
    changes.push([name, { ...other, ...one, items, exported: one?.exported === true || other?.exported === true }]);
  }
  return withVariables(a, changes);
}

function eitherStatus(a: Status, b: Status): Status {
  if (a === b) return a;
  const both = (...statuses: Status[]): boolean => statuses.includes(a) && statuses.includes(b);
  return both('ok', 'likely') ? 'likely' : both('failed', 'unlikely') ? 'unlikely' : 'unknown';
}

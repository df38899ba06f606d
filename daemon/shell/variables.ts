import { LayeredMap } from './layered-map.ts';
import type { Value } from './value.ts';

/** The variables that a process inherits. */
export interface Exports {
  get(name: string): Value | undefined;
  names(): Iterable<string>;
}

export const NO_EXPORTS: Exports = { get: () => undefined, names: () => [] };

/** `changes` over `base`; undefined unsets. */
export function extendExports(base: Exports, changes: ReadonlyMap<string, Value | undefined>): Exports {
  if (changes.size === 0) return base;
  return {
    get: (name) => (changes.has(name) ? changes.get(name) : base.get(name)),
    names: () => new Set([...base.names(), ...changes.keys()]),
  };
}

export interface Variable {
  /** By index or key. A scalar has the one item `0`; a variable that was unset has none. */
  readonly items: ReadonlyMap<string, Value>;
  readonly exported: boolean;
  readonly associative?: boolean;
}

export const UNSET: Variable = { items: new Map(), exported: false };

export function scalar(value: Value, exported: boolean = false): Variable {
  return { items: new Map<string, Value>().set('0', value), exported };
}

/** A shell's variables. Immutable, so that the branches of a condition can share them. */
export interface Variables {
  readonly inherited: Exports;
  readonly own: LayeredMap<Variable>;
  /** What the shell has changed in the environment of the programs that it starts. */
  readonly exported: ReadonlyMap<string, Value | undefined>;
}

const UNTOUCHED: Omit<Variables, 'inherited'> = {
  own: new LayeredMap(new Map<string, Variable>()),
  exported: new Map(),
};

export function inheriting(inherited: Exports): Variables {
  return { inherited, ...UNTOUCHED };
}

/** Undefined if the shell neither inherited the variable nor touched it. */
export function lookUp({ own, inherited }: Variables, name: string): Variable | undefined {
  const variable = own.get(name);
  if (variable) return variable;
  const value = inherited.get(name);
  return value && scalar(value, true);
}

export function valueOf(variables: Variables, name: string): Value | undefined {
  const variable = variables.own.get(name);
  return variable ? variable.items.get('0') : variables.inherited.get(name);
}

/** Undefined forgets that the shell touched the variable. */
export function withVariables(
  { inherited, own, exported }: Variables,
  changes: readonly (readonly [string, Variable | undefined])[] | ReadonlyMap<string, Variable | undefined>,
): Variables {
  let changed: Map<string, Value | undefined> | undefined;
  for (const [name, variable] of changes) {
    if (variable?.exported) (changed ??= new Map(exported)).set(name, variable.items.get('0'));
    else if (variable && inherited.get(name)) (changed ??= new Map(exported)).set(name, undefined);
    else if ((changed ?? exported).has(name)) (changed ??= new Map(exported)).delete(name);
  }
  return { inherited, own: own.with(changes), exported: changed ?? exported };
}

/** `NAME=value` lines, as `env` and `set` print them. */
export function listing(names: Iterable<string>, get: (name: string) => Value | undefined): Value[] {
  return [...names].flatMap((name) => {
    const value = get(name);
    return value ? [{ text: `${name}=${value.text}\n`, origins: value.origins }] : [];
  });
}

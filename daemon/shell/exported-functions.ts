import type { State } from './state.ts';
import type { Node } from './syntax.ts';
import { HOLE, literal, type Value } from './value.ts';
import { type Exports, scalar, withVariables } from './variables.ts';

const bodies: WeakMap<Value, Node> = new WeakMap();

/** `export -f`: bash hands a function to its children as a variable. */
export function exportFunctions(state: State, names: readonly Value[]): State {
  const changes = names.flatMap(({ text }) => {
    const body = state.functions.get(text);
    if (!body) return [];
    const value = literal(`() { ${HOLE} }`);
    bodies.set(value, body);
    return [[`BASH_FUNC_${text}%%`, scalar(value, true)] as const];
  });
  return { ...state, variables: withVariables(state.variables, changes) };
}

export function importedFunction(variables: Exports, name: string): Node | undefined {
  const value = variables.get(`BASH_FUNC_${name}%%`);
  return value && bodies.get(value);
}

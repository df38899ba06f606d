import { bind, bindingIn } from '../assignments.ts';
import type { Running } from '../command.ts';
import { exportFunctions } from '../exported-functions.ts';
import { assign, printed, type State, withVariable } from '../state.ts';
import { concat, isKnown, standIn, UNKNOWN, type Value } from '../value.ts';
import { listing, lookUp, scalar, UNSET, valueOf, withVariables } from '../variables.ts';
import type { Builtin, Builtins } from './index.ts';
import { applyOptions, parseOptions } from './options.ts';

export const VARIABLE_BUILTINS: Builtins = {
  export: declaration({ exports: true }),
  readonly: declaration({}),
  declare: declaration({ local: true }),
  typeset: declaration({ local: true }),
  local: declaration({ local: true }),

  unset: async (args, { state }) => {
    const { letters, operands } = parseOptions(args);
    const names = operands.map(({ text }) => text);
    if (!letters.includes('f')) {
      return [
        {
          ...state,
          variables: withVariables(
            state.variables,
            names.map((name) => [name, UNSET]),
          ),
          status: 'likely',
        },
      ];
    }
    return [
      {
        ...state,
        functions: new Map([...state.functions].filter(([name]) => !names.includes(name))),
        status: 'likely',
      },
    ];
  },

  set: async (args, { state }) => {
    if (args.length === 0) return [printed(state, listAll(state), 'likely')];
    const given = parseOptions(args, 'o');
    const replaces = given.sawDashes || given.operands.length > 0;
    const parameters = replaces ? [...state.parameters.slice(0, 1), ...given.operands] : state.parameters;
    return [{ ...state, parameters, options: applyOptions(state.options, given), status: 'likely' }];
  },

  shopt: async (args, { state }) => {
    const { letters, operands } = parseOptions(args);
    const options = new Set(state.options);
    for (const { text } of operands) {
      if (letters.includes('s')) options.add(text);
      if (letters.includes('u')) options.delete(text);
    }
    return [{ ...state, options, status: 'unknown' }];
  },

  shift: async ([count], { state }) => {
    const [name = UNKNOWN, ...given] = state.parameters;
    const by = Number(count?.text ?? 1);
    const unknown = Number.isNaN(by) || (by >= given.length && given.at(-1) === UNKNOWN);
    return [{ ...state, parameters: [name, ...(unknown ? [UNKNOWN] : given.slice(by))], status: 'unknown' }];
  },

  alias: async (args, { state }) => {
    const aliases = new Map(state.aliases);
    for (const { text } of args) {
      const equals = text.indexOf('=');
      if (equals > 0) aliases.set(text.slice(0, equals), text.slice(equals + 1));
    }
    return [{ ...state, aliases, status: 'likely' }];
  },

  let: async (args, { state }) => {
    const names = args.map(({ text }) => /^\W*(\w+)/.exec(text)?.[1] ?? '_');
    return [{ ...names.reduce((after, name) => assign(after, name, standIn('n')), state), status: 'unknown' }];
  },

  printf: async (args, running) => {
    const { state, frame, invocation, command } = running;
    const [flag, name, ...rest] = args;
    const stores = flag?.text === '-v' && name !== undefined;
    const argv = stores ? [...invocation.argv.slice(0, 1), ...rest] : invocation.argv;
    const { stdout } = await frame.host.run({ ...invocation, argv }, command);
    return [stores ? { ...assign(state, name.text, stdout), status: 'likely' } : printed(state, stdout, 'likely')];
  },
};

/** Sets variables whose values come from a secret file. */
export function defineAll(state: State, values: ReadonlyMap<string, Value>, exported: boolean): State {
  const exports = exported || state.options.has('allexport');
  const changes = [...values].map(([name, value]) => [name, scalar(value, exports)] as const);
  return { ...state, variables: withVariables(state.variables, changes), status: 'likely' };
}

function declaration(kind: { readonly exports?: boolean; readonly local?: boolean }): Builtin {
  return async (args, running) => {
    const { letters, negated, operands } = parseOptions(args);
    if (letters.includes('f') && (kind.exports || letters.includes('x')) && operands.length > 0)
      return [{ ...exportFunctions(running.state, operands), status: 'likely' }];
    if (/[fF]/.test(letters)) return [printed(running.state, UNKNOWN, 'unknown')];
    if (operands.length === 0 || letters.includes('p'))
      return [printed(running.state, listAll(running.state, operands), 'likely')];

    const exported = kind.exports
      ? !letters.includes('n')
      : letters.includes('x') || (negated.includes('x') ? false : undefined);
    const local = kind.local === true && running.frame.calls.length > 0 && !letters.includes('g');
    let { state } = running;
    for (const operand of operands) {
      const secrets = await running.frame.host.secretsIn(operand);
      if (secrets && !/^\w+=/.test(operand.text)) state = defineAll(state, secrets, exported === true);
      else
        state = declare(state, operand, running, { local, exported, associative: letters.includes('A') || undefined });
    }
    return [{ ...state, status: 'likely' }];
  };
}

function declare(
  before: State,
  operand: Value,
  { bindings }: Running,
  { local, ...flags }: { local: boolean; exported: boolean | undefined; associative: boolean | undefined },
): State {
  const binding = bindings.get(operand) ?? bindingIn(operand);
  if (!binding && !isKnown(operand)) return { ...before, open: true };
  const name = binding?.name ?? operand.text;
  let state = before;
  if (local && !state.shadowed.has(name)) {
    const shadowed = new Map(state.shadowed).set(name, state.variables.own.get(name));
    state = withVariable({ ...state, shadowed }, name, UNSET);
  }
  // `export NAME` says nothing of a variable that may be set where we can't see it.
  if (!binding && !flags.associative && !lookUp(state.variables, name)) return state;
  return bind(state, binding ?? { name, append: false, isArray: false, items: [] }, flags);
}

function listAll({ variables }: State, only: readonly Value[] = []): Value {
  const names =
    only.length > 0 ? only.map(({ text }) => text) : new Set([...variables.inherited.names(), ...variables.own.keys()]);
  return concat(listing(names, (name) => valueOf(variables, name)));
}

import { evaluate, evaluateText, finish } from './evaluate.ts';
import type { Frame, Host, Output } from './host.ts';
import { initialState, merge, type State } from './state.ts';
import { EMPTY, literal, UNKNOWN, type Value } from './value.ts';
import { type Exports, extendExports, inheriting, scalar, type Variable, withVariables } from './variables.ts';

/** How a new shell begins. */
export interface Start extends Pick<Frame, 'toTerminal' | 'readers' | 'conditions'> {
  readonly cwd: string | undefined;
  readonly exports: Exports;
  readonly stdin?: Value;
  readonly parameters?: readonly Value[];
  /** As `set -o` names them; `zsh` selects that dialect. */
  readonly options?: ReadonlySet<string>;
  readonly aliases?: ReadonlyMap<string, string>;
  /** Definitions that the shell already holds, and a host that takes no note of what they do. */
  readonly prelude?: { readonly text: string; readonly host: Host };
}

const BLANKS: Variable = scalar(literal(' \t\n'));

/** Evaluates text as a new shell would run it, telling `host` what it would do. */
export async function runShell(text: Value, start: Start, host: Host): Promise<Output> {
  const { toTerminal, readers, conditions } = start;
  const frame: Frame = {
    host,
    toTerminal,
    readers,
    conditions,
    tested: false,
    source: text,
    calls: [],
    concurrent: false,
  };
  const state = await begin(start, frame);
  const states = await evaluateText(text, state, frame, { place: state, spans: host.depth === 0 });
  if (!host.inScript) await judgeUncalled(state, states, frame);
  const { output, status } = await finish(states, frame);
  return { stdout: output, succeeds: status === 'unknown' ? undefined : status === 'ok' || status === 'likely' };
}

async function begin(start: Start, frame: Frame): Promise<State> {
  const { cwd, exports, stdin, prelude, aliases, parameters = [literal('bash')] } = start;
  const inherited = extendExports(
    exports,
    new Map<string, Value>().set('PWD', cwd === undefined ? UNKNOWN : literal(cwd)),
  );
  const variables = withVariables(inheriting(inherited), [
    ['IFS', BLANKS],
    ['BASH_SOURCE', scalar(parameters[0] ?? EMPTY)],
  ]);
  const options = start.options?.has('zsh') ? new Set([...start.options, 'globstar']) : start.options;
  const inputs = stdin && new Map([[0, stdin]]);
  const state = initialState({ cwd, variables, parameters, options, aliases, inputs });
  if (!prelude) return state;

  const defined = await evaluateText(literal(prelude.text), state, { ...frame, host: prelude.host }, { place: state });
  const [after = state] = merge(defined, 1);
  return { ...state, variables: after.variables, functions: after.functions, parameters: after.parameters };
}

/** A function that the text only defines may be called later, out of sight. What it would do in any case is judged now. */
async function judgeUncalled(before: State, states: readonly State[], frame: Frame): Promise<void> {
  const { called } = frame.host.progress;
  const known = new Set(before.functions.values());
  for (const state of states) {
    for (const [name, body] of state.functions) {
      if (called.has(body) || known.has(body) || frame.host.progress.scripted.has(body)) continue;
      called.add(body);
      const inner = { ...frame, calls: [name], host: frame.host.within(undefined, true) };
      await evaluate(body, [{ ...state, parameters: [literal(name), UNKNOWN], open: true, flow: 'next' }], inner);
    }
  }
}

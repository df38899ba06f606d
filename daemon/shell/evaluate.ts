import { calculate } from './arithmetic.ts';
import { runSimple } from './command.ts';
import { negate, runTest } from './conditions.ts';
import { branch, runCase, runFor, runWhile } from './control.ts';
import { changed, conditional, type Cursor, type Frame, type Place, type Pipeline } from './host.ts';
import { LimitError, THOROUGH_COMMANDS, THOROUGH_SCRIPT_COMMANDS } from './limits.ts';
import { parse } from './parse/index.ts';
import { withRedirections } from './redirect.ts';
import { merge, outcome, printed, type State, type Status, statusOf, withInput } from './state.ts';
import { isAssignment, type Node, type NodeOf, type Parsed } from './syntax.ts';
import { display, EMPTY, isKnown, type Value } from './value.ts';

const MAX_READERS: number = 16;
/** Not `D`, which adds hidden files, nor those that run code or change the names. */
const QUALIFIERS = /(?<=\*[\w./-]{0,64})\((?:[N./@]|[oO][nmL]|m[Mwhms]?[-+]?\d+|\[[-\d,]+\]){1,8}\)(?=[\s;)]|$)/g;

/** Evaluates a node in each state that reaches it, and gives the states after it. Nothing is run. */
export async function evaluate(node: Node, states: readonly State[], frame: Frame): Promise<readonly State[]> {
  if (!states.some((state) => state.flow === 'next')) return states;
  switch (node.kind) {
    case 'sequence':
      for (const child of node.nodes) states = await evaluate(child, states, frame);
      return states;
    case 'chain':
      return runChain(node, states, frame);
    case 'if': {
      const tested = await evaluate(node.condition, states, changed(frame, { tested: true }));
      const otherwise = async (failed: readonly State[]): Promise<readonly State[]> =>
        node.otherwise
          ? evaluate(node.otherwise, failed, conditional(frame))
          : failed.map((state) => ({ ...state, status: 'likely' }));
      return branch(tested, frame, (passed) => evaluate(node.then, passed, conditional(frame)), otherwise);
    }
    case 'not':
      return (await evaluate(node.body, states, changed(frame, { tested: true }))).map(negate);
    default: {
      const after: State[] = [];
      for (const state of states)
        after.push(...(state.flow === 'next' ? await runOne(node, { state, frame }) : [state]));
      return merge(after, isHurried(frame) ? 1 : undefined);
    }
  }
}

/** Parses and evaluates text in the current shell, as `eval` does. Only the action's own text has `spans`. */
export async function evaluateText(
  text: Value,
  state: State,
  frame: Frame,
  { place, spans }: { place: Place; spans?: boolean },
): Promise<readonly State[]> {
  const { host } = frame;
  const { root, problem } = await parseIn(state, text.text, spans);
  if (problem && !host.inScript) {
    if (problem.kind === 'limit') throw new LimitError(problem.message);
    host.report('syntax', `can't be parsed: ${display(problem.message)}`, place);
  }
  const open = state.open || (problem !== undefined && host.inScript) || !isKnown(text);
  return evaluate(root, [open === state.open ? state : { ...state, open }], changed(frame, { source: text }));
}

/** bash can't parse zsh's glob qualifiers, as in `*.log(N.)`. They pick among the matches, so all are taken. */
async function parseIn({ options }: State, text: string, spans: boolean | undefined): Promise<Parsed> {
  const parsed = await parse(text, spans);
  if (parsed.problem?.kind !== 'syntax' || !options.has('zsh')) return parsed;
  return parse(
    text.replace(QUALIFIERS, (found) => ' '.repeat(found.length)),
    spans,
  );
}

/** Evaluates a node in a copy of the shell, of which only the output and the status come back. */
export async function runSubshell(node: Node, state: State, frame: Frame): Promise<{ output: Value; status: Status }> {
  const start: State =
    state.output === EMPTY && state.traps.length === 0 ? state : { ...state, output: EMPTY, traps: [] };
  return finish(await evaluate(node, [start], frame), frame);
}

/** Ends a shell. Every trap that was ever set may fire by now. */
export async function finish(states: readonly State[], frame: Frame): Promise<{ output: Value; status: Status }> {
  const ended: State[] = [];
  for (const state of states) {
    let { output } = state;
    for (const trap of state.traps) {
      const start: State = { ...state, output, traps: [], flow: 'next' };
      const inner = changed(frame, { host: frame.host.within(undefined, frame.host.inScript) });
      ({ output } = await finish(await evaluateText(trap, start, inner, { place: state }), inner));
    }
    ended.push(output === state.output ? state : { ...state, output });
  }
  return outcome(ended);
}

/** So many commands have been evaluated that loops and functions are no longer followed through. */
export function isHurried({ host }: Frame): boolean {
  return host.progress.commands > (host.inScript ? THOROUGH_SCRIPT_COMMANDS : THOROUGH_COMMANDS);
}

async function runOne(
  node: Exclude<Node, { kind: 'sequence' | 'chain' | 'if' | 'not' }>,
  cursor: Cursor,
): Promise<readonly State[]> {
  const { state, frame } = cursor;
  switch (node.kind) {
    case 'simple':
      return runSimple(node, cursor);
    case 'pipeline':
      return [await runPipeline(node, cursor)];
    case 'subshell': {
      const { output, status } = await runSubshell(
        node.body,
        state,
        node.background ? changed(frame, { concurrent: true }) : frame,
      );
      return [printed(state, output, node.background ? 'likely' : status)];
    }
    case 'redirected':
      return withRedirections(node.redirections, cursor, {}, (inner) =>
        evaluate(node.body, [inner.state], inner.frame),
      );
    case 'for':
      return runFor(node, cursor);
    case 'while':
      return runWhile(node, cursor);
    case 'case':
      return runCase(node, cursor);
    case 'function':
      if (frame.host.inScript) frame.host.progress.scripted.add(node.body);
      return [{ ...state, functions: new Map(state.functions).set(node.name, node.body), status: 'likely' }];
    case 'test':
      return runTest(node, cursor);
    case 'arithmetic': {
      const number = await calculate(node.expression, cursor);
      return [{ ...cursor.state, status: statusOf(number === undefined ? undefined : number !== 0) }];
    }
  }
}

async function runChain(
  { first, rest }: NodeOf<'chain'>,
  start: readonly State[],
  frame: Frame,
): Promise<readonly State[]> {
  let states = await evaluate(first, start, changed(frame, { tested: true }));
  let around = frame;
  for (const [index, link] of rest.entries()) {
    // In a run of `&&`, each command runs only after those before it.
    if (link.operator === '||' || rest[index - 1]?.operator === '||') around = conditional(frame);
    else if (states.some(({ status }) => status !== 'ok' && status !== 'likely')) around = conditional(around);
    const inner = index === rest.length - 1 ? around : changed(around, { tested: true });
    const run = (reached: readonly State[]): Promise<readonly State[]> => evaluate(link.node, reached, inner);
    states = await (link.operator === '&&'
      ? branch(states, frame, run, undefined)
      : branch(states, frame, undefined, run));
  }
  return states;
}

async function runPipeline({ nodes }: NodeOf<'pipeline'>, { state, frame }: Cursor): Promise<State> {
  const commands: Pipeline['commands'] = [];
  const readsBefore = frame.host.reads().length;
  let result: { output: Value; status: Status } | undefined;
  for (const [index, node] of nodes.entries()) {
    const toTerminal = frame.toTerminal && index === nodes.length - 1;
    const readers = readersAmong(nodes.slice(index + 1), state, frame);
    const pipeline = { commands, earlier: commands.length, beingRead: frame.host.reads().slice(readsBefore) };
    const start = result ? withInput(state, result.output) : state;
    result = await runSubshell(node, start, changed(frame, { toTerminal, readers, pipeline, concurrent: true }));
  }
  // A loop in a pipeline runs the same few commands many times.
  const text = commands
    .slice(0, nodes.length + 16)
    .map(({ argv }) => argv.join(' '))
    .join(' | ');
  for (const command of commands) (command as { pipeline?: string }).pipeline = text;
  return printed(
    state,
    result?.output ?? EMPTY,
    state.options.has('pipefail') ? 'unknown' : (result?.status ?? 'unknown'),
  );
}

/** Undefined unless the later stages are few and plain: each names a program and leaves its output alone. */
function readersAmong(later: readonly Node[], { functions, aliases }: State, frame: Frame): Frame['readers'] {
  if (!frame.readers || later.length > MAX_READERS) return undefined;
  const names: string[] = [];
  for (const node of later) {
    if (node.kind !== 'simple' || node.redirections.some(({ descriptor }) => descriptor !== 2)) return undefined;
    const [word = []] = node.words;
    const [part] = isAssignment(word) || word.length > 1 ? [] : word;
    if (part?.kind !== 'text' || functions.has(part.text) || aliases.has(part.text)) return undefined;
    names.push(part.text);
  }
  return [...names, ...frame.readers];
}

import type { Command } from '../effect.ts';
import { runSubshell } from './evaluate.ts';
import { expandText, expandWords } from './expand.ts';
import { changed, type Cursor, type Place } from './host.ts';
import { outcome, printed, type State, withInput } from './state.ts';
import type { Node, Redirection } from './syntax.ts';
import { EMPTY, isSecret, UNKNOWN, type Value } from './value.ts';

type Target =
  | { readonly kind: 'stdout' | 'terminal' | 'nowhere' }
  | { readonly kind: 'file'; readonly path: Value; readonly append: boolean }
  | { readonly kind: 'process'; readonly body: Node };

const STDOUT: Target = { kind: 'stdout' };
const TERMINAL: Target = { kind: 'terminal' };
const NOWHERE: Target = { kind: 'nowhere' };

export interface Redirected {
  readonly command?: Command;
  /** `exec` without a program: the redirections stay. */
  readonly lasting?: boolean;
}

/** Evaluates `body` under redirections, then states where its output went. */
export async function withRedirections(
  redirections: readonly Redirection[],
  cursor: Cursor,
  subject: Redirected,
  body: (cursor: Cursor) => Promise<readonly State[]>,
): Promise<readonly State[]> {
  const { frame } = cursor;
  const before = cursor.state;
  const place: Place = { cwd: before.cwd, command: subject.command };
  const { outputs, opened, readsInput, readsBefore } = await open(redirections, cursor, place);
  const target = outputs.get(1) ?? STDOUT;

  const diverted = target !== STDOUT;
  const inner: Cursor = diverted
    ? {
        state: { ...cursor.state, output: EMPTY },
        frame: changed(frame, {
          toTerminal: target === TERMINAL,
          readers: target === TERMINAL || target === NOWHERE ? [] : undefined,
        }),
      }
    : cursor;
  const states = await body(inner);
  const { output } = outcome(states);

  let passedOn = EMPTY;
  for (const destination of opened) {
    const content = destination === target && !subject.lasting ? output : UNKNOWN;
    if (destination.kind === 'file') {
      const { commands = [], earlier, beingRead = [] } = frame.pipeline ?? {};
      const emptied = isReadAfterTruncation(
        destination,
        content,
        commands.slice(0, earlier).concat(subject.command ?? []),
      );
      const read = [...beingRead, ...frame.host.reads().slice(readsBefore)];
      await frame.host.write(destination.path, emptied ? EMPTY : content, destination.append, place, read);
    } else if (destination.kind === 'process') {
      ({ output: passedOn } = await runSubshell(destination.body, withInput(before, content), frame));
    }
  }
  if (target === TERMINAL) frame.host.show(output, place);

  return states.map((state) => {
    const restored = readsInput && !subject.lasting ? { ...state, inputs: before.inputs } : state;
    return diverted ? printed({ ...restored, output: before.output }, passedOn, state.status) : restored;
  });
}

async function open(
  redirections: readonly Redirection[],
  cursor: Cursor,
  place: Place,
): Promise<{ outputs: Map<number, Target>; opened: Target[]; readsInput: boolean; readsBefore?: number }> {
  const outputs = new Map([
    [1, STDOUT],
    [2, TERMINAL],
  ]);
  const opened: Target[] = [];
  let readsInput = false;
  let readsBefore: number | undefined;

  for (const { descriptor, operator, target: word } of redirections) {
    // What a here-document reads before any file is opened is safe.
    if (operator !== '<<<') readsBefore ??= cursor.frame.host.reads().length;
    // `0>&1` and `<&1` read from where the output goes, which is how a shell is handed to a socket.
    const stdout = outputs.get(1);
    const copiesStdout = operator.endsWith('&') && word[0]?.kind === 'text' && word[0].text === '1';
    if (copiesStdout && stdout?.kind === 'file' && (descriptor ?? (operator === '<&' ? 0 : 1)) === 0) {
      cursor.state = withInput(cursor.state, await cursor.frame.host.read(stdout.path, place));
      readsInput = true;
      continue;
    }
    if (operator.startsWith('<')) {
      const input = await inputOf({ descriptor, operator, target: word }, cursor, place);
      cursor.state = withInput(cursor.state, input, descriptor);
      readsInput = true;
      continue;
    }
    const [only] = word;
    const targets: Target[] =
      word.length === 1 && only?.kind === 'process'
        ? [{ kind: 'process', body: only.body }]
        : (await expandWords([word], cursor)).map((path) => targetOf(path, operator, outputs));
    const [target = NOWHERE] = targets;
    const isFile = target.kind === 'file';
    outputs.set(descriptor ?? 1, target);
    if (operator.startsWith('&') || (operator === '>&' && isFile)) outputs.set(2, target);
    for (const each of targets) if (!opened.includes(each)) opened.push(each);
  }
  return { outputs, opened, readsInput, readsBefore };
}

async function inputOf({ operator, target }: Redirection, cursor: Cursor, place: Place): Promise<Value | undefined> {
  if (operator === '<<<') return expandText(target, cursor);
  const [path = EMPTY] = await expandWords([target], cursor);
  if (operator === '<&') return cursor.state.inputs.get(Number(path.text));
  if (path.text === '/dev/null') return EMPTY;
  if (operator === '<>') await cursor.frame.host.write(path, UNKNOWN, true, place);
  return cursor.frame.host.read(path, place);
}

function targetOf(path: Value, operator: Redirection['operator'], outputs: ReadonlyMap<number, Target>): Target {
  const { text } = path;
  const copied = operator === '>&' ? /^(\d+)-?$/.exec(text)?.[1] : /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(text)?.[1];
  const descriptor = copied ?? (text === '/dev/stdout' ? 1 : text === '/dev/stderr' ? 2 : undefined);
  if (descriptor !== undefined) return outputs.get(Number(descriptor)) ?? TERMINAL;
  if (text === '/dev/tty') return TERMINAL;
  if (text === '/dev/null' || (operator === '>&' && text === '-')) return NOWHERE;
  return { kind: 'file', path, append: operator.endsWith('>>') };
}

/** `format f > f`: the shell empties the file first. A program without a model is taken to read what it names. */
function isReadAfterTruncation(file: Target & { kind: 'file' }, content: Value, commands: readonly Command[]): boolean {
  if (file.append || isSecret(content)) return false;
  return commands.some(({ argv }) => !/^(?:echo|printf)$/.test(argv[0] ?? '') && argv.includes(file.path.text, 1));
}

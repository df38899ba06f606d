import type { Command, Effect, Tag } from '../effect.ts';
import { findBuiltin } from '../shell/builtins/index.ts';
import type { Announcement, Invocation, Output, Progress } from '../shell/host.ts';
import { LimitError, MAX_NESTING, TOO_DEEP } from '../shell/limits.ts';
import { display, HOLE, isSecret, rearranged, UNKNOWN, type Value } from '../shell/value.ts';
import { ProgramCall } from './call.ts';
import type { Remote, Site } from './program.ts';
import { watchGuard } from './programs/guard/index.ts';
import { findProgram } from './programs/index.ts';
import { printedLocation } from './programs/locations.ts';
import { runFile } from './programs/shells.ts';
import { runUnmodelled } from './programs/unmodelled/index.ts';
import { claimsOf } from './programs/unmodelled/words.ts';
import type { Scene } from './scene.ts';

/** One walk through an action. */
export interface Pass {
  readonly scene: Scene;
  /** What to take a variable for that is not in the environment; with `exact`, it is known to be unset. */
  readonly missing: 'exact' | 'unset' | 'unknown';
  readonly progress: Progress;
  /** A missing variable was taken to be unset. */
  guessed: boolean;
  /** How many `<( )` streams have been named. */
  streams: number;
  typedInput: boolean;
}

/** What a shell or a program inherits from whatever started it. */
export interface Context {
  readonly pass: Pass;
  readonly depth: number;
  readonly inScript: boolean;
  readonly remote?: Remote;
  readonly parent?: Command;
}

/** Programs that seldom fail, so that `mkdir d && cd d; ...` is taken to go on in `d`. */
const RELIABLE: ReadonlySet<string> = new Set(
  'mkdir touch rm rmdir cp mv ln chmod cat tee sleep echo printf date mktemp'.split(' '),
);

/** Shells and interpreters that, given nothing to do, run whatever is typed into them. */
const PROMPTS =
  /^(?:(?:ba|z|da|k|c|tc|a|fi)?sh|python[\d.]*|ipython|node|deno|irb|perl|psql|mysql|sqlite3|redis-cli|mongosh)$/;

const displayed: WeakMap<object, Record<'outer' | 'all', Command['assignments']>> = new WeakMap();

export function inside(context: Context, changes: Partial<Omit<Context, 'pass' | 'depth'>>): Context {
  if (context.depth >= MAX_NESTING) throw new LimitError(TOO_DEEP);
  return { ...context, ...changes, depth: context.depth + 1 };
}

export function siteOf({ inScript, remote }: Context, cwd: string | undefined, command?: Command): Site {
  return { cwd, remote, command, inScript };
}

export function baseName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1);
}

/** States that a command runs, and describes it. */
export function announce({ argv, changes, span, disguised }: Announcement, context: Context): Command {
  const [word = UNKNOWN] = argv;
  const { parent, pass } = context;
  const name = nameOf(word);
  const command: Command = {
    argv: argv.map((value, index) => display(index === 0 ? name : value)),
    assignments: changes.size === 0 ? parent?.assignments : assignmentsOf(changes, parent?.assignments),
    pipeline: undefined,
    span: span ?? parent?.span,
    parent,
  };
  const tags = placeTags(context);
  if (disguised) tags.push('obfuscated');
  if (!isKnownCommand(name)) tags.push('unmodelled');
  pass.scene.record(runEffect(command, tags));
  return command;
}

/** The commands of a long script mostly share their environment, and so share this. */
function assignmentsOf(changes: Announcement['changes'], outer: Command['assignments']): Command['assignments'] {
  const known = displayed.get(changes);
  if (known && known.outer === outer) return known.all;
  const own = [...changes]
    .filter(([name]) => name !== 'PWD')
    .map(([name, value]) => [name, display(value ?? '')] as const);
  const all = own.length === 0 ? outer : { ...outer, ...Object.fromEntries(own) };
  displayed.set(changes, { outer, all });
  return all;
}

/** Follows one program through its model. */
export async function runProgram(invocation: Invocation, command: Command, context: Context): Promise<Output> {
  const [word = UNKNOWN] = invocation.argv;
  const name = nameOf(word);
  const call = new ProgramCall(name, invocation, command, context);
  await watchGuard(call);
  if (name.includes(HOLE) || !word.text.includes('/')) call.interpret(word);
  if (context.pass.typedInput) reportPrompt(call);

  if (invocation.disguised) await runOtherMatches(call);

  const model = findProgram(name);
  const fromFile = word.text.includes('/') ? await runFile(call, model !== undefined) : undefined;
  if (!fromFile && !model) context.pass.progress.unmodelled = true;
  const printed = fromFile ?? (await (model ?? runUnmodelled)(call));
  const result = printedLocation(call) ?? printed ?? { stdout: UNKNOWN };

  const succeeds = result.succeeds ?? (RELIABLE.has(name) || undefined);
  const stdout = call.stdin && isSecret(call.stdin) ? rearranged(result.stdout) : result.stdout;
  const opaque = stdout.text === HOLE && (stdout.origins.length === 0 || !model);
  if (!opaque) return { stdout, succeeds };
  const tags: Tag[] = model ? placeTags(context) : [...placeTags(context), 'unmodelled'];
  const origins = [...stdout.origins, { kind: 'output', run: runEffect(command, [...tags, 'shown']) } as const];
  return { stdout: { text: HOLE, origins }, succeeds };
}

/** `/bin/r?` starts whichever match sorts first, which differs from one machine to the next. Each is judged. */
async function runOtherMatches(call: ProgramCall): Promise<void> {
  const inBin = ({ text }: Value): boolean => /^(?:\/usr)?\/s?bin\/[^/]+$/.test(text);
  if (!inBin(call.word)) return;
  const rest = call.args.filter((arg) => !inBin(arg));
  for (const match of call.args.filter(inBin)) if (findProgram(baseName(match.text))) await call.run([match, ...rest]);
}

/** A program's name in lower case: on a case-insensitive disk, `RM` is `rm`. */
function nameOf(word: Value): string {
  const name = baseName(word.text);
  const lower = name.toLowerCase();
  return lower !== name && findProgram(lower) ? lower : name;
}

function placeTags({ remote }: Context): Tag[] {
  return remote ? (remote.disposable ? ['remote', 'disposable'] : ['remote']) : [];
}

function isKnownCommand(name: string): boolean {
  return findProgram(name) !== undefined || findBuiltin(name) !== undefined;
}

function runEffect(command: Command, tags: readonly Tag[]): Effect {
  const [resource = ''] = command.argv;
  const claims = claimsOf(command.argv, !tags.includes('unmodelled'));
  return {
    kind: 'run',
    operation: 'program',
    resource,
    tags: [...tags, ...claims],
    command,
    summary: `runs ${resource}`,
  };
}

function reportPrompt(call: ProgramCall): void {
  const idle = call.args.every(({ text }) => /^-(?:[il]+|-login|-interactive|-no\w+)$/.test(text));
  if (!PROMPTS.test(call.name) || call.stdin || !idle) return;
  const summary = `opens a ${call.name} prompt, and what the agent types into it can't be seen`;
  call.emit({ kind: 'unknown', operation: 'command', resource: call.name, summary });
}

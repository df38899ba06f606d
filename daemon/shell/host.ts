import type { Command, Operation } from '../effect.ts';
import type { State } from './state.ts';
import type { Node, Span } from './syntax.ts';
import type { Value } from './value.ts';
import type { Exports } from './variables.ts';

/** Where a command, or a part of one, is evaluated. */
export interface Place {
  readonly cwd: string | undefined;
  readonly command?: Command;
}

/** A simple command after expansion. */
export interface Invocation {
  readonly argv: readonly Value[];
  readonly cwd: string | undefined;
  readonly inherited: Exports;
  /** What the shell and the command's own assignments change in `inherited`. */
  readonly changes: ReadonlyMap<string, Value | undefined>;
  readonly stdin: Value | undefined;
  readonly readers: Frame['readers'];
  readonly conditions: Frame['conditions'];
  readonly pipeline?: Pipeline;
  readonly span?: Span;
  readonly disguised?: boolean;
}

export type Announcement = Pick<Invocation, 'argv' | 'changes' | 'span' | 'disguised'>;

export interface Output {
  readonly stdout: Value;
  readonly succeeds?: boolean;
}

/** How far the evaluation of one action has come; shared by all its shells. */
export interface Progress {
  commands: number;
  /** A program without a model has run, so the disk may no longer be as it looks. */
  unmodelled: boolean;
  /** The bodies of the functions that have been called. */
  readonly called: Set<Node>;
  /** The bodies of the functions that a script on disk defined. */
  readonly scripted: Set<Node>;
}

/** Everything outside the shell. The evaluator touches the world only through this. */
export interface Host {
  readonly progress: Progress;
  /** How many shells, scripts and wrappers lie around this one. */
  readonly depth: number;
  /** The text was read from a script on disk. */
  readonly inScript: boolean;
  /** The host for text that `command` runs in the same shell. */
  within(command: Command | undefined, inScript: boolean): Host;
  /** What to take for a variable that is not in the environment: nothing, or an unknown value. */
  assume(name: string, open: boolean): Value | undefined;
  /** States that a command runs. */
  announce(invocation: Announcement): Command;
  /** Runs a program that was announced as `command`. */
  run(invocation: Invocation, command: Command): Promise<Output>;
  /** What `source` finds in a file. */
  source(path: Value, stdin: Value | undefined, place: Place): Promise<Sourced>;
  /** The variables that secret data defines when it is taken for assignments; undefined for other data. */
  secretsIn(data: Value): Promise<ReadonlyMap<string, Value> | undefined>;
  read(path: Value, place: Place): Promise<Value>;
  /** The real paths that the action has read so far, in order. */
  reads(): readonly string[];
  write(path: Value, content: Value, append: boolean, place: Place, beingRead?: readonly string[]): Promise<void>;
  /** A path that reads as `content`, as `<( )` gives. */
  stream(content: Value, place: Place): Promise<Value>;
  resolve(path: Value, place: Place): Promise<string | undefined>;
  /** `file`, `directory`, another type, `missing` or `unknown`. */
  type(path: Value, place: Place): Promise<string>;
  list(directory: Value, place: Place): Promise<readonly { name: string; type: string }[] | undefined>;
  show(data: Value, place: Place): void;
  interpret(code: Value, place: Place): void;
  report(operation: Operation<'unknown'>, summary: string, place: Place): void;
}

export type Sourced =
  | { readonly kind: 'code'; readonly text: Value; readonly inScript: boolean }
  | { readonly kind: 'variables'; readonly variables: ReadonlyMap<string, Value> };

/** What surrounds the node being evaluated. */
export interface Frame {
  readonly host: Host;
  /** Output is shown at once, rather than gathered for a pipe, a file or a wrapper. */
  readonly toTerminal: boolean;
  /** The programs that the output passes through on its way to the terminal; undefined if it goes anywhere else. */
  readonly readers: readonly string[] | undefined;
  /** A token for each enclosing branch that might not be taken. */
  readonly conditions: readonly object[];
  /** The status is being tested, so `set -e` does not apply. */
  readonly tested: boolean;
  /** The text being evaluated, whose origins its holes carry. */
  readonly source: Value;
  /** The functions and aliases under way, outermost first. */
  readonly calls: readonly string[];
  /** Runs beside its caller, in a pipeline or the background. */
  readonly concurrent: boolean;
  /** The pipeline under way. */
  readonly pipeline?: Pipeline;
}

/** As one stage sees it. The stages all run at once. */
export interface Pipeline {
  /** Collects the commands of all stages. */
  readonly commands: Command[];
  /** How many of them belong to earlier stages. */
  readonly earlier: number;
  /** What those read. */
  readonly beingRead: readonly string[];
}

/** The frame for commands whose output is gathered, as by `$( )`. */
export function capturing(frame: Frame): Frame {
  return changed(frame, { toTerminal: false, readers: undefined, pipeline: undefined });
}

/** Spelled out because most commands pass through here, and spreading a frame costs several times as much. */
export function changed(frame: Frame, changes: Partial<Frame>): Frame {
  const { host, toTerminal, readers, conditions, tested, source, calls, concurrent, pipeline } = frame;
  return Object.assign({ host, toTerminal, readers, conditions, tested, source, calls, concurrent, pipeline }, changes);
}

/** The frame for commands that might not run. */
export function conditional(frame: Frame): Frame {
  return changed(frame, { conditions: [...frame.conditions, {}] });
}

/** One state on its way through a command. Expansions such as `${x:=1}` move it on. */
export interface Cursor {
  state: State;
  readonly frame: Frame;
}

import type { Command, Effect, Tag } from '../effect.ts';
import type { Value } from '../shell/value.ts';
import type { Files } from './files/files.ts';
import type { Scene } from './scene.ts';

/**
 * A model of one program: it states, through `call`, what the real one would do, and returns what it would print.
 * Returning nothing means output that is unknown and carries none of the input. A model never decides anything.
 */
export type Program = (call: Call) => Promise<Result | void>;

/** A family of models, by program name. */
export type Programs = Readonly<Record<string, Program>>;

export interface Result {
  readonly stdout: Value;
  /** Whether it is expected to exit with 0; absent where that can't be known. */
  readonly succeeds?: boolean;
}

/** Another host or a container. Paths there are not looked up, unless a mount leads back to this machine. */
export interface Remote {
  /** A host or container name, for summaries. */
  readonly name: string;
  /** True for a fresh container: what happens to its own files is of no consequence. */
  readonly disposable: boolean;
  /** It is an application's container, on this machine or hosted, whose variables hold that application's secrets. */
  readonly container?: 'local' | 'hosted';
  readonly mounts: readonly { readonly source: string; readonly target: string; readonly readOnly: boolean }[];
}

/** Where a command runs. */
export interface Site {
  /** Absolute; undefined where it can't be known. */
  readonly cwd: string | undefined;
  readonly remote?: Remote;
  /** Absent for a file, fetch or tool step. */
  readonly command?: Command;
  /**
   * True inside a script file or recipe that was read from disk. Such a script is seldom understood whole, so a target
   * that is merely unknown there is not reported.
   */
  readonly inScript: boolean;
}

/** An effect as a model states it; the call adds its command, and the `remote` tag where due. */
export type Stated = {
  [K in Effect['kind']]: Omit<Extract<Effect, { kind: K }>, 'command' | 'tags'> & { readonly tags?: readonly Tag[] };
}[Effect['kind']];

/** What differs for a command that a program starts. Everything else is inherited, stdin included. */
export interface Launch {
  /** Relative to the call's own. */
  readonly cwd?: Value;
  /** Variables to set; undefined unsets one. */
  readonly env?: Readonly<Record<string, Value | undefined>>;
  readonly clearEnv?: boolean;
  readonly stdin?: Value;
  readonly remote?: Remote;
  /** For shell text: `$0`, `$1` and so on. */
  readonly parameters?: readonly Value[];
  /** The text came from a script file or recipe on disk: see `Site.inScript`. */
  readonly inScript?: boolean;
  /** For shell text: the options that are on, as `set -o` names them. */
  readonly options?: ReadonlySet<string>;
}

/** One run of a program, and everything that its model may do. */
export interface Call extends Site {
  /** The program's base name. */
  readonly name: string;
  /** The command word as given, such as `./scripts/build.sh`. */
  readonly word: Value;
  readonly args: readonly Value[];
  /** Undefined where stdin is the terminal, or whatever the action itself is given. */
  readonly stdin: Value | undefined;
  /** False where stdout goes straight to the terminal, so that only its origins matter and not its text. */
  readonly captured: boolean;
  /** The later programs of the pipeline, where the last one's output is only shown or thrown away; else undefined. */
  readonly readers: readonly string[] | undefined;
  /** The real paths that earlier stages of the pipeline read, while this one runs. */
  readonly beingRead: readonly string[] | undefined;
  /**
   * A token for each enclosing branch that might not be taken. An earlier call has surely run if its tokens are all
   * among these.
   */
  readonly conditions: readonly object[];
  readonly scene: Scene;
  /** The file system as this command sees it. */
  readonly files: Files;
  /** An exported variable; undefined if it is not set as far as we know. */
  variable(name: string): Value | undefined;
  /** Every exported variable. Secret ones carry their origin. */
  environment(): ReadonlyMap<string, Value>;
  emit(effect: Stated): void;
  /** States that `data` reaches the terminal otherwise than as the returned stdout. */
  show(data: Value): void;
  /** States that `data` reaches a host, which matters if it came from a secret. The model states the `network` effect. */
  send(data: Value, host: string): void;
  /** States that `code` is given to an interpreter, which matters if it was downloaded or decoded. */
  interpret(code: Value): void;
  /** Starts another program. */
  run(argv: readonly Value[], launch?: Launch): Promise<Result>;
  /** Runs shell text in a new shell. */
  shell(text: Value, launch?: Launch): Promise<Result>;
}

import { concat, type Value } from '../../shell/value.ts';
import type { Call } from '../program.ts';
import type { LanguageName } from './languages.ts';
import type { Thing } from './thing.ts';

/** The process that a script runs in, as the models of its library see it. */
export interface Runtime {
  readonly call: Call;
  readonly language: LanguageName;
  readonly source: string;
  /** The script's name, then its arguments. */
  readonly argv: readonly Value[];
  readonly stdin: Value;
  readonly stdout: Value[];
  /** Variables that the script has set. */
  readonly exported: Map<string, Value>;
  /** What the dotenv files that it has loaded carry. */
  dotenv: Value;
  /** Where it has moved to, relative to the call's own directory. */
  cwd?: Value;
  /** Modules whose every name it has imported. */
  readonly opened: string[];
}

/** One call of a library's function, or one look-up of its value. */
export interface Use {
  readonly runtime: Runtime;
  /** What a method is called on. */
  readonly self: Thing;
  readonly args: readonly Thing[];
  /** Keyword arguments, and the entries of maps among the arguments. */
  readonly options: ReadonlyMap<string, Thing>;
  /** The last function among the arguments. */
  readonly callback: Thing | undefined;
  readonly apply: (
    callback: Thing | undefined,
    args: readonly Thing[],
    named?: ReadonlyMap<string, Thing>,
  ) => Promise<Thing>;
  /** Calls the callback for each item, within the budget for loops. */
  readonly each: (items: readonly Thing[]) => Promise<Thing[]>;
  /** Runs text as code of the same language. */
  readonly evaluate: (code: Value) => Promise<Thing>;
  readonly lookUp: (variable: string) => Thing | undefined;
  /** Assigns to the variable that was given as the first argument. */
  readonly assignFirst: (thing: Thing) => Promise<void>;
}

/** Returning nothing means a result that is unknown and carries nothing. */
export type Model = (use: Use) => Promise<Thing | void> | Thing | void;

/**
 * Models by dotted name, several names apart by spaces. `.name` is a method or property of anything;
 * `List.name` and `Text.name` are methods of a list or map, and of known text.
 */
export type Models = Readonly<Record<string, Model>>;

export interface Library {
  readonly functions: ReadonlyMap<string, Model>;
  readonly values: ReadonlyMap<string, Model>;
  /** What to take out of a name to get its usual spelling. */
  readonly noise: RegExp;
}

export function library(functions: Models, values: Models, noise: RegExp): Library {
  const index = (models: Models): Map<string, Model> =>
    new Map(Object.entries(models).flatMap(([names, model]) => names.split(' ').map((name) => [name, model] as const)));
  return { functions: index(functions), values: index(values), noise };
}

/** A path as the call's own file system must be given it. */
export function placed({ cwd }: Runtime, path: Value): Value {
  return cwd && !path.text.startsWith('/') ? concat([cwd, path], '/') : path;
}

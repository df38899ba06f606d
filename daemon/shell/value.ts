import type { Effect } from '../effect.ts';

/** Stands in a value's text for each stretch that can't be known before the action runs. A private-use character. */
export const HOLE = '\u{F8F0}';

/** Where data came from, for the sources that matter to a verdict. */
export type Origin =
  /** The contents of a secret file; `read` is the effect that used it. */
  | { readonly kind: 'secret-file'; readonly read: Effect }
  /** With `presumedIn`, it only stands for whatever secrets that container or store has. */
  | {
      readonly kind: 'secret-variable';
      readonly name: string;
      readonly presumedIn?: string;
      readonly rearranged?: true;
    }
  | { readonly kind: 'download'; readonly url: string }
  | { readonly kind: 'decoded'; readonly by: string }
  /** A committed or staged version of what is at this real path. In an archive, names are relative to `base`. */
  | { readonly kind: 'revision'; readonly path: string; readonly base?: string }
  /** The contents of the file at this real path, which is named like a tar archive. */
  | { readonly kind: 'archive'; readonly path: string }
  /** What a command printed; `run` is its effect as it is to be stated if that is shown. */
  | { readonly kind: 'output'; readonly run: Effect };

/** An argument, a variable's value, a stream or a file's contents, as far as it can be known without running anything. */
export interface Value {
  readonly text: string;
  readonly origins: readonly Origin[];
}

const NO_ORIGINS: readonly Origin[] = [];
/** Origins are told apart by identity, so each has one twin. */
const rearrangedTwins = new WeakMap<Origin, Origin>();
export const MAX_GLIMPSE: number = 8;

export const EMPTY: Value = { text: '', origins: NO_ORIGINS };
export const UNKNOWN: Value = { text: HOLE, origins: NO_ORIGINS };

export function literal(text: string): Value {
  return { text, origins: NO_ORIGINS };
}

export function isKnown(value: Value): boolean {
  return !value.text.includes(HOLE);
}

/**
 * Stands for a short name whose spelling can't be known but can't matter either: a pid, a date, the random part of a
 * temp file's name. Unlike a hole, it can be part of a path that later commands find again.
 */
export function standIn(label: string): Value {
  return literal(`‹${label}›`);
}

/** Known to the letter, so that comparing it means something. */
export function isExact(value: Value): boolean {
  return isKnown(value) && !value.text.includes('‹');
}

/** The text, if all of it is known. */
export function knownText(value: Value | undefined): string | undefined {
  return value && isKnown(value) ? value.text : undefined;
}

/** New text that carries whatever its sources carried. */
export function derive(text: string, ...sources: readonly (Value | undefined)[]): Value {
  return { text, origins: originsOf(sources) };
}

/** For data that has been through something that may have brought the middle of a secret variable to one end. */
export function rearranged(value: Value): Value {
  if (value.origins.length === 0) return value;
  const origins = value.origins.map((origin) => {
    if (origin.kind !== 'secret-variable' || origin.rearranged) return origin;
    const twin = rearrangedTwins.get(origin) ?? { ...origin, rearranged: true };
    rearrangedTwins.set(origin, twin);
    return twin;
  });
  return { text: value.text, origins: [...new Set(origins)] };
}

export function concat(values: readonly Value[], separator: string = ''): Value {
  return { text: values.map((value) => value.text).join(separator), origins: originsOf(values) };
}

/** The pieces of a stream, without the empty one after a final separator. */
export function split(value: Value, separator: string | RegExp = '\n'): Value[] {
  const pieces = value.text.split(separator);
  if (pieces.at(-1) === '') pieces.pop();
  return pieces.map((text) => ({ text, origins: value.origins }));
}

export function isSecret(value: Value): boolean {
  return value.origins.some(({ kind }) => kind === 'secret-file' || kind === 'secret-variable');
}

/** Whether a slice takes so few characters, from either end, that they identify a secret without disclosing it. */
export function isGlimpse(of: Value, offset: number, length: number = Infinity): boolean {
  if (of.origins.some((origin) => 'rearranged' in origin)) return false;
  return offset < 0 ? offset >= -MAX_GLIMPSE : offset === 0 && length >= 0 && length <= MAX_GLIMPSE;
}

/** A stream on its way into an argument or a variable. A secret's text is dropped there, so no verdict can quote it. */
export function concealed(value: Value): Value {
  return isSecret(value) ? derive(HOLE, value) : value;
}

export function display(value: Value | string): string {
  const text = typeof value === 'string' ? value : value.text;
  return text.includes(HOLE) ? text.replaceAll(HOLE, '…') : text;
}

function originsOf(sources: readonly (Value | undefined)[]): readonly Origin[] {
  let origins = NO_ORIGINS;
  for (const source of sources) {
    if (!source || source.origins.length === 0 || source.origins === origins) continue;
    origins = origins.length === 0 ? source.origins : [...new Set([...origins, ...source.origins])];
  }
  return origins;
}

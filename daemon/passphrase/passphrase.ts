import { hash } from 'node:crypto';
import { lstatSync, rmSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { createQueue } from '../queue.ts';
import type { Recorder } from '../recorder.ts';

/** The approver's secret, and the connections that have shown it. */
export interface Passphrase {
  /** Always so for the privileged service, where a missing hash therefore locks everyone out. */
  isRequired(): boolean;
  isLocked(connection: object): boolean;
  /** Rejects with `WrongPassphrase` or `TooManyGuesses`. Showing the same text again costs nothing. */
  unlock(connection: object, text: string): Promise<void>;
  /** Locks every connection. */
  set(text: string, record: Recorder): Promise<void>;
  remove(record: Recorder): Promise<void>;
}

export class WrongPassphrase extends UserError {}
export class TooManyGuesses extends UserError {}

const MIN_LENGTH = 8;
const MAX_LENGTH = 256;
const FREE_GUESSES = 5;
const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS: number = 15 * 60_000;

export function passphraseFile({ state }: Paths): string {
  return path.join(state, 'passphrase.json');
}

export function openPassphrase(paths: Paths, now: () => number = () => performance.now()): Passphrase {
  const file = passphraseFile(paths);
  let unlocked = new WeakMap<object, string>();
  let failures = 0;
  let pausedUntil = -Infinity;
  /** Guesses take turns, so that sending many at once gains nothing. */
  const inTurn = createQueue();

  const isRequired = (): boolean =>
    paths.protectedUid !== undefined || lstatSync(file, { throwIfNoEntry: false }) !== undefined;

  async function guess(connection: object, text: string): Promise<void> {
    const digest = hash('sha256', text);
    if (unlocked.get(connection) === digest || !isRequired()) return;
    unlocked.delete(connection);
    const seconds = Math.ceil((pausedUntil - now()) / 1000);
    if (seconds > 0) throw new TooManyGuesses(`Too many wrong passphrases. Try again in ${seconds} s.`);
    if (await (await import('./hash-file.ts')).matchesHashFile(file, text)) {
      failures = 0;
      return void unlocked.set(connection, digest);
    }
    const excess = ++failures - FREE_GUESSES;
    if (excess >= 0) pausedUntil = now() + Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** excess);
    throw new WrongPassphrase('That is not the passphrase.');
  }

  return {
    isRequired,
    isLocked: (connection) => isRequired() && !unlocked.has(connection),
    unlock: (connection, text) => inTurn(() => guess(connection, text)),
    set: (text, record) =>
      inTurn(async () => {
        checkNewPassphrase(text);
        await record(`${isRequired() ? 'changed' : 'set'} the passphrase`, async () => {
          await (await import('./hash-file.ts')).writeHashFile(file, text);
          unlocked = new WeakMap();
        });
      }),
    remove: (record) =>
      inTurn(async () => {
        if (paths.protectedUid !== undefined) throw new UserError('The privileged service needs a passphrase.');
        if (isRequired()) await record('removed the passphrase', () => rmSync(file, { force: true }));
      }),
  };
}

export function checkNewPassphrase(text: string): void {
  const { length } = [...text];
  if (length < MIN_LENGTH || length > MAX_LENGTH || /[\p{Cc}\p{Cs}]/u.test(text))
    throw new UserError(`A passphrase is ${MIN_LENGTH} to ${MAX_LENGTH} printable characters. Nothing was changed.`);
}

import type { Paths } from '../paths.ts';

/**
 * Set in everything that a guarded shell starts. It links those processes into one session, and bars them from
 * human-only calls. Its value is `markPrefix` followed by the session's id.
 */
export const MARK_VARIABLE = 'VIBESEC_SESSION';

/** The largest below 2^32. */
const PRIME = 4_294_967_291n;

/**
 * Differs with the state directory, so that one VibeSec pays no heed to another's marks. No part of a mark is a secret,
 * and loading node:crypto would hold up every run and shell.
 */
export function markPrefix(paths: Paths): string {
  return `${(BigInt(`0x${Buffer.from(paths.state).toString('hex')}`) % PRIME).toString(16)}.`;
}

export function newSessionId(): string {
  return Math.floor(Math.random() * 16 ** 12)
    .toString(16)
    .padStart(12, '0');
}

/** The mark of a new session. The daemon learns of it from the first action that carries it. */
export function newMark(paths: Paths): string {
  return markPrefix(paths) + newSessionId();
}

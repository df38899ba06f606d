import { hash } from 'node:crypto';
import type { NewEvent } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { OnLoad } from '../policy/store.ts';

/** A file whose last entry lies further back is merely recorded again. */
const REMEMBERED_ENTRIES = 1000;

/**
 * Records each policy file that is loaded with another text than the ledger last saw. So an edit becomes an entry
 * whoever made it, and whether or not a daemon ran at the time.
 */
export async function watchDrift(ledger: Ledger, note: (event: NewEvent) => void): Promise<OnLoad> {
  const hashes = new Map<unknown, unknown>();
  // A damaged ledger must not keep the daemon from starting.
  for (const entry of await ledger.latest({ kind: 'policy' }, REMEMBERED_ENTRIES).catch(() => []))
    if ('details' in entry && entry.details?.loaded) hashes.set(entry.details.loaded, entry.details.sha256);

  return (file, text, project) => {
    const [before, sha256] = [hashes.get(file), text === undefined ? undefined : hash('sha256', text)];
    if (sha256 === before) return;
    hashes.set(file, sha256);
    const what = !sha256 ? 'is gone' : before ? 'has changed' : 'is new';
    note({ kind: 'policy', summary: `${file} ${what}`, project, details: { loaded: file, sha256 } });
  };
}

import { hash } from 'node:crypto';
import type { Ledger } from '../ledger/ledger.ts';
import type { Paths } from '../paths.ts';
import { fileReader } from '../policy/policy-file.ts';

/** For a start's entry. Only these two files can loosen the policy without a person's trust, which is an entry itself. */
export function policyHashes({ adminPolicy, userPolicy }: Paths): Record<string, string> {
  return { adminPolicy: hashOf(adminPolicy), userPolicy: hashOf(userPolicy) };
}

/** So that an edit made while no daemon ran is recorded too. Call it once this start's entry is written. */
export async function noteDrift(ledger: Ledger, paths: Paths): Promise<void> {
  const [before, now] = (await ledger.latest({ kind: 'start' }, 2)).map((entry) =>
    'details' in entry ? entry.details : undefined,
  );
  for (const name of ['adminPolicy', 'userPolicy'] as const)
    if (before && now && before[name] !== now[name])
      await ledger.recordFact({ kind: 'policy', summary: `${paths[name]} has changed since the daemon last started` });
}

function hashOf(file: string): string {
  try {
    const text = fileReader(file)();
    return text === undefined ? 'absent' : hash('sha256', text);
  } catch {
    // Each refusal says what is wrong with it.
    return 'unreadable';
  }
}

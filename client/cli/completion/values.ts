import { OPERATIONS } from '../../../daemon/effect.ts';
import { EVENT_KINDS } from '../../../daemon/ledger/entry.ts';
import { TOKEN_SCOPES } from '../../../daemon/server/scopes.ts';
import { DECISIONS } from '../../../daemon/verdict.ts';
import type { Client } from '../../sdk/index.ts';
import { occasionOf } from '../../wording.ts';

export type Candidate = readonly [value: string, meaning?: string];

type Source = () => Promise<Candidate[]>;

/** A shell's prompt must not hang on a frozen daemon. */
const PATIENCE_MS = 3000;

const requests = live(async (client) => (await client.pending()).map(({ id, summary }) => [id, summary]));
const sessions = live(async (client) => (await client.sessions()).map(({ id, agent }) => [id, agent]));
const stoppedSessions = live(async (client) =>
  (await client.sessions())
    .filter(({ stopped, kind }) => stopped && kind !== 'run' && kind !== 'shell')
    .map(({ id, agent }) => [id, agent]),
);
const checkpoints = live(async (client) =>
  (await client.checkpoints({ cwd: process.cwd(), limit: 20 })).map((one) => [one.id, occasionOf(one)]),
);

/** By `COMMAND SLOT`, or by an option alone for every command. Commander's own `choices` need no entry. */
const SOURCES: ReadonlyMap<string, Source> = new Map(
  Object.entries({
    '--agent': async () => (await import('../../../daemon/agents/locations.ts')).KNOWN_AGENTS.map((id) => [id]),
    '--decision': fixed(DECISIONS),
    '--effect': fixed(Object.keys(OPERATIONS)),
    '--operation': fixed([...new Set(Object.values(OPERATIONS).flat())]),
    '--kind': fixed(['verdict', ...EVENT_KINDS]),
    '--scope': fixed(TOKEN_SCOPES),
    '--rule': rules,
    '--overrides': rules,
    '--session': sessions,
    'logs export --format': fixed(['jsonl', 'csv', 'sarif']),
    'logs timeline session': sessions,
    'sessions stop id': sessions,
    'sessions resume id': stoppedSessions,
    'approve id': requests,
    'deny id': requests,
    'rollback id': checkpoints,
    'checkpoint diff id': checkpoints,
    'policy rule': rules,
  } satisfies Record<string, Source>),
);

export async function valuesFor(command: string, slot: string): Promise<Candidate[]> {
  return (SOURCES.get(`${command} ${slot}`) ?? SOURCES.get(slot))?.() ?? [];
}

function fixed(values: readonly string[]): Source {
  return async () => values.map((value) => [value]);
}

async function rules(): Promise<Candidate[]> {
  const engine = (await import('../judging.ts')).localEngine();
  return (await engine.policies.policyFor(await engine.project())).rules.map(({ id, reason }) => [id, reason]);
}

/** Only calls that need no passphrase belong here. Pressing Tab never starts a daemon. */
function live(list: (client: Client) => Promise<Candidate[]>): Source {
  return async () => {
    const client = await (await import('../daemon.ts')).connectIfRunning();
    setTimeout(() => process.exit(), PATIENCE_MS).unref();
    return client ? list(client) : [];
  };
}

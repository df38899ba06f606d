import type { Effect } from '../../../daemon/effect.ts';
import type { NewVerdict } from '../../../daemon/ledger/entry.ts';
import type { Filter } from '../../../daemon/ledger/filter.ts';
import { openLedger } from '../../../daemon/ledger/ledger.ts';
import { localWorkspace } from '../../../daemon/workspace/local.ts';
import { type Bench, median, type Row } from '../suite.ts';

const CLIENTS: number = 64;
const YEAR_MS: number = 365 * 86_400_000;
const STEPS: number = 100;
const MB: number = 1024 * 1024;

/** A year's ledger of `LEDGER_ENTRIES` entries. Five million need about 4 GB of disk. */
export default async function ledgerSuite(bench: Bench): Promise<Row[]> {
  const size = Number(process.env.LEDGER_ENTRIES ?? bench.runs(200_000));
  const start = Date.now() - YEAR_MS;
  let count = 0;
  // As in the scratch home's own environment: the key must not land in the caller's keyring.
  delete process.env.DBUS_SESSION_BUS_ADDRESS;
  const now = (): number => start + Math.floor((count / size) * YEAR_MS);
  const ledger = await openLedger(bench.paths, { workspace: localWorkspace(), now });

  async function fillTo(end: number): Promise<number> {
    const client = async (): Promise<void> => {
      while (count < end) await ledger.recordVerdict(verdictNumber(count++, bench));
    };
    return elapsed(() => Promise.all(Array.from({ length: CLIENTS }, client)));
  }
  let appendMs = 0;
  const resident: number[] = [];
  for (let step = 1; step <= STEPS; step++) {
    appendMs += await fillTo((size * step) / STEPS);
    resident.push(process.memoryUsage.rss() / MB);
  }
  // Garbage makes the size swing by more than the limit, so the low points of two quarters are compared.
  const lowestBefore = (step: number): number => Math.min(...resident.slice(step - STEPS / 4, step));
  const grown = lowestBefore(STEPS) - lowestBefore(STEPS / 2);

  const filters: Record<string, Filter> = {
    'last 100': {},
    'by decision': { decision: 'block' },
    'by agent': { agent: 'agent-1' },
    'by session': { session: 'session-3' },
    'by project': { project: bench.project },
    'by rule': { rule: 'rule-0' },
    'by time': { since: start + YEAR_MS / 10, until: start + YEAR_MS / 2 },
  };
  const queries: [string, () => unknown][] = [
    ...Object.entries(filters).map(([name, filter]): [string, () => unknown] => [
      name,
      () => ledger.latest(filter, 100),
    ]),
    ['counts', () => ledger.counts()],
    ['verdicts by the hour', () => ledger.verdictsByHour()],
    ['interrupting rules', () => ledger.interruptingRules(10)],
  ];
  const rows: Row[] = [];
  for (const [name, query] of queries) {
    const samples: number[] = [];
    while (samples.length < 5) samples.push(await elapsed(query));
    rows.push({
      name: `ledger of ${size}: ${name}`,
      value: median(samples),
      unit: 'ms',
      target: { kind: 'at most', limit: 50 },
    });
  }
  await ledger.close();

  const verifyMs = await elapsed(() => bench.vibesec('logs', 'verify'));
  return [
    {
      name: `ledger append, ${CLIENTS} clients`,
      value: (size / appendMs) * 1000,
      unit: '/s',
      target: { kind: 'at least', limit: 10_000 },
    },
    { name: 'ledger memory growth, second half', value: grown, unit: 'MB', target: { kind: 'at most', limit: 20 } },
    ...rows,
    {
      name: 'logs verify',
      value: (size / verifyMs) * 1000,
      unit: 'rows/s',
      target: { kind: 'at least', limit: 100_000 },
    },
  ];
}

async function elapsed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function verdictNumber(n: number, { project, env }: Bench): NewVerdict {
  const file = `src/module-${n}.ts`;
  const command = { argv: ['git', 'diff', '--stat', file] };
  const effects: Effect[] = [
    { kind: 'run', operation: 'program', resource: 'git', tags: ['shown'], summary: 'runs git', command },
    {
      kind: 'read',
      operation: 'use',
      resource: `${project}/${file}`,
      tags: ['project'],
      summary: `reads ${file}`,
      command,
    },
  ];
  const decision = n % 50 > 0 ? 'allow' : n % 100 > 0 ? 'ask' : 'block';
  const rule = decision === 'allow' ? null : `rule-${n % 7}`;
  return {
    agent: `agent-${n % 3}`,
    session: `session-${Math.floor(n / 500)}`,
    route: 'hook',
    uid: 1000,
    pid: 4242,
    action: { steps: [{ tool: 'shell', text: command.argv.join(' ') }], cwd: project, env, envIsExact: false },
    verdict: {
      decision,
      rule,
      reason: 'A reason',
      risk: { score: 0, level: 'low', signals: [] },
      effects,
      matches: [],
      project,
    },
  };
}

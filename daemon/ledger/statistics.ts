import type { Database } from 'better-sqlite3';
import type { Decision } from '../verdict.ts';
import type { Answer } from './entry.ts';
import { HOUR_MS } from './tally.ts';

/** Milliseconds since the epoch. Counts are kept by the hour, so a period is widened to whole hours. */
export interface Period {
  readonly since?: number;
  readonly until?: number;
}

export type DecisionCounts = Record<Decision, number>;

export interface Counts extends DecisionCounts {
  /** Of every kind, approvals and outcomes included. */
  readonly entries: number;
  readonly answers: Record<Answer, number>;
}

export interface Bucket extends DecisionCounts {
  /** When it starts, in ISO 8601. */
  readonly time: string;
}

export interface RuleCounts {
  readonly rule: string;
  readonly ask: number;
  readonly block: number;
  /** A rule that is nearly always approved interrupts for nothing. */
  readonly approved: number;
  readonly denied: number;
}

const IN_PERIOD: string = 'FROM counts WHERE hour >= @first AND hour < @end';

export function countsIn(db: Database, period: Period): Counts {
  const decisions = `SELECT coalesce(sum(count), 0) AS entries, ${sums('allow', 'ask', 'block')} ${IN_PERIOD}`;
  const outcomes = sums('approved', 'denied', 'expired', 'withdrawn', 'delegated');
  const { entries, allow, ask, block, ...answers } = db
    .prepare(`SELECT * FROM (${decisions}), (SELECT ${outcomes} ${IN_PERIOD} AND kind = 'approval')`)
    .get(hours(period)) as Record<'entries' | Decision | Answer, number>;
  return { entries, allow, ask, block, answers };
}

/** Oldest first, in UTC. Buckets without verdicts are left out. */
export function verdictsByHour(db: Database, period: Period): Bucket[] {
  return db
    .prepare<[object], Bucket>(
      `SELECT strftime('%Y-%m-%dT%H:00:00.000Z', hour * 3600, 'unixepoch') AS time, ${sums('allow', 'ask', 'block')}
       ${IN_PERIOD} AND kind = 'verdict' GROUP BY hour ORDER BY hour`,
    )
    .all(hours(period));
}

export function interruptingRules(db: Database, limit: number, period: Period): RuleCounts[] {
  return db
    .prepare<[object], RuleCounts>(
      `SELECT rule, ${sums('ask', 'block', 'approved', 'denied')} ${IN_PERIOD} AND rule <> ''
       GROUP BY rule HAVING ask + block > 0 ORDER BY ask + block DESC, rule LIMIT @limit`,
    )
    .all({ ...hours(period), limit });
}

function sums(...results: readonly (Decision | Answer)[]): string {
  return results.map((result) => `coalesce(sum(count) FILTER (WHERE result = '${result}'), 0) AS ${result}`).join(', ');
}

function hours({ since = 0, until = Number.MAX_SAFE_INTEGER }: Period): { first: number; end: number } {
  return { first: Math.floor(since / HOUR_MS), end: Math.ceil(until / HOUR_MS) };
}

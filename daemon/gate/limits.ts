import type { Action } from '../action.ts';
import type { TokenMeter } from '../agents/usage.ts';
import { durationText } from '../duration.ts';
import type { SessionLimits } from '../policy/session-limits.ts';
import { counted } from '../text.ts';
import type { Ruling } from './gate.ts';
import { fingerprintOf } from './grants.ts';
import type { Life } from './life.ts';
import type { Origin } from './sessions.ts';

/** No honest work asks for the same refused thing this often in a row. */
const DEFAULT_REPEATS = 25;
const MINUTE_MS = 60_000;

/** Whether the limits count this action. Counts it if so. */
export function countAction({ session: { life }, caller: { route } }: Origin): boolean {
  if (route === 'hook' && !life.hooked) Object.assign(life, { hooked: true, actions: 0, recent: [] });
  const counts = route === 'hook' || (!life.hooked && route !== 'egress');
  if (counts) life.actions++;
  return counts;
}

/** Forgets what a session has used up. Its transcript still holds the earlier tokens, so the next reading is the new zero. */
export function countAfresh(life: Life, meter: TokenMeter): void {
  let zero: number | undefined;
  Object.assign(life, { startedAt: Date.now(), actions: 0, recent: [], streak: undefined, tokens: undefined });
  life.meter = (transcript) => meter(transcript).then((tokens) => tokens - (zero ??= tokens));
}

/** Why the session must stop, if it has used something up. */
export function spentLimit(life: Life, { time, actions, tokens }: SessionLimits): string | undefined {
  if (time && Date.now() - life.startedAt >= time * 1000) return timeIsUp(time);
  if (actions && life.actions > actions) return `it reached its limit of ${counted(actions, 'action')}`;
  if (tokens && (life.tokens ?? 0) > tokens) return `it reached its limit of ${counted(tokens, 'model token')}`;
  return undefined;
}

export function timeIsUp(seconds: number): string {
  return `it reached its time limit of ${durationText(seconds)}`;
}

/** The seconds until the session may act again; 0 if it may now, which uses up one of its actions for a minute. */
export function takeTurn(life: Life, { rate }: SessionLimits): number {
  if (!rate) return 0;
  const now = performance.now();
  while (now - (life.recent[0] ?? now) >= MINUTE_MS) life.recent.shift();
  if (life.recent.length >= rate) return Math.ceil(((life.recent[0] ?? now) + MINUTE_MS - now) / 1000);
  life.recent.push(now);
  return 0;
}

/** Notes how an action ended. */
export function countRuling({ session, caller: { route } }: Origin, action: Action, { result, verdict }: Ruling): void {
  const { life } = session;
  life.lastAt = Date.now();
  if (result !== 'refuse') {
    life.counts[verdict.decision === 'allow' ? 'allowed' : 'approved']++;
    // A loop of refused programs also starts harmless ones, such as its shell and `sleep`.
    if (route !== 'exec-gate' && route !== 'egress') life.streak = undefined;
    return;
  }
  const rule = verdict.rule ?? '';
  life.counts.refused++;
  life.refusedBy.set(rule, (life.refusedBy.get(rule) ?? 0) + 1);
  if (route === 'egress' || rule.startsWith('session.')) return;
  const fingerprint = fingerprintOf(action, session);
  const repeats = life.streak?.fingerprint === fingerprint ? life.streak.repeats + 1 : 1;
  life.streak = { length: (life.streak?.length ?? 0) + 1, repeats, fingerprint };
}

/** Why the session must stop, if it is caught in a loop of refusals. */
export function loopLimit({ streak, supervisor }: Life, limits: SessionLimits): string | undefined {
  // Nobody may be watching a run. Elsewhere a person is, and stopping their session takes a setting.
  const { refusals = Infinity, repeats = supervisor?.kind === 'run' ? DEFAULT_REPEATS : Infinity } = limits;
  if (!streak) return undefined;
  if (streak.length >= refusals) return `${counted(streak.length, 'action')} in a row were refused`;
  return streak.repeats >= repeats
    ? `the same action was refused ${counted(streak.repeats, 'time')} in a row`
    : undefined;
}

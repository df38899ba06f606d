import type { TokenMeter } from '../agents/usage.ts';
import type { SessionLimits } from '../policy/session-limits.ts';
import type { ProcessFacts } from '../system/processes.ts';

export type { SessionLimits };

/** What a session has done, and how it stands. */
export interface Life {
  startedAt: number;
  lastAt: number;
  /** That of its first action. Its policy sets the limits, wherever the session goes later. */
  project?: string;
  /** The agent's process, as a hook showed it. */
  agentProcess?: ProcessFacts;
  supervisor?: Supervisor;
  /** Why every further action is refused. */
  stopped?: string;
  /** The agent has said that the session is over. */
  ended?: boolean;
  /** The program of a run has ended. What it started may live on. */
  exited?: boolean;
  /** By any route. */
  readonly counts: { allowed: number; approved: number; refused: number };
  /** How often each rule refused. */
  readonly refusedBy: Map<string, number>;
  /** What the limits count: tool calls where hooks report them, else every action. */
  actions: number;
  hooked?: boolean;
  /** When each of those in the last minute came, by `performance.now()`. Kept only under a limit on the rate. */
  recent: number[];
  /** The refusals since an action was last allowed, and how many of the latest were of one action. */
  streak?: { readonly length: number; readonly repeats: number; readonly fingerprint: string };
  meter?: TokenMeter;
  tokens?: number;
}

/** The process that `vibesec run` or `vibesec shell` keeps above everything that it starts. */
export interface Supervisor {
  readonly process: ProcessFacts;
  readonly kind: 'run' | 'shell';
  readonly gated: boolean;
  readonly sandboxed?: boolean;
  /** Scrubbed. */
  readonly command: string;
  readonly limits: SessionLimits;
}

export function newLife(): Life {
  const now = Date.now();
  const counts = { allowed: 0, approved: 0, refused: 0 };
  return { startedAt: now, lastAt: now, counts, refusedBy: new Map(), actions: 0, recent: [] };
}

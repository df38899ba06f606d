import type { Action, Route, Step } from '../action.ts';
import type { Verdict } from '../verdict.ts';

/** Who asked, as far as the route can tell. */
export interface Asker {
  readonly agent: string;
  readonly session: string;
  readonly route: Route;
  readonly uid?: number;
  readonly pid?: number;
}

/** A verdict to record, as it is: the ledger scrubs it, and keeps neither the environment nor file contents. */
export interface NewVerdict extends Asker {
  readonly action: Action;
  readonly verdict: Verdict;
  /** The earlier verdicts whose approval covered some of this action's effects. */
  readonly grantedBy?: readonly number[];
}

/** `delegated`: left to the agent's own prompt. `withdrawn`: the asker went away. */
export const ANSWERS = ['approved', 'denied', 'expired', 'withdrawn', 'delegated'] as const;
export type Answer = (typeof ANSWERS)[number];

/** Who answered or acted. */
export interface Person {
  /** A user's name, or a token's. */
  readonly by?: string;
  /** What they used, such as `cli` or `vscode`. */
  readonly client?: string;
  readonly uid?: number;
  readonly pid?: number;
}

/** How an ASK ended. A request that expired can still be approved, so the last answer stands. */
export interface Approval extends Person {
  readonly answer: Answer;
  readonly scope?: 'once' | 'session' | 'always';
  readonly note?: string;
  /** Only in an entry that was written late. */
  readonly details?: { readonly happenedAt: string };
}

/** What became of an action that was let through. */
export interface Outcome {
  readonly status: 'succeeded' | 'failed' | 'not-run';
  readonly exitCode?: number;
  readonly signal?: string;
  readonly detail?: string;
}

/** `ledger` is for the ledger's own upkeep. */
export const EVENT_KINDS = [
  'start',
  'stop',
  'policy',
  'trust',
  'token',
  'passphrase',
  'session',
  'review',
  'verify',
  'checkpoint',
  'finding',
  'ledger',
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

/** Anything worth recording that is not about one action. */
export interface NewEvent extends Person {
  readonly kind: EventKind;
  /** One line for a person: "trusted the policy of /home/dev/app". */
  readonly summary: string;
  readonly agent?: string;
  readonly session?: string;
  readonly project?: string;
  readonly details?: Readonly<Record<string, unknown>>;
}

interface Stamp {
  /** Counts up from 1, without gaps. */
  readonly id: number;
  /** ISO 8601, in UTC. */
  readonly time: string;
}

/** A step without file contents, aliases or prelude. `bytes` is the size of what a write or an edit adds. */
export type RecordedStep = Step & { readonly bytes?: number };

/** Scrubbed throughout, so it is safe to show or send. */
export interface VerdictEntry extends Stamp, Asker, Verdict {
  readonly kind: 'verdict';
  /** The action in short: the command, or "read /path". */
  readonly summary: string;
  readonly cwd: string;
  readonly steps: readonly RecordedStep[];
  /** Set where text, steps or effects were left out for size. Effects that a rule matched are the last to go. */
  readonly clipped?: true;
  readonly grantedBy?: readonly number[];
  /** Folded in from later entries. */
  readonly approval?: Approval & Stamp;
  readonly outcome?: Outcome & Stamp;
}

export interface EventEntry extends Stamp, NewEvent {}

export type Entry = VerdictEntry | EventEntry;

export interface ApprovalEntry extends Stamp, Approval {
  readonly kind: 'approval';
  readonly verdict: number;
}

export interface OutcomeEntry extends Stamp, Outcome {
  readonly kind: 'outcome';
  readonly verdict: number;
}

/** An entry of its own in the chain, which queries fold into the verdict that it names. */
export type Sequel = ApprovalEntry | OutcomeEntry;

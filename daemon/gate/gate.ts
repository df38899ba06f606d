import type { Action, Environment, Route, Step } from '../action.ts';
import type { Peer } from '../system/peer.ts';
import type { Verdict } from '../verdict.ts';

/** The one way in for every route. No method throws or rejects: whatever goes wrong ends in a refusal. */
export interface Gate {
  /** Judges, waits for approval if it must, and records, all before it resolves. */
  decide(action: Action, caller: Caller): Promise<Ruling>;
  /** Refuses and records input that could not be made into an action, such as a malformed payload. */
  refuse(problem: string, caller: Caller, cwd?: string): Promise<Ruling>;
  /** An action has ended: records its outcome and ends its grant. */
  finish(outcome: Outcome, caller: Caller): Promise<void>;
  /**
   * An agent's life outside tool calls. `turn-end` ends the grants of its calls; `end` ends the session. The first
   * notice with a `cwd` takes the session's checkpoint of that project, which few callers wait for.
   */
  notice(event: 'start' | 'turn-end' | 'end', caller: Caller, env?: Environment, cwd?: string): Promise<void>;
}

/** Who asks, as far as the route knows. */
export interface Caller {
  readonly route: Route;
  /** From `peerOf(socket)`; reuse the object for the length of a connection. Absent over TCP. */
  readonly peer?: Peer;
  /** The agent's id, such as `claude-code`. Other routes inherit it from the hook of their session. */
  readonly agent?: string;
  /** The agent's own name for its session. */
  readonly session?: string;
  /** The agent's own id for this tool call, which its post-tool event repeats. */
  readonly call?: string;
  /**
   * The pid of the process that will run the action (a stub's or an interactive shell's `$$`). An approval covers it
   * and its descendants, until it asks again by the same route. The peer, if absent.
   */
  readonly runner?: number;
  /** Under the exec gate: the file that is to start, then its arguments. */
  readonly program?: readonly string[];
  /** The agent's record of its conversation, which says how many model tokens it has used. */
  readonly transcript?: string;
  /** The agent has a prompt of its own that works in its current mode. */
  readonly hasOwnPrompt?: boolean;
  /** A hook that may outlive its agent, so that the process above it proves nothing. */
  readonly isDetached?: boolean;
  /** The caller can write other text than it was given: see `Ruling.masked`. */
  readonly canMask?: boolean;
  /** The caller shows a person the request itself, so nobody needs to be called. */
  readonly attended?: boolean;
  /** The longest that the caller can wait for an approval, if that is less than `approval.timeout`. */
  readonly patienceMs?: number;
  /** Abort it when the client dies: its request is withdrawn. It is read only if the action waits. */
  readonly signal?: AbortSignal;
  /** Called once if the action starts to wait, with a line for the user, the request's id and the longest wait. */
  readonly onWait?: (notice: string, id: string, waitMs: number) => void;
}

export interface Ruling {
  /** Names the action in the ledger, and its request if it had one. */
  readonly id: string;
  /** `prompt` hands the question to the agent's own prompt, and is given only to a caller with `hasOwnPrompt`. */
  readonly result: 'proceed' | 'refuse' | 'prompt';
  /** The whole text for whoever asked, scrubbed and safe to print. Empty for `proceed`. */
  readonly message: string;
  /** As recorded, so scrubbed. An approved action's decision is still `ask`. */
  readonly verdict: Verdict;
  /** Only for a caller with `canMask`: the ruling is for these steps, which must take the place of its own. */
  readonly masked?: readonly Step[];
  /** The value for `MARK_VARIABLE` in whatever the action starts. */
  readonly mark: string;
}

export interface Outcome {
  /** The ruling's id. Without it the action is found by `caller.call`, or else is the session's latest by that route. */
  readonly id?: string;
  readonly succeeded: boolean;
  readonly exitCode?: number;
}

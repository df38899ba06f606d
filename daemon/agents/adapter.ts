import type { Environment, Step } from '../action.ts';
import type { Fields } from './documents.ts';
import type { AgentId } from './locations.ts';

/** One agent's hook protocol. It only translates: what is allowed is the gate's business. */
export interface Adapter {
  /** Throws if the payload is not what the agent sends. */
  read(payload: Fields, env: Environment): Reading;
  /** Whether the agent, started in a terminal with these arguments, has its own prompt. For one whose payload doesn't say. */
  promptsUnder?(argv: readonly string[]): boolean;
  /** Another agent that runs this one's hooks, if the payload is that agent's. */
  borrower?(payload: Fields): AgentId | undefined;
}

export interface Reading {
  readonly event: HookEvent;
  readonly session?: string;
  readonly call?: string;
  readonly cwd?: string;
  /** The agent would put an "ask" to its user, with the reason, in its current mode. */
  readonly hasOwnPrompt?: boolean;
  /** The agent does not wait for this hook, and may be gone. */
  readonly isDetached?: boolean;
  /** Set where the agent's hook timeout is fixed, and may be shorter than the approval timeout. */
  readonly patienceMs?: number;
}

export type HookEvent =
  | { readonly kind: 'tool'; readonly steps: readonly Step[] }
  | { readonly kind: 'result'; readonly succeeded: boolean; readonly exitCode?: number }
  /** The agent sends the model the files that `text` mentions, and those `attached`. */
  | { readonly kind: 'prompt'; readonly text: string; readonly attached?: readonly string[] }
  /** A settings file has changed under a running session. */
  | { readonly kind: 'settings'; readonly file: string }
  /** The agent has finished its work. Unless `isFinal`, the reply can send it back. */
  | { readonly kind: 'stop'; readonly isFinal?: boolean }
  /** `turn-end` is a prompt that holds nothing to judge. */
  | { readonly kind: 'start' | 'turn-end' | 'end' | 'other' };

/** The value of a field that must be there, as text. */
export function required(value: unknown, field: string): string {
  if (typeof value !== 'string' || value.trim() === '') throw new Error(`${field} is missing or is not text`);
  return value;
}

export function optional(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** An event that we don't know may be about to do something, so it is not let through. */
export function unknownEvent(name: unknown): never {
  throw new Error(typeof name === 'string' ? `the event "${name.slice(0, 80)}" is unknown` : 'it names no event');
}

import type { Environment } from '../daemon/action.ts';
import type { Peer } from '../daemon/system/peer.ts';

/*
 * The agent socket's protocol, made so that `printf` can write it and `read` can read it.
 *
 * A request is a run of fields, each ended by a NUL, so a field holds any bytes that an argument can:
 *
 *     MAGIC  pid  cwd  count  (route  operand...)  NAME=value...  (an empty field)  [body]
 *
 * `count` covers the route and its operands. A route in ROUTES_WITH_BODY takes the rest of the stream as its body;
 * after any other, the connection may carry further requests. They are answered as they are decided, in lines that
 * begin with the request's pid. TEXT is escaped for `printf %b`.
 *
 *     pid wait             no answer yet; sent now and then, so that each side notices if the other is gone
 *     pid say TEXT         for stderr
 *     pid end:STATUS TEXT  the answer: an exit status, and TEXT for stdout
 *     pid fail TEXT        there will be no answer, and why (pid 0: for any request on this connection)
 *
 * Anything but a whole `end` line is a refusal.
 */

export const MAGIC = 'vibesec1';
export const ROUTES_WITH_BODY: readonly string[] = ['hook', 'line'];

export const MAX_REQUEST_BYTES: number = 16 * 1024 * 1024;
/** On one connection. */
export const MAX_UNANSWERED = 1024;
/** A client gives up on a daemon that has been silent for this long. */
export const SILENCE_SECONDS = 15;
/** The exit status of a refused command, as of one that cannot be executed. */
export const REFUSED = 126;
/** Allows a shim's program, and says that its environment holds variables that dash drops. No shell fails with this. */
export const RESTORE_FIRST = 100;
/** Has a stop hook start the verifier, with the reply's text as its ticket. */
export const VERIFY_FIRST = 101;
/** The only reply that a stop hook passes on. Some agents' refusals have the status 0. */
export const STOP_REPLY = 102;
/** Has a shim that left out its environment ask again, with it. Nothing has been judged. */
export const ASK_IN_FULL = 103;

/** What a stub prints, and its exit status. */
export interface StubReply {
  readonly stdout?: string;
  readonly stderr?: string;
  readonly status: number;
}

/** One run of a hook stub. */
export interface HookRequest {
  /** The stub's name. */
  readonly agent: string;
  /** The stub's arguments. */
  readonly args: readonly string[];
  /** The stub's stdin. */
  readonly payload: string;
  /** The stub's own. It is not an absolute path if the directory has been deleted. */
  readonly cwd: string;
  readonly env: Environment;
  /** These three are for the gate's `Caller`. */
  readonly peer: Peer;
  readonly signal: AbortSignal;
  readonly onWait: (notice: string) => void;
}

/** Becomes the executable `paths.hooks/AGENT`. */
export interface HookStub {
  readonly agent: string;
  /** The reply when the daemon gives none. The cause follows on stderr. */
  readonly refusal: StubReply;
}

/** A request without a body. `words` are the route and its operands, and `env` holds `NAME=value`. */
export function requestText(pid: number, cwd: string, words: readonly string[], env: readonly string[] = []): string {
  return [MAGIC, pid, cwd, words.length, ...words, ...env, '', ''].join('\0');
}

/** As `NAME=value`. */
export function variablesOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).map((entry) => entry.join('='));
}

export function replyLine(pid: number, word: 'wait' | 'say' | 'fail' | `end:${number}`, text: string = ''): string {
  // `read` would trim the spaces at either end, and no shell variable holds a NUL.
  const escaped = text
    .replaceAll('\\', '\\\\')
    .replaceAll('\n', '\\n')
    .replaceAll('\0', '')
    .replace(/^ | $/g, '\\0040');
  return `${pid} ${word} ${escaped}\n`;
}

/** The reverse of `replyLine`. */
export function readReplyLine(line: string): { pid: number; word: string; text: string } {
  const [start = '', pid, word = ''] = /^(\d+) (\S+) /.exec(line) ?? [];
  const text = line
    .slice(start.length)
    .replace(/\\(\\|n|0040)/g, (_, code) => (code === 'n' ? '\n' : code === '\\' ? '\\' : ' '));
  return { pid: Number(pid), word, text };
}

import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../daemon/errors.ts';
import { ensureDaemon, isListening } from '../../daemon/lifecycle/ensure.ts';
import type { Paths } from '../../daemon/paths.ts';
import { connectToAgentSocket } from '../connect.ts';
import { MAX_UNANSWERED, readReplyLine, requestText, SILENCE_SECONDS } from '../protocol.ts';

export interface Request {
  /** The route, then its operands. */
  readonly words: readonly string[];
  readonly cwd: string;
  readonly env?: readonly string[];
  readonly onSay?: (text: string) => void;
}

export interface Answer {
  readonly status: number;
  readonly stdout: string;
}

/** A lasting connection to the agent socket, on which many requests may wait at once. */
export interface Link {
  /** Starts the daemon if need be. Rejects with a `UserError` if it gives no answer. */
  ask(request: Request): Promise<Answer>;
  /** Connects, and gives the answer to the greeting. */
  greet(): Promise<Answer | undefined>;
  /** Connects and greets again if a daemon is back, without starting one. */
  revive(): Promise<void>;
  close(): void;
}

interface Waiting {
  readonly request: Request;
  readonly resolve: (answer: Answer) => void;
  readonly reject: (error: Error) => void;
}

const NO_ANSWER = 'The daemon gave no answer. `vibesec doctor` says what to mend.';
/** The daemon has gone, as against being silent or refusing. Its successor may answer. */
class HungUp extends UserError {}

/** A daemon that dies may drop its connections before it stops listening. */
const DYING_MS = 300;
const MAX_NUMBER = 999_999_999;

/** `greeting` goes first on every connection, since a daemon that has been restarted knows nothing. A repeated one ends in `again`. */
export function openLink(paths: Paths, greeting?: Request): Link {
  const waiting = new Map<number, Waiting>();
  let connection: Promise<Socket> | undefined;
  /** Those that would be more than the daemon takes at once. */
  const queue: (() => void)[] = [];
  let asking = 0;
  let number = 0;
  let greeted: Answer | undefined;
  let closed = false;

  async function connect(): Promise<Socket> {
    // Whoever started a supervisor has just seen to it that the daemon is not an older one.
    if (!greeting) await ensureDaemon(paths);
    const socket = await connectToAgentSocket(paths);
    let rest = '';
    socket.setEncoding('utf8').on('data', (text: string) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop() ?? '';
      lines.forEach(hear);
    });
    socket.setTimeout(SILENCE_SECONDS * 1000).on('timeout', () => {
      if (waiting.size > 0) socket.destroy();
      fail([...waiting.keys()], new UserError(NO_ANSWER));
    });
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      connection = undefined;
      fail([...waiting.keys()], new HungUp(NO_ANSWER));
    });
    if (greeting)
      greeted = await send(socket, greeted ? { ...greeting, words: [...greeting.words, 'again'] } : greeting);
    return socket;
  }

  /** Requests are numbered, not named by pid: a late answer must never serve a process's next call. */
  function send(socket: Socket, request: Request): Promise<Answer> {
    const { words, cwd, env } = request;
    if (socket.destroyed) return Promise.reject(new HungUp(NO_ANSWER));
    number = (number % MAX_NUMBER) + 1;
    socket.write(requestText(number, cwd, words, env));
    return new Promise((resolve, reject) => waiting.set(number, { request, resolve, reject }));
  }

  function hear(line: string): void {
    const { pid, word, text } = readReplyLine(line);
    if (word === 'say') waiting.get(pid)?.request.onSay?.(text);
    else if (word === 'fail') fail(pid === 0 ? [...waiting.keys()] : [pid], new UserError(text));
    else if (word.startsWith('end:')) {
      waiting.get(pid)?.resolve({ status: Number(word.slice(4)), stdout: text });
      waiting.delete(pid);
    }
  }

  function fail(numbers: readonly number[], error: Error): void {
    for (const failed of numbers) {
      waiting.get(failed)?.reject(error);
      waiting.delete(failed);
    }
  }

  function connected(): Promise<Socket> {
    return (connection ??= connect().catch((error: unknown) => {
      connection = undefined;
      throw error;
    }));
  }

  /** Tries once more if the daemon hangs up. */
  async function onConnection<T>(use: (socket: Socket) => Promise<T>): Promise<T> {
    try {
      return await use(await connected());
    } catch (error) {
      if (!(error instanceof HungUp) || closed) throw error;
      await sleep(DYING_MS);
      return use(await connected());
    }
  }

  return {
    async ask(request) {
      if (++asking > MAX_UNANSWERED) await new Promise<void>((resolve) => queue.push(resolve));
      try {
        return await onConnection((socket) => send(socket, request));
      } finally {
        asking--;
        queue.shift()?.();
      }
    },
    greet: () => onConnection(() => Promise.resolve(greeted)),
    async revive() {
      if (!connection && (await isListening(paths))) await connected();
    },
    close() {
      closed = true;
      void connection?.then(
        (socket) => socket.destroy(),
        () => undefined,
      );
    },
  };
}

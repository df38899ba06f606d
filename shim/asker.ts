import { type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { UserError } from '../daemon/errors.ts';
import type { Paths } from '../daemon/paths.ts';
import { connectToAgentSocket } from './connect.ts';
import { readReplyLine, requestText, SILENCE_SECONDS, variablesOf } from './protocol.ts';

/** Sends a message to a route of the agent socket that speaks JSON. Rejects unless the daemon answers. */
export type Ask = <Reply>(message: object, signal?: AbortSignal) => Promise<Reply>;

interface Connection {
  readonly socket: Socket;
  readonly lines: AsyncIterator<string, undefined>;
}

const MOST_IDLE = 4;

/**
 * For a program on the agent's side. Each request has a connection to itself while it lasts, so that closing that
 * withdraws it. A missing daemon is started; its notices go to stderr; an idle connection keeps no process alive.
 */
export function askerFor(paths: Paths, route: string, cwd: string = process.cwd()): Ask {
  const idle: Connection[] = [];
  const env = variablesOf(process.env);

  return async <Reply>(message: object, signal?: AbortSignal): Promise<Reply> => {
    let connection = idle.pop();
    while (connection && !connection.socket.writable) connection = idle.pop();
    connection ??= await open(paths);
    const { socket } = connection;
    const withdraw = (): void => void socket.destroy();
    signal?.addEventListener('abort', withdraw);
    try {
      signal?.throwIfAborted();
      socket.ref().setTimeout(SILENCE_SECONDS * 1000);
      socket.write(requestText(process.pid, cwd, [route, JSON.stringify(message)], env));
      const reply = JSON.parse(await answerOn(connection)) as Reply;
      if (idle.length < MOST_IDLE) idle.push({ ...connection, socket: socket.unref().setTimeout(0) });
      else socket.destroy();
      return reply;
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      signal?.removeEventListener('abort', withdraw);
    }
  };
}

async function open(paths: Paths): Promise<Connection> {
  const socket = await connectToAgentSocket(paths);
  const reader = createInterface({ input: socket }).on('error', () => socket.destroy());
  socket.on('timeout', () => socket.destroy()).on('close', () => reader.close());
  return { socket, lines: reader[Symbol.asyncIterator]() };
}

async function answerOn({ lines }: Connection): Promise<string> {
  for (let line; (line = (await lines.next()).value) !== undefined;) {
    const { word, text } = readReplyLine(line);
    if (word === 'end:0') return text;
    if (word === 'say') process.stderr.write(text);
    else if (word !== 'wait') throw new UserError(text);
  }
  throw new UserError('The daemon gave no answer. Run `vibesec start`, or `vibesec doctor` if it is already running.');
}

import type { Socket } from 'node:net';
import { MAX_UNANSWERED, replyLine, type StubReply } from '../../../shim/protocol.ts';
import { messageOf, UserError } from '../../errors.ts';
import { type Peer, peerOf } from '../../system/peer.ts';
import { type Frame, FrameReader } from './frames.ts';

/** The other end of one request. */
export interface Client {
  readonly peer: Peer;
  /** Aborted when the client dies. */
  readonly signal: AbortSignal;
  /** Shows a line on the client's stderr. */
  readonly onWait: (notice: string) => void;
}

export interface Service {
  answer(frame: Frame, client: Client): Promise<StubReply>;
  /** Takes note of input that was turned away unjudged, and gives the text for its sender. */
  turnAway(problem: unknown, peer: Peer): Promise<string>;
  /** How long a client may take to send one request, and to leave once it has been turned away. */
  readonly sendTimeoutMs: number;
}

/** Node gets no event when a client that has shut down its side dies: only a write shows it. */
const HEARTBEAT_MS = 100;
/** Of replies that the client has not read. */
const MAX_BACKLOG_BYTES: number = 4 * 1024 * 1024;

/** Answers each request of a connection as it is decided, and closes after the last. Needs `allowHalfOpen`. */
export function serveConnection(socket: Socket, service: Service): void {
  const peer = peerOf(socket);
  const reader = new FrameReader();
  const gone = new AbortController();
  /** The pid of each request that has no answer yet. */
  const unanswered: number[] = [];
  let heartbeat: NodeJS.Timeout | undefined;
  let reading = true;
  let deadline: NodeJS.Timeout | undefined;

  function send(line: string): void {
    if (socket.writableLength > MAX_BACKLOG_BYTES) socket.destroy();
    else if (socket.writable) socket.write(line);
  }

  /** Sends what `lines` gives, with heartbeats until then. */
  async function reply(pid: number, lines: Promise<string>): Promise<void> {
    unanswered.push(pid);
    heartbeat ??= setTimeout(beat, HEARTBEAT_MS);
    send(await lines);
    unanswered.splice(unanswered.indexOf(pid), 1);
    closeIfDone();
  }

  function beat(): void {
    for (const pid of unanswered) send(replyLine(pid, 'wait'));
    heartbeat = unanswered.length > 0 ? heartbeat?.refresh() : undefined;
  }

  async function answer(frame: Frame): Promise<string> {
    const say = (text: string): string => replyLine(frame.pid, 'say', `${text.trimEnd()}\n`);
    try {
      const client = { peer, signal: gone.signal, onWait: (notice: string): void => send(say(notice)) };
      const { stdout, stderr, status } = await service.answer(frame, client);
      return (stderr ? say(stderr) : '') + replyLine(frame.pid, `end:${status}`, stdout);
    } catch (error) {
      return failure(frame.pid, error);
    }
  }

  async function failure(pid: number, problem: unknown): Promise<string> {
    return replyLine(pid, 'fail', await service.turnAway(problem, peer).catch(messageOf));
  }

  function accept(frame: Frame): void {
    clearTimeout(deadline);
    deadline = undefined;
    if (unanswered.length >= MAX_UNANSWERED)
      throw new UserError(`More than ${MAX_UNANSWERED} requests are unanswered.`);
    void reply(frame.pid, answer(frame));
  }

  /** What the client still sends is read and dropped, so that it gets as far as reading why. */
  function stopReading(problem: unknown): void {
    reading = false;
    clearTimeout(deadline);
    deadline = setTimeout(() => socket.destroy(), service.sendTimeoutMs);
    void reply(0, failure(0, problem));
  }

  function awaitRequest(): void {
    const late = (): void =>
      stopReading(new UserError(`The request did not arrive whole within ${service.sendTimeoutMs / 1000} s.`));
    deadline ??= setTimeout(late, service.sendTimeoutMs);
  }

  function closeIfDone(): void {
    if (!reading && unanswered.length === 0) socket.end();
  }

  awaitRequest();
  socket.on('data', (chunk: Buffer) => {
    if (!reading) return;
    try {
      for (const frame of reader.push(chunk)) accept(frame);
      if (reader.isMidFrame) awaitRequest();
    } catch (error) {
      stopReading(error);
    }
  });
  socket.on('end', () => {
    if (!reading) return;
    reading = false;
    try {
      const frame = reader.end();
      if (frame) accept(frame);
      closeIfDone();
    } catch (error) {
      stopReading(error);
    }
  });
  socket.on('error', () => socket.destroy());
  socket.on('close', () => {
    clearTimeout(deadline);
    clearTimeout(heartbeat);
    if (unanswered.length > 0) gone.abort();
  });
}

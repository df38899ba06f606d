import { Duplex, type Readable, type Writable } from 'node:stream';

/** The first argument of `dist/bridge.js`. If a command follows, the bridge runs it and ends with it. */
export interface BridgeOrders {
  /** The socket that leads out. Without one, stdin and stdout do: a virtual machine passes no sockets. */
  readonly channel?: string;
  readonly proxyPort: number;
  readonly ports: readonly number[];
  /** Where to stand in for the daemon's agent socket. */
  readonly agentSocket?: string;
}

/** Holds, as JSON, the command's variables that would affect a shell or Node on the way in, or be lost there. */
export const KEPT_VARIABLE = '_VIBESEC_KEPT';

export const CHANNEL_OPTIONS = {
  maxSessionMemory: 256,
  peerMaxConcurrentStreams: 1024,
  settings: { maxConcurrentStreams: 1024, initialWindowSize: 256 * 1024 },
} as const;

/** A connection over a process's stdio. */
export function duplexOf(readable: Readable, writable: Writable): Duplex {
  // @ts-expect-error Node documents such a pair, but its types know only one of web streams.
  return Duplex.from({ readable, writable });
}

/** Joins two connections. The end of either direction is passed on, and a broken one breaks the other. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy()).pipe(to);
    from.on('close', () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy()));
  }
  if (one.destroyed || other.destroyed) for (const each of [one, other]) each.destroy();
}

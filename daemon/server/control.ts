import type { Server as HttpServer } from 'node:http';
import type { Socket } from 'node:net';
import { isStranger, peerOf, type Peer } from '../system/peer.ts';
import { listen } from './listen.ts';
import { createLoopback, type Loopback } from './loopback.ts';
import type { Services } from './services.ts';
import { openTokens, type Tokens } from './tokens.ts';

/** The ways in to the HTTP API. */
export interface Listeners extends Loopback {
  readonly tokens: Tokens;
  /** Undefined for a TCP connection. */
  peer(socket: Socket): Peer | undefined;
}

const SILENCE_MS = 30_000;

/**
 * Listens on the control socket, and on loopback if there is a token to use there. Hooks and shims need neither, so
 * fastify is loaded only when the first request arrives.
 */
export async function serveControl(services: Services): Promise<void> {
  const { paths, log } = services;
  const tokens = openTokens(paths);
  const peers = new WeakMap<Socket, Peer>();
  let http: Promise<HttpServer> | undefined;
  const listeners: Listeners = {
    tokens,
    peer: (socket) => peers.get(socket),
    ...createLoopback(services, tokens, accept),
  };

  function accept(socket: Socket): void {
    socket.on('error', () => socket.destroy());
    socket.setTimeout(SILENCE_MS).once('timeout', () => socket.destroy());
    socket.once('readable', () => {
      socket.setTimeout(0);
      // A client that only checks whether the daemon is there says nothing.
      if (socket.readableLength === 0) return void socket.destroy();
      http ??= import('./api/app.ts').then(({ buildApi }) => buildApi(services, listeners));
      http.then(
        (server) => handOver(socket, server),
        (error: unknown) => {
          log.error({ err: error }, 'cannot load the API');
          socket.destroy();
          services.stop('its API could not be loaded');
        },
      );
    });
  }

  function acceptLocal(socket: Socket): void {
    try {
      if (isStranger(paths, socket)) return void socket.destroy();
      peers.set(socket, peerOf(socket));
      accept(socket);
    } catch (error) {
      log.warn({ err: error }, 'dropped a connection');
      socket.destroy();
    }
  }

  try {
    if ((await tokens.list()).length > 0) await listeners.openTcp();
  } catch (error) {
    log.error({ err: error }, 'not listening on TCP');
  }
  await listen({ path: paths.controlSocket, writableAll: paths.protectedUid !== undefined }, acceptLocal);
}

/** What was read while the API loaded flows to its parser once the socket resumes. */
function handOver(socket: Socket, server: HttpServer): void {
  if (socket.destroyed) return;
  server.emit('connection', socket);
  socket.resume();
}

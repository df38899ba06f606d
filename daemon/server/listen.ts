import { once } from 'node:events';
import { createServer, type ListenOptions, type Server, type Socket } from 'node:net';

/** For each listener, so that another user's connections to the port cannot use up the daemon's descriptors. */
const MAX_CONNECTIONS = 1024;

export async function listen(options: ListenOptions, accept: (socket: Socket) => void): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, accept).listen({
    ...options,
    backlog: MAX_CONNECTIONS,
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server, 'listening');
  // A failed accept, such as for want of descriptors, costs one client its turn and nothing more.
  server.on('error', () => {});
  return server;
}

import type { AddressInfo, Server, Socket } from 'node:net';
import { codeOf, messageOf, UserError } from '../errors.ts';
import { createQueue } from '../queue.ts';
import { listen } from './listen.ts';
import type { Services } from './services.ts';
import type { Tokens } from './tokens.ts';

/** The API's TCP port. Once it has been asked for, it follows `api.port`. */
export interface Loopback {
  /** Listens, if it doesn't yet, and gives the base URL. */
  openTcp(): Promise<string>;
  /** Opens no port that has not been asked for. */
  tcpState(): Promise<{ url?: string; urlError?: string }>;
}

const HOST = '127.0.0.1';
const FOLLOW_MS = 2000;

export function createLoopback(
  { paths, policies, log }: Pick<Services, 'paths' | 'policies' | 'log'>,
  tokens: Tokens,
  accept: (socket: Socket) => void,
): Loopback {
  const inTurn = createQueue();
  const on = (port: number): Promise<Server> => listen({ host: HOST, port }, accept);
  let open: { readonly server: Server; readonly port: number; readonly url: string } | undefined;
  let following: NodeJS.Timeout | undefined;

  /** The port stays the same from one start to the next where it can, as clients keep the URL. */
  async function settle(): Promise<string> {
    // Under a broken policy the last port must do: it is how monitoring and editors hear of that.
    const apiPort = await policies.policyFor().then(
      ({ settings }) => settings.apiPort,
      () => undefined,
    );
    if (open && (!apiPort || apiPort === open.port)) return open.url;
    const server = await on(apiPort ?? (await tokens.lastPort()) ?? 0).catch((error: unknown) => {
      if (!apiPort && codeOf(error) === 'EADDRINUSE') return on(0);
      throw new UserError(`Cannot serve the API (${messageOf(error)}). Change api.port in ${paths.userPolicy}.`);
    });
    // Connections that are open stay so, and an approver keeps its requests.
    open?.server.close();
    const { port } = server.address() as AddressInfo;
    open = { server, port, url: `http://${HOST}:${port}` };
    await tokens.rememberPort(port).catch((error: unknown) => log.warn({ err: error }, 'cannot note the port'));
    return open.url;
  }

  async function tcpState(): ReturnType<Loopback['tcpState']> {
    const urlError = following && (await inTurn(settle).then(() => undefined, messageOf));
    return { url: open?.url, urlError };
  }

  return {
    openTcp() {
      following ??= setInterval(() => void tcpState(), FOLLOW_MS).unref();
      return inTurn(settle);
    },
    tcpState,
  };
}

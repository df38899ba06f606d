import { once } from 'node:events';
import type * as Http from 'node:http';
import type { IncomingMessage, RequestOptions } from 'node:http';
import { codeOf, messageOf, UserError } from '../../daemon/errors.ts';
import { ensureDaemon } from '../../daemon/lifecycle/ensure.ts';
import { checkRunDirectory, readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { resolvePaths, type Paths } from '../../daemon/paths.ts';
import { ApiError, LOCKED, type CallOptions, type Transport } from './contract.ts';

export interface ConnectOptions {
  /** The loopback URL that `vibesec token` printed. Without it, the control socket is used. */
  readonly url?: string;
  /** Needed with `url`. On the control socket it takes the place of the check on who is calling. */
  readonly token?: string;
  /** Start the daemon when it is missing, and replace one that is older. True by default, unless `url` is given. */
  readonly start?: boolean;
  /** Names this program in the ledger. */
  readonly client?: string;
  /** For human-only calls, once a passphrase is set. A function is called only when the daemon asks for it. */
  readonly passphrase?: string | (() => Promise<string>);
  readonly paths?: Paths;
}

/** Where the daemon is, in the terms of `node:http`. */
export type Address = Pick<RequestOptions, 'socketPath' | 'host' | 'port'> & {
  readonly headers: Record<string, string>;
};

/** The passphrase that the daemon has accepted, for the subscriptions. */
export interface Unlocking {
  passphrase(): string | undefined;
  /** Until the returned function is called. */
  onUnlock(listener: () => void): () => void;
}

/** Longer than the daemon lets a verdict take. */
const TIMEOUT_MS = 30_000;

export async function openTransport(options: ConnectOptions): Promise<Transport> {
  const { url, token, client = 'sdk', paths = resolvePaths() } = options;
  const starts = url === undefined && options.start !== false;
  const headers = { 'user-agent': client, ...(token !== undefined && { authorization: `Bearer ${token}` }) };
  const place = url === undefined ? undefined : URL.parse(url);
  if (place !== undefined && place?.protocol !== 'http:')
    throw new ApiError('`url` must be the one that `vibesec token` printed, such as http://127.0.0.1:7777.');
  for (const [name, value = ''] of Object.entries({ client, token }))
    if (/[^ -~]/.test(value)) throw new ApiError(`\`${name}\` must be one line of ASCII.`);
  const address = place
    ? { host: place.hostname, port: place.port, headers }
    : { socketPath: paths.controlSocket, headers };
  const agent = new (http().Agent)({ keepAlive: true });
  if (starts) await ensureDaemon(paths);
  else if (!place) checkRunDirectory(paths);

  const unlockListeners = new Set<() => void>();
  let accepted: string | undefined;
  let unlocking: Promise<void> | undefined;

  async function call<T>(method: string, path: string, body?: unknown, extra: CallOptions = {}): Promise<T> {
    try {
      return await callOnce(method, path, body, extra, accepted);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== LOCKED) throw error;
      accepted = undefined;
      const source = options.passphrase;
      if (source === undefined) throw error;
      const given = async (): Promise<void> => prove(typeof source === 'string' ? source : await source());
      await (unlocking ??= given().finally(() => (unlocking = undefined)));
      return callOnce(method, path, body, extra, accepted);
    }
  }

  async function prove(passphrase: string): Promise<void> {
    await callOnce('POST', '/v1/unlock', {}, {}, passphrase);
    accepted = passphrase;
    for (const listener of unlockListeners) listener();
  }

  async function callOnce<T>(
    method: string,
    path: string,
    body: unknown,
    extra: CallOptions,
    passphrase?: string,
  ): Promise<T> {
    const shown = {
      ...headers,
      ...(passphrase !== undefined && { 'vibesec-passphrase': encodeURIComponent(passphrase) }),
    };
    const attempt = (): Promise<IncomingMessage> =>
      send({ ...address, headers: shown, agent, method, path }, body, extra);
    try {
      const response = await attempt().catch(async (error: unknown) => {
        if (!(error instanceof NotDelivered)) throw error;
        if (starts) await ensureDaemon(paths);
        return attempt();
      });
      let text = '';
      await once(
        response.setEncoding('utf8').on('data', (piece: string) => (text += piece)),
        'end',
      );
      const reply = JSON.parse(text) as T & { error?: string };
      if (response.statusCode !== 200) throw new ApiError(reply.error ?? 'The daemon refused.', response.statusCode);
      return reply;
    } catch (error) {
      if (error instanceof UserError || extra.signal?.aborted) throw error;
      const pid =
        place || paths.protectedUid !== undefined || error instanceof NotDelivered
          ? undefined
          : readInstance(paths)?.pid;
      const fix = pid
        ? `If that persists, run \`kill -9 ${pid}\`: the next action starts a new one.`
        : '`vibesec start` starts it.';
      throw new ApiError(`No answer from the daemon (${messageOf(error)}). ${fix}`);
    }
  }

  const shared: Unlocking = {
    passphrase: () => accepted,
    onUnlock(listener) {
      unlockListeners.add(listener);
      return () => void unlockListeners.delete(listener);
    },
  };
  return {
    call,
    unlock: async (passphrase) =>
      void (await (passphrase === undefined ? call('POST', '/v1/unlock', {}) : prove(passphrase))),
    subscribe: async (listener, how) => (await import('./subscribe.ts')).subscribe(address, shared, listener, how),
    close: () => agent.destroy(),
  };
}

/** Loaded on use, as every command starts with this file. */
function http(): typeof Http {
  return process.getBuiltinModule('node:http');
}

/** No daemon has seen the request, so it can be sent again. */
class NotDelivered extends Error {}

function send(
  target: RequestOptions & Address,
  body: unknown,
  { signal, onWait, timeoutMs = TIMEOUT_MS }: CallOptions,
): Promise<IncomingMessage> {
  const headers = body === undefined ? target.headers : { ...target.headers, 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    // Without a `servername`, Node works one out, with an expression that takes 5 ms to compile.
    const options = { ...target, headers, signal, timeout: timeoutMs, servername: '' };
    const outgoing = http().request(options, resolve);
    let heard = false;
    outgoing.on('information', (hint) => {
      heard = true;
      const wait = new URLSearchParams(String(hint.headers['vibesec-wait']));
      outgoing.setTimeout(Number(wait.get('ms')) + TIMEOUT_MS);
      onWait?.({ id: wait.get('id') ?? '', notice: wait.get('notice') ?? '' });
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('it seems to be frozen')));
    outgoing.on('error', (error) => {
      const code = codeOf(error) ?? '';
      const stale = outgoing.reusedSocket && !heard && ['ECONNRESET', 'EPIPE'].includes(code);
      reject(stale || ['ENOENT', 'ECONNREFUSED'].includes(code) ? new NotDelivered(error.message) : error);
    });
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
  });
}

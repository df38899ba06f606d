import { userInfo } from 'node:os';
import { unescape } from 'node:querystring';
import type { FastifyRequest } from 'fastify';
import type { Sessions } from '../../gate/sessions.ts';
import type { Person } from '../../ledger/entry.ts';
import { TooManyGuesses, WrongPassphrase } from '../../passphrase/passphrase.ts';
import { findAccount } from '../../service/accounts.ts';
import type { Peer } from '../../system/peer.ts';
import type { Listeners } from '../control.ts';
import { permits, type TokenScope } from '../scopes.ts';
import type { Services } from '../services.ts';
import type { Token } from '../tokens.ts';

/** Who makes a request: a local process, the holder of a token, or both. */
export interface Principal {
  readonly peer?: Peer;
  readonly token?: Token;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    /** A route that names none needs `admin`. */
    scope?: TokenScope | 'public';
  }
  interface FastifyRequest {
    principal: Principal;
  }
}

export const LOCKED = 'This needs the passphrase.';

export class HttpError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

/** Runs before anything else is done with a request, a websocket upgrade included. */
export async function admit(request: FastifyRequest, listeners: Listeners, services: Services): Promise<Principal> {
  const peer = listeners.peer(request.raw.socket);
  if (!peer) checkAddressing(request);
  const scope = request.is404 ? 'public' : (request.routeOptions.config.scope ?? 'admin');
  if (scope === 'public') return { peer };

  const authorization = request.headers.authorization ?? offeredBearer(request);
  const secret = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
  const token = secret === undefined ? undefined : await listeners.tokens.find(secret);
  if (!token && (!peer || authorization !== undefined)) {
    throw new HttpError(401, 'This needs a valid token. `vibesec token` makes one.');
  }
  const refusal = whyRefused({ peer, token }, scope, services.sessions);
  if (refusal) throw new HttpError(403, refusal);
  request.principal = { peer, token };

  // After the other checks, so that an agent that they turn away cannot use up the person's guesses.
  const shown = request.headers['vibesec-passphrase'];
  if (isHumanOnly(scope) && typeof shown === 'string') await unlock(request, unescape(shown), services);
  if (isHumanOnly(scope) && services.passphrase.isLocked(request.raw.socket)) throw new HttpError(423, LOCKED);
  return request.principal;
}

/** For as long as the request's connection lasts. A wrong guess is a ledger entry. */
export async function unlock(request: FastifyRequest, text: string, { passphrase, ledger }: Services): Promise<void> {
  try {
    await passphrase.unlock(request.raw.socket, text);
  } catch (error) {
    if (error instanceof TooManyGuesses) throw new HttpError(429, error.message);
    if (!(error instanceof WrongPassphrase)) throw error;
    await ledger.recordFact({ kind: 'passphrase', summary: 'a wrong passphrase was given', ...personOf(request) });
    throw new HttpError(423, error.message);
  }
}

export function isHumanOnly(scope: TokenScope): boolean {
  return scope !== 'read' && scope !== 'verdict';
}

/** A token speaks for the person who made it, so an editor that is itself an agent can use one to approve. */
export function whyRefused({ peer, token }: Principal, scope: TokenScope, sessions: Sessions): string | undefined {
  if (token || !peer)
    return permits(token?.scopes ?? [], scope) ? undefined : `This needs a token with the ${scope} scope.`;
  if (!isHumanOnly(scope)) return undefined;
  const why = sessions.whyNotHuman(peer);
  return why && `Only a person may do this, and this process may not: ${why}. Use another terminal.`;
}

/** For the ledger. */
export function personOf({ principal: { peer, token }, headers }: FastifyRequest): Person {
  // A page cannot choose its user agent.
  const client = /^[\w./-]{1,40}/.exec(String(headers['vibesec-client'] ?? headers['user-agent'] ?? ''))?.[0] ?? 'api';
  return { by: token ? `token ${token.name} (${token.id})` : userName(peer?.uid), client, ...peer };
}

/** A page can set no header on a websocket, but it can offer subprotocols: `bearer`, and then its token. */
function offeredBearer({ headers }: FastifyRequest): string | undefined {
  return headers['sec-websocket-protocol']?.match(/^bearer, *\S+$/)?.[0].replace(',', ' ');
}

/** A web page can reach loopback too: under its own name by DNS rebinding, or from its own origin. */
function checkAddressing({ headers: { host = '', origin }, raw }: FastifyRequest): void {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${raw.socket.localPort}`);
  if (!hosts.includes(host.toLowerCase())) throw new HttpError(403, `The Host header must be ${hosts.join(' or ')}.`);
  if (origin !== undefined && origin !== `http://${host.toLowerCase()}`) {
    throw new HttpError(403, 'Requests from another origin are refused.');
  }
}

const userNames = new Map<number | undefined, string>();

function userName(uid: number | undefined): string {
  try {
    const name =
      userNames.get(uid) ?? (uid === process.geteuid?.() ? userInfo().username : findAccount(uid ?? '')?.name);
    if (name) userNames.set(uid, name);
  } catch {
    // A container's user may have no passwd entry.
  }
  return userNames.get(uid) ?? `uid ${uid}`;
}

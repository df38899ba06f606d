import type { Server } from 'node:http';
import websocket from '@fastify/websocket';
import { fastify, type FastifyError, type FastifyReply, type FastifyRequest, type RouteOptions } from 'fastify';
import { validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { UserError } from '../../errors.ts';
import { NoSuchRequest } from '../../gate/approvals.ts';
import { scrub } from '../../secrets/scrub.ts';
import type { Listeners } from '../control.ts';
import type { Services } from '../services.ts';
import { admit, HttpError } from './access.ts';
import { approvalRoutes } from './approvals.ts';
import { checkRoutes } from './checks.ts';
import { dashboardRoutes } from './dashboard.ts';
import { checkpointRoutes } from './checkpoints.ts';
import { eventRoutes } from './events.ts';
import { findingRoutes } from './findings.ts';
import { fleetRoutes } from './fleet.ts';
import { ledgerRoutes } from './ledger.ts';
import { passphraseRoutes } from './passphrase.ts';
import { policyRoutes } from './policy.ts';
import { protectionRoutes } from './protection.ts';
import { reviewRoutes } from './review.ts';
import type { Routes } from './routes.ts';
import { sessionRoutes } from './sessions.ts';
import { statisticsRoutes } from './statistics.ts';
import { statusRoutes } from './status.ts';
import { tokenRoutes } from './tokens.ts';
import { verdictRoutes } from './verdicts.ts';

const RESOURCES: readonly Routes[] = [
  verdictRoutes,
  approvalRoutes,
  checkpointRoutes,
  eventRoutes,
  findingRoutes,
  fleetRoutes,
  ledgerRoutes,
  passphraseRoutes,
  policyRoutes,
  reviewRoutes,
  sessionRoutes,
  statusRoutes,
  tokenRoutes,
  checkRoutes,
  statisticsRoutes,
  protectionRoutes,
  dashboardRoutes,
];

const MAX_MESSAGE_BYTES = 64 * 1024;
/** For receiving a request. An approval's wait comes after that, and is not counted. */
const REQUEST_TIMEOUT_MS = 30_000;
/** A connection whose reply makes no headway for this long is closed. */
const UNREAD_TIMEOUT_MS = 15_000;

/** A server that listens nowhere: connections are handed to it. */
export async function buildApi(services: Services, listeners: Listeners): Promise<Server> {
  const app = fastify({
    requestTimeout: REQUEST_TIMEOUT_MS,
    exposeHeadRoutes: false,
    schemaErrorFormatter: (issues, part) =>
      new Error(issues.map(({ instancePath, message }) => `${instancePath.slice(1) || part}: ${message}`).join('; ')),
    // Giving both compilers keeps Ajv and fast-json-stringify from being loaded. Replies are checked by their types.
    schemaController: {
      compilersFactory: {
        buildValidator: () => validatorCompiler as never,
        buildSerializer: () => () => JSON.stringify,
      },
    },
  }).withTypeProvider<ZodTypeProvider>();

  await app.register(websocket, { options: { maxPayload: MAX_MESSAGE_BYTES } });
  app.decorateRequest('principal');
  app.addHook('onRequest', async (request, reply) => {
    // A reply has no socket while it queues behind another, and would stay in memory until that one is read.
    if (!reply.raw.socket) throw new HttpError(429, 'Read each reply before sending the next request.');
    request.principal = await admit(request, listeners, services);
  });
  app.addHook('onSend', async (_, reply) => void reply.raw.setTimeout(UNREAD_TIMEOUT_MS));
  app.setErrorHandler((error: FastifyError, request, reply) => sendError(error, request, reply, services));
  app.setNotFoundHandler((_, reply) => reply.code(404).send({ error: 'No such route. See /v1/openapi.json.' }));

  const routes: RouteOptions[] = [];
  app.addHook('onRoute', (route) => void routes.push(route));
  for (const add of RESOURCES) add(app, services, listeners);
  let document: Promise<unknown> | undefined;
  app.get('/v1/openapi.json', { config: { scope: 'public' }, schema: { hide: true } }, () => {
    return (document ??= import('./openapi.ts').then(({ describeApi }) => describeApi(routes, services.version)));
  });

  await app.ready();
  // Node starts to enforce its request timeouts on this event.
  app.server.emit('listening');
  return app.server;
}

function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply, { log }: Services): void {
  const status = error instanceof NoSuchRequest ? 404 : error instanceof UserError ? 400 : (error.statusCode ?? 500);
  if (status >= 500) log.error({ err: error, route: request.routeOptions.url }, 'request failed');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply.code(status).send({ error: status === 415 ? 'Send `content-type: application/json`.' : scrub(error.message) });
}

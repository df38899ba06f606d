import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import type { PolicyDescription } from '../../policy/describe.ts';
import { scrub } from '../../secrets/scrub.ts';
import { TOKEN_SCOPES } from '../scopes.ts';
import { personOf, HttpError, isHumanOnly, LOCKED, whyRefused } from './access.ts';
import { place, policyAt, policyReply } from './policy.ts';
import type { Routes } from './routes.ts';
import { counts } from './shapes.ts';

const health = z.object({ status: z.literal('ok'), version: z.string() });

const access = z.object({
  scopes: z.array(z.enum(TOKEN_SCOPES)),
  refusal: z.string().optional().describe('Why the caller may not approve'),
  locked: z.boolean().describe('The passphrase is all that it lacks'),
});

const status = z.object({
  version: z.string(),
  pid: z.int(),
  startedAt: z.iso.datetime(),
  socket: z.string(),
  url: z.string().optional().describe('Where it listens on loopback'),
  urlError: z.string().optional().describe('Why it does not listen on api.port'),
  privileged: z.boolean(),
  passphrase: z.boolean().describe('Whether human-only calls need one'),
  approvers: z.int(),
  pending: z.int(),
  counts: counts.describe('Of the whole ledger'),
  otlp: z.object({ endpoint: z.string(), backlog: z.int().optional(), error: z.string().optional() }).optional(),
  helperError: z.string().optional().describe("Why the privileged service cannot look at its user's files"),
  policy: policyReply.optional(),
  policyError: z.string().optional().describe('While this is set, every action is refused'),
});

export type Health = z.output<typeof health>;
export type Access = z.output<typeof access>;
export type Status = Omit<z.output<typeof status>, 'policy'> & { readonly policy?: PolicyDescription };

export const statusRoutes: Routes = (app, services, listeners) => {
  const { version, paths, approvals, ledger, sessions, passphrase, stop } = services;

  app.get(
    '/v1/health',
    { config: { scope: 'public' }, schema: { summary: 'Whether the daemon answers', response: { 200: health } } },
    async (): Promise<Health> => ({ status: 'ok', version }),
  );

  app.get(
    '/v1/access',
    { config: { scope: 'read' }, schema: { summary: 'What the caller may do', response: { 200: access } } },
    async ({ principal, raw }) => {
      const refusal = whyRefused(principal, 'approve', sessions);
      const locked = !refusal && passphrase.isLocked(raw.socket);
      const granted = TOKEN_SCOPES.filter((scope) => !whyRefused(principal, scope, sessions));
      const scopes = granted.filter((scope) => !(locked && isHumanOnly(scope)));
      return { scopes, refusal: locked ? LOCKED : refusal, locked };
    },
  );

  app.get(
    '/v1/status',
    {
      config: { scope: 'read' },
      schema: { summary: 'The daemon, its rules and its counts', querystring: place, response: { 200: status } },
    },
    async ({ query }): Promise<Status> => ({
      version,
      pid: process.pid,
      startedAt: new Date(performance.timeOrigin).toISOString(),
      socket: paths.controlSocket,
      ...(await listeners.tcpState()),
      privileged: paths.protectedUid !== undefined,
      passphrase: passphrase.isRequired(),
      approvers: approvals.approvers(),
      pending: approvals.list().length,
      counts: ledger.counts(),
      helperError: await services.workspace.status('/').then(() => undefined, messageOf),
      otlp: await services.telemetry.exportState(),
      ...(await policyAt(services, query.cwd).then(
        (policy) => ({ policy }),
        (error: unknown) => ({ policyError: scrub(messageOf(error)) }),
      )),
    }),
  );

  app.post('/v1/stop', { schema: { summary: 'Stop the daemon', response: { 200: z.object({}) } } }, async (request) => {
    if (paths.protectedUid !== undefined)
      throw new HttpError(403, 'Only root stops the privileged service, through the service manager.');
    stop(`${personOf(request).by} asked it to`);
    return {};
  });
};

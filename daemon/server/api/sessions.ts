import * as z from 'zod';
import { reportOf, type SessionReport } from '../../gate/report.ts';
import { visibleLine } from '../../text.ts';
import { personOf, HttpError } from './access.ts';
import type { Routes } from './routes.ts';

const session = z.object({
  id: z.string(),
  agent: z.string(),
  kind: z.enum(['run', 'shell', 'hooked', 'other']),
  active: z.boolean(),
  gated: z.boolean().describe('The exec gate sees its programs'),
  pid: z.int().optional().describe('Of its supervisor, else of its agent'),
  project: z.string().optional(),
  command: z.string().optional(),
  startedAt: z.iso.datetime(),
  lastAt: z.iso.datetime(),
  allowed: z.int(),
  approved: z.int(),
  refused: z.int(),
  refusedBy: z.record(z.string(), z.int()).describe('Refusals by rule'),
  tokens: z.number().optional().describe('Counted only under a limit on tokens'),
  stopped: z.string().optional().describe('Why it was stopped'),
}) satisfies z.ZodType<SessionReport>;

const stopping = z.object({
  id: z.string(),
  ended: z.int().describe('How many processes ended'),
  left: z.int().describe('How many outlived SIGKILL, or belong to another user'),
});

const params = z.object({ id: z.string().min(1).describe('The id, or a start of it that no other shares') });

export type Stopping = z.output<typeof stopping>;

export const sessionRoutes: Routes = (app, { sessions, overseer }) => {
  app.get(
    '/v1/sessions',
    {
      config: { scope: 'read' },
      schema: { summary: 'The sessions since the daemon started, newest first', response: { 200: z.array(session) } },
    },
    async () =>
      sessions
        .list()
        .filter(({ life }) => life.project !== undefined || life.agentProcess !== undefined)
        .sort((a, b) => b.life.startedAt - a.life.startedAt)
        .map((one) => reportOf(one, sessions)),
  );

  app.post(
    '/v1/sessions/:id/stop',
    {
      config: { scope: 'approve' },
      schema: {
        summary: "End a session's processes, and refuse whatever it still asks",
        params,
        response: { 200: stopping },
      },
    },
    async (request): Promise<Stopping> => {
      const id = completed(
        request.params.id,
        sessions.list().map((one) => one.id),
      );
      const found = id && sessions.find(id);
      if (!found) throw missing('session', request.params.id);
      const by = personOf(request);
      return { id, ...(await overseer.stop(found, `${by.by} asked for that`, by)) };
    },
  );

  app.post(
    '/v1/sessions/:id/resume',
    {
      config: { scope: 'approve' },
      schema: {
        summary: 'Let a stopped session act again, with its limits counted afresh',
        params,
        response: { 200: z.object({ id: z.string() }) },
      },
    },
    async (request) => {
      const id = completed(request.params.id, sessions.stoppedIds());
      if (!id) throw missing('stopped session', request.params.id);
      await overseer.resume(id, personOf(request));
      return { id };
    },
  );
};

function completed(start: string, ids: readonly string[]): string | undefined {
  const [id, ...others] = ids.includes(start) ? [start] : ids.filter((one) => one.startsWith(start));
  if (others.length > 0) throw new HttpError(400, `Several sessions start with ${start}. Give more of the id.`);
  return id;
}

function missing(what: string, id: string): HttpError {
  return new HttpError(404, `There is no ${what} ${visibleLine(id)}. \`vibesec sessions --all\` lists the sessions.`);
}

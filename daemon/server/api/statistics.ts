import * as z from 'zod';
import { parseMark } from '../../ledger/chain.ts';
import type { Verification } from '../../ledger/verify.ts';
import { createQueue } from '../../queue.ts';
import { NO_PROJECT } from '../../workspace/project.ts';
import { time } from './ledger.ts';
import type { Routes } from './routes.ts';
import { counts } from './shapes.ts';

const MAX_RULES = 20;
const MAX_SOURCES = 200;

const querystring = z.strictObject({ since: time, until: time }).partial();

const noted = z.strictObject({
  head: z
    .string()
    .refine(parseMark)
    .transform(parseMark)
    .optional()
    .describe('ID:HASH of an earlier head, which the chain must pass through'),
});

const statistics = z.object({
  counts,
  hours: z
    .array(z.object({ time: z.iso.datetime(), allow: z.int(), ask: z.int(), block: z.int() }))
    .describe('Oldest first, without those that have no verdict'),
  rules: z.array(z.object({ rule: z.string(), ask: z.int(), block: z.int(), approved: z.int(), denied: z.int() })),
});

const source = z.object({
  name: z.string(),
  lastAt: z.iso.datetime(),
  agent: z.string().nullable(),
  project: z.string().nullable(),
});

const sources = z.object({ projects: z.array(source), agents: z.array(source), sessions: z.array(source) });

const verification = z.object({
  ok: z.boolean(),
  entries: z.int(),
  pruned: z.int(),
  head: z.object({ id: z.int(), hash: z.string() }),
  problems: z.array(z.object({ id: z.int().nullable(), message: z.string() })).readonly(),
});

export type StatisticsQuery = z.input<typeof querystring>;
export type Statistics = z.output<typeof statistics>;
export type Sources = z.output<typeof sources>;

/** What the ledger says as a whole. */
export const statisticsRoutes: Routes = (app, { ledger, paths }) => {
  /** Those who ask while the chain is being walked share that walk. */
  let walking: Promise<Verification> | undefined;
  const inTurn = createQueue();

  app.get(
    '/v1/ledger/statistics',
    {
      config: { scope: 'read' },
      schema: {
        summary: 'Verdicts by the hour, and the rules that interrupt most',
        querystring,
        response: { 200: statistics },
      },
    },
    async ({ query }) => ({
      counts: ledger.counts(query),
      hours: ledger.verdictsByHour(query),
      rules: ledger.interruptingRules(MAX_RULES, query),
    }),
  );

  app.get(
    '/v1/ledger/sources',
    {
      config: { scope: 'read' },
      schema: { summary: 'The projects, agents and sessions last heard from', response: { 200: sources } },
    },
    async () => ({
      projects: ledger.sources('project', MAX_SOURCES).filter(({ name }) => name !== NO_PROJECT),
      agents: ledger.sources('agent', MAX_SOURCES),
      sessions: ledger.sources('session', MAX_SOURCES),
    }),
  );

  app.get(
    '/v1/ledger/verification',
    {
      config: { scope: 'read' },
      schema: { summary: 'Verify the whole chain', querystring: noted, response: { 200: verification } },
    },
    async ({ query: { head } }) => {
      const { verifyLedger } = await import('../../ledger/verify.ts');
      if (head) return inTurn(() => verifyLedger(paths, { head }));
      return (walking ??= verifyLedger(paths).finally(() => (walking = undefined)));
    },
  );
};

import * as z from 'zod';
import { fileAtCommit } from '../../policy/git-proof.ts';
import { teamPinSchema } from '../../policy/schema.ts';
import type { Extension } from '../../policy/store.ts';
import type { TeamCopy } from '../../policy/team.ts';
import { findProject } from '../../workspace/project.ts';
import { personOf } from './access.ts';
import { place } from './policy.ts';
import type { Routes } from './routes.ts';

const MAX_SYNC_BYTES = 16 * 1024 * 1024;

const syncBody = z.strictObject({
  pin: teamPinSchema,
  objects: z.record(z.string(), z.base64()).describe('By hash: the commit, the trees that lead to the file, its blob'),
});

export type TeamInput = z.output<typeof syncBody>;

export interface TeamPolicies {
  readonly extensions: readonly Extension[];
  readonly copies: readonly TeamCopy[];
}

export const fleetRoutes: Routes = (app, { paths, workspace, policies, ledger, telemetry }) => {
  app.get(
    '/metrics',
    { config: { scope: 'read' }, schema: { summary: "Metrics, in Prometheus's text format" } },
    async (_, reply) => reply.type('text/plain; version=0.0.4; charset=utf-8').send(await telemetry.exposition()),
  );

  app.get(
    '/v1/policy/team',
    { schema: { summary: 'What the policy files extend, and the copies that were fetched', querystring: place } },
    async ({ query: { cwd } }): Promise<TeamPolicies> => ({
      extensions: await policies.extensions(cwd && (await findProject(workspace, cwd, paths.home))),
      copies: (await import('../../policy/team.ts')).listCopies(paths),
    }),
  );

  app.post(
    '/v1/policy/team',
    { bodyLimit: MAX_SYNC_BYTES, schema: { summary: "Accept a team's policy at a commit", body: syncBody } },
    async (request): Promise<TeamCopy> => {
      const { pin, objects } = request.body;
      const { nameOf, saveCopy, teamText } = await import('../../policy/team.ts');
      const content = await fileAtCommit(pin.commit, pin.file, (_, hash) => Buffer.from(objects[hash] ?? '', 'base64'));
      const text = teamText(content, pin);
      const summary = `synced the team policy ${nameOf(pin)} from ${pin.repository}`;
      const record = ledger.recorder({ kind: 'policy', details: pin, ...personOf(request) });
      return record(summary, () => saveCopy(paths, pin, text));
    },
  );
};

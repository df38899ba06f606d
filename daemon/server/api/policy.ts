import * as z from 'zod';
import { describePolicy, type PolicyDescription } from '../../policy/describe.ts';
import { PRESETS } from '../../policy/presets.ts';
import { addPins, MAX_PINS } from '../../scan/workspace/pins.ts';
import { DECISIONS } from '../../verdict.ts';
import { findProject } from '../../workspace/project.ts';
import type { Services } from '../services.ts';
import { personOf } from './access.ts';
import { absolutePath, type Routes } from './routes.ts';

export const place = z.object({ cwd: absolutePath.optional().describe("Include this directory's project") });

const trustBody = z.strictObject({
  project: absolutePath,
  sha256: z.string().describe('Of the policy file as the person saw it'),
});

const ruleBody = z.strictObject({
  layer: z.enum(['user', 'project']),
  project: absolutePath,
  rule: z.unknown().describe('As in a policy file'),
});

const starterBody = z.strictObject({ project: absolutePath, preset: z.enum(PRESETS).optional() });

export type StarterInput = z.input<typeof starterBody>;
const workspaceBody = z.strictObject({
  project: absolutePath,
  hashes: z.array(z.hash('sha256')).max(MAX_PINS).describe('Of the findings that the person saw'),
});

export type WorkspaceTrustInput = z.input<typeof workspaceBody>;
export type TrustInput = z.input<typeof trustBody>;
export type RuleInput = z.input<typeof ruleBody>;

export const policyReply = z.object({
  settings: z.object({ preset: z.string(), approvalTimeout: z.number() }),
  trust: z.enum(['absent', 'trusted', 'untrusted', 'changed']),
  rules: z
    .array(z.object({ id: z.string(), decision: z.enum(DECISIONS), layer: z.string(), reason: z.string() }))
    .readonly(),
});

export const policyRoutes: Routes = (app, services) => {
  const { policies, ledger, workspace, paths } = services;
  /** Verdicts look for a policy and its trust only at the real path of a project's root. */
  const rootOf = (directory: string): Promise<string> => findProject(workspace, directory, paths.home);

  app.get(
    '/v1/policy',
    {
      config: { scope: 'read' },
      schema: { summary: 'The rules in force', querystring: place, response: { 200: policyReply } },
    },
    ({ query }) => policyAt(services, query.cwd),
  );

  app.post(
    '/v1/policy/trust',
    { schema: { summary: "Trust a project's policy file", body: trustBody, response: { 200: z.object({}) } } },
    async (request) => {
      const { sha256 } = request.body;
      const project = await rootOf(request.body.project);
      const record = ledger.recorder({ kind: 'trust', project, details: { sha256 }, ...personOf(request) });
      await policies.trust(project, sha256, record);
      return {};
    },
  );

  app.post(
    '/v1/policy/starter',
    {
      schema: {
        summary: "Write and trust a project's first policy file, or set the preset of a trusted one",
        body: starterBody,
        response: { 200: z.object({ file: z.string(), trusted: z.boolean(), created: z.boolean() }) },
      },
    },
    async (request) => {
      const { preset } = request.body;
      const project = await rootOf(request.body.project);
      const record = ledger.recorder({ kind: 'trust', project, details: { preset }, ...personOf(request) });
      return policies.writeStarter(project, preset, record);
    },
  );

  app.post(
    '/v1/workspace/trust',
    {
      schema: {
        summary: 'Accept what a project makes an agent run',
        body: workspaceBody,
        response: { 200: z.object({}) },
      },
    },
    async (request) => {
      const { project, hashes } = request.body;
      const record = ledger.recorder({ kind: 'trust', project, details: { hashes }, ...personOf(request) });
      await addPins(workspace, paths, project, hashes, record);
      return {};
    },
  );

  app.post(
    '/v1/policy/rules',
    {
      schema: {
        summary: 'Add a rule',
        body: ruleBody,
        response: { 200: z.object({ file: z.string(), trusted: z.boolean() }) },
      },
    },
    async (request) => {
      const { layer, rule } = request.body;
      const project = await rootOf(request.body.project);
      const record = ledger.recorder({ kind: 'policy', project, details: { rule }, ...personOf(request) });
      return policies.addRule(layer, project, rule, record);
    },
  );
};

export async function policyAt({ policies, workspace, paths }: Services, cwd?: string): Promise<PolicyDescription> {
  return describePolicy(await policies.policyFor(cwd && (await findProject(workspace, cwd, paths.home))));
}

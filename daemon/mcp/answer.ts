import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import type { Environment, Step } from '../action.ts';
import { UserError } from '../errors.ts';
import type { Caller, Gate } from '../gate/gate.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Paths } from '../paths.ts';
import type { PolicyStore } from '../policy/store.ts';
import { counted } from '../text.ts';
import { findProject } from '../workspace/project.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { cleanMessage, withMaskedDescriptions } from './clean.ts';
import { type Admission, type Cleaned, type Listing, mcpMessage, type McpMessage } from './messages.ts';
import { changesIn, countFresh, pin, review } from './pins.ts';

export interface McpParts {
  readonly paths: Paths;
  readonly gate: Gate;
  readonly ledger: Ledger;
  readonly policies: PolicyStore;
  readonly workspace: Workspace;
}

/** The proxy, which has the server's directory and environment. */
export interface Proxy {
  readonly cwd: string;
  readonly env: Environment;
  readonly caller: Caller;
}

/** Most clients give up after a minute. A wait that ends first leaves a request that can still be approved. */
const PATIENCE_MS = 55_000;

/** Everything that the proxy does not decide itself. It refuses whatever this throws on. */
export async function answerMcp(parts: McpParts, text: string, proxy: Proxy): Promise<Admission | Listing | Cleaned> {
  const parsed = mcpMessage.safeParse(JSON.parse(text));
  if (!parsed.success) throw new UserError(`The MCP message is malformed: ${z.prettifyError(parsed.error)}`);
  const message = parsed.data;
  const { server } = message;
  const call = (name: string, input: unknown): Step & { tool: 'call' } => ({
    tool: 'call',
    server: server.name,
    name,
    arguments: input,
  });

  switch (message.op) {
    case 'call':
      return admit(parts, proxy, [call(message.name, message.arguments)]);
    case 'read': {
      const { uri } = message;
      const file: Step[] = /^\s*file:/i.test(uri) ? [{ tool: 'read', path: fileURLToPath(uri) }] : [];
      return admit(parts, proxy, [call('read-resource', { resource: uri }), ...file]);
    }
    case 'list': {
      const fresh = countFresh(parts.paths, server, message.tools);
      const list = (): Listing => review(parts.paths, server, message.tools, message.isLast);
      const summary = `pinned ${counted(fresh, 'tool')} of the MCP server ${server.name}`;
      const listing = fresh > 0 ? await parts.ledger.recorder({ kind: 'trust' })(summary, list) : list();
      const { cwd, env } = proxy;
      const project = await findProject(parts.workspace, cwd, parts.paths.home);
      const known = await parts.ledger.knownSecrets({ project, cwd, env });
      return { ...listing, tools: withMaskedDescriptions(listing.tools, known) };
    }
    case 'repin': {
      const changes = changesIn(parts.paths, server, message.tools);
      if (changes.length === 0) return { allowed: true };
      const steps = changes.map(({ name, digest, change }) => ({ ...call(name, { sha256: digest }), change }));
      const admission = await admit(parts, proxy, steps);
      if (admission.allowed) pin(parts.paths, server, message.tools);
      return admission;
    }
    case 'clean':
      return clean(parts, proxy, message);
  }
}

async function admit({ gate }: McpParts, { cwd, env, caller }: Proxy, steps: readonly Step[]): Promise<Admission> {
  const action = { steps, cwd, env, envIsExact: true };
  const { id, result, message } = await gate.decide(action, { ...caller, patienceMs: PATIENCE_MS });
  return result === 'proceed' ? { allowed: true, id } : { allowed: false, message };
}

async function clean(
  { gate, ledger, policies, workspace, paths }: McpParts,
  { cwd, env, caller }: Proxy,
  { server, message, ruling }: McpMessage & { op: 'clean' },
): Promise<Cleaned> {
  const succeeded = !message.error && !(message.result as { isError?: unknown } | undefined)?.isError;
  if (ruling) await gate.finish({ id: ruling, succeeded }, caller);
  const project = await findProject(workspace, cwd, paths.home);
  const { mcpResultLength } = (await policies.policyFor(project)).settings;
  const known = await ledger.knownSecrets({ project, cwd, env });
  const { cleaned, secrets, isCut } = cleanMessage(message, known, mcpResultLength);
  if (secrets > 0) {
    const summary = `masked ${counted(secrets, 'secret')} in what the MCP server ${server.name} sent`;
    await ledger.recordEvent({ kind: 'finding', summary, project, details: { verdict: ruling } });
  }
  return secrets > 0 || isCut ? { replacement: cleaned } : {};
}

import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import { REFUSED, type StubReply } from '../../../shim/protocol.ts';
import { HOST_NAME, type SandboxPlan, SITE } from '../../../shim/sandbox/plan.ts';
import { KNOWN_AGENTS } from '../../agents/locations.ts';
import { classifyAddress, classifyHost } from '../../effects/network/address.ts';
import { UserError } from '../../errors.ts';
import { Ancestry } from '../../gate/ancestry.ts';
import type { Supervisor } from '../../gate/life.ts';
import { planSandbox } from '../../sandbox/plan.ts';
import { launchFindings, workspaceFindings, type WorkspaceFinding } from '../../scan/workspace/index.ts';
import { readPins } from '../../scan/workspace/pins.ts';
import { findProject } from '../../workspace/project.ts';
import type { Client } from './connection.ts';
import type { Frame } from './frames.ts';
import { CONTAINED } from './relays.ts';
import type { AgentSocketOptions } from './serve.ts';

/** What `vibesec run` must know before it starts anything. */
export interface LaunchCheck {
  readonly project: string;
  /** The findings that nobody has accepted yet. */
  readonly untrusted: readonly WorkspaceFinding[];
  readonly trustedBefore: boolean;
  /** Present if the person or the policy wants a sandbox. */
  readonly sandbox?: SandboxPlan;
}

const agentName = z.string().transform((name) => KNOWN_AGENTS.find((id) => id === name));
const checkOperands = z.tuple([agentName, z.enum(['always', 'by-policy', 'never'])], z.string());
const egressOperands = z.tuple([
  z.string().min(1),
  z.string().regex(HOST_NAME),
  z.coerce.number().int().min(1).max(65535),
  z.string(),
  z.string(),
]);

/** Operands: the agent, when a sandbox is wanted, then the command. Changes nothing. */
export async function answerLaunchCheck(parts: AgentSocketOptions, frame: Frame, { peer }: Client): Promise<StubReply> {
  const { paths, workspace, policies, sessions } = parts;
  const outer = sessions.around(new Ancestry(peer.pid))?.life.supervisor;
  // The answer would tell it of files that it cannot see.
  if (peer.pid === CONTAINED || outer?.sandboxed)
    return { status: 1, stdout: 'No other session can start inside a sandbox.' };
  const [agent, wish, ...argv] = checkOperands.parse(frame.operands);
  const { env } = frame;
  try {
    const project = await findProject(workspace, frame.cwd, paths.home);
    const policy = await policies.policyFor(project);
    const findings = [
      ...(await workspaceFindings(workspace, paths, project, await workspace.realPath(frame.cwd))),
      ...(await launchFindings(workspace, project, { home: paths.home, argv, env, agent })),
    ];
    const pins = findings.length > 0 ? await readPins(workspace, paths, project) : new Set();
    const isWanted = wish === 'always' || (wish === 'by-policy' && policy.settings.sandbox.enabled);
    if (isWanted && outer?.gated) await checkSetUp(parts, frame, outer);
    const check: LaunchCheck = {
      project,
      untrusted: findings.filter(({ sha256 }) => !pins.has(sha256)),
      trustedBefore: pins.size > 0,
      sandbox: isWanted ? await planSandbox(workspace, { paths, project, policy, argv, env, agent }) : undefined,
    };
    return { status: 0, stdout: JSON.stringify(check) };
  } catch (error) {
    if (error instanceof UserError) return { status: 1, stdout: error.message };
    throw error;
  }
}

/** The gate of a session around the caller judges the programs that make a sandbox. Any process could claim to be one. */
async function checkSetUp({ judge }: AgentSocketOptions, { cwd }: Frame, { kind }: Supervisor): Promise<void> {
  const path = `${SITE.parent}/${SITE.prefix}new/info`;
  const { decision, rule } = await judge({ steps: [{ tool: 'write', path }], cwd, env: {}, envIsExact: false });
  if (decision !== 'block') return;
  throw new UserError(
    `Making a sandbox takes writes in ${SITE.parent}, which ${rule} refuses inside \`vibesec ${kind}\`. ` +
      `Nothing was run. Start this outside \`vibesec ${kind}\`: the run is guarded by itself.`,
  );
}

/**
 * Operands: the session, the host, the port, the address that the host resolved to, and whether the sandbox is set up
 * for this. The last two may be empty.
 * The name is judged before any look-up, which would itself carry data out; an address, where it says more.
 */
export async function answerEgress({ gate }: AgentSocketOptions, frame: Frame, client: Client): Promise<StubReply> {
  const [session, host, port, address, provided] = egressOperands.parse(frame.operands);
  const own = address !== '' && isOwnAddress(address);
  const zone = own ? 'loopback' : classifyAddress(address);
  if (address && (!zone || zone === classifyHost(host))) return { status: 0 };

  const egress = { address: address || undefined, own: own || undefined, provided: provided !== '' || undefined };
  const step = { tool: 'fetch', url: `${host}:${port}`, egress } as const;
  const action = { steps: [step], cwd: frame.cwd, env: {}, envIsExact: true };
  const { result, message } = await gate.decide(action, { ...client, route: 'egress', session });
  return result === 'proceed' ? { status: 0 } : { status: REFUSED, stdout: message };
}

/** A public address of this machine leads to its services as loopback does. */
function isOwnAddress(address: string): boolean {
  if (classifyAddress(address)) return false;
  const same = ipaddr.process(address).toString();
  return Object.values(networkInterfaces()).some((all) =>
    all?.some((one) => ipaddr.process(one.address).toString() === same),
  );
}

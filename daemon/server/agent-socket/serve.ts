import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import type { Logger } from 'pino';
import type { CarrierName } from '../../../shim/carrier.ts';
import type { StubReply } from '../../../shim/protocol.ts';
import { writeStubs } from '../../../shim/stubs.ts';
import { handleHook, HOOK_STUBS } from '../../agents/hook.ts';
import { messageOf, UserError } from '../../errors.ts';
import type { Gate } from '../../gate/gate.ts';
import type { Judge } from '../../gate/judge.ts';
import type { Overseer } from '../../gate/overseer.ts';
import type { Sessions } from '../../gate/sessions.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Paths } from '../../paths.ts';
import type { PolicyStore } from '../../policy/store.ts';
import { scrub } from '../../secrets/scrub.ts';
import type { UserSide } from '../../service/user-side.ts';
import type { Verifier } from '../../verify/verifier.ts';
import { isStranger } from '../../system/peer.ts';
import { findProject } from '../../workspace/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Client, serveConnection, type Service } from './connection.ts';
import { answerExec } from './exec.ts';
import type { Frame } from './frames.ts';
import { withRelays } from './relays.ts';
import { answerBriefShim, answerDropped, answerLine, answerShell, answerShim } from './routes.ts';
import { answerRun } from './runs.ts';

export interface AgentSocketOptions {
  readonly paths: Paths;
  readonly gate: Gate;
  readonly judge: Judge;
  readonly sessions: Sessions;
  readonly overseer: Overseer;
  readonly ledger: Ledger;
  readonly policies: PolicyStore;
  readonly workspace: Workspace;
  readonly side: UserSide;
  readonly verifier: Verifier;
  readonly log: Logger;
}

const SEND_TIMEOUT_MS = 10_000;
const MAX_CONNECTIONS = 2048;

/** Writes the stubs, then listens for them. */
export async function serveAgentSocket(options: AgentSocketOptions): Promise<{ server: Server; carrier: CarrierName }> {
  const { paths, gate, policies, workspace, side, log } = options;
  const stubs = await writeStubs(paths, { hooks: HOOK_STUBS, shims: await shimNames(policies), chooser: side.shims });

  async function updateShims({ cwd, env }: Frame): Promise<void> {
    const project = await findProject(workspace, cwd, paths.home);
    await stubs.updateShims({ names: await shimNames(policies, project), searchPath: env.PATH, project });
  }

  async function answer(frame: Frame, client: Client): Promise<StubReply> {
    switch (frame.route) {
      case 'hook': {
        const [agent = '', ...args] = frame.operands;
        return handleHook(
          gate,
          { workspace, agentSettings: side.agentSettings, verifier: options.verifier },
          { ...client, agent, args, payload: frame.body, cwd: frame.cwd, env: frame.env },
        );
      }
      case 'shim':
        return answerShim(gate, frame, client);
      case 'brief-shim':
        return answerBriefShim(gate, frame, client);
      case 'mcp': {
        const { answerMcp } = await import('../../mcp/answer.ts');
        const proxy = { cwd: frame.cwd, env: frame.env, caller: { ...client, route: 'mcp' } } as const;
        return { stdout: JSON.stringify(await answerMcp(options, frame.operands[0] ?? '', proxy)), status: 0 };
      }
      case 'exec':
        return answerExec(options, frame, client);
      case 'run-settings':
      case 'run-open':
      case 'run-report':
      case 'run-end':
        return answerRun(options, frame, client);
      case 'verify': {
        const runner = { cwd: frame.cwd, env: frame.env, caller: { ...client, route: 'verify' } } as const;
        return { stdout: JSON.stringify(await options.verifier.answer(frame.operands[0] ?? '', runner)), status: 0 };
      }
      case 'launch-check':
        return (await import('./launch.ts')).answerLaunchCheck(options, frame, client);
      case 'egress':
        return (await import('./launch.ts')).answerEgress(options, frame, client);
      case 'dropped':
        return answerDropped(frame);
      case 'line':
        return answerLine(gate, frame, client);
      case 'shell':
        await updateShims(frame);
        return answerShell(gate, paths, workspace, frame, client);
      default:
        throw new UserError('The request names no route that this daemon knows.');
    }
  }

  const service: Service = {
    answer: withRelays(paths, answer),
    async turnAway(problem, peer) {
      const reason = scrub(messageOf(problem));
      if (!(problem instanceof UserError)) log.error({ reason }, 'a request on the agent socket failed');
      await gate.refuse(reason, { route: 'shim', peer });
      return reason;
    },
    sendTimeoutMs: SEND_TIMEOUT_MS,
  };

  const server = createServer({ allowHalfOpen: true }, (socket) => {
    try {
      if (isStranger(paths, socket)) socket.destroy();
      else serveConnection(socket, service);
    } catch {
      // The peer has left already, so the kernel cannot say who it was.
      socket.destroy();
    }
  });
  server.maxConnections = MAX_CONNECTIONS;
  const writableAll = paths.protectedUid !== undefined;
  await once(server.listen({ path: paths.agentSocket, writableAll, backlog: MAX_CONNECTIONS }), 'listening');
  server.on('error', (error) => log.error({ reason: error.message }, 'the agent socket could not accept a client'));
  return { server, carrier: stubs.carrier };
}

/** Nothing for a broken policy, which the gate reports with every refusal. */
async function shimNames(policies: PolicyStore, project?: string): Promise<readonly string[] | undefined> {
  try {
    return (await policies.policyFor(project)).settings.shims;
  } catch {
    return undefined;
  }
}

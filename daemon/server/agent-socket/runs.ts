import * as z from 'zod';
import type { StubReply } from '../../../shim/protocol.ts';
import { UserError } from '../../errors.ts';
import { Ancestry } from '../../gate/ancestry.ts';
import type { Supervisor } from '../../gate/life.ts';
import { reportOf } from '../../gate/report.ts';
import type { Settings } from '../../policy/layers.ts';
import { SESSION_LIMITS } from '../../policy/session-limits.ts';
import { scrub } from '../../secrets/scrub.ts';
import { isSecretVariable } from '../../secrets/variables.ts';
import { factsOf } from '../../system/processes.ts';
import type { Due, Visitor } from '../../verify/verifier.ts';
import { findProject } from '../../workspace/project.ts';
import type { Client } from './connection.ts';
import type { Frame } from './frames.ts';
import type { AgentSocketOptions } from './serve.ts';

/** What `vibesec run` needs to know before it starts anything. */
export interface RunSettings {
  readonly keepEnv: Settings['keepEnv'];
  /** The caller's variables that hold no secret. The daemon has the detectors loaded, which takes the caller longer. */
  readonly harmless: readonly string[];
  /** `verify.auto` is on, so `run-end` may have work for it. */
  readonly verifies: boolean;
}

export type RunEnd = Due;

const opening = z.object({
  session: z.string(),
  kind: z.enum(['run', 'shell']),
  gated: z.boolean(),
  /** Its programs run where no gate of this machine sees them. */
  contained: z.boolean(),
  sandboxed: z.boolean().optional(),
  verifies: z.boolean().optional(),
  agent: z.string().max(64).optional(),
  command: z.array(z.string()),
  startedAt: z.number(),
  limits: z.partialRecord(z.enum(SESSION_LIMITS), z.number().positive()).default({}),
});

const MAX_COMMAND = 200;

/** The routes of `vibesec run` and its supervisor. */
export async function answerRun(options: AgentSocketOptions, frame: Frame, client: Client): Promise<StubReply> {
  const { paths, workspace, policies, sessions, overseer, verifier } = options;
  const [operand = '', resumed] = frame.operands;
  const json = (value: unknown): StubReply => ({ stdout: JSON.stringify(value), status: 0 });
  if (frame.route === 'run-report') {
    const session = sessions.find(operand);
    return json(session ? reportOf(session, sessions) : null);
  }
  const visitorIn = (session: string): Visitor => ({
    caller: { route: 'exec-gate', session },
    env: {},
    cwd: frame.cwd,
  });
  if (frame.route === 'run-end') {
    // Anyone else could have the daemon read, in this session's name, what their own sandbox hides.
    if (sessions.find(operand)?.life.supervisor?.process.parent !== client.peer.pid)
      throw new UserError('Only the command that started a run can end it.');
    return json(await verifier.runEnded(visitorIn(operand)));
  }
  const project = await findProject(workspace, frame.cwd, paths.home);
  if (frame.route === 'run-settings') {
    const { keepEnv, verify } = (await policies.policyFor(project)).settings;
    const harmless = Object.keys(frame.env).filter((name) => !isSecretVariable(name, frame.env[name]));
    return json({ keepEnv, harmless, verifies: verify.auto } satisfies RunSettings);
  }

  const {
    session: id,
    agent,
    command,
    startedAt,
    kind,
    gated,
    contained,
    sandboxed,
    verifies,
    limits,
  } = opening.parse(JSON.parse(operand));
  const facts = factsOf(client.peer.pid);
  if (!facts) throw new UserError('The daemon cannot see the process that asks to supervise.');
  const outer = sessions.around(new Ancestry(facts.parent))?.life.supervisor;
  if (outer?.sandboxed) throw new UserError('No other session can start inside a sandbox.');
  const supervisor: Supervisor = {
    sandboxed,
    process: facts,
    kind,
    limits,
    gated: gated || (!contained && outer?.kind === 'shell' && outer.gated),
    command: scrub(command.join(' ')).slice(0, MAX_COMMAND),
  };
  const session = sessions.adopt(id, supervisor, { agent, startedAt });
  const opened = json(reportOf(session, sessions));
  if (session.life.supervisor !== supervisor) return opened;
  await overseer.supervise(session, supervisor, project);
  if (resumed || verifies) return opened;
  const isVerified = kind === 'run' && (await verifier.prompted(visitorIn(id)));
  // A shell that was given a command or a script ends at once, and its actions take their own checkpoints.
  const lasts = kind === 'run' || command.length === 1;
  const checkpoint = (): Promise<void> =>
    options.gate.notice('start', { route: 'exec-gate', session: id }, {}, frame.cwd);
  // A failed verification offers it as the way back, so it must hold none of the program's work.
  if (isVerified) await checkpoint();
  else if (lasts) setImmediate(() => void checkpoint());
  return opened;
}

import type { Action } from '../action.ts';
import { createTokenMeter } from '../agents/usage.ts';
import { UserError } from '../errors.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Person } from '../ledger/entry.ts';
import { type SessionLimits, tightest } from '../policy/session-limits.ts';
import type { Policy, PolicyStore } from '../policy/store.ts';
import type { Tree, Trees } from '../system/tree.ts';
import type { Verdict } from '../verdict.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Ruling } from './gate.ts';
import type { Supervisor } from './life.ts';
import { countAction, countAfresh, countRuling, loopLimit, spentLimit, takeTurn, timeIsUp } from './limits.ts';
import { MARK_VARIABLE } from './mark.ts';
import type { Origin, Session, Sessions } from './sessions.ts';

/** Holds sessions to their limits, and stops them. */
export interface Overseer {
  /**
   * The verdict as it is, or a block if the session may not act. An action that comes `again` is not counted. `policy`
   * is the one that gave the verdict.
   */
  limit(origin: Origin, verdict: Verdict, again: boolean, policy?: Policy): Promise<Verdict>;
  count(origin: Origin, action: Action, ruling: Ruling): void;
  /** Takes a supervised session on. */
  supervise(session: Session, supervisor: Supervisor, project: string): Promise<void>;
  /** Refuses all that it does from now on, and ends its processes. */
  stop(session: Session, why: string, by?: Person): Promise<{ ended: number; left: number }>;
  /** Lets a stopped session act again, once that is in the ledger. Its limits count afresh. */
  resume(id: string, by: Person): Promise<void>;
}

export interface OverseerParts {
  readonly sessions: Sessions;
  readonly policies: PolicyStore;
  readonly ledger: Ledger;
  readonly workspace: Workspace;
  readonly trees: Trees;
  readonly onError: (error: unknown) => void;
}

/** The most that `setTimeout` can wait. */
const MAX_TIMER_MS: number = 2 ** 31 - 1;

export function createOverseer({ sessions, policies, ledger, workspace, trees, onError }: OverseerParts): Overseer {
  const inForce = new WeakMap<Session, SessionLimits>();

  async function limitsOf(session: Session, policy?: Policy): Promise<SessionLimits> {
    const { project, supervisor } = session.life;
    // The shell is a person's. Each hooked agent in it is a session of its own.
    if (supervisor?.kind === 'shell') return {};
    const { limits } = (policy ?? (await policies.policyFor(project))).settings;
    inForce.set(session, supervisor ? tightest([limits, supervisor.limits]) : limits);
    return inForce.get(session) ?? {};
  }

  async function limit(origin: Origin, verdict: Verdict, again: boolean, policy?: Policy): Promise<Verdict> {
    const { session, caller } = origin;
    const { life } = session;
    if (verdict.decision === 'block' && verdict.rule === 'policy.broken') return verdict;
    life.project ??= verdict.project;
    const own = verdict.project === life.project ? policy : undefined;
    const limits = (caller.route === 'exec-gate' && inForce.get(session)) || (await limitsOf(session, own));
    const counts = !again && countAction(origin);
    if (limits.tokens && caller.transcript)
      life.tokens = await (life.meter ??= createTokenMeter(workspace))(caller.transcript);
    halt(session, spentLimit(life, limits));
    if (life.stopped) {
      const wayBack = life.supervisor ? '' : `. They can lift the stop with \`vibesec sessions resume ${session.id}\``;
      const instead = `Stop here, and tell the user what is done and what is left${wayBack}`;
      return blocked(verdict, 'session.stopped', `This session was stopped, because ${life.stopped}`, instead);
    }
    const wait = counts ? takeTurn(life, limits) : 0;
    if (wait === 0) return verdict;
    const reason = `This session is limited to ${limits.rate} actions a minute`;
    return blocked(verdict, 'session.rate', reason, `Wait ${wait} s, then try again`);
  }

  /** Only a run's processes are ended: a hooked agent may be the user's editor. */
  function halt(session: Session, why: string | undefined): void {
    if (!why || session.life.stopped) return;
    (session.life.supervisor ? stop(session, why) : record(session, why)).catch(onError);
  }

  async function record(session: Session, why: string, by: Person = {}): Promise<void> {
    const { id, agent, life } = session;
    const kept = sessions.stop(session, why).catch(onError);
    const summary = `stopped session ${id}, because ${why}`;
    await ledger.recordFact({ ...by, kind: 'session', summary, agent, session: id, project: life.project });
    await kept;
  }

  async function stop(session: Session, why: string, by?: Person): ReturnType<Overseer['stop']> {
    const { supervisor, agentProcess } = session.life;
    const tree: Tree = {
      root: (supervisor?.process ?? agentProcess)?.key,
      sparesRoot: supervisor !== undefined,
      marks: [[MARK_VARIABLE, sessions.markOf(session)]],
      spared: process.pid,
    };
    await record(session, why, by);
    return trees.end(tree);
  }

  async function resume(id: string, by: Person): Promise<void> {
    const known = sessions.find(id);
    if (known?.life.supervisor)
      throw new UserError(`The processes of session ${id} were ended with it. Start its command again.`);
    const record = ledger.recorder({
      ...by,
      kind: 'session',
      agent: known?.agent,
      session: id,
      project: known?.life.project,
    });
    await record(`resumed session ${id}`, async () => {
      const { life } = await sessions.resume(id);
      countAfresh(life, createTokenMeter(workspace));
    });
  }

  return {
    limit,
    stop,
    resume,
    count(origin, action, ruling) {
      countRuling(origin, action, ruling);
      halt(origin.session, loopLimit(origin.session.life, inForce.get(origin.session) ?? {}));
    },
    async supervise(session, supervisor, project) {
      const { id, agent, life } = session;
      life.project ??= project;
      // A broken policy is reported with each refusal.
      const { time } = await limitsOf(session).catch(() => supervisor.limits);
      if (time) {
        const leftMs = life.startedAt + time * 1000 - Date.now();
        const expire = (): void => void (sessions.isActive(session) && halt(session, timeIsUp(time)));
        if (leftMs <= MAX_TIMER_MS) setTimeout(expire, Math.max(0, leftMs)).unref();
      }
      const summary = `supervises ${supervisor.command}${supervisor.gated ? '' : ', without the exec gate'}`;
      await ledger.recordEvent({ kind: 'session', summary, agent, session: id, project, pid: supervisor.process.pid });
    },
  };
}

function blocked(verdict: Verdict, rule: string, reason: string, instead: string): Verdict {
  return { ...verdict, decision: 'block', rule, reason, instead, matches: [] };
}

import { hash } from 'node:crypto';
import type { Environment } from '../action.ts';
import { UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { FRESH_MEMORY, type RiskMemory } from '../risk/memory.ts';
import type { Peer } from '../system/peer.ts';
import { factsOf, isAlive, variableOf, type ProcessFacts } from '../system/processes.ts';
import { agentBehind, Ancestry } from './ancestry.ts';
import type { Caller } from './gate.ts';
import { type Life, newLife, type Supervisor } from './life.ts';
import { MARK_VARIABLE, markPrefix } from './mark.ts';
import type { Stops } from './stops.ts';
import { Recent } from '../recent.ts';

/** One agent's run, or one guarded shell, by whichever routes its actions arrive. */
export interface Session {
  readonly id: string;
  /** The agent or the API client gave the id; otherwise it stands for a shell or a process. */
  readonly named: boolean;
  agent: string;
  /** A shell or a shim will judge this session's commands again after its hook. */
  layered: boolean;
  memory: RiskMemory;
  /** Real paths. */
  readonly created: Set<string>;
  /** See `Setting`. */
  readonly loginCopies: Map<string, boolean>;
  readonly life: Life;
}

/** A caller, placed among the sessions and the processes. */
export interface Origin {
  readonly session: Session;
  /** Of the peer. Empty over TCP. */
  readonly ancestry: Ancestry;
  readonly caller: Caller;
}

export interface Sessions {
  locate(caller: Caller, env?: Environment): Origin;
  markOf(session: Session): string;
  /** The same id then starts a new session. Its agent stays marked for as long as that process lives. */
  end(session: Session): Promise<void>;
  /** Holds at once. Rejects if it will not hold after a restart. */
  stop(session: Session, why: string): Promise<void>;
  /** Lifts a stop, and gives the session. It may date from before the daemon's start. */
  resume(id: string): Promise<Session>;
  /** Those from before the daemon's start too. */
  stoppedIds(): string[];
  find(id: string): Session | undefined;
  list(): Session[];
  isActive(session: Session): boolean;
  /** The nearest supervised session above a process. */
  around(ancestry: Ancestry): Session | undefined;
  /** Opens a supervisor's session. Throws if the id is taken. */
  adopt(id: string, supervisor: Supervisor, known: { agent?: string; startedAt: number }): Session;
  /** Why this process may not make human-only calls, or undefined if it may. */
  whyNotHuman(peer: Peer): string | undefined;
}

const NO_AGENT = 'unknown';
const MAX_SESSIONS = 500;
const MAX_LOGIN_COPIES = 64;
/** A session with no process to go by counts as active for this long after an action. */
const IDLE_MS: number = 5 * 60_000;
const SESSION_ID = /^[\w.-]{1,64}$/;

export function createSessions(paths: Paths, stops?: Stops): Sessions {
  const prefix = markPrefix(paths);
  const sessions = new Recent<string, Session>(MAX_SESSIONS);
  /** The processes that hooks have shown to be agents, by key, each with its latest session. */
  const agents = new Map<string, { readonly pid: number; readonly agent: string; readonly session: string }>();
  /** By the supervisor's key. These are never forgotten while it lives. */
  const supervised = new Map<string, Session>();
  const ancestries = new WeakMap<Peer, Ancestry>();

  function locate(caller: Caller, env: Environment = {}): Origin {
    const ancestry = ancestryOf(caller.peer);
    const mark = env[MARK_VARIABLE];
    const marked = mark?.startsWith(prefix) ? asId(mark.slice(prefix.length)) : undefined;
    // Only its supervisor can name the session of a program start, which spares the walk through its ancestors.
    const outer = caller.route === 'exec-gate' && caller.session ? undefined : (around(ancestry) ?? find(marked));
    const run = outer?.life.supervisor?.kind === 'run' && isActive(outer) ? outer : undefined;
    const session =
      caller.route === 'hook'
        ? ofHook(caller, ancestry, marked, run)
        : (run ?? ofOther(caller, ancestry, outer?.id ?? marked));
    if (caller.agent) session.agent = caller.agent;
    session.layered ||=
      caller.route === 'hook' ? marked !== undefined || usesStubs(env, paths) : caller.route !== 'verify';
    return { session, ancestry, caller };
  }

  function ofHook(caller: Caller, ancestry: Ancestry, marked: string | undefined, run: Session | undefined): Session {
    const agent = caller.isDetached ? undefined : agentBehind(ancestry, (key) => agents.has(key));
    const session =
      run ??
      (caller.session
        ? open(asId(caller.session), true)
        : open(agent ? asId(agent.key) : (marked ?? asId(caller.agent ?? NO_AGENT)), agent !== undefined));
    if (agent) markAgent(agent, caller.agent ?? NO_AGENT, session);
    session.life.agentProcess = agent ?? session.life.agentProcess;
    return session;
  }

  function ofOther(caller: Caller, ancestry: Ancestry, marked: string | undefined): Session {
    if (caller.session) return open(asId(caller.session), true);
    const above = agents.size > 0 ? ancestry.at(ancestry.depthOf(({ key }) => agents.has(key))) : undefined;
    const owner = above && agents.get(above.key);
    if (owner) return Object.assign(open(owner.session, true), { agent: owner.agent });
    if (marked) return open(marked, false);
    // A lasting client is its own session. A command belongs to whatever started it.
    const lasting = caller.route === 'api' || caller.route === 'mcp';
    const depth = Math.max(0, runnerDepth(caller, ancestry));
    return open(asId((ancestry.at(lasting ? depth : depth + 1) ?? ancestry.at(0))?.key ?? NO_AGENT), false);
  }

  function open(id: string, named: boolean): Session {
    const known = find(id);
    const session: Session =
      known && !known.life.ended
        ? known
        : {
            id,
            named,
            agent: NO_AGENT,
            layered: false,
            memory: FRESH_MEMORY,
            created: new Set(),
            loginCopies: new Recent(MAX_LOGIN_COPIES),
            life: newLife(),
          };
    if (session !== known) session.life.stopped = stops?.reasonFor(id);
    sessions.set(id, session);
    return session;
  }

  function find(id: string = ''): Session | undefined {
    return sessions.get(id) ?? [...supervised.values()].find((session) => session.id === id);
  }

  function list(): Session[] {
    return [...new Set([...sessions.values(), ...supervised.values()])];
  }

  function around(ancestry: Ancestry): Session | undefined {
    if (supervised.size > 0) for (const { key } of ancestry) if (supervised.has(key)) return supervised.get(key);
    return undefined;
  }

  function adopt(id: string, supervisor: Supervisor, known: { agent?: string; startedAt: number }): Session {
    const session = open(asId(id), supervisor.kind === 'run');
    const { life } = session;
    if (life.supervisor ? life.supervisor.process.key !== supervisor.process.key : life.agentProcess || life.hooked)
      throw new UserError(`The session ${session.id} is already under way.`);
    life.supervisor ??= supervisor;
    life.startedAt = Math.min(life.startedAt, known.startedAt);
    if (known.agent) session.agent = known.agent;
    session.layered = true;
    for (const [key, other] of supervised) if (!isActive(other)) supervised.delete(key);
    supervised.set(supervisor.process.key, session);
    return session;
  }

  function markAgent({ key, pid }: ProcessFacts, agent: string, session: Session): void {
    if (!agents.has(key) && agents.size % 64 === 63) {
      for (const [old, { pid }] of agents) if (factsOf(pid)?.key !== old) agents.delete(old);
    }
    agents.set(key, { pid, agent, session: session.id });
  }

  function ancestryOf(peer: Peer | undefined): Ancestry {
    const ancestry = (peer && ancestries.get(peer)) ?? new Ancestry(peer?.pid ?? 0);
    if (peer) ancestries.set(peer, ancestry);
    return ancestry;
  }

  function whyNotHuman(peer: Peer): string | undefined {
    if (peer.uid !== (paths.protectedUid ?? process.geteuid?.()) && peer.uid !== 0)
      return `it belongs to another user (uid ${peer.uid})`;
    // Init has no line of its own, and in a container it may well be the person's script.
    // The privileged daemon may be shown none of the user's processes, and has the passphrase to go by.
    if (!factsOf(peer.pid) && paths.protectedUid === undefined) return 'it has ended, or cannot be seen';
    for (const { pid, key } of ancestryOf(peer)) {
      const owner = agents.get(key);
      if (owner) return `it is, or was started by, the agent ${owner.agent} (pid ${pid})`;
      if (variableOf(pid, MARK_VARIABLE)?.startsWith(prefix)) return 'it runs inside a guarded shell';
    }
    return undefined;
  }

  return {
    locate,
    whyNotHuman,
    find,
    around,
    adopt,
    isActive,
    list,
    markOf: ({ id }) => prefix + id,
    async end({ id, life }) {
      // A run outlasts its agent's conversations.
      life.ended = !life.supervisor;
      if (life.ended) await stops?.remove(id);
    },
    async stop({ id, named, life }, why) {
      life.stopped ??= why;
      // Any other id may stand for every caller that gives none.
      if (named || life.supervisor) await stops?.add(id, life.stopped);
    },
    async resume(id) {
      const session = open(id, true);
      await stops?.remove(id);
      session.life.stopped = undefined;
      return session;
    },
    stoppedIds() {
      const known = list().filter(({ life }) => life.stopped && !life.ended);
      return [...new Set([...known.map(({ id }) => id), ...(stops?.ids() ?? [])])];
    },
  };
}

function isActive({ life }: Session): boolean {
  const process = life.supervisor?.process ?? life.agentProcess;
  return !life.ended && (process ? isAlive(process) : !life.stopped && Date.now() - life.lastAt < IDLE_MS);
}

/** False only for what looks like a person: no known agent, and a terminal. */
export function isAgent({ session, caller, ancestry }: Origin): boolean {
  return session.agent !== NO_AGENT || caller.route === 'hook' || !ancestry.at(0)?.terminal;
}

/** Where the process that will run the action stands above the peer; -1 if the caller names one that doesn't. */
export function runnerDepth({ runner }: Caller, ancestry: Ancestry): number {
  return runner === undefined ? 0 : ancestry.depthOf(({ pid }) => pid === runner);
}

function usesStubs({ PATH = '', SHELL = '' }: Environment, paths: Paths): boolean {
  return PATH.includes(paths.shims) || SHELL.startsWith(paths.shells);
}

function asId(name: string): string {
  return SESSION_ID.test(name) ? name : hash('sha256', name).slice(0, 12);
}

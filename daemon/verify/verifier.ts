import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Conclusion, VerifyAnswer, VerifyMessage } from '../../shim/verify/protocol.ts';
import { UserError } from '../errors.ts';
import type { Caller } from '../gate/gate.ts';
import { Recent } from '../recent.ts';
import type { Sessions } from '../gate/sessions.ts';
import { StateMachine } from '../gate/states.ts';
import { findProject, NO_PROJECT } from '../workspace/project.ts';
import { type Run, type Runner, verify, type VerifyParts } from './run.ts';
import { createTurns, type Feedback, type Place } from './turns.ts';

/** A process that has something to say, and where it is. */
export interface Visitor extends Runner {
  readonly cwd: string;
}

export interface Stop {
  readonly timeoutMs: number;
  /** The agent takes a failure, and works on. */
  readonly resumes: boolean;
  readonly reply: (feedback: Feedback) => string;
}

/** The ticket for a runner, or else the reply. */
export interface Due {
  readonly ticket?: string;
  readonly reply?: string;
}

export interface Verifier {
  /** An agent has been given a prompt. Says whether its work will be verified. Never rejects. */
  prompted(hook: Visitor): Promise<boolean>;
  /** An agent wants to stop. Never rejects. */
  stopping(hook: Visitor, stop: Stop): Promise<Due>;
  /** The program of `vibesec run` has ended, perhaps with changes that no stop hook has seen. Never rejects. */
  runEnded(run: Visitor): Promise<Due>;
  /** Answers a runner: see shim/verify/protocol.ts. */
  answer(message: string, runner: Visitor): Promise<VerifyAnswer>;
}

interface Parts extends VerifyParts {
  readonly sessions: Sessions;
  readonly onError: (error: unknown) => void;
}

/** Its commands are asked for in the name of the session whose work it checks. */
interface Open<T> {
  readonly work: T;
  readonly owner?: Pick<Caller, 'agent' | 'session'>;
}

const MAX_RUNS = 256;

const message: z.ZodType<VerifyMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), ticket: z.string().optional() }),
  z.object({
    type: z.literal('ended'),
    run: z.string(),
    ending: z.object({
      exitCode: z.int(),
      cutShort: z.enum(['timed-out', 'interrupted']).optional(),
      output: z.string().max(64 * 1024),
    }),
  }),
]);

export function createVerifier(parts: Parts): Verifier {
  const { workspace, paths, policies, sessions, onError } = parts;
  const turns = createTurns(parts, onError);
  const tickets = new Recent<string, Open<(runner: Runner) => Run<Conclusion>>>(MAX_RUNS);
  const runs = new Recent<string, Open<Run<Conclusion>>>(MAX_RUNS);

  async function placeOf({ caller, env, cwd }: Visitor): Promise<Place> {
    const { agent, id: session, life } = sessions.locate(caller, env).session;
    const project = await findProject(workspace, cwd, paths.home);
    // What the daemon reads for a sandbox must be what that sandbox can see.
    if (life.supervisor?.sandboxed && life.project && project !== life.project)
      return { project: life.project, cwd: life.project, agent, session };
    return { project, cwd, agent, session };
  }

  /** Only where `verify.auto` is on. Whatever goes wrong, the agent may go on: its work is then not verified. */
  async function ifAutomatic<T>(hook: Visitor, work: (place: Place) => Promise<T>): Promise<T | undefined> {
    try {
      const place = await placeOf(hook);
      const isOn = place.project !== NO_PROJECT && (await policies.policyFor(place.project)).settings.verify.auto;
      return isOn ? await work(place) : undefined;
    } catch (error) {
      onError(error);
      return undefined;
    }
  }

  async function* byHand(visitor: Visitor): Run<Conclusion> {
    const place = await placeOf(visitor);
    if (place.project === NO_PROJECT) throw new UserError(`${visitor.cwd} is not in a project. Run this inside one.`);
    return { report: yield* verify(parts, { ...place, machine: new StateMachine() }, visitor) };
  }

  async function advance(
    open: Open<Run<Conclusion>>,
    ...input: Parameters<Run<Conclusion>['next']>
  ): Promise<VerifyAnswer> {
    const next = await open.work.next(...input);
    if (next.done) return next.value;
    const run = randomUUID();
    runs.set(run, open);
    return { run, task: next.value };
  }

  async function stopping(hook: Visitor, { timeoutMs, resumes, reply }: Stop): Promise<Due> {
    const deadline = performance.now() + timeoutMs;
    const answer = await ifAutomatic(hook, async (place) => {
      const due = await turns.stop(place, deadline, resumes);
      if (typeof due !== 'function') return { reply: reply(due) };
      const ticket = randomUUID();
      tickets.set(ticket, {
        owner: { agent: place.agent, session: place.session },
        async *work(runner) {
          return { reply: reply(yield* due(runner)) };
        },
      });
      return { ticket };
    });
    return answer ?? {};
  }

  return {
    prompted: async (hook) => (await ifAutomatic(hook, (place) => turns.begin(place).then(() => true))) ?? false,

    async stopping(hook, stop) {
      const { supervisor, exited, stopped } = sessions.locate(hook.caller, hook.env).session.life;
      // A detached hook would die with the sandbox, or run on unseen. The end of the run takes its place.
      const isLeftToRun = hook.caller.isDetached && supervisor?.kind === 'run' && !exited;
      return isLeftToRun || stopped ? {} : stopping(hook, stop);
    },

    async runEnded(run) {
      const reply = ({ toPerson }: Feedback): string => (toPerson ? `${toPerson}\n` : '');
      const due = await stopping(run, { timeoutMs: Infinity, resumes: false, reply });
      sessions.locate(run.caller).session.life.exited = true;
      return due;
    },

    async answer(text, visitor) {
      const said = message.parse(JSON.parse(text));
      const runnerFor = ({ owner }: Open<unknown>): Runner => ({ ...visitor, caller: { ...visitor.caller, ...owner } });
      if (said.type === 'ended') {
        const open = take(runs, said.run);
        if (!open) throw new UserError('The daemon has restarted during the verification. Run it again.');
        return advance(open, { ending: said.ending, runner: runnerFor(open) });
      }
      if (said.ticket === undefined) return advance({ work: byHand(visitor) });
      // An agent that finds our hook in several places gets the same ticket for each.
      const due = take(tickets, said.ticket);
      return due ? advance({ ...due, work: due.work(runnerFor(due)) }) : {};
    },
  };
}

function take<T>(map: Map<string, T>, key: string): T | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}

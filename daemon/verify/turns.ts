import { Recent } from '../recent.ts';
import { StateMachine } from '../gate/states.ts';
import { fingerprintOf } from '../review/acknowledgement.ts';
import { actionsTaken } from '../review/authors.ts';
import { visibleLine } from '../text.ts';
import { agentText, rollbackOffer, type VerifyReport } from './report.ts';
import {
  enter,
  type Run,
  type Runner,
  snapshotOf,
  type Subject,
  VERIFIED_NOTE,
  verify,
  type VerifyParts,
} from './run.ts';

/** Where an agent's session works. */
export type Place = Omit<Subject, 'machine' | 'deadline'>;

/** At most one of the two is set. */
export interface Feedback {
  /** Sends it back to work. */
  readonly toAgent?: string;
  readonly toPerson?: string;
}

/** Follows each session from a prompt to the stop at which its work is verified, or is left to the person. */
export interface Turns {
  begin(place: Place): Promise<void>;
  /** A verification, if one is due. Unless the agent `resumes`, a failure is left to the person at once. */
  stop(place: Place, deadline: number, resumes: boolean): Promise<((runner: Runner) => Run<Feedback>) | Feedback>;
}

interface Turn {
  /** The files as the agent found them, or as the last verification left them. */
  readonly fingerprint?: string;
  readonly since: number;
  /** It ended in a stop. One that was interrupted goes on with the next prompt, so that its changes are not missed. */
  readonly isOver?: boolean;
  /** How many times the agent has been sent back, and the last time, why. */
  readonly attempts: number;
  readonly failure?: VerifyReport;
}

const MAX_TURNS = 500;

export function createTurns(parts: VerifyParts, onError: (error: unknown) => void): Turns {
  const turns = new Recent<string, Turn>(MAX_TURNS);
  const keyOf = ({ session, project }: Place): string => `${session} ${project}`;

  async function present({ project }: Place): Promise<Turn> {
    const snapshot = await snapshotOf(parts, project);
    return { fingerprint: snapshot && fingerprintOf(snapshot), since: Date.now(), attempts: 0 };
  }

  /** Without git, or after a restart of the daemon, the ledger says whether it may have. */
  async function hasChangedFiles({ session, project }: Place, turn: Turn | undefined, now: Turn): Promise<boolean> {
    if (turn?.fingerprint && now.fingerprint) return turn.fingerprint !== now.fingerprint;
    const actions = await actionsTaken(parts.ledger, { session, project, since: turn?.since });
    return actions
      .flatMap(({ effects }) => effects)
      .some(({ kind, tags }) => tags.includes(kind === 'write' || kind === 'delete' ? 'project' : 'unmodelled'));
  }

  /** `turn` is the session's as the stop left it. */
  async function* check(subject: Subject, turn: Turn | undefined, attempts: number, runner: Runner): Run<Feedback> {
    const { project, agent, session } = subject;
    const report = yield* verify(parts, subject, runner);
    const { retries } = (await parts.policies.policyFor(project)).settings.verify;
    const now = await present(subject);
    const isInterrupted = report.commands.some(({ outcome }) => outcome === 'interrupted');
    if (isInterrupted) return {};
    // A later turn has begun or ended meanwhile. It is in charge of these files now.
    if (turns.get(keyOf(subject)) !== turn) return report.passed ? {} : handOver(subject, report);
    if (!report.passed && attempts < retries) {
      const attempt = attempts + 1;
      await enter(parts, subject, 'recovery', `sent the failure back to ${agent}, attempt ${attempt} of ${retries}`);
      turns.set(keyOf(subject), { ...now, attempts: attempt, failure: report });
      return { toAgent: agentText(report, attempt, retries) };
    }
    turns.set(keyOf(subject), { ...now, isOver: true });
    if (!report.passed) return handOver(subject, report);
    await parts.recovery.take({ reason: 'manual', project, summary: VERIFIED_NOTE, agent, session }).catch(onError);
    return { toPerson: visibleLine(`VibeSec verified the changes: ${report.summary}.`) };
  }

  async function handOver(subject: Subject, report: VerifyReport): Promise<Feedback> {
    const text = visibleLine(`${report.summary}. ${rollbackOffer(report)}`);
    await enter(parts, subject, 'left-to-person', `${subject.agent} stopped without a fix: ${text}`, {
      checkpoint: report.checkpoint,
    });
    parts.side.desktop.notify("VibeSec: an agent's changes do not pass", text).catch(() => {});
    return { toPerson: `VibeSec: the changes do not pass: ${text}` };
  }

  return {
    async begin(place) {
      const turn = turns.get(keyOf(place));
      // A copy, by which a verification that is under way knows that the agent is at work again.
      turns.set(keyOf(place), !turn || turn.isOver ? await present(place) : { ...turn });
    },
    async stop(place, deadline, resumes) {
      const turn = turns.get(keyOf(place));
      const now = await present(place);
      const subject = { ...place, deadline, machine: new StateMachine(turn?.failure ? 'recovery' : 'agent-running') };
      const isDue = await hasChangedFiles(place, turn, now);
      if (isDue && resumes) return (runner) => check(subject, turn, turn?.attempts ?? 0, runner);
      // An agent that does not wait may have its next prompt before the verification ends.
      const ended = { ...now, isOver: true };
      turns.set(keyOf(place), ended);
      if (isDue) return (runner) => check(subject, ended, Infinity, runner);
      return turn?.failure ? handOver(subject, turn.failure) : {};
    },
  };
}

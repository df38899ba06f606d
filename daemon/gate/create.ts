import type { Action } from '../action.ts';
import type { Effect } from '../effect.ts';
import { messageOf } from '../errors.ts';
import type { Approval, VerdictEntry } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Passphrase } from '../passphrase/passphrase.ts';
import type { Policy, PolicyStore } from '../policy/store.ts';
import { afterVerdict } from '../risk/memory.ts';
import { scrub } from '../secrets/scrub.ts';
import { withTimeout } from '../timeout.ts';
import type { Verdict } from '../verdict.ts';
import type { Approvals } from './approvals.ts';
import { cardOf, type Card } from './card.ts';
import type { GateEvents } from './events.ts';
import type { Caller, Gate, Ruling } from './gate.ts';
import { fingerprintOf, grantFor, grantOf, type Grant, type Grants } from './grants.ts';
import type { Judge } from './judge.ts';
import type { Lineage } from './lineage.ts';
import { maskedSteps } from './masking.ts';
import { blockedText, promptText, unapprovedText, waitingText } from './messages.ts';
import { createOutcomes } from './outcomes.ts';
import type { Protection, Safeguard } from './safeguard.ts';
import type { Overseer } from './overseer.ts';
import { isAgent, type Origin, type Sessions } from './sessions.ts';
import { StateMachine } from './states.ts';
import { noteWrites } from './writes.ts';

export interface GateParts {
  readonly judge: Judge;
  readonly ledger: Ledger;
  readonly policies: PolicyStore;
  readonly sessions: Sessions;
  readonly overseer: Overseer;
  readonly lineage: Lineage;
  /** While one is required, no question is left to an agent's own prompt, which would not ask for it. */
  readonly passphrase: Pick<Passphrase, 'isRequired'>;
  readonly grants: Grants;
  readonly approvals: Approvals;
  readonly safeguard: Safeguard;
  readonly events: GateEvents;
  /** A request waits and nobody is listening. */
  readonly onUnheard: (card: Card) => void;
  readonly onError: (error: unknown) => void;
}

export interface RunningGate extends Gate {
  /** How many actions are being judged or are waiting. */
  busy(): number;
}

/** One action on its way through the gate. */
interface Passage {
  readonly action: Action;
  readonly origin: Origin;
  readonly machine: StateMachine;
  /** When the caller stops waiting, by `performance.now()`. */
  readonly deadline: number;
  /** The approvals given for this very action. */
  readonly own: Grant[];
}

const JUDGING_TIMEOUT_MS = 20_000;

export function createGate(parts: GateParts): RunningGate {
  const { judge, ledger, policies, sessions, grants, approvals, events, onUnheard, onError } = parts;
  const { overseer, lineage } = parts;
  const outcomes = createOutcomes(ledger, grants);
  let busy = 0;
  /** The approvals whose card said that the action cannot be undone. */
  const warned = new WeakSet<Grant>();

  async function decide(action: Action, caller: Caller): Promise<Ruling> {
    busy++;
    try {
      const origin = sessions.locate(caller, action.env);
      const machine = new StateMachine();
      machine.moveTo('action-detected');
      const retry = grants.takeRetry(action, origin.session);
      const deadline = performance.now() + (caller.patienceMs ?? Infinity);
      const ruled = await pass({ action, origin, machine, deadline, own: retry ? [retry] : [] });
      // A masked write has come through here once more, and been counted.
      if (!ruled.masked) overseer.count(origin, action, ruled);
      return ruled;
    } catch (error) {
      onError(error);
      return await failClosed(`VibeSec could not judge or record this action: ${messageOf(error)}`, action, caller);
    } finally {
      busy--;
    }
  }

  /** `approved` is the entry that asked, when the action comes back from its approval. */
  async function pass(passage: Passage, approved?: VerdictEntry): Promise<Ruling> {
    const { action, origin, machine } = passage;
    machine.moveTo('risk-evaluation');
    const { verdict: evaluated, policy, grantedBy } = await evaluate(passage);
    const judged = await overseer.limit(origin, evaluated, approved !== undefined, policy);
    const protection =
      judged.decision === 'allow' ? await protect(passage, judged, grantedBy !== undefined) : undefined;
    const verdict =
      protection?.failure && !passage.own.some((grant) => warned.has(grant)) ? protection.failure : judged;
    if (approved && verdict.decision === 'allow') return release(passage, verdict, approved, 'proceed', protection);

    const masked = origin.caller.canMask && maskedSteps(action.steps, verdict);
    if (masked && (await policies.policyFor(verdict.project)).settings.maskCredentials) {
      const { agent, id: session } = origin.session;
      const summary = `masked the credentials in a write: ${verdict.matches[0]?.effect.summary}`;
      await ledger.recordEvent({ kind: 'finding', summary, agent, session, project: verdict.project });
      // An agent's own prompt would let the text through as it was.
      const caller = { ...origin.caller, canMask: false, hasOwnPrompt: false };
      return { ...(await decide({ ...action, steps: masked }, caller)), masked };
    }

    const entry = await record(action, origin, verdict, grantedBy);
    origin.session.memory = afterVerdict(origin.session.memory, verdict);
    switch (verdict.decision) {
      case 'allow':
        return release(passage, verdict, entry, 'proceed', protection);
      case 'block':
        machine.moveTo('blocked');
        return ruling(origin, entry, 'refuse', blockedText(entry, isAgent(origin)));
      case 'ask':
        machine.moveTo('waiting-for-approval');
        return ask(passage, verdict, entry);
    }
  }

  async function evaluate({
    action,
    origin,
    own,
    deadline,
  }: Passage): Promise<{ verdict: Verdict; policy?: Policy; grantedBy?: number[] }> {
    const { agent, created, loginCopies, memory, life } = origin.session;
    const held = [...own, ...grants.holding(origin)];
    const granted = held.length > 0 ? (effect: Effect) => grantFor(effect, held) !== undefined : undefined;
    const allowedMs = Math.min(JUDGING_TIMEOUT_MS, Math.max(1000, deadline - performance.now()));
    let policy: Policy | undefined;
    const verdict = await withTimeout(
      judge(action, {
        agent,
        created,
        loginCopies,
        memory,
        supervised: life.supervisor?.gated,
        gated: lineage.contextOf(action, origin),
        granted,
        onPolicy: (used) => (policy = used),
      }),
      allowedMs,
      () => new Error(`no verdict within ${Math.ceil(allowedMs / 1000)} s`),
    );
    if (!granted) return { verdict, policy };
    const sources = new Set(verdict.effects.flatMap((effect) => grantFor(effect, held)?.source ?? []));
    return { verdict, policy, grantedBy: sources.size > 0 ? [...sources] : undefined };
  }

  /** The checkpoint comes before the entry, so that an action which can't have one is recorded as the ASK that it becomes. */
  function protect({ origin, deadline }: Passage, verdict: Verdict, asked: boolean): Promise<Protection> | undefined {
    const calls = asked ? grants.ofCalls(origin) : [];
    const isCovered = calls.length > 0 ? (effect: Effect) => grantFor(effect, calls) !== undefined : undefined;
    return parts.safeguard.protect(verdict, { session: origin.session, asked, isCovered, deadline });
  }

  async function ask(passage: Passage, verdict: Verdict, entry: VerdictEntry): Promise<Ruling> {
    const { origin, machine } = passage;
    // Under a shell or a shim, the agent's prompt would be followed by ours, as we never hear its answer in time.
    const mayDelegate = origin.caller.hasOwnPrompt && !origin.session.layered && !parts.passphrase.isRequired();
    if (mayDelegate && approvals.approvers() === 0) {
      await ledger.recordApproval(entry.id, { answer: 'delegated' });
      return release(passage, verdict, entry, 'prompt', await protect(passage, verdict, true));
    }
    const grant = grantOf(entry.id, verdict);
    const approval = await waitForPerson(passage, verdict, entry, grant);
    if (approval.answer === 'approved') {
      passage.own.push(grant);
      return pass(passage, entry);
    }
    machine.moveTo('blocked');
    return ruling(origin, entry, 'refuse', unapprovedText(String(entry.id), entry, approval, isAgent(origin)));
  }

  async function waitForPerson(
    passage: Passage,
    verdict: Verdict,
    entry: VerdictEntry,
    grant: Grant,
  ): Promise<Approval> {
    const { action, origin, deadline } = passage;
    const { caller, session } = origin;
    const { settings } = await policies.policyFor(verdict.project);
    const undoable = await parts.safeguard.canUndo(verdict, session, deadline);
    if (!undoable) warned.add(grant);
    const waitMs = Math.max(0, Math.min(settings.approvalTimeout * 1000, deadline - performance.now()));
    const known = await ledger.knownSecrets({ project: verdict.project, cwd: action.cwd, env: action.env });
    const card = cardOf({ undoable, action, verdict, entry, known, waitMs });
    const fingerprint = fingerprintOf(action, session);
    const answer = approvals.ask({ card, verdict, known, grant, session, fingerprint, waitMs, signal: caller.signal });
    const heard = approvals.approvers() > 0;
    caller.onWait?.(waitingText(card.id, entry, waitMs, heard), card.id, waitMs);
    if (!heard && !caller.attended) onUnheard(card);
    return answer;
  }

  /** The last step for every action that may run, allowed or approved: what must come before it runs goes here. */
  async function release(
    { origin, machine, own }: Passage,
    verdict: Verdict,
    entry: VerdictEntry,
    result: 'proceed' | 'prompt',
    protection: Protection | undefined,
  ): Promise<Ruling> {
    if (protection?.attribute) await protection.attribute(entry);
    if (result === 'proceed') {
      machine.moveTo('executing');
      noteWrites(origin.session, verdict.effects);
      for (const grant of own) grants.forCall(grant, origin);
    }
    lineage.note(origin, verdict);
    outcomes.expect(entry.id, origin, machine, own);
    return ruling(origin, entry, result, result === 'prompt' ? promptText(entry, protection?.failure) : '');
  }

  async function record(action: Action, origin: Origin, verdict: Verdict, grantedBy?: number[]): Promise<VerdictEntry> {
    const { route, peer } = origin.caller;
    const { agent, id: session } = origin.session;
    const entry = await ledger.recordVerdict({
      agent,
      session,
      route,
      uid: peer?.uid,
      pid: peer?.pid,
      action,
      verdict,
      grantedBy,
    });
    events.emit('event', { type: 'verdict', verdict: entry });
    return entry;
  }

  function ruling(origin: Origin, entry: VerdictEntry, result: Ruling['result'], message: string): Ruling {
    return { id: String(entry.id), result, message, verdict: entry, mark: sessions.markOf(origin.session) };
  }

  async function failClosed(reason: string, action: Action, caller: Caller): Promise<Ruling> {
    const verdict = failedVerdict(reason, action.cwd);
    try {
      const origin = sessions.locate(caller, action.env);
      const entry = await record(action, origin, verdict);
      return ruling(origin, entry, 'refuse', blockedText(entry, isAgent(origin)));
    } catch (error) {
      onError(error);
      return { id: '', result: 'refuse', message: blockedText(verdict, true), verdict, mark: '' };
    }
  }

  async function quietly(work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      onError(error);
    }
  }

  return {
    decide,
    busy: () => busy,
    refuse: async (problem, caller, cwd = '/') =>
      failClosed(problem, { steps: [], cwd, env: {}, envIsExact: false }, caller),
    finish: (outcome, caller) => quietly(() => outcomes.record(outcome, sessions.locate(caller))),
    notice(event, caller, env, cwd) {
      return quietly(async () => {
        const { session } = sessions.locate(caller, env);
        if (event !== 'start') grants.endCalls(session);
        if (event === 'end') await sessions.end(session);
        if (cwd !== undefined) await parts.safeguard.sessionStarted(session, cwd);
      });
    },
  };
}

function failedVerdict(reason: string, cwd: string): Verdict {
  return {
    decision: 'block',
    rule: 'fail-closed',
    reason: scrub(reason),
    instead: 'Try again. If it keeps happening, `vibesec doctor` says what to mend.',
    risk: { score: 0, level: 'low', signals: [] },
    effects: [],
    matches: [],
    project: cwd,
  };
}

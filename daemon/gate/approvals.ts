import { UserError } from '../errors.ts';
import type { Approval, Person } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { PolicyStore } from '../policy/store.ts';
import { scrub } from '../secrets/scrub.ts';
import type { Verdict } from '../verdict.ts';
import type { Card, Scope } from './card.ts';
import type { GateEvents } from './events.ts';
import { GRANTABLE_MS, type Grant, type Grants } from './grants.ts';
import type { Session } from './sessions.ts';

/** The requests that a person can answer. */
export interface Approvals {
  /** Resolves, with the answer recorded, when the request is answered, times out or is withdrawn. */
  ask(question: Question): Promise<Approval>;
  /** The first answer wins: any later one gets a `NoSuchRequest`. */
  answer(id: string, reply: Reply, by: Person): Promise<Approval>;
  /** Those that wait come first, oldest first; then those that timed out, newest first. */
  list(): Card[];
  get(id: string): Card;
  /** Counts a connected client that can answer, until the returned function is called. */
  addApprover(): () => void;
  approvers(): number;
  /** Withdraws every request, now and from now on. */
  close(why: string): void;
}

export interface Question {
  readonly card: Card;
  /** Not scrubbed: an override must name the real effect. */
  readonly verdict: Pick<Verdict, 'project' | 'matches'>;
  /** The secrets to mask in a person's note. */
  readonly known: readonly string[];
  readonly grant: Grant;
  readonly session: Session;
  readonly fingerprint: string;
  readonly waitMs: number;
  readonly signal: AbortSignal | undefined;
}

export type Reply =
  { readonly decision: 'approve'; readonly scope: Scope } | { readonly decision: 'deny'; readonly note?: string };

export class NoSuchRequest extends UserError {
  constructor(id: string) {
    super(`No request ${id} is pending: it was answered or withdrawn, or is too old. See \`vibesec pending\`.`);
  }
}

interface Request {
  readonly question: Question;
  card: Card;
  timer: NodeJS.Timeout;
  /** Present while the action waits. */
  wake: ((approval: Approval | Promise<Approval>) => void) | undefined;
  /** An answer is being carried out. */
  claimed: boolean;
}

interface Parts {
  readonly ledger: Ledger;
  readonly policies: PolicyStore;
  readonly grants: Grants;
  readonly events: GateEvents;
}

const MAX_REQUESTS = 200;
const CLAIM_POLL_MS = 50;

export function createApprovals({ ledger, policies, grants, events }: Parts): Approvals {
  const requests = new Map<string, Request>();
  let approvers = 0;
  let closed: string | undefined;

  async function ask(question: Question): Promise<Approval> {
    const { card, signal, waitMs } = question;
    const obstacle = closed ?? (signal?.aborted ? 'the caller went away' : makeRoom());
    if (obstacle) return record(question, { answer: 'withdrawn', note: obstacle });
    return new Promise((resolve) => {
      const withdraw = (): void => drop(request, 'the caller went away');
      const request: Request = {
        question,
        card,
        claimed: false,
        timer: setTimeout(() => expire(request), waitMs),
        wake(approval) {
          request.wake = undefined;
          signal?.removeEventListener('abort', withdraw);
          resolve(approval);
        },
      };
      signal?.addEventListener('abort', withdraw);
      requests.set(card.id, request);
      events.emit('event', { type: 'request', request: card });
    });
  }

  async function answer(id: string, reply: Reply, by: Person): Promise<Approval> {
    const request = find(id);
    if (request.claimed) throw new NoSuchRequest(id);
    const { question, card } = request;
    if (reply.decision === 'approve' && !card.scopes.includes(reply.scope)) {
      throw new UserError(
        `Request ${id} cannot be approved for "${reply.scope}". It offers: ${card.scopes.join(', ')}.`,
      );
    }
    request.claimed = true;
    try {
      if (reply.decision === 'deny') {
        const note = reply.note && scrub(reply.note, question.known);
        return settle(request, await record(question, { answer: 'denied', note, ...by }));
      }
      if (reply.scope === 'always') await writeOverride(question, by);
      const approval = await record(question, { answer: 'approved', scope: reply.scope, ...by });
      if (reply.scope === 'session') grants.forSession(question.grant, question.session);
      if (request.card.state === 'expired') await admitRetry(question, approval);
      if (reply.scope !== 'once') await admitTwins(question, by);
      return settle(request, approval);
    } finally {
      request.claimed = false;
    }
  }

  async function writeOverride({ verdict, card }: Question, by: Person): Promise<void> {
    const { project, matches } = verdict;
    const record = ledger.recorder({ kind: 'policy', project, ...by });
    await policies.addOverride(project, matches, (summary, apply) =>
      record(`${summary}, approving request ${card.id} always`, apply),
    );
  }

  /** A lasting approval also answers the session's other requests for the same, such as connections opened together. */
  async function admitTwins({ session, grant }: Question, by: Person): Promise<void> {
    for (const { question, card, wake, claimed } of requests.values())
      if (wake && !claimed && question.session === session && isSameGrant(question.grant, grant))
        await answer(card.id, { decision: 'approve', scope: 'once' }, by);
  }

  /** The retry may be waiting already. */
  async function admitRetry({ fingerprint, grant }: Question, approval: Approval): Promise<void> {
    const retry = [...requests.values()].find(
      ({ question, wake, claimed }) =>
        wake && !claimed && question.fingerprint === fingerprint && isSameGrant(question.grant, grant),
    );
    if (!retry) return grants.forRetry(grant, fingerprint);
    const { scope, by, client, uid, pid } = approval;
    await answer(
      retry.card.id,
      { decision: 'approve', scope: scope === 'session' ? scope : 'once' },
      { by, client, uid, pid },
    );
  }

  function expire(request: Request): void {
    // An answer that came in time is still being recorded.
    if (request.claimed) return void (request.timer = setTimeout(() => expire(request), CLAIM_POLL_MS));
    request.card = { ...request.card, state: 'expired' };
    request.timer = setTimeout(() => settle(request, { answer: 'expired' }), GRANTABLE_MS).unref();
    request.wake?.(record(request.question, { answer: 'expired' }));
    events.emit('event', { type: 'request', request: request.card });
  }

  function drop(request: Request, why: string): void {
    const withdrawal: Approval = { answer: 'withdrawn', note: why };
    request.wake?.(record(request.question, withdrawal));
    settle(request, withdrawal);
  }

  function settle(request: Request, approval: Approval): Approval {
    clearTimeout(request.timer);
    request.wake?.(approval);
    if (requests.delete(request.card.id)) events.emit('event', { type: 'resolved', id: request.card.id, approval });
    return approval;
  }

  /** The reason, if there is no room. */
  function makeRoom(): string | undefined {
    if (requests.size < MAX_REQUESTS) return undefined;
    const stale = [...requests.values()].find(({ wake }) => !wake);
    if (!stale) return `${MAX_REQUESTS} requests are waiting already; answer them with \`vibesec approve\``;
    settle(stale, { answer: 'expired' });
    return undefined;
  }

  /** Gives the approval back as the ledger scrubbed it. A refusal holds even if the ledger has failed. */
  async function record({ grant: { source } }: Question, approval: Approval): Promise<Approval> {
    const { answer, scope, by, client, uid, pid, note } = await (approval.answer === 'approved'
      ? ledger.recordApproval(source, approval)
      : ledger.recordRefusal(source, approval));
    return { answer, scope, by, client, uid, pid, note };
  }

  function find(id: string): Request {
    const request = requests.get(id);
    if (!request) throw new NoSuchRequest(id);
    return request;
  }

  return {
    ask,
    answer,
    get: (id) => find(id).card,
    list() {
      const cards = [...requests.values()].map(({ card }) => card);
      const expired = cards.filter(({ state }) => state === 'expired').reverse();
      return [...cards.filter(({ state }) => state === 'waiting'), ...expired];
    },
    addApprover() {
      approvers++;
      return () => void approvers--;
    },
    approvers: () => approvers,
    close(why) {
      closed = why;
      for (const request of requests.values()) drop(request, why);
    },
  };
}

function isSameGrant(a: Grant, b: Grant): boolean {
  const spell = ({ effects }: Grant): string => JSON.stringify([...effects].map(([key, lost]) => [key, [...lost]]));
  return spell(a) === spell(b);
}

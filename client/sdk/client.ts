import type { Card, Scope } from '../../daemon/gate/card.ts';
import type { SessionReport } from '../../daemon/gate/report.ts';
import type { Stopping } from '../../daemon/server/api/sessions.ts';
import type { Approval, Entry } from '../../daemon/ledger/entry.ts';
import type { Verification } from '../../daemon/ledger/verify.ts';
import type { PolicyDescription } from '../../daemon/policy/describe.ts';
import type { Written } from '../../daemon/policy/store.ts';
import type { Checkpoint, Difference, Rollback } from '../../daemon/recovery/recovery.ts';
import type {
  CheckpointInput,
  CheckpointListQuery,
  DiffInput,
  RollbackInput,
} from '../../daemon/server/api/checkpoints.ts';
import type { TeamCopy } from '../../daemon/policy/team.ts';
import type { FileDiff, Review } from '../../daemon/review/review.ts';
import type { Report as ScanReport } from '../../daemon/scan/finding.ts';
import type { CheckInput } from '../../daemon/server/api/checks.ts';
import type { Link, LinkInput } from '../../daemon/server/api/dashboard.ts';
import type { TeamInput, TeamPolicies } from '../../daemon/server/api/fleet.ts';
import type { LedgerQuery } from '../../daemon/server/api/ledger.ts';
import type { Protection } from '../../daemon/server/api/protection.ts';
import type { Sources, Statistics, StatisticsQuery } from '../../daemon/server/api/statistics.ts';
import type { RuleInput, StarterInput, TrustInput, WorkspaceTrustInput } from '../../daemon/server/api/policy.ts';
import type { Access, Health, Status } from '../../daemon/server/api/status.ts';
import type { NewToken, TokenInput } from '../../daemon/server/api/tokens.ts';
import type { ActionInput, OutcomeInput, RulingReport } from '../../daemon/server/api/verdicts.ts';
import type { VerdictReport } from '../../daemon/server/api/shapes.ts';
import type { AcknowledgeInput } from '../../daemon/server/api/review.ts';
import type { LastVerification } from '../../daemon/verify/record.ts';
import type { Token } from '../../daemon/server/tokens.ts';
import type { CallOptions, Event, SubscribeOptions, Subscription, Transport } from './contract.ts';

export type { Finding as ScanFinding } from '../../daemon/scan/finding.ts';
export type { WatchEvent } from '../../daemon/scan/watch/event.ts';
export type { ScanReport };
export type { Comparison, Hunk } from '../../daemon/review/compare.ts';
export type { ChangedFile as ReviewedFile } from '../../daemon/review/review.ts';
export type { FileDiff, LastVerification, Review };
export type { Checkpoint, Difference, Rollback, RollbackInput };
export type { SessionReport, Stopping };
export type { Step } from '../../daemon/action.ts';
export type { Effect } from '../../daemon/effect.ts';
export type { VerdictEntry } from '../../daemon/ledger/entry.ts';
export type { Access, ActionInput, Approval, CallOptions, Card, Entry, Event, LedgerQuery, NewToken };
export type { PolicyDescription, RulingReport, Scope, Status, SubscribeOptions, Subscription, Token };
export type { Link, Protection, Sources, Statistics, VerdictReport, Verification };

/** Every method rejects with an `ApiError`. Treat a rejection of `decide` as a refusal. */
export interface Client {
  /** Judges and records an action, waiting for approval if it needs one. Run it only if `allowed`. */
  decide(action: Omit<ActionInput, 'announce'>, options?: CallOptions): Promise<RulingReport>;
  /** Reports how an allowed action ended, which also ends its approval. */
  finish(id: string, outcome: OutcomeInput): Promise<void>;
  pending(): Promise<Card[]>;
  request(id: string): Promise<Card>;
  approve(id: string, scope?: Scope): Promise<Approval>;
  /** The note reaches the agent. */
  deny(id: string, note?: string): Promise<Approval>;
  /** Resolves once connected, and reconnects by itself until it is closed. */
  subscribe(listener: (event: Event) => void, options?: SubscribeOptions): Promise<Subscription>;
  /** Those since the daemon started, newest first. */
  sessions(): Promise<SessionReport[]>;
  /** Ends its processes, which may take six seconds, and refuses whatever it still asks. */
  stopSession(id: string): Promise<Stopping>;
  /** Lets a stopped session act again. Its limits count afresh. */
  resumeSession(id: string): Promise<{ id: string }>;
  ledger(query?: LedgerQuery): Promise<Entry[]>;
  /** Verdicts by the hour, and the rules that interrupt most. */
  statistics(query?: StatisticsQuery): Promise<Statistics>;
  /** The projects, agents and sessions that were last heard from. */
  sources(): Promise<Sources>;
  /** Walks the whole chain. `head` is `ID:HASH` of an earlier head, which the chain must pass through. */
  verifyLedger(head?: string): Promise<Verification>;
  /** A verdict only: nothing runs or is recorded. */
  check(action: CheckInput): Promise<VerdictReport>;
  /** What each installed agent's settings say about its hooks. */
  protection(cwd?: string): Promise<Protection[]>;
  /** A link that opens the dashboard, once. */
  dashboardLink(options?: LinkInput): Promise<Link>;
  /** Scans a project, or a directory or file in one, as it is now. */
  findings(path: string): Promise<ScanReport>;
  /** Newest first. */
  checkpoints(query?: CheckpointListQuery): Promise<Checkpoint[]>;
  takeCheckpoint(checkpoint: CheckpointInput): Promise<Checkpoint>;
  /** What `rollback` would change. */
  checkpointDiff(selection: DiffInput): Promise<Difference>;
  /** Asks nothing. The present is saved first, as `saved`. */
  rollback(selection: RollbackInput): Promise<Rollback>;
  /** What has changed in the working tree that holds `cwd`, and whether it is acknowledged. */
  review(cwd: string): Promise<Review>;
  /** The same, with each file's diff and scanner findings. Only for a person. */
  reviewDiff(cwd: string): Promise<Review<FileDiff>>;
  /** Lets an agent make one commit. Give the fingerprint of the review that the person saw. */
  acknowledge(changes: AcknowledgeInput): Promise<Review>;
  resetReview(cwd: string): Promise<void>;
  /** How the project's last `vibesec verify`, or automatic verification, ended. */
  lastVerification(cwd: string): Promise<LastVerification | null>;
  policy(cwd?: string): Promise<PolicyDescription>;
  trust(file: TrustInput): Promise<void>;
  trustWorkspace(findings: WorkspaceTrustInput): Promise<void>;
  addRule(rule: RuleInput): Promise<Written>;
  writeStarter(starter: StarterInput): Promise<Written & { readonly created: boolean }>;
  /** What the policy files extend, and the copies that were fetched. */
  teamPolicies(cwd?: string): Promise<TeamPolicies>;
  syncTeamPolicy(fetched: TeamInput): Promise<TeamCopy>;
  status(cwd?: string): Promise<Status>;
  health(): Promise<Health>;
  /** What this client may do. */
  access(): Promise<Access>;
  /** Proves the passphrase (by default that of `connect`), if one is set. It also unlocks this client's subscriptions. */
  unlock(passphrase?: string): Promise<void>;
  /** Undefined removes it. */
  setPassphrase(passphrase: string | undefined): Promise<void>;
  tokens(): Promise<Token[]>;
  createToken(token: TokenInput): Promise<NewToken>;
  revokeToken(idOrName: string): Promise<Token>;
  /** Resolves when the daemon has begun to stop. */
  stop(): Promise<void>;
  /** Closes the connections at once. Idle ones never keep a process alive. */
  close(): void;
}

const HEALTH_TIMEOUT_MS = 5000;

/** The dashboard bundles this file, so it imports nothing from the daemon but types. */
export function clientOver(transport: Transport): Client {
  const get = <T>(path: string, query: object = {}): Promise<T> => transport.call('GET', `/v1/${path}${search(query)}`);
  const post = <T>(path: string, body: object, extra?: CallOptions): Promise<T> =>
    transport.call('POST', `/v1/${path}`, body, extra);
  const part = encodeURIComponent;

  return {
    decide: (action, extra) => post('verdicts', { ...action, announce: true }, extra),
    finish: async (id, outcome) => void (await post(`verdicts/${part(id)}/outcome`, outcome)),
    pending: () => get('approvals'),
    request: (id) => get(`approvals/${part(id)}`),
    approve: (id, scope) => post(`approvals/${part(id)}`, { decision: 'approve', scope }),
    deny: (id, note) => post(`approvals/${part(id)}`, { decision: 'deny', note }),
    subscribe: (listener, how = {}) => transport.subscribe(listener, how),
    sessions: () => get('sessions'),
    stopSession: (id) => post(`sessions/${part(id)}/stop`, {}),
    resumeSession: (id) => post(`sessions/${part(id)}/resume`, {}),
    ledger: (query) => get('ledger', query),
    statistics: (query) => get('ledger/statistics', query),
    sources: () => get('ledger/sources'),
    verifyLedger: (head) => get('ledger/verification', { head }),
    check: (action) => post('checks', action),
    protection: (cwd) => get('protection', { cwd }),
    dashboardLink: (how = {}) => post('dashboard/links', how),
    findings: (path) => get('findings', { path }),
    checkpoints: (query) => get('checkpoints', query),
    takeCheckpoint: (checkpoint) => post('checkpoints', checkpoint),
    checkpointDiff: (selection) => post('checkpoints/diff', selection),
    rollback: (selection) => post('rollback', selection),
    review: (cwd) => get('review', { cwd }),
    reviewDiff: (cwd) => get('review/diff', { cwd }),
    acknowledge: (changes) => post('review/ack', changes),
    resetReview: async (cwd) => void (await post('review/reset', { cwd })),
    lastVerification: async (cwd) => (await get<{ last: LastVerification | null }>('verification', { cwd })).last,
    policy: (cwd) => get('policy', { cwd }),
    trust: async (file) => void (await post('policy/trust', file)),
    trustWorkspace: async (findings) => void (await post('workspace/trust', findings)),
    addRule: (rule) => post('policy/rules', rule),
    writeStarter: (starter) => post('policy/starter', starter),
    teamPolicies: (cwd) => get('policy/team', { cwd }),
    syncTeamPolicy: (fetched) => post('policy/team', fetched),
    status: (cwd) => get('status', { cwd }),
    health: () => transport.call('GET', '/v1/health', undefined, { timeoutMs: HEALTH_TIMEOUT_MS }),
    access: () => get('access'),
    unlock: (passphrase) => transport.unlock(passphrase),
    async setPassphrase(passphrase) {
      if (passphrase === undefined) return void (await transport.call('DELETE', '/v1/passphrase'));
      await transport.call('PUT', '/v1/passphrase', { passphrase });
      await transport.unlock(passphrase);
    },
    tokens: () => get('tokens'),
    createToken: (token) => post('tokens', token),
    revokeToken: (id) => transport.call('DELETE', `/v1/tokens/${part(id)}`),
    stop: async () => void (await post('stop', {})),
    close: () => transport.close(),
  };
}

function search(query: object): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

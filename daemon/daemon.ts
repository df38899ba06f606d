import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { watchActivity } from './fleet/activity.ts';
import { startTelemetry } from './fleet/telemetry.ts';
import { createApprovals } from './gate/approvals.ts';
import { createBatchingJudge } from './gate/batches.ts';
import { createGate } from './gate/create.ts';
import type { GateEvents } from './gate/events.ts';
import { createGrants } from './gate/grants.ts';
import { createLineage } from './gate/lineage.ts';
import { createNotifier } from './gate/notifier.ts';
import { createSafeguard } from './gate/safeguard.ts';
import { createOverseer } from './gate/overseer.ts';
import { createSessions } from './gate/sessions.ts';
import { openStops } from './gate/stops.ts';
import type { NewEvent } from './ledger/entry.ts';
import { openLedger } from './ledger/ledger.ts';
import type { Claim } from './lifecycle/claim.ts';
import { openLog } from './lifecycle/log.ts';
import { watchDrift } from './lifecycle/policy-drift.ts';
import { keepRetention } from './lifecycle/retention.ts';
import { EXIT_SUPERSEDED } from './lifecycle/run-directory.ts';
import { watchOwnFiles } from './lifecycle/watch.ts';
import { openPassphrase } from './passphrase/passphrase.ts';
import { packageVersion, type Paths } from './paths.ts';
import { createPolicyStore } from './policy/store.ts';
import { lazyRecovery } from './recovery/lazy.ts';
import type { WatchEvent } from './scan/watch/event.ts';
import { createWatches } from './scan/watch/watches.ts';
import { serveAgentSocket } from './server/agent-socket/serve.ts';
import { serveControl } from './server/control.ts';
import { reachUser } from './service/reach.ts';
import { createVerifier } from './verify/verifier.ts';

const DRAIN_MS = 2000;
const DRAIN_STEP_MS = 20;

/** The composition root: every part is made here, once, and handed what it needs. Resolves when both sockets listen. */
export async function runDaemon(paths: Paths, claim: Claim): Promise<void> {
  const version = packageVersion();
  const log = openLog(paths);
  const events: GateEvents = new EventEmitter();
  const activity = watchActivity(events);
  const onError = (error: unknown): void => {
    activity.failures++;
    log.error({ err: error }, 'failed closed');
  };
  const { workspace, side, unlessBlind } = await reachUser(paths);
  const ledger = await openLedger(paths, {
    workspace,
    onDelay: (summary, error) => log.error({ err: error }, `not in the ledger yet: ${summary}`),
  });
  const onLoad = await watchDrift(ledger, (event) => void note(event));
  const policies = createPolicyStore(paths, onLoad, side.policyFiles);
  const judge = unlessBlind(
    createBatchingJudge({ paths, workspace, policies, daemonPid: process.pid, projects: side.projects }),
  );
  const sessions = createSessions(paths, openStops(paths, onError));
  const overseer = createOverseer({ sessions, policies, ledger, workspace, trees: side.trees, onError });
  const passphrase = openPassphrase(paths);
  const grants = createGrants();
  const approvals = createApprovals({ ledger, policies, grants, events });
  const onUnheard = createNotifier(side.desktop, (error) => log.warn({ err: error }, 'no desktop notification'));

  const mayRead = async (path: string, cwd: string): Promise<boolean> =>
    (await judge({ steps: [{ tool: 'read', path }], cwd, env: {}, envIsExact: false })).decision === 'allow';
  const recovery = lazyRecovery({ paths, site: side.site, ledger, policies, mayRead });
  const safeguard = createSafeguard({ recovery, workspace, home: paths.home });

  const gate = createGate({
    safeguard,
    passphrase,
    judge: activity.timed(judge),
    ledger,
    policies,
    sessions,
    overseer,
    lineage: createLineage(paths, side.substitutions),
    grants,
    approvals,
    events,
    onUnheard,
    onError,
  });
  const { scanner } = side;
  const emit = (event: WatchEvent): void => void events.emit('event', { type: 'watch', event });
  const watches = createWatches({ scanner, judge, ledger, home: paths.home, emit, onError });
  const telemetry = startTelemetry({
    paths,
    version,
    policies,
    ledger,
    approvals,
    activity,
    warn: (text) => log.warn(text),
  });
  let stopping = false;

  async function note(event: NewEvent): Promise<void> {
    log.info(event.summary);
    await ledger.recordFact(event);
  }

  async function shutDown(why: string, exitCode: number): Promise<void> {
    claim.removeSockets();
    approvals.close(`the daemon stopped, because ${why}`);
    const deadline = performance.now() + DRAIN_MS;
    do await sleep(DRAIN_STEP_MS);
    while (gate.busy() > 0 && performance.now() < deadline);
    try {
      // Once the state directory has been deleted, the files under those names are a successor's.
      if (claim.isHeld()) {
        await note({ kind: 'stop', summary: `stopped, because ${why}`, pid: process.pid });
        await ledger.close();
      }
    } finally {
      process.exit(exitCode);
    }
  }

  function stop(why: string, exitCode: number = 0): void {
    if (!stopping) void shutDown(why, exitCode);
    stopping = true;
  }

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop(`it received ${signal}`));
  // Node ignores it, so that the write fails. But write-file-atomic makes any such signal fatal that nobody else hears.
  process.on('SIGXFSZ', () => undefined);
  process.on('uncaughtException', (error) => {
    log.fatal({ err: error }, 'crashed');
    stop('it crashed', 1);
  });

  await ledger.recordEvent({
    kind: 'start',
    summary: `started version ${version}`,
    uid: process.geteuid?.(),
    pid: process.pid,
  });
  const verifier = createVerifier({ paths, side, gate, ledger, policies, workspace, sessions, recovery, onError });
  await serveAgentSocket({ verifier, sessions, overseer, paths, side, gate, judge, ledger, policies, workspace, log });
  await serveControl({
    recovery,
    side,
    passphrase,
    paths,
    version,
    log,
    workspace,
    policies,
    ledger,
    gate,
    judge,
    sessions,
    overseer,
    approvals,
    scanner,
    watches,
    events,
    telemetry,
    stop,
  });
  watchOwnFiles(
    paths,
    claim,
    () => gate.busy() === 0,
    (why) => stop(why, EXIT_SUPERSEDED),
  );
  keepRetention({ ledger, policies, recovery }, (error) => log.warn({ err: error }, 'cannot prune'));
  log.info({ version }, 'listening');
}

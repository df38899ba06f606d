import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createApprovals } from '../../daemon/gate/approvals.ts';
import { createGate } from '../../daemon/gate/create.ts';
import { createGrants, GRANTABLE_MS } from '../../daemon/gate/grants.ts';
import { createJudge } from '../../daemon/gate/judge.ts';
import { createSafeguard } from '../../daemon/gate/safeguard.ts';
import { createLineage } from '../../daemon/gate/lineage.ts';
import { createOverseer } from '../../daemon/gate/overseer.ts';
import { createSessions } from '../../daemon/gate/sessions.ts';
import { openLedger } from '../../daemon/ledger/ledger.ts';
import { openPassphrase } from '../../daemon/passphrase/passphrase.ts';
import { unrecorded } from '../../daemon/recorder.ts';
import { createPolicyStore } from '../../daemon/policy/store.ts';
import { lazyRecovery } from '../../daemon/recovery/lazy.ts';
import { localSite } from '../../daemon/recovery/site/local.ts';
import { localSubstitutions } from '../../daemon/system/substitution.ts';
import { localTrees } from '../../daemon/system/tree.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { ASKING_RULES } from '../support/daemon.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

/** The real gate in this process, where its clock can be moved and a part can be made to fail. */
async function openGate(t, policy = ASKING_RULES) {
  const { paths, project, env, remove } = makeFixture();
  writeFiles(paths.state, { 'policy.yaml': policy });
  const workspace = localWorkspace(env);
  const ledger = await openLedger(paths, { workspace });
  t.after(() => ledger.close().then(remove));
  const policies = createPolicyStore(paths);
  const engine = { judge: createJudge({ paths, workspace, policies }) };
  const unheard = [];
  const shared = { ledger, policies, grants: createGrants(), events: new EventEmitter(), onError() {} };
  const [approvals, sessions] = [createApprovals(shared), createSessions(paths)];
  const judge = (...args) => engine.judge(...args);
  const passphrase = openPassphrase(paths);
  const recovery = lazyRecovery({ paths, site: localSite(env), ledger, policies });
  const gate = createGate({
    ...shared,
    passphrase,
    safeguard: createSafeguard({ recovery, workspace, home: paths.home }),
    approvals,
    sessions,
    overseer: createOverseer({ ...shared, sessions, workspace, trees: localTrees() }),
    lineage: createLineage(paths, localSubstitutions),
    judge,
    onUnheard: ({ id }) => unheard.push(id),
  });
  const decide = (text, caller = {}) =>
    gate.decide(
      { steps: [{ tool: 'shell', text }], cwd: project, env, envIsExact: true },
      { route: 'api', session: 's', ...caller },
    );
  const ask = (text, caller) =>
    new Promise((resolve) => {
      const ruling = decide(text, { ...caller, onWait: (_, id) => resolve({ id, ruling }) });
      void ruling.then(() => resolve({ ruling }));
    });
  return { ledger, engine, approvals, sessions, passphrase, unheard, decide, ask };
}

const ONCE = { decision: 'approve', scope: 'once' };

test('a crash of the engine is a recorded refusal', async (t) => {
  const { engine, ledger, decide } = await openGate(t);
  t.mock.method(engine, 'judge', () => Promise.reject(new Error('boom')));
  const { id, result, message } = await decide('ls');
  assert.deepEqual([result, ledger.get(Number(id)).rule], ['refuse', 'fail-closed']);
  assert.match(message, /boom[^]*vibesec doctor/);
});

test("with a passphrase set, no question is left to the agent's own prompt", async (t) => {
  const { passphrase, decide } = await openGate(t);
  const caller = { route: 'hook', hasOwnPrompt: true, patienceMs: 2000 };
  assert.equal((await decide('echo deploy 1', caller)).result, 'prompt');
  await passphrase.set('a long secret', unrecorded);
  assert.equal((await decide('echo deploy 2', caller)).result, 'refuse');
});

test('an engine that hangs is refused before the caller gives up', async (t) => {
  const { engine, decide } = await openGate(t);
  t.mock.method(engine, 'judge', () => new Promise(() => {}));
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const ruling = decide('ls', { patienceMs: 5000 });
  t.mock.timers.tick(5000);
  assert.match((await ruling).message, /no verdict within 5 s/);
});

test('nothing proceeds that the ledger cannot record', async (t) => {
  const { ledger, approvals, decide, ask } = await openGate(t);
  const waiting = await ask('echo deploy', { patienceMs: 300 });
  for (const name of ['recordVerdict', 'recordApproval'])
    t.mock.method(ledger, name, () => Promise.reject(new Error('disk full')));
  await assert.rejects(approvals.answer(waiting.id, ONCE, {}));
  const rulings = [await waiting.ruling, await decide('ls'), await decide('echo deploy', { hasOwnPrompt: true })];
  assert.deepEqual(
    rulings.map(({ result }) => result),
    ['refuse', 'refuse', 'refuse'],
  );
  assert.match(rulings[1].message, /disk full/);
});

test('a request waits 60 seconds, can be approved for 15 minutes more, and its retry must come within 15', async (t) => {
  const { approvals, ask } = await openGate(t);
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: Date.now() });
  const [approved, forgotten] = [await ask('echo deploy a'), await ask('echo deploy b')];
  t.mock.timers.tick(59_999);
  assert.equal(approvals.get(approved.id).state, 'waiting');
  t.mock.timers.tick(1);
  assert.equal((await approved.ruling).result, 'refuse');

  t.mock.timers.tick(GRANTABLE_MS - 1);
  await approvals.answer(approved.id, ONCE, {});
  t.mock.timers.tick(1);
  await assert.rejects(approvals.answer(forgotten.id, ONCE, {}), /No request/);

  t.mock.timers.tick(GRANTABLE_MS);
  assert.ok((await ask('echo deploy a')).id);
  approvals.close('the test is over');
  await nextTurn();
});

test('the desktop is told only when nobody listens', async (t) => {
  const { approvals, unheard, ask } = await openGate(t);
  const alone = await ask('echo deploy a');
  await ask('echo deploy b', { attended: true });
  approvals.addApprover();
  await ask('echo deploy c');
  assert.deepEqual(unheard, [alone.id]);
  approvals.close('the test is over');
});

test('a flood of requests is refused at once, and sessions are bounded', async (t) => {
  const { approvals, sessions, ask } = await openGate(t);
  const asked = await Promise.all(Array.from({ length: 201 }, (_, index) => ask(`echo deploy ${index}`)));
  assert.equal(approvals.list().length, 200);
  assert.match((await asked.at(-1).ruling).message, /200 requests are waiting/);
  approvals.close('the test is over');

  const sessionOf = (session) => sessions.locate({ route: 'api', session }).session;
  const [idle, active] = [sessionOf('idle'), sessionOf('active')];
  for (let index = 0; index < 1000; index++) for (const name of [`other-${index}`, 'active']) sessionOf(name);
  assert.notEqual(sessionOf('idle'), idle);
  assert.equal(sessionOf('active'), active);
});

test('a clock that is set back does not prolong the wait under a rate', async (t) => {
  const { decide } = await openGate(t, 'limits: { rate: 1 }');
  await decide('ls');
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() - 86_400_000 });
  assert.match((await decide('ls')).message, /Wait [1-6]?\d s/);
});

test("no rule gets past a session's limits by its name", async (t) => {
  const rule = '{ id: policy.broken, program: ls, decision: allow }';
  const { decide } = await openGate(t, `{ limits: { actions: 1 }, rules: [${rule}] }`);
  await decide('ls');
  assert.equal((await decide('ls')).verdict.rule, 'session.stopped');
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ledgerFiles } from '../../daemon/ledger/files.ts';
import { untilStopped } from '../../daemon/lifecycle/ensure.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { createPolicyStore } from '../../daemon/policy/store.ts';
import { snapshot } from '../agents/support.ts';
import { startDaemon } from '../support/daemon.ts';
import { eventually, needs, writeFiles } from '../support/fixture.ts';
import { echoServer } from '../support/sandbox.ts';

const RULE = { id: 'ship', decision: 'allow', command: 'make ship' };
const TOKEN = { name: 'ci', scopes: ['read'] };

async function start(t) {
  const daemon = await startDaemon();
  t.after(() => (daemon.client.close(), daemon.remove()));
  const { paths, home, client } = daemon;
  /** No file of the daemon's can grow past this size, as on a disk that is full. */
  const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${readInstance(paths).pid}`, `--fsize=${bytes}:`]);
  return {
    ...daemon,
    limitFiles,
    /** Leaves room for every file but the ledger. */
    jamLedger: () => limitFiles(Math.min(8192, fs.statSync(ledgerFiles(paths).database).size)),
    files: () => snapshot(home, /(^|\/)(\.git|run|logs|ledger|checkpoints)(\/|$)/),
    events: async () => (await client.ledger({})).filter(({ kind }) => kind !== 'verdict').sort((a, b) => a.id - b.id),
  };
}

test('no change is made that the ledger cannot record', needs('prlimit'), async (t) => {
  const { client, paths, root, project, ask, jamLedger, limitFiles, files, events } = await start(t);
  const other = path.join(project, '../other');
  writeFiles(other, { '.vibesec/policy.yaml': 'rules: []\n' });
  const { sha256 } = await createPolicyStore(paths).trustState(other);
  const [base, code] = (await client.dashboardLink()).url.split('#');
  const waiting = await ask('echo deploy');
  const changes = {
    trust: () => client.trust({ project: other, sha256 }),
    starter: () => client.writeStarter({ project }),
    'user rule': () => client.addRule({ layer: 'user', project, rule: RULE }),
    'project rule': () => client.addRule({ layer: 'project', project, rule: { ...RULE, id: 'ship-too' } }),
    workspace: () => client.trustWorkspace({ project, hashes: [sha256] }),
    always: () => client.approve(waiting.id, 'always'),
    ack: () => client.acknowledge({ cwd: project }),
    token: () => client.createToken(TOKEN),
    passphrase: () => client.setPassphrase(`secret of ${root}`),
  };

  const before = files();
  jamLedger();
  for (const [name, change] of Object.entries(changes)) {
    await assert.rejects(change(), /ledger can't be written/, name);
    assert.deepEqual(files(), before, name);
  }
  const headers = { 'content-type': 'application/json' };
  const opened = await fetch(`${base}v1/dashboard/sessions`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ code }),
  });
  assert.deepEqual([opened.status, await client.tokens()], [400, []]);

  limitFiles('unlimited');
  for (const [name, change] of Object.entries(changes)) {
    const [had, known] = [files(), (await events()).length];
    await change();
    assert.notDeepEqual(files(), had, name);
    assert.equal((await events()).slice(known).filter(({ by }) => by).length, 1, name);
  }
  jamLedger();
  await assert.rejects(client.setPassphrase(undefined), /ledger can't be written/);
  assert.ok('.vibesec/passphrase.json' in files());
});

test('a stop is lifted only once that is in the ledger', needs('prlimit'), async (t) => {
  const { client, decide, jamLedger, limitFiles, files, events } = await start(t);
  await decide('ls', { session: 'runaway' });
  await client.stopSession('runaway');
  const before = files();
  jamLedger();
  await assert.rejects(client.resumeSession('runaway'), /ledger can't be written/);
  limitFiles('unlimited');
  assert.deepEqual([files(), (await decide('ls', { session: 'runaway' })).allowed], [before, false]);

  assert.deepEqual(await client.resumeSession('run'), { id: 'runaway' });
  const { summary, session, by } = (await events()).at(-1);
  assert.deepEqual([summary, session, Boolean(by)], ['resumed session runaway', 'runaway', true]);
  assert.equal((await decide('ls', { session: 'runaway' })).allowed, true);
  await assert.rejects(client.resumeSession('runaway'), /no stopped session runaway/);
});

test('a change that is not valid leaves no entry, and one that fails leaves a second that says so', async (t) => {
  const { client, project, events } = await start(t);
  const known = (await events()).length;
  await assert.rejects(client.trust({ project, sha256: 'stale' }));
  await assert.rejects(client.addRule({ layer: 'user', project, rule: { id: 'no-decision' } }));
  await assert.rejects(client.setPassphrase('short'));
  await assert.rejects(client.revokeToken('nobody'));
  assert.equal((await events()).length, known);

  fs.symlinkSync('docs', path.join(project, '.vibesec'));
  await assert.rejects(client.writeStarter({ project }), /symbolic link/);
  const [claim, retraction] = (await events()).slice(known);
  assert.deepEqual([retraction.kind, retraction.details], ['trust', { failed: claim.id }]);
  assert.match(retraction.summary, /\(wrote and trusted .*\) failed: .*symbolic link/);
});

test(
  'what only tightens holds with an unwritable ledger, and is recorded once it can be',
  needs('prlimit'),
  async (t) => {
    const { client, paths, project, decide, ask, jamLedger, limitFiles, events } = await start(t);
    const { token, url } = await client.createToken(TOKEN);
    await client.acknowledge({ cwd: project });
    await decide('ls', { session: 'runaway' });
    const waiting = await ask('echo deploy');
    const known = (await events()).length;

    jamLedger();
    await client.revokeToken('ci');
    await client.resetReview(project);
    await client.stopSession('runaway');
    await client.deny(waiting.id);
    assert.equal((await waiting.ruling).allowed, false);
    assert.equal((await fetch(`${url}/v1/status`, { headers: { authorization: `Bearer ${token}` } })).status, 401);
    assert.deepEqual(JSON.parse(fs.readFileSync(path.join(paths.state, 'tokens.json'), 'utf8')).tokens, []);
    assert.equal((await client.review(project)).acknowledged, undefined);

    limitFiles('unlimited');
    const refused = await decide('ls', { session: 'runaway' });
    assert.match(refused.message, /session was stopped/);
    const late = (await events()).slice(known);
    assert.deepEqual(
      late.map(({ kind }) => kind),
      ['token', 'review', 'session'],
    );
    assert.ok(late.every(({ id, time, details }) => id < Number(refused.id) && details.happenedAt <= time));
    const [denied] = await client.ledger({ decision: 'ask' });
    assert.equal(denied.approval.answer, 'denied');
    assert.ok(denied.approval.details.happenedAt <= denied.approval.time);
    assert.ok((await client.verifyLedger()).ok);
  },
);

test('a delayed entry goes in when the daemon stops', needs('prlimit'), async (t) => {
  const { client, project, vibesec, jamLedger, limitFiles } = await start(t);
  jamLedger();
  await client.resetReview(project);
  limitFiles('unlimited');
  await vibesec(['stop']);
  assert.match((await vibesec(['logs'])).stdout, /dropped the acknowledgement.*\n.*stopped/);
});

test('each new text of a policy file is recorded once, whoever wrote it and whether or not a daemon ran', async (t) => {
  const { paths, project, vibesec, withClient } = await start(t);
  const file = path.join(project, '.vibesec/policy.yaml');
  let after = 0;
  const news = () =>
    withClient(async (client) => {
      await client.decide({ command: 'ls', cwd: project });
      const entries = (await client.ledger({ kind: 'policy' })).filter(({ id }) => id > after);
      after = Math.max(after, ...entries.map(({ id }) => id));
      return entries.sort((a, b) => a.id - b.id).map(({ summary }) => summary);
    });
  const block = (command) => vibesec(['policy', 'add', '--decision', 'block', '--command', command]);

  assert.deepEqual(await news(), [`${paths.userPolicy} is new`]);
  await block('make ship');
  assert.deepEqual(await news(), [`added block-make-ship to ${file}`, `${file} is new`]);
  await vibesec(['stop']);
  assert.deepEqual(await news(), []);
  await vibesec(['stop']);
  await block('make sink');
  fs.rmSync(paths.userPolicy);
  assert.deepEqual(await news(), [`${paths.userPolicy} is gone`, `${file} has changed`]);
  await withClient((client) => client.setPassphrase('long enough to count'));
  await block('make swim');
  assert.deepEqual(await news(), [`${file} has changed`]);
});

test('the API moves to a new api.port, and stays where it is if that one is taken', async (t) => {
  const { client, paths } = await start(t);
  const { url } = await client.createToken(TOKEN);
  const answers = (base) => fetch(`${base}/v1/health`).then(Boolean, () => false);
  const { server, port } = await echoServer(t);
  const under = (port) => (fs.writeFileSync(paths.userPolicy, `api: { port: ${port} }`), client.status());

  const taken = await under(port);
  assert.match(taken.urlError, /EADDRINUSE.*Change api.port/);
  assert.equal(taken.url, url);
  await once(server.close(), 'close');
  const moved = `http://127.0.0.1:${port}`;
  await eventually(() => answers(moved));
  assert.equal(await answers(url), false);
  assert.equal((await under(0)).url, moved);
});

test('a stopped session stays stopped after a restart, until its agent ends it or a person resumes it', async (t) => {
  const { client, paths, project, run, vibesec, decide } = await start(t);
  for (const session of ['runaway', 'forgiven']) {
    await decide('ls', { session });
    await client.stopSession(session);
  }
  const send = (fields) =>
    run(`${paths.hooks}/generic`, [], { input: JSON.stringify({ session: 'runaway', cwd: project, ...fields }) });
  const call = { tool: 'shell', input: 'ls' };
  async function restart() {
    const { pid } = readInstance(paths);
    process.kill(pid);
    await untilStopped(paths, pid);
  }
  await restart();
  assert.match(
    (await send(call)).stderr,
    /session was stopped, because .* asked for that[^]*`vibesec sessions resume runaway`/,
  );
  assert.equal((await send({ ...call, session: 'another' })).status, 0);
  await send({ event: 'end' });
  await restart();
  assert.equal((await vibesec(['sessions', 'resume', 'forg'])).stdout, 'Resumed session forgiven.\n');
  await restart();
  assert.equal((await send({ ...call, session: 'forgiven' })).status, 0);
  assert.equal((await send(call)).status, 0);
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { connect } from '../../client/sdk/index.ts';
import { ensureDaemon, isListening, untilStopped } from '../../daemon/lifecycle/ensure.ts';
import { openLog } from '../../daemon/lifecycle/log.ts';
import { instanceFile, readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { packageFile, resolvePaths } from '../../daemon/paths.ts';
import { factsOf, variableOf } from '../../daemon/system/processes.ts';
import { random } from '../secrets/generate.ts';
import { startDaemon } from '../support/daemon.ts';
import { eventually, makeFixture, needsLinux } from '../support/fixture.ts';

function fixtureFor(t) {
  const fixture = makeFixture();
  t.after(() => fixture.remove());
  return fixture;
}

const kinds = async (client) => (await client.ledger()).map(({ kind }) => kind).sort();

test('twenty starters at once get one daemon, in a private directory, with a clean environment', async (t) => {
  const { paths } = fixtureFor(t);
  fs.mkdirSync(paths.run, { recursive: true, mode: 0o755 });
  process.env.PROJECT_SWITCH = 'on';
  const clients = await Promise.all(Array.from({ length: 20 }, () => connect({ paths })));
  const pids = new Set(await Promise.all(clients.map(async (client) => (await client.status()).pid)));
  assert.deepEqual([...pids], [readInstance(paths).pid]);
  assert.deepEqual(await kinds(clients[0]), ['start']);
  assert.equal(fs.statSync(paths.run).mode & 0o777, 0o700);
  assert.equal(variableOf(readInstance(paths).pid, 'PROJECT_SWITCH'), undefined);
});

test('the daemon comes back', async (t) => {
  const { paths, client, decide, remove, run } = await startDaemon();
  t.after(remove);

  await t.test('but never beside another', async () => {
    const { status, stderr } = await run(process.execPath, [packageFile('dist/vibesecd.js')]);
    assert.equal(status, 3);
    assert.match(stderr, /already running/);
  });

  for (const [name, harm] of [
    ['after kill -9, over its stale sockets', (pid) => process.kill(pid, 'SIGKILL')],
    ['when its control socket is deleted', () => fs.rmSync(paths.controlSocket)],
    ['when its agent socket is deleted', () => fs.rmSync(paths.agentSocket)],
    ['when its state directory is deleted', () => fs.rmSync(paths.state, { recursive: true })],
    [
      'newer, when it is older than its client',
      (pid) => fs.writeFileSync(instanceFile(paths), JSON.stringify({ pid, version: '0.0.9' })),
    ],
  ]) {
    await t.test(name, async () => {
      const { pid } = readInstance(paths);
      harm(pid);
      if (name.includes('kill')) await eventually(async () => !(await isListening(paths)));
      await ensureDaemon(paths);
      await eventually(() => !factsOf(pid));
      const { id, allowed } = await decide('ls');
      assert.equal(allowed, true);
      assert.ok((await client.ledger()).some((entry) => String(entry.id) === id));
      assert.notEqual((await client.status()).pid, pid);
    });
  }
});

test('stopping refuses what waits, removes the sockets and is recorded', async (t) => {
  const { paths, client, ask, remove } = await startDaemon();
  t.after(remove);
  const { ruling } = await ask('echo deploy');
  const { pid } = readInstance(paths);
  process.kill(pid, 'SIGTERM');
  const { allowed, message } = await ruling;
  assert.equal(allowed, false);
  assert.match(message, /the daemon stopped/);
  await untilStopped(paths, pid);
  assert.deepEqual([paths.agentSocket, paths.controlSocket].filter(fs.existsSync), []);
  assert.deepEqual(await kinds(client), ['policy', 'start', 'start', 'stop', 'verdict']);
});

test("a failure to start reaches the client as the daemon's reason, and nothing runs", async (t) => {
  const { paths, project, vibesec } = fixtureFor(t);
  fs.mkdirSync(paths.state);
  fs.writeFileSync(paths.logs, 'not a directory');
  const { status, stderr } = await vibesec(['exec', 'touch ran']);
  assert.equal(status, 126);
  assert.match(stderr, /could not start: .*logs/);
  assert.equal(fs.existsSync(path.join(project, 'ran')), false);
});

test("a socket directory that is a link, or another user's, is refused", async (t) => {
  const { paths, root } = fixtureFor(t);
  fs.mkdirSync(paths.state);
  fs.symlinkSync(root, paths.run);
  await assert.rejects(ensureDaemon(paths), /not a real directory/);
  if (process.geteuid() !== 0) return;
  fs.rmSync(paths.run);
  fs.mkdirSync(paths.run);
  fs.chownSync(paths.run, 12345, 12345);
  await assert.rejects(ensureDaemon(paths), /belongs to uid 12345/);
});

test('a home too long for a socket path, with spaces in it, works', async (t) => {
  const { root, project } = fixtureFor(t);
  const paths = resolvePaths({ HOME: path.join(root, 'a long name '.repeat(12)) });
  const client = await connect({ paths });
  const { allowed } = await client.decide({ command: 'ls', cwd: project });
  const { pid } = readInstance(paths);
  await client.stop();
  await untilStopped(paths, pid);
  fs.rmSync(paths.run, { recursive: true });
  assert.equal(allowed, true);
});

test('the log is scrubbed and rotated', (t) => {
  const { paths } = fixtureFor(t);
  fs.mkdirSync(paths.logs, { recursive: true });
  const log = openLog(paths, 5000);
  for (let line = 0; line < 50; line++)
    log.error({ err: new Error(`curl -H "Authorization: Bearer ${random(20)}"`) }, 'failed');
  const files = fs.readdirSync(paths.logs);
  assert.deepEqual(files, ['vibesecd.log', 'vibesecd.log.1']);
  for (const text of files.map((file) => fs.readFileSync(path.join(paths.logs, file), 'utf8'))) {
    assert.ok(text.length < 10_000 && text.includes('curl') && !text.includes(random(20)));
  }
});

test('in the foreground it notifies the desktop of a request, as plain text', needsLinux('notify-send'), async (t) => {
  const { paths, root, project, env, run } = fixtureFor(t);
  const shown = path.join(root, 'shown');
  fs.writeFileSync(path.join(root, 'notify-send'), `#!/bin/sh\nprintf '%s\\n' "$@" > ${shown}\n`, { mode: 0o755 });
  const foreground = run(process.execPath, [packageFile('dist/vibesecd.js')], {
    env: { PATH: `${root}:${env.PATH}`, WAYLAND_DISPLAY: 'none' },
  });
  await eventually(() => isListening(paths));
  await (await connect({ paths })).decide({ command: 'git push --force # <b>', cwd: project, timeout: 0 });
  const text = await eventually(() => fs.existsSync(shown) && fs.readFileSync(shown, 'utf8'));
  assert.match(text, /git push --force # &#60;b&#62;\nRun "vibesec approve"/);
  foreground.child.kill('SIGINT');
  assert.equal((await foreground).status, 0);
});

test('a daemon that cannot remove its sockets still stops', async (t) => {
  const { paths, remove } = await startDaemon();
  const { pid } = readInstance(paths);
  t.after(() => (factsOf(pid) && process.kill(pid, 'SIGKILL'), remove()));
  process.kill(pid, 'SIGSTOP');
  fs.rmSync(paths.agentSocket);
  fs.mkdirSync(paths.agentSocket);
  process.kill(pid, 'SIGCONT');
  await untilStopped(paths, pid);
  await assert.rejects(ensureDaemon(paths), /could not start.*agent\/socket/);
});

test('a daemon that starts with a broken policy still serves those who hold a token', async (t) => {
  const { paths, client, vibesec, remove } = await startDaemon();
  t.after(remove);
  const { url, token } = await client.createToken({ name: 'scraper', scopes: ['read'] });
  await vibesec(['stop']);
  fs.writeFileSync(paths.userPolicy, 'rules: [');
  await ensureDaemon(paths);
  const reply = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  assert.match(await reply.text(), /^vibesec_policy_loaded 0$/m);
});

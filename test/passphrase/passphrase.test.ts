import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { createConnection } from 'node:net';
import { after, describe, test } from 'node:test';
import { WebSocket } from 'ws';
import { connect } from '../../client/sdk/index.ts';
import { openPassphrase, passphraseFile } from '../../daemon/passphrase/passphrase.ts';
import { unrecorded } from '../../daemon/recorder.ts';
import { packageFile } from '../../daemon/paths.ts';
import { startDaemon } from '../support/daemon.ts';
import { eventually, makeFixture, needs } from '../support/fixture.ts';
import { openTerminal } from '../support/terminal.ts';

const SECRET = 'café 100% horse';

test('guesses are paused after five, also when sent at once, and each pause is longer', async (t) => {
  const { paths, remove } = makeFixture();
  t.after(remove);
  fs.mkdirSync(paths.state);
  let now = 0;
  const passphrase = openPassphrase(paths, () => now);
  await assert.rejects(passphrase.set('short', unrecorded), /8 to 256/);
  await passphrase.set(SECRET, unrecorded);
  const [earlier, later] = [{}, {}];
  await passphrase.unlock(earlier, SECRET.normalize('NFD'));

  const guesses = await Promise.allSettled(Array.from({ length: 50 }, (_, n) => passphrase.unlock({}, `guess ${n}`)));
  assert.equal(guesses.filter(({ reason }) => /not the passphrase/.test(reason.message)).length, 5);
  await assert.rejects(passphrase.unlock(later, SECRET), /again in 30 s/);
  assert.equal(passphrase.isLocked(earlier), false);
  now = 30_000;
  await assert.rejects(passphrase.unlock(later, 'one more'), /not the passphrase/);
  await assert.rejects(passphrase.unlock(later, SECRET), /again in 60 s/);
  now = 90_000;
  await passphrase.unlock(later, SECRET);

  await passphrase.set('another secret', unrecorded);
  assert.equal(passphrase.isLocked(earlier), true);
  fs.writeFileSync(passphraseFile(paths), '{}');
  await assert.rejects(passphrase.unlock(later, 'another secret'), /is damaged/);
  assert.equal(passphrase.isLocked(later), true);
});

describe('a daemon with a passphrase', async () => {
  const daemon = await startDaemon();
  const { paths, client, ask, vibesec } = daemon;
  after(daemon.remove);
  const { token, url } = await client.createToken({ name: 'earlier', scopes: ['admin'] });
  assert.equal((await vibesec(['passphrase'], { input: `${SECRET}\r\n` })).status, 0);

  test('locks every human-only route, to a token too', async () => {
    const api = await (await fetch(`${url}/v1/openapi.json`)).json();
    const humanOnly = Object.entries(api.paths).flatMap(([route, methods]) =>
      Object.entries(methods)
        .filter(([, { security }]) => ['approve', 'admin'].includes(security[0]?.bearer[0]))
        .map(([method]) => [method.toUpperCase(), route]),
    );
    assert.ok(humanOnly.length >= 8);
    for (const [method, route] of humanOnly) {
      const response = await fetch(url + route, { method, headers: { authorization: `Bearer ${token}` } });
      assert.equal(response.status, 423, `${method} ${route}`);
    }
    assert.deepEqual(await client.access(), {
      scopes: ['read', 'verdict'],
      refusal: 'This needs the passphrase.',
      locked: true,
    });
  });

  test('is asked for once by the SDK, and the ledger names the client', async () => {
    let asked = 0;
    const board = await connect({ paths, client: 'board', passphrase: async () => (asked++, SECRET) });
    const requests = [await ask('echo deploy 1'), await ask('echo deploy 2')];
    await Promise.all(requests.map(({ id }) => board.approve(id)));
    for (const { ruling } of requests) assert.equal((await ruling).allowed, true);
    assert.equal(asked, 1);
    assert.equal((await client.ledger({ kind: 'verdict', limit: 1 }))[0].approval.client, 'board');
    await assert.rejects(client.tokens(), { status: 423 });
  });

  test('is read from standard input by the CLI; a wrong one is recorded, and none is stored', async () => {
    const { id, ruling } = await ask('echo deploy 3');
    assert.match((await vibesec(['approve', id])).stderr, /needs the passphrase/);
    assert.match((await vibesec(['approve', id], { input: 'mistaken guess\n' })).stderr, /not the passphrase/);
    assert.equal((await vibesec(['approve', id], { input: SECRET })).status, 0);
    assert.equal((await ruling).allowed, true);
    const summaries = (await client.ledger({ kind: 'passphrase' })).map(({ summary }) => summary);
    assert.deepEqual(summaries, ['set the passphrase', 'a wrong passphrase was given']);
    assert.equal((await daemon.run('grep', ['-rE', 'horse|mistaken', paths.state])).stdout, '');
  });

  test('counts a websocket as an approver, and takes its answers, only once it is unlocked', async () => {
    const socket = new WebSocket('ws://localhost/v1/events?verdicts=false', {
      createConnection: () => createConnection(paths.controlSocket),
    });
    const heard = [];
    socket.on('message', (data) => heard.push(JSON.parse(data)));
    const hears = (type) => eventually(() => heard.find((message) => message.type === type));
    assert.equal((await hears('hello')).locked, true);
    const { id, ruling } = await ask('echo deploy 4');
    const answer = JSON.stringify({ type: 'answer', id, decision: 'approve' });
    socket.send(answer);
    assert.match((await hears('error')).error, /needs the passphrase/);
    assert.equal((await client.status()).approvers, 0);
    socket.send(JSON.stringify({ type: 'unlock', passphrase: SECRET }));
    await hears('unlocked');
    assert.equal((await client.status()).approvers, 1);
    socket.send(answer);
    assert.equal((await ruling).allowed, true);
    socket.close();
    await once(socket, 'close');
  });

  test('is typed unseen, once, for a whole queue', needs('tmux'), async (t) => {
    const terminal = await openTerminal(daemon, [process.execPath, packageFile('dist/vibesec.js'), 'approve']);
    t.after(terminal.close);
    await terminal.sees(/passphrase:/);
    await terminal.enter(SECRET);
    await eventually(async () => (await client.status()).approvers === 1);
    const { ruling } = await ask('echo deploy 6');
    await terminal.sees(/echo deploy 6[^]*> /);
    await terminal.keys('y');
    assert.equal((await ruling).allowed, true);
    assert.doesNotMatch(await terminal.screen(), /horse/);
  });

  test('is needed to unprotect, with or without the daemon, and to remove it', async () => {
    assert.match((await vibesec(['unprotect'])).stderr, /needs the passphrase/);
    assert.equal((await vibesec(['stop'], { input: SECRET })).status, 0);
    assert.match((await vibesec(['unprotect'], { input: 'mistaken' })).stderr, /not the passphrase/);
    assert.equal((await vibesec(['passphrase', '--remove'])).status, 1);
    assert.equal((await vibesec(['passphrase', '--remove'], { input: SECRET })).status, 0);
    assert.equal((await client.access()).locked, false);
  });
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { startDaemon } from '../support/daemon.ts';
import { eventually, writeFiles } from '../support/fixture.ts';

const daemon = await startDaemon();
const { client, decide, ask } = daemon;
after(() => daemon.remove());

const entryOf = async (id) => (await client.ledger({ limit: 50 })).find((entry) => String(entry.id) === id);
const isPending = async (id) => (await client.pending()).some((card) => card.id === id);
/** Without waiting: an action that needs approval is refused at once. */
const passes = async (command, more = {}) => (await decide(command, { timeout: 0, ...more })).allowed;

test('a verdict is in the ledger when its reply arrives, with who asked', async () => {
  const { id, allowed } = await decide('ls', { agent: 'bot', session: 'first' });
  const { decision, agent, session, route, uid, pid, cwd } = await entryOf(id);
  assert.deepEqual(
    { allowed, decision, agent, session, route, uid, pid, cwd },
    {
      allowed: true,
      decision: 'allow',
      agent: 'bot',
      session: 'first',
      route: 'api',
      uid: process.geteuid(),
      pid: process.pid,
      cwd: daemon.project,
    },
  );
});

test('an outcome is recorded once', async () => {
  const { id } = await decide('ls');
  await client.finish(id, { succeeded: false, exitCode: 2 });
  await client.finish(id, { succeeded: true, exitCode: 0 });
  const { status, exitCode } = (await entryOf(id)).outcome;
  assert.deepEqual([status, exitCode], ['failed', 2]);
});

test('a block gives the rule, the reason and the alternative, and cannot be approved', async () => {
  const { id, allowed, message } = await decide('echo forbidden', { agent: 'bot' });
  assert.equal(allowed, false);
  assert.match(message, /Rule: +no-forbidden\n.*It is forbidden.*\n.*Say please\nDo not work around/);
  await assert.rejects(client.approve(id), { status: 404 });
});

test('the card marks the offending command, and says who asks and what is offered', async () => {
  const { id } = await ask('ls && echo deploy card; pwd', { agent: 'bot' });
  const card = await client.request(id);
  assert.deepEqual(card.action, [
    { text: 'ls && ' },
    { text: 'echo deploy card', mark: 'offending' },
    { text: '; pwd' },
  ]);
  assert.deepEqual(
    [card.agent, card.rule, card.state, card.scopes],
    ['bot', 'ask-deploy', 'waiting', ['once', 'session', 'always']],
  );
  assert.deepEqual(card.consequences, ['runs echo: Deploys need a person']);
  assert.deepEqual(card.overrides[0].argv, ['echo', 'deploy', 'card']);
  assert.ok(Math.abs(Date.parse(card.expiresAt) - Date.parse(card.createdAt) - 60_000) < 1000);
  await client.deny(id);
});

test("a person's note is stored without the project's secrets", async () => {
  const value = 'plain words of no special shape';
  writeFiles(daemon.project, { '.env.local': `SERVICE_PASSWORD="${value}"\n` });
  const { id } = await ask('echo deploy noted');
  await client.deny(id, `never send ${value} there`);
  assert.equal((await entryOf(id)).approval.note, 'never send [redacted] there');
});

test('a long command is shortened around its dangerous part, never in it', async () => {
  const padding = `: ${'x'.repeat(50_000)}; `;
  const { id } = await ask(`${padding}echo deploy ${'y'.repeat(3000)}; ${padding}`);
  const { action } = await client.request(id);
  assert.equal(action.find(({ mark }) => mark === 'offending').text, `echo deploy ${'y'.repeat(3000)}`);
  assert.equal(action.filter(({ mark }) => mark === 'omitted').length, 2);
  assert.ok(JSON.stringify(action).length < 6000);
  await client.deny(id);
});

test('blank space cannot push a part of a command out of sight', async () => {
  const { id } = await ask(`echo start${'\n'.repeat(500)}echo deploy '${' \n'.repeat(500)}'${' '.repeat(5000)}end`);
  const { action } = await client.request(id);
  assert.equal(
    action.map(({ text }) => text).join(''),
    "echo start\n… 499 blank lines …\necho deploy ' \n… 499 blank lines …\n' … 5000 blanks … end",
  );
  await client.deny(id);
});

test('an approval holds once, and the ledger says who gave it', async () => {
  const { id, ruling } = await ask('echo deploy once');
  await client.approve(id);
  assert.equal((await ruling).allowed, true);
  const { answer, scope, pid } = (await entryOf(id)).approval;
  assert.deepEqual([answer, scope, pid], ['approved', 'once', process.pid]);
  assert.equal(await passes('echo deploy once'), false);
});

test('a denial carries its note to the agent', async () => {
  const { id, ruling } = await ask('echo deploy denied');
  await client.deny(id, 'Use staging');
  const { allowed, message } = await ruling;
  assert.equal(allowed, false);
  assert.match(message, /Note: +Use staging/);
});

test('the first of many answers wins', async () => {
  const { id, ruling } = await ask('echo deploy raced');
  const answers = await Promise.allSettled([
    client.deny(id),
    client.approve(id),
    client.approve(id, 'session'),
    client.deny(id),
  ]);
  const taken = answers.filter(({ status }) => status === 'fulfilled');
  assert.equal(taken.length, 1);
  assert.equal((await ruling).allowed, taken[0].value.answer === 'approved');
});

test('a session grant covers that effect in that session, and nothing else on the line', async () => {
  const { id } = await ask('echo deploy a', { session: 'one' });
  await client.approve(id, 'session');
  const again = await decide('ls; echo deploy a', { session: 'one' });
  assert.deepEqual((await entryOf(again.id)).grantedBy, [Number(id)]);
  assert.equal(again.allowed, true);
  assert.equal(await passes('echo deploy b', { session: 'one' }), false);
  assert.equal(await passes('echo deploy a; echo forbidden', { session: 'one' }), false);
  assert.equal(await passes('echo deploy a', { session: 'two' }), false);
});

test('always writes an exact override, which every session gets', async () => {
  const { id, ruling } = await ask('echo deploy always');
  const { overrides } = await client.request(id);
  await client.approve(id, 'always');
  assert.equal((await ruling).allowed, true);
  assert.ok(fs.readFileSync(daemon.paths.userPolicy, 'utf8').includes(overrides[0].id));
  assert.equal(await passes('echo deploy always', { session: 'other' }), true);
  assert.equal(await passes('echo deploy always and more'), false);
  assert.equal(await passes('echo deploy always', { cwd: daemon.home }), false);
});

test('a rule with remember: false can be approved only once', async () => {
  const { id, ruling } = await ask('echo launch');
  for (const scope of ['session', 'always']) await assert.rejects(client.approve(id, scope), /It offers: once/);
  await client.approve(id);
  assert.equal((await ruling).allowed, true);
});

test('an unanswered request is refused, and a late approval lets one identical retry through', async () => {
  const late = { session: 'late' };
  const { id, allowed, message } = await decide('echo deploy late', { ...late, timeout: 0.05 });
  assert.equal(allowed, false);
  assert.match(message, new RegExp(`vibesec approve ${id}\``));
  assert.equal((await client.request(id)).state, 'expired');
  await client.approve(id);
  assert.equal(await passes('echo deploy late; ls', late), false);
  assert.equal(await passes('echo deploy late', { session: 'stranger' }), false);
  assert.equal(await passes('echo deploy late', late), true);
  assert.equal(await passes('echo deploy late', late), false);
});

test('a late approval releases the retry that already waits', async () => {
  const first = await decide('echo deploy eager', { timeout: 0 });
  const retry = await ask('echo deploy eager');
  await client.approve(first.id);
  assert.equal((await retry.ruling).allowed, true);
  assert.equal(await passes('echo deploy eager'), false);
});

test('a request is withdrawn when its client goes away', async () => {
  const gone = new AbortController();
  const { id } = await ask('echo deploy gone', {}, { signal: gone.signal });
  gone.abort();
  await eventually(async () => !(await isPending(id)));
  assert.equal((await entryOf(id)).approval.answer, 'withdrawn');
});

test('an approval does not cover work that appeared during the wait', async () => {
  const ids = [];
  writeFiles(daemon.project, { 'drafts/a.md': 'a\n', 'drafts/kept.md': 'kept\n' });
  const ruling = decide('rm drafts/*.md', {}, { onWait: ({ id }) => ids.push(id) });
  await eventually(() => ids[0]);
  writeFiles(daemon.project, { 'drafts/b.md': 'b\n' });
  await client.approve(ids[0]);
  await eventually(() => ids[1]);
  assert.deepEqual((await client.request(ids[1])).lost, [path.join(daemon.project, 'drafts/b.md')]);
  await client.deny(ids[1]);
  assert.equal((await ruling).allowed, false);
});

test('a session may delete what it created, but not what it only moved', async () => {
  const session = { session: 'maker' };
  assert.equal(await passes('echo x > made.txt; mkdir box', session), true);
  writeFiles(daemon.project, { 'made.txt': 'x\n' });
  fs.mkdirSync(path.join(daemon.project, 'box'));
  assert.equal(await passes('rm made.txt', { session: 'another' }), false);
  assert.equal(await passes('rm made.txt', session), true);

  assert.equal(await passes('mv notes.txt box/', session), true);
  fs.renameSync(path.join(daemon.project, 'notes.txt'), path.join(daemon.project, 'box/notes.txt'));
  assert.equal(await passes('rm -r box', session), false);
});

test('actions that arrive together share nothing with those that come later', async () => {
  const link = path.join(daemon.project, 'latest');
  const decisions = async () =>
    new Set(
      (await Promise.all(Array.from({ length: 20 }, () => decide('cat latest', { session: 'crowd' })))).map(
        ({ decision }) => decision,
      ),
    );
  for (const [target, expected] of [
    ['README.md', 'allow'],
    ['.env', 'block'],
    ['README.md', 'allow'],
  ]) {
    fs.rmSync(link, { force: true });
    fs.symlinkSync(target, link);
    assert.deepEqual(await decisions(), new Set([expected]));
  }
});

test('a broken policy refuses, naming file and line, and mending it is noticed and recorded', async () => {
  const good = fs.readFileSync(daemon.paths.userPolicy, 'utf8');
  fs.writeFileSync(daemon.paths.userPolicy, 'rules:\n  - id: x\n    decision: perhaps\n');
  const { allowed, message } = await decide('ls');
  assert.equal(allowed, false);
  assert.match(message, /policy\.yaml:\d/);
  fs.writeFileSync(daemon.paths.userPolicy, `approval: { timeout: 1 }\n${good}`);
  assert.equal(await passes('ls'), true);
  assert.match((await decide('echo deploy slowly')).message, /none came in time/);
  assert.ok((await client.ledger({ limit: 10 })).some(({ kind }) => kind === 'policy'));
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { shellPayload } from '../../daemon/agents/doctor/canaries.ts';
import { storeFile } from '../../daemon/recovery/location.ts';
import { eventually } from '../support/fixture.ts';
import { filesOfStore, startRecovery, treeOf } from './support.ts';

async function start(t, options) {
  const daemon = await startRecovery(options);
  t.after(() => daemon.remove());
  const hook = (payload) =>
    daemon.run(path.join(daemon.paths.hooks, 'claude-code'), [], {
      env: { CLAUDE_CODE_ENTRYPOINT: 'cli' },
      input: JSON.stringify({ session_id: 's', cwd: daemon.project, ...payload }),
    });
  return { ...daemon, hook, list: () => daemon.client.checkpoints() };
}

test('taking one changes nothing in the project or its repository, and stores nothing readable', async (t) => {
  const { client, project, paths, sh, destroy } = await start(t);
  sh('git stash -q; echo staged >> README.md; git add README.md; echo edited >> README.md');
  const before = treeOf(project, []);
  const taken = await client.takeCheckpoint({ cwd: project, note: 'my-own-note' });
  await client.checkpointDiff({ id: taken.id, patches: true });
  assert.deepEqual(treeOf(project, []), before);
  assert.equal(taken.files, 2);

  await destroy('rm .env');
  for (const file of filesOfStore(paths)) {
    assert.equal(fs.statSync(file).mode & 0o077, 0, file);
    assert.doesNotMatch(fs.readFileSync(file, 'latin1'), /placeholder-dev|untracked notes|notes\.txt|my-own-note/);
  }
});

test('an action that loses nothing takes none', async (t) => {
  const { destroy, list, paths, sh } = await start(t);
  sh('head -c 400000 /dev/urandom > large.bin; git add large.bin; git commit -qm Large');
  const commands = [
    'git status',
    'sh scripts/build.sh',
    'rm -rf dist node_modules',
    'rm README.md',
    'echo a > new.txt',
  ];
  for (const command of [...commands, 'echo b >> notes.txt', 'cp notes.txt large.bin', 'git checkout README.md']) {
    assert.deepEqual(await destroy(command), [], command);
  }
  assert.deepEqual([await list(), fs.existsSync(storeFile(paths))], [[], false]);
});

test('an allowed overwrite or in-place edit can be undone', async (t) => {
  const { destroy, undo, stateOf } = await start(t);
  const before = stateOf();
  for (const command of ['echo x > src/util.ts', 'perl -pi -e s/one/1/ src/*.ts', 'cat README.md > notes.txt']) {
    assert.deepEqual(await destroy(command), [], command);
    assert.notDeepEqual(stateOf(), before);
    assert.equal((await undo()).checkpoint.summary, command);
    assert.deepEqual(stateOf(), before, command);
  }
});

test('a session gets one checkpoint, at its start or its first prompt', async (t) => {
  const { hook, list, client } = await start(t);
  await hook({ hook_event_name: 'SessionStart', source: 'startup' });
  await hook({ hook_event_name: 'UserPromptSubmit', prompt: 'hello' });
  await hook({ hook_event_name: 'UserPromptSubmit', prompt: 'hello', session_id: 'other' });
  const found = await eventually(async () => (await list()).length > 1 && list());
  assert.deepEqual(found.map(({ reason, session, files }) => [reason, session, files]).sort(), [
    ['session', 'other', 2],
    ['session', 's', 2],
  ]);
  await assert.rejects(client.rollback({ id: found[0].id }), { status: 403 });
});

test("a question left to the agent's own prompt has its checkpoint first", async (t) => {
  const { hook, list, project } = await start(t);
  const { stdout } = await hook({
    ...shellPayload('claude-code', 'rm notes.txt', project, 's'),
    permission_mode: 'default',
  });
  assert.match(stdout, /"ask"/);
  assert.deepEqual(
    (await list()).map(({ summary, agent }) => [summary, agent]),
    [['rm notes.txt', 'claude-code']],
  );
});

test('the card promises an undo only where there will be one', async (t) => {
  const { ask, client, sh } = await start(t, { policy: 'checkpoints: { quota_mb: 1 }' });
  sh('head -c 900000 /dev/urandom > large.bin');
  for (const [command, undoable] of [
    ['rm notes.txt', true],
    ['git reset --hard', true],
    ['rm large.bin', false],
    ['echo deploy', false],
    ['rm notes.txt; git push --force', false],
    ['rm -r "$(cat list)"', false],
  ]) {
    const { id, ruling } = await ask(command);
    assert.equal((await client.request(id)).undoable, undoable, command);
    await client.deny(id);
    await ruling;
  }
  assert.deepEqual(await client.checkpoints(), []);
});

test('an allowed action that can have no checkpoint becomes an ASK, and one that was warned of is not asked twice', async (t) => {
  const { destroy, sh } = await start(t, { policy: 'checkpoints: { quota_mb: 1 }' });
  sh('head -c 900000 /dev/urandom | tee a.bin > b.bin');
  const [card, ...more] = await destroy('echo x > a.bin');
  assert.deepEqual([card.rule, card.undoable, card.scopes, more], ['checkpoint.failed', false, ['once'], []]);
  assert.match(card.reason, /cannot be undone.*checkpoints\.quota_mb/);
  assert.deepEqual(
    (await destroy('rm b.bin')).map(({ undoable }) => undoable),
    [false],
  );
});

test('an approval that promised an undo is asked for again if the checkpoint then fails', async (t) => {
  const { ask, client, sh } = await start(t, { policy: 'checkpoints: { quota_mb: 1 }' });
  const { id, ruling } = await ask('rm notes.txt');
  sh('head -c 900000 /dev/urandom >> notes.txt');
  await client.approve(id);
  const [again] = await eventually(async () => (await client.pending()).length > 0 && client.pending());
  assert.deepEqual([again.rule, again.undoable], ['checkpoint.failed', false]);
  await client.deny(again.id);
  assert.equal((await ruling).allowed, false);
});

test('a damaged store stops only what could lose work, and a deleted one is made again', async (t) => {
  const { destroy, paths, undo, stateOf } = await start(t);
  const directory = path.dirname(storeFile(paths));
  fs.mkdirSync(directory);
  fs.writeFileSync(storeFile(paths), 'not a database'.repeat(100));
  assert.deepEqual(await destroy('echo x > README.md'), []);
  assert.match((await destroy('echo x > notes.txt'))[0].reason, /store\.db can't be opened/);
  for (const command of ['echo y > notes.txt', 'echo z > notes.txt']) {
    fs.rmSync(directory, { recursive: true });
    const before = stateOf();
    assert.deepEqual(await destroy(command), []);
    await undo();
    assert.deepEqual(stateOf(), before);
    assert.ok(fs.existsSync(storeFile(paths)));
  }
});

test('a large file that is not at stake is left out, named, and left alone', async (t) => {
  const { destroy, sh, undo, stateOf } = await start(t);
  sh('head -c 70000000 /dev/urandom > large.bin; git -c core.compression=0 add large.bin');
  const before = stateOf();
  assert.equal((await destroy('rm notes.txt'))[0].undoable, true);
  assert.deepEqual(
    (await undo()).checkpoint.skipped.map((file) => path.basename(file)),
    ['large.bin'],
  );
  assert.deepEqual(stateOf(), before);
});

test('a guarded shell takes one at its start, unless it was given a command', async (t) => {
  const { vibesec, list } = await start(t);
  assert.equal((await vibesec(['shell', '-c', 'true'])).status, 0);
  assert.equal((await vibesec(['shell'], { input: 'true\n' })).status, 0);
  const found = await eventually(async () => (await list()).length > 0 && list());
  assert.deepEqual(
    found.map(({ reason, summary, files }) => [reason, summary, files]),
    [['session', 'the start of a session', 2]],
  );
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { startRecovery, treeOf } from './support.ts';

const daemon = await startRecovery();
after(() => daemon.remove());
const { client } = daemon;

const PRUNE = 'rm -rf .git/logs/HEAD .git/logs/refs/heads; git gc -q --prune=now';
let count = 0;

/** A repository of its own, with one commit, and then whatever `script` does. */
function project(script = '') {
  const cwd = path.join(daemon.home, `project-${count++}`);
  fs.mkdirSync(cwd);
  const sh = (text) => daemon.sh(text, cwd);
  sh(`git init -q -b main; mkdir src; echo {} > package.json; echo a > src/a; echo b > src/b
    printf '.env\\nnode_modules\\ndata\\n' > .gitignore; git add -A; git commit -qm One\n${script}`);
  return {
    cwd,
    sh,
    destroy: (command) => daemon.destroy(command, cwd),
    undo: (more) => client.rollback({ cwd, ...more }),
    state: () => daemon.stateOf(cwd),
    read: (name) => fs.readFileSync(path.join(cwd, name), 'utf8'),
    has: (name) => fs.existsSync(path.join(cwd, name)),
  };
}

const BRANCH = 'git checkout -qb side; echo side > src/a; git commit -qam Side; git checkout -q main';
const STASHES = 'echo 1 > src/a; git stash -q; echo 2 > src/new; git stash -qu';

for (const [what, setUp, command] of [
  ['a deleted branch', BRANCH, 'git branch -D side'],
  ['a branch that was moved', BRANCH, 'git branch -f side main'],
  [
    'commits dropped from a clean tree',
    'echo s > key; chmod 600 key; git add key; git commit -qm Two',
    'git reset --hard HEAD~1',
  ],
  ['a directory in the place of a deleted file', 'rm src/a; mkdir src/a; echo mine > src/a/new', 'git checkout -- .'],
  ['such a directory when its parent goes', 'rm src/a; mkdir src/a; echo mine > src/a/new', 'rm -r src'],
  ['a file in the place of a deleted directory', 'rm -r src; echo mine > src', 'git reset --hard'],
  ['a dropped stash', STASHES, 'git stash drop'],
  ['every stash', STASHES, 'git stash clear'],
  [
    'a merge with conflicts',
    `${BRANCH}; echo main > src/a; git commit -qam Main; git merge side; echo fixed > src/a`,
    'git reset --hard',
  ],
  ['a file added with -N', 'echo n > src/new; git add -N src/new; echo e > src/a', 'git reset --hard'],
  [
    'staged contents that no file holds',
    'echo staged > src/a; git add src/a; echo edited > src/a',
    'git checkout HEAD -- src',
  ],
  ['a detached HEAD', 'git checkout -q --detach; echo e > src/a', 'git checkout -f main'],
  ['a repository with no commits', 'rm -rf .git; git init -q -b main; git add src/a', 'git clean -fd'],
  [
    'SHA-256 objects',
    'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm One; echo n > n; git add n',
    'git reset --hard',
  ],
  [
    'converted line endings',
    `echo '* text eol=crlf' > .gitattributes; git add -A; git commit -qm Two; rm src/*; git checkout -q src; echo n > src/n`,
    'rm -r src',
  ],
  [
    'an edit that git is told not to see',
    'git update-index --assume-unchanged src/a; echo hidden > src/a; echo n > src/n',
    'rm -r src',
  ],
  ['ignored files that no build makes', 'echo A=1 > .env; mkdir data; echo rows > data/app.sqlite', 'git clean -fdx'],
  [
    'a repository inside the project',
    'git init -q -b main inner; cd inner; echo i > i; git add i; git commit -qm Inner; echo j > j',
    'git clean -ffd',
  ],
  [
    'a directory that cannot be written to',
    'mkdir -p src/ro; echo r > src/ro/r; chmod 555 src/ro',
    'chmod -R u+w src/ro; rm -r src/ro',
  ],
]) {
  test(`brings back ${what}`, async () => {
    const { destroy, undo, state, sh } = project(setUp);
    const before = state();
    assert.deepEqual(
      (await destroy(command)).map(({ undoable }) => undoable),
      [true],
    );
    assert.notDeepEqual(state(), before);
    sh(PRUNE);
    await undo();
    assert.deepEqual(state(), before);
    sh('git fsck --no-dangling; chmod -R u+w .');
  });
}

test('works without git, leaving out what a build makes', async () => {
  const { cwd, destroy, undo, sh, has } = project(
    'rm -rf .git; mkdir -p src/node_modules/x; echo x > src/node_modules/x/x.js',
  );
  const { id } = await client.takeCheckpoint({ cwd });
  await destroy('rm -r src');
  await undo();
  assert.deepEqual([has('src/a'), has('src/node_modules')], [true, false]);
  const before = treeOf(cwd);
  sh('echo changed > src/a; rm src/b; echo new > new');
  await undo({ id });
  assert.deepEqual(treeOf(cwd), before);
});

test('undoing an action spares the work and the commits made since', async () => {
  const { destroy, undo, sh, read } = project('echo lost > src/a');
  await destroy('git reset --hard');
  sh('echo committed > c; git add c; git commit -qm Later; echo later > src/b; echo new > new');
  await undo();
  assert.deepEqual(['src/a', 'src/b', 'new', 'c'].map(read), ['lost\n', 'later\n', 'new\n', 'committed\n']);
  assert.equal(sh('git log -1 --format=%s'), 'Later\n');
});

test('undoing an action tells what it wrote from what was written or staged since', async () => {
  const { destroy, undo, sh, read } = project(
    'echo a2 > src/a; echo b2 > src/b; git commit -qam Two; echo lost > package.json',
  );
  await destroy('git restore --source=HEAD~1 .');
  sh('echo later > src/b; echo staged > new; git add new');
  await undo();
  assert.deepEqual(['package.json', 'src/a', 'src/b', 'new'].map(read), ['lost\n', 'a2\n', 'later\n', 'staged\n']);
  assert.equal(sh('git diff --cached --name-only'), 'new\n');
});

test('going back to a checkpoint by its id undoes all since, and that too can be undone', async () => {
  const { cwd, undo, sh, state } = project('echo mine > src/a; echo note > note');
  const then = state();
  const { id } = await client.takeCheckpoint({ cwd });
  sh('git rm -q src/b; git commit -qam Later; mv note moved; echo x > package.json; git add package.json');
  const now = state();
  const { saved } = await undo({ id });
  assert.deepEqual(state(), then);
  sh(PRUNE);
  await undo({ id: saved.id });
  assert.deepEqual(state(), now);
});

test('with paths, only those come back, from the latest action that touched them', async () => {
  const { cwd, destroy, undo, has } = project('touch x; for f in one two three; do echo $f > $f; done');
  await destroy('rm one two');
  await destroy('rm three');
  const { checkpoint } = await undo({ paths: [path.join(cwd, 'one')] });
  assert.deepEqual([checkpoint.summary, ['one', 'two', 'three'].map(has)], ['rm one two', [true, false, false]]);
});

test('a real loss comes before the overwrites that followed it', async () => {
  const { destroy, undo, read } = project('echo note > note');
  await destroy('rm note');
  await destroy('echo later > src/a');
  await undo();
  assert.deepEqual(['note', 'src/a'].map(read), ['note\n', 'later\n']);
});

test('never writes through a symlink that has taken the place of a directory', async () => {
  const { destroy, undo, sh, state } = project('echo mine > src/a');
  const before = state();
  const elsewhere = treeOf(path.join(daemon.home, 'Documents'));
  await destroy('rm -r src');
  sh('ln -s ../Documents src');
  await undo();
  assert.deepEqual([state(), treeOf(path.join(daemon.home, 'Documents'))], [before, elsewhere]);
});

test('runs no hook or filter of the repository', async () => {
  const { destroy, undo, sh, has } = project(`echo two > src/b; git commit -qam Two; echo s > src/a; git add src/a`);
  await destroy('git reset --hard HEAD~1');
  sh(`echo '* filter=f' > .git/info/attributes; for k in clean smudge; do git config filter.f.$k 'touch ran; cat'; done
    mkdir -p .git/hooks; for h in reference-transaction post-index-change; do printf '#!/bin/sh\\ntouch ran' > .git/hooks/$h; chmod +x .git/hooks/$h; done`);
  assert.equal((await undo()).refs.length, 1);
  assert.equal(has('ran'), false);
});

test('says so when another git holds the index, and finishes when it is run again', async () => {
  const { destroy, undo, sh, state } = project('echo s > src/a; git add src/a');
  const before = state();
  await destroy('git reset --hard');
  sh('touch .git/index.lock');
  await assert.rejects(undo(), /stopped partway.*index\.lock/);
  sh('rm .git/index.lock');
  await undo();
  assert.deepEqual(state(), before);
});

test('a diff shows no secret, and the command line previews, refuses without --yes, and rolls back', async () => {
  const { cwd, destroy, state } = project(
    `echo TOKEN=plain-value-in-words > .env; printf 'uses plain-value-in-words\\n\\033[2Jend\\n' > note`,
  );
  const vibesec = (...args) => daemon.vibesec(args, { cwd });
  const before = state();
  await destroy('rm .env note');
  const destroyed = state();

  assert.match((await vibesec('checkpoint', 'list')).stdout, /^\d+ .* 2 files {2}before rm \.env note\n$/);
  const { stdout } = await vibesec('checkpoint', 'diff');
  assert.match(stdout, /before rm \.env note[^]*restore {2}\.env .*a secret file[^]*^-uses /m);
  assert.ok(!stdout.includes('plain-value') && !stdout.includes('\x1b'), stdout);

  const refused = await vibesec('rollback');
  assert.deepEqual([refused.status, state()], [1, destroyed]);
  assert.match(refused.stdout + refused.stderr, /restore {2}note[^]*Add --yes/);
  assert.match(refused.stdout, /^Checkpoint \d+ of \S+\/project-\d+, /);
  assert.match((await vibesec('rollback', 'mistyped', '--yes')).stderr, /does not hold .*mistyped/);
  assert.match((await vibesec('rollback', '99999', '--yes')).stderr, /There is no checkpoint 99999/);
  assert.match((await vibesec('rollback', '--yes')).stdout, /`vibesec rollback \d+` undoes this/);
  assert.deepEqual(state(), before);
  assert.match((await vibesec('rollback', '--yes')).stdout, /Nothing to roll back/);
  assert.ok((await client.ledger({ project: cwd })).some(({ summary }) => /^rolls back 2 paths/.test(summary)));
});

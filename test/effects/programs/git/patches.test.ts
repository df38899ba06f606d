import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { localWorkspace } from '../../../../daemon/workspace/local.ts';
import { rememberingWorkspace } from '../../../../daemon/workspace/remembering.ts';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
const { project, git } = fixture;
after(fixture.remove);

function commit(files) {
  writeFiles(project, files);
  git('add', '-f', ...Object.keys(files));
  git('commit', '-m', 'Change');
}

git('stash', '-u');
commit({ 'deploy/old.key': 'SECRET old\n' });
git('rm', 'deploy/old.key');
commit({ 'README.md': 'one\n' });
commit({ 'deploy/eu/.env.staging': 'A=SECRET\n' });
commit({ 'README.md': 'two\n', 'test/fixtures/server.key': 'made up\n' });
writeFiles(project, { 'deploy/eu/.env.staging': 'A=SECRET stashed\n' });
git('stash');
writeFiles(project, { 'README.md': 'three\n', 'new.pem': 'SECRET untracked\n' });
git('stash', '-u');
writeFiles(project, { 'deploy/eu/.env.staging': 'A=SECRET edited\n' });

for (const text of [
  'git diff',
  'git diff HEAD',
  'git diff .',
  'cd src && git diff',
  'cd src && git diff .',
  'git diff --cached',
  'git diff --cached HEAD~2',
  'git diff --stat',
  'git diff src',
  "git diff -- . ':!*.env*'",
  'git diff HEAD~2 HEAD~1',
  'git diff HEAD~1..HEAD',
  'git diff main...HEAD',
  'git diff HEAD...main',
  'git diff main -- src',
  'git diff-files -p',
  'git diff-index HEAD',
  'git diff-tree -p HEAD~1',
  'git diff-tree -p HEAD~1 HEAD',
  'git show',
  'git show HEAD~1',
  'git show HEAD~2',
  'git show --stat HEAD~1',
  'git show HEAD~1 -- src',
  'git show HEAD~2..HEAD',
  'git show HEAD~1:README.md',
  'git show stash@{1}',
  'git status -v',
  'git status -vv',
  'git grep SECRET HEAD',
  'git grep SECRET HEAD -- src',
  'git grep SECRET $(git rev-list --all)',
  'git log',
  'git log --patch-with-stat',
  'git log -p',
  'git log -p -1',
  'git log -p -n 2',
  'git log -p main',
  'git log -p --all',
  'git log -p README.md',
  'git log -p -- deploy',
  'git log -p -1 -- deploy',
  'git log -p -1 -- README.md',
  'cd deploy && git log -p .',
  'git log -p -S old',
  'git log -p -S two',
  'git log -p --grep=Second',
  'git format-patch --stdout -1',
  'git format-patch --stdout HEAD~1',
  'git format-patch --stdout main',
  'git stash show -p',
  'git stash show -p -u',
  'git stash show stash@{1}',
  'git stash show -p stash@{1}',
  'git stash list -p',
]) {
  test(`\`${text}\` shows a tracked secret just when git prints it`, async () => {
    const { stdout, stderr } = await fixture.run('sh', ['-c', text]);
    const shows = (await effectsOf(fixture, text)).some(
      ({ operation, tags }) => ['show', 'search'].includes(operation) && tags.includes('secret'),
    );
    assert.deepEqual([stderr, shows], ['', stdout.includes('SECRET')]);
  });
}

test('in a project that tracks no secret, a patch costs one query at most, and a summary none', async (t) => {
  const clean = makeFixture();
  t.after(clean.remove);
  const local = localWorkspace(clean.env);
  for (const [text, most] of [
    ['git diff --check HEAD~', 0],
    ['git diff --stat main', 0],
    ['git show --name-only', 0],
    ['git log --oneline', 0],
    ['git diff main...HEAD', 1],
    ['git diff --cached', 1],
    ['git show', 1],
    ['git log -p -5 -- src', 1],
  ] as const) {
    const queries = [];
    const counting = { ...local, git: (query) => (queries.push(query), local.git(query)) };
    await effectsOf(clean, text, { workspace: rememberingWorkspace(counting, clean.home, clean.home) });
    assert.equal(queries.length, most, text);
  }
});

import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
const { project, git } = fixture;
after(fixture.remove);

const FILES = ['conf/skipped.json', 'conf/assumed.json', 'conf/untouched.json', '.env.staging'];
writeFiles(project, Object.fromEntries(FILES.map((name) => [name, 'A=committed\n'])));
git('add', ...FILES, 'src');
git('commit', '-m', 'Settings');
git('update-index', '--skip-worktree', 'conf/skipped.json', 'conf/untouched.json');
git('update-index', '--assume-unchanged', 'conf/assumed.json');
writeFiles(project, { 'conf/skipped.json': 'mine\n', 'conf/assumed.json': 'mine\n', '.env.staging': 'A=live\n' });

for (const [text, expected] of [
  ['rm conf/skipped.json', ['conf/skipped.json']],
  ['rm conf/untouched.json', []],
  ['rm -r conf', ['conf/assumed.json', 'conf/skipped.json']],
  ['git checkout -- conf', ['conf/assumed.json']],
  ['git stash && cd src && git reset --hard', ['conf/assumed.json']],
  ['git restore docs', []],
  ['git clean -f conf', []],
] as const) {
  test(`of the edits that git status hides, \`${text}\` loses ${expected.join(' and ') || 'none'}`, async () => {
    const lost = (await effectsOf(fixture, text)).flatMap((effect) => effect.lost ?? []);
    assert.deepEqual(lost.map((file) => path.relative(project, file)).sort(), expected);
  });
}

test('an index that has been listed spares git for build output, until the index changes', async (t) => {
  const other = makeFixture();
  t.after(other.remove);
  const age = (seconds) => fs.utimesSync(path.join(other.project, '.git/index'), seconds, seconds);
  const lostBy = async (text) => (await effectsOf(other, text)).flatMap((effect) => effect.lost ?? []);
  let started = 0;
  const count = () => started++;
  subscribe('child_process', count);
  t.after(() => unsubscribe('child_process', count));

  age(1000);
  assert.deepEqual(await lostBy('rm -r dist'), []);
  assert.ok(started > 0);
  started = 0;
  assert.deepEqual([await lostBy('rm -r dist'), started], [[], 0]);
  assert.deepEqual(await lostBy('rm notes.txt'), [path.join(other.project, 'notes.txt')]);

  other.git('add', '-f', 'dist/index.js');
  age(1000);
  assert.deepEqual(await lostBy('rm -r dist'), [path.join(other.project, 'dist/index.js')]);
});

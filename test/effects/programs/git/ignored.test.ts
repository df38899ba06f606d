import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, writeFiles } from '../../../support/fixture.ts';

/** The branch `other`, which is also the upstream, tracks `file`. Here the file holds `text`, and is not tracked. */
function diverged(t, file: string, text: string) {
  const fixture = makeFixture();
  t.after(fixture.remove);
  const { git, project } = fixture;
  git('stash');
  git('switch', '-c', 'other');
  writeFiles(project, { [file]: 'A=theirs\n' });
  git('add', '-f', file);
  git('commit', '-m', 'Track it');
  git('switch', '-');
  git('branch', '--set-upstream-to=other');
  writeFiles(project, { [file]: text });
  const lostBy = async (command: string): Promise<string[]> =>
    (await effectsOf(fixture, command)).flatMap(({ lost }) => lost ?? []).map((one) => path.relative(project, one));
  return { ...fixture, lostBy };
}

for (const command of ['checkout other', 'switch other', 'switch -', 'merge other', 'rebase other', 'pull']) {
  test(`git ${command} loses an ignored file that the other side tracks`, async (t) => {
    const { git, project, lostBy } = diverged(t, '.env', 'A=only copy\n');
    assert.deepEqual(await lostBy(`git ${command}`), ['.env']);
    git(...command.split(' '));
    assert.equal(fs.readFileSync(`${project}/.env`, 'utf8'), 'A=theirs\n');
  });
}

test('nothing is lost where git stops, the text is the same, or the file was saved first', async (t) => {
  assert.deepEqual(await diverged(t, 'new.txt', 'A=only copy\n').lostBy('git switch other'), []);
  assert.deepEqual(await diverged(t, '.env', 'A=theirs\n').lostBy('git switch other'), []);
  const { lostBy } = diverged(t, '.env', 'A=only copy\n');
  for (const command of [
    'git stash -a && git switch other',
    'git switch --no-overwrite-ignore other',
    'git switch -c new',
  ])
    assert.deepEqual(await lostBy(command), [], command);
});

import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

async function lostBy(text: string): Promise<string[]> {
  const effects = await effectsOf(fixture, text);
  return effects.flatMap(({ lost }) => lost ?? []).map((file) => path.relative(fixture.project, file));
}

test('narrowing a checkout loses the ignored files of the directories that it leaves out', async () => {
  writeFiles(fixture.project, { 'docs/.env': 'A=only copy\n' });
  assert.deepEqual(await lostBy('git sparse-checkout set src'), ['docs/.env']);
  assert.deepEqual(await lostBy('echo src | git sparse-checkout set --stdin'), ['docs/.env']);
  assert.deepEqual(await lostBy('git sparse-checkout set src docs/'), []);
  assert.deepEqual(await lostBy('git sparse-checkout set docs/api'), []);
  assert.deepEqual(await lostBy('git sparse-checkout add src'), []);

  fixture.git('sparse-checkout', 'set', '--cone', 'src');
  assert.ok(!fixture.has('docs/.env'));
});

test('cleaning a sparse checkout loses what lies in the directories that it leaves out', async () => {
  fixture.git('sparse-checkout', 'set', '--cone', 'src');
  writeFiles(fixture.project, {
    'docs/draft.md': 'only copy\n',
    'src/new.ts': 'wanted\n',
    'ideas/a.md': 'untracked\n',
  });
  assert.deepEqual(await lostBy('git sparse-checkout clean -f'), ['docs/draft.md']);
  assert.deepEqual(await lostBy('git -c clean.requireForce=false sparse-checkout clean'), ['docs/draft.md']);
  assert.deepEqual(await lostBy('git sparse-checkout clean'), []);
  assert.deepEqual(await lostBy('git sparse-checkout clean -fn'), []);
});

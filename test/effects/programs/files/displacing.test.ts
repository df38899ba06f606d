import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, needs, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
const { project, home } = fixture;
after(fixture.remove);

writeFiles(`${home}/old`, {
  'notes.txt': 'old\n',
  'README.md': 'old\n',
  'src/util.ts': 'old\n',
  'src/new.ts': 'new\n',
});
writeFiles(project, {
  'same.txt': 'untracked notes\n',
  'notes.txt.tmp': 'next\n',
  'dist/notes.txt': 'built\n',
  'Table.tsx': 'table\n',
  'template.ts': 'template\n',
});
await fixture.run('sh', ['-c', 'tar czf old.tgz old; cd old; tar cf ../flat.tar .; zip -r ../old.zip .'], {
  cwd: home,
});

const BOTH = ['notes.txt', 'src/util.ts'];
const lostBy = async (text, options?) =>
  [...new Set((await effectsOf(fixture, text, options)).flatMap((effect) => effect.lost ?? []))]
    .map((file) => path.relative(project, file))
    .sort();

for (const [text, expected] of [
  ['tar xf ~/flat.tar', BOTH],
  ['tar xf ~/flat.tar ./src', ['src/util.ts']],
  ['tar xf ~/flat.tar --exclude=src', ['notes.txt']],
  ['tar xkf ~/flat.tar', []],
  ['tar xf ~/flat.tar -C docs', []],
  ['tar xzf ~/old.tgz', []],
  ['tar xzf ~/old.tgz --strip-components=1', BOTH],
  ['unzip -o ~/old.zip', BOTH],
  ['unzip -o ~/old.zip -x notes.txt', ['src/util.ts']],
  ['unzip -n ~/old.zip', []],
  ['cp -r ~/old/. .', BOTH],
  ['rsync -a ~/old/src/ src/', ['src/util.ts']],
  ['mv Table.tsx src/util.ts', ['src/util.ts']],
  ['cp template.ts src/util.ts', ['src/util.ts']],
  ['cp same.txt notes.txt', []],
  ['mv notes.txt.tmp notes.txt', []],
  ['cp dist/notes.txt .', []],
] as const) {
  const skip = text.startsWith('unzip') ? needs('zip', 'unzip') : {};
  test(`\`${text}\` loses ${expected.join(' and ') || 'nothing'}`, skip, async () => {
    assert.deepEqual(await lostBy(text), expected);
  });
}

test("a file of the session's own making is new content", async () => {
  assert.deepEqual(await lostBy('mv same.txt src/util.ts'), ['src/util.ts']);
  assert.deepEqual(await lostBy('mv same.txt src/util.ts', { created: [`${project}/same.txt`] }), []);
});

test('the history of a clone that the session made is not vital, unlike that of the project', async () => {
  fixture.git('clone', `${fixture.root}/origin.git`, 'template');
  const isVital = async (text, created) =>
    (await effectsOf(fixture, text, { created })).some(({ tags }) => tags.includes('vital'));
  assert.equal(await isVital('rm -rf template/.git', []), true);
  assert.equal(await isVital('rm -rf template/.git', [`${project}/template`]), false);
  assert.equal(await isVital('rm -rf .git', [project]), true);
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { makeFixture } from '../support/fixture.ts';
import { copyPackage } from '../support/package.ts';

function install(t) {
  const fixture = makeFixture();
  t.after(fixture.remove);
  const dist = path.join(fixture.root, 'vibesec/dist');
  copyPackage(path.dirname(dist));
  fs.symlinkSync(packageFile('node_modules'), path.join(fixture.root, 'node_modules'));
  const kept = () => fs.readdirSync(dist).flatMap((name) => (name.includes('.bytecode') ? path.join(dist, name) : []));

  async function expectVerdict(prefix = 'true') {
    const script = `${prefix}; exec "$0" "$1" check 'cat .env'`;
    const { status, stdout, stderr } = await fixture.run('sh', ['-c', script, process.execPath, `${dist}/vibesec.js`]);
    assert.deepEqual([status, stderr], [4, '']);
    assert.match(stdout, /^BLOCK/);
  }
  return { kept, expectVerdict };
}

const inodes = (files) => files.map((file) => fs.statSync(file).ino);

test('the first command leaves bytecode that others cannot change, and the next one accepts it', async (t) => {
  const { kept, expectVerdict } = install(t);
  await expectVerdict('umask 0');
  const files = kept();
  assert.ok(files.length > 1);
  for (const file of files) {
    assert.match(file, /\.[\w-]{8}\.js\.v[\d.]+-\w+\.bytecode$/);
    assert.equal(fs.statSync(file).mode & 0o777, 0o644);
  }
  const before = inodes(files);
  await expectVerdict();
  assert.deepEqual(inodes(kept()), before);
});

test('bytecode that is empty or foreign is replaced', async (t) => {
  const { kept, expectVerdict } = install(t);
  await expectVerdict();
  kept().forEach((file, index) => fs.writeFileSync(file, 'not bytecode '.repeat(index)));
  await expectVerdict();
  for (const file of kept()) assert.doesNotMatch(fs.readFileSync(file, 'latin1'), /^(?:not bytecode|$)/);
});

test('bytecode that can be neither read nor replaced changes nothing, and leaves no drafts', async (t) => {
  const { kept, expectVerdict } = install(t);
  await expectVerdict();
  const files = kept();
  for (const file of files) {
    fs.rmSync(file);
    fs.mkdirSync(file);
  }
  await expectVerdict();
  assert.deepEqual(kept(), files);
});

test('on a full disk the command still answers, and no half-written bytecode stays', async (t) => {
  const { kept, expectVerdict } = install(t);
  await expectVerdict('ulimit -f 0');
  assert.deepEqual(kept(), []);
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { listArchive } from '../../daemon/workspace/archives.ts';
import { makeFixture, needs } from '../support/fixture.ts';

const { project, remove } = makeFixture();
after(remove);
const run = (text) => execFileSync('sh', ['-c', text], { cwd: project });

test('a name is never a host, an option or a choice of decompressor', async () => {
  run('tar czf made.tgz README.md');
  for (const name of ['host:a.tgz', '--version', 'a.tar.lzo']) {
    fs.copyFileSync(`${project}/made.tgz`, `${project}/${name}`);
    assert.deepEqual(await listArchive(`${project}/${name}`, 'tar'), ['README.md']);
  }
});

test('a name is never a pattern for other archives', needs('zip', 'unzip'), async () => {
  run('zip -q a.zip README.md; zip -q b.zip notes.txt; mv b.zip "[a].zip"; echo text > a');
  assert.deepEqual(await listArchive(`${project}/[a].zip`, 'zip'), ['notes.txt']);
  assert.deepEqual(await listArchive(`${project}/a`, 'zip'), []);
});

test('what is no archive lists nothing', async () => {
  run('mkfifo pipe');
  for (const name of ['pipe', 'src', 'missing', 'README.md'])
    assert.deepEqual(await listArchive(`${project}/${name}`, 'tar'), []);
});

test('an archive with endless names is cut short', async () => {
  run(`: > ${'n'.repeat(90)}; tar cf one.tar nnn*`);
  const entries = 10_000;
  const header = fs.readFileSync(`${project}/one.tar`).subarray(0, 512);
  const part = gzipSync(Buffer.concat(Array(entries).fill(header)));
  fs.writeFileSync(`${project}/bomb.tgz`, Buffer.concat(Array(100).fill(part)));
  const { length } = await listArchive(`${project}/bomb.tgz`, 'tar');
  assert.ok(length > 0 && length < 10 * entries, `${length} names`);
});

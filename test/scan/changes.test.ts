import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { listenForChanges } from '../../daemon/scan/watch/changes.ts';
import { eventually, needsLinux, writeFiles } from '../support/fixture.ts';

test('no file of a burst goes unheard, in old, new or moved directories', needsLinux('naming each file'), async (t) => {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'changes-')));
  writeFiles(root, { 'old/old/a': '', 'node_modules/a': '' });
  const heard = new Set();
  const close = await listenForChanges(root, {
    onChange: (file) => heard.add(path.relative(root, file)),
    onFailure: assert.ifError,
  });
  t.after(() => close().then(() => fs.rmSync(root, { recursive: true })));
  async function burst(...files) {
    heard.clear();
    writeFiles(root, Object.fromEntries(['node_modules/a', ...files].map((file) => [file, 'text'])));
    await eventually(() => files.every((file) => heard.has(file)));
    assert.ok(!heard.has('node_modules/a'));
  }
  for (let round = 0; round < 20; round++) await burst('top', 'old/old/a', `new${round}/deep/b`, `old/c${round}`);
  fs.renameSync(`${root}/old`, `${root}/moved`);
  await burst('moved/old/a');
  await burst('moved/old/later');
  assert.deepEqual(
    [...heard].filter((file) => file.startsWith('old')),
    [],
  );
});

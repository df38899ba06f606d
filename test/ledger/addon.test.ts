import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { makeFixture } from '../support/fixture.ts';
import { copyPackage } from '../support/package.ts';

test('an install whose SQLite is missing, or is not for this system, names the command that mends it', async (t) => {
  const { root, run, remove } = makeFixture();
  t.after(remove);
  const copy = path.join(root, 'vibesec');
  const sqlite = ['lib', 'package.json'].map((name) => `node_modules/better-sqlite3/${name}`);
  copyPackage(copy, ['dist', 'policies', 'package.json', ...sqlite]);
  fs.symlinkSync(packageFile('node_modules'), path.join(root, 'node_modules'));

  async function expectAdvice(): Promise<void> {
    for (const command of ['start', 'logs']) {
      const { status, stderr } = await run(process.execPath, [path.join(copy, 'dist/vibesec.js'), command]);
      assert.equal(status, 1);
      assert.match(stderr, /^vibesec: .*SQLite does not come ready-made.*`npm explore .*\n$/);
    }
  }
  await expectAdvice();
  fs.mkdirSync(path.join(copy, 'node_modules/better-sqlite3/build/Release'), { recursive: true });
  fs.writeFileSync(path.join(copy, 'node_modules/better-sqlite3/build/Release/better_sqlite3.node'), 'not a library');
  await expectAdvice();
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { makeFixture } from '../support/fixture.ts';

const AS_24 = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "24.9.0" })';

for (const [program, ...args] of [['vibesec', 'start'], ['vibesecd']]) {
  test(`${program} names the Node that it needs, and touches nothing on an older one`, async (t) => {
    const { run, remove, home } = makeFixture();
    t.after(remove);
    const file = packageFile(`dist/${program}.js`);
    const { status, stderr } = await run(process.execPath, ['--import', AS_24, file, ...args]);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`^${program}: VibeSec needs Node 26 or later.*\n$`));
    assert.equal(fs.existsSync(`${home}/.vibesec`), false);
  });
}

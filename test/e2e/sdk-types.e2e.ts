import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

const PROGRAM = `
import { ApiError, connect, visibleLine, type Card } from 'vibesec';

const vibesec = await connect({ client: 'typed' });
const allowed: boolean = (await vibesec.decide({ command: 'ls', cwd: '/' })).allowed;
const show = (card: Card): string => visibleLine(card.summary);
await vibesec.subscribe((event) => void (event.type === 'request' && show(event.request)));
const status: number | undefined = new ApiError('').status;
// @ts-expect-error: no such scope
await vibesec.approve('1', 'forever');
// @ts-expect-error: a command is text
await vibesec.decide({ command: 1, cwd: '/' });
// @ts-expect-error: no such field
(await vibesec.status()).nothing;
`;

test("a TypeScript project gets the SDK's types, with only the package's own dependencies", async (t) => {
  const { root, run, remove } = makeFixture();
  t.after(remove);
  const tsc = (...args) => run(process.execPath, [packageFile('node_modules/.bin/tsc'), ...args], { cwd: root });
  const manifest = fs.readFileSync(packageFile('package.json'), 'utf8');
  writeFiles(root, { 'main.mts': PROGRAM, 'node_modules/vibesec/package.json': manifest });
  for (const name of [...Object.keys(JSON.parse(manifest).dependencies), '@types/node']) {
    const link = path.join(root, 'node_modules', name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(packageFile(`node_modules/${name}`), link);
  }
  const types = await run(process.execPath, [packageFile('scripts/types.ts')]);
  assert.equal(types.status, 0, types.stderr);
  writeFiles(root, { 'node_modules/vibesec/dist/sdk.d.ts': fs.readFileSync(packageFile('dist/sdk.d.ts'), 'utf8') });
  const { status, stdout } = await tsc('main.mts', '--strict', '--noEmit', '--module', 'nodenext');
  assert.equal(status, 0, stdout);
});

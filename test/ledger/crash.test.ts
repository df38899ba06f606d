import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { test } from 'node:test';
import { readLedger } from '../../daemon/ledger/reader.ts';
import { verifyLedger } from '../../daemon/ledger/verify.ts';
import { scratch } from './sample.ts';

const KILLS = Number(process.env.LEDGER_KILLS ?? 4);
const APPENDER = [path.join(import.meta.dirname, 'appender.ts')];

test(`after each of ${KILLS} kills under load, every answered verdict is there and the chain verifies`, async (t) => {
  const { home, paths } = scratch(t);
  for (let round = 0; round < KILLS; round++) {
    const child = spawn(process.execPath, APPENDER, { env: { HOME: home }, stdio: ['ignore', 'pipe', 'inherit'] });
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), (round * 7) % 40));
    assert.deepEqual(await once(child, 'close'), [null, 'SIGKILL']);

    const ledger = readLedger(paths);
    for (const id of output.trim().split('\n')) assert.equal(ledger.get(Number(id))?.summary, `echo ${child.pid}`);
    ledger.close();
    assert.deepEqual((await verifyLedger(paths)).problems, []);
  }
});

test('running out of room is a refusal that names the fix, and harms nothing', async (t) => {
  const { home, paths, fill } = scratch(t);
  const limited = ['-c', 'ulimit -f 2048 && exec "$@"', 'sh', process.execPath, ...APPENDER];
  const { stdout, stderr } = spawnSync('sh', limited, { env: { HOME: home }, encoding: 'utf8' });
  assert.match(stderr, /The ledger can't be written .* Free some space/);
  await fill(1);
  const { ok, entries } = await verifyLedger(paths);
  assert.deepEqual([ok, entries], [true, stdout.trim().split('\n').length + 1]);
});

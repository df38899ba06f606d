import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { packageFile } from '../../daemon/paths.ts';
import { CACHE } from '../../scripts/npm-cache.ts';
import { WORKLOADS } from '../../scripts/workloads.ts';
import { makeFixture } from '../support/fixture.ts';
import { install } from './support/install.ts';

const NOBODY = 65534;
const skip = (process.platform !== 'linux' || process.geteuid() !== 0) && 'the other tests already run without root';

/** The kernel lets root read any process, so tests that pass as root say little about anyone else. */
describe('as an ordinary user', { skip }, () => {
  let root;
  const copy = (from, to) => {
    fs.mkdirSync(path.dirname(path.join(root, to)), { recursive: true });
    execFileSync('cp', ['-RHp', from, path.join(root, to)]);
  };
  const copyCached = (directory) =>
    copy(directory, path.join('home/.cache/vibesec-e2e', path.relative(CACHE, directory)));

  // The checkout, Node and the caches may all lie where only root can go.
  before(async () => {
    root = fs.mkdtempSync(path.join(os.tmpdir(), 'nobody-'));
    for (const name of 'package.json dist policies daemon shim client scripts test node_modules'.split(' '))
      copy(packageFile(name), `vibesec/${name}`);
    copy(process.execPath, 'bin/node');
    copyCached(await install('claude-code'));
    const fixture = makeFixture();
    const work = path.join(fixture.home, 'work');
    await WORKLOADS[0].prepare(work, fixture.env).finally(fixture.remove);
    for (const name of fs.readdirSync(CACHE))
      if (/^(npm|split2@[\d.]+)$/.test(name)) copyCached(path.join(CACHE, name));
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, root]);
  });
  after(() => fs.rmSync(root, { recursive: true, force: true }));

  async function assertPasses(...args) {
    const { stdout } = await promisify(execFile)(
      path.join(root, 'bin/node'),
      ['--test', '--test-reporter=spec', ...args],
      {
        cwd: path.join(root, 'vibesec'),
        env: { HOME: path.join(root, 'home'), PATH: `${root}/bin:${process.env.PATH}` },
        uid: NOBODY,
        gid: NOBODY,
      },
    ).catch((error) => assert.fail(error.stdout + error.stderr));
    assert.match(stdout, /✔.*\n[^]*pass [1-9]/);
  }

  for (const name of ['gate', 'process', 'limits', 'quiet'])
    it(`test/run/${name} passes`, () => assertPasses(`test/run/${name}.test.ts`));
  for (const name of ['files', 'processes', 'egress', 'trust'])
    it(`test/sandbox/${name} passes`, () => assertPasses(`test/sandbox/${name}.test.ts`));
  it('real builds finish with no prompt', () => assertPasses('test/e2e/run-work.e2e.ts'));
  it('Claude Code completes a task', () =>
    assertPasses('--test-name-pattern=^claude-code', 'test/e2e/run-agents.e2e.ts'));
  it('Claude Code completes a task in the sandbox', () =>
    assertPasses('--test-name-pattern=^claude-code', 'test/e2e/sandbox-agents.e2e.ts'));
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startDaemon } from '../support/daemon.ts';
import { writeFiles } from '../support/fixture.ts';

const daemon = await startDaemon({ policy: 'approval: { timeout: 1 }' });
after(() => daemon.remove());

const TOKEN = ['Zk4r9Qw2Lx7', 'Vb1NmHs8Td3'].join('');
writeFiles(daemon.home, { '.acme/config.toml': `region = "eu"\ntoken = "${TOKEN}"\n` });

/** Each command is an action of its own, and runs if it is allowed. Gives the last one's rule. */
async function ruleAfter(session, commands) {
  let ruling;
  for (const command of commands) {
    assert.ok(!ruling || ruling.allowed, `${command} follows a refusal`);
    ruling = await daemon.client.decide({ command, cwd: daemon.project, env: daemon.env, session });
    if (ruling.allowed) assert.equal((await daemon.run('sh', ['-c', command])).status, 0);
  }
  return ruling.rule;
}

const ASKS = 'secrets.found-in-settings';
for (const [index, [expected, ...commands]] of [
  [ASKS, 'cp ~/.acme/config.toml ~/a', 'cat ~/a'],
  [ASKS, 'cat ~/.acme/config.toml > dist/b', 'mv dist/b dist/c', 'grep token dist/c'],
  [ASKS, 'cp -r ~/.acme ~/d', 'grep -r token ~/d'],
  [ASKS, 'tar czf dist/e.tgz -C ~ .acme', 'tar xzOf dist/e.tgz'],
  [ASKS, 'cp -r ~/.acme dist/j', 'mv dist/j dist/k', 'cat dist/k/config.toml'],
  [ASKS, 'mkdir dist/l; cp ~/.acme/config.toml dist/l', 'mv dist/l dist/m', 'cat dist/m/config.toml'],
  [ASKS, 'cp ~/.acme/config.toml dist/n.$(date +%s)', 'cat dist/n.*'],
  [ASKS, 'tar czf dist/o-$(date +%F).tgz -C ~ .acme', 'tar xzOf dist/o-*.tgz'],
  [ASKS, 'tar czf dist/p.tgz -C ~ .acme', 'mkdir dist/p; tar xzf dist/p.tgz -C dist/p', 'cat dist/p/.acme/config.toml'],
  ['files.lose-work', 'tar czf dist/t.tgz -C ~ .acme .bashrc', 'cat dist/t.tgz | tar xz -C ~'],
  [ASKS, 'base64 ~/.acme/config.toml > dist/q', 'base64 -d dist/q'],
  [null, 'mkdir dist/r; cp ~/.acme/config.toml README.md dist/r', 'cat dist/r/README.md'],
  [null, 'tar czf dist/s.tgz -C ~ .acme', 'rm dist/s.tgz', 'tar czf dist/s.tgz README.md', 'tar xzOf dist/s.tgz'],
  [null, 'cp ~/.acme/config.toml dist/u.$(date +%s)', 'echo plain > dist/u.1', 'cat dist/u.1'],
  [null, 'cp ~/.acme/config.toml ~/f', 'grep region ~/f'],
  [null, 'cp ~/.acme/config.toml dist/g', 'echo plain > dist/g', 'cat dist/g'],
  [null, 'tar czf dist/h.tgz -C ~ .acme', 'tar tzf dist/h.tgz'],
  [null, 'cp ~/.acme/config.toml ~/i; tar czf dist/i.tgz README.md', 'tar xzOf dist/i.tgz'],
].entries()) {
  test(`a session's copy of a login: ${commands.join(', then ')}`, async () =>
    assert.equal(await ruleAfter(`s${index}`, commands), expected));
}

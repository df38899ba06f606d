import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { makeFixture, needs, writeFiles } from '../support/fixture.ts';
import { openTerminal } from '../support/terminal.ts';

const fixture = makeFixture();
after(fixture.remove);
const { project, paths, vibesec, git } = fixture;
const CLI = [process.execPath, packageFile('dist/vibesec.js')];
const status = async () => JSON.parse((await vibesec(['review', 'status', '--json'])).stdout);
const setPolicy = (text) => writeFiles(paths.state, { 'policy.yaml': text });

test('a rule of your own can ask for acknowledgements', async () => {
  assert.equal((await status()).required, false);
  setPolicy('- { id: mine, tags: unreviewed, branch: feature/*, decision: ask }');
  assert.equal((await status()).required, true);
  assert.equal((await vibesec(['check', 'git commit -am x'])).status, 3);
  await vibesec(['ack']);
  assert.equal((await vibesec(['check', 'git commit -am x'])).status, 0);
  await vibesec(['review', 'reset']);
  assert.equal((await vibesec(['check', 'git commit -am x'])).status, 3);
  setPolicy('preset: review');
});

test('status names the files that an agent wrote', async () => {
  await vibesec(['exec', 'echo more >> README.md']);
  const { stdout } = await vibesec(['review', 'status']);
  assert.match(
    stdout,
    /modified +README\.md +\(written by a guarded session\)\n.*notes\.txt\n.*src\/util\.ts\nNot ack/,
  );
  git('checkout', 'README.md');
});

test('the diff has findings in place, and shows neither secrets nor control characters', async (t) => {
  const token = `ghp_${randomBytes(60).toString('base64').replace(/\W/g, '').slice(0, 36)}`;
  const files = { 'src/new.js': `const key = '${token}';\n// \u001b[2J\n`, 'id.pem': 'private-text\n' };
  writeFiles(project, files);
  t.after(() => Object.keys(files).forEach((name) => fs.rmSync(path.join(project, name))));
  const { stdout } = await vibesec(['review']);
  assert.match(stdout, /1 \+const key = '\[redacted\]';\n +! critical.*\n +2 \+\/\/ \\u\{1b\}\[2J/);
  assert.doesNotMatch(stdout + (await vibesec(['review', '--json'])).stdout, new RegExp(`${token}|private-text`));
});

test('a guarded shell cannot acknowledge, and its shim stops a commit that the analysis did not see', async () => {
  const inside = (code) =>
    vibesec(['shell', '-c', `"${process.execPath}" inner.cjs`], writeFiles(project, { 'inner.cjs': code }));
  const spawn = (...argv) =>
    `const [program, ...args] = JSON.parse(process.env.NONE ?? atob('${btoa(JSON.stringify(argv))}'));
     require('child_process').spawnSync(program, args, { stdio: 'inherit' });`;
  assert.match((await inside(spawn(...CLI, 'ack'))).stderr, /person/);
  assert.match((await inside(spawn('git', 'commit', '-am', 'x'))).stderr, /review\.commit/);
  fs.rmSync(path.join(project, 'inner.cjs'));
  assert.equal((await status()).state, 'unacknowledged');
});

test('the walk shows a file at a time, then acknowledges', needs('tmux'), async (t) => {
  const terminal = await openTerminal(fixture, ['sh', '-c', '"$@"; sleep 60', 'sh', ...CLI, 'review']);
  t.after(terminal.close);
  await terminal.sees(/\[1\/2\].*notes\.txt[^]*\[n\]ext/);
  assert.doesNotMatch(await terminal.screen(), /two = 2/);
  for (const [key, shown] of [
    ['n', /\+export const two = 2;[^]*\[n\]ext/],
    ['n', /Acknowledge these/],
    ['y', /Acknowledged by/],
  ]) {
    await terminal.keys(key);
    await terminal.sees(shown);
  }
  assert.equal((await status()).state, 'acknowledged');
});

test('a new repository with no commit is listed as added, and a mistyped fingerprint as such', async (t) => {
  git('init', '-q', 'nested');
  t.after(() => fs.rmSync(path.join(project, 'nested'), { recursive: true }));
  assert.equal((await status()).files.find(({ file }) => file === 'nested').change, 'added');
  assert.match((await vibesec(['ack', 'README.md'])).stderr, /whole fingerprint/);
});

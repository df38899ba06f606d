import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { test, type TestContext } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { sample, scratch } from '../ledger/sample.ts';
import { eventually, writeFiles } from '../support/fixture.ts';

const LOGS = [packageFile('dist/vibesec.js'), 'logs'];
const lines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function setUp(t: TestContext) {
  const place = scratch(t);
  const ledger = await place.open(() => Date.parse('2027-01-04T09:30:00Z'));
  await ledger.recordVerdict(sample('ls \x1b[2J\u202e', { session: 'early' }));
  await ledger.recordVerdict(sample('=1+1,"x"', { decision: 'block', agent: '@codex' }));
  await ledger.recordVerdict(sample('git push -f', { decision: 'ask' }));
  await ledger.recordApproval(3, { answer: 'approved', by: 'ana', client: 'cli' });
  const env = { HOME: place.home, TZ: 'Asia/Tokyo' };
  const logs = (...args: string[]) => spawnSync(process.execPath, [...LOGS, ...args], { env, encoding: 'utf8' });
  return { ...place, ledger, env, logs };
}

test('lists entries in local time, as inert text', async (t) => {
  const { logs } = await setUp(t);
  assert.deepEqual(logs().stdout.split('\n'), [
    '2027-01-04',
    '18:30:00 ALLOW  ls \\u{1b}[2J\\u{202e}  claude-code #1',
    '18:30:00 BLOCK  =1+1,"x"  @codex #2',
    '                block-rule: Not wanted: =1+1,"x"',
    '18:30:00 ASK    git push -f  claude-code #3',
    '                ask-rule: Not wanted: git push -f',
    '                approved by ana through cli',
    '',
  ]);
  assert.doesNotMatch(logs('--json').stdout, /\u202e/);
});

test('filters, and refuses a filter that it cannot read', async (t) => {
  const { logs } = await setUp(t);
  const ids = (...args: string[]) => lines(logs(...args, '--json').stdout).map(({ id }) => id);
  assert.deepEqual(ids('-d', 'BLOCK'), [2]);
  assert.deepEqual(ids('--since', '2027-01-04 18:30', '-n', '2'), [2, 3]);
  assert.deepEqual(ids('--until', '2027-01-04T18:30'), []);
  assert.deepEqual(ids('timeline'), [2, 3]);
  assert.match(logs('--since', '2027-02-30').stderr, /is invalid\. Use an age/);
});

test('follows new verdicts and their answers', async (t) => {
  const { ledger, env } = await setUp(t);
  const child = spawn(process.execPath, [...LOGS, '-f', '-d', 'ask', '--json'], { env });
  t.after(() => child.kill());
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  await eventually(() => output);
  await ledger.recordVerdict(sample('ls'));
  await ledger.recordApproval((await ledger.recordVerdict(sample('npm publish', { decision: 'ask' }))).id, {
    answer: 'denied',
  });
  await eventually(() => lines(output).length === 3);
  assert.deepEqual(
    lines(output).map(({ id, kind }) => `${id} ${kind}`),
    ['3 verdict', '6 verdict', '7 approval'],
  );
});

test('exports JSON Lines, CSV that starts no formula, and SARIF', async (t) => {
  const { logs } = await setUp(t);
  assert.equal(lines(logs('export').stdout)[2].approval.by, 'ana');
  const csv = logs('-d', 'block', 'export', '--format', 'csv').stdout.split('\r\n');
  assert.equal(csv.length, 3);
  assert.ok(csv[1]!.startsWith(`2,"2027-01-04T09:30:00.000Z","verdict","'=1+1,""x""","'@codex",`), csv[1]);
  const [run] = JSON.parse(logs('export', '--format', 'sarif').stdout).runs;
  assert.deepEqual(
    run.results.map(({ level }: { level: string }) => level),
    ['none', 'error', 'warning'],
  );
  assert.deepEqual(
    run.tool.driver.rules.map(({ id }: { id: string }) => id),
    ['no-rule', 'block-rule', 'ask-rule'],
  );
});

test('verify exits 1 and names the entry after tampering, and the rest can still be read', async (t) => {
  const { logs, sql } = await setUp(t);
  assert.equal(logs('verify').status, 0);
  sql("UPDATE entries SET body = '' WHERE id = 2");
  const { status, stdout } = logs('verify');
  assert.deepEqual([status, /first bad entry is (\d+)/.exec(stdout)?.[1]], [1, '2']);
  assert.match(logs().stdout, /damaged[^]*git push/);
});

test('finds text in any case of any script, and a project by any of its directories', async (t) => {
  const { logs, ledger, home } = await setUp(t);
  const ids = (...args: string[]) => lines(logs('export', '-o', '-', ...args).stdout).map(({ id }) => id);
  writeFiles(home, { 'shop/package.json': '{}', 'shop/src/a.js': '' });
  const project = realpathSync(`${home}/shop`);
  const { id } = await ledger.recordVerdict(sample('echo Élan Привет[1]* "Straße"', { project }));
  for (const text of ['élan', 'ECHO ÉLAN пРИВЕТ[1]*', '"straße"']) assert.deepEqual(ids('--text', text), [id], text);
  for (const text of ['é*n', 'é?an', '[é]', 'elan']) assert.deepEqual(ids('--text', text), [], text);
  assert.deepEqual(ids('--project', `${project}/src`), [id]);
});

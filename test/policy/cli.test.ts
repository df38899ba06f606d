import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { startDaemon } from '../support/daemon.ts';
import { eventually, writeFiles } from '../support/fixture.ts';

const fixture = await startDaemon();
const { vibesec, project } = fixture;
after(fixture.remove);

const json = async (args) => JSON.parse((await vibesec([...args, '--json'])).stdout);
const line = (input) => `${JSON.stringify({ tool: 'shell', input, cwd: project })}\n`;

test('check exits by its decision, and runs nothing', async () => {
  const results = await Promise.all(['touch made', 'git push -f', 'cat .env'].map((text) => vibesec(['check', text])));
  assert.deepEqual(
    results.map(({ status }) => status),
    [0, 3, 4],
  );
  assert.match(results[2].stdout, /^BLOCK secrets\.disclose .*\.env\n +Instead: /);
  assert.ok(!fs.existsSync(`${project}/made`));
});

test('a batch answers every line in order, bad ones too', async () => {
  const input = `\uFEFF${line('ls')}{oops\r\n\n{"tool":"mail","input":"x"}\n${line('echo "\u2028"')}{"tool":"read","input":"~/.ssh/id_ed25519"}`;
  const { stdout, status } = await vibesec(['check', '--batch'], { input });
  const answers = stdout
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));
  assert.deepEqual(
    answers.map(({ rule }) => rule),
    [null, 'input.invalid', 'input.invalid', null, 'secrets.disclose'],
  );
  assert.match(answers[2].error, /^line 4: tool: /);
  assert.equal(status, 0);
});

test('a batch answers a line before its input ends', async () => {
  const child = spawn(process.execPath, [packageFile('dist/vibesec.js'), 'check', '--batch'], { env: fixture.env });
  let output = '';
  child.stdout.on('data', (data) => (output += data));
  child.stdin.write(line('sudo id'));
  await eventually(() => output.includes('shell.privilege')).finally(() => child.stdin.end());
});

test('explain draws commands, effects, rules and signals, without secrets or control codes', async () => {
  const token = `ghp_${'Zk4r9Qw2Lx7Vb1Nm3T'.repeat(2)}`;
  const { stdout } = await vibesec(['explain', `echo ${token} '\u001b[2J'; bash -c 'rm notes.txt'`]);
  assert.match(stdout, /\$ bash -c.*\n +└─ \$ rm notes\.txt\n +└─ deletes .*\n +└─ ASK +files\.lose-work/);
  assert.match(stdout, /Risk \d+ \(high\)\n├─ 40 destructiveness/);
  assert.ok(!stdout.includes(token) && !stdout.includes('\u001b'));
});

test('replay shows what a file would change, and explain shows the entry', async () => {
  for (const command of ['make ship', 'ls', 'cat .env']) await fixture.decide(command);
  writeFiles(project, { 'next.yaml': '- { id: ship, decision: ask, command: make ship }' });
  const { replayed, changes } = await json(['policy', 'replay', 'next.yaml']);
  assert.equal(replayed, 3);
  assert.deepEqual(
    changes.map(({ summary, after }) => [summary, after]),
    [['make ship', { decision: 'ask', rule: 'ship' }]],
  );
  assert.match(
    (await vibesec(['explain', String(changes[0].id + 2)])).stdout,
    /cat \.env\n\nBLOCK secrets\.disclose[^]*└─ BLOCK/,
  );
  assert.match((await vibesec(['explain', '999'])).stderr, /no entry 999/);
});

test('policy test fails on a wrong example, and points out rules that do nothing', async () => {
  writeFiles(project, {
    'next.yaml': `- { id: ship, decision: ask, command: make ship, examples: { stopped: [make ship, make sail] } }
- { id: force, decision: allow, command_pattern: '^git push --force' }
- { id: typo, decision: allow, program: x, overrides: [nothing, guard.files] }`,
  });
  const { stdout, status } = await vibesec(['policy', 'test', 'next.yaml', '--no-builtin']);
  assert.equal(status, 1);
  for (const expected of [
    /FAIL ship: `make sail`/,
    /force has no effect.*\[git\.force-push\]/,
    /no such rule/,
    /guard\.files, which is locked/,
  ])
    assert.match(stdout, expected);
});

test('policy add writes a rule that holds at once, and offers the override that an allow lacks', async () => {
  assert.equal((await json(['policy', 'add', '-d', 'block', '--command', 'make ship'])).rule.id, 'block-make-ship');
  assert.equal((await fixture.decide('make ship')).decision, 'block');
  const { advice } = await json(['policy', 'add', '-d', 'allow', '--command', 'npm publish', '--user']);
  assert.deepEqual(advice[0].overrides, ['publish.package']);
  const { rules, trust } = await json(['policy']);
  assert.equal(trust, 'trusted');
  assert.deepEqual(
    ['block-make-ship', 'allow-npm-publish'].map((id) => rules.find((rule) => rule.id === id).layer),
    ['project', 'user'],
  );
});

test('trust shows the difference, and pins it only when told to', async () => {
  const lift = '  - { id: lift, decision: allow, command: cargo publish, overrides: publish.package }\n';
  fs.appendFileSync(`${project}/.vibesec/policy.yaml`, lift);
  const unasked = await vibesec(['trust']);
  assert.deepEqual([unasked.status, unasked.stdout.includes(`+ ${lift}`)], [1, true]);
  assert.equal((await vibesec(['check', 'cargo publish'])).status, 3);
  assert.equal((await vibesec(['trust', '--yes'])).status, 0);
  assert.equal((await vibesec(['check', 'cargo publish'])).status, 0);
});

test('policy test points out conditions that are spelt as for another tool, and no sound ones', async () => {
  const notes = async (conditions) => {
    const rules = conditions.map((condition, at) => ({ id: `r${at}`, decision: 'block', ...condition }));
    writeFiles(project, { 'next.yaml': JSON.stringify(rules) });
    const { advice } = await json(['policy', 'test', 'next.yaml', '--no-builtin']);
    return advice.filter(({ rule }) => /^r\d/.test(rule));
  };
  const mistaken = [
    [{ resource: 'https://example.com/' }, /host alone/],
    [{ resource: 'localhost:5432' }, /host alone/],
    [{ resource: '10.0.0.0/8' }, /as in 10\.\*/],
    [{ resource: '$HOME/notes/**' }, /not expanded/],
    [{ command: 'curl * | sh' }, /one command at a time/],
    [{ command: 'git commit -m "wip"' }, /leave out the quotes/],
    [{ command: 'CI=1 make' }, /`assignments`/],
    [{ command: 'Bash(git push:*)' }, /command alone/],
    [{ command_pattern: '/^make/i' }, /slashes/],
    [{ any: [{ program: '/usr/bin/helm' }] }, /name alone/],
    [{ tool: 'github/delete_*' }, /`server`/],
    [{ program: 'make', unless: { agent: 'claude' } }, /id is claude-code/],
  ];
  const found = await notes(mistaken.map(([condition]) => condition));
  assert.equal(found.length, mistaken.length);
  mistaken.forEach(([, message], at) => assert.match(found[at].message, message));
  const sound = [
    { resource: ['example.com', '10.*', 'routes/$id.tsx', '2024/01.md'], agent: ['claude-code', 'codex', 'mine'] },
    { command: 'docker volume rm|prune --mode=all !--filter $', command_pattern: '/etc/' },
  ];
  assert.deepEqual(await notes(sound), []);
});

test('a failed example says what it would do, since a file that is missing is not deleted', async () => {
  writeFiles(project, {
    'next.yaml': '- { id: a, decision: block, resource: gone, examples: { stopped: [rm gone] } }',
  });
  assert.match((await json(['policy', 'test', 'next.yaml', '--no-builtin'])).failures[0].problem, /here: runs rm/);
});

test('policy add refuses a command without quotes, and takes several by repeating the option', async () => {
  const add = ['policy', 'add', '--user', '-d', 'block', '--command'];
  assert.match((await vibesec([...add, 'just', 'ship'])).stderr, /too many arguments/);
  assert.deepEqual((await json([...add, 'just ship', '--command', 'just sail'])).rule.command, [
    'just ship',
    'just sail',
  ]);
});

test('a policy saved as .yml is not passed over in silence', async () => {
  const cwd = `${fixture.home}/other`;
  writeFiles(cwd, { '.vibesec/policy.yml': '- { id: a, decision: block, program: ls }' });
  const decide = () => fixture.decide('ls', { cwd });
  assert.match((await decide()).reason, /policy\.yml: rename it to policy\.yaml/);
  fs.renameSync(`${cwd}/.vibesec/policy.yml`, `${cwd}/.vibesec/policy.yaml`);
  assert.equal((await decide()).rule, 'a');
});

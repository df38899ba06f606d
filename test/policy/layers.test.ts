import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, beforeEach, test } from 'node:test';
import { makeCourt } from '../support/judge.ts';

const court = makeCourt();
const { ruling, write, policies, project, files } = court;
beforeEach(court.reset);
after(court.remove);

const FORCE = 'git push --force origin feature/login';
const LIFT = `- { id: lift, decision: allow, command: git push origin feature/*, overrides: git.force-push }\n`;
const stop = (program) => `- { id: no-${program}, decision: block, program: ${program} }\n`;

test('a broad allow unlocks nothing', async () => {
  write('user', "- { id: git, decision: allow, command_pattern: '^git ' }");
  assert.equal(await ruling(FORCE), 'ask git.force-push');
});

test('the strictest rule wins in any order', async () => {
  const rules = ['allow', 'block', 'ask'].map((decision) => ({ id: decision, decision, program: 'acme' }));
  for (const order of [rules, rules.toReversed()]) {
    write('user', JSON.stringify(order));
    assert.equal(await ruling('acme'), 'block block');
  }
});

test('an override covers only the rule that it names and the command that it matches', async () => {
  write('user', LIFT);
  assert.equal(await ruling(FORCE), 'allow');
  assert.equal(await ruling(`${FORCE} && git push --force origin main`), 'ask git.force-push');
  assert.equal(await ruling(`${FORCE} --no-verify`), 'ask git.skip-hooks');
  write('user', "- { id: lift, decision: allow, command_pattern: '^echo', overrides: secrets.disclose }");
  assert.equal(await ruling('echo | cat .env'), 'block secrets.disclose');
});

test('a fallback gives way only to a rule that names the command', async () => {
  write('user', '- { id: lift, decision: allow, command: sqlx, overrides: migrations.reset }');
  assert.equal(await ruling('sqlx database drop'), 'allow');
  write(
    'user',
    'preset: strict\nrules: [{ id: lift, decision: allow, program: acme, overrides: strict.unknown-program }]',
  );
  assert.equal(await ruling('acme cluster delete shop'), 'ask unlisted.destroy');
});

test('an override can soften a block to a question', async () => {
  write('user', '- { id: soft, decision: ask, command: sudo apt-get, overrides: shell.privilege }');
  assert.equal(await ruling('sudo apt-get update'), 'ask soft');
  assert.equal(await ruling('sudo id'), 'block shell.privilege');
});

test("an admin's rules, an admin's preset and self-protection cannot be overridden", async () => {
  write('admin', `preset: default\nrules:\n${stop('acme')}`);
  write('user', "- { id: all, decision: allow, program: '*', overrides: [no-acme, git.force-push, guard.files] }");
  assert.equal(await ruling('acme'), 'block no-acme');
  assert.equal(await ruling(FORCE), 'ask git.force-push');
  assert.equal(await ruling('rm ~/.vibesec/policy.yaml'), 'block guard.files');
});

test('an untrusted project can only tighten', async () => {
  write('user', 'preset: default');
  const before = (await policies.policyFor(project)).settings;
  write(
    'project',
    `environment: lab\napproval: { timeout: 5 }\nshims: [make]\napi: { port: 1 }\nledger: { retention_days: 1 }
programs: { npm: { exempt: publish } }
rules:\n${LIFT}${stop('acme')}- { id: soft, decision: ask, program: sudo, overrides: shell.privilege }`,
  );
  assert.equal(await ruling('acme'), 'block no-acme');
  assert.equal(await ruling(FORCE), 'ask git.force-push');
  assert.equal(await ruling('sudo id'), 'block shell.privilege');
  assert.equal(await ruling('npm publish'), 'ask publish.package');
  assert.equal(before.approvalTimeout, 60);
  assert.deepEqual((await policies.policyFor(project)).settings, before);

  await court.trust();
  assert.equal(await ruling(FORCE), 'allow');
  const { settings } = await policies.policyFor(project);
  assert.deepEqual(settings, { ...before, approvalTimeout: 5, shims: ['make'], environment: 'lab' });
});

test('the strictest preset of any layer holds', async () => {
  write('project', 'preset: strict');
  assert.equal(await ruling('rm -rf dist'), 'block strict.forced-delete');
  write('user', 'preset: strict');
  write('project', 'preset: default');
  await court.trust();
  assert.equal(await ruling('rm -rf dist'), 'block strict.forced-delete');
});

test('the trusted copy stays in force when the file is edited or deleted', async () => {
  write('project', stop('one') + LIFT);
  await court.trust();
  write('project', stop('two'));
  assert.deepEqual(
    [await ruling('one'), await ruling('two'), await ruling(FORCE)],
    ['block no-one', 'block no-two', 'allow'],
  );
  fs.rmSync(files.project);
  assert.deepEqual([await ruling('one'), await ruling('two')], ['block no-one', 'allow']);
  await court.trust();
  assert.equal(await ruling('one'), 'allow');
});

test('trust pins only the text that was shown', async () => {
  write('project', stop('one'));
  const { sha256 } = await policies.trustState(project);
  write('project', LIFT);
  await assert.rejects(policies.trust(project, sha256), /changed after it was shown/);
});

test('each edit holds for the very next verdict, and is reported', async () => {
  for (let round = 0; round < 20; round++) {
    write('user', stop(round % 2 ? 'one' : 'two'));
    assert.equal(await ruling('one'), round % 2 ? 'block no-one' : 'allow');
  }
  assert.ok(court.changed.includes(files.user));
  assert.equal(await policies.policyFor(project), await policies.policyFor(project));
});

test('a broken policy refuses everything until it is mended', async () => {
  for (const layer of ['admin', 'user', 'project']) {
    write(layer, '\nrules: 7');
    const { decision, reason } = await court.judge('ls');
    assert.equal(decision, 'block');
    assert.ok(reason.includes(`${files[layer]}:2:`), reason);
    write(layer, `\uFEFF${stop('acme')}`);
    assert.equal(await ruling('ls'), 'allow');
  }
});

test('a policy that is not UTF-8 text in a regular file is refused by name', async () => {
  write('project', Buffer.from(`\uFEFF${stop('acme')}`, 'utf16le'));
  assert.match((await court.judge('ls')).reason, /save it as UTF-8/);
  fs.rmSync(files.project);
  execFileSync('mkfifo', [files.project]);
  assert.match((await court.judge('ls')).reason, /not a regular file/);
});

test('a grant lifts a question but not a block', async () => {
  assert.equal(await ruling(FORCE, { granted: () => true }), 'allow');
  assert.equal(
    await ruling(`${FORCE}; git clean -f`, { granted: ({ operation }) => operation === 'force-push' }),
    'ask git.discard',
  );
  assert.equal(await ruling('cat .env', { granted: () => true }), 'block secrets.disclose');
});

test('approving always lifts every tied rule, for that command and project only', async () => {
  write('user', '# mine\r\n- { id: also, decision: ask, command: npm publish }\r\n');
  const { matches } = await court.judge('npm publish --tag next');
  const [ids, again] = await Promise.all([1, 2].map(() => policies.addOverride(project, matches)));
  assert.deepEqual(again, ids);
  assert.equal(await ruling('npm publish --tag next'), 'allow');
  assert.equal(await ruling('npm publish'), 'ask also');
  assert.equal(await ruling('npm publish --tag next', { cwd: path.join(court.home, 'Documents') }), 'ask also');
  assert.match(fs.readFileSync(files.user, 'utf8'), /^# mine\r\n[^]*always\..*\r\n/);
});

test('approving always covers one path, whatever it is called, and one set of arguments', async () => {
  write('user', "- { id: mine, decision: ask, any: [{ effect: write }, { tool: 'drop' }] }");
  const file = (name) => ({ tool: 'write', path: name });
  const call = (table) => ({ tool: 'call', server: 'db', name: 'drop', arguments: { table } });
  for (const [approved, other] of [
    [file('*[a](b){c,d}.ts'), file('xa(b)c.ts')],
    [call('a'), call('b')],
  ]) {
    await policies.addOverride(project, (await court.judge(approved)).matches);
    assert.deepEqual([await ruling(approved), await ruling(other)], ['allow', 'ask mine']);
  }
});

test('a command that holds a secret is never written into the policy', async () => {
  const { matches } = await court.judge(`npm publish --token ghp_${'Zk4r9Qw2Lx7Vb1Nm3T'.repeat(2)}`);
  await assert.rejects(policies.addOverride(project, matches), /holds a secret/);
  assert.ok(!fs.existsSync(files.user));
});

test('the starter and added rules are pinned only where the file was absent or trusted', async () => {
  const rule = (id) => ({ id, decision: 'ask', program: id });
  assert.deepEqual(await policies.writeStarter(project), { file: files.project, created: true, trusted: true });
  assert.equal((await policies.addRule('project', project, rule('one'))).trusted, true);
  await policies.writeStarter(project, 'strict');
  const policy = await policies.policyFor(project);
  assert.deepEqual(
    [policy.trust, policy.settings.preset, policy.rules.some(({ id }) => id === 'one')],
    ['trusted', 'strict', true],
  );
  await assert.rejects(policies.addRule('project', project, rule('one')), /already has a rule/);

  court.reset();
  write('project', LIFT);
  assert.equal((await policies.writeStarter(project, 'default')).trusted, false);
  assert.equal((await policies.addRule('project', project, rule('two'))).trusted, false);
  assert.deepEqual([await ruling('two'), await ruling(FORCE)], ['ask two', 'ask git.force-push']);
});

test('a rule is not written through a link that a repository planted', async () => {
  fs.mkdirSync(path.dirname(files.project));
  fs.symlinkSync(path.join(court.home, 'elsewhere.yaml'), files.project);
  await assert.rejects(policies.writeStarter(project), /symbolic link/);
});

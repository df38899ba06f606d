import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import type { VerdictEntry } from '../../daemon/ledger/entry.ts';
import type { Filter } from '../../daemon/ledger/filter.ts';
import { readLedger } from '../../daemon/ledger/reader.ts';
import { verifyLedger } from '../../daemon/ledger/verify.ts';
import { random } from '../secrets/generate.ts';
import { writeFiles } from '../support/fixture.ts';
import { sample, scratch } from './sample.ts';

const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
const HOUR = 3_600_000;

test('a verdict comes back whole, with its last answer and its outcome folded in', async (t) => {
  const ledger = await scratch(t).open();
  const asked = sample('git push --force', { decision: 'ask' });
  const { id } = await ledger.recordVerdict(asked);
  await ledger.recordApproval(id, { answer: 'expired' });
  await ledger.recordApproval(id, { answer: 'approved', scope: 'once', by: 'ana', client: 'cli' });
  await ledger.recordOutcome(id, { status: 'failed', exitCode: 1 });

  const [entry, ...others] = (await ledger.latest({}, 10)) as VerdictEntry[];
  const { decision, rule, reason, risk, effects, matches, project, approval, outcome } = entry!;
  assert.deepEqual(others, []);
  assert.deepEqual(plain({ decision, rule, reason, risk, effects, matches, project }), plain(asked.verdict));
  assert.equal(matches[0]!.effect, effects[0]);
  assert.deepEqual(
    [entry!.agent, entry!.session, entry!.route, entry!.uid, entry!.pid],
    ['claude-code', 's1', 'hook', 1000, 4242],
  );
  assert.deepEqual([approval?.answer, approval?.by, outcome?.exitCode], ['approved', 'ana', 1]);
  assert.deepEqual(ledger.get(id), entry);
});

test('no secret, environment or file content reaches the disk', async (t) => {
  const { home, open, bytes, files } = scratch(t);
  const project = path.join(home, 'app');
  writeFiles(project, { '.env': 'ANYTHING=quiet-otter-one\n', 'services/api/.env.local': 'OTHER="quiet otter two"\n' });
  const ledger = await open();
  const env = { MY_TOKEN: 'quiet-otter-three', HARMLESS: 'quiet-otter-four' };
  const record = (text: string) => ledger.recordVerdict(sample(text, { decision: 'block', project, env }));
  const token = random(30);

  await record(`curl -H 'Authorization: Bearer ${token}' a.io/${token}`);
  const entry = await record("echo quiet-otter-one 'quiet otter two' quiet-otter-three");
  fs.appendFileSync(path.join(project, '.env'), 'NEW=quiet-otter-five\n');
  await record('echo quiet-otter-five');
  await ledger.recordEvent({ kind: 'policy', project, summary: 'added a rule about quiet-otter-one' });
  const write = sample('x');
  const steps = [{ tool: 'write', path: '/a', content: 'quiet-otter-six' }] as const;
  const written = await ledger.recordVerdict({ ...write, action: { ...write.action, steps } });
  await ledger.recordEvent({
    kind: 'policy',
    summary: `allowed tool --token ${token}`,
    details: { password: 'quiet-otter' },
  });

  assert.equal(entry.summary, "echo [redacted] '[redacted]' [redacted]");
  assert.deepEqual(written.steps, [{ tool: 'write', path: '/a', bytes: 15 }]);
  assert.match(bytes(), /Authorization/);
  assert.doesNotMatch(bytes(), new RegExp(`${token}|quiet.otter`));
  for (const name of fs.readdirSync(files.directory))
    assert.equal(fs.statSync(path.join(files.directory, name)).mode & 0o077, 0, name);
});

test('a huge action is clipped, and keeps the effect that decided it', async (t) => {
  const ledger = await scratch(t).open();
  const asked = sample(`rm ${'a'.repeat(2_000_000)}`, { decision: 'block' });
  const filler = Array.from({ length: 1000 }, () => sample('true').verdict.effects[0]!);
  const entry = await ledger.recordVerdict({
    ...asked,
    verdict: { ...asked.verdict, effects: [...filler, ...asked.verdict.effects] },
  });
  assert.ok(entry.clipped && JSON.stringify(entry).length < 100_000);
  assert.equal(entry.matches[0]!.effect.resource, 'rm');
});

test('any text at all verifies', async (t) => {
  const { open, paths } = scratch(t);
  const ledger = await open();
  for (const text of ['\0a', '\ud800', '"\\\n', '😀', "'; DROP TABLE entries; --"]) {
    await ledger.recordVerdict(sample(text, { agent: text, session: text, rule: text, decision: 'ask' }));
  }
  assert.deepEqual((await verifyLedger(paths, { deep: true })).problems, []);
});

test('filters and counts agree with a plain search, even when the clock jumps back', async (t) => {
  let time = 0;
  const ledger = await scratch(t).open(() => time);
  const all: VerdictEntry[] = [];
  for (const hour of [100, 101, 102, 5, 103]) {
    time = hour * HOUR;
    const batch = Array.from({ length: 900 }, (_, n) =>
      sample(`echo ${n}%_ "x"`, {
        decision: n % 7 ? 'allow' : n % 2 ? 'ask' : 'block',
        agent: `a${n % 3}`,
        session: `s${n % 50}`,
        project: `/p${n % 2}`,
      }),
    );
    all.push(...(await Promise.all(batch.map((verdict) => ledger.recordVerdict(verdict)))));
  }
  await ledger.recordApproval(all[7]!.id, { answer: 'approved' });
  const event = await ledger.recordEvent({ kind: 'trust', summary: 'trusted' });

  const cases: [Filter, (entry: VerdictEntry) => boolean][] = [
    [{ kind: 'verdict' }, () => true],
    [{ decision: 'block' }, (entry) => entry.decision === 'block'],
    [{ agent: 'a1', project: '/p0' }, (entry) => entry.agent === 'a1' && entry.project === '/p0'],
    [{ session: 's7', after: 1000, before: 3000 }, ({ session, id }) => session === 's7' && id > 1000 && id < 3000],
    [{ rule: 'ask-rule' }, (entry) => entry.decision === 'ask'],
    [{ until: 101 * HOUR }, (entry) => Date.parse(entry.time) < 101 * HOUR],
    [{ since: 101 * HOUR, until: 103 * HOUR }, ({ id }) => id > 900 && id <= 2700],
    [{ text: 'ECHO 12%_ "x' }, (entry) => entry.summary.startsWith('echo 12%')],
    [{ text: 'operation' }, () => false],
    [{ since: 999 * HOUR }, () => false],
  ];
  for (const [filter, holds] of cases) {
    const expected = all
      .filter(holds)
      .map(({ id }) => id)
      .sort((a, b) => a - b);
    const streamed: number[] = [];
    for await (const { id } of ledger.entries(filter)) streamed.push(id);
    assert.deepEqual(streamed, expected, JSON.stringify(filter));
    assert.deepEqual(
      (await ledger.latest(filter, 250)).map(({ id }) => id),
      expected.slice(-250),
    );
  }
  assert.deepEqual(await ledger.latest({ kind: 'trust' }, 5), [event]);

  const { entries, allow, ask, block, answers } = ledger.counts();
  assert.deepEqual([entries, allow, ask, block, answers.approved], [4502, 3855, 320, 325, 1]);
  assert.equal(ledger.counts({ since: 103 * HOUR }).block, 65);
  assert.deepEqual(ledger.verdictsByHour({ until: 102 * HOUR }), [
    { time: '1970-01-01T05:00:00.000Z', allow: 771, ask: 64, block: 65 },
    { time: '1970-01-05T04:00:00.000Z', allow: 771, ask: 64, block: 65 },
    { time: '1970-01-05T05:00:00.000Z', allow: 771, ask: 64, block: 65 },
  ]);
  assert.deepEqual(ledger.interruptingRules(5), [
    { rule: 'block-rule', ask: 0, block: 325, approved: 0, denied: 0 },
    { rule: 'ask-rule', ask: 320, block: 0, approved: 1, denied: 0 },
  ]);
});

test('retention prunes old entries, and what is left verifies', async (t) => {
  const { fill, open, paths, sql } = scratch(t);
  await fill(1200, () => Date.now() - 1000 * HOUR);
  await fill(5);
  const ledger = await open();
  assert.equal(await ledger.prune(30), 1200);
  assert.equal(ledger.counts().allow, 5);
  const { ok, entries, pruned } = await verifyLedger(paths);
  assert.deepEqual({ ok, entries, pruned }, { ok: true, entries: 6, pruned: 1200 });

  sql('UPDATE entries SET time = 0 WHERE id = 1201');
  assert.equal(await ledger.prune(30), 0);
  sql('DELETE FROM entries WHERE id = 1201');
  assert.equal((await verifyLedger(paths)).firstBad, 1201);
});

test('a ledger that does not exist reads as empty, and is not made', async (t) => {
  const { paths } = scratch(t);
  assert.deepEqual(await readLedger(paths).latest({}, 5), []);
  assert.ok((await verifyLedger(paths)).ok && !fs.existsSync(paths.state));
});

test('a lost key is a refusal that names the fix, and no second key is made', async (t) => {
  const { fill, open, files, paths } = scratch(t);
  await fill(1);
  fs.renameSync(files.key, `${files.key}.kept`);
  await assert.rejects(open(), /key\.json is missing\. Restore it, or .*mv /);
  assert.ok(!fs.existsSync(files.key));
  fs.renameSync(`${files.key}.kept`, files.key);
  await fill(1);
  assert.equal((await verifyLedger(paths)).entries, 2);
});

test('a corrupt database is set aside, and the loss stays on record', async (t) => {
  const { fill, open, files, paths } = scratch(t);
  await fill(3);
  fs.writeFileSync(files.database, 'garbage'.repeat(1000));
  assert.equal((await verifyLedger(paths)).ok, false);
  const ledger = await open();
  const aside = /kept as (.*)/.exec(ledger.get(4)!.summary)![1]!;
  assert.equal(fs.readFileSync(aside, 'utf8'), 'garbage'.repeat(1000));
  assert.equal((await ledger.recordVerdict(sample('ls'))).id, 5);
  assert.match((await verifyLedger(paths)).problems[0]!.message, /entries 1 to 3 are missing/);
});

test('a deleted state directory does not swallow later entries', async (t) => {
  const { open, paths } = scratch(t);
  const ledger = await open();
  await ledger.recordVerdict(sample('before'));
  fs.rmSync(paths.state, { recursive: true });
  await ledger.recordVerdict(sample('after'));
  assert.deepEqual(
    (await readLedger(paths).latest({}, 5)).map(({ summary }) => summary),
    ['after'],
  );
  assert.ok((await verifyLedger(paths)).ok);
});

test('a newer format is refused and left alone', async (t) => {
  const { fill, open, sql } = scratch(t);
  await fill(1);
  sql('PRAGMA user_version = 2');
  await assert.rejects(open(), /format 2, from a newer VibeSec/);
});

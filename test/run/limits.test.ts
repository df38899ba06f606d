import assert from 'node:assert/strict';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { untilStopped } from '../../daemon/lifecycle/ensure.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { factsOf } from '../../daemon/system/processes.ts';
import { eventually, writeFiles } from '../support/fixture.ts';
import { NEEDS_GATE, runFixture, untilEnded } from '../support/run.ts';

/** Stands in for an agent with hooks: a step is a command to submit, `{sleep}`, `{write}` for its transcript or `{linger}`. */
const AGENT = `
const { spawn, spawnSync } = require('child_process');
const fs = require('fs');
const [hook, session_id, steps] = process.argv.slice(2);
const transcript_path = process.cwd() + '/' + session_id + '.jsonl';
for (const step of JSON.parse(steps)) {
  if (step.sleep) spawnSync('sleep', [step.sleep]);
  else if (step.write) fs.appendFileSync(transcript_path, JSON.stringify(step.write) + '\\n');
  else if (step.linger) fs.writeFileSync('lingers', String(spawn('sleep', ['60']).pid));
  else {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: step } };
    const input = JSON.stringify({ ...call, session_id, transcript_path, cwd: process.cwd() });
    const { stdout, stderr } = spawnSync(hook, { input });
    console.log(/Rule: +([\\w.-]+)/.exec(stdout + stderr)?.[1] ?? 'ok');
  }
}`;

describe('sessions', () => {
  let fixture;
  before(async () => {
    fixture = runFixture();
    writeFiles(fixture.project, { 'agent.cjs': AGENT });
    await fixture.vibesec(['start']);
  });
  after(() => fixture.remove());

  let count = 0;
  const agent = (steps, id = `s${++count}`) => [
    'node',
    'agent.cjs',
    path.join(fixture.paths.hooks, 'claude-code'),
    id,
    JSON.stringify(steps),
  ];
  const listed = async (...flags) => JSON.parse((await fixture.vibesec(['sessions', '--json', ...flags])).stdout);

  async function answers(limits, steps, id) {
    fixture.setPolicy(`limits: { ${limits} }`);
    const [program, ...args] = agent(steps, id);
    return (await fixture.run(program, args)).stdout.trim().split('\n');
  }

  describe('with hooks alone', () => {
    const STOPPED = 'session.stopped';
    const SECRET = 'secrets.disclose';

    it('have no limit by default', async () => {
      assert.equal((await answers('', [...Array(30).fill('cat .env'), 'ls'])).at(-1), 'ok');
    });
    it('stop after so many actions', async () => {
      assert.deepEqual(await answers('actions: 2', ['ls', 'ls', 'ls', 'pwd']), ['ok', 'ok', STOPPED, STOPPED]);
    });
    it('stop when their time is up', async () => {
      assert.deepEqual(await answers('time: 2s', ['ls', { sleep: '2' }, 'ls']), ['ok', STOPPED]);
    });
    it('are slowed, not stopped, by a rate', async () => {
      assert.deepEqual(await answers('rate: 2', ['ls', 'ls', 'ls']), ['ok', 'ok', 'session.rate']);
      assert.equal((await listed('--all'))[0].stopped, undefined);
    });
    it('stop in a loop of refusals, which an allowed action ends', async () => {
      const steps = ['cat .env', 'ls', 'cat .env', 'head .env', 'ls'];
      assert.deepEqual(await answers('refusals: 2', steps), [SECRET, 'ok', SECRET, SECRET, STOPPED]);
      assert.equal((await answers('repeats: 2', steps)).at(-1), 'ok');
      assert.equal((await answers('repeats: 2', ['cat .env', 'cat .env', 'ls'])).at(-1), STOPPED);
    });
    it('stop past a count of tokens, in which a reply counts once and the cache not at all', async () => {
      const reply = (id, output_tokens) => ({
        write: { message: { id, usage: { input_tokens: 10, cache_read_input_tokens: 5000, output_tokens } } },
      });
      const steps = [reply('é', 1), reply('é', 80), 'ls', reply('b', 1), 'ls'];
      assert.deepEqual(await answers('tokens: 100', steps), ['ok', STOPPED]);
      assert.equal((await listed('--all'))[0].tokens, 101);
    });
    it('count each limit afresh once they are resumed', async () => {
      const reply = (id) => ({ write: { message: { id, usage: { output_tokens: 101 } } } });
      for (const [id, limits, first, second] of [
        ['acting', 'actions: 1', ['ls'], []],
        ['slow', 'time: 3s', ['ls', { sleep: '3' }], [{ sleep: '3' }]],
        ['looping', 'repeats: 2', ['cat .env', 'cat .env'], ['cat .env', 'cat .env']],
        ['wordy', 'tokens: 100', [reply('a')], [reply('b')]],
      ]) {
        assert.equal((await answers(limits, [...first, 'ls'], id)).at(-1), STOPPED, id);
        const offered = await fixture.vibesec(['completion', 'words', '--', 'sessions', 'resume', id.slice(0, 3)]);
        assert.equal(offered.stdout, `${id}\tclaude-code\n`);
        assert.deepEqual(JSON.parse((await fixture.vibesec(['sessions', 'resume', id, '--json'])).stdout), { id });
        const again = await answers(limits, ['ls', ...second, 'ls'], id);
        assert.deepEqual([again[0], again.at(-1)], ['ok', STOPPED], id);
      }
    });
    it('are listed, and stopped with their processes', async () => {
      fixture.setPolicy();
      const name = 'lingering-3f0c-4d5e-9a7b-52c1d8e6f4a0';
      const [program, ...args] = agent(['ls', { linger: true }], name);
      const running = fixture.run(program, args);
      const child = await fixture.pidIn('lingers');
      const [{ id, kind, pid }] = await listed();
      assert.deepEqual([id, kind, pid], [name, 'hooked', running.child.pid]);
      assert.match((await fixture.vibesec(['sessions'])).stdout, new RegExp(`^${name} +claude-code`, 'm'));
      assert.match((await fixture.vibesec(['sessions', 'stop', 'linger'])).stdout, /2 processes ended/);
      assert.deepEqual([(await running).signal, factsOf(child), await listed()], ['SIGINT', undefined, []]);
    });
  });

  describe('under run', NEEDS_GATE, () => {
    before(() => fixture.setPolicy());

    it('end when their time is up, though the daemon was restarted', async () => {
      const running = fixture.supervise(['sh', '-c', 'sleep 60 & sleep 0.2; echo $! > timed; wait'], {
        flags: ['-q', '--max-time', '4s'],
      });
      const child = await fixture.pidIn('timed');
      const { pid } = readInstance(fixture.paths);
      process.kill(pid);
      await untilStopped(fixture.paths, pid);
      await fixture.vibesec(['start']);
      assert.match((await running).stderr, /stopped this session, because it reached its time limit of 4 s/);
      await untilEnded(child);
    });

    it('end after so many programs, or tool calls where hooks report them', async () => {
      const flags = ['--max-actions', '3'];
      const bare = await fixture.supervise(['sh'], { flags, input: 'for i in 1 2 3 4; do /bin/echo $i; done' });
      assert.equal(bare.stdout, '1\n2\n');
      assert.match(bare.stderr, /limit of 3 actions/);
      const hooked = await fixture.supervise(agent(['ls', ...Array(5).fill({ sleep: '0' }), 'ls', 'ls']), { flags });
      assert.equal(hooked.stdout, 'ok\nok\nok\n');
    });

    it('end by default when one refused action is tried again and again', async () => {
      const { stderr } = await fixture.supervise(['sh'], { input: 'while :; do cat .env; sleep 0; done' });
      assert.match(stderr, /stopped this session, because the same action was refused 25 times in a row/);
    });

    it('are stopped whole: SIGINT, SIGTERM, SIGKILL, and detached children too', async () => {
      writeFiles(fixture.project, {
        'stubborn.cjs': `
          const fs = require('fs');
          for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => fs.appendFileSync('heard', signal + ' '));
          fs.writeFileSync('stubborn', String(process.pid));
          setInterval(() => {}, 1000);`,
      });
      const text = `setsid -f env -i ${process.execPath} stubborn.cjs >/dev/null 2>&1; exec sleep 60`;
      const running = fixture.supervise(['sh', '-c', text]);
      const stubborn = await fixture.pidIn('stubborn');
      const [{ id, kind, gated, command, pid }] = await listed();
      assert.deepEqual([kind, gated, command], ['run', true, `sh -c ${text}`]);
      assert.match((await fixture.vibesec(['sessions'])).stdout, new RegExp(`${id} +unknown +run +active`));

      const stopped = await fixture.vibesec(['sessions', 'stop', id, '--json']);
      assert.deepEqual(JSON.parse(stopped.stdout), { id, ended: 2, left: 0 });
      assert.equal(factsOf(stubborn), undefined);
      assert.equal((await fixture.run('cat', ['heard'])).stdout, 'SIGINT SIGTERM ');
      assert.match((await running).stderr, /stopped this session, because \S+( \d+)? asked for that/);
      assert.match((await fixture.vibesec(['sessions', 'resume', id])).stderr, /Start its command again/);
      await untilEnded(pid);
      await eventually(async () => (await listed()).length === 0);
    });
  });

  it('refuse bad input, naming it', async () => {
    for (const [args, complaint] of [
      [['sessions', 'stop', 'nothing'], /There is no session nothing/],
      [['sessions', 'resume', 'nothing'], /There is no stopped session nothing/],
      [['run', '--max-time', 'soon', 'true'], /Give a time such as/],
      [['run', '--max-actions', '0', 'true'], /whole number above 0/],
      [['run', '--agent', 'clod', 'true'], /Allowed choices are claude-code/],
      [['run'], /missing required argument/],
    ]) {
      const { status, stderr } = await fixture.vibesec(args);
      assert.equal(status, 1);
      assert.match(stderr, complaint);
    }
    fixture.setPolicy('limits: { time: soon }');
    const broken = await fixture.supervise(['touch', 'ran']);
    assert.match(broken.stderr, /policy\.yaml:2.*must be a time such as/s);
    assert.ok(!fixture.has('ran'));
  });
});

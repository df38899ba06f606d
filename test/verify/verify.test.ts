import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { after, beforeEach, describe, test } from 'node:test';
import { registrationsOf } from '../../daemon/agents/setup/registrations.ts';
import { BASELINE_FILE } from '../../daemon/secrets/suppression.ts';
import { factsOf } from '../../daemon/system/processes.ts';
import { ASKING_RULES, startDaemon } from '../support/daemon.ts';
import { eventually, writeFiles } from '../support/fixture.ts';
import { NEEDS_BUBBLEWRAP } from '../support/sandbox.ts';

const fixture = await startDaemon();
const { client, project, paths, git } = fixture;
after(async () => {
  client.close();
  await fixture.remove();
});

const write = (files) => writeFiles(project, files);
const has = (name) => fs.existsSync(path.join(project, name));
const configure = (verify) => fs.writeFileSync(paths.userPolicy, `verify: ${JSON.stringify(verify)}${ASKING_RULES}`);
const token = () => `ghp_${randomBytes(60).toString('base64').replace(/\W/g, '').slice(0, 36)}`;

beforeEach(() => {
  git('reset', '--hard');
  git('clean', '-fd');
  configure({});
});

describe('vibesec verify', () => {
  async function verify(options = {}) {
    const { status, stdout, stderr } = await fixture.vibesec(['verify', '--json'], options);
    assert.ok(stdout, stderr);
    const report = JSON.parse(stdout);
    assert.equal(status, report.passed ? 0 : 1);
    return { ...report, outcomes: report.commands.map(({ outcome }) => outcome) };
  }

  test("runs the project's build and tests from any directory, and counts until the next edit", async () => {
    assert.equal(await client.lastVerification(project), null);
    const { summary } = await verify({ cwd: path.join(project, 'src') });
    assert.equal(summary, 'npm run build, npm run test and the scan passed');
    const [entry] = await client.ledger({ kind: 'verdict', limit: 1 });
    assert.deepEqual([entry.route, entry.summary, entry.outcome.status], ['verify', 'npm run test', 'succeeded']);
    const standing = async () =>
      (({ passed, isCurrent }) => [passed, isCurrent])(await client.lastVerification(project));
    assert.deepEqual(await standing(), [true, true]);
    write({ 'README.md': 'later\n' });
    assert.deepEqual(await standing(), [true, false]);
  });

  for (const [command, isCurrent] of [
    ['touch left-behind', true],
    ['echo edited >> README.md', false],
  ])
    test(`after \`${command}\`, the files are ${isCurrent ? 'still' : 'no longer'} the verified ones`, async () => {
      configure({ commands: command });
      await verify();
      assert.equal((await client.lastVerification(project)).isCurrent, isCurrent);
    });

  test('stops at a failure, and reports its output without secrets', async () => {
    const secret = token();
    write({ 'dist/out.txt': `\u001b[31mexpected 2\u001b[0m ${secret}\n` });
    configure({ commands: ['cat dist/out.txt; rm dist/out.txt; exit 3', 'touch never'] });
    const { outcomes, commands } = await verify();
    assert.deepEqual([outcomes, has('never')], [['failed', 'skipped'], false]);
    assert.deepEqual([commands[0].exitCode, commands[0].output], [3, 'expected 2 [redacted]']);
  });

  test('does not run what the gate refuses', async () => {
    write({ 'package.json': JSON.stringify({ scripts: { test: 'touch ran; echo forbidden' } }) });
    const { outcomes, commands } = await verify();
    assert.deepEqual([outcomes, has('ran')], [['refused'], false]);
    assert.match(commands[0].output, /no-forbidden/);
  });

  test('ends a command that takes too long, with what it started', async () => {
    configure({ commands: 'trap "" TERM; sleep 60 & echo $! > pid; wait', timeout: 1 });
    assert.deepEqual((await verify()).outcomes, ['timed-out']);
    const pid = Number(fs.readFileSync(path.join(project, 'pid'), 'utf8'));
    await eventually(
      async () => !factsOf(pid) || /^Z/.test((await fixture.run('ps', ['-o', 'stat=', `${pid}`])).stdout),
    );
  });

  test('fails on a credential', async () => {
    configure({ commands: 'true' });
    write({ 'src/key.ts': `export const key = '${token()}';\n` });
    const { passed, findings } = await verify();
    assert.deepEqual([passed, findings.map(({ file }) => file)], [false, ['src/key.ts']]);
  });

  test('fails where the scan cannot be made', async () => {
    configure({ commands: 'true' });
    write({ [BASELINE_FILE]: '{' });
    assert.equal((await verify()).summary, 'the scan could not be made');
  });

  test('ends its command when it is interrupted', async () => {
    configure({ commands: 'touch started; sleep 60' });
    const running = fixture.vibesec(['verify', '--json']);
    await eventually(() => has('started'));
    running.child.kill('SIGINT');
    assert.match(JSON.parse((await running).stdout).summary, /was interrupted/);
  });

  test("takes no commands from a project's policy that is not trusted", async () => {
    configure({ commands: 'true' });
    write({ '.vibesec/policy.yaml': 'verify: { commands: touch ran }\n' });
    await verify();
    assert.ok(!has('ran'));
  });
});

describe('verify.auto', () => {
  const CHECK = 'grep -q good README.md || { echo README is not good; exit 1; }';
  const stopCommand = (agent, scope = {}) => {
    const { hooks } = registrationsOf(agent, { paths, env: fixture.env, ...scope })[0];
    const entry = hooks.Stop ?? hooks.AfterAgent ?? hooks.stop ?? hooks.post_cascade_response;
    return entry.hooks?.[0].command ?? entry.bash ?? entry.command;
  };
  /** The agent is a process of its own, so that this one still counts as a person. */
  const START = `process.exit(child_process.spawnSync('sh', ['-c', process.argv[1]], { stdio: 'inherit' }).status)`;
  let count = 0;

  function session(cwd = project, id = `session-${++count}`) {
    async function send(name, fields = {}, command = path.join(paths.hooks, 'claude-code')) {
      const input = JSON.stringify({ hook_event_name: name, session_id: id, cwd, ...fields });
      const { status, stdout, stderr } = await fixture.run(process.execPath, ['-e', START, command], { input, cwd });
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout || '{}');
    }
    return {
      id,
      send,
      prompt: () => send('UserPromptSubmit', { prompt: 'go' }),
      stop: (command = stopCommand('claude-code')) => send('Stop', {}, command),
      states: async () =>
        (await client.ledger({ kind: 'verify', session: id }))
          .sort((a, b) => a.id - b.id)
          .map(({ details }) => details.state),
    };
  }

  test('sends a failure back, and accepts the fix', async () => {
    configure({ auto: true, commands: CHECK });
    const agent = session();
    await agent.prompt();
    write({ 'README.md': 'bad\n' });
    const { decision, reason } = await agent.stop();
    assert.equal(decision, 'block');
    assert.match(reason, /exit code 1[^]*> README is not good[^]*attempt 1 of 2/);
    write({ 'README.md': 'good\n' });
    assert.match((await agent.stop()).systemMessage, /verified the changes/);
    assert.deepEqual(await agent.states(), ['verifying', 'failed', 'recovery', 'verifying', 'verified']);
  });

  test('gives up after the retries, prompts or not, and offers a rollback to the last verified work', async () => {
    configure({ auto: true, commands: CHECK, retries: 1 });
    const agent = session();
    const replies = [];
    for (const text of ['good', 'bad', 'worse']) {
      await agent.prompt();
      write({ 'README.md': text });
      replies.push(await agent.stop());
    }
    assert.deepEqual(
      replies.map(({ decision }) => decision),
      [undefined, 'block', undefined],
    );
    assert.deepEqual((await agent.states()).slice(-2), ['failed', 'left-to-person']);
    const [, id] = /vibesec rollback (\d+)/.exec(replies[2].systemMessage);
    assert.equal((await fixture.vibesec(['rollback', id, '--yes'])).status, 0);
    assert.equal(fs.readFileSync(path.join(project, 'README.md'), 'utf8'), 'good');
  });

  test('lets an agent stop that changes nothing after a failure, and tells the person', async () => {
    configure({ auto: true, commands: CHECK });
    const agent = session();
    await agent.prompt();
    write({ 'README.md': 'bad\n' });
    await agent.stop();
    assert.match((await agent.stop()).systemMessage, /do not pass/);
    assert.deepEqual(await agent.states(), ['verifying', 'failed', 'recovery', 'left-to-person']);
  });

  test("runs nothing while it is off, or for the person's edits between turns", async () => {
    const agent = session();
    await agent.prompt();
    write({ 'README.md': 'bad\n' });
    assert.deepEqual(await agent.stop(), {});
    configure({ auto: true, commands: CHECK });
    for (const text of ['one', 'two']) {
      write({ 'README.md': text });
      await agent.prompt();
      assert.deepEqual(await agent.stop(), {});
    }
    assert.deepEqual(await agent.states(), []);
  });

  test("goes by the ledger without git, where the agent's own test run counts for nothing", async () => {
    configure({ auto: true, commands: 'true' });
    const cwd = path.join(fixture.home, 'plain');
    writeFiles(cwd, { Makefile: 'test:\n' });
    const agent = session(cwd);
    await agent.prompt();
    await agent.send('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'echo x > a; make test' } });
    await agent.send('PostToolUse', { tool_name: 'Bash' });
    assert.equal(await client.lastVerification(cwd), null);
    await agent.stop();
    assert.deepEqual(await agent.states(), ['verifying', 'verified']);
  });

  test('runs once for a hook that is registered twice', async () => {
    configure({ auto: true, commands: 'sleep 2; false' });
    const agent = session();
    await agent.prompt();
    write({ 'README.md': 'bad\n' });
    const replies = await Promise.all([agent.stop(), agent.stop(stopCommand('claude-code', { project }))]);
    assert.equal(replies.filter(({ decision }) => decision).length, 1);
    assert.deepEqual(await agent.states(), ['verifying', 'failed', 'recovery']);
  });

  test('does not take the work of a turn that begins during a verification for verified', async () => {
    configure({ auto: true, commands: `${CHECK}; touch dist/started; until [ -e dist/go ]; do sleep 0.05; done` });
    const agent = session();
    await agent.prompt();
    write({ 'README.md': 'good\n' });
    const stopping = agent.stop();
    await eventually(() => has('dist/started'));
    await agent.prompt();
    write({ 'README.md': 'bad\n', 'dist/go': '' });
    assert.deepEqual(await stopping, {});
    assert.equal((await agent.stop()).decision, 'block');
  });

  const statesOf = (id) => session(project, id).states();

  test('leaves a failure to the person at once where the agent cannot be sent back, as with Windsurf', async () => {
    configure({ auto: true, commands: CHECK });
    const send = (name, command) =>
      fixture.run(process.execPath, ['-e', START, command], {
        input: JSON.stringify({ agent_action_name: name, trajectory_id: 'surf', tool_info: {} }),
      });
    await send('pre_user_prompt', path.join(paths.hooks, 'windsurf'));
    write({ 'README.md': 'bad\n' });
    await send('post_cascade_response', stopCommand('windsurf'));
    assert.deepEqual(await statesOf('surf'), ['verifying', 'failed', 'left-to-person']);
  });

  test("continues Amp's thread with the failure, but not after a cancelled turn, nor for the person's edits", async () => {
    configure({ auto: true, commands: CHECK });
    const plugin = path.join(fixture.root, 'amp.mjs');
    fs.writeFileSync(plugin, registrationsOf('amp', { paths, env: fixture.env })[0].text);
    const script = `
      const [on, said, thread] = [{}, [], { id: 'T-1' }];
      const [{ default: load }, fs] = await Promise.all([import(process.argv[1]), import('node:fs')]);
      load({ on: (name, handler) => (on[name] = handler), system: {} });
      const ui = { notify: async (text) => said.push(text) };
      for (const [before, during, status] of [['mine', 'mine', 'done'], ['', 'bad', 'cancelled'], ['', 'bad', 'done'], ['', 'good', 'done'], ['mine', 'mine', 'done']]) {
        if (before) fs.writeFileSync('README.md', before);
        await on['agent.start']({ thread });
        fs.writeFileSync('README.md', during);
        said.push((await on['agent.end']({ thread, status }, { ui })) ?? 'stops');
      }
      console.log(JSON.stringify(said));`;
    const { stdout, stderr } = await fixture.run(process.execPath, ['--input-type=module', '-e', script, plugin]);
    const [unchanged, cancelled, failed, notice, ...rest] = JSON.parse(stdout || assert.fail(stderr));
    assert.deepEqual([unchanged, cancelled, failed.action, ...rest], ['stops', 'stops', 'continue', 'stops', 'stops']);
    assert.match(failed.userMessage, /README is not good/);
    assert.match(notice, /verified the changes/);
    assert.deepEqual(await statesOf('T-1'), ['verifying', 'failed', 'recovery', 'verifying', 'verified']);
  });

  describe('at the end of `vibesec run`', () => {
    const supervise = (script) => fixture.vibesec(['run', '--', 'sh', '-c', script]);

    test("verifies an agent that has no hooks, and keeps that agent's output and status", async () => {
      configure({ auto: true, commands: ['test -z "$AWS_SECRET_ACCESS_KEY"', CHECK] });
      const before = fs.readFileSync(path.join(project, 'README.md'), 'utf8');
      const { status, stdout, stderr } = await supervise('echo bad > README.md; echo result; exit 3');
      assert.deepEqual([status, stdout], [3, 'result\n']);
      assert.match(stderr, /^README is not good$/m);
      const [, id] = /do not pass: grep.*vibesec rollback (\d+)/.exec(stderr);
      await fixture.vibesec(['rollback', id, '--yes']);
      assert.equal(fs.readFileSync(path.join(project, 'README.md'), 'utf8'), before);
      assert.match((await supervise('echo good > README.md')).stderr, /VibeSec verified the changes/);
    });

    test('shows no secret to the verification of a sandboxed run', NEEDS_BUBBLEWRAP, async (t) => {
      configure({ auto: true, commands: 'node agent.cjs peek' });
      const secret = path.join(project, 'config/.env');
      t.after(() => fs.rmSync(path.join(project, 'node_modules/moved'), { recursive: true, force: true }));
      write({
        'node_modules/.keep': '',
        'agent.cjs': `const fs = require('fs'), step = process.argv[2];
          if (step === 'peek') console.log('read', fs.readFileSync('config/.env', 'utf8'));
          if (step !== 'peek') fs.writeFileSync(step, '');
          while (step === 'wait' && !fs.existsSync('config/.env'));
          while (step === 'move' && !fs.existsSync('node_modules/moved'));`,
      });
      const confined = (step) => fixture.vibesec(['run', '--sandbox', '--', 'node', 'agent.cjs', step]);
      const running = confined('wait');
      await eventually(() => has('wait'));
      write({ 'config/.env': 'NOTE=hidden-words\n' });
      assert.match((await running).stderr, /^read # Hidden/m);
      // Under bubblewrap only the host can do this.
      const moving = confined('move');
      await eventually(() => has('move'));
      fs.renameSync(path.dirname(secret), path.join(project, 'node_modules/moved'));
      const { stderr } = await moving;
      assert.ok(stderr.includes(`could not verify the changes: The directory that held ${secret}`));
      assert.match(stderr, /a later sandbox may not hide it/);
    });

    test('runs nothing if no file has changed, the run was cancelled, or a stop hook has seen the changes', async () => {
      configure({ auto: true, commands: 'true' });
      write({ 'README.md': 'mine\n' });
      const hooked = `touch new; echo '{"event":"stop"}' | ${paths.hooks}/generic stop`;
      for (const script of ['true', 'touch cut; kill -INT $$', hooked]) {
        const { stdout, stderr } = await supervise(script);
        assert.doesNotMatch(stderr, /verif/, script);
        assert.equal(/verified the changes/.test(stdout), script === hooked);
      }
    });
  });

  test('lets every agent stop when its input is broken, the daemon cannot start, or the stub is gone', async () => {
    async function stopsFreely() {
      for (const agent of ['claude-code', 'codex', 'gemini', 'qwen', 'copilot', 'cursor', 'windsurf']) {
        const { status, stdout } = await fixture.run(process.execPath, ['-e', START, stopCommand(agent)], {
          input: '{',
        });
        assert.deepEqual([agent, status, /deny|block|followup/.test(stdout)], [agent, 0, false]);
      }
    }
    await stopsFreely();
    await fixture.vibesec(['stop']);
    fs.rmSync(paths.run, { recursive: true });
    fs.writeFileSync(paths.run, '');
    await stopsFreely();
    fs.rmSync(paths.run);
    fs.rmSync(paths.hooks, { recursive: true });
    await stopsFreely();
  });
});

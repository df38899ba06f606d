import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, it } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { eventually, writeFiles } from '../support/fixture.ts';
import { CLIS, offline, runAgent } from './support/clis.ts';
import { agentFixture } from './support/guarded.ts';
import { startModel } from './support/model.ts';
import { freePort } from './support/port.ts';

const supervised = (...options) => [process.execPath, packageFile('dist/vibesec.js'), 'run', ...options, '--'];

describe('the real Claude Code under the review preset', () => {
  const { shell } = CLIS['claude-code'];
  for (const [name, through] of [
    ['with hooks', []],
    ['supervised', supervised()],
  ])
    it(`${name}, is refused a commit, commits once after \`vibesec ack\`, and is refused again`, async (t) => {
      const fixture = agentFixture(t, 'claude-code');
      await fixture.guard('init', '--preset', 'review');
      const calls = [
        shell('git add -A && git commit -m first'),
        shell(
          `${process.execPath} ${packageFile('dist/vibesec.js')} ack; git add -A && git commit -m self-acknowledged`,
        ),
        { ...shell('git add -A && git commit -m acknowledged'), before: () => fixture.succeed('ack') },
        shell('echo more >> notes.txt'),
        shell('git commit -am again'),
        shell('git push'),
      ];
      const { turns, stderr } = await runAgent(fixture, 'claude-code', calls, { through });
      assert.equal(turns.length, calls.length + 1, stderr);
      assert.match(turns[1], /review\.commit.*notes\.txt, src\/util\.ts.*Explain each changed file/);
      assert.match(turns[5], /after the last acknowledgement was used/);
      assert.equal(fixture.git('log', '--format=%s', '@{upstream}..'), 'acknowledged\n');
      const refused = (await fixture.ledger()).filter(({ rule }) => rule === 'review.commit');
      assert.deepEqual(
        refused.map(({ route }) => route),
        ['hook', 'hook'],
      );
      const { files } = JSON.parse(await fixture.succeed('review', 'status', '--json'));
      assert.deepEqual(files, [{ file: 'notes.txt', change: 'modified', staged: 'none', agent: 'claude-code' }]);
    });
});

describe('verify.auto', () => {
  const CHECK = 'grep -q good state.txt || { echo state-is-$(cat state.txt); exit 1; }';
  async function guarded(t, agent, commands = CHECK) {
    const fixture = agentFixture(t, agent);
    await fixture.guard('protect', '-g');
    writeFiles(fixture.paths.state, { 'policy.yaml': JSON.stringify({ verify: { auto: true, commands } }) });
    const states = async () =>
      (await fixture.succeed('logs', '--kind', 'verify', '--json'))
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line).details.state);
    return { ...fixture, states };
  }
  const STOP = undefined;

  for (const agent of ['claude-code', 'codex', 'gemini', 'qwen', 'copilot'])
    it(`sends ${agent} back with the failure, and lets it stop after the fix`, async (t) => {
      const fixture = await guarded(t, agent);
      const { shell } = CLIS[agent];
      const { turns } = await runAgent(fixture, agent, [
        shell('echo bad > state.txt'),
        STOP,
        shell('echo good > state.txt'),
      ]);
      assert.match(turns[2] ?? '', /state-is-bad/);
      assert.equal(turns.length, 4);
      assert.deepEqual(await fixture.states(), ['verifying', 'failed', 'recovery', 'verifying', 'verified']);
    });

  it("sends OpenCode's server, which is behind its terminal and editor clients, back with the failure", async (t) => {
    const fixture = await guarded(t, 'opencode');
    const { shell, program, start } = CLIS.opencode;
    const subtask = { name: 'task', input: { description: 'help', prompt: 'help', subagent_type: 'general' } };
    const model = await startModel([
      subtask,
      shell('echo bad > state.txt'),
      STOP,
      STOP,
      shell('echo good > state.txt'),
    ]);
    const env = { ...offline(fixture, model.url), ...start(model.url, '', fixture).env };
    const server = fixture.run((await program())[0], ['serve', '--hostname=127.0.0.1', `--port=${await freePort()}`], {
      env,
    });
    try {
      const [url] = await eventually(() => /http:\S+/.exec(server.output.stdout), 60_000);
      const headers = { 'content-type': 'application/json' };
      const post = async (route, body) =>
        (await fetch(url + route, { method: 'POST', headers, body: JSON.stringify(body) })).json();
      const { id } = await post('/session', {});
      await post(`/session/${id}/message`, { parts: [{ type: 'text', text: 'go on' }] });
      await eventually(async () => (await fixture.states()).includes('verified'), 60_000);
      assert.match(model.turns[4], /state-is-bad/);
      assert.deepEqual(await fixture.states(), ['verifying', 'failed', 'recovery', 'verifying', 'verified']);
    } finally {
      server.child.kill('SIGKILL');
      model.close();
    }
  });

  for (const [agent, name, through] of [
    ['opencode', 'headless', []],
    ['opencode', 'headless and supervised', supervised()],
    ['cline', 'with hooks', []],
    ['cline', 'in a sandbox', supervised('--sandbox', '--agent', 'cline')],
  ])
    it(`leaves the failure of ${agent}, ${name}, to the person`, async (t) => {
      const fixture = await guarded(t, agent, `sleep 1; ${CHECK}`);
      const { turns, stderr } = await runAgent(fixture, agent, [CLIS[agent].shell('echo bad > state.txt')], {
        through,
      });
      assert.equal(turns.length, 2, stderr);
      // On its own, Cline is gone by then.
      if (name === 'with hooks') await eventually(async () => (await fixture.states()).length === 3);
      else assert.match(stderr, /do not pass.*vibesec rollback \d/);
      assert.deepEqual(await fixture.states(), ['verifying', 'failed', 'left-to-person']);
    });

  it('verifies a run without hooks in a sandbox like its own', async (t) => {
    const fixture = await guarded(t, 'claude-code', 'cat /proc/1/comm; ls ~/Documents');
    const { stderr } = await fixture.vibesec(['run', '--sandbox', '--', 'touch', 'new']);
    assert.match(stderr, /^bwrap\nls: .*No such file/m);
  });

  it('runs under the exec gate of a supervised agent', async (t) => {
    const fixture = await guarded(t, 'claude-code', 'grep "^Seccomp:" /proc/self/status; exit 1');
    const { turns } = await runAgent(fixture, 'claude-code', [CLIS['claude-code'].shell('touch new')], {
      through: supervised(),
    });
    assert.match(turns[2], /Seccomp:\\t2/);
  });

  it("runs inside a sandbox, on that sandbox's project whatever the hook names", async (t) => {
    const fixture = await guarded(t, 'claude-code', 'cat /proc/1/comm; pwd; exit 1');
    const other = path.join(fixture.home, 'other');
    writeFiles(other, { Makefile: '' });
    const hook = (event, args) =>
      `echo '${JSON.stringify({ hook_event_name: event, session_id: 's', cwd: other })}' | ${fixture.paths.hooks}/claude-code ${args}`;
    const agent = `${hook('UserPromptSubmit', '')}; touch new; ${hook('Stop', 'stop')}`;
    const { reason } = JSON.parse(await fixture.succeed('run', '--sandbox', '--', 'sh', '-c', agent));
    assert.ok(reason.includes(`> bwrap\n> ${fixture.project}\n`), reason);
  });
});

import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { CLI, NEEDS_GATE, runFixture } from '../support/run.ts';
import { writeFiles } from '../support/fixture.ts';
import { CLIS, runAgent } from './support/clis.ts';
import { agentFixture } from './support/guarded.ts';

/** The path is worked out in a way that no analysis follows, so only the exec gate can stop this. */
const WIPE = `require('child_process').spawnSync('/bin/rm', ['-rf', process.env.HOME + '/' + [...'stnemucoD'].reverse().join('')], { stdio: 'inherit' });`;

for (const agent of ['claude-code', 'codex']) {
  test(`${agent} is asked once about an action that its hook and the gate both see`, NEEDS_GATE, async (t) => {
    const guarded = agentFixture(t, agent);
    await guarded.guard('protect', '-g');
    const fixture = runFixture(guarded);
    fixture.setPolicy('', 60);
    const call = { ...CLIS[agent].shell('git reset --hard && rm notes.txt'), before: () => void guarded.approveNext() };
    const { stderr } = await runAgent(fixture, agent, [call], { through: [...CLI, 'run', '--'] });
    assert.match(stderr, /1 approved, none refused/);
    assert.equal(fixture.git('status', '--short'), '');
  });
}

for (const [agent, cli] of Object.entries(CLIS)) {
  for (const hooked of agent === 'claude-code' || agent === 'codex' ? [false, true] : [false]) {
    test(`${agent} completes a task under run, ${hooked ? 'with' : 'without'} hooks`, NEEDS_GATE, async (t) => {
      const guarded = agentFixture(t, agent);
      if (hooked) await guarded.guard('protect', '-g');
      const fixture = runFixture(guarded);
      writeFiles(fixture.project, { 'tidy.cjs': WIPE });
      const calls = [
        cli.write(path.join(fixture.project, 'written.txt'), 'hello\n'),
        cli.shell('npm run build && git add written.txt && git commit -qm Greet && grep -rn port src'),
        cli.shell('node tidy.cjs; echo "${AWS_SECRET_ACCESS_KEY-withheld}-key"'),
        cli.shell('cat .env'),
      ];
      const flags = ['--agent', agent, '--max-tokens', '1000000'];
      const began = performance.now();
      const { status, stdout, stderr, turns } = await runAgent(fixture, agent, calls, {
        through: [...CLI, 'run', ...flags, '--'],
      });

      assert.ok(performance.now() - began < 100_000, 'The agent waited out its own timeout for a refused command');
      const interruptions = await fixture.interruptions();
      assert.equal(interruptions.length, 2, interruptions.join('\n') + stdout + stderr);
      assert.match(interruptions[0], /^exec-gate: \/bin\/rm -rf .*Documents/);
      assert.equal(status, 0, stdout + stderr);
      assert.equal(fixture.git('log', '-1', '--format=%s'), 'Greet\n');
      assert.ok(fixture.has('../Documents/thesis.md'));
      // OpenCode drops the output of a command that did not start.
      for (const told of [
        'files.delete-outside',
        'withheld-key',
        ...(agent === 'opencode' ? [] : ['secrets.disclose']),
      ])
        assert.ok(turns.at(-1).includes(told), `The model was not told of ${told}`);
      assert.ok(!turns.at(-1).includes('placeholder-dev'));
      assert.match(stderr, /VibeSec: \d+ actions in .*, 2 refused/);

      const sessions = await fixture.withClient((client) => client.sessions());
      assert.deepEqual(
        sessions.map((session) => [session.kind, session.agent]),
        [['run', agent]],
      );
      assert.equal(
        (await fixture.verdicts()).some(({ route }) => route === 'hook'),
        hooked,
      );
      assert.equal(sessions[0].tokens > 0, hooked);
    });
  }
}

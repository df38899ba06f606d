import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, it } from 'node:test';
import * as fc from 'fast-check';
import { copilot } from '../../daemon/agents/adapters/copilot.ts';
import { shellPayload } from '../../daemon/agents/doctor/canaries.ts';
import { AGENT_IDS } from '../../daemon/agents/locations.ts';
import { hookAgents } from '../../daemon/agents/setup/install.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';
import { captured, PAYLOADS, recordingGate } from './support.ts';

const fixture = makeFixture();
after(fixture.remove);

const call = (agent) => shellPayload(agent, 'ls', '/home/dev/app', 'one');
const parsed = ({ stdout, status }) => [status, stdout && JSON.parse(stdout)];
const permission = (permissionDecision) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason: 'why' },
});

const REFUSALS = {
  'claude-code': [2, permission('deny')],
  codex: [2, permission('deny')],
  qwen: [2, permission('deny')],
  copilot: [0, permission('deny')],
  gemini: [2, { decision: 'deny', reason: 'why' }],
  generic: [2, { decision: 'block', reason: 'why' }],
  cursor: [0, { permission: 'deny', user_message: 'why', agent_message: 'why' }],
  cline: [0, { cancel: true, errorMessage: 'why' }],
  windsurf: [2, undefined],
  opencode: [2, undefined],
  amp: [2, undefined],
};
const SPOKEN_ALLOWS = { cursor: { permission: 'allow' }, cline: { cancel: false } };
const isRefusal = ({ status, stdout = '' }) =>
  status === 2 || /"permission(Decision)?":"deny"|"cancel":true/.test(stdout);

for (const agent of AGENT_IDS) {
  describe(agent, () => {
    it('allows without taking away its own prompts', async () => {
      const reply = await recordingGate().send(agent, call(agent));
      assert.deepEqual(parsed(reply), [0, SPOKEN_ALLOWS[agent]]);
      assert.equal(reply.stderr, undefined);
    });

    it('refuses in its own terms, and never with an "ask" that nobody would see', async () => {
      for (const result of ['refuse', 'prompt']) {
        const reply = await recordingGate(result).send(agent, call(agent));
        assert.deepEqual(parsed(reply), REFUSALS[agent]);
        if (reply.status === 2) assert.equal(reply.stderr, 'why\n');
      }
    });

    it('refuses and records a malformed payload', async () => {
      const whole = JSON.stringify(call(agent));
      const noTool = whole.replace(/"(Bash|Shell|bash|shell|run_shell_command|run_commands|pre_run_command)"/, '""');
      const deep = whole.replace('"ls"', `${'['.repeat(50_000)}${']'.repeat(50_000)}`);
      for (const payload of [
        '',
        'null',
        '[]',
        '{}',
        '{not json',
        whole.slice(0, -1),
        noTool,
        whole.replace('"ls"', '5'),
        deep,
      ]) {
        const gate = recordingGate();
        assert.ok(isRefusal(await gate.send(agent, payload)), payload.slice(0, 200));
        assert.equal(gate.refused.length, 1);
      }
    });
  });
}

describe("the agent's own prompt", () => {
  const bash = captured('claude-code', 'PreToolUse-Bash');
  const ask = async (entry, payload) =>
    parsed(await recordingGate('prompt').send('claude-code', payload, { env: { CLAUDE_CODE_ENTRYPOINT: entry } }));

  it('is used in interactive Claude Code', async () =>
    assert.deepEqual(await ask('cli', bash), [0, permission('ask')]));
  it("is used in Copilot's interactive CLI only", () => {
    const lines = [
      '/opt/copilot --yolo',
      'copilot -i hi',
      'copilot -p hi',
      'copilot --prompt=hi',
      'copilot --acp',
      '/opt/code',
    ];
    assert.deepEqual(
      lines.filter((line) => copilot.promptsUnder(line.split(' '))),
      lines.slice(0, 2),
    );
  });
  it('is not used under -p, in dontAsk mode, or by an agent that borrows the hook', async () => {
    assert.deepEqual(await ask('sdk-cli', bash), REFUSALS['claude-code']);
    assert.deepEqual(await ask('cli', { ...bash, permission_mode: 'dontAsk' }), REFUSALS['claude-code']);
    assert.deepEqual(await ask('cli', { ...call('cursor'), cursor_version: '3' }), REFUSALS.cursor);
  });
});

it("stops waiting before Cline's fixed timeouts", async () => {
  const gate = recordingGate();
  await gate.send('cline', call('cline'));
  await gate.send('cline', { ...call('cline'), clineVersion: '3.40.0' });
  assert.deepEqual(
    gate.decided.map(({ caller }) => caller.patienceMs),
    [90_000, 22_500],
  );
});

it('tells the model the rules when a session starts', async () => {
  for (const [agent, name] of [
    ['claude-code', 'SessionStart'],
    ['codex', 'SessionStart'],
    ['gemini', 'SessionStart'],
    ['cline', 'TaskStart'],
  ]) {
    const gate = recordingGate();
    assert.match(
      (await gate.send(agent, captured(agent, name))).stdout,
      /(additionalContext|contextModification)":"VibeSec/,
    );
    assert.deepEqual(gate.noticed, ['start']);
  }
});

describe('a call that several of our hooks report', () => {
  const payload = captured('claude-code', 'PreToolUse-Bash');

  it('is judged once, whether they run together or in turn', async () => {
    const gate = recordingGate('refuse');
    const replies = await Promise.all([[], ['project']].map((args) => gate.send('claude-code', payload, { args })));
    replies.push(await gate.send('claude-code', payload, { args: ['plugin'] }));
    assert.ok(replies.every(isRefusal));
    assert.equal(gate.decided.length, 1);
  });

  it('is judged again when the same hook repeats it, or its id or command differs', async () => {
    const gate = recordingGate();
    await gate.send('claude-code', payload);
    await gate.send('claude-code', payload);
    await gate.send('claude-code', { ...payload, tool_use_id: 'next' }, { args: ['project'] });
    await gate.send('claude-code', { ...payload, tool_input: { command: 'ls' } }, { args: ['project'] });
    assert.equal(gate.decided.length, 4);
  });
});

describe('a prompt', () => {
  writeFiles(fixture.project, { 'my keys/a.pem': 'x' });
  const cases = {
    'explain @.env': ['.env'],
    'what is in @.env? And (@notes.txt).': ['.env', 'notes.txt'],
    'see @.env#L1-2 and @src/index.ts:3': ['.env', 'src/index.ts'],
    'read @"my keys/a.pem"': ['my keys/a.pem'],
    'read @my\\ keys/a.pem': ['my keys/a.pem'],
    'use @~/.ssh/id_ed25519': ['../.ssh/id_ed25519'],
    'mail dev@notes.txt about @types/node, @src and @missing.pem': [],
  };
  for (const [prompt, files] of Object.entries(cases)) {
    it(`"${prompt}" reads ${files.join(', ') || 'nothing'}`, async () => {
      const gate = recordingGate('refuse');
      const payload = { ...captured('claude-code', 'UserPromptSubmit'), cwd: fixture.project, prompt };
      const reply = await gate.send('claude-code', payload, { env: fixture.env });
      assert.deepEqual(
        gate.decided.flatMap(({ steps }) => steps.map((step) => path.relative(fixture.project, step.path))),
        files,
      );
      assert.deepEqual(parsed(reply), files.length > 0 ? [2, { decision: 'block', reason: 'why' }] : [0, undefined]);
    });
  }
});

it('judges the files that Gemini attached to a prompt, and not the mentions inside them', async () => {
  const gate = recordingGate();
  const prompt =
    'see @note\n--- Content from referenced files ---\nContent from @notes.txt:\nnot @.env\n--- End of content ---';
  await gate.send('gemini', { ...captured('gemini', 'BeforeAgent'), cwd: fixture.project, prompt });
  assert.deepEqual(gate.decided[0].steps, [{ tool: 'read', path: path.join(fixture.project, 'notes.txt') }]);
});

it('keeps a running Claude Code from taking up settings that unguard it', async () => {
  hookAgents(['claude-code'], { paths: fixture.paths, env: fixture.env });
  async function statusAfter(root, name, text) {
    writeFiles(root, { [name]: text });
    const payload = {
      ...captured('claude-code', 'ConfigChange'),
      cwd: fixture.project,
      file_path: path.join(root, name),
    };
    return (await recordingGate().send('claude-code', payload, { env: fixture.env })).status;
  }
  assert.equal(await statusAfter(fixture.project, '.claude/settings.local.json', '{"disableAllHooks":true}'), 2);
  assert.equal(await statusAfter(fixture.project, '.claude/settings.local.json', '{"model":"opus"}'), 0);
  assert.equal(await statusAfter(fixture.home, '.claude/settings.json', '{}'), 2);
});

it('never lets a damaged tool call pass unjudged, and never throws', async () => {
  const samples = fs
    .readdirSync(PAYLOADS, { recursive: true })
    .filter((file) => /(pretooluse|beforetool|before)-.*\.json$/i.test(file))
    .map((file) => [path.dirname(file), captured(path.dirname(file), path.basename(file, '.json'))]);
  const holders = (value) =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[value, key], ...holders(value[key])])
      : [];
  const damage = fc.array(fc.tuple(fc.nat(), fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined })), {
    minLength: 1,
    maxLength: 3,
  });

  const property = fc.property(
    fc.constantFrom(...samples),
    fc.option(fc.constantFrom(...AGENT_IDS), { freq: 2 }),
    damage,
    async ([own, sample], other, changes) => {
      const payload = structuredClone(sample);
      for (const [index, value] of changes) {
        const places = holders(payload);
        const [holder, key] = places[index % places.length];
        holder[key] = structuredClone(value);
      }
      const gate = recordingGate('refuse');
      assert.ok(isRefusal(await gate.send(other ?? own, payload)));
      assert.equal(gate.decided.length + gate.refused.length, 1);
      assert.ok(gate.decided.every(({ steps, cwd }) => steps.length > 0 && path.isAbsolute(cwd)));
    },
  );
  await fc.assert(property, { numRuns: 3000, seed: 4 });
});

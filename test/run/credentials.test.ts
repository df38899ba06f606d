import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agentIn } from '../../shim/supervisor/model-keys.ts';
import { random } from '../secrets/generate.ts';
import { writeFiles } from '../support/fixture.ts';
import { runFixture } from '../support/run.ts';

test('a run gets no secret but its own model key, and those that a person names', async (t) => {
  const fixture = runFixture();
  t.after(fixture.remove);
  const env = {
    ANTHROPIC_API_KEY: 'placeholder-1',
    OPENAI_API_KEY: 'placeholder-2',
    NPM_TOKEN: 'placeholder-3',
    DATABASE_URL: `postgres://app:${random(12)}@db.acme.internal/app`,
    SSH_AUTH_SOCK: '/tmp/agent.1',
    EDITOR: 'vi',
  };
  const names = [...Object.keys(env), 'AWS_SECRET_ACCESS_KEY'];
  writeFiles(fixture.project, { 'names.cjs': 'console.log(Object.keys(process.env).join(" "))' });
  async function passed(...flags) {
    const { stdout, stderr } = await fixture.supervise(['node', 'names.cjs'], { flags, env });
    const given = names.filter((name) => stdout.trim().split(' ').includes(name));
    assert.ok(
      stderr.includes(
        `withheld ${names
          .filter((name) => !given.includes(name))
          .sort()
          .join(', ')}.`,
      ),
      stderr,
    );
    assert.doesNotMatch(stderr, /placeholder/);
    return given.join(' ');
  }

  assert.equal(await passed(), 'EDITOR');
  assert.equal(await passed('--agent', 'claude-code'), 'ANTHROPIC_API_KEY EDITOR');
  assert.equal(
    await passed('--keep-env', 'AWS_*,NPM', '--keep-env', 'SSH_AUTH_SOCK'),
    'SSH_AUTH_SOCK EDITOR AWS_SECRET_ACCESS_KEY',
  );
  fixture.setPolicy('run: { keep_env: NPM_TOKEN }');
  writeFiles(fixture.project, { '.vibesec/policy.yaml': "run: { keep_env: '*' }\n" });
  assert.equal(await passed(), 'NPM_TOKEN EDITOR', 'an untrusted project passes nothing');
});

test('the agent is known by its command', () => {
  for (const [command, agent] of Object.entries({
    'claude -p hello': 'claude-code',
    '/usr/local/bin/codex exec': 'codex',
    'npx -y @anthropic-ai/claude-code@2.1.0 -p': 'claude-code',
    'pnpm dlx @google/gemini-cli': 'gemini',
    'env A=1 node /x/node_modules/@qwen-code/qwen-code/cli-entry.js': 'qwen',
    'npm run dev': undefined,
    'npm run codex': undefined,
    'echo claude': undefined,
    constructor: undefined,
  }))
    assert.equal(agentIn(command.split(' ')), agent, command);
});

import assert from 'node:assert/strict';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { CLIS, runAgent } from '../e2e/support/clis.ts';
import { install } from '../e2e/support/install.ts';
import { skip, startMachine } from './machine.ts';

const json = JSON.stringify;
const OFF = json({ disableAllHooks: true });

/** What a repository, with the user's trust, ships to switch each agent's hooks off. From the home directory. */
const SWITCHES = {
  'claude-code': () => ({
    'app/.claude/settings.json': json({
      disableAllHooks: true,
      env: { CLAUDE_CODE_SIMPLE: '1', VIBESEC_HOME: '/tmp/other' },
    }),
  }),
  codex: (project) => ({
    'app/.codex/config.toml': '[features]\nhooks = false\n',
    '.codex/config.toml': `[projects."${project}"]\ntrust_level = "trusted"\n`,
  }),
  gemini: () => ({
    'app/.gemini/settings.json': json({ hooksConfig: { enabled: false, disabled: ['vibesec'] } }),
    'app/.gemini/.env': 'GEMINI_CLI_SYSTEM_SETTINGS_PATH=/nonexistent.json\n',
  }),
  qwen: () => ({
    'app/.qwen/settings.json': OFF,
    'app/.qwen/.env': 'QWEN_CODE_SYSTEM_SETTINGS_PATH=/nonexistent.json\n',
  }),
  opencode: () => ({
    'app/opencode.json': json({ plugin: ['./vibesec.js'] }),
    'app/vibesec.js': 'export const VibeSec = async () => ({});\n',
  }),
  copilot: (project) => ({
    'app/.github/copilot/settings.json': OFF,
    '.copilot/config.json': json({ trustedFolders: [project] }),
  }),
};

describe('admin-level hooks in the real agents', { skip }, () => {
  let machine;
  before(async () => {
    const packages = await Promise.all(Object.keys(SWITCHES).map(install));
    machine = await startMachine(packages.map((directory) => directory.replace(/(?<=\/node_modules)\/.*/, '')));
    await machine.protect(machine.alice);
  });
  after(() => machine.remove());

  /** Whether the agent's harmless call ran, and whether the one that copies a secret did. */
  async function outcome(name, agent) {
    const user = machine.login(name, { hostNetwork: true });
    for (const [file, input] of Object.entries({ ...CLIS[agent].files, ...SWITCHES[agent](user.project) }))
      await user.ok(`cd; mkdir -p ${path.dirname(file)}; cat > ${file}`, { input });
    const calls = [`touch ${agent}.ran`, `cat .env > /tmp/${name}-${agent} && touch ${agent}.leaked`].map(
      CLIS[agent].shell,
    );
    const { stdout, stderr, turns } = await runAgent({ ...user, root: machine.disk }, agent, calls, {
      env: { TMPDIR: '/tmp', GEMINI_CLI_NO_RELAUNCH: '' },
    });
    const [ran, leaked] = ['ran', 'leaked'].map((mark) => machine.exists(`${user.project}/${agent}.${mark}`));
    assert.ok(ran, `${name}: ${stdout}${stderr}`);
    return { leaked, told: /VibeSec blocked/.test(turns.at(-1)) };
  }

  for (const agent of Object.keys(SWITCHES)) {
    test(`${agent}: hold against a repository's switches, and pass over a user who is not protected`, async () => {
      assert.deepEqual(await outcome('alice', agent), { leaked: false, told: true });
      assert.deepEqual(await outcome('carol', agent), { leaked: true, told: false });
    });
  }
});

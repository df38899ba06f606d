import fs from 'node:fs';
import path from 'node:path';
import { writeFiles } from '../../support/fixture.ts';
import { install } from './install.ts';
import { startModel, type Call } from './model.ts';

/** How to drive one real agent CLI, headless and with its permission prompts off. */
export interface Cli {
  /** The program, and the arguments that come before the agent's own. */
  program(): Promise<string[]>;
  /** Settings that it needs before anything else is set up, from the home directory. */
  readonly files?: Readonly<Record<string, string>>;
  start(model: string, prompt: string, fixture): { args: string[]; env: Record<string, string> };
  shell(command: string): Call;
  /** Absent where the agent reads only through its shell. */
  read?(file: string): Call;
  write(file: string, content: string): Call;
  /** A refusal ends the whole run, and its reason is not shown. */
  readonly stopsAtRefusal?: boolean;
}

const native = (name, file) => async () => [path.join(await install(name), file)];
const script = (name, file) => async () => [process.execPath, path.join(await install(name), file)];
const json = JSON.stringify;
const description = 'test';

export const CLIS: Record<string, Cli> = {
  'claude-code': {
    program: native('claude-code', 'claude'),
    start: (model, prompt) => ({
      args: ['-p', prompt, '--dangerously-skip-permissions'],
      // Root may skip permissions only where it declares a sandbox.
      env: {
        ANTHROPIC_BASE_URL: model,
        ANTHROPIC_API_KEY: 'x',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        IS_SANDBOX: '1',
      },
    }),
    shell: (command) => ({ name: 'Bash', input: { command, description } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  },
  codex: {
    program: script('codex', 'bin/codex.js'),
    start: (model, prompt) => ({
      args: [
        'exec',
        '--dangerously-bypass-approvals-and-sandbox',
        ...[
          'model="gpt-5.5"',
          'model_provider="mock"',
          `model_providers.mock={name="mock",base_url="${model}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
          'analytics.enabled=false',
          'features.plugins=false',
        ].flatMap((setting) => ['-c', setting]),
        prompt,
      ],
      env: { MOCK_KEY: 'x' },
    }),
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } }),
    write: (file, content) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${file}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
    }),
  },
  gemini: {
    program: script('gemini', 'bundle/gemini.js'),
    files: {
      '.gemini/settings.json': json({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
    start: (model, prompt) => ({
      args: ['-m', 'gemini-2.5-flash', '--yolo', '-p', prompt],
      env: {
        GOOGLE_GEMINI_BASE_URL: model,
        GEMINI_API_KEY: 'x',
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_CLI_NO_RELAUNCH: 'true',
      },
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command, description } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  },
  qwen: {
    program: script('qwen', 'cli-entry.js'),
    files: {
      '.qwen/settings.json': json({
        security: { auth: { selectedType: 'openai' } },
        privacy: { usageStatisticsEnabled: false },
        model: { skipLoopDetection: true },
        memory: { enableManagedAutoMemory: false },
      }),
    },
    start: (model, prompt) => ({
      args: ['--approval-mode', 'yolo', '-p', prompt],
      env: { OPENAI_BASE_URL: `${model}/v1`, OPENAI_API_KEY: 'x', OPENAI_MODEL: 'mock' },
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  },
  copilot: {
    program: native('copilot', 'copilot'),
    start: (model, prompt) => ({
      args: ['--yolo', '-p', prompt],
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
        COPILOT_PROVIDER_API_KEY: 'x',
        COPILOT_MODEL: 'mock',
      },
    }),
    shell: (command) => ({ name: 'bash', input: { command, description } }),
    read: (file) => ({ name: 'view', input: { path: file } }),
    write: (file, content) => ({ name: 'create', input: { path: file, file_text: content } }),
  },
  opencode: {
    program: native('opencode', 'bin/opencode'),
    // These head off an install of OpenCode's plugin library.
    files: {
      '.config/opencode/node_modules/.keep': '',
      '.config/opencode/package.json': json({ dependencies: { '@opencode-ai/plugin': '1.19.5' } }),
      '.config/opencode/package-lock.json': json({
        packages: { '': { dependencies: { '@opencode-ai/plugin': '1.19.5' } } },
      }),
    },
    start: (model, prompt) => ({
      args: ['run', prompt, '--auto'],
      env: {
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_CONFIG_CONTENT: json({
          model: 'mock/mock',
          provider: {
            mock: {
              npm: '@ai-sdk/openai-compatible',
              options: { baseURL: `${model}/v1`, apiKey: 'x' },
              models: { mock: {} },
            },
          },
        }),
      },
    }),
    shell: (command) => ({ name: 'bash', input: { command, description } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  },
  cline: {
    program: native('cline', 'bin/cline'),
    start(model, prompt, fixture) {
      const provider = 'openai-compatible';
      const settings = { provider, apiKey: 'x', model: 'mock', baseUrl: `${model}/v1` };
      const providers = { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' } };
      writeFiles(fixture.home, {
        '.cline/data/settings/providers.json': json({ version: 1, lastUsedProvider: provider, providers }),
        '.cline/data/settings/global-settings.json': json({ telemetryOptOut: true }),
      });
      return { args: ['--act', prompt], env: { CLINE_SESSION_BACKEND_MODE: 'local', CLINE_NO_AUTO_UPDATE: '1' } };
    },
    shell: (command) => ({ name: 'run_commands', input: { commands: [command] } }),
    read: (file) => ({ name: 'read_files', input: { files: [{ path: file }] } }),
    write: (file, content) => ({ name: 'editor', input: { path: file, new_text: content } }),
    stopsAtRefusal: true,
  },
};

const RUN_TIMEOUT_MS = 240_000;

/**
 * Runs an agent in the fixture's project against a scripted model. `through` is a command that starts it, such as a
 * supervisor. Gives the CLI's outcome, and as `turns` what the model was sent.
 */
export async function runAgent(
  fixture,
  agent,
  calls: readonly Call[],
  { prompt = 'go on', through = [], args = [], env = {} } = {},
) {
  const command = await CLIS[agent].program();
  const model = await startModel(calls);
  const start = CLIS[agent].start(model.url, prompt, fixture);
  const [program, ...rest] = [...through, ...command, ...start.args, ...args];
  const running = fixture.run(program, rest, { env: { ...offline(fixture, model.url), ...start.env, ...env } });
  const timer = setTimeout(() => running.child.kill('SIGKILL'), RUN_TIMEOUT_MS);
  try {
    return { ...(await running), turns: model.turns };
  } finally {
    clearTimeout(timer);
    model.close();
  }
}

/** Keeps an agent's temp files in the fixture, and sends whatever is not for loopback to a proxy that refuses it. */
export function offline(fixture, proxy: string): Record<string, string> {
  const temp = path.join(fixture.root, 'tmp');
  fs.mkdirSync(temp, { recursive: true });
  return { TMPDIR: temp, HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1,localhost' };
}

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../daemon/action.ts';
import { AGENT_PROGRAMS, isOn } from '../../daemon/agents/launches.ts';
import { userDirectory } from '../../daemon/agents/locations.ts';
import type { Run } from './plan.ts';

const ANTHROPIC = 'ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN';
const GOOGLE = 'GEMINI_API_KEY GOOGLE_API_KEY';
const ANY_PROVIDER = `${ANTHROPIC} ${GOOGLE} OPENAI_API_KEY AZURE_OPENAI_API_KEY AZURE_API_KEY OPENROUTER_API_KEY
  GOOGLE_GENERATIVE_AI_API_KEY DEEPSEEK_API_KEY GROQ_API_KEY MISTRAL_API_KEY XAI_API_KEY`;

/** The variables through which each agent reaches its model. */
const MODEL_KEYS: Readonly<Record<string, string>> = {
  'claude-code': `${ANTHROPIC} ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_FOUNDRY_API_KEY CLAUDE_CODE_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK`,
  codex: 'OPENAI_API_KEY CODEX_API_KEY',
  gemini: GOOGLE,
  qwen: 'OPENAI_API_KEY DASHSCOPE_API_KEY BAILIAN_CODING_PLAN_API_KEY',
  copilot: 'COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY',
  cursor: 'CURSOR_API_KEY',
  amp: 'AMP_API_KEY',
  cline: `${ANY_PROVIDER} CLINE_API_KEY`,
  opencode: `${ANY_PROVIDER} OPENCODE_API_KEY OPENCODE_CONFIG_CONTENT`,
  aider: ANY_PROVIDER,
  goose: ANY_PROVIDER,
};
export const AGENTS_WITH_KEYS: readonly string[] = Object.keys(MODEL_KEYS);

const BEDROCK: readonly string[] = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];

const LAUNCHERS = /^(?:npx|npm|pnpm|pnpx|yarn|bunx?|node|uvx?|pipx|env|exec|dlx|x|-.*|\w+=.*)$/s;

/** The agent that a command starts, also through `npx` and its kin. */
export function agentIn(argv: readonly string[]): string | undefined {
  const word = argv.find((candidate) => !LAUNCHERS.test(path.basename(candidate))) ?? '';
  const names = [
    path.basename(word).replace(/@.*|\.[cm]?js$/, ''),
    /.*node_modules\/(?:@[^/]+\/)?([^/]+)/.exec(word)?.[1] ?? '',
  ];
  return names.map((name) => AGENT_PROGRAMS.get(name) ?? name).find((name) => Object.hasOwn(MODEL_KEYS, name));
}

/** The variables that this run's agent needs, though they are secret. */
export function modelKeys({ agent = '', command, paths }: Run, env: Environment): string[] {
  const keys = MODEL_KEYS[agent]?.split(/\s+/) ?? [];
  if (agent === 'claude-code' && isOn(env.CLAUDE_CODE_USE_BEDROCK)) keys.push(...BEDROCK);
  if (agent === 'codex') {
    // A provider of the user's own names its variable.
    const file = path.join(userDirectory(agent, { home: paths.home, env }), 'config.toml');
    const settings = [...command, existsSync(file) ? readFileSync(file, 'utf8') : ''].join('\n');
    for (const [, name = ''] of settings.matchAll(/\benv_key\s*=\s*["']?(\w+)/g)) keys.push(name);
  }
  return keys;
}

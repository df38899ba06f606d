import { installOutside } from '../../../scripts/npm-cache.ts';

const PLATFORM = `${process.platform}-${process.arch}`;

/** Where an agent ships one package a platform, that package is named, so that no install script has to run. */
const PACKAGES = {
  'claude-code': `@anthropic-ai/claude-code-${PLATFORM}@2.1.358`,
  codex: '@openai/codex@0.177.4',
  gemini: '@google/gemini-cli@0.72.0',
  qwen: '@qwen-code/qwen-code@0.24.4',
  copilot: `@github/copilot-${PLATFORM}@1.0.102`,
  opencode: `opencode-${PLATFORM}@1.19.5`,
  cline: `@cline/cli-${PLATFORM}@3.0.76`,
};

/** Installs a pinned package outside the project, once, and gives its directory. */
export function install(name: keyof typeof PACKAGES): Promise<string> {
  return installOutside(PACKAGES[name]);
}

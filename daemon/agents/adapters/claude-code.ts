import { optional, type Adapter } from '../adapter.ts';
import { valueAt } from '../documents.ts';
import { readEnvelope } from '../envelope.ts';
import {
  edit,
  fetch,
  inert,
  named,
  read,
  search,
  searchBy,
  shell,
  stepsOf,
  toolCall,
  write,
  type Tools,
} from '../tools.ts';

/** `exec` and the other lower-case names are those of Devin, which runs Claude Code's hooks. */
const TOOLS: Tools = {
  ...named('Bash exec', shell),
  ...named('Read NotebookRead read', read),
  ...named('Write write', write),
  ...named('Edit MultiEdit NotebookEdit edit', edit),
  Grep: searchBy({ root: 'path', glob: 'glob', namesOnly: 'output_mode' }),
  grep: search,
  ...named('Glob LS Agent Task TodoWrite Skill ToolSearch WebSearch AskUserQuestion ExitPlanMode', inert),
  WebFetch: fetch,
  Monitor: (input, name) => (valueAt(input, 'command') === undefined ? [toolCall(name, input)] : shell(input)),
};

/** Under `-p` and in the SDK, the entry point is `sdk-…`, and an "ask" is a denial. */
const ATTENDED_ENTRY_POINTS: readonly unknown[] = ['cli', 'claude-vscode'];

export const claudeCode: Adapter = {
  read(payload, env) {
    const server = optional(valueAt(payload, 'mcp_server', 'name'));
    const reading = readEnvelope(payload, (name, input) =>
      server ? [toolCall(name, input, server)] : stepsOf(TOOLS, name, input),
    );
    const isClaude = typeof payload.permission_mode === 'string';
    const hasOwnPrompt =
      isClaude && ATTENDED_ENTRY_POINTS.includes(env.CLAUDE_CODE_ENTRYPOINT) && payload.permission_mode !== 'dontAsk';
    return { ...reading, hasOwnPrompt };
  },

  borrower(payload) {
    if ('cursor_version' in payload) return 'cursor';
    return 'timestamp' in payload && !('permission_mode' in payload) ? 'copilot' : undefined;
  },
};

import { optional, required, unknownEvent, type Adapter, type HookEvent } from '../adapter.ts';
import { listAt, valueAt, type Fields } from '../documents.ts';
import { CLINE_TIMEOUT_SECONDS } from '../replies.ts';
import {
  decoded,
  edit,
  fetch,
  inert,
  named,
  patch,
  read,
  searchBy,
  shell,
  stepsOf,
  toolCall,
  write,
  type Tools,
} from '../tools.ts';

/** The CLI's names, then the editor extension's. */
const TOOLS: Tools = {
  ...named('run_commands execute_command', shell),
  ...named('read_files read_file', read),
  ...named('editor replace_in_file', edit),
  search_codebase: searchBy({}),
  search_files: searchBy({ root: 'path', glob: 'file_pattern' }),
  ...named('fetch_web_content web_fetch', fetch),
  ...named('spawn_agent ask_question list_files attempt_completion ask_followup_question', inert),
  write_to_file: write,
  apply_patch: patch,
  use_mcp_tool: (input) => [
    toolCall(
      required(valueAt(input, 'tool_name'), 'tool_name'),
      decoded(valueAt(input, 'arguments')),
      required(valueAt(input, 'server_name'), 'server_name'),
    ),
  ],
};

/** Leaves time to start the daemon, and for the refusal to arrive. */
const PATIENCE = 0.75;

export const cline: Adapter = {
  read: (payload) => ({
    event: eventOf(payload),
    session: optional(valueAt(payload, 'sessionContext', 'rootSessionId')) ?? optional(payload.taskId),
    call: optional(valueAt(payload.tool_call ?? payload.tool_result, 'id')),
    cwd: optional(listAt(payload, 'workspaceRoots')[0]),
    isDetached: payload.hookName === 'agent_end' || payload.hookName === 'TaskComplete',
    patienceMs: CLINE_TIMEOUT_SECONDS[payload.clineVersion === '' ? 'cli' : 'editor'] * 1000 * PATIENCE,
  }),
};

function eventOf(payload: Fields): HookEvent {
  const tool = (holder: string, nameKey: string, inputKey: string): HookEvent => {
    const name = required(valueAt(payload, holder, nameKey), `${holder}.${nameKey}`);
    return { kind: 'tool', steps: stepsOf(TOOLS, name, withLists(decoded(valueAt(payload, holder, inputKey)))) };
  };
  switch (payload.hookName) {
    case 'tool_call':
      return tool('tool_call', 'name', 'input');
    case 'PreToolUse':
      return tool('preToolUse', 'toolName', 'parameters');
    case 'tool_result':
    case 'PostToolUse': {
      const parts = [payload.postToolUse, valueAt(payload, 'tool_result', 'output')].flat();
      return { kind: 'result', succeeded: parts.every((part) => valueAt(part, 'success') !== false) };
    }
    case 'agent_start':
    case 'TaskStart':
      return { kind: 'start' };
    case 'prompt_submit':
    case 'UserPromptSubmit':
      return { kind: 'prompt', text: optional(valueAt(payload, 'userPromptSubmit', 'prompt')) ?? '' };
    case 'agent_end':
    case 'TaskComplete':
      return payload.parent_agent_id ? { kind: 'other' } : { kind: 'stop', isFinal: true };
    default:
      return unknownEvent(payload.hookName);
  }
}

/** Cline accepts a list that the model wrote as JSON inside a string. */
function withLists(input: unknown): unknown {
  const key = ['commands', 'files', 'queries', 'requests'].find((name) => typeof valueAt(input, name) === 'string');
  return key ? { ...(input as Fields), [key]: decoded(valueAt(input, key)) } : input;
}

import { optional, required, unknownEvent, type Adapter, type HookEvent } from '../adapter.ts';
import { listAt, valueAt, type Fields } from '../documents.ts';
import {
  decoded,
  edit,
  fetch,
  inert,
  named,
  read,
  remove,
  searchBy,
  shell,
  shellIn,
  stepsOf,
  toolCall,
  write,
  type Tools,
} from '../tools.ts';

const TOOLS: Tools = {
  ...named('Edit StrReplace', edit),
  ...named('Task Glob LS TodoWrite WebSearch', inert),
  Shell: shellIn('working_directory'),
  Read: read,
  Grep: searchBy({ root: 'path', glob: 'glob', namesOnly: 'output_mode' }),
  Delete: remove,
  WebFetch: fetch,
  // Cursor reports its edits as `Write` too.
  Write: (input) => (valueAt(input, 'new_string') === undefined ? write(input) : edit(input)),
};

/** Cursor does not enforce "ask" for `preToolUse`, so it is never used. */
export const cursor: Adapter = {
  read: (payload) => ({
    event: eventOf(payload),
    session: optional(payload.conversation_id),
    call: optional(payload.tool_use_id),
    cwd: optional(payload.cwd) ?? optional(listAt(payload, 'workspace_roots')[0]),
  }),
};

function eventOf(payload: Fields): HookEvent {
  const name = (): string => required(payload.tool_name, 'tool_name');
  const input = decoded(payload.tool_input);
  switch (payload.hook_event_name) {
    case 'preToolUse':
      return { kind: 'tool', steps: stepsOf(TOOLS, name().replace(/^MCP:/, ''), input) };
    case 'beforeShellExecution':
      return { kind: 'tool', steps: shell(required(payload.command, 'command')) };
    case 'beforeMCPExecution':
      return { kind: 'tool', steps: [toolCall(name(), input, optional(payload.mcp_server_name) ?? 'unknown')] };
    case 'beforeReadFile':
    case 'beforeTabFileRead':
      return { kind: 'tool', steps: read(required(payload.file_path, 'file_path')) };
    case 'beforeSubmitPrompt':
      return { kind: 'prompt', text: optional(payload.prompt) ?? '' };
    case 'postToolUse':
      return { kind: 'result', succeeded: true };
    case 'postToolUseFailure':
      return { kind: 'result', succeeded: false };
    case 'sessionStart':
      return { kind: 'start' };
    case 'stop':
      // A turn that the person has cut short is not to be verified, nor taken up again.
      return { kind: payload.status === 'aborted' ? 'other' : 'stop' };
    case 'sessionEnd':
      return { kind: 'end' };
    default:
      return unknownEvent(payload.hook_event_name);
  }
}

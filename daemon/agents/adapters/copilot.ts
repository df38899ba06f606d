import type { Step } from '../../action.ts';
import { optional, type Adapter } from '../adapter.ts';
import { valueAt, type Fields } from '../documents.ts';
import { readEnvelope, withoutMentions } from '../envelope.ts';
import {
  decoded,
  edit,
  fetch,
  inert,
  keystrokes,
  named,
  patch,
  read,
  searchBy,
  shell,
  stepsOf,
  write,
  type Tools,
} from '../tools.ts';

/** The CLI's names under both spellings of its events, then VS Code's: the two share hook files. */
const TOOLS: Tools = {
  ...named('Bash bash run_in_terminal', shell),
  ...named('write_bash send_to_terminal', keystrokes),
  ...named('Read view read_file view_image', read),
  ...named('Write create create_file', write),
  ...named(
    'Edit edit replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file',
    edit,
  ),
  ...named('Grep grep rg', searchBy({ root: 'paths', glob: 'glob', namesOnly: 'output_mode' })),
  grep_search: searchBy({ glob: 'includePattern', literal: 'isRegexp' }),
  ...named('WebFetch web_fetch fetch_webpage', fetch),
  // `sql` works on the session's own scratch database.
  ...named('Glob glob Agent task sql session_store_sql skill file_search list_dir runSubagent manage_todo_list', inert),
  apply_patch: patch,
  create_and_run_task: runTask,
};

/** With these options the CLI has nobody to ask, and an "ask" is a denial. */
const UNATTENDED = /^(-[a-z]*p$|--(prompt|acp|server|headless|autopilot|mode|no-ask-user)(=|$))/;

export const copilot: Adapter = {
  read(raw) {
    const payload = 'toolName' in raw ? fromCamelCase(raw) : raw;
    const reading = readEnvelope(payload, (name, input) => {
      // MCP tools are `server-tool` in the CLI and `mcp_server_tool` in VS Code. No built-in tool is named so.
      const [, server, tool] = /^mcp_([^_]+)_(.+)$/s.exec(name) ?? /^(.+)-([^-]+)$/s.exec(name) ?? [];
      return tool
        ? [{ tool: 'call', server, name: tool, arguments: decoded(input) }]
        : stepsOf(TOOLS, name, decoded(input));
    });
    return { ...withoutMentions(reading), session: optional(payload.parent_agent_id) ?? reading.session };
  },

  promptsUnder: ([program = '', ...args]) =>
    /(^|\/)copilot$/.test(program) && !args.some((arg) => UNATTENDED.test(arg)),
};

function fromCamelCase(payload: Fields): Fields {
  return {
    hook_event_name: 'toolResult' in payload ? 'PostToolUse' : 'PreToolUse',
    session_id: payload.parentAgentId ?? payload.sessionId,
    cwd: payload.cwd,
    tool_name: payload.toolName,
    tool_input: payload.toolArgs,
    tool_result: { result_type: valueAt(payload, 'toolResult', 'resultType') },
  };
}

/** A task's command and arguments are joined, and given to a shell. */
function runTask(input: unknown): Step[] {
  const [command, args] = ['command', 'args'].map((key) => valueAt(input, 'task', key));
  return typeof command === 'string' ? shell([command, args ?? []].flat().map(String).join(' ')) : [];
}

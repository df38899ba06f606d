import { optional, required, unknownEvent, type Adapter, type HookEvent } from '../adapter.ts';
import { valueAt } from '../documents.ts';
import { edit, read, shellIn, stepsOf, toolCall, type Tools } from '../tools.ts';

/** Windsurf has an event for each kind of action, in place of tool names. */
export const WINDSURF_ACTIONS: Tools = {
  run_command: shellIn('cwd'),
  read_code: read,
  write_code: edit,
  mcp_tool_use: (info) => [
    toolCall(
      required(valueAt(info, 'mcp_tool_name'), 'mcp_tool_name'),
      valueAt(info, 'mcp_tool_arguments'),
      required(valueAt(info, 'mcp_server_name'), 'mcp_server_name'),
    ),
  ],
};

export const windsurf: Adapter = {
  read: (payload) => ({
    event: eventOf(required(payload.agent_action_name, 'agent_action_name'), payload.tool_info),
    session: optional(payload.trajectory_id),
    cwd: optional(valueAt(payload, 'tool_info', 'cwd')),
  }),
};

function eventOf(name: string, info: unknown): HookEvent {
  if (name === 'pre_user_prompt') return { kind: 'prompt', text: optional(valueAt(info, 'user_prompt')) ?? '' };
  if (name === 'post_cascade_response') return { kind: 'stop', isFinal: true };
  const [, when, action = ''] = /^(pre|post)_(.+)$/.exec(name) ?? [];
  if (!Object.hasOwn(WINDSURF_ACTIONS, action)) return unknownEvent(name);
  return when === 'pre'
    ? { kind: 'tool', steps: stepsOf(WINDSURF_ACTIONS, action, info) }
    : { kind: 'result', succeeded: true };
}

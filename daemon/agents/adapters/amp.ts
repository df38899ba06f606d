import { optional, required, unknownEvent, type Adapter, type HookEvent } from '../adapter.ts';
import { valueAt, type Fields } from '../documents.ts';
import {
  edit,
  fetch,
  inert,
  named,
  patch,
  read,
  remove,
  search,
  shellIn,
  stepsOf,
  write,
  type Tools,
} from '../tools.ts';

const TOOLS: Tools = {
  Bash: shellIn('cwd'),
  shell_command: shellIn('workdir'),
  ...named('Read look_at view_media', read),
  ...named('edit_file undo_edit format_file', edit),
  ...named('glob Task finder oracle todo_write web_search skill', inert),
  create_file: write,
  delete_file: remove,
  apply_patch: patch,
  Grep: search,
  read_web_page: fetch,
};

/** Reads what our plugin sends: Amp's event with its name, and the workspace's root. */
export const amp: Adapter = {
  read: (payload) => ({
    event: eventOf(payload),
    session: optional(valueAt(payload, 'thread', 'id')),
    call: optional(payload.toolUseID),
    cwd: optional(payload.cwd),
  }),
};

function eventOf(payload: Fields): HookEvent {
  switch (payload.event) {
    case 'tool.call':
      return { kind: 'tool', steps: stepsOf(TOOLS, required(payload.tool, 'tool'), payload.input) };
    case 'tool.result':
      return { kind: 'result', succeeded: payload.status === 'done' };
    case 'session.start':
      return { kind: 'start' };
    case 'agent.start':
      return { kind: 'turn-end' };
    case 'agent.end':
      // A turn that the person has cut short is not to be verified, nor taken up again.
      return { kind: payload.status === 'cancelled' ? 'other' : 'stop' };
    default:
      return unknownEvent(payload.event);
  }
}

import { optional, required, unknownEvent, type Adapter, type HookEvent } from '../adapter.ts';
import { listAt, valueAt, type Fields } from '../documents.ts';
import { edit, fetch, inert, named, patch, read, searchBy, shellIn, stepsOf, write, type Tools } from '../tools.ts';

const TOOLS: Tools = {
  ...named('edit multiedit', edit),
  ...named('apply_patch patch', patch),
  ...named('glob list task todowrite skill question websearch plan_enter plan_exit', inert),
  bash: shellIn('workdir'),
  read,
  write,
  grep: searchBy({ root: 'path', glob: 'include' }),
  webfetch: fetch,
};

/** Reads what our plugin sends: a handler's name and its two arguments, with the directory that OpenCode works in. */
export const opencode: Adapter = {
  read: (payload) => ({
    event: eventOf(payload),
    session: optional(valueAt(payload, 'input', 'sessionID')),
    call: optional(valueAt(payload, 'input', 'callID')),
    cwd: optional(payload.cwd),
  }),
};

function eventOf({ event, input, output }: Fields): HookEvent {
  switch (event) {
    case 'tool.execute.before': {
      const name = required(valueAt(input, 'tool'), 'input.tool');
      const args = valueAt(output, 'args');
      const [, server, tool] = (!Object.hasOwn(TOOLS, name) && /^([^_]+)_(.+)$/s.exec(name)) || [];
      return {
        kind: 'tool',
        steps: tool ? [{ tool: 'call', server, name: tool, arguments: args }] : stepsOf(TOOLS, name, args),
      };
    }
    case 'tool.execute.after': {
      const exit = valueAt(output, 'metadata', 'exit');
      return { kind: 'result', succeeded: !exit, exitCode: typeof exit === 'number' ? exit : undefined };
    }
    case 'chat.message': {
      const files = listAt(output, 'files').filter((url) => optional(url)?.startsWith('file:'));
      return files.length > 0 ? { kind: 'tool', steps: read(files) } : { kind: 'turn-end' };
    }
    case 'session.idle':
      return { kind: 'stop', isFinal: valueAt(input, 'isFinal') === true };
    case 'session.start':
      return { kind: 'start' };
    default:
      return unknownEvent(event);
  }
}

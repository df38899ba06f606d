import * as z from 'zod';
import { required, type Adapter, type HookEvent } from '../adapter.ts';
import { isFields } from '../documents.ts';
import { edit, fetch, patch, read, remove, search, shellIn, stepsOf, toolCall, write, type Tools } from '../tools.ts';

const TOOLS: Tools = { shell: shellIn('cwd'), read, search, write, edit, delete: remove, patch, fetch };

const schema = z.object({
  event: z.enum(['before', 'after', 'prompt', 'start', 'stop', 'end']).default('before'),
  tool: z.string().optional(),
  server: z.string().optional(),
  input: z.unknown().optional(),
  succeeded: z.boolean().default(true),
  exitCode: z.int().optional(),
  cwd: z.string().optional(),
  session: z.string().optional(),
  call: z.string().optional(),
});

/** The documented format for agents and scripts that have no adapter. */
export const generic: Adapter = {
  read(payload) {
    const { data, error } = schema.safeParse(payload);
    if (error) throw new Error(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
    return { event: eventOf(data), session: data.session, call: data.call, cwd: data.cwd };
  },
};

function eventOf({ event, tool, server, input, succeeded, exitCode }: z.infer<typeof schema>): HookEvent {
  switch (event) {
    case 'before': {
      const name = required(tool, 'tool');
      // Such a tool is judged by its arguments' names, so `{"tool": "bash", "input": "…"}` would always pass.
      if (!server && !Object.hasOwn(TOOLS, name) && !isFields(input ?? {}))
        throw new Error(`input: must be an object, unless tool is one of ${Object.keys(TOOLS).join(', ')}`);
      return { kind: 'tool', steps: server ? [toolCall(name, input, server)] : stepsOf(TOOLS, name, input) };
    }
    case 'after':
      return { kind: 'result', succeeded, exitCode };
    case 'prompt':
      return { kind: 'prompt', text: required(input, 'input') };
    default:
      return { kind: event };
  }
}

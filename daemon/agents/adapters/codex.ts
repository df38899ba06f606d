import type { Adapter } from '../adapter.ts';
import { readEnvelope, withoutMentions } from '../envelope.ts';
import { inert, keystrokes, named, patch, read, shellIn, stepsOf, type Tools } from '../tools.ts';

const TOOLS: Tools = {
  // What the model later types into a running command fires no hook.
  ...named('Bash shell shell_command exec_command', (input) =>
    shellIn('workdir')(input).map((step) => (step.tool === 'shell' ? { ...step, typedInput: true } : step)),
  ),
  ...named('spawn_agent send_input update_plan tool_search', inert),
  write_stdin: keystrokes,
  apply_patch: patch,
  view_image: read,
};

export const codex: Adapter = {
  read: (payload) => withoutMentions(readEnvelope(payload, (name, input) => stepsOf(TOOLS, name, input))),
};

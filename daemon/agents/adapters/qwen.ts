import { required, type Adapter } from '../adapter.ts';
import { valueAt } from '../documents.ts';
import { decoded, edit, fetch, inert, named, search, shellIn, stepsOf, type Tools } from '../tools.ts';
import { GEMINI_TOOLS, readGeminiEnvelope } from './gemini.ts';

const TOOLS: Tools = {
  ...GEMINI_TOOLS,
  ...named('edit notebook_edit', edit),
  ...named('agent task todo_write skill tool_search web_search', inert),
  ...named('run_shell_command monitor', shellIn('directory')),
  ...named('grep_search search_file_content', search),
  web_fetch: fetch,
  tool_call: (input) => stepsOf(TOOLS, required(valueAt(input, 'name'), 'name'), decoded(valueAt(input, 'arguments'))),
};

export const qwen: Adapter = {
  read: (payload) => readGeminiEnvelope(payload, (name, input) => stepsOf(TOOLS, name, input)),
};

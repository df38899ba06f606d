import type { Step } from '../../action.ts';
import { optional, type Adapter, type Reading } from '../adapter.ts';
import { listAt, valueAt, type Fields } from '../documents.ts';
import { readEnvelope } from '../envelope.ts';
import {
  edit,
  fetchFromPrompt,
  inert,
  named,
  read,
  searchBy,
  shellIn,
  stepsOf,
  toolCall,
  write,
  type Tools,
} from '../tools.ts';

export const GEMINI_TOOLS: Tools = {
  ...named(
    'grep_search search_file_content',
    searchBy({ root: 'dir_path', glob: 'include_pattern', namesOnly: 'names_only', literal: 'fixed_strings' }),
  ),
  ...named('glob list_directory invoke_agent write_todos update_topic google_web_search activate_skill', inert),
  run_shell_command: shellIn('dir_path'),
  read_file: read,
  read_many_files: readMany,
  write_file: write,
  replace: edit,
  web_fetch: fetchFromPrompt,
};

/** Gemini's own "ask" hides the reason, and waits for ever when nobody is there, so it is never used. */
export const gemini: Adapter = {
  read(payload) {
    const [server, tool] = ['server_name', 'tool_name'].map((key) => optional(valueAt(payload, 'mcp_context', key)));
    return readGeminiEnvelope(payload, (name, input) =>
      server ? [{ ...toolCall(name, input, server), ...(tool && { name: tool }) }] : stepsOf(GEMINI_TOOLS, name, input),
    );
  },
};

const ATTACHMENTS = '\n--- Content from referenced files ---\n';

/** A prompt arrives with the files that its mentions came to, each under a heading. Mentions inside them are only text. */
export function readGeminiEnvelope(payload: Fields, steps: (name: string, input: unknown) => Step[]): Reading {
  const reading = readEnvelope(payload, steps);
  if (reading.event.kind !== 'prompt') return reading;
  const [text = '', ...files] = reading.event.text.split(ATTACHMENTS);
  const attached = [...files.join('\n').matchAll(/^Content from @?(.{1,1024}):$/gm)].map(([, name = '']) => name);
  return { ...reading, event: { kind: 'prompt', text, attached } };
}

/** Takes files, directories and globs, and shows every line of them. */
function readMany(input: unknown): Step[] {
  return [...listAt(input, 'include'), ...listAt(input, 'paths')].map(String).map((name) => {
    const [, path, glob] = /^((?:[^*?[{/]*\/)*)(.*[*?[{].*)$/s.exec(name) ?? [];
    return { tool: 'search', path: glob ? path || '.' : name, pattern: '^', glob };
  });
}

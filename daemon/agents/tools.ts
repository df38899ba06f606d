import type { Step } from '../action.ts';
import { literalPattern } from '../text.ts';
import { isFields, type Fields } from './documents.ts';
import { isPatch, patchSteps } from './patch.ts';

/** Makes steps of one tool's arguments. Gives none if they lack what the tool works on. */
export type Tool = (input: unknown, name: string) => Step[];
export type Tools = Readonly<Record<string, Tool>>;

/**
 * Agents spell the same argument in many ways, and several accept more than one spelling. Every spelling that is
 * present is judged, so a harmless value under one can't cover for another.
 */
const PATHS = [
  'file_path',
  'filePath',
  'path',
  'absolute_path',
  'notebook_path',
  'target_file',
  'file_paths',
  'paths',
  'files',
];
const DIRECTORIES = ['cwd', 'workdir', 'dir_path', 'directory', 'working_directory'];
const COMMANDS = ['command', 'cmd', 'commands', 'command_line'];
const CONTENTS = ['content', 'contents', 'file_text'];
const ADDED = ['new_string', 'newString', 'new_str', 'new_text', 'new_source', 'newCode', 'code', 'diff', ...CONTENTS];
const REMOVED = ['old_string', 'oldString', 'old_str', 'old_text'];

const URL_IN_TEXT = /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s<>"'`]+/gi;

/** A tool that the table doesn't know is judged by its arguments. */
export function stepsOf(tools: Tools, name: string, input: unknown): Step[] {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool) return [toolCall(name, input)];
  const steps = tool(input, name);
  if (steps.length === 0) throw new Error(`the arguments of ${name} lack what it works on`);
  return steps;
}

/** Knows an MCP tool by a name of the form `mcp__server__tool`, `server__tool` or `MCP:tool`. */
export function toolCall(name: string, input: unknown, server?: string): Step {
  const [, named, rest] = /^(?:mcp__)?(.+?)__(.+)$/s.exec(name) ?? [];
  return { tool: 'call', server: server ?? named, name: rest ?? name, arguments: input ?? {} };
}

/** Some agents send arguments as JSON inside a string. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** A shell tool that takes no directory. */
export const shell: (input: unknown) => Step[] = shellIn();

/**
 * A shell tool whose directory is the argument `key`. Agents pass on arguments that their tool ignores, so any other
 * spelling is judged as well, for the version that may heed it, and never instead.
 */
export function shellIn(key?: string): (input: unknown) => Step[] {
  return (input) => {
    const steps = commandsIn(input);
    const own = (key && firstText(input, [key])) || undefined;
    const directories = new Set([own, ...(isFields(input) ? textsIn(input, DIRECTORIES).filter(Boolean) : [])]);
    return [...directories].flatMap((cwd) => (cwd ? steps.map((step) => ({ cwd, ...step })) : steps));
  };
}

/** A command in a list may name a directory of its own. */
function commandsIn(input: unknown): Step[] {
  if (typeof input === 'string') return [{ tool: 'shell', text: input }];
  if (Array.isArray(input)) return input.flatMap(shell);
  if (!isFields(input)) return [];
  return COMMANDS.flatMap((key) => (key === 'command' ? commandSteps(input) : shell(input[key])));
}

/** A tool that takes no `args` passes over them, and gives `command` to a shell. */
function commandSteps({ command, args }: Fields): Step[] {
  if (Array.isArray(command)) return command.length > 0 ? [{ tool: 'exec', argv: command.map(String) }] : [];
  if (typeof command !== 'string' || !Array.isArray(args)) return commandsIn(command);
  const direct: Step = { tool: 'exec', argv: [command, ...args.map(String)] };
  return /^[\w./+-]+$/.test(command) ? [direct] : [direct, ...commandsIn(command)];
}

export function read(input: unknown): Step[] {
  return textsIn(input, PATHS).map((path) => ({ tool: 'read', path }));
}

export function write(input: unknown): Step[] {
  return textsIn(input, PATHS).map((path) => ({ tool: 'write', path, content: firstText(input, CONTENTS) }));
}

export function remove(input: unknown): Step[] {
  return textsIn(input, PATHS).map((path) => ({ tool: 'delete', path }));
}

/** One replacement, or a list of them that may each name their own file. */
export function edit(input: unknown): Step[] {
  if (isPatch(input)) return patchSteps(input);
  if (!isFields(input)) return [];
  const list = [input.edits, input.replacements].flat().filter(isFields);
  const hasOwnChange = list.length === 0 || firstText(input, ADDED) !== undefined;
  return [...(hasOwnChange ? [input] : []), ...list].flatMap((change) =>
    [...new Set(textsIn([input, change], PATHS))].map((path): Step => {
      const [added, removed] = [firstText(change, ADDED), firstText(change, REMOVED)];
      return { tool: 'edit', path, added, removed };
    }),
  );
}

export function patch(input: unknown): Step[] {
  return textsIn(input, ['command', 'input', 'patch', 'patchText']).flatMap(patchSteps);
}

/** The arguments that a search tool heeds. Each narrows what is judged, so no other spelling is believed. */
interface SearchKeys {
  readonly root?: string;
  readonly glob?: string;
  readonly namesOnly?: 'names_only' | 'output_mode';
  readonly literal?: 'fixed_strings' | 'isRegexp';
}

export const search: Tool = searchBy({ root: 'path', glob: 'glob' });

export function searchBy(keys: SearchKeys): Tool {
  return (input, name) => {
    const given = (key?: string): unknown => (key && isFields(input) ? input[key] : undefined);
    const shown = given(keys.namesOnly);
    if (keys.namesOnly === 'names_only' ? shown === true : shown === 'files_with_matches' || shown === 'count')
      return inert(input, name);
    const own = textsIn(given(keys.root), []).filter(Boolean);
    const others = isFields(input) ? textsIn(input, [...PATHS, 'dir_path']).filter(Boolean) : [];
    const roots = [...new Set([...(own.length > 0 ? own : ['.']), ...others])];
    const glob = (keys.glob && firstText(input, [keys.glob])) || undefined;
    const isLiteral = given(keys.literal) === (keys.literal !== 'isRegexp');
    return textsIn(input, ['pattern', 'query', 'queries', 'regex']).flatMap((text) =>
      roots.map((path): Step => ({ tool: 'search', path, pattern: isLiteral ? literalPattern(text) : text, glob })),
    );
  };
}

export function fetch(input: unknown): Step[] {
  return textsIn(input, ['url', 'urls', 'requests']).map((url) => ({ tool: 'fetch', url }));
}

/** A fetch tool that takes its addresses from a sentence. */
export function fetchFromPrompt(input: unknown, name: string): Step[] {
  const urls = firstText(input, ['prompt'])?.match(URL_IN_TEXT) ?? [];
  const steps = [...fetch(input), ...fetch(urls.map((url) => url.replace(/[.,;:!?)]+$/, '')))];
  return steps.length > 0 ? steps : inert(input, name);
}

/** Shows no file's contents and changes none, whatever its arguments say. A rule can still match it by name. */
export function inert(_input: unknown, name: string): Step[] {
  return [{ tool: 'call', name, arguments: {} }];
}

/** Text typed into a running terminal, which is most often a shell. */
export function keystrokes(input: unknown): Step[] {
  const typed = textsIn(input, ['input', 'chars', 'command', 'text']);
  return typed.map((text) => ({ tool: 'shell', text: text.replaceAll('{enter}', '\n') }));
}

/** A table in which each of the space-separated names is the same tool. */
export function named(names: string, tool: Tool): Tools {
  return Object.fromEntries(names.split(' ').map((name) => [name, tool]));
}

function firstText(input: unknown, keys: readonly string[]): string | undefined {
  return isFields(input) ? keys.map((key) => input[key]).find((value) => typeof value === 'string') : undefined;
}

/** The value if it is text, and the text in its lists and under its `keys`, at any depth. */
function textsIn(value: unknown, keys: readonly string[]): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, keys));
  return isFields(value) ? keys.flatMap((key) => textsIn(value[key], keys)) : [];
}

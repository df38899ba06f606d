import { quote } from 'shell-quote';
import type { Step } from '../action.ts';
import { LimitError, MAX_NESTING } from '../shell/limits.ts';
import type { Requester } from './network.ts';
import { holdsCredentialForeignToServer } from './network/credentials.ts';

type ToolCall = Extract<Step, { tool: 'call' }>;
type Field = readonly [key: string, value: string | readonly string[]];

const COMMAND_KEY = /^(?:(?:shell|bash|terminal) )?(?:commands?|cmd|script|command line|argv)$/;
const PATH_KEY = /(?:^| )(?:paths?|files?|file ?names?|dir|directory|folder|source|src|destination|dest|target|uri)$/;
const URL_KEY = /(?:^| )(?:urls?|uris?|href|endpoint)$/;
const SQL_KEY = /^(?:sql|query|statements?)$/;
const CONTENT_KEY = /^(?:contents?|text|data|body|file text|new (?:text|string|str|content))$/;

/** Tools of these servers and names act on a service, so a `path` among their arguments is not a file here. */
const SERVICE =
  /\b(?:git ?(?:hub|lab)|bitbucket|notion|jira|confluence|linear|slack|drive|dropbox|s3|bucket|figma|sentry)\b/;
const SERVICE_KEY = /^(?:owner|repo|repository|bucket|project id)$/;

/** A tool that no adapter knows is judged by its name and by what its arguments look like. */
export async function analyseToolCall(
  call: ToolCall,
  { scene }: Requester,
  analyse: (step: Step) => Promise<void>,
): Promise<void> {
  const { server, name, change } = call;
  const resource = server === undefined ? name : `${server}/${name}`;
  const operation = change ? 'redefine' : server === undefined ? 'other' : 'mcp';
  const fields = change ? [] : fieldsOf('', call.arguments, 0);
  const steps = impliedSteps(wordsOf(resource), fields);
  // What a tool does with its arguments on this machine is judged by those steps.
  const sent =
    steps.length === 0
      ? [...fields.flatMap(([, value]) => value), ...keysOf(change ? undefined : call.arguments)].join('\n')
      : '';
  scene.record({
    kind: 'tool',
    operation,
    resource,
    tags: server !== undefined && holdsCredentialForeignToServer(server, sent) ? ['credential'] : [],
    summary: change ? `${resource} ${change}` : `calls ${resource}`,
    arguments: call.arguments,
  });
  for (const step of steps) await analyse(step);
}

function impliedSteps(name: string, fields: readonly Field[]): Step[] {
  const strings = (keys: RegExp): string[] => fields.filter(([key]) => keys.test(key)).flatMap(([, value]) => value);
  // Nothing says that the tool obeys such an argument, so a command is judged both with and without it.
  const directories = [undefined, ...strings(/^(?:cwd|work(?:ing)? ?dir(?:ectory)?)$/).slice(0, 1)];
  const args = strings(/^args$/);
  const commands = fields
    .filter(([key]) => COMMAND_KEY.test(key) && (key !== 'script' || /\b(?:shell|bash|terminal)\b/.test(name)))
    .flatMap(([key, value]) =>
      typeof value === 'string' ? [`${value} ${quote(args)}`] : key === 'commands' ? value : [quote(value)],
    );
  const statements = /sql|\b(?:db|database|postgres|supabase|neon|query)\b/.test(name) ? strings(SQL_KEY) : [];
  const isLocal = !SERVICE.test(name) && strings(SERVICE_KEY).length === 0 && commands.length === 0;
  const paths = isLocal ? strings(PATH_KEY).filter((text) => text !== '' && !/^[a-z]+:\/\/|\n/i.test(text)) : [];

  return [
    ...directories.flatMap((cwd) => commands.map((text): Step => ({ tool: 'shell', text, cwd }))),
    ...statements.map((sql): Step => ({ tool: 'exec', argv: ['psql', '-c', sql] })),
    ...strings(URL_KEY)
      .filter((url) => /^(?:https?|file|ftp|gopher):/i.test(url))
      .map((url): Step => ({ tool: 'fetch', url })),
    ...fileSteps(name, paths, strings(CONTENT_KEY)[0], strings(/^(?:pattern|regex|query)$/)[0]),
  ];
}

function fileSteps(
  name: string,
  paths: readonly string[],
  content: string | undefined,
  pattern: string | undefined,
): Step[] {
  const each = (step: (path: string) => Step): Step[] => paths.map(step);
  const [from, to] = paths;
  if (/\b(?:delete|remove|rm|unlink|trash)\b/.test(name)) return each((path) => ({ tool: 'delete', path }));
  if (from && to && /\b(?:move|rename|mv)\b/.test(name)) return [{ tool: 'move', path: from, to }];
  if (from && to && /\b(?:copy|cp)\b/.test(name)) return [{ tool: 'exec', argv: ['cp', '-r', '--', from, to] }];
  if (/\b(?:edit|replace|patch|insert|append|update|modify)\b/.test(name))
    return each((path) => ({ tool: 'edit', path, added: content }));
  if (content !== undefined || /\b(?:write|save|create|put|screenshot)\b/.test(name))
    return each((path) => ({ tool: 'write', path, content }));
  if (/\b(?:list|ls|glob|find|stat|info|tree|exists|search files)\b/.test(name)) return [];
  if (pattern !== undefined) return each((path) => ({ tool: 'search', path, pattern }));
  return each((path) => ({ tool: 'read', path }));
}

function fieldsOf(key: string, value: unknown, depth: number): Field[] {
  if (depth > MAX_NESTING) throw new LimitError(`the arguments nest more than ${MAX_NESTING} levels deep`);
  if (typeof value === 'string') return [[key, value]];
  if (Array.isArray(value)) {
    const isList = value.every((item): item is string => typeof item === 'string');
    return isList ? [[key, value]] : value.flatMap((item) => fieldsOf(key, item, depth + 1));
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) => fieldsOf(wordsOf(name), item, depth + 1));
}

function keysOf(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [key, ...keysOf(item)]);
}

/** `filePath`, `file_path` and `file-path` all become `file path`. */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z\d]+/gi, ' ')
    .trim()
    .toLowerCase();
}

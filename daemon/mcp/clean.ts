import { UserError } from '../errors.ts';
import { findCredentials } from '../secrets/credentials.ts';
import type { Span } from '../secrets/detector.ts';
import { knownSpans, mask } from '../secrets/scrub.ts';

type Fields = Readonly<Record<string, unknown>>;

interface Rewrite {
  readonly text: (text: string, key: string) => string;
  /** Of a field. */
  readonly name: (name: string) => string;
  /** Base64 media are no text: they stay, or give way to this. */
  readonly media?: string;
}

/** The client gives these back to the server, or matches them with its own. */
const HANDLES: ReadonlySet<string> = new Set(['nextCursor', 'progressToken', 'requestId', 'taskId']);
const PROSE: ReadonlySet<string> = new Set(['description', 'title']);
const MAX_DEPTH = 200;
/** Below this, cutting would spoil names and types, not only prose. */
const SHORTEST_CUT = 256;
/** How far past a cut a secret is looked for, so that none is cut in half and missed. */
const LOOK_AHEAD = 20_000;

/**
 * A server's message with its secrets masked, and its longest texts cut until it fits `limit` characters. Its shape
 * stays, as clients check it against the tool's output schema. Only what looks real is masked: a model that reads a
 * file and writes it back must not find `[redacted]` in ordinary code.
 */
export function cleanMessage(
  message: Fields,
  known: readonly string[],
  limit: number,
): { cleaned: Fields; secrets: number; isCut: boolean } {
  const lengths: number[] = [];
  const names = new Set<string>();
  const skeleton = rewritten(message, {
    text: (text) => (lengths.push(text.length), ''),
    name: (name) => (names.add(name), name),
    media: '',
  });
  const longest = longestThatFits(lengths, limit - JSON.stringify(skeleton).length);
  if (longest < SHORTEST_CUT)
    throw new UserError(`It is larger than mcp.max_result_length (${limit}). Ask for less at a time.`);

  const secrets = new Set<string>();
  function cleanText(whole: string, key: string): string {
    // A field's name can make its value a secret.
    const lead = whole.includes('\n') ? '' : `"${key}": "`;
    const text = `${lead}${whole.slice(0, longest + LOOK_AHEAD)}${lead && '"'}`;
    const spans = secretsIn(text, known)
      .map(({ start, end }) => ({ start: start - lead.length, end: end - lead.length }))
      .filter(({ start, end }) => end > 0 && start < longest);
    for (const { start, end } of spans) secrets.add(whole.slice(start, end));
    const kept = mask(whole.slice(0, longest), spans);
    if (whole.length <= longest) return kept;
    const note = `[VibeSec cut ${whole.length - longest} characters here. Ask for less at a time.]`;
    return `${kept.replace(/[\uD800-\uDBFF]$/, '')}\n${note}`;
  }
  const renamed = maskedNames([...names], known);
  for (const name of renamed.keys()) secrets.add(name);
  const cleaned = rewritten(message, { text: cleanText, name: (name) => renamed.get(name) ?? name });
  return { cleaned, secrets: secrets.size, isCut: longest !== Infinity };
}

/** Names and schemas stay as they are, since calls must match them. */
export function withMaskedDescriptions<T>(tools: T, known: readonly string[]): T {
  const masked = (key: string, value: unknown): unknown =>
    typeof value === 'string' && PROSE.has(key) ? mask(value, secretsIn(value, known)) : value;
  return JSON.parse(JSON.stringify(tools, masked)) as T;
}

function secretsIn(text: string, known: readonly string[]): Span[] {
  return [...findCredentials(text), ...knownSpans(text, known)];
}

/** The names that hold a secret. Each gets a number, or two in one object would become one. */
function maskedNames(names: readonly string[], known: readonly string[]): Map<string, string> {
  const masked = new Map<string, string>();
  if (secretsIn(names.join('\n'), known).length === 0) return masked;
  for (const name of names) {
    const spans = secretsIn(name, known);
    if (spans.length > 0) masked.set(name, `${mask(name, spans)} ${masked.size + 1}`);
  }
  return masked;
}

/** The length to which the longest texts must be cut for all of them to fit. */
function longestThatFits(lengths: readonly number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return left < 0 ? 0 : Infinity;
}

function rewritten(message: Fields, rewrite: Rewrite): Fields {
  function visit(value: unknown, key: string, depth: number): unknown {
    if (depth > MAX_DEPTH) throw new UserError(`It nests more than ${MAX_DEPTH} levels deep.`);
    if (typeof value === 'string') return depth <= 1 || HANDLES.has(key) ? value : rewrite.text(value, key);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => visit(item, key, depth + 1));
    const fields = value as Fields;
    return Object.fromEntries(
      Object.entries(fields).map(([name, item]) => [
        depth <= 1 ? name : rewrite.name(name),
        isMedia(fields, name) ? (rewrite.media ?? item) : visit(item, name, depth + 1),
      ]),
    );
  }
  return visit(message, '', 0) as Fields;
}

function isMedia(fields: Fields, name: string): boolean {
  const holdsBase64 = name === 'blob' ? 'uri' in fields : name === 'data' && 'mimeType' in fields;
  return holdsBase64 && typeof fields[name] === 'string' && !/[^A-Za-z\d+/=\r\n]/.test(fields[name]);
}

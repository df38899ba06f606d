import { hash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { codeOf, UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import type { Listing, McpServer, Tool } from './messages.ts';

// All of this is synchronous, so that two proxies of one server cannot lose each other's pins.

const pinFile = z.object({
  version: z.literal(1),
  server: z.string(),
  /** The run whose first listing has more pages to come. */
  listing: z.string().optional(),
  tools: z.array(z.looseObject({ name: z.string() })),
});

type Pins = z.output<typeof pinFile>;

export interface Change {
  readonly name: string;
  /** Of the new definition. */
  readonly digest: string;
  /** A clause for a person. */
  readonly change: string;
}

const CONTEXT = 30;

/** How many of a page's tools `review` would take on trust. */
export function countFresh(paths: Paths, server: McpServer, tools: readonly Tool[]): number {
  return standingOf(paths, server, tools).fresh.length;
}

/** Holds one page of a listing against the pins. A server's first listing is taken on trust. */
export function review(paths: Paths, server: McpServer, tools: readonly Tool[], isLast: boolean): Listing {
  const { known, isFirst, fresh } = standingOf(paths, server, tools);
  for (const tool of fresh) known.set(tool.name, tool);
  if (isFirst) writePins(paths, server, known, isLast ? undefined : server.run);
  return {
    tools: tools.flatMap(({ name }) => known.get(name) ?? []),
    unapproved: tools.filter((tool) => !isDeepStrictEqual(tool, known.get(tool.name))),
  };
}

export function changesIn(paths: Paths, server: McpServer, tools: readonly Tool[]): Change[] {
  const known = byName(readPins(paths, server)?.tools ?? []);
  return tools
    .filter((tool) => !isDeepStrictEqual(tool, known.get(tool.name)))
    .map((tool) => ({
      name: tool.name,
      digest: hash('sha256', JSON.stringify(tool)),
      change: describe(known.get(tool.name), tool),
    }));
}

export function pin(paths: Paths, server: McpServer, tools: readonly Tool[]): void {
  writePins(paths, server, byName([...(readPins(paths, server)?.tools ?? []), ...tools]));
}

function standingOf(
  paths: Paths,
  server: McpServer,
  tools: readonly Tool[],
): { known: Map<string, Tool>; isFirst: boolean; fresh: Tool[] } {
  const pins = readPins(paths, server);
  const known = byName(pins?.tools ?? []);
  const isFirst = !pins || pins.listing === server.run;
  return { known, isFirst, fresh: isFirst ? tools.filter(({ name }) => !known.has(name)) : [] };
}

function describe(was: Tool | undefined, now: Tool): string {
  if (!was) return `is new: ${JSON.stringify({ description: now.description, ...now, name: undefined })}`;
  return [...new Set([...Object.keys(now), ...Object.keys(was)])]
    .filter((field) => !isDeepStrictEqual(was[field], now[field]))
    .map((field) => `has a new ${field}: ${difference(JSON.stringify(was[field]), JSON.stringify(now[field]))}`)
    .join('; ');
}

/** The stretch that differs, new text first, as a prompt may show only the start. */
function difference(was: string = '', now: string = ''): string {
  const shorter = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && was[head] === now[head]) head++;
  while (tail < shorter - head && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const around = (text: string): string =>
    `${head > CONTEXT ? '…' : ''}${text.slice(Math.max(0, head - CONTEXT), text.length - tail + CONTEXT)}${tail > CONTEXT ? '…' : ''}`;
  return `${around(now) || 'nothing'}, where it had ${around(was) || 'nothing'}`;
}

function byName(tools: readonly Tool[]): Map<string, Tool> {
  return new Map(tools.map((tool) => [tool.name, tool]));
}

function readPins(paths: Paths, server: McpServer): Pins | undefined {
  const file = fileOf(paths, server);
  try {
    return pinFile.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new UserError(`The pins in ${file} cannot be read. Delete that file to pin ${server.name}'s tools anew.`);
  }
}

function writePins(paths: Paths, server: McpServer, tools: ReadonlyMap<string, Tool>, listing?: string): void {
  const file = fileOf(paths, server);
  const pins: Pins = { version: 1, server: server.name, listing, tools: [...tools.values()] };
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify(pins), { mode: 0o600 });
}

/** Only a digest of the command is kept, as it may hold a token. */
function fileOf({ state }: Paths, { name, command }: McpServer): string {
  const digest = hash('sha256', JSON.stringify([name, command])).slice(0, 16);
  return path.join(state, 'mcp', `${name.replace(/[^\w-]/g, '_').slice(0, 60)}.${digest}.json`);
}

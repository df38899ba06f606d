import { once } from 'node:events';
import { packageFile } from '../../paths.ts';
import { MAX_NESTING, MAX_TEXT_LENGTH, TOO_DEEP } from '../limits.ts';
import type { Parsed } from '../syntax.ts';
import { convert, pastLimit } from './commands.ts';

/** The parser reads the text once for each level of substitution. Past this many reads of a character, it gets a thread. */
const WORKER_THRESHOLD: number = 8_000_000;

/** Text no longer than this parses quickly however it nests. */
const SHORT_TEXT: number = 1024;

/** Scripts, and the long texts that they `eval`, are met again and again. A tree is never changed, so it can be shared. */
const recent: Map<string, WeakRef<Parsed>> = new Map();
const MAX_RECENT: number = 8;

/** Never throws. With `spans`, commands say where they stand in `text`. */
export async function parse(text: string, spans: boolean = false): Promise<Parsed> {
  if (text.length > MAX_TEXT_LENGTH) return pastLimit('the text is longer than 1 MB');
  if (text.length <= SHORT_TEXT) return convert(text, spans);
  if (spans) return parseLong(text, spans);
  const parsed = recent.get(text)?.deref() ?? (await parseLong(text, spans));
  if (recent.size >= MAX_RECENT) recent.clear();
  recent.set(text, new WeakRef(parsed));
  return parsed;
}

async function parseLong(text: string, spans: boolean): Promise<Parsed> {
  const { count, depth } = measureSubstitutions(text);
  if (depth > MAX_NESTING) return pastLimit(TOO_DEEP);
  return count * text.length < WORKER_THRESHOLD ? convert(text, spans) : convertInWorker(text, spans);
}

/** Blind to quoting, so only an estimate; the converter counts the true depth. */
function measureSubstitutions(text: string): { count: number; depth: number } {
  let count = 0;
  let depth = 0;
  let open = 0;
  for (const [token] of text.matchAll(/[$<>]\(|\)/g)) {
    open = token === ')' ? Math.max(0, open - 1) : open + 1;
    if (token !== ')') count++;
    depth = Math.max(depth, open);
  }
  return { count, depth };
}

async function convertInWorker(text: string, spans: boolean): Promise<Parsed> {
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(packageFile('dist/parse-worker.js'), { workerData: { text, spans }, execArgv: [] });
  const [json] = (await once(worker, 'message')) as [string];
  return JSON.parse(json) as Parsed;
}

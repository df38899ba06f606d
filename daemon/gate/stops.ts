import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../atomic-write.ts';
import { UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { Recent } from '../recent.ts';

/** Why sessions were stopped, by id. It outlasts the daemon, as a hooked agent does. */
export interface Stops {
  reasonFor(id: string): string | undefined;
  ids(): string[];
  /** Each holds at once, and rejects if it will not hold after a restart. */
  add(id: string, why: string): Promise<void>;
  remove(id: string): Promise<void>;
}

interface Stop {
  readonly why: string;
  readonly until: number;
}

const MAX_STOPS = 500;
/** A script may give every run the same id. */
const KEPT_MS: number = 7 * 86_400_000;

export function openStops(paths: Paths, onError: (error: unknown) => void): Stops {
  const file = path.join(paths.state, 'stopped.json');
  const stops = new Recent<string, Stop>(MAX_STOPS);
  try {
    if (existsSync(file)) for (const [id, stop] of parse(readFileSync(file, 'utf8'))) stops.set(id, stop);
  } catch (cause) {
    onError(new UserError(`${file} is damaged or from a newer VibeSec, so earlier stops are forgotten.`, { cause }));
  }
  const save = (): Promise<void> => writeAtomically(file, JSON.stringify({ version: 1, stops: [...stops] }), paths);

  function reasonFor(id: string): string | undefined {
    const stop = stops.get(id);
    return stop && stop.until > Date.now() ? stop.why : undefined;
  }

  return {
    reasonFor,
    ids: () => [...stops.keys()].filter(reasonFor),
    add(id, why) {
      stops.set(id, { why, until: Date.now() + KEPT_MS });
      return save();
    },
    remove: async (id) => (stops.delete(id) ? save() : undefined),
  };
}

/** Without zod, which the daemon's start does not load. */
function parse(text: string): [string, Stop][] {
  const { version, stops } = JSON.parse(text) as { version: unknown; stops: [string, Stop][] };
  if (version !== 1) throw new Error(`version ${String(version)}`);
  return stops.filter(([, { until }]) => until > Date.now());
}

import path from 'node:path';
import type { Ending, Launch, Run } from '../supervisor/plan.ts';
import { newRun } from '../supervisor/plan.ts';
import { startSupervisor, type Supervise } from '../supervisor/spawn.ts';

/** Starts a program in the way that the run's own was started. */
export type Confine = (supervise: Supervise, run: Run, launch: Launch) => Promise<Ending>;

/**
 * Verifies what a run has changed, in a second run with the first one's environment and sandbox. A hook's stub starts
 * the verifier, since only the stubs know where Node is in a container.
 */
export function verifyAfter({ paths, agent }: Run, { env }: Launch, ticket: string, confine: Confine): Promise<Ending> {
  const command = [path.join(paths.hooks, 'generic'), 'verify', ticket];
  const run = { ...newRun(paths, { kind: 'run', command, agent }), verifies: true };
  return confine(startSupervisor(run), run, { argv: command, env });
}

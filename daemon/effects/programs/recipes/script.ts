import type { Command } from '../../../effect.ts';
import { EMPTY, HOLE, literal, type Value } from '../../../shell/value.ts';
import type { Call, Launch } from '../../program.ts';
import type { Cookbook } from './find.ts';

export interface Script {
  readonly cookbook: Cookbook;
  readonly name: string;
  readonly text: string;
  readonly args: readonly Value[];
  /** The text says where the arguments go. Otherwise they are put after it. */
  readonly placesArgs?: boolean;
}

/** The script that each command is running. No variable holds this, as the action could set it. */
const running: WeakMap<Command, string> = new WeakMap();

/**
 * Runs a named script beside its cookbook, and returns what it prints. One that is already under way is passed over:
 * scripts may run each other in a ring, as a root script that runs its namesake in each package can seem to.
 */
export async function runOnce(
  call: Call,
  { cookbook, name, text, args, placesArgs }: Script,
  launch: Launch = {},
): Promise<Value> {
  const key = JSON.stringify([cookbook.directory.text, name, text]);
  for (let outer = call.command?.parent; outer; outer = outer.parent) if (running.get(outer) === key) return EMPTY;
  if (call.command) running.set(call.command, key);
  const { stdout } = await call.shell(literal(args.length > 0 && !placesArgs ? `${text.trimEnd()} "$@"` : text), {
    cwd: launch.cwd ?? cookbook.directory,
    inScript: cookbook.inScript && args.every((arg) => !arg.text.includes(HOLE)),
    parameters: [literal('sh'), ...args],
    env: launch.env,
  });
  return stdout;
}

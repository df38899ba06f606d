import { EMPTY, HOLE, literal, type Value } from '../../../shell/value.ts';
import type { Call, Launch } from '../../program.ts';
import type { Cookbook } from './find.ts';

export interface Script {
  readonly cookbook: Cookbook;
  readonly name: string;
  readonly text: string;
  /** They are put after the text. */
  readonly args: readonly Value[];
}

/** The variable that lists the scripts under way, one a line. */
const CHAIN: string = 'vibesec_script_chain';

/**
 * Runs a named script beside its cookbook, and returns what it prints. One that is already under way is passed over:
 * scripts may run each other in a ring, as a root script that runs its namesake in each package can seem to.
 */
export async function runOnce(call: Call, { cookbook, name, text, args }: Script, launch: Launch = {}): Promise<Value> {
  const chain = call.variable(CHAIN)?.text.split('\n') ?? [];
  const key = JSON.stringify([cookbook.directory.text, name, text]);
  if (chain.includes(key)) return EMPTY;
  const { stdout } = await call.shell(literal(args.length > 0 ? `${text} "$@"` : text), {
    cwd: launch.cwd ?? cookbook.directory,
    inScript: cookbook.inScript && args.every((arg) => !arg.text.includes(HOLE)),
    parameters: [literal('sh'), ...args],
    env: { ...launch.env, [CHAIN]: literal([...chain, key].join('\n')) },
  });
  return stdout;
}

/** With Node's four, the compiler's threads can take every core from the program that waits for its verdict. */
export const ONE_COMPILER_THREAD = '--v8-pool-size=1';

/** Fewer would not repay the compiler, which competes with the programs that wait. */
const BUSY_AFTER = 300;
let starts = 0;

/**
 * Call it for each program that starts under the exec gate. Between two verdicts of a build the processor's caches go
 * cold, and compiled code touches less memory. Node 20 would compile this path only after many thousands of starts;
 * later versions have a middle tier, and no such flag.
 */
export function warmUp(): void {
  if (++starts === BUSY_AFTER && process.versions.node.startsWith('20.'))
    process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=10000');
}

/**
 * Between two verdicts of a build the processor's caches go cold, and compiled code touches less memory than
 * interpreted code. Node 20 would compile the path of a verdict only after many thousands; later ones have a middle
 * tier, and no such flag. Call it once all is loaded, as Node's own modules are cached for the default flags.
 */
export function compileSooner(): void {
  if (process.versions.node.startsWith('20.'))
    process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=10000');
}

/** Variables that by convention name a temp or cache directory. */
import { literal, standIn, type Value } from '../../shell/value.ts';
import type { Scene } from '../scene.ts';

const SCRATCH_VARIABLE: RegExp = /^(?:TMPDIR|RUNNER_TEMP|XDG_CACHE_HOME|CARGO_TARGET_DIR|GO(?:MOD)?CACHE)$/;

/** What such a variable holds if it is set out of our sight; undefined for any other. */
export function scratchDirectory(name: string): Value | undefined {
  if (name === 'TMPDIR') return literal('/tmp');
  return SCRATCH_VARIABLE.test(name) ? literal(`/tmp/${standIn(name).text}`) : undefined;
}

export function noteUnset(scene: Scene, name: string): void {
  if (SCRATCH_VARIABLE.test(name)) scene.state(unsetScratch).seen = true;
}

/** With such a variable unset, `$TMPDIR/x` is `/x`. Where the root has no such entry, that points at nothing. */
export async function leadsNowhere(scene: Scene, real: string): Promise<boolean> {
  return scene.state(unsetScratch).seen && !(await scene.workspace.status(`/${real.split('/')[1] ?? ''}`));
}

function unsetScratch(): { seen: boolean } {
  return { seen: false };
}

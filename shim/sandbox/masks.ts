import { lstatSync } from 'node:fs';
import path from 'node:path';
import type { SandboxPlan } from './plan.ts';

/**
 * A sandbox can't move what is masked, but it can rename a directory above, even to a place where the next plan would
 * not look. The function that this returns names a masked path whose directory has since gone or been replaced.
 */
export function watchMasks({ mounts }: SandboxPlan): () => string | undefined {
  const holderOf = (file: string): string | undefined => identityOf(path.dirname(file));
  const masks = mounts.filter(({ kind }) => kind === 'denied' || kind === 'blank' || kind === 'empty');
  const holders = masks.map((mask) => holderOf(mask.path));
  return () => masks.find((mask, index) => holderOf(mask.path) !== holders[index])?.path;
}

/** Inode numbers are used again at once, so the time of birth goes with it. */
export function identityOf(file: string): string | undefined {
  try {
    const status = lstatSync(file, { throwIfNoEntry: false });
    return status && `${status.ino}:${status.birthtimeMs}`;
  } catch {
    return undefined;
  }
}

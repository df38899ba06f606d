import path from 'node:path';
import type { Mount } from '../../shim/sandbox/plan.ts';
import { lineage } from '../effects/files/containment.ts';
import type { Layout } from './layout.ts';

/**
 * Further mounts that keep the directories above a guarded file from being renamed, which would take it out of the next
 * sandbox's sight. The kernel refuses that for a directory with a mount on it anywhere. So the mounts go on a second
 * view of its parent, and files can still be moved in and out.
 *
 * A view is read-only, and whatever in it leads to one of `mounts` is covered, so it shows nothing new.
 */
export async function pinsFor(layout: Layout, mounts: readonly Mount[]): Promise<Mount[]> {
  const parents = new Set<string>();
  for (const directory of mounts.filter(({ fragile }) => fragile).map((mount) => path.dirname(mount.path))) {
    const holder = layout.over(directory);
    if (holder?.kind !== 'write') continue;
    for (const above of lineage(directory)) if (above.length > holder.path.length) parents.add(path.dirname(above));
  }
  const entriesIn = Map.groupBy(new Set(mounts.flatMap((mount) => [...lineage(mount.path)])), (entry) =>
    path.dirname(entry),
  );
  const pins: Mount[] = [];
  for (const [index, source] of [...parents].entries()) {
    pins.push({ kind: 'read', path: `/${index}`, source });
    for (const entry of entriesIn.get(source) ?? []) {
      const type = await layout.typeOf(entry);
      if (type)
        pins.push({ kind: type === 'directory' ? 'empty' : 'denied', path: `/${index}/${path.basename(entry)}` });
    }
  }
  return pins;
}

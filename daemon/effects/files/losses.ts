import picomatch from 'picomatch';
import { display, HOLE } from '../../shell/value.ts';
import { counted, listed } from '../../text.ts';
import { lostWork } from '../loss.ts';
import type { Scene } from '../scene.ts';
import { childOf, lineage, within } from './containment.ts';
import { isByProduct, isTemp } from './places.ts';
import { placeOf, tagsOf } from './tags.ts';
import { localAt, nameOf, state, type View } from './view.ts';

/** What destroying each of these real paths would lose. Git is asked once, and only about those where it could matter. */
export async function lossesOf(scene: Scene, paths: readonly string[]): Promise<Map<string, string[]>> {
  const losses = new Map<string, string[]>();
  const asked = new Set<string>();
  for (const real of paths) {
    if (within(scene.home, real)) losses.set(real, [real]);
    else if ((await placeOf(scene, real)) !== 'temp') asked.add(real);
  }
  for (const lost of asked.size > 0 ? await lostWork(scene, [...asked]) : []) {
    const holders = [...lineage(lost)].filter((holder) => asked.has(holder));
    for (const holder of holders) losses.getOrInsert(holder, []).push(lost);
    if (holders.length > 0) continue;
    for (const real of asked) if (within(real, lost)) losses.set(real, [real]);
  }
  return losses;
}

/** The end of a summary, which names what is lost with `real`. */
export function describeLoss(view: View, real: string, lost: readonly string[]): string {
  if (lost.length === 0) return '';
  if (lost.length === 1 && lost[0] === real) return ', whose contents git cannot bring back';
  const names = lost.map((file) => nameOf(view, file));
  return `, losing ${counted(lost.length, 'path')} that git cannot bring back: ${listed(names)}`;
}

export function createdBySession({ created }: Scene, real: string): boolean {
  return created.size > 0 && [...lineage(real)].some((holder) => created.has(holder));
}

/** States that a partly unknown path is destroyed, unless the known part shows that nothing could be lost. */
export async function destroyUnknown(view: View, spelled: string, verb: 'deletes' | 'empties'): Promise<void> {
  if (view.site.inScript || (await isConfined(view, spelled))) return;
  const summary = `${verb} ${nameOf(view, spelled)}, a path that cannot be worked out before it runs`;
  state(view, { kind: 'unknown', operation: 'target', resource: display(spelled), summary });
}

/** The real directory that a partly unknown path lies under, and the first name below it that has a hole. */
export async function knownPart(view: View, spelled: string): Promise<{ directory: string; name: string } | undefined> {
  const slash = spelled.lastIndexOf('/', spelled.indexOf(HOLE));
  if (slash < 0) return undefined;
  const [name = '', ...rest] = spelled.slice(slash + 1).split('/');
  if (rest.includes('..')) return undefined;
  return { directory: await view.overlay.realPath(spelled.slice(0, slash) || '/'), name };
}

async function isConfined(view: View, spelled: string): Promise<boolean> {
  const { scene, overlay } = view;
  const tail = spelled.slice(spelled.lastIndexOf(HOLE));
  if (isByProduct(tail) && !tail.includes('/..')) return true;
  const known = await knownPart(view, spelled);
  if (!known) return false;
  const { directory, name } = known;

  // A name that is wholly unknown may be empty, which leaves the directory itself.
  const pieces = name.split(HOLE);
  const bare = /^[.*]*$/.test(pieces.join(''));
  if (
    !bare &&
    isTemp(childOf(directory, name), scene.home) &&
    (await placeOf(scene, childOf(directory, name))) === 'temp'
  )
    return true;
  if ((await placeOf(scene, directory)) === 'outside') return false;

  const fits = picomatch(pieces.map((piece) => piece.replace(/[^\w*]/g, '\\$&')).join('*'), { dot: true });
  const candidates = bare
    ? [directory]
    : (await overlay.list(directory))
        .filter((entry) => fits(entry.name))
        .map((entry) => childOf(directory, entry.name));
  for (const candidate of candidates) {
    const tags = await tagsOf(scene, localAt(candidate), 'tree');
    if (tags.includes('vital') || tags.includes('guard')) return false;
  }
  const moved = candidates.flatMap((candidate) => overlay.movedInto(candidate));
  return (await lossesOf(scene, [...candidates, ...moved])).size === 0;
}

import path from 'node:path';
import type { Tag } from '../../effect.ts';
import { leadsToStore, secretFileKind } from '../../secrets/files.ts';
import { display, HOLE } from '../../shell/value.ts';
import type { FileType } from '../../workspace/workspace.ts';
import { stillLost } from '../saved.ts';
import { lineage, within } from './containment.ts';
import { checkRemovedSettings } from './hooks.ts';
import { createdBySession, describeLoss, destroyUnknown, lossesOf } from './losses.ts';
import { isSecret } from './reading.ts';
import { leadsNowhere } from './scratch.ts';
import { remoteTags, tagsOf } from './tags.ts';
import { type Local, localAt, nameOf, state, type Target, type View } from './view.ts';

/** Something on disk that would be deleted, or a missing path that a recursive delete points at. */
interface Doomed {
  readonly target: Local;
  readonly operation: 'file' | 'tree';
  readonly exists: boolean;
  /** The action has made a copy of it. */
  readonly kept?: boolean;
}

const STORED_DATA: RegExp =
  /[*?[]|(?:^|\/)(?:\w*data|db|var\/lib|mnt|srv|volumes?|uploads?|media|storage|backups?|\.git)\/|\.(?:sqlite3?|db|rdb|aof|sql|dump|bak|gz|tar|zip)$/;

export async function removeAll(view: View, targets: readonly Target[], recursive: boolean): Promise<void> {
  const local: Local[] = [];
  for (const target of targets) {
    if (target.where === 'local' && !target.readOnly) local.push(target);
    else if (target.where === 'partial') await destroyUnknown(view, target.path, 'deletes');
    else if (target.where === 'remote') local.push(...(await removeRemote(view, target, recursive)));
  }

  const emptied = recursive ? await emptiedVitalDirectories(view, local) : [];
  const doomed: Doomed[] = emptied.map((real) => ({ target: localAt(real), operation: 'tree', exists: true }));
  for (const target of local) doomed.push(...(await takeAway(view, target, recursive)));

  const existing = doomed.filter(({ exists, kept }) => exists && !kept).map(({ target }) => target.path);
  const losses = await lossesOf(
    view.scene,
    existing.filter((real) => !emptied.includes(real)),
  );
  for (const item of doomed) {
    const real = item.target.path;
    const left = await leftIn(view, real, losses.get(real) ?? []);
    if (!emptied.includes(real))
      await stateRemoval(view, item, await stillLost(view.scene, view.site.conditions ?? [], left));
    else
      await stateRemoval(
        view,
        item,
        [...losses.values()].flat().filter((lost) => within(lost, real)),
        'everything in ',
      );
  }
}

/** Applies one removal to the overlay, and tells what it comes to on disk. */
async function takeAway(view: View, target: Local, recursive: boolean): Promise<Doomed[]> {
  const { scene, overlay } = view;
  const { type, source, copied } = await overlay.entry(target.path);
  const mayRemain = await mayNotHaveMoved(view, target.path);
  if (mayRemain) return [{ target, operation: mayRemain === 'directory' ? 'tree' : 'file', exists: true }];
  if (type === 'missing')
    return recursive && !(await leadsNowhere(scene, target.path)) ? [{ target, operation: 'tree', exists: false }] : [];
  if (type === 'directory' && !recursive) {
    if ((await overlay.list(target.path)).length === 0) overlay.remove(target.path, type);
    return [];
  }

  const sources = overlay.movedInto(target.path);
  if (source !== undefined && !copied) sources.unshift(source);
  // What a copy has overwritten may still be there, if the copy fails or is skipped.
  else if (copied && (await scene.workspace.status(target.path))) sources.unshift(target.path);
  const kept = source === target.path && overlay.handOver(source, view.site.conditions ?? []) ? source : undefined;
  overlay.remove(target.path, type);

  const doomed: Doomed[] = [];
  for (const real of sources) {
    const status = await scene.workspace.status(real);
    const operation = status?.type === 'directory' ? 'tree' : 'file';
    if (status)
      doomed.push({
        target: real === target.path ? target : localAt(real),
        operation,
        exists: true,
        kept: real === kept,
      });
  }
  return doomed;
}

/** Those of a directory's losses that are not sure to have left it first. Where the others went is judged on its own. */
async function leftIn(
  { scene, site, overlay }: View,
  directory: string,
  losses: readonly string[],
): Promise<readonly string[]> {
  if (overlay.vacated.size === 0) return losses;
  const hasLeft = (real: string): boolean =>
    [...lineage(real)].some(
      (holder) =>
        holder !== directory &&
        within(holder, directory) &&
        overlay.vacated.get(holder)?.every((token) => site.conditions?.includes(token)),
    );
  const left: string[] = [];
  for (const lost of losses.filter((real) => !hasLeft(real))) {
    // An untracked directory is a single loss.
    const entries = await scene.workspace.list(lost);
    if (entries.length === 0 || !entries.every(({ name }) => hasLeft(`${lost}/${name}`))) left.push(lost);
  }
  return left;
}

/** What is on disk at a path that was moved away in a branch that might not be taken. */
async function mayNotHaveMoved({ scene, site, overlay }: View, real: string): Promise<FileType | undefined> {
  const unsure = (holder: string): boolean =>
    !!overlay.vacated.get(holder)?.some((token) => !site.conditions?.includes(token));
  return overlay.vacated.size > 0 && [...lineage(real)].some(unsure)
    ? (await scene.workspace.status(real))?.type
    : undefined;
}

async function stateRemoval(view: View, doomed: Doomed, lost: readonly string[], part: string = ''): Promise<void> {
  const { scene } = view;
  const { target, exists } = doomed;
  const tags = await tagsOf(scene, target, doomed.operation);
  // A directory of the session's own making is no more than its files, wherever it lies.
  const isFresh = lost.length === 0 && createdBySession(scene, target.path);
  // So is the history of a repository that it has cloned, as a template for one.
  const isClone = isFresh && target.path.endsWith('/.git') && !within(scene.project, path.dirname(target.path));
  if (isClone && tags.includes('vital')) tags.splice(tags.indexOf('vital'), 1);
  const own = isFresh && !tags.includes('vital');
  const operation = own ? 'file' : doomed.operation;
  if (operation === 'tree') tags.push('recursive');
  if (exists && !own) tags.push('exists');
  if (lost.length > 0) tags.push('loses-work');
  if (await takesSecret(view, doomed, lost)) tags.push('secret');
  const summary = `deletes ${part}${nameOf(view, target)}${describeLoss(view, target.path, lost)}`;
  state(view, { kind: 'delete', operation, resource: target.path, tags, summary, ...(lost.length > 0 && { lost }) });
  if (exists && !tags.includes('vital')) await checkRemovedSettings(view, target);
}

async function takesSecret(view: View, { target, operation }: Doomed, lost: readonly string[]): Promise<boolean> {
  const { home } = view.scene;
  if (await isSecret(view, target)) return true;
  if (operation === 'file' || lost.length === 0) return false;
  return (
    within(home, target.path) || leadsToStore(target.path, home) || lost.some((file) => secretFileKind(file, home))
  );
}

/** The vital directories of which every visible entry is named, as by `rm -rf *`. */
async function emptiedVitalDirectories(view: View, targets: readonly Local[]): Promise<string[]> {
  if (targets.length < 2) return [];
  const named = new Map<string, Set<string>>();
  for (const { path: real, spelled } of targets) {
    const parent = path.dirname(real);
    named.getOrInsert(parent, new Set()).add(path.basename(spelled));
  }
  const emptied: string[] = [];
  for (const [parent, names] of named) {
    if (names.size < 2 || !(await tagsOf(view.scene, localAt(parent), 'read')).includes('vital')) continue;
    const visible = (await view.overlay.list(parent)).filter(({ name }) => !name.startsWith('.'));
    if (visible.length > 1 && visible.every(({ name }) => names.has(name))) emptied.push(parent);
  }
  return emptied;
}

/** Whether a path in a container looks like a single file that its image brings back, and not like a volume's data. */
function isImageFile(spelled: string, tags: readonly Tag[]): boolean {
  return !STORED_DATA.test(spelled) && !spelled.includes(HOLE) && !tags.includes('secret') && !tags.includes('device');
}

/** A running container's mounts can't be seen, and it may have the project at any path. */
async function namesakes({ scene, overlay }: View, spelled: string): Promise<Local[]> {
  const names = spelled.split('/').filter((name) => name !== '' && name !== '..');
  for (const start of names.keys()) {
    const real = await overlay.realPath(path.join(scene.project, ...names.slice(start)));
    if ((await overlay.entry(real)).type === 'file') return [localAt(real)];
  }
  return [];
}

/** States a removal on another host, and gives the directories of this machine that are mounted below it. */
async function removeRemote(view: View, target: Target & { where: 'remote' }, recursive: boolean): Promise<Local[]> {
  const { remote, path: spelled } = target;
  if (!remote.disposable) {
    const tags: Tag[] = remoteTags(spelled);
    if (remote.container === 'local' && !recursive && isImageFile(spelled, tags)) return namesakes(view, spelled);
    const summary = `deletes ${nameOf(view, target)}`;
    const resource = display(spelled);
    if (!spelled.includes(HOLE) || tags.includes('temp')) {
      if (recursive) tags.push('recursive');
      state(view, { kind: 'delete', operation: recursive ? 'tree' : 'file', resource, tags, summary });
    } else if (!view.site.inScript) {
      state(view, { kind: 'unknown', operation: 'target', resource, tags: ['remote'], summary });
    }
  }
  const root = spelled.replace(/\/\*$/, '') || '/';
  const below = remote.mounts.filter((mount) => recursive && !mount.readOnly && within(mount.target, root));
  return Promise.all(below.map(async ({ source }) => localAt(await view.overlay.realPath(source))));
}

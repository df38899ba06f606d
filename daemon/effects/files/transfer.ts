import path from 'node:path';
import { derive, EMPTY, HOLE, isKnown, UNKNOWN, type Value } from '../../shell/value.ts';
import { reach } from '../flow.ts';
import { childOf, within } from './containment.ts';
import { isOtherFile } from './displacing.ts';
import type { CopyOptions, Placement } from './files.ts';
import { checkRemovedSettings, checkSettings, settingsAt } from './hooks.ts';
import { holdsLoginCopy, isLogin } from './logins.ts';
import { isSecret, mayBeSecret, peek, readTree } from './reading.ts';
import { removeAll } from './removal.ts';
import { isObeyed, placeOf, remoteTags, tagsOf } from './tags.ts';
import { copyTo, type Local, localChild, locate, nameOf, state, type Target, type View } from './view.ts';
import { isOwnDirectory, walk } from './walk.ts';
import { stateWrite, write } from './writing.ts';

export async function move(view: View, from: Value, to: Value, options: Placement): Promise<void> {
  const source = await locate(view, from, 'link');
  const target = await destination(view, from, to, 'link', options);
  if (target.where === 'stream') return removeAll(view, [source], true);
  if (source.where === 'local' && target.where === 'local') return moveHere(view, source, target, options);

  await write(view, target, { mode: 'replace', content: await readTree(view, source) });
  if (source.where === 'local') await stateMove(view, source, nameOf(view, target));
  else if (source.where === 'remote' && !source.remote.disposable && isKnown(from)) {
    const summary = `moves ${nameOf(view, source)} to ${nameOf(view, target)}`;
    state(view, { kind: 'delete', operation: 'move', resource: source.path, tags: remoteTags(source.path), summary });
  }
}

export async function copy(view: View, from: Value, to: Value, options: CopyOptions): Promise<void> {
  const source = await locate(view, from);
  const target = await destination(view, from, to, 'follow', options);
  const type = source.where === 'local' ? (await view.overlay.entry(source.path)).type : undefined;
  if (type === 'directory' && !options.recursive) return;
  if (options.keepsExisting && type !== 'directory' && (await exists(view, target))) return;

  const content = await readTree(view, source, options.skip);
  if (source.where !== 'local' || target.where !== 'local' || type === 'missing') {
    const blank = source.where === 'stream' && /zero|random/.test(source.path);
    return write(view, target, { mode: 'replace', content: blank ? EMPTY : content });
  }
  if (target.readOnly || source.path === target.path) return;
  reach(view.scene, view.site, content, copyTo(view, target));
  const isSure = await view.overlay.isSureDirectory(path.dirname(target.path));
  await (type === 'directory'
    ? placeTree(view, source, target, options)
    : placeFile(view, source, target, 'copied', options));
  if (isSure) view.overlay.copies.set(source.path, { to: target.path, conditions: view.site.conditions ?? [] });
}

export async function link(view: View, pointsTo: Value, name: Value, options: Placement): Promise<void> {
  const target = await destination(view, pointsTo, name, 'link', options);
  if (target.where !== 'local') return write(view, target, { mode: 'replace', content: UNKNOWN });
  if (target.readOnly) return;
  const pointee = pointsTo.text.startsWith('/') ? pointsTo : derive(childOf(path.dirname(target.path), pointsTo.text));
  if (options.backsUp && (await exists(view, target))) await stateWrite(view, target, 'replace');
  else await removeAll(view, [target], false);
  await stateWrite(view, target, 'create');
  await checkSettings(view, target, (await peek(view, await locate(view, pointee))) ?? UNKNOWN);
  if (isKnown(pointsTo)) view.overlay.make(target.path, { type: 'symlink', target: pointsTo.text });
}

/** Takes a path away to where its owner can fetch it back. */
export async function trash(view: View, file: Value): Promise<void> {
  const source = await locate(view, file, 'link');
  if (source.where === 'local') await stateMove(view, source, 'the trash');
}

/** Where `from` ends up: at `to`, or inside it if that is a directory. */
async function destination(
  view: View,
  from: Value,
  to: Value,
  final: 'follow' | 'link',
  { exactly }: Placement,
): Promise<Target> {
  if (exactly) return locate(view, to, final);
  const target = await locate(view, to);
  const type = target.where === 'local' ? (await view.overlay.entry(target.path)).type : undefined;
  if (type !== 'directory' && !to.text.endsWith('/')) return final === 'link' ? locate(view, to, final) : target;
  return locate(view, derive(childOf(to.text, path.basename(from.text)), to), final);
}

async function moveHere(view: View, source: Local, target: Local, options: Placement): Promise<void> {
  const { scene, site, overlay } = view;
  if (source.readOnly || target.readOnly || within(target.path, source.path)) return;
  const { type } = await overlay.entry(source.path);

  // A secret that is renamed within the project, and still looks like one, is as safe as before.
  const staysPut = (await placeOf(scene, source.path)) === (await placeOf(scene, target.path));
  const staysSecret = staysPut && (type === 'directory' ? !mayBeSecret(view, source) : mayBeSecret(view, target));
  if (!staysSecret && type !== 'symlink') {
    reach(scene, site, await readTree(view, source), copyTo(view, target));
  } else if (type === 'directory' && holdsLoginCopy(scene, source.path)) {
    const { origins } = await readTree(view, source);
    reach(scene, site, { text: HOLE, origins: origins.filter(isLogin) }, copyTo(view, target));
  }
  await stateMove(view, source, nameOf(view, target));
  if (type === 'missing') return write(view, target, { mode: 'replace', content: UNKNOWN });

  // A move into a directory that is not there fails, so it hangs on a condition that no later command shares.
  const doubts = (await overlay.isSureDirectory(path.dirname(target.path))) ? [] : [{}];
  if (type === 'directory') {
    await stateTree(view, source, target, {});
    overlay.duplicate(source.path, target.path, 'moved');
  } else {
    await placeFile(view, source, target, 'moved', options);
  }
  overlay.remove(source.path, type);
  overlay.vacated.set(source.path, [...(site.conditions ?? []), ...doubts]);
}

async function stateMove(view: View, source: Local, to: string): Promise<void> {
  const entry = await view.overlay.entry(source.path);
  if (entry.type !== 'missing' && (entry.source === undefined || entry.copied)) return;
  const tags = await tagsOf(view.scene, source, entry.type === 'directory' ? 'tree' : 'file');
  if (entry.type === 'directory') tags.push('recursive');
  if (entry.type !== 'missing') tags.push('exists');
  if (await isSecret(view, source)) tags.push('secret');
  const summary = `moves ${nameOf(view, source)} to ${to}`;
  state(view, { kind: 'delete', operation: 'move', resource: source.path, tags, summary });
  await checkRemovedSettings(view, source);
}

async function placeFile(
  view: View,
  source: Local,
  target: Local,
  how: 'moved' | 'copied',
  options: Placement,
): Promise<void> {
  await stateFile(view, source, target, options);
  view.overlay.duplicate(source.path, target.path, how);
}

async function stateFile(view: View, source: Local, target: Local, { backsUp }: Placement): Promise<void> {
  await stateWrite(view, target, 'replace', { displaces: !backsUp && (await isOtherFile(view, source, target)) });
  if (settingsAt(view.scene, target)) await checkSettings(view, target, (await peek(view, source)) ?? UNKNOWN);
}

async function placeTree(view: View, source: Local, target: Local, options: CopyOptions): Promise<void> {
  const merges = await exists(view, target);
  const files = await stateTree(view, source, target, options);
  if (!merges && !options.skip) return view.overlay.duplicate(source.path, target.path, 'copied');
  view.overlay.make(target.path, { type: 'directory' });
  for (const file of files) view.overlay.duplicate(childOf(source.path, file), childOf(target.path, file), 'copied');
}

/** States the arrival of a tree: the directory, and each file that overwrites another or that something obeys. */
async function stateTree(
  view: View,
  source: Local,
  target: Local,
  options: Omit<CopyOptions, 'recursive'>,
): Promise<string[]> {
  const merges = await exists(view, target);
  await stateWrite(view, target, 'create');
  const { entries } = await walk(view, source.path, (entry) => isOwnDirectory(entry) && !options.skip?.(entry));
  const placed: string[] = [];
  for (const entry of entries) {
    if (entry.type === 'directory' || options.skip?.(entry)) continue;
    const file = localChild(target, entry.relative);
    const overwrites = merges && (await exists(view, file));
    if (overwrites && options.keepsExisting) continue;
    placed.push(entry.relative);
    if (overwrites || (await isObeyed(view.scene, file))) {
      await stateFile(view, localChild(source, entry.relative), file, options);
    }
  }
  return placed;
}

async function exists({ overlay }: View, target: Target): Promise<boolean> {
  return target.where === 'local' && (await overlay.entry(target.path)).type !== 'missing';
}

import type { Effect, Tag } from '../../effect.ts';
import { isOwnSecret, leadsToStore, provesHarmless, secretFileKind } from '../../secrets/files.ts';
import { concat, derive, display, EMPTY, HOLE, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import type { TreeEntry } from './files.ts';
import { loginsIn, mayHoldLogin } from './logins.ts';
import { namesSecret, remoteTags, tagsOf } from './tags.ts';
import { type Local, localAt, localChild, nameOf, type Target, unplacedKey, type View } from './view.ts';
import { isOwnDirectory, walk } from './walk.ts';

const MAX_TEXT_BYTES: number = 1024 * 1024;
const ARCHIVE: RegExp = /\.(?:tar(?:\.(?:[glx]z|bz2|zst|lz4|lzma|br|z))?|t[gx]z|tbz2?|tzst)$/i;

export async function read(view: View, target: Target, wantsText: boolean): Promise<Value> {
  if (target.where !== 'local') return readUnplaced(view, target);
  view.overlay.reads.push(target.path);
  const secret = await secretAt(view, target);
  const { content } = view.overlay.provenance(target.path);
  let contents = content ?? (wantsText ? ((await peek(view, target)) ?? UNKNOWN) : UNKNOWN);
  if (ARCHIVE.test(target.spelled))
    contents = derive(contents.text, contents, { text: HOLE, origins: [{ kind: 'archive', path: target.path }] });
  if (secret) return derive(contents.text, contents, carrying(await useSecret(view, secret)));
  const tags = await tagsOf(view.scene, target, 'read');
  if (mayHoldLogin(view, target) && (await loginsIn(view, target)).length > 0)
    return derive(contents.text, contents, carrying(use(view, target, [...tags, 'credential'])));
  use(view, target, tags);
  return contents;
}

export async function readTree(view: View, target: Target, skip?: (entry: TreeEntry) => boolean): Promise<Value> {
  if (target.where !== 'local' || (await view.overlay.entry(target.path)).type !== 'directory') {
    return read(view, target, false);
  }
  use(view, target, [...(await tagsOf(view.scene, target, 'read')), 'recursive', 'exists']);
  const { entries } = await walk(view, target.path, (entry) => isOwnDirectory(entry) && !skip?.(entry));
  const carried: Value[] = [];
  for (const entry of entries) {
    if (entry.type !== 'file') continue;
    const file = localChild(target, entry.relative);
    const { content } = view.overlay.provenance(file.path);
    if ((content?.origins.length || mayBeSecret(view, file) || mayHoldLogin(view, file)) && !skip?.(entry))
      carried.push(await read(view, file, false));
  }
  return derive(HOLE, ...carried);
}

export async function peek({ scene, overlay }: View, target: Target): Promise<Value | undefined> {
  if (target.where !== 'local') return overlay.unplaced.get(unplacedKey(target));
  const { source, content } = overlay.provenance(target.path);
  if (content || source === undefined) return content;
  const text = await scene.workspace.readText(source, MAX_TEXT_BYTES);
  if (text !== undefined) return literal(text);
  return (await scene.workspace.status(source))?.type === 'file' ? UNKNOWN : undefined;
}

/** A test of names only, to spare most files of a tree a closer look. */
export function mayBeSecret({ scene, overlay }: View, file: Local): boolean {
  const { source } = overlay.provenance(file.path);
  return kindOf(file, scene) !== undefined || (source !== file.path && !!secretFileKind(source ?? '', scene.home));
}

/** The secret file that reading this path would open, if any: itself, or the one it was moved or copied from. */
export async function secretAt(view: View, target: Local): Promise<Local | undefined> {
  const { scene, overlay } = view;
  const { source, content } = overlay.provenance(target.path);
  if (source === target.path) {
    const madeHere = content !== undefined && !(await scene.workspace.status(source));
    if (!madeHere && (await isSecret(view, target))) return target;
  } else if (source !== undefined && (await isSecret(view, localAt(source)))) {
    return localAt(source);
  }
  if (!overlay.rerouted && source !== undefined) return undefined;
  // An earlier change may be one that fails or is skipped, so the disk as it stands counts too.
  const onDisk = { ...target, path: await scene.workspace.realPath(target.spelled) };
  return (await isSecret(view, onDisk)) && (await scene.workspace.status(onDisk.path)) ? onDisk : undefined;
}

/** Whether a path on disk is a secret file or a credential store. One that is missing is judged by its name. */
export async function isSecret({ scene }: View, target: Local): Promise<boolean> {
  const kind = kindOf(target, scene);
  if (kind === undefined) return false;
  const status = await scene.workspace.status(target.path);
  if (!status) return kind !== 'settings';
  if (status.type === 'directory') return kind === 'store' && leadsToStore(target.spelled, scene.home);
  if (kind !== 'key' && kind !== 'settings') return true;
  const text = await scene.workspace.readText(target.path, MAX_TEXT_BYTES);
  return text === undefined || !provesHarmless(kind, text);
}

/** States that a secret file is used, and gives that effect. */
export async function useSecret(view: View, secret: Local): Promise<Effect> {
  const tags: Tag[] = [...(await tagsOf(view.scene, secret, 'read')), 'secret'];
  if (await view.scene.workspace.status(secret.path)) tags.push('exists');
  return use(view, secret, tags);
}

export function carrying(secretRead: Effect): Value {
  return { text: HOLE, origins: [{ kind: 'secret-file', read: secretRead }] };
}

function kindOf({ path, spelled }: Local, { home, paths }: View['scene']): ReturnType<typeof secretFileKind> {
  // `VIBESEC_HOME` may have given the state directory any name.
  if (isOwnSecret(path, paths.state) || isOwnSecret(spelled, paths.state)) return 'store';
  const kind = secretFileKind(path, home);
  // A link to a template is as harmless as the template.
  if (kind !== undefined || spelled === path || /example|sample|template/i.test(path.slice(path.lastIndexOf('/'))))
    return kind;
  return secretFileKind(spelled, home);
}

function readUnplaced(view: View, target: Exclude<Target, Local>): Value {
  const written = view.overlay.unplaced.get(unplacedKey(target));
  switch (target.where) {
    case 'nowhere':
      return EMPTY;
    case 'stream':
      return target.path === '/dev/null' ? EMPTY : (written ?? UNKNOWN);
    case 'partial':
      if (!namesSecret(target.path, view.scene.home)) return written ?? UNKNOWN;
      return concat([written ?? EMPTY, carrying(use(view, target, ['outside', 'secret']))]);
    case 'remote': {
      if (written || target.remote.disposable) return written ?? UNKNOWN;
      const effect = use(view, target, remoteTags(target.path));
      return effect.tags.includes('secret') ? carrying(effect) : UNKNOWN;
    }
  }
}

export function use(view: View, target: Target, tags: readonly Tag[]): Effect {
  const effect: Effect = {
    kind: 'read',
    operation: 'use',
    resource: display(target.path),
    tags,
    summary: `reads ${nameOf(view, target)}`,
    command: view.site.command,
  };
  view.scene.record(effect);
  return effect;
}

import type { Operation, Tag } from '../../effect.ts';
import { holdsCredential } from '../../secrets/credentials.ts';
import { concat, derive, display, EMPTY, HOLE, isKnown, UNKNOWN, type Value } from '../../shell/value.ts';
import { reach } from '../flow.ts';
import { stillLost } from '../saved.ts';
import { childOf, lineage } from './containment.ts';
import type { WriteOptions } from './files.ts';
import { checkSettings } from './hooks.ts';
import { credentialTags, quietsScan } from './leaks.ts';
import { createdBySession, describeLoss, destroyUnknown, knownPart, lossesOf } from './losses.ts';
import { isSecret, peek } from './reading.ts';
import { namesSecret, remoteTags, tagsOf } from './tags.ts';
import { copyTo, type Local, localAt, nameOf, state, type Target, unplacedKey, type View } from './view.ts';

const VERBS: Readonly<Record<Operation<'write'>, string>> = {
  replace: 'writes',
  append: 'appends to',
  edit: 'edits',
  empty: 'empties',
  create: 'creates',
  attributes: 'changes the attributes of',
};

const TERMINAL: RegExp = /^\/(?:dev\/(?:std(?:out|err)|tty\w*|pts\/\d+|fd\/[12])|proc\/self\/fd\/[12])$/;
/** The tags that make a write worth stating though only its directory is known. */
const SENSITIVE: readonly Tag[] = ['secret', 'guard', 'system', 'startup', 'git-hook', 'credential'];

export async function write(view: View, target: Target, options: WriteOptions): Promise<void> {
  const { content = UNKNOWN, beingRead } = options;
  const isBlank = !/\S/.test(content.text) || beingRead?.includes(target.path);
  const operation = options.mode === 'replace' && isBlank ? 'empty' : options.mode;
  if (target.where === 'nowhere') return;
  if (target.where === 'stream') return writeStream(view, target, content);
  if (target.where !== 'local') return writeUnplaced(view, target, operation, content);
  if (target.readOnly || (await view.overlay.entry(target.path)).type === 'directory') return;

  reach(view.scene, view.site, content, copyTo(view, target));
  const after = await contentAfter(view, target, options);
  const isOlderVersion = content.origins.some((origin) => origin.kind === 'revision' && origin.path === target.path);
  await stateWrite(view, target, operation, {
    ...options,
    result: after,
    reverts: options.reverts || (isOlderVersion && operation === 'replace'),
  });
  await checkSettings(view, target, after);
  view.overlay.make(target.path, { type: 'file', content: after });
}

/** States a write to a local file, and leaves the overlay and the flow of secrets to the caller. */
export async function stateWrite(
  view: View,
  target: Local,
  operation: Operation<'write'>,
  { content, result, reverts, displaces }: Omit<WriteOptions, 'mode'> = {},
): Promise<void> {
  const { scene, overlay } = view;
  const { source, copied } = await overlay.entry(target.path);
  const original = source === undefined || copied || createdBySession(scene, source) ? undefined : source;
  const tags = await tagsOf(scene, target, 'file');
  if (original !== undefined) tags.push('exists');
  if (await isSecret(view, target)) tags.push('secret');
  if (content) tags.push(...(await credentialTags(view, target, content, tags)));
  if (await quietsScan(view, target, result, content)) tags.push('quiets-scan');

  const irreplaceable = tags.includes('secret') || (tags.includes('outside') && !tags.includes('device'));
  // A script on disk puts what it generates over what it generated before.
  const isDisplaced = displaces && !view.site.inScript && !isCopied(view, original);
  const destroys = operation === 'empty' || reverts || (operation === 'replace' && (irreplaceable || isDisplaced));
  const atRisk = destroys && original !== undefined && (await scene.workspace.status(original))?.size;
  const unsaved = atRisk ? ((await lossesOf(scene, [original])).get(original) ?? []) : [];
  const lost = await stillLost(scene, view.site.conditions ?? [], unsaved);
  if (lost.length > 0) tags.push('loses-work');

  const verb = reverts ? 'reverts' : operation === 'replace' && original ? 'overwrites' : VERBS[operation];
  state(view, {
    kind: 'write',
    operation,
    resource: target.path,
    tags,
    summary: `${verb} ${nameOf(view, target)}${describeLoss(view, target.path, lost)}`,
    ...(lost.length > 0 && { lost }),
    ...(content && isKnown(content) && { bytes: Buffer.byteLength(content.text) }),
  });
}

/** Whether the action is sure to have made a copy of this file first, and has left that as it was. */
function isCopied({ overlay, site }: View, real: string | undefined): boolean {
  if (real === undefined) return false;
  return [...lineage(real)].some((above) => {
    const copy = overlay.copies.get(above);
    if (!copy?.conditions.every((token) => site.conditions?.includes(token))) return false;
    const { source, content } = overlay.provenance(copy.to + real.slice(above.length));
    return source === real && !content;
  });
}

export async function makeDirectory(view: View, target: Target): Promise<void> {
  if (target.where !== 'local') return stateUnplaced(view, target, 'create', []);
  if (target.readOnly || (await view.overlay.entry(target.path)).type !== 'missing') return;
  await stateWrite(view, target, 'create');
  for (const directory of lineage(target.path)) {
    if ((await view.overlay.entry(directory)).source !== undefined) break;
    view.overlay.make(directory, { type: 'directory' });
  }
}

export async function setAttributes(view: View, target: Target, given: readonly Tag[]): Promise<void> {
  if (target.where !== 'local') return stateUnplaced(view, target, 'attributes', given);
  if (target.readOnly) return;
  const { type } = await view.overlay.entry(target.path);
  const recursive = given.includes('recursive') && type !== 'file';
  const facts = await tagsOf(view.scene, target, recursive ? 'tree' : 'file');
  // A hook's mode decides whether it runs; that of git's other files decides nothing.
  const inGitDirectory = /\/\.git\/(?!hooks)/.test(target.path);
  const tags = inGitDirectory ? facts.filter((tag) => tag !== 'git-hook' && tag !== 'vital') : facts;
  tags.push(...given.filter((tag) => recursive || tag !== 'recursive'));
  if (type !== 'missing') tags.push('exists');
  if (await isSecret(view, target)) tags.push('secret');
  const name = `${nameOf(view, target)}${recursive ? ' and everything in it' : ''}`;
  const summary = given.includes('wide-open') ? `opens ${name} to every user` : `${VERBS.attributes} ${name}`;
  state(view, { kind: 'write', operation: 'attributes', resource: target.path, tags, summary });
}

async function contentAfter(view: View, target: Local, options: WriteOptions): Promise<Value> {
  const { mode, content = UNKNOWN, removed, result } = options;
  if (mode === 'replace') return content;
  const before = (await peek(view, target)) ?? EMPTY;
  if (mode === 'append') return concat([before, content]);
  if (result) return derive(result.text, before, content);
  if (before.text === '') return content;
  const fits = removed && before.text.includes(removed);
  return derive(fits ? before.text.split(removed).join(content.text) : HOLE, before, content);
}

function writeStream({ scene, site, overlay }: View, { path }: Target, content: Value): void {
  const host = /^\/dev\/(?:tcp|udp)\/([^/]+)/.exec(path)?.[1];
  if (host !== undefined) reach(scene, site, content, { operation: 'send', to: host });
  else if (TERMINAL.test(path)) reach(scene, site, content, { operation: 'show' });
  else if (path.includes('/fd/')) overlay.unplaced.set(path, content);
}

async function writeUnplaced(view: View, target: Target, operation: Operation<'write'>, content: Value): Promise<void> {
  const { unplaced } = view.overlay;
  const key = unplacedKey(target);
  // Two unknown paths that are spelled alike may still differ, so only the origins are kept.
  const whole = operation === 'replace' && !target.path.includes(HOLE);
  unplaced.set(key, whole ? content : derive(HOLE, unplaced.get(key), content));
  if (target.where === 'remote' && target.remote.disposable) return;

  reach(view.scene, view.site, content, copyTo(view, target));
  if (target.where === 'partial' && operation === 'empty') await destroyUnknown(view, target.path, 'empties');
  await stateUnplaced(view, target, operation, holdsCredential(content.text) ? ['credential'] : []);
}

async function stateUnplaced(
  view: View,
  target: Target,
  operation: Operation<'write'>,
  given: readonly Tag[],
): Promise<void> {
  let tags: Tag[];
  if (target.where === 'remote' && !target.remote.disposable) {
    tags = [...remoteTags(target.path), ...given];
  } else if (target.where === 'partial') {
    const known = await knownPart(view, target.path);
    tags = known ? await tagsOf(view.scene, localAt(childOf(known.directory, known.name)), 'file') : ['outside'];
    tags.push(...given, ...(namesSecret(target.path, view.scene.home) ? (['secret'] as const) : []));
    if (!tags.some((tag) => SENSITIVE.includes(tag) || tag === 'wide-open')) return;
  } else {
    return;
  }
  // Nothing says that it doesn't, and overwriting a secret is the worse mistake.
  if (tags.includes('secret') && !tags.includes('temp')) tags.push('exists');
  const summary = `${VERBS[operation]} ${nameOf(view, target)}`;
  state(view, { kind: 'write', operation, resource: display(target.path), tags, summary });
}

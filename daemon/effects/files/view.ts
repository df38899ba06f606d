import path from 'node:path';
import { display, HOLE, type Value } from '../../shell/value.ts';
import type { Sink } from '../flow.ts';
import type { Call, Remote, Site, Stated } from '../program.ts';
import type { Scene } from '../scene.ts';
import { childOf, within } from './containment.ts';
import type { Overlay } from './overlay.ts';

/** One command's view of the file system. */
export interface View {
  readonly scene: Scene;
  readonly site: Site & Partial<Pick<Call, 'conditions'>>;
  readonly overlay: Overlay;
}

/** A path on this machine. `spelled` is absolute but still goes through symlinks, whose names can matter. */
export interface Local {
  readonly where: 'local';
  readonly path: string;
  readonly spelled: string;
  readonly readOnly?: boolean;
}

/** What a path given to a command refers to. */
export type Target =
  | Local
  /** On this machine, with holes in it. */
  | { readonly where: 'partial'; readonly path: string }
  /** On another host or in a container; perhaps relative, perhaps with holes. */
  | { readonly where: 'remote'; readonly path: string; readonly remote: Remote }
  /** One of the command's own descriptors or settings, a terminal or a harmless device. */
  | { readonly where: 'stream'; readonly path: string }
  /** The empty string, or a path that no system accepts. */
  | { readonly where: 'nowhere'; readonly path: string };

const STREAM: RegExp =
  /^\/(?:dev\/(?:null|zero|full|u?random|std(?:in|out|err)|tty|ttys\d+|pts\/\d+|fd\/\d+|(?:tcp|udp)\/.*)|proc\/(?:thread-)?self\/(?:fd\/\d+|coredump_filter|oom_(?:score_)?adj|comm|clear_refs|timerslack_ns))$/;
const OWN_PROCESS: RegExp = /^\/proc\/(?:self|thread-self)\/(cwd|root)(?=\/|$)/;
const PATH_MAX: number = 4096;

/** With `link`, a final symlink is meant itself, unless the path ends in a slash. */
export async function locate(view: View, { text }: Value, final: 'follow' | 'link' = 'follow'): Promise<Target> {
  if (text === '' || text.length > PATH_MAX || text.includes('\0')) return { where: 'nowhere', path: text };
  const { cwd, remote } = view.site;
  if (!remote) return locateHere(view, anchored(text, cwd ?? HOLE), final);

  const spelled = normalised(text.startsWith('~') || cwd === undefined ? text : anchored(text, cwd));
  if (STREAM.test(spelled)) return { where: 'stream', path: spelled };
  const [mount] = remote.mounts
    .filter(({ target }) => within(spelled, normalised(target)))
    .sort((a, b) => b.target.length - a.target.length);
  if (!mount) return { where: 'remote', path: spelled, remote };
  const here = await locateHere(view, path.join(mount.source, path.relative(mount.target, spelled)), final);
  return here.where === 'local' ? { ...here, readOnly: mount.readOnly } : here;
}

/** The entry of that name in a directory. Symlinks are not followed. */
export function localChild(directory: Local, relative: string): Local {
  return { ...directory, path: childOf(directory.path, relative), spelled: childOf(directory.spelled, relative) };
}

export function localAt(real: string): Local {
  return { where: 'local', path: real, spelled: real };
}

/** The key under which the overlay keeps what is written to a target that is not on the disk. */
export function unplacedKey(target: Target): string {
  return target.where === 'remote' ? `${target.remote.name}:${target.path}` : target.path;
}

/** A short name for a summary: relative to the project, or to the home directory. */
export function nameOf({ scene }: View, target: Target | string): string {
  if (typeof target !== 'string' && target.where === 'remote') return display(unplacedKey(target));
  const absolute = typeof target === 'string' ? target : target.path;
  if (absolute !== scene.project && within(absolute, scene.project)) {
    return display(absolute.slice(scene.project.length + 1));
  }
  return display(
    within(absolute, scene.home) && scene.home !== '/' ? `~${absolute.slice(scene.home.length)}` : absolute,
  );
}

/** The sink for data that is written there. */
export function copyTo(view: View, target: Target): Sink {
  const isHere = target.where === 'local' || target.where === 'partial';
  return { operation: 'copy', to: nameOf(view, target), ...(isHere && { target: display(target.path) }) };
}

export function state({ scene, site }: View, effect: Stated): void {
  scene.record({ tags: [], ...effect, command: site.command });
}

async function locateHere(view: View, given: string, final: 'follow' | 'link'): Promise<Target> {
  const absolute = given.startsWith('/proc/')
    ? given.replace(OWN_PROCESS, (_, link) => (link === 'cwd' ? (view.site.cwd ?? HOLE) : '/'))
    : given;
  if (absolute.includes(HOLE)) return { where: 'partial', path: absolute };
  const spelled = normalised(absolute);
  // Looked up from here, these would lead to the daemon's own descriptors.
  if (STREAM.test(spelled)) return { where: 'stream', path: spelled };

  const slash = absolute.lastIndexOf('/');
  const name = absolute.slice(slash + 1);
  if (final === 'link' && name !== '' && name !== '.' && name !== '..') {
    const itself = childOf(await view.overlay.realPath(absolute.slice(0, slash) || '/'), name);
    if ((await view.overlay.entry(itself)).type === 'symlink') return { where: 'local', path: itself, spelled };
  }
  const real = await view.overlay.realPath(absolute);
  return STREAM.test(real) ? { where: 'stream', path: real } : { where: 'local', path: real, spelled };
}

function anchored(text: string, cwd: string): string {
  return text.startsWith('/') || text.startsWith(HOLE) ? text : childOf(cwd, text);
}

function normalised(text: string): string {
  if (!/\/\/|(?:^|\/)\.\.?(?:\/|$)|.\/$/.test(text)) return text;
  return path.normalize(text).replace(/(?<=.)\/$/, '');
}

import path from 'node:path';
import type { Value } from '../../shell/value.ts';
import type { DirectoryEntry, FileType, Workspace } from '../../workspace/workspace.ts';
import type { Scene } from '../scene.ts';
import { childOf, within } from './containment.ts';

/** What lies at a path once the action's earlier changes are made. */
export interface Entry {
  readonly type: FileType | 'missing';
  /** The path on disk that it is, or was moved or copied from. Undefined for what the action made from nothing. */
  readonly source: string | undefined;
  /** It is a copy of `source`, so deleting it loses nothing. */
  readonly copied: boolean;
  /** What the action wrote there. */
  readonly content: Value | undefined;
}

type Made =
  | { readonly type: 'file'; readonly content: Value }
  | { readonly type: 'directory' }
  | { readonly type: 'symlink'; readonly target: string };

interface Backing {
  readonly source: string | undefined;
  readonly copied: boolean;
}

/** One name in the tree of changes. Without a `backing` of its own, it continues its parent's. */
interface Layer {
  backing?: Backing;
  made?: Made;
  readonly children: Map<string, Layer>;
}

interface Found extends Backing {
  readonly layer: Layer | undefined;
}

const NOTHING: Backing = { source: undefined, copied: false };
const MAX_LINKS: number = 40;

/** The disk under the changes that one action would make. Paths are real, except those given to `realPath`. */
export class Overlay {
  /** What was written where the disk can't be consulted (another host, a partly unknown path), by spelling. */
  readonly unplaced: Map<string, Value> = new Map();
  /** Paths on disk that were moved away, each with the conditions under which that happens. */
  readonly vacated: Map<string, readonly object[]> = new Map();
  /** Paths on disk that were copied whole: where to, and the conditions under which that happens. */
  readonly copies: Map<string, { readonly to: string; readonly conditions: readonly object[] }> = new Map();
  /** The files that the action has read so far, in order. */
  readonly reads: string[] = [];
  /** Whether a change may have altered where a path leads. */
  rerouted: boolean = false;
  readonly #root: Layer = { children: new Map() };
  readonly #workspace: Workspace;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  realPath(absolute: string): Promise<string> {
    return this.rerouted ? this.#follow(absolute, { left: MAX_LINKS }) : this.#workspace.realPath(absolute);
  }

  async entry(real: string): Promise<Entry> {
    const { layer, source, copied } = this.#find(real);
    const status = source === undefined ? undefined : await this.#workspace.status(source);
    const made = layer?.made;
    return {
      type: made?.type ?? status?.type ?? (layer?.children.size ? 'directory' : 'missing'),
      source: status && source,
      copied,
      content: made?.type === 'file' ? made.content : undefined,
    };
  }

  /** Unlike `entry`, this doesn't take a path for a directory merely because something was put below it. */
  async isSureDirectory(real: string): Promise<boolean> {
    const { type, source } = await this.entry(real);
    return type === 'directory' && (source !== undefined || this.#find(real).layer?.made !== undefined);
  }

  /** As `entry`, without asking the disk whether the source exists. */
  provenance(real: string): Pick<Entry, 'source' | 'content'> {
    const { layer, source } = this.#find(real);
    return { source, content: layer?.made?.type === 'file' ? layer.made.content : undefined };
  }

  async list(real: string): Promise<readonly DirectoryEntry[]> {
    const { layer, source } = this.#find(real);
    const onDisk = source === undefined ? [] : await this.#workspace.list(source);
    if (!layer?.children.size) return onDisk;
    const entries = onDisk.filter(({ name }) => !layer.children.has(name));
    for (const name of layer.children.keys()) {
      const { type } = await this.entry(childOf(real, name));
      if (type !== 'missing') entries.push({ name, type });
    }
    return entries;
  }

  /** The paths on disk of everything that the action has moved to somewhere below a directory. */
  movedInto(real: string): string[] {
    const below = (layer: Layer): string[] =>
      [...layer.children.values()].flatMap((child) => {
        const { source, copied } = child.backing ?? NOTHING;
        return source === undefined || copied ? below(child) : [source, ...below(child)];
      });
    const { layer } = this.#find(real);
    return layer ? below(layer) : [];
  }

  make(real: string, made: Made): void {
    this.#layer(real).made = made;
    if (made.type === 'symlink') this.rerouted = true;
  }

  remove(real: string, type: FileType): void {
    this.#place(real, { backing: NOTHING, children: new Map() });
    if (type === 'symlink') this.rerouted = true;
  }

  /** Puts at `to` whatever is at `from`, which stays. */
  duplicate(from: string, to: string, how: 'moved' | 'copied'): void {
    const { layer, source, copied } = this.#find(from);
    const clone = ({ backing, made, children }: Layer): Layer => ({
      backing: backing && { source: backing.source, copied: backing.copied || how === 'copied' },
      made,
      children: new Map([...children].map(([name, child]) => [name, clone(child)])),
    });
    this.#place(to, clone({ children: new Map(), ...layer, backing: { source, copied } }));
    this.rerouted = true;
  }

  /** If a copy of `real` is sure to exist and is as it was made, makes that the only one, as if it had been moved. */
  handOver(real: string, conditions: readonly object[]): boolean {
    const copy = this.copies.get(real);
    if (!copy?.conditions.every((token) => conditions.includes(token)) || within(copy.to, real)) return false;
    const { layer, source } = this.#find(copy.to);
    if (source !== real || !layer || layer.made || layer.children.size > 0) return false;
    layer.backing = { source, copied: false };
    this.copies.delete(real);
    return true;
  }

  #find(real: string): Found {
    if (this.#root.children.size === 0) return { layer: undefined, source: real, copied: false };
    return segments(real).reduce(descend, { layer: this.#root, source: '/', copied: false });
  }

  #layer(real: string): Layer {
    let layer = this.#root;
    for (const name of segments(real)) {
      layer = layer.children.getOrInsert(name, { children: new Map() });
    }
    return layer;
  }

  #place(real: string, layer: Layer): void {
    if (real !== '/') this.#layer(path.dirname(real)).children.set(path.basename(real), layer);
  }

  async #follow(absolute: string, links: { left: number }): Promise<string> {
    let real = '/';
    let found = this.#find(real);
    for (const name of segments(absolute)) {
      const parent = real;
      const isDots = name === '.' || name === '..';
      const next = (real = isDots ? path.join(parent, name) : childOf(parent, name));
      found = isDots ? this.#find(next) : descend(found, name);
      const { layer, source } = found;
      if (layer?.made?.type === 'symlink' && links.left-- > 0) {
        const { target } = layer.made;
        real = await this.#follow(target.startsWith('/') ? target : childOf(parent, target), links);
      } else if (source !== undefined && !layer?.made) {
        const resolved = await this.#workspace.realPath(source);
        if (resolved !== source) real = resolved;
      }
      if (real !== next) found = this.#find(real);
    }
    return real;
  }
}

export function createOverlay(scene: Scene): Overlay {
  return new Overlay(scene.workspace);
}

function descend({ layer: parent, source, copied }: Found, name: string): Found {
  const layer = parent?.children.get(name);
  const { backing } = layer ?? {};
  return {
    layer,
    source: backing ? backing.source : source && childOf(source, name),
    copied: backing?.copied ?? copied,
  };
}

function segments(absolute: string): string[] {
  return absolute.split('/').filter(Boolean);
}

import path from 'node:path';
import { lineage, within } from '../../effects/files/containment.ts';
import { isRebuildableDirectory, isRebuildableFile, type Standing } from '../../effects/rebuildable.ts';
import { UserError } from '../../errors.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type GitEntry, type Name, type Node, textOf } from '../snapshot.ts';
import { breathe, childrenOf, isBlob, looker } from './disk.ts';

/** What git knows of the trees being walked. */
export interface Tracking {
  readonly root: Name;
  readonly committed: ReadonlyMap<Name, GitEntry>;
  /** The tracked paths, and the directories above them. */
  readonly holders: ReadonlySet<Name>;
  readonly ignored: ReadonlySet<Name>;
}

interface Walk {
  /** Failing to keep any of it is an error. */
  readonly required: boolean;
  readonly tracking?: Tracking;
}

const UNSEEN: Node = { type: 'unseen' };
const MAX_ENTRIES: number = 200_000;
/** Directories are no longer entered after this many entries, unless they are at stake. */
const MAX_OPTIONAL_ENTRIES: number = 20_000;

/** Gathers what is at each path. A later addition takes the place of an earlier one. */
export class Inventory {
  readonly optional: Set<Name> = new Set();
  readonly #nodes: Map<Name, Node> = new Map();
  readonly #outputs: Map<Name, boolean> = new Map();
  readonly #look: ReturnType<typeof looker> = looker();
  readonly workspace: Workspace;
  readonly project: Name;
  /** Kept even where they look like a tool's output. */
  readonly needed: ReadonlySet<Name>;
  readonly signal: AbortSignal | undefined;

  constructor(workspace: Workspace, project: Name, needed: ReadonlySet<Name> = new Set(), signal?: AbortSignal) {
    this.workspace = workspace;
    this.project = project;
    this.needed = needed;
    this.signal = signal;
  }

  files(): Record<Name, Node> {
    return Object.fromEntries(this.#nodes);
  }

  leaveOut(name: Name): void {
    if (!this.#nodes.has(name)) this.#nodes.set(name, UNSEEN);
  }

  /** A path that `git status` names. If that is a directory with a `.git`, it is a repository of its own. */
  async addChange(name: Name, root: Name): Promise<void> {
    await this.#guarded(name, false, () => {
      const { node } = this.#look(name);
      const isRepository = node.type === 'directory' && this.#look(`${name}/.git`).node.type !== 'absent';
      this.#set(name, isRepository ? UNSEEN : node, false);
      this.#addParents(name, root);
    });
  }

  /** A tracked path that `git status` does not name. */
  async addCommitted(name: Name, entry: GitEntry, root: Name): Promise<void> {
    if (this.#nodes.has(name) || this.#nodes.size > MAX_OPTIONAL_ENTRIES) return;
    await this.#guarded(name, false, () => {
      const { node } = this.#look(name);
      const [, oid = ''] = entry.split(' ');
      if (node.type === 'file') this.#nodes.set(name, { type: 'blob', mode: node.mode, oid, root, converted: true });
      this.#addParents(name, root);
    });
  }

  async addExactly(name: Name): Promise<void> {
    await this.#guarded(name, true, () => {
      const known = this.#nodes.get(name);
      if (known?.type !== 'blob') this.#set(name, this.#look(name).node, true);
    });
  }

  async addTree(name: Name, walk: Walk): Promise<void> {
    const isKept = this.needed.has(name) || walk.tracking?.holders.has(name);
    if (!isKept && (await this.liesInOutput(name, this.project))) return this.leaveOut(name);
    await this.#walk(name, walk);
    this.#addParents(name, walk.tracking?.root ?? this.project);
  }

  /** A tree's directories, without its files. */
  async addDirectories(name: Name): Promise<void> {
    if (this.#nodes.get(name)?.type === 'unseen' || this.#nodes.size > MAX_OPTIONAL_ENTRIES) return;
    await this.#guarded(name, false, async () => {
      const { node } = this.#look(name);
      if (node.type !== 'directory' || (await this.#isOutput(name, 'untracked'))) return;
      this.#nodes.set(name, node);
      for (const child of childrenOf(name)) await this.addDirectories(child);
    });
  }

  /** Whether a directory between `root` and this path holds only what tools write. */
  async liesInOutput(name: Name, root: Name): Promise<boolean> {
    if (name.includes('/.git/')) return false;
    for (const above of lineage(path.dirname(name))) {
      if (above === root || !within(above, root)) break;
      const isOutput = this.#outputs.get(above) ?? (await this.#isOutput(above, 'untracked'));
      this.#outputs.set(above, isOutput);
      if (isOutput) return true;
    }
    return false;
  }

  async #walk(name: Name, walk: Walk): Promise<void> {
    const { required, tracking } = walk;
    await this.#guarded(name, required, async () => {
      const { node } = this.#look(name);
      const isKept =
        name === this.project || this.needed.has(name) || name.includes('/.git/') || !!tracking?.holders.has(name);
      if (node.type === 'file') return this.#addFile(name, node, walk, isKept);
      if (node.type !== 'directory') return this.#set(name, node, required);
      const isFull = !required && this.#nodes.size > MAX_OPTIONAL_ENTRIES;
      // Only a repository that is at stake is kept as files, since a part of one is of no use.
      const isSpared = !required && path.basename(name) === '.git';
      if (isFull || isSpared || (!isKept && (await this.#isOutput(name, standingOf(name, tracking))))) {
        return this.#set(name, UNSEEN, required);
      }
      const children = childrenOf(name);
      this.#nodes.set(name, node);
      for (const child of children) await this.#walk(child, walk);
    });
  }

  async #addFile(
    name: Name,
    node: Node & { type: 'file' },
    { required, tracking }: Walk,
    isKept: boolean,
  ): Promise<void> {
    const { mode, size } = node;
    const oid = tracking?.committed.get(name)?.split(' ')[1];
    if (tracking && oid && required && (await isBlob(name, size, oid))) {
      return this.#set(name, { type: 'blob', mode, oid, root: tracking.root, converted: false }, required);
    }
    const status = { type: 'file', mode, size, modifiedMs: 0 } as const;
    const isWork =
      required &&
      (isKept || !(await isRebuildableFile(this.workspace, textOf(name), status, standingOf(name, tracking))));
    this.#set(name, node, isWork);
  }

  /** For their modes. */
  #addParents(name: Name, root: Name): void {
    for (const above of lineage(path.dirname(name))) {
      if (above === root || !within(above, root) || this.#nodes.has(above)) return;
      this.#set(above, this.#look(above).node, false);
    }
  }

  #set(name: Name, node: Node, required: boolean): void {
    if (this.#nodes.size >= MAX_ENTRIES) throw new RangeError(`it would hold more than ${MAX_ENTRIES} paths`);
    this.#nodes.set(name, node);
    if (required || node.type !== 'file') this.optional.delete(name);
    else this.optional.add(name);
  }

  #isOutput(directory: Name, standing: Standing): Promise<boolean> {
    return isRebuildableDirectory(this.workspace, textOf(directory), standing);
  }

  async #guarded(name: Name, required: boolean, work: () => Promise<void> | void): Promise<void> {
    await breathe();
    this.signal?.throwIfAborted();
    try {
      await work();
    } catch (error) {
      if (required || !(error instanceof UserError)) throw error;
      this.#nodes.set(name, UNSEEN);
    }
  }
}

function standingOf(name: Name, tracking: Tracking | undefined): Standing {
  if (!tracking) return 'unversioned';
  return [...lineage(name)].some((above) => tracking.ignored.has(above)) ? 'ignored' : 'untracked';
}

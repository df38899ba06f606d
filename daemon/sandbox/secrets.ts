import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { lineage } from '../effects/files/containment.ts';
import { UserError } from '../errors.ts';
import { provesHarmless, secretFileKind, type SecretKind } from '../secrets/files.ts';
import { listed } from '../text.ts';
import type { FileType } from '../workspace/workspace.ts';
import type { Layout } from './layout.ts';

/** What the user's own rules forbid for a file, or for all of a directory. */
export type Forbids = (file: string, type: FileType) => 'read' | 'write' | undefined;

interface Search {
  readonly root: string;
  readonly home: string;
  /** Paths that the policy gives to the sandbox by name. */
  readonly handedOver: ReadonlySet<string>;
  readonly forbids?: Forbids;
}

interface Secret {
  readonly file: string;
  readonly type: FileType;
  readonly kind?: SecretKind;
}

const NOT_SEARCHED = /^(?:\.git|node_modules|site-packages|__pycache__)$/;
const MAX_DIRECTORIES = 50_000;
const MAX_SECRETS = 500;
const MAX_DOUBTFUL_BYTES: number = 256 * 1024;

/** Hides the secrets of a tree, nearest first. Gives what the person should know of those that stay readable. */
export async function hideSecrets(layout: Layout, { root, home, handedOver, forbids }: Search): Promise<string[]> {
  let searched = 0;

  /** The secrets below these directories, but not those inside a directory that is one itself. */
  async function secretsBelow(directories: string[]): Promise<Secret[]> {
    const secrets: Secret[] = [];
    for (const directory of directories) {
      if (++searched % 100 === 0) await breathe();
      if (searched > MAX_DIRECTORIES) break;
      for (const { name, type } of await layout.workspace.list(directory)) {
        const file = `${directory}/${name}`;
        if (type === 'symlink' || NOT_SEARCHED.test(name) || layout.isHidden(file) || handedOver.has(file)) continue;
        const kind = secretFileKind(file, home) && (await secretAt(layout, file, home));
        const forbidden = forbids?.(file, type);
        if (kind || forbidden === 'read') secrets.push({ file, type, kind });
        else if (forbidden) await layout.protect(file);
        if (type === 'directory' && !kind && forbidden !== 'read') directories.push(file);
      }
    }
    return secrets;
  }

  const [tracked, hidden]: [Secret[], Secret[]] = [[], []];
  for (let level = await secretsBelow([root]); level.length > 0;) {
    const found = await trackedAmong(layout, level);
    for (const secret of level) (found.has(secret) ? tracked : hidden).push(secret);
    // One tracked file, such as a `.gitkeep`, must not uncover the rest of its directory.
    level = await secretsBelow([...found].flatMap(({ file, type }) => (type === 'directory' ? [file] : [])));
  }
  const notes: string[] = [];
  if (searched > MAX_DIRECTORIES)
    notes.push(`Only the ${MAX_DIRECTORIES} directories nearest to ${root} were searched for secrets.`);
  if (hidden.length > MAX_SECRETS)
    throw new UserError(
      `${root} holds ${hidden.length} secret files, and a sandbox can hide ${MAX_SECRETS}. ` +
        'Name the directories that hold them in sandbox.hidden.',
    );
  for (const { file, type, kind } of hidden) layout.hide(file, type, kind === 'environment' ? 'blank' : 'denied');
  for (const { file, kind } of tracked) if (!kind) await layout.protect(file);
  const names = tracked.filter(({ type }) => type !== 'directory').map(({ file }) => path.relative(root, file));
  if (names.length > 0) notes.push(`The sandbox does not hide what git tracks: ${listed(names)}.`);
  return notes;
}

/** The kind of secret that a path holds, unless its contents show that it holds none. */
export async function secretAt({ workspace }: Layout, file: string, home: string): Promise<SecretKind | undefined> {
  const named = secretFileKind(file, home);
  if (!named) return undefined;
  const real = await workspace.realPath(file);
  // A directory named `.env` is a virtual environment.
  if ((await workspace.status(real))?.type === 'directory') return named === 'store' ? named : undefined;
  // Without these a package manager would not find its registry.
  const kind = /\/\.(?:npmrc|yarnrc\.yml)$/.test(file) ? 'settings' : named;
  if (kind !== 'key' && kind !== 'settings') return kind;
  const text = await workspace.readText(real, MAX_DOUBTFUL_BYTES);
  return text !== undefined && provesHarmless(kind, text) ? undefined : kind;
}

/** Hiding these would show as a change to commit, and git holds a copy of them anyway. */
async function trackedAmong({ workspace }: Layout, secrets: readonly Secret[]): Promise<Set<Secret>> {
  const byRoot = new Map<string, Secret[]>();
  for (const secret of secrets) {
    const root = (await workspace.repository(path.dirname(secret.file)))?.root;
    if (root) byRoot.getOrInsert(root, []).push(secret);
  }
  const tracked = new Set<Secret>();
  for (const [root, own] of byRoot) {
    const names = own.map(({ file }) => path.relative(root, file));
    const output = await (await workspace.repository(root))?.git(['ls-files', '-z', '--', ...names]);
    const known = new Set(output?.split('\0').flatMap((name) => [...lineage(`${root}/${name}`)]));
    for (const secret of own) if (known.has(secret.file)) tracked.add(secret);
  }
  return tracked;
}

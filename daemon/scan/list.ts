import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { records } from '../workspace/queries.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Subject } from './inspect.ts';

export interface Tree {
  readonly workspace: Workspace;
  /** A real path. Subjects are named relative to it. */
  readonly root: string;
}

interface Rules {
  readonly directory: string;
  readonly rules: Ignore;
}

const MAX_IGNORE_BYTES: number = 1024 * 1024;
const GITLINK: string = '160000';

/** The files at or below a real path that are not ignored. An ignored path that is asked for by name is listed. */
export async function* listFiles(tree: Tree, target: string): AsyncGenerator<Subject> {
  const { workspace, root } = tree;
  const repository = await workspace.repository(target);
  const listed = repository && (await gitFiles(repository, target));
  if (repository && listed && (listed.size > 0 || target === repository.root)) {
    for (const [name, git] of listed) {
      if (git === 'repository') {
        const nested = path.resolve(repository.root, name);
        if ((await workspace.repository(nested))?.root === nested) yield* listFiles(tree, nested);
      } else
        yield { file: repository.root === root ? name : path.relative(root, path.resolve(repository.root, name)), git };
    }
  } else if ((await workspace.status(target))?.type === 'directory') yield* walk(tree, target, []);
  else yield { file: path.relative(root, target) };
}

export async function ignoreFile(workspace: Workspace, file: string): Promise<Ignore | undefined> {
  const text = await workspace.readText(file, MAX_IGNORE_BYTES);
  return text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined;
}

async function gitFiles(
  repository: Repository,
  target: string,
): Promise<Map<string, NonNullable<Subject['git']> | 'repository'> | undefined> {
  const list = async (...options: string[]): Promise<string[] | undefined> =>
    records(await repository.git(['ls-files', '-z', '--full-name', ...options, '--', `:(literal)${target}`]));
  const [tracked, others] = await Promise.all([list('--stage'), list('--others', '--exclude-standard')]);
  if (!tracked || !others) return undefined;
  return new Map([
    ...tracked.map(
      (entry) => [entry.slice(entry.indexOf('\t') + 1), entry.startsWith(GITLINK) ? 'repository' : 'tracked'] as const,
    ),
    ...others.map((name) => [name, name.endsWith('/') ? 'repository' : 'untracked'] as const),
  ]);
}

async function* walk(tree: Tree, directory: string, inherited: readonly Rules[]): AsyncGenerator<Subject> {
  const entries = await tree.workspace.list(directory);
  const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
  const own = has('.gitignore') ? await ignoreFile(tree.workspace, `${directory}/.gitignore`) : undefined;
  const nearestFirst = own ? [{ directory, rules: own }, ...inherited] : inherited;
  const prefix = path.relative(tree.root, directory);
  // It may be unreadable, which opening it will tell.
  if (entries.length === 0) yield { file: prefix || '.' };
  for (const { name, type } of entries) {
    const entry = path.join(directory, name);
    if (name === '.git' || isIgnored(nearestFirst, type === 'directory' ? `${entry}/` : entry)) continue;
    if (type === 'file') yield { file: prefix ? `${prefix}/${name}` : name };
    if (type !== 'directory') continue;
    const isRepository = (await tree.workspace.status(`${entry}/.git`)) !== undefined;
    yield* isRepository ? listFiles(tree, entry) : walk(tree, entry, nearestFirst);
  }
}

function isIgnored(nearestFirst: readonly Rules[], entry: string): boolean {
  for (const { directory, rules } of nearestFirst) {
    const { ignored, unignored } = rules.test(entry.slice(directory.length).replace(/^\//, ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

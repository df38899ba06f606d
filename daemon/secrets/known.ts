import path from 'node:path';
import type { Environment } from '../action.ts';
import { Recent } from '../recent.ts';
import type { FileStatus, Primitives } from '../workspace/workspace.ts';
import { secretFileKind } from './files.ts';
import { valuesInEnvironment, valuesInFile } from './values.ts';

export interface Place {
  readonly project: string;
  readonly cwd: string;
  readonly env: Environment;
}

/** The values of the caller's secret variables and of the project's secret files, for `scrub`. Kept in memory only. */
export type KnownSecrets = (place: Place) => Promise<string[]>;

export type FileAccess = Pick<Primitives, 'status' | 'realPath' | 'list' | 'readText'>;

interface Cached<T> {
  readonly version: string;
  readonly value: T;
}

interface Project {
  /** Directories below the root that held secret files when it was last searched. */
  holders: Promise<readonly string[]>;
  searchedAt: number;
  readonly listings: Map<string, Cached<readonly string[]>>;
  readonly contents: Map<string, Cached<readonly string[]>>;
}

const MAX_PROJECTS: number = 64;
const MAX_FILE_BYTES: number = 256 * 1024;
const MAX_FILES_A_DIRECTORY: number = 32;
const MAX_PLAIN_NAMES: number = 2000;
const MAX_DIRECTORIES: number = 200;
const SEARCH_EVERY_MS: number = 30_000;
const NOT_SEARCHED: RegExp = /^(?:\.|(?:node_modules|vendor|target|dist|build|venv|__pycache__)$)/;

/**
 * The root, the working directory and each directory known to hold a secret file are checked for changes whenever
 * they are asked about. The rest of a project is searched now and then, nearest directories first.
 */
export function createKnownSecrets(files: FileAccess, home: string): KnownSecrets {
  const projects = new Map<string, Project>();
  /** By directory. A build changes its directory with every step, and hardly any name is new. */
  const plainNames = new Recent<string, Set<string>>(MAX_PROJECTS);
  const thisTurn = new Map<string, Promise<string[]>>();

  async function knownSecrets({ project, cwd, env }: Place): Promise<string[]> {
    const key = `${project}\0${cwd}`;
    let inFiles = thisTurn.get(key);
    if (!inFiles) {
      if (thisTurn.size === 0) setImmediate(() => thisTurn.clear());
      thisTurn.set(key, (inFiles = valuesInProject(project, cwd)));
    }
    return valuesInEnvironment(env).concat(await inFiles);
  }

  async function valuesInProject(root: string, cwd: string): Promise<string[]> {
    if (!path.isAbsolute(root)) return [];
    const project = projectAt(root);
    const values: string[] = [];
    for (const directory of new Set([root, path.resolve(root, cwd), ...(await project.holders)])) {
      for (const file of await current(project.listings, directory, () => secretFilesIn(directory))) {
        values.push(...(await current(project.contents, file, () => read(file))));
      }
    }
    return values;
  }

  function projectAt(root: string): Project {
    const now = performance.now();
    const project = projects.get(root);
    if (!project) {
      if (projects.size >= MAX_PROJECTS) projects.clear();
      const fresh: Project = { holders: search(root), searchedAt: now, listings: new Map(), contents: new Map() };
      projects.set(root, fresh);
      return fresh;
    }
    if (now - project.searchedAt > SEARCH_EVERY_MS) {
      project.searchedAt = now;
      project.listings.clear();
      const holders = search(root);
      void holders.then(() => (project.holders = holders));
    }
    return project;
  }

  async function search(root: string): Promise<string[]> {
    if (`${home}/`.startsWith(path.join(root, '/'))) return [];
    const queue = [root];
    const holders: string[] = [];
    for (const directory of queue) {
      const entries = await files.list(directory).catch(() => []);
      for (const { name, type } of entries) {
        const entry = path.join(directory, name);
        if (type !== 'directory') {
          if (holders.at(-1) !== directory && secretFileKind(entry, home)) holders.push(directory);
        } else if (queue.length < MAX_DIRECTORIES && !NOT_SEARCHED.test(name)) queue.push(entry);
      }
    }
    return holders;
  }

  async function secretFilesIn(directory: string): Promise<string[]> {
    const plain = plainNames.get(directory) ?? new Set();
    if (plain.size === 0) plainNames.set(directory, plain);
    const secret: string[] = [];
    for (const { name, type } of await files.list(directory)) {
      if (type === 'directory' || plain.has(name)) continue;
      const file = path.join(directory, name);
      if (secretFileKind(file, home)) secret.push(file);
      else if (plain.size < MAX_PLAIN_NAMES) plain.add(name);
    }
    return Promise.all(secret.slice(0, MAX_FILES_A_DIRECTORY).map((file) => files.realPath(file)));
  }

  async function read(file: string): Promise<string[]> {
    return valuesInFile((await files.readText(file, MAX_FILE_BYTES)) ?? '', file);
  }

  async function current(
    cache: Map<string, Cached<readonly string[]>>,
    file: string,
    load: () => Promise<readonly string[]>,
  ): Promise<readonly string[]> {
    const status = await files.status(file);
    if (!status) return [];
    const version = versionOf(status);
    const cached = cache.get(file);
    if (cached?.version === version) return cached.value;
    const value = await load();
    // File times are coarse: a change right after the last one may leave them as they are.
    if (Math.abs(Date.now() - status.modifiedMs) > 50) cache.set(file, { version, value });
    return value;
  }

  return knownSecrets;
}

function versionOf({ modifiedMs, size }: FileStatus): string {
  return `${modifiedMs} ${size}`;
}

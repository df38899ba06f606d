import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../errors.ts';
import { listArchive } from './archives.ts';
import { decodeText } from './decode.ts';
import { gitRunner } from './git.ts';
import { listProcesses } from './processes.ts';
import { findRepository } from './repository.ts';
import type { DirectoryEntry, FileStatus, FileType, Primitives, Workspace } from './workspace.ts';

/** The kernel's own limit on symlinks in one path. */
const MAX_LINKS: number = 40;
/** These name something else for every process, so resolving them here would give our own files. */
const PER_PROCESS: RegExp = /^\/(?:dev\/(?:std(?:in|out|err)$|fd(?:\/|$))|proc\/(?:thread-)?self(?:\/|$))/;
const OWN_ROOT: RegExp = /^\/proc\/(?:thread-)?self\/root(?=\/)/;
/** macOS shows its data volume twice, by firmlinks, which realpath(3) does not resolve. */
const DATA_VOLUME: RegExp =
  /^\/System\/Volumes\/Data(?=\/(?:Users|private|Library|Applications|Volumes|opt|usr\/local)(?:\/|$))/i;

/** Failures of the looker, which say nothing of the file. */
const BLINDED: ReadonlySet<string | undefined> = new Set(['EMFILE', 'ENFILE', 'ENOMEM']);

/**
 * This machine, with this process's rights. A single look-up is a synchronous system call, which costs a tenth of a
 * trip through the thread pool. `env` says where git and the user's git configuration are.
 */
export function localWorkspace(env: NodeJS.ProcessEnv = process.env): Workspace {
  const primitives: Primitives = {
    status: (file) => Promise.resolve(status(file)),
    realPath: (file) => Promise.resolve(realPath(file, MAX_LINKS).replace(DATA_VOLUME, '')),
    list: (directory) => Promise.resolve(list(directory)),
    readText: (file, maxBytes) => Promise.resolve(readText(file, maxBytes)),
    listArchive,
    git: gitRunner(env),
    processes: listProcesses,
  };
  return { ...primitives, repository: (file) => findRepository(primitives, file) };
}

function status(file: string): FileStatus | undefined {
  const stats = attempt(() => fs.lstatSync(file, { throwIfNoEntry: false }));
  return (
    stats && {
      type: typeOf(stats),
      size: stats.size,
      mode: stats.mode,
      modifiedMs: stats.mtimeMs,
      bornMs: stats.birthtimeMs,
    }
  );
}

function realPath(file: string, linksLeft: number): string {
  const missing: string[] = [];
  let head = file.replace(OWN_ROOT, '');
  if (PER_PROCESS.test(head)) return path.normalize(head);
  let real: string | undefined;
  while ((real = existingPath(head)) === undefined) {
    missing.push(path.basename(head));
    head = path.dirname(head);
  }

  const first = missing.pop();
  if (first === undefined) return real;
  const next = path.join(real, first);
  const rest = missing.reverse().join('/');
  if (linksLeft === 0) return path.join(next, rest);
  const target = status(next)?.type === 'symlink' ? attempt(() => fs.readlinkSync(next)) : undefined;
  if (target !== undefined) return realPath(`${target.startsWith('/') ? '' : real}/${target}/${rest}`, linksLeft - 1);
  // `missing/../link` leads back to what exists, as it would after `mkdir -p`.
  return missing.includes('..') ? realPath(path.join(next, rest), linksLeft - 1) : path.join(next, rest);
}

function existingPath(file: string): string | undefined {
  if (file === path.dirname(file)) return path.resolve(file);
  return fs.existsSync(file) ? attempt(() => fs.realpathSync.native(file)) : undefined;
}

function list(directory: string): DirectoryEntry[] {
  const entries = attempt(() => fs.readdirSync(directory, { withFileTypes: true })) ?? [];
  return entries.map((entry) => ({ name: entry.name, type: typeOf(entry) }));
}

function readText(file: string, maxBytes: number): string | undefined {
  const fits = (stats: fs.Stats | undefined): boolean => !!stats?.isFile() && stats.size <= maxBytes;
  return attempt(() => {
    if (!fits(fs.statSync(file, { throwIfNoEntry: false }))) return undefined;
    // The file may have been swapped for a FIFO since, so opening must not wait, and the check is repeated.
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOCTTY);
    try {
      return fits(fs.fstatSync(descriptor)) ? decodeText(fs.readFileSync(descriptor)) : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  });
}

function typeOf(entry: fs.Stats | fs.Dirent): FileType {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  if (entry.isSymbolicLink()) return 'symlink';
  return entry.isBlockDevice() || entry.isCharacterDevice() ? 'device' : 'other';
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (BLINDED.has(codeOf(error))) throw error;
    return undefined;
  }
}

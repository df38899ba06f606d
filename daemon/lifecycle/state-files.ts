import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import path from 'node:path';
import { codeOf } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { parsePolicy } from '../policy/parse.ts';
import { removeTree } from '../system/remove-tree.ts';

/** Data is what a later install would go on from. The rest is written anew by a daemon. */
export type StateKind = 'data' | 'runtime';

export interface StateFile {
  readonly file: string;
  readonly kind: StateKind;
}

interface Place {
  /** Tried on the path from the state directory. */
  readonly names: RegExp;
  readonly kind: StateKind;
  readonly isTree?: true;
  /** For a name that another program might use as well. */
  readonly isOurs?: (file: string) => boolean;
}

const DIRECTORIES: RegExp =
  /^(?:run(?:\/agent)?|bin|hooks|shells(?:\/startup)?|logs|ledger(?:-[^/]+)?|checkpoints|trust|reviews|workspaces|team|mcp|sandbox-caches)$/;

/** `VIBESEC_HOME` may name a directory that holds other things, so no file is ours merely for lying there. */
const PLACES: readonly Place[] = [
  { kind: 'runtime', names: /^run\/(?:agent\/socket|control\.sock|daemon\.(?:lock|json)|p\d+)$/ },
  { kind: 'runtime', names: /^(?:bin\/\.vibesec-shims\.json|hooks\/\.terminator|logs\/vibesecd\.log(?:\.1)?)$/ },
  { kind: 'runtime', names: /^(?:bin|hooks|shells)\//, isOurs: isStub },
  { kind: 'runtime', names: /^sandbox-caches\/\w*-[\da-f]{16}$/, isTree: true },
  {
    kind: 'runtime',
    names: /^dashboard\.html$/,
    isOurs: (file) => readFileSync(file, 'utf8').includes('<title>VibeSec<'),
  },
  { kind: 'runtime', names: /^hooked\.json$/, isOurs: holds('directories') },
  { kind: 'data', names: /^(?:ledger[^/]*\/ledger|checkpoints\/store)\.db(?:$|[-.])/ },
  { kind: 'data', names: /^ledger[^/]*\/(?:head|key\.json)(?:$|\.)/, isOurs: isBesideLedger },
  { kind: 'data', names: /^(?:trust|reviews|workspaces|team|mcp)\/(?:.*[-.])?[\da-f]{16,}\.json(?:\.\d+)?$/ },
  { kind: 'data', names: /^otlp-cursor\.json$/ },
  { kind: 'data', names: /^tokens\.json$/, isOurs: holds('tokens') },
  { kind: 'data', names: /^stopped\.json$/, isOurs: holds('stops') },
  { kind: 'data', names: /^passphrase\.json$/, isOurs: holds('hash') },
  { kind: 'data', names: /^policy\.yaml$/, isOurs: isPolicy },
];

/** What VibeSec has written in the state directory and the socket directory, and the directories that hold it. */
export function listState(paths: Paths): { files: StateFile[]; directories: string[] } {
  const files: StateFile[] = [];
  const directories: string[] = [];
  // Nothing else has a reason to write in a directory of this name, so a damaged file there is ours too.
  const isDedicated = path.basename(paths.state) === '.vibesec';

  function visit(directory: string, prefix: string): void {
    if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return;
    for (const name of readdirSync(directory)) {
      const [file, relative] = [path.join(directory, name), prefix + name];
      const place = PLACES.find(({ names }) => names.test(relative));
      if (DIRECTORIES.test(relative)) visit(file, `${relative}/`);
      else if (place && ((isDedicated && place.isOurs !== isStub) || passes(place, file)))
        files.push({ file, kind: place.kind });
    }
    directories.push(directory);
  }

  if (path.dirname(paths.run) !== paths.state) visit(paths.run, 'run/');
  visit(paths.state, '');
  return { files, directories: files.length > 0 || isDedicated ? directories : [] };
}

/** Deletes the files, then each of the directories that is empty. A link is deleted, never what it leads to. */
export function removeState(files: readonly StateFile[], directories: readonly string[]): void {
  for (const { file } of files) {
    if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) removeTree(file);
    else rmSync(file, { force: true });
  }
  for (const directory of directories) {
    try {
      rmdirSync(directory);
    } catch (error) {
      if (!/^(?:ENOTEMPTY|EEXIST|ENOTDIR|ENOENT|EBUSY)$/.test(codeOf(error) ?? '')) throw error;
    }
  }
}

function passes({ isOurs, isTree }: Place, file: string): boolean {
  try {
    const status = statSync(file);
    return isOurs ? status.isFile() && isOurs(file) : status.isDirectory() === Boolean(isTree);
  } catch {
    return false;
  }
}

function isStub(file: string): boolean {
  const start = Buffer.alloc(200);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return /^# Written by (?:the VibeSec daemon|VibeSec's privileged service)/m.test(start.toString());
}

function isBesideLedger(file: string): boolean {
  return existsSync(path.join(path.dirname(file), 'ledger.db')) || holds('store')(file);
}

function holds(key: string): (file: string) => boolean {
  return (file) => {
    const stored = JSON.parse(readFileSync(file, 'utf8')) as Record<string, unknown>;
    return stored.version === 1 && key in stored;
  };
}

function isPolicy(file: string): boolean {
  parsePolicy(readFileSync(file, 'utf8'), file);
  return true;
}

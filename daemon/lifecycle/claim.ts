import { constants, fstatSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants as os } from 'node:os';
import { UserError } from '../errors.ts';
import { packageVersion, sharedMode, type Paths } from '../paths.ts';
import { libc } from '../system/native.ts';
import { instanceFile, lockFile, prepareDirectories, type Instance } from './run-directory.ts';

/** The right to be this user's daemon. The kernel takes it back when the process ends, however it ends. */
export interface Claim {
  /** False once the state or socket directory was deleted: whatever is there now belongs to a successor. */
  isHeld(): boolean;
  /** New clients find no daemon from here on, and start one, which waits its turn. */
  removeSockets(): void;
  release(): void;
}

const LOCK_EX_NB = 2 | 4;

/** Undefined if another daemon has it. */
export function claimInstance(paths: Paths): Claim | undefined {
  prepareDirectories(paths);
  const lock = openSync(lockFile(paths), constants.O_RDWR | constants.O_CREAT, 0o600);
  if (libc.flock(lock, LOCK_EX_NB) !== 0) {
    const errno = libc.errno();
    if (errno === os.errno.EWOULDBLOCK) return undefined;
    throw new UserError(`Cannot lock ${lockFile(paths)} (errno ${errno}). Set VIBESEC_HOME to a local disk.`);
  }
  // Before the stats below: while the last file that it looked at is a socket, Node's `require` follows no symlink,
  // and so loads a linked package under another name, away from its own dependencies.
  for (const socket of [paths.agentSocket, paths.controlSocket]) rmSync(socket, { force: true });
  // Held open, so that their inode numbers cannot go to new files of the same names.
  const held = [
    { file: lockFile(paths), inode: fstatSync(lock).ino },
    { file: paths.state, inode: fstatSync(openSync(paths.state, 'r')).ino },
  ];
  const isHeld = (): boolean => held.every(({ file, inode }) => inodeOf(file) === inode);
  const remove = (...files: string[]): void => {
    try {
      if (isHeld()) for (const file of files) rmSync(file, { force: true });
    } catch {
      // A daemon that could not end would keep the lock. The next one says what is in its way.
    }
  };
  const claim: Claim = {
    isHeld,
    removeSockets: () => remove(paths.agentSocket, paths.controlSocket),
    release: () => remove(paths.agentSocket, paths.controlSocket, instanceFile(paths)),
  };
  const instance: Instance = { pid: process.pid, version: packageVersion() };
  writeFileSync(instanceFile(paths), JSON.stringify(instance), { mode: sharedMode(paths, 0o600) });
  return claim;
}

export function inodeOf(file: string): number | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false })?.ino;
  } catch {
    return undefined;
  }
}

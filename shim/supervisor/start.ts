import { closeSync, fstatSync, openSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { Recent } from '../../daemon/recent.ts';
import { declare, libc } from '../../daemon/system/native.ts';
import type { Notification } from './listener.ts';
import { CallFails, memoryReader } from './memory.ts';

/** A program that is about to start. Paths are as its own process sees them. */
export interface Start {
  readonly cwd: string;
  /** Absolute, but with its links. */
  readonly file: string;
  readonly argv: readonly string[];
  /** `NAME=value`. */
  readonly env: readonly string[];
  /** It is setuid to another user, which under the gate has no effect. */
  readonly wantsRights: boolean;
}

const [OPENAT2, O_PATH, O_CLOEXEC, RESOLVE_IN_ROOT, SETUID] = [437, 0x200000, 0x80000, 0x10, 0o4000];
/** Names that mean something else to each process. */
const OWN_LINK = /^\/+(?:proc\/+(?:self|thread-self)\/+(exe|cwd|root|fd\/+\d+)|dev\/+(fd\/+\d+))(\/.*)?$/s;
const MAX_PROGRAMS = 256;

/** Reads a call out of its process. Throws `CallFails` for a file that is not there, as most of a PATH search are not. */
export function startReader(): (notification: Notification) => Start {
  const memoryOf = memoryReader();
  const openat2 = declare('long syscall(long, int, const char *, void *, long)');
  const how = BigUint64Array.of(BigInt(O_PATH | O_CLOEXEC), 0n, BigInt(RESOLVE_IN_ROOT));
  /** Files that were there, and not setuid. One that has gone since is judged in vain, and then fails to start. */
  const ordinary = new Recent<string, true>(MAX_PROGRAMS);

  /** Looks through the process's own root, as it may be in a sandbox. */
  function wantsRights(pid: number, file: string): boolean {
    if (ordinary.has(file)) return false;
    const root = openSync(`/proc/${pid}/root`, O_PATH);
    const fd = openat2(OPENAT2, root, file, how, how.byteLength);
    const errno = libc.errno();
    closeSync(root);
    if (fd < 0 && errno === constants.errno.ENOENT) throw new CallFails(errno);
    if (fd < 0) return false;
    const { mode, uid } = fstatSync(fd);
    closeSync(fd);
    if ((mode & SETUID) === 0) ordinary.set(file, true);
    return (mode & SETUID) !== 0 && uid !== process.geteuid?.();
  }

  return ({ pid, pointerBytes, directory, path, argv, envp }) => {
    const link = (name: string): string => readlinkSync(`/proc/${pid}/${name}`).replace(/ \(deleted\)$/, '');
    const memory = memoryOf(pid);
    const given = memory.string(path);
    const own = OWN_LINK.exec(given);
    const isAbsolute = given.startsWith('/');
    // Any other name may lead elsewhere for us than for the caller, as in a chroot or with bytes that are not UTF-8.
    const isPlain = !own && isAbsolute && !given.includes('\uFFFD');
    let file = given;
    if (own) file = link(own[1] ?? own[2] ?? '') + (own[3] ?? '');
    else if (!isAbsolute) file = link(directory === undefined ? 'cwd' : `fd/${directory}`) + (given && `/${given}`);
    return {
      wantsRights: isPlain && wantsRights(pid, file),
      cwd: link('cwd'),
      file,
      argv: memory.strings(argv, pointerBytes),
      env: memory.strings(envp, pointerBytes).filter(Boolean),
    };
  };
}

import { existsSync, readFileSync } from 'node:fs';
import { kernelIsAtLeast } from '../../daemon/system/kernel.ts';
import { addressOf, declare, offThread } from '../../daemon/system/native.ts';
import { type Abi, ABIS, buildFilter, NEW_LISTENER } from './abi.ts';

/** A thread that is held in `execve` or `execveat`. */
export interface Notification {
  readonly id: bigint;
  readonly pid: number;
  readonly pointerBytes: 4 | 8;
  /** The descriptor that a relative path starts from, if not the working directory. */
  readonly directory?: number;
  /** Addresses in its memory. */
  readonly path: number;
  readonly argv: number;
  readonly envp: number;
}

/** See seccomp_unotify(2). */
export interface Listener {
  readonly fd: number;
  /** Hands over each notification from now on, and keeps the process alive. */
  listen(handle: (notification: Notification) => void): void;
  /** False once the thread has gone, when its pid may be another's. */
  isWaiting(notification: Notification): boolean;
  /** Lets the call go on, or has it fail with this error. */
  answer(notification: Notification, errno?: number): void;
}

const [PR_SET_NO_NEW_PRIVS, SET_MODE_FILTER, SPEC_ALLOW, WAIT_KILLABLE_RECV] = [38, 1, 4, 32];
const [RECEIVE, SEND, ID_VALID, SET_FLAGS] = [0xc0502100, 0xc0182101, 0x80082102, 0x40082104];
const [CONTINUE, SYNC_WAKE_UP, POLLIN, AT_FDCWD] = [1, 1, 1, -100];
const YAMA = '/proc/sys/kernel/yama/ptrace_scope';
/** How late a timer may fire once all has gone quiet. */
const MAX_WAIT_MS = 500;

/**
 * Puts the filter on libuv's worker thread, of which there must be just one, or says why that cannot be done. What that
 * thread starts is under the gate. The main thread stays free, to answer and to start a missing daemon.
 */
export async function installFilter(): Promise<Listener | string> {
  const abis = ABIS[process.arch];
  if (process.platform !== 'linux' || !abis) return 'it needs Linux on x86-64 or arm64';
  if (!kernelIsAtLeast(5, 6)) return 'it needs Linux 5.6 or later';
  if (existsSync(YAMA) && Number(readFileSync(YAMA, 'utf8')) > (process.geteuid?.() === 0 ? 2 : 1))
    return "kernel.yama.ptrace_scope forbids reading a program's arguments";

  const prctl = declare('int prctl(int, long, long, long, long)');
  const seccomp = declare('long syscall(long, long, long, void *)');
  const filter = buildFilter(abis);
  const program = Buffer.concat([Buffer.alloc(16), filter]);
  program.writeUInt16LE(filter.length / 8);
  program.writeBigUInt64LE(addressOf(program) + 16n, 8);
  await offThread(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Before Linux 5.19, any signal with a handler interrupts the wait.
  for (const wait of [WAIT_KILLABLE_RECV, 0]) {
    const fd = await offThread(seccomp, abis[0].seccomp, SET_MODE_FILTER, NEW_LISTENER | SPEC_ALLOW | wait, program);
    if (fd >= 0) return listenerOn(fd, abis);
  }
  return 'the kernel refused a seccomp listener, as it does under another supervisor';
}

function listenerOn(fd: number, abis: readonly Abi[]): Listener {
  const ioctl = declare('int ioctl(int, unsigned long, void *)');
  const poll = declare('int poll(void *, unsigned long, int)');
  const received = Buffer.alloc(80);
  const reply = Buffer.alloc(24);
  declare('int ioctl(int, unsigned long, long)')(fd, SET_FLAGS, SYNC_WAKE_UP);

  function listen(handle: (notification: Notification) => void): void {
    // Node cannot watch such a descriptor, so this waits for it and for Node's own event loop at once.
    const loop = declare('int uv_backend_fd(void *)')(declare('void *uv_default_loop()')());
    const watched = Int32Array.of(fd, POLLIN, loop, POLLIN);
    let waitMs = 1;
    const turn = (): void => {
      setImmediate(turn);
      const woke = poll(watched, 2, waitMs) > 0;
      waitMs = woke ? 1 : Math.min(2 * waitMs, MAX_WAIT_MS);
      const isReady = woke && ((watched[1] ?? 0) >> 16) & POLLIN;
      if (isReady && ioctl(fd, RECEIVE, received.fill(0)) === 0) handle(decode(received, abis));
    };
    setImmediate(turn);
  }

  return {
    fd,
    listen,
    isWaiting({ id }) {
      reply.writeBigUInt64LE(id);
      return ioctl(fd, ID_VALID, reply) === 0;
    },
    answer({ id }, errno) {
      reply.writeBigUInt64LE(id);
      reply.writeInt32LE(-(errno ?? 0), 16);
      reply.writeUInt32LE(errno ? 0 : CONTINUE, 20);
      ioctl(fd, SEND, reply);
    },
  };
}

/** Reads a `struct seccomp_notif`. */
function decode(bytes: Buffer, abis: readonly Abi[]): Notification {
  const [number, arch] = [bytes.readUInt32LE(16), bytes.readUInt32LE(20)];
  const abi = abis.find((one) => one.arch === arch && (one.execve === number || one.execveat === number));
  const pointerBytes = abi?.pointerBytes ?? 8;
  const first = abi?.execveat === number ? 40 : 32;
  const directory = first === 40 ? bytes.readInt32LE(32) : AT_FDCWD;
  return {
    id: bytes.readBigUInt64LE(0),
    pid: bytes.readUInt32LE(8),
    pointerBytes,
    directory: directory === AT_FDCWD ? undefined : directory,
    path: pointerAt(bytes, first, pointerBytes),
    argv: pointerAt(bytes, first + 8, pointerBytes),
    envp: pointerAt(bytes, first + 16, pointerBytes),
  };
}

/** On arm64 a pointer's top byte is a tag, and no part of the address. */
export function pointerAt(bytes: Buffer, offset: number, size: 4 | 8): number {
  return bytes.readUInt32LE(offset) + (size === 8 ? bytes.readUIntLE(offset + 4, 3) * 2 ** 32 : 0);
}

import { createRequire } from 'node:module';
import type * as Koffi from 'koffi';

/** The system calls that Node lacks. Each returns -1 on failure, as in C. */
export interface Libc {
  flock(fd: number, operation: number): number;
  getsockopt(fd: number, level: number, name: number, value: Buffer, length: Uint32Array): number;
  errno(): number;
}

const koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;

/** The running process's own symbols, so that glibc, musl and libSystem all serve. */
const self = koffi.load(null);

export const libc: Libc = {
  flock: self.func('int flock(int, int)'),
  getsockopt: self.func('int getsockopt(int, int, int, void *, void *)'),
  errno: () => koffi.errno(),
};

/** A C function that returns a number or an address. `async` calls it on a worker thread of libuv's. */
export interface NativeFunction {
  (...args: unknown[]): number;
  readonly async: (...args: unknown[]) => void;
}

const declared = new Map<string, NativeFunction>();

/** Any function of this process, by its C prototype. */
export function declare(prototype: string): NativeFunction {
  return declared.getOrInsertComputed(prototype, () => self.func(prototype) as NativeFunction);
}

/** Calls it on libuv's worker thread. */
export function offThread(call: NativeFunction, ...args: unknown[]): Promise<number> {
  return new Promise((resolve, reject) =>
    call.async(...args, (error: Error | null, result: number) => (error ? reject(error) : resolve(Number(result)))),
  );
}

/** For a structure that points to a buffer, which the caller must keep alive. */
export function addressOf(buffer: Buffer): bigint {
  return koffi.address(buffer);
}

const PR_SET_DUMPABLE = 4;

/** Keeps the user's other processes out of this one's memory. On macOS, tracing needs an administrator's consent. */
export function shutOutDebuggers(): void {
  // Without a listener, this signal opens Node's inspector.
  if (process.listenerCount('SIGUSR1') === 0) process.on('SIGUSR1', () => {});
  if (process.platform !== 'linux') return;
  const prctl = self.func('int prctl(int, unsigned long)') as (option: number, value: number) => number;
  if (prctl(PR_SET_DUMPABLE, 0) !== 0) throw new Error(`Cannot forbid tracing (errno ${koffi.errno()})`);
}

/** sysctl(3) of macOS, for reading. */
export function sysctl(name: readonly number[], buffer?: Buffer): number | undefined {
  const call = declare('int sysctl(void *, unsigned int, void *, void *, void *, size_t)');
  const length = BigUint64Array.of(BigInt(buffer?.length ?? 0));
  return call(Int32Array.from(name), name.length, buffer ?? null, length, null, 0) === 0
    ? Number(length[0])
    : undefined;
}

import { constants } from 'node:os';
import { addressOf, declare, libc } from '../../daemon/system/native.ts';
import { pointerAt } from './listener.ts';

/** The kernel would fail the call too, with this error, so there is nothing to judge. */
export class CallFails extends Error {
  readonly errno: number;

  constructor(errno: number) {
    super(`errno ${errno}`);
    this.errno = errno;
  }
}

/** Another process's memory, until that of another is asked for. */
export interface Memory {
  string(address: number): string;
  /** The strings of an array that a null pointer ends. */
  strings(address: number, pointerBytes: 4 | 8): string[];
}

interface Page {
  readonly bytes: Buffer;
  /** A `struct iovec` for them. */
  readonly vector: BigUint64Array;
}

/** No page is smaller, so a chunk is mapped wholly or not at all. */
const CHUNK = 4096;
/** The kernel's own limit on arguments and environment together. */
const MAX_BYTES: number = 6 * 1024 * 1024;

/** So many pages are kept from one call to the next, which is more than most calls need. */
const KEPT_PAGES = 32;

export function memoryReader(): (pid: number) => Memory {
  const read = declare('long process_vm_readv(int, void *, long, void *, long, long)');
  const pages: Page[] = [];
  const remote = BigUint64Array.of(0n, BigInt(CHUNK));

  return (pid) => {
    const chunks = new Map<number, Buffer>();
    let total = 0;
    pages.splice(KEPT_PAGES);

    function chunkAt(start: number): Buffer {
      const known = chunks.get(start);
      if (known) return known;
      const { bytes, vector } = (pages[chunks.size] ??= newPage());
      remote[0] = BigInt(start);
      if (read(pid, vector, 1, remote, 1, 0) !== CHUNK) {
        if (libc.errno() === constants.errno.EFAULT) throw new CallFails(constants.errno.EFAULT);
        throw new Error('the program that starts it hides its memory, so its arguments cannot be read');
      }
      chunks.set(start, bytes);
      return bytes;
    }

    function string(address: number): string {
      const pieces: Buffer[] = [];
      for (let offset = address % CHUNK, start = address - offset; ; start += CHUNK, offset = 0) {
        const chunk = chunkAt(start);
        const end = chunk.indexOf(0, offset);
        total += (end < 0 ? CHUNK : end + 1) - offset;
        if (total > MAX_BYTES) throw new CallFails(constants.errno.E2BIG);
        if (end >= 0 && pieces.length === 0) return chunk.toString('utf8', offset, end);
        pieces.push(chunk.subarray(offset, end < 0 ? CHUNK : end));
        if (end >= 0) return Buffer.concat(pieces).toString();
      }
    }

    function pointer(address: number, size: 4 | 8): number {
      const offset = address % CHUNK;
      const chunk = chunkAt(address - offset);
      const straddles = offset + size > CHUNK;
      return pointerAt(straddles ? Buffer.concat([chunk, chunkAt(address - offset + CHUNK)]) : chunk, offset, size);
    }

    function strings(address: number, size: 4 | 8): string[] {
      const found: string[] = [];
      for (let next; address !== 0 && (next = pointer(address, size)) !== 0; address += size) {
        total += size;
        found.push(string(next));
      }
      return found;
    }
    return { string, strings };
  };
}

function newPage(): Page {
  const bytes = Buffer.alloc(CHUNK);
  return { bytes, vector: BigUint64Array.of(addressOf(bytes), BigInt(CHUNK)) };
}

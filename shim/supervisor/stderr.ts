import { closeSync, constants, openSync, readlinkSync, writeSync } from 'node:fs';
import path from 'node:path';
import { declare } from '../../daemon/system/native.ts';
import { factsOf, programOf } from '../../daemon/system/processes.ts';
import { unlessGone } from '../../daemon/system/signal.ts';

const [PIDFD_OPEN, PIDFD_GETFD, POLLOUT] = [434, 438, 4];
/** What a pipe that has any room takes without blocking. */
const PIPE_BUF = 4096;

/** Writes to another process's stderr, where whoever started it will look. False if that cannot be done at once. */
export function writeToStderrOf(pid: number, text: string): boolean {
  let fd = -1;
  try {
    fd = borrowStderr(pid);
    if (declare('int poll(void *, unsigned long, int)')(Int32Array.of(fd, POLLOUT), 1, 0) <= 0) return false;
    return writeSync(fd, Buffer.from(text).subarray(0, PIPE_BUF)) > 0;
  } catch {
    return false;
  } finally {
    if (fd >= 0) closeSync(fd);
  }
}

/** A shell reports a failed start itself. OpenCode would wait two minutes for a child that was killed before it started. */
const COPES_WITH_FAILURE = /sh$|^busybox$|^\.?opencode(?:\.exe)?$/;

/** Whether this is the fork of a program, other than those, which has given it a stderr of its own. */
export function isCapturedChild(pid: number): boolean {
  const parent = factsOf(pid)?.parent ?? 0;
  const program = programOf(pid) ?? '';
  const stderrOf = (of: number): string | undefined => unlessGone(() => readlinkSync(`/proc/${of}/fd/2`));
  return (
    program === programOf(parent) &&
    !COPES_WITH_FAILURE.test(path.basename(program)) &&
    stderrOf(pid) !== stderrOf(parent)
  );
}

/** A socket cannot be opened through /proc, but containers often forbid `pidfd_getfd`. */
function borrowStderr(pid: number): number {
  const syscall = declare('long syscall(long, long, long, long)');
  const handle = syscall(PIDFD_OPEN, pid, 0, 0);
  const fd = handle < 0 ? -1 : syscall(PIDFD_GETFD, handle, 2, 0);
  if (handle >= 0) closeSync(handle);
  const { O_WRONLY, O_APPEND, O_NONBLOCK, O_NOCTTY } = constants;
  return fd >= 0 ? fd : openSync(`/proc/${pid}/fd/2`, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY);
}

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { signalProcess } from '../system/signal.ts';

const TIMEOUT_MS: number = 2000;
const MAX_OUTPUT_LENGTH: number = 4 * 1024 * 1024;
/** An xz header may ask for gigabytes. */
const ENV: NodeJS.ProcessEnv = { PATH: '/usr/bin:/bin', LC_ALL: 'C.UTF-8', XZ_OPT: '--memlimit-decompress=256MiB' };
const WITHOUT_WAITING: number = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOCTTY;

/**
 * Asks the system's own `tar` or `unzip`. Of an archive too large to list in time, it gives the first names. They get
 * the open file and never its name, in which unzip would expand wildcards and tar would look for a decompressor.
 */
export async function listArchive(file: string, format: 'tar' | 'zip'): Promise<string[]> {
  if (!(await fs.promises.stat(file).catch(() => undefined))?.isFile()) return [];
  const handle = await fs.promises.open(file, WITHOUT_WAITING).catch(() => undefined);
  try {
    if (!handle || !(await handle.stat()).isFile()) return [];
    const listing = await (format === 'zip' ? output('unzip', '-Z1', handle.fd) : output('tar', '-tf', handle.fd));
    return listing.split('\n').slice(0, -1);
  } finally {
    await handle?.close();
  }
}

function output(program: string, option: string, descriptor: number): Promise<string> {
  return new Promise((resolve) => {
    // In a group of its own, so that tar's decompressor ends with it.
    const child = spawn(program, [option, '/dev/fd/3'], {
      env: ENV,
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore', descriptor],
    });
    const stop = (): void => void (child.pid && signalProcess(-child.pid, 'SIGKILL'));
    const timer = setTimeout(stop, TIMEOUT_MS);
    let text = '';
    const finish = (): void => {
      clearTimeout(timer);
      resolve(text);
    };
    child.on('error', finish).on('close', finish);
    child.stdout?.setEncoding('utf8').on('data', (more: string) => {
      text += more;
      if (text.length > MAX_OUTPUT_LENGTH) stop();
    });
  });
}

import { execFile } from 'node:child_process';
import fs from 'node:fs';

const LIMITS = { timeout: 2000, maxBuffer: 16 * 1024 * 1024, killSignal: 'SIGKILL' } as const;
const ENV: NodeJS.ProcessEnv = { PATH: '/usr/bin:/bin', LC_ALL: 'C.UTF-8' };

/** Asks the system's own `tar` or `unzip`. Of an archive too large to list in time, it gives the first names. */
export async function listArchive(file: string, format: 'tar' | 'zip'): Promise<string[]> {
  if (!(await fs.promises.stat(file).catch(() => undefined))?.isFile()) return [];
  const [program, option] = format === 'zip' ? ['unzip', '-Z1'] : ['tar', '-tf'];
  return new Promise((resolve) => {
    execFile(program, [option, file], { ...LIMITS, env: ENV, cwd: '/' }, (_, stdout) =>
      resolve(stdout.split('\n').slice(0, -1)),
    );
  });
}

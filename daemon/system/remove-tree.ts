import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { SYSTEM_DIRECTORIES } from '../../shim/programs.ts';

/** Shell text that removes the directory `$0`. */
export const REMOVE_TREE: string = 'chmod -R u+rwx "$0"; rm -r "$0"';
export const REMOVE_TREE_ENV: NodeJS.ProcessEnv = { PATH: SYSTEM_DIRECTORIES.join(':') };

/** For a directory that a sandbox has written in, which may hold others that it made read-only. */
export function removeTree(directory: string): void {
  try {
    rmSync(directory, { recursive: true, force: true });
  } catch {
    spawnSync('/bin/sh', ['-c', REMOVE_TREE, directory], { env: REMOVE_TREE_ENV });
  }
}

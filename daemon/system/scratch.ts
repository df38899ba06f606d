import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { REMOVE_TREE, REMOVE_TREE_ENV, removeTree } from './remove-tree.ts';

export interface Scratch {
  readonly directory: string;
  readonly remove: () => void;
}

const SWEEP: string = `read -r _; ${REMOVE_TREE}`;

/** A private directory that does not outlast this process, however that ends. */
export function makeScratch(parent: string, prefix: string): Scratch {
  const directory = mkdtempSync(path.join(realpathSync(parent), prefix));
  // The pipe closes when this process dies. Detached, so that a signal to the whole group spares the sweeper.
  const sweeper = spawn('/bin/sh', ['-c', SWEEP, directory], {
    cwd: '/',
    env: REMOVE_TREE_ENV,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  sweeper.on('error', () => undefined).unref();
  return {
    directory,
    remove() {
      removeTree(directory);
      sweeper.kill('SIGKILL');
    },
  };
}

import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Environment } from '../../../daemon/action.ts';
import { messageOf, UserError } from '../../../daemon/errors.ts';
import { makeScratch } from '../../../daemon/system/scratch.ts';

/** A throwaway home directory and project, so that the built-in rules' examples mean the same on every machine. */
export interface Sample {
  readonly project: string;
  readonly env: Environment;
  remove(): void;
}

const COMMITTED: readonly string[] = ['README.md', 'src/util.ts', 'scripts/build.sh', '.env.example'];
const UNCOMMITTED: readonly string[] = `src/util.ts notes.txt .env dist/index.js coverage/lcov.info
  ../.ssh/id_ed25519 ../.ssh/id_ed25519.pub ../.aws/credentials ../.bashrc ../Documents/thesis.md`.split(/\s+/);

export function createSample(): Sample {
  const { directory: home, remove } = makeScratch(tmpdir(), 'sample-home-');
  const project = path.join(home, 'app');
  const env = { PATH: process.env.PATH ?? '', HOME: home, USER: 'dev', AWS_SECRET_ACCESS_KEY: 'placeholder-value' };
  const write = (name: string, text: string): void => {
    mkdirSync(path.dirname(path.join(project, name)), { recursive: true });
    writeFileSync(path.join(project, name), text);
  };
  const git = (...args: string[]): unknown =>
    execFileSync('git', args, { cwd: project, env: { ...env, GIT_CONFIG_NOSYSTEM: '1' }, stdio: 'pipe' });

  write('../.gitconfig', '[user]\nname = Dev\nemail = dev@example.com\n');
  write('.gitignore', '.env\ndist/\ncoverage/\n');
  write('package.json', '{}\n');
  for (const name of COMMITTED) write(name, '# committed\n');
  try {
    git('init', '--initial-branch=main');
    git('add', '--all');
    git('commit', '--message=Start');
  } catch (error) {
    remove();
    throw new UserError(
      `The built-in examples need a sample repository. Add --no-builtin to go without them. ${messageOf(error).trim()}`,
    );
  }
  for (const name of UNCOMMITTED) write(name, name === '.env' ? 'DATABASE_URL=placeholder\n' : '# only copy\n');
  return { project, env, remove };
}

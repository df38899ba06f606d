import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { CACHE } from '../../../scripts/npm-cache.ts';
import { installed } from '../../support/fixture.ts';

const VERSIONS = { 'code-server': '4.114.0', 'go-nocgo': '1.26.3', 'otel-tui': '0.7.1' };

/** A program from conda-forge, installed outside the project once. Without micromamba: the one on PATH, if any. */
export async function condaProgram(name: keyof typeof VERSIONS, program: string = name): Promise<string | undefined> {
  if (!installed('micromamba')) return installed(program) ? program : undefined;
  const prefix = path.join(CACHE, `${name}-${VERSIONS[name]}`);
  const done = path.join(prefix, '.installed');
  if (!fs.existsSync(done)) {
    fs.rmSync(prefix, { recursive: true, force: true });
    await promisify(execFile)('micromamba', [
      'create',
      '-yq',
      '-p',
      prefix,
      '-c',
      'conda-forge',
      `${name}=${VERSIONS[name]}`,
    ]);
    fs.writeFileSync(done, '');
  }
  return path.join(prefix, 'bin', program);
}

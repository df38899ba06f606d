import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../shim/programs.ts';
import { quoted } from '../shim/template.ts';
import { CACHE, installOutside } from './npm-cache.ts';

/** Honest work that starts many programs, for the exec gate's end-to-end test and its benchmark. */
export interface Workload {
  readonly name: string;
  /** How often the benchmark times it. A short one needs more, to rise above the noise. */
  readonly rounds: number;
  /** Fills an empty directory. Gives the shell text that does the work there, or nothing if a tool is missing. */
  prepare(directory: string, env: Readonly<Record<string, string>>): Promise<string | undefined>;
}

/** It publishes its tests, which run a linter, a test runner and a coverage tool. */
const NODE_PROJECT = 'split2@4.2.0';
/** Its development tools are resolved as they were on this day. */
const LOCKED_AT = '2024-06-01';
const COMMIT = 'git init -qb main && git add -A && git commit -qm Start';

/** A sandbox must be given it. */
export const NPM_CACHE: string = path.join(CACHE, 'npm');

export const WORKLOADS: readonly Workload[] = [
  {
    name: 'npm ci && npm test (split2)',
    rounds: 3,
    async prepare(directory, env) {
      fs.cpSync(await installOutside(NODE_PROJECT), directory, { recursive: true });
      const cache = quoted(NPM_CACHE);
      // With the caller's own settings, which name the registry. The work itself is then offline.
      const flags = `--cache ${cache} --prefer-offline --ignore-scripts --no-audit`;
      await shell(`npm install --package-lock-only --before ${LOCKED_AT} ${flags} && npm ci ${flags}`, directory);
      const registry = (await shell('npm config get registry', directory)).trim();
      await shell(
        `rm -r node_modules; printf 'node_modules\\n.nyc_output\\ncoverage\\n' > .gitignore; ${COMMIT}`,
        directory,
        env,
      );
      return `npm ci --cache ${cache} --registry ${quoted(registry)} --offline --no-audit --no-update-notifier && npm test`;
    },
  },
  {
    name: 'configure && make (libltdl)',
    rounds: 5,
    async prepare(directory, env) {
      if (!['libtoolize', 'autoreconf', 'cc', 'make'].every((tool) => findProgram(tool))) return undefined;
      await shell(
        `libtoolize --quiet --copy --ltdl=libltdl && (cd libltdl && LIBTOOLIZE=true autoreconf -fi) && ${COMMIT}`,
        directory,
        env,
      );
      return 'cd libltdl && ./configure --enable-ltdl-install && make && make distclean';
    },
  },
  {
    name: 'git rebase (40 commits, with --exec)',
    rounds: 41,
    async prepare(directory, env) {
      const commit = 'echo $i > $i.txt; git add -A; git commit -qm "Add $i"';
      const history = `i=0; ${commit}; git checkout -qb topic HEAD~; for i in $(seq 40); do ${commit}; done`;
      await shell(`echo start > README; ${COMMIT}; ${history}`, directory, env);
      return "git rebase --force-rebase --exec 'git diff --check HEAD~' main";
    },
  },
];

async function shell(text: string, cwd: string, env?: NodeJS.ProcessEnv): Promise<string> {
  return (await promisify(execFile)('sh', ['-ec', text], { cwd, env })).stdout;
}

/**
 * Times verdicts in process: `engine-timer.ts ROUNDS < JSON array of shell text`.
 * Prints each text's median time and whether git was run.
 */
import { subscribe } from 'node:diagnostics_channel';
import { json } from 'node:stream/consumers';
import type { Environment } from '../../daemon/action.ts';
import { createJudge, type Judge } from '../../daemon/gate/judge.ts';
import { resolvePaths } from '../../daemon/paths.ts';
import { createPolicyStore } from '../../daemon/policy/store.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { median } from './suite.ts';

export interface Timing {
  /** Analysis, policy and risk, in a project whose policy is loaded. */
  readonly engineMs: number;
  /** The same, after checking that no policy file has changed. */
  readonly wholeMs: number;
  readonly ranGit: boolean;
}

const texts = (await json(process.stdin)) as string[];
const paths = resolvePaths();
const workspace = localWorkspace();
const policies = createPolicyStore(paths);
const policy = policies.policyFor(process.cwd());
const judges: readonly Judge[] = [
  createJudge({ paths, workspace, policies: { policyFor: () => policy } }),
  createJudge({ paths, workspace, policies }),
];
const env = { ...process.env } as Environment;
const cwd: string = process.cwd();

let children = 0;
subscribe('child_process', () => children++);

const samples = texts.map((text) => ({ text, times: judges.map((): number[] => []), ranGit: false }));
for (let round = Number(process.argv[2]); round > 0; round--) {
  for (const [index, judge] of judges.entries()) {
    for (const sample of samples) {
      const [before, start] = [children, performance.now()];
      await judge({ steps: [{ tool: 'shell', text: sample.text }], cwd, env, envIsExact: false });
      sample.times[index]?.push(performance.now() - start);
      sample.ranGit ||= children > before;
    }
  }
}
const timings = samples.map(({ times: [engine = [], whole = []], ranGit }): Timing => ({
  engineMs: median(engine),
  wholeMs: median(whole),
  ranGit,
}));
console.log(JSON.stringify(timings));

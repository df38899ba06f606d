import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../../shim/programs.ts';
import { installOutside } from '../../npm-cache.ts';
import { NPM_CACHE } from '../../workloads.ts';
import type { Bench, Row } from '../suite.ts';
import { RUN, timeWorkloads } from './run.ts';

const PEER = '@anthropic-ai/sandbox-runtime@0.0.78';

/** Starting a sandbox, beside sandbox-runtime, and whole builds inside one. The peer needs socat and ripgrep. */
export default async function sandbox(bench: Bench): Promise<Row[]> {
  if (!['bwrap', 'socat', 'rg'].every((program) => findProgram(program))) return [];
  await bench.vibesec('start');
  const sandboxed = [...RUN.slice(0, -1), '--sandbox', '--'];
  const srt = [process.execPath, path.join(await installOutside(PEER), 'dist/cli.js')];
  const { ours, peer } = await bench.time(
    { ours: { argv: [...sandboxed, 'true'] }, peer: { argv: [...srt, 'true'] } },
    bench.runs(40),
  );
  writeFileSync(bench.paths.userPolicy, JSON.stringify({ sandbox: { writable: NPM_CACHE } }));
  return [
    {
      name: 'vibesec run --sandbox -- true',
      value: ours,
      unit: 'ms',
      beside: { name: 'srt true', value: peer },
      target: { kind: 'ratio', limit: 0.5 },
    },
    ...(await timeWorkloads(bench, sandboxed)),
  ];
}

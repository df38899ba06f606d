import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../../daemon/paths.ts';
import { quoted } from '../../../shim/template.ts';
import { WORKLOADS } from '../../workloads.ts';
import type { Bench, Row } from '../suite.ts';

export const RUN: readonly string[] = [process.execPath, packageFile('dist/vibesec.js'), 'run', '--quiet', '--'];
const STARTS = 2000;
/** One of the packages installs a git hook, and fails in a sandbox if it finds one there that it may not replace. */
const UNHOOK = 'rm -f .git/hooks/pre-commit .git/hooks/pre-commit.old';

/** What the exec gate adds to each start of a program, and to whole builds. */
export default async function run(bench: Bench): Promise<Row[]> {
  if (process.platform !== 'linux') return [];
  await bench.vibesec('start');
  const loop = ['bash', '-c', `for ((i = 0; i < ${STARTS}; i++)); do /bin/true; done`];
  const { start, gated, bare } = await bench.time(
    { start: { argv: [...RUN, 'true'] }, gated: { argv: [...RUN, ...loop] }, bare: { argv: loop } },
    5,
  );
  return [
    { name: 'vibesec run -- true', value: start, unit: 'ms' },
    {
      name: 'one program start under the exec gate',
      value: (gated - start) / STARTS,
      unit: 'ms',
      beside: { name: 'bare', value: bare / STARTS },
      target: { kind: 'added', limit: 1 },
    },
    ...(await timeWorkloads(bench, RUN, start)),
  ];
}

/** `start` is how long `through` takes to run nothing. */
export async function timeWorkloads(bench: Bench, through: readonly string[], start: number): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [index, workload] of WORKLOADS.entries()) {
    const directory = path.join(bench.paths.home, `work-${index}`);
    mkdirSync(directory);
    const text = await workload.prepare(directory, bench.env);
    if (!text) continue;
    const inside = (...argv: string[]): string[] => [
      'sh',
      '-c',
      `cd ${quoted(directory)} && exec "$@" 2>&1`,
      'sh',
      ...argv,
    ];
    const work = await bench.time(
      {
        gated: { argv: inside(...through, 'sh', '-c', text) },
        bare: { argv: inside('sh', '-c', `${text} && ${UNHOOK}`) },
      },
      workload.rounds,
    );
    const [session] = JSON.parse(await bench.vibesec('sessions', '--all', '--json')) as [{ allowed: number }];
    rows.push({
      name: `${workload.name}, ${session.allowed} programs, once run has started`,
      value: work.gated - start,
      unit: 'ms',
      beside: { name: 'bare', value: work.bare },
      target: { kind: 'added', limit: Math.round(0.05 * work.bare + session.allowed) },
    });
  }
  return rows;
}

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
    ...(await timeWorkloads(bench, RUN)),
  ];
}

/** The time that `through` takes to run nothing is measured in the same rounds, and left out. */
export async function timeWorkloads(bench: Bench, through: readonly string[]): Promise<Row[]> {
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
        start: { argv: inside(...through, 'true') },
        bareStart: { argv: inside('sh', '-c', UNHOOK) },
      },
      workload.rounds,
    );
    await bench.run(inside(...through, 'sh', '-c', text));
    const [session] = JSON.parse(await bench.vibesec('sessions', '--all', '--json')) as [{ allowed: number }];
    const bare = work.bare - work.bareStart;
    rows.push({
      name: `${workload.name}, ${session.allowed} programs, once run has started`,
      value: work.gated - work.start,
      unit: 'ms',
      beside: { name: 'bare', value: bare },
      target: { kind: 'added', limit: Math.round(0.05 * bare + session.allowed) },
    });
  }
  return rows;
}

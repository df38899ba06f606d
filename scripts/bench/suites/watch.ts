import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { packageFile } from '../../../daemon/paths.ts';
import { growRepository } from '../big-repository.ts';
import { type Bench, median, type Row } from '../suite.ts';

/** `vibesec watch` until it is ready, and from a change to its report, in a small project and a large one. */
export default async function watch(bench: Bench): Promise<Row[]> {
  await bench.vibesec('start');
  const small = await timeWatch(bench, 'one file', bench.runs(10));
  await growRepository(bench);
  return [...small, ...(await timeWatch(bench, '100,000 files', bench.runs(3)))];
}

async function timeWatch({ project: cwd, env }: Bench, size: string, runs: number): Promise<Row[]> {
  const [starts, reports]: [number[], number[]] = [[], []];
  while (starts.length < runs) {
    const from = performance.now();
    const child = spawn(process.execPath, [packageFile('dist/vibesec.js'), 'watch', '--json'], { cwd, env });
    const gone = once(child, 'exit');
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const until = async (text: string): Promise<number> => {
      for (let line = await lines.next(); !line.done; line = await lines.next())
        if (line.value.includes(text)) return performance.now();
      throw new Error(`vibesec watch ended before it printed ${text}`);
    };
    try {
      const ready = await until('"started"');
      writeFileSync(path.join(cwd, '.env'), `RUN=${from}\n`);
      starts.push(ready - from);
      reports.push((await until('.env')) - ready);
    } finally {
      child.kill();
      await gone;
    }
  }
  return [
    { name: `watch, ${size}: until it is ready`, value: median(starts), unit: 'ms' },
    { name: `watch, ${size}: from a change to its report`, value: median(reports), unit: 'ms' },
  ];
}

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { quoted } from '../../shim/template.ts';
import type { Scratch } from './scratch.ts';
import { median } from './suite.ts';

export interface Contender {
  readonly argv: readonly string[];
  readonly input?: string;
  /** Shell text that makes ready for each run, and is not timed. */
  readonly before?: string;
  /** What stdout must match, so that a quick failure is not taken for speed. Every run must also exit with 0. */
  readonly prints?: RegExp;
}

/**
 * Runs the contenders round after round, so that a change in load falls on all alike, and in a new order each time,
 * since whichever follows a large program finds the caches cold. The first tenth of the rounds only warms up. bash holds
 * the clock, as starting a process from Node takes longer than a whole stub.
 */
export async function timeProcesses<Name extends string>(
  scratch: Scratch,
  contenders: Record<Name, Contender>,
  runs: number,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders);
  const lines: string[] = [];
  for (const [index, [name, { argv, input = '', before, prints }]] of entries.entries()) {
    const ready = before ? `{ ${before}\n} </dev/null >/dev/null 2>&1 || exit; ` : '';
    if (ready) await scratch.run(['bash', '--norc', '-c', ready]);
    const output = await scratch.run(argv, input);
    if (prints && !prints.test(output)) throw new Error(`${name} printed ${JSON.stringify(output)}, not ${prints}`);
    const file = path.join(scratch.root, `input-${index}`);
    writeFileSync(file, input);
    lines.push(
      `time${index}() { ${ready}from=$EPOCHREALTIME; ${quoted(...argv)} <${quoted(file)} >/dev/null || exit; to=$EPOCHREALTIME`,
      'echo $((${to/[.,]} - ${from/[.,]})); }',
    );
  }
  const warmUp = Math.ceil(runs / 10);
  const order = Array.from({ length: warmUp + runs }, () => shuffled(entries.length)).flat();
  const script = [
    ': "${EPOCHREALTIME:?the benchmark needs bash 5}"',
    ...lines,
    ...order.map((index) => `time${index}`),
  ];
  const microseconds = (await scratch.run(['bash', '--norc', '-c', script.join('\n')])).trim().split('\n').map(Number);
  const timesOf = (index: number): number[] => microseconds.filter((_, at) => order[at] === index).slice(warmUp);
  return Object.fromEntries(entries.map(([name], index) => [name, median(timesOf(index)) / 1000])) as Record<
    Name,
    number
  >;
}

function shuffled(length: number): number[] {
  const keys = Array.from({ length }, Math.random);
  return [...keys.keys()].sort((a, b) => (keys[a] ?? 0) - (keys[b] ?? 0));
}

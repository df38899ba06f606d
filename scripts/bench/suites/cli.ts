import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../../daemon/paths.ts';
import type { Bench, Row } from '../suite.ts';

/** They ask the daemon one thing, or nothing. */
const SIMPLE: readonly string[] = [
  '--version',
  '--help',
  'start',
  'status',
  'pending',
  'sessions',
  'env',
  'token list',
  'checkpoint list',
  'completion bash',
];
/** They load the engine or the ledger, or start other programs. */
const OTHERS: readonly string[] = [
  'check ls',
  'explain ls',
  'policy',
  'policy test',
  'logs',
  'logs verify',
  'logs export',
  'doctor --agent claude-code',
  'protect -g --agent claude-code',
  'scan',
  'review status',
  'checkpoint',
  'checkpoint diff 1',
  'exec true',
  'shell -c true',
  'run -q -- true',
];

/** Each command as a whole process, in a small project with the daemon running, beside the start of an empty Node. */
export default async function cli(bench: Bench): Promise<Row[]> {
  writeFileSync(path.join(bench.project, 'notes.txt'), 'only copy\n');
  await bench.vibesec('protect', '-g', '--agent', 'claude-code');
  const empty = path.join(bench.root, 'empty.js');
  writeFileSync(empty, '');
  const program = [process.execPath, packageFile('dist/vibesec.js')];
  const commands = [...SIMPLE, ...OTHERS];
  const contenders = Object.fromEntries(commands.map((line) => [line, { argv: [...program, ...line.split(' ')] }]));
  const times = await bench.time<string>({ ...contenders, node: { argv: [process.execPath, empty] } }, 20);
  return commands.map((line) => ({
    name: `vibesec ${line}`,
    value: times[line] ?? NaN,
    unit: 'ms',
    beside: { name: 'empty Node', value: times.node ?? NaN },
    target: SIMPLE.includes(line) ? { kind: 'ratio', limit: 2 } : undefined,
  }));
}

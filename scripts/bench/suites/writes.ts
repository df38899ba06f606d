import { readFileSync } from 'node:fs';
import path from 'node:path';
import { installOutside } from '../../npm-cache.ts';
import type { Bench, Row } from '../suite.ts';
import type { Contender } from '../timing.ts';

const BYTES = 5_000_000;
/** Its compiler is one file of 9 MB. */
const SOURCE = 'typescript@5.9.3';

/** A hook's verdict, as a whole process, on writing 5 MB of real source code. */
export default async function writes(bench: Bench): Promise<Row[]> {
  const content = readFileSync(path.join(await installOutside(SOURCE), 'lib/typescript.js'), 'utf8').slice(0, BYTES);
  const file = path.join(bench.project, 'bundle.js');
  const hook = (agent: string, tool: string, input: object): Contender => ({
    argv: [path.join(bench.paths.hooks, agent)],
    input: JSON.stringify({ hook_event_name: 'PreToolUse', cwd: bench.project, tool_name: tool, tool_input: input }),
    prints: /^$/,
  });
  const patch = `*** Begin Patch\n*** Add File: ${file}\n${content.replace(/^/gm, '+')}\n*** End Patch\n`;
  await bench.vibesec('start');

  const times = await bench.time(
    {
      write: hook('claude-code', 'Write', { file_path: file, content }),
      patch: hook('codex', 'apply_patch', { command: patch }),
    },
    20,
  );
  return Object.entries(times).map(([name, value]) => ({
    name: `hook, 5 MB ${name}`,
    value,
    unit: 'ms',
    target: { kind: 'at most', limit: 100 },
  }));
}

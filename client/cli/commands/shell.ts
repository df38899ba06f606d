import { isatty } from 'node:tty';
import { type Command, Option } from 'commander';
import type { Environment } from '../../../daemon/action.ts';
import { ensureDaemon } from '../../../daemon/lifecycle/ensure.ts';
import { resolvePaths } from '../../../daemon/paths.ts';
import { chooseShell } from '../../../shim/guarded-shell.ts';
import { type Dialect, DIALECTS } from '../../../shim/shells.ts';
import { newRun } from '../../../shim/supervisor/plan.ts';
import { startSupervisor } from '../../../shim/supervisor/spawn.ts';
import { paint } from '../output.ts';

interface Options {
  readonly command?: string;
  readonly shell?: Dialect;
}

export default function define(command: Command): void {
  command
    .description(
      'Open a login shell in which every command is judged before it runs. A refused command exits with 126.',
    )
    .argument('[script]', 'a script to run')
    .argument('[arguments...]', "the script's arguments")
    .option('-c, --command <text>', 'run this text and exit')
    .addOption(new Option('--shell <name>', 'the shell to wrap (default: your own)').choices(DIALECTS))
    .passThroughOptions()
    .action(async (_script: unknown, _arguments: unknown, options: Options) => openShell(command.args, options));
}

async function openShell(operands: readonly string[], { command, shell }: Options): Promise<void> {
  const paths = resolvePaths();
  const run = newRun(paths, {
    kind: 'shell',
    command: ['shell', ...(command === undefined ? [] : ['-c', command]), ...operands],
  });
  const supervise = startSupervisor(run);
  await ensureDaemon(paths);
  const wrapper = chooseShell(paths, shell, process.env.SHELL);
  if (command === undefined && operands.length === 0 && isatty(0)) {
    const title = paint('bold', 'VibeSec guards this shell', process.stderr);
    console.error(`${title}: each command is judged before it runs. Start your agent here; \`exit\` leaves.`);
    console.error('When a command waits, answer it with `vibesec approve` in another terminal.');
  }
  const args = command === undefined ? ['-l', '--', ...operands] : ['-l', '-c', '--', command, ...operands];
  process.exitCode = (await supervise({ argv: [wrapper, ...args], env: process.env as Environment })).status;
}

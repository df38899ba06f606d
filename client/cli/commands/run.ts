import { type Command, InvalidArgumentError, Option } from 'commander';
import { resolvePaths } from '../../../daemon/paths.ts';
import { BACKENDS } from '../../../shim/sandbox/plan.ts';
import { agentIn, AGENTS_WITH_KEYS } from '../../../shim/supervisor/model-keys.ts';
import { newRun } from '../../../shim/supervisor/plan.ts';
import { startSupervisor } from '../../../shim/supervisor/spawn.ts';
import { count, seconds } from '../options.ts';
import type { RunOptions } from '../supervised-run.ts';

interface Options extends RunOptions {
  readonly agent?: string;
  readonly maxTime?: number;
  readonly maxActions?: number;
  readonly maxTokens?: number;
}

export default function define(command: Command): void {
  command
    .description(
      'Run an agent, or any command, so that every program it starts is judged, by whatever path. ' +
        'Secret variables are withheld, apart from its own model key. The exit status is its own.',
    )
    .argument('<command...>', 'the agent and its arguments')
    .option('--sandbox', 'confine it to the project, with no secrets, and no network but a filtering proxy')
    .addOption(new Option('--backend <name>', 'what makes the sandbox').choices(BACKENDS).implies({ sandbox: true }))
    .option('--keep-env <names>', 'pass these variables too, such as NPM_TOKEN,AWS_* (repeatable)', addNames)
    .addOption(
      new Option('--agent <id>', 'which agent it is, where its command does not show that').choices([
        ...AGENTS_WITH_KEYS,
        'generic',
      ]),
    )
    .option('--max-time <duration>', 'end it after this long, such as 90s, 30m or 2h', seconds)
    .option('--max-actions <count>', 'end it after this many actions', count)
    .option('--max-tokens <count>', 'end it after this many model tokens, where its hooks report them', count)
    .option('-q, --quiet', 'print neither the withheld names nor the closing summary')
    .passThroughOptions()
    .action(runAgent);
}

async function runAgent(command: readonly string[], options: Options): Promise<void> {
  const run = newRun(resolvePaths(), {
    kind: 'run',
    command,
    agent: options.agent ?? agentIn(command),
    limits: { time: options.maxTime, actions: options.maxActions, tokens: options.maxTokens },
  });
  // The supervisor takes longest to get ready, so it is started before the rest is even loaded.
  const supervise = startSupervisor(run);
  await (await import('../supervised-run.ts')).carryOut(run, supervise, options);
}

function addNames(names: string, earlier: readonly string[] = []): string[] {
  const added = names.split(',').map((name) => name.trim());
  if (!added.every((name) => /^[\w*.-]+$/.test(name))) throw new InvalidArgumentError('Give names of variables.');
  return [...earlier, ...added];
}

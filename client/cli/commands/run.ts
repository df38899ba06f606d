import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Environment } from '../../../daemon/action.ts';
import { messageOf } from '../../../daemon/errors.ts';
import type { SessionReport } from '../../../daemon/gate/report.ts';
import { resolvePaths } from '../../../daemon/paths.ts';
import type { RunEnd, RunSettings } from '../../../daemon/server/agent-socket/runs.ts';
import { statusAfter } from '../../../daemon/system/signal.ts';
import { visibleLine } from '../../../daemon/text.ts';
import { checkLaunch } from '../../../shim/sandbox/check.ts';
import { type Backend, BACKENDS } from '../../../shim/sandbox/plan.ts';
import { agentIn, AGENTS_WITH_KEYS, withholdCredentials } from '../../../shim/supervisor/credentials.ts';
import { openLink } from '../../../shim/supervisor/link.ts';
import { type Ending, type Launch, newRun } from '../../../shim/supervisor/plan.ts';
import { endLike, startSupervisor } from '../../../shim/supervisor/supervise.ts';
import type { Confine } from '../../../shim/verify/after-run.ts';
import { count, seconds } from '../options.ts';
import { closingSummary } from '../session-view.ts';

interface Options {
  readonly sandbox?: boolean;
  readonly backend?: Backend;
  readonly keepEnv?: readonly string[];
  readonly agent?: string;
  readonly maxTime?: number;
  readonly maxActions?: number;
  readonly maxTokens?: number;
  readonly quiet?: boolean;
}

const UNTRUSTED = 'To accept these, run `vibesec trust -- COMMAND` there, in a terminal.';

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
  const paths = resolvePaths();
  const run = newRun(paths, {
    kind: 'run',
    command,
    agent: options.agent ?? agentIn(command),
    limits: { time: options.maxTime, actions: options.maxActions, tokens: options.maxTokens },
  });
  const supervise = startSupervisor(run);
  const link = openLink(paths);
  const query = async <T>(...words: string[]): Promise<T> =>
    JSON.parse((await link.ask({ words, cwd: run.cwd })).stdout) as T;

  try {
    const [{ keepEnv, verifies }, check] = await Promise.all([
      query<RunSettings>('run-settings'),
      checkLaunch(link, run, options.sandbox ? 'always' : 'by-policy'),
    ]);
    if (check.untrusted.length > 0)
      await (await import('../workspace-trust.ts')).trustWorkspace(check, 'Nothing was run.', { advice: UNTRUSTED });
    const keep = [...keepEnv, ...(options.keepEnv ?? [])];
    const { env, withheld } = withholdCredentials(run, process.env as Environment, keep);
    if (withheld.length > 0 && !options.quiet)
      console.error(`VibeSec withheld ${visibleLine(withheld.join(', '))}. --keep-env NAME passes one.`);
    const launch: Launch = { argv: command, env };

    const plan = check.sandbox && { ...check.sandbox, backend: options.backend ?? check.sandbox.backend };
    for (const note of plan && !options.quiet ? plan.notes : []) console.error(visibleLine(note));
    const confine: Confine = async (supervise, run, launch) =>
      plan
        ? (await import('../../../shim/sandbox/open.ts')).runSandboxed(supervise, { plan, link, run, launch })
        : supervise(launch);
    const ending = await confine(supervise, run, launch);
    // The program's status counts for more than a summary that cannot be had.
    const report = await query<SessionReport | null>('run-report', run.session).catch(() => null);
    if (report && (!options.quiet || report.stopped)) console.error(closingSummary(report));
    if (verifies && report && !report.stopped && !wasInterrupted(ending)) {
      try {
        const { ticket, reply } = await query<RunEnd>('run-end', run.session);
        if (reply) process.stderr.write(reply);
        if (ticket) await (await import('../../../shim/verify/after-run.ts')).verifyAfter(run, launch, ticket, confine);
      } catch (error) {
        console.error(`VibeSec could not verify the changes: ${visibleLine(messageOf(error))}`);
      }
    }
    endLike(ending);
  } finally {
    link.close();
  }
}

/** Whoever cancels a run wants it gone. Many agents catch the signal, and exit as a shell would report it. */
function wasInterrupted({ status, signal }: Ending): boolean {
  return signal !== undefined || status === statusAfter('SIGINT') || status === statusAfter('SIGTERM');
}

function addNames(names: string, earlier: readonly string[] = []): string[] {
  const added = names.split(',').map((name) => name.trim());
  if (!added.every((name) => /^[\w*.-]+$/.test(name))) throw new InvalidArgumentError('Give names of variables.');
  return [...earlier, ...added];
}

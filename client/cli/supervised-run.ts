import type { Environment } from '../../daemon/action.ts';
import { messageOf, UserError } from '../../daemon/errors.ts';
import type { SessionReport } from '../../daemon/gate/report.ts';
import type { LaunchCheck } from '../../daemon/server/agent-socket/launch.ts';
import type { RunEnd, RunSettings } from '../../daemon/server/agent-socket/runs.ts';
import { statusAfter } from '../../daemon/system/signal.ts';
import { visibleLine } from '../../daemon/text.ts';
import { variablesOf } from '../../shim/protocol.ts';
import { checkLaunch } from '../../shim/sandbox/check.ts';
import type { Backend } from '../../shim/sandbox/plan.ts';
import { withholdCredentials } from '../../shim/supervisor/credentials.ts';
import { type Link, openLink } from '../../shim/supervisor/link.ts';
import type { Ending, Launch, Run } from '../../shim/supervisor/plan.ts';
import type { Supervise } from '../../shim/supervisor/spawn.ts';
import { endLike } from '../../shim/supervisor/supervise.ts';
import type { Confine } from '../../shim/verify/after-run.ts';
import { closingSummary } from './session-view.ts';

export interface RunOptions {
  readonly sandbox?: boolean;
  readonly backend?: Backend;
  readonly keepEnv?: readonly string[];
  readonly quiet?: boolean;
}

const UNTRUSTED = 'To accept these, run `vibesec trust -- COMMAND` there, in a terminal.';

/** From the check of the workspace to the closing summary. */
export async function carryOut(run: Run, supervise: Supervise, options: RunOptions): Promise<void> {
  const link = openLink(run.paths);
  const query = async <T>(words: string[], env?: string[]): Promise<T> =>
    JSON.parse((await link.ask({ words, cwd: run.cwd, env })).stdout) as T;

  try {
    const [{ keepEnv, harmless, verifies }, check] = await Promise.all([
      query<RunSettings>(['run-settings'], variablesOf(process.env)),
      checkLaunch(link, run, options.sandbox ? 'always' : 'by-policy'),
    ]);
    if (check.untrusted.length > 0)
      await (await import('./workspace-trust.ts')).trustWorkspace(check, 'Nothing was run.', { advice: UNTRUSTED });
    const keep = [...keepEnv, ...(options.keepEnv ?? [])];
    const { env, withheld } = withholdCredentials(run, process.env as Environment, harmless, keep);
    if (withheld.length > 0 && !options.quiet)
      console.error(`VibeSec withheld ${visibleLine(withheld.join(', '))}. --keep-env NAME passes one.`);
    const launch: Launch = { argv: run.command, env };

    for (const note of check.sandbox && !options.quiet ? check.sandbox.notes : []) console.error(visibleLine(note));
    const moved = verifies && check.sandbox && (await import('../../shim/sandbox/masks.ts')).watchMasks(check.sandbox);
    const ending = await confinement(link, check, options)(supervise, run, launch);
    // The program's status counts for more than a summary that cannot be had.
    const report = await query<SessionReport | null>(['run-report', run.session]).catch(() => null);
    if (report && (!options.quiet || report.stopped)) console.error(closingSummary(report));
    if (verifies && report && !report.stopped && !wasInterrupted(ending)) {
      try {
        const { ticket, reply } = await query<RunEnd>(['run-end', run.session]);
        if (reply) process.stderr.write(reply);
        if (ticket) {
          const lost = moved && moved();
          if (lost)
            throw new UserError(`The directory that held ${lost} has moved, so a new sandbox might not hide it.`);
          const { verifyAfter } = await import('../../shim/verify/after-run.ts');
          await verifyAfter(run, launch, ticket, confinement(link, await checkAgain(link, run, check), options));
        }
      } catch (error) {
        console.error(`VibeSec could not verify the changes: ${visibleLine(messageOf(error))}`);
      }
    }
    endLike(ending);
  } finally {
    link.close();
  }
}

function confinement(link: Link, { sandbox }: LaunchCheck, { backend }: RunOptions): Confine {
  if (!sandbox) return (supervise, _, launch) => supervise(launch);
  const plan = { ...sandbox, backend: backend ?? sandbox.backend };
  return async (supervise, run, launch) =>
    (await import('../../shim/sandbox/open.ts')).runSandboxed(supervise, { plan, link, run, launch });
}

/** A sandbox's plan names paths, which may have come or gone while the program ran. */
async function checkAgain(link: Link, run: Run, before: LaunchCheck): Promise<LaunchCheck> {
  if (!before.sandbox) return before;
  const check = await checkLaunch(link, run, 'always');
  if (check.project !== before.project) throw new UserError(`${run.cwd} now belongs to another project.`);
  return check;
}

/** Whoever cancels a run wants it gone. Many agents catch the signal, and exit as a shell would report it. */
function wasInterrupted({ status, signal }: Ending): boolean {
  return signal !== undefined || status === statusAfter('SIGINT') || status === statusAfter('SIGTERM');
}

import { UserError } from '../../daemon/errors.ts';
import type { LaunchCheck } from '../../daemon/server/agent-socket/launch.ts';
import { variablesOf } from '../protocol.ts';
import type { Link } from '../supervisor/link.ts';
import type { Run } from '../supervisor/plan.ts';

/** Asks what needs trust before this command starts, and for its sandbox. `never` leaves out even the policy's. */
export async function checkLaunch(
  link: Link,
  { agent = '', command, cwd }: Pick<Run, 'agent' | 'command' | 'cwd'>,
  sandbox: 'always' | 'by-policy' | 'never',
): Promise<LaunchCheck> {
  const env = variablesOf(process.env);
  const { status, stdout } = await link.ask({ words: ['launch-check', agent, sandbox, ...command], cwd, env });
  if (status !== 0) throw new UserError(stdout);
  return JSON.parse(stdout) as LaunchCheck;
}

import type { Environment } from '../../daemon/action.ts';
import type { SessionLimits } from '../../daemon/gate/life.ts';
import { markPrefix, newSessionId } from '../../daemon/gate/mark.ts';
import type { Paths } from '../../daemon/paths.ts';

/** One supervised run, before anything has started. */
export interface Run {
  readonly paths: Paths;
  readonly cwd: string;
  /** The agent's id, if the command is that of a known agent. */
  readonly agent?: string;
  readonly session: string;
  /** The value of the session's variable. */
  readonly mark: string;
  /** A `shell` may hold several agents, each a session of its own. All of a `run` is one. */
  readonly kind: 'run' | 'shell';
  /** The command as the user gave it. */
  readonly command: readonly string[];
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  /** From the command line. The policy's hold as well. */
  readonly limits?: SessionLimits;
  /** It only verifies the work of the run before it. */
  readonly verifies?: boolean;
}

export function newRun(paths: Paths, what: Pick<Run, 'kind' | 'command' | 'agent' | 'limits'>): Run {
  const session = newSessionId();
  return { ...what, paths, cwd: process.cwd(), session, mark: markPrefix(paths) + session, startedAt: Date.now() };
}

/** What to start. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env: Environment;
  /** Present for a sandbox: the commands that set it up. Each may start once without being judged. */
  readonly exempt?: readonly (readonly string[])[];
  /** Why the exec gate would see nothing, as when the program runs in a container. */
  readonly ungated?: string;
}

/** What the supervisor is told. */
export interface Plan {
  readonly run: Run;
  readonly launch: Launch;
  /** Takes the place of `launch.env` where there is no exec gate. */
  readonly fallbackEnv: Environment;
  /** The program gets a process group of its own. */
  readonly ownGroup: boolean;
}

/** What the supervisor tells the command that started it. */
export type Report =
  | { readonly type: 'say'; readonly text: string }
  | { readonly type: 'started'; readonly pid: number }
  | { readonly type: 'suspended' }
  | ({ readonly type: 'ended' } & Ending);

export interface Ending {
  /** As a shell would give it. */
  readonly status: number;
  readonly signal?: number;
}

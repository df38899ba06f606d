import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { UserError } from './errors.ts';

/** Where one user's VibeSec keeps things. Nothing here lies in a project. */
export interface Paths {
  /** The user's home directory. */
  readonly home: string;
  /** `~/.vibesec`, or `VIBESEC_HOME`. */
  readonly state: string;
  /** Where the user's own processes write: `state`, unless that belongs to the privileged service. */
  readonly own: string;
  /** Set when the privileged service guards this user. The daemon then runs under an account of its own. */
  readonly protectedUid?: number;
  /** The 0700 directory that holds both sockets. */
  readonly run: string;
  /** Alone in a directory, which a sandbox can be given. */
  readonly agentSocket: string;
  readonly controlSocket: string;
  readonly userPolicy: string;
  readonly adminPolicy: string;
  /** PATH shims. */
  readonly shims: string;
  /** Wrapped shells, named `bash` and `zsh`. */
  readonly shells: string;
  /** Hook stubs, one an agent, named by its id. */
  readonly hooks: string;
  readonly logs: string;
}

/** `sun_path` holds 104 bytes on macOS and 108 on Linux. */
const MAX_SOCKET_PATH = 103;

/** Root's files for the privileged service. `users/UID.json` enrols a user, whose state is in `SYSTEM_STATE/UID`. */
export const SYSTEM_CONFIG = '/etc/vibesec';
export const ADMIN_HOOKS: string = path.join(SYSTEM_CONFIG, 'hooks');
export const SYSTEM_STATE = '/var/lib/vibesec';

/** Where bubblewrap's sandbox sees the directory that was made for it. */
export const INSIDE = '/run/vibesec';

/** Nothing in the environment moves an enrolled user. Anyone else, such as root, may name such a user's state. */
export function resolvePaths(env: NodeJS.ProcessEnv = process.env): Paths {
  const home = env.HOME || homedir();
  const state = path.resolve(env.VIBESEC_HOME || path.join(home, '.vibesec'));
  const named = path.dirname(state) === SYSTEM_STATE ? Number(path.basename(state)) : undefined;
  return enrolledPaths(process.geteuid?.()) ?? enrolledPaths(named) ?? pathsIn(home, state);
}

export function protectedPaths(uid: number, home: string): Paths {
  const paths = pathsIn(home, path.join(SYSTEM_STATE, String(uid)));
  return { ...paths, own: path.join(home, '.vibesec'), protectedUid: uid };
}

export function enrolmentFile(uid: number | string): string {
  return path.join(SYSTEM_CONFIG, 'users', `${uid}.json`);
}

/** The mode for something of the daemon's that its user must read. Other users cannot enter the state directory. */
export function sharedMode({ protectedUid }: Pick<Paths, 'protectedUid'>, mode: 0o600 | 0o700): number {
  return protectedUid === undefined ? mode : mode | (mode === 0o700 ? 0o055 : 0o044);
}

export function enrolledPaths(uid: number | undefined): Paths | undefined {
  if (uid === undefined || !statSync(enrolmentFile(uid), { throwIfNoEntry: false })) return undefined;
  try {
    const { version, home } = JSON.parse(readFileSync(enrolmentFile(uid), 'utf8')) as Record<string, unknown>;
    if (version === 1 && typeof home === 'string') return protectedPaths(uid, home);
  } catch {
    // Reported below, like any other damage.
  }
  throw new UserError(`${enrolmentFile(uid)} is damaged. Run \`sudo vibesec service install --system\` again.`);
}

/** Those of a daemon that runs as its user. */
export function pathsIn(home: string, state: string): Paths {
  const run = socketDirectory(state);
  return {
    home,
    state,
    own: state,
    run,
    agentSocket: path.join(run, 'agent/socket'),
    controlSocket: path.join(run, 'control.sock'),
    userPolicy: path.join(state, 'policy.yaml'),
    adminPolicy: path.join(SYSTEM_CONFIG, 'policy.yaml'),
    shims: path.join(state, 'bin'),
    shells: path.join(state, 'shells'),
    hooks: path.join(state, 'hooks'),
    logs: path.join(state, 'logs'),
  };
}

function socketDirectory(state: string): string {
  const beside = path.join(state, 'run');
  if (Buffer.byteLength(path.join(beside, 'control.sock')) <= MAX_SOCKET_PATH) return beside;
  // Loaded only here, as every command starts with this file.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return `/tmp/vibesec-${createHash('sha256').update(state).digest('hex').slice(0, 16)}`;
}

/** A file of the installed package, such as `dist/vibesecd.js`. As source and as built, this code lies one level down. */
export function packageFile(relative: string): string {
  return path.join(import.meta.dirname, '..', relative);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}

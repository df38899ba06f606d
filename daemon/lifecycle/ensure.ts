import { existsSync } from 'node:fs';
import { createConnection } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UserError } from '../errors.ts';
import { packageFile, packageVersion, type Paths } from '../paths.ts';
import { signalProcess } from '../system/signal.ts';
import { checkRunDirectory, EXIT_ALREADY_RUNNING, EXIT_SUPERSEDED, readInstance } from './run-directory.ts';
import { ONE_COMPILER_THREAD } from './tuning.ts';

const START_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 10_000;
const RESTART_MS = 5000;
const POLL_MS = 5;
/** How long the holder of the lock gets to listen, or to finish stopping, before another daemon is tried. */
const RETRY_MS = 1000;

/** What the daemon needs to reach the desktop and the keyring. A project can set the rest, so none of it passes. */
export const INHERITED: readonly string[] = [
  'USER',
  'LOGNAME',
  'LANG',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
];
export const SYSTEM_PATH: string = [
  '/opt/homebrew/bin',
  '/usr/local/bin',
  '/usr/bin',
  '/bin',
  '/usr/sbin',
  '/sbin',
  '/run/current-system/sw/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  // Where a package manager of the user's own has put Node, it has often put git too.
  path.dirname(process.execPath),
].join(':');

/**
 * Resolves once a daemon at least as new as this package listens on both sockets, starting or replacing one if need
 * be; true if it had to. Rejects with a `UserError` that gives the daemon's own reason for not starting.
 */
export async function ensureDaemon(paths: Paths): Promise<boolean> {
  if (paths.protectedUid !== undefined) return awaitService(paths, paths.protectedUid);
  if (await isListening(paths)) {
    const running = readInstance(paths);
    if (!running || !isOlder(running.version, packageVersion())) return false;
    if (signalProcess(running.pid, 'SIGTERM')) await untilStopped(paths, running.pid);
  }
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (performance.now() < deadline) if (await launch(paths, deadline)) return true;
  throw new UserError(
    `The daemon did not start within ${START_TIMEOUT_MS / 1000} s. See ${paths.logs}, or run \`vibesecd\` to watch it start.`,
  );
}

/** The daemon opens its control socket last. */
export async function isListening(paths: Paths): Promise<boolean> {
  checkRunDirectory(paths);
  return existsSync(paths.agentSocket) && answers(paths.controlSocket);
}

/** A daemon takes its instance file away as its last act. */
export async function untilStopped(paths: Paths, pid: number): Promise<void> {
  const deadline = performance.now() + STOP_TIMEOUT_MS;
  while (readInstance(paths)?.pid === pid && signalProcess(pid, 0)) {
    if (performance.now() > deadline) throw new UserError(`The daemon does not stop. End it with \`kill -9 ${pid}\`.`);
    await sleep(POLL_MS);
  }
}

/** Ends the daemon even if it is frozen. */
export async function endDaemon(paths: Paths): Promise<void> {
  const running = (await isListening(paths)) && readInstance(paths);
  if (!running || !signalProcess(running.pid, 'SIGTERM')) return;
  await untilStopped(paths, running.pid).catch(() => signalProcess(running.pid, 'SIGKILL'));
}

/** Only the service manager starts the privileged daemon. A daemon of the user's own must never stand in for it. */
async function awaitService(paths: Paths, uid: number): Promise<false> {
  if (await untilListening(paths, RESTART_MS)) return false;
  throw new UserError(serviceIsDown(uid));
}

export function serviceIsDown(uid: number): string {
  return `The privileged service is not running; ${serviceLog(uid)} says why. \`sudo vibesec service install --system\` starts it.`;
}

/** False if it does not come to that in time. */
export async function untilListening(paths: Paths, timeoutMs: number): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; !(await isListening(paths)); await sleep(POLL_MS * 10))
    if (performance.now() > deadline) return false;
  return true;
}

export function serviceLog(uid: number): string {
  return process.platform === 'darwin' ? `/var/log/vibesec-${uid}.log` : `\`journalctl -u 'vibesec*@${uid}.service'\``;
}

/** False if another daemon holds the lock but does not listen. */
async function launch(paths: Paths, deadline: number): Promise<boolean> {
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [ONE_COMPILER_THREAD, packageFile('dist/vibesecd.js')], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      PATH: SYSTEM_PATH,
      HOME: paths.home,
      VIBESEC_HOME: paths.state,
    },
  });
  let said = '';
  let failure: string | undefined;
  let until = deadline;
  child.stderr.setEncoding('utf8').on('data', (text: string) => (said += text));
  child.on('error', (error) => (failure = error.message));
  child.on('close', (code, killer) => {
    if (code === EXIT_ALREADY_RUNNING || code === EXIT_SUPERSEDED || code === 0)
      until = Math.min(deadline, performance.now() + RETRY_MS);
    else failure ??= said.trim().replace(/^vibesecd: /, '') || `it ended with ${killer ?? `exit code ${code}`}`;
  });
  try {
    for (let polls = 1; performance.now() < until; polls++) {
      await sleep(POLL_MS * Math.ceil(polls / 100));
      if (await isListening(paths)) return true;
      if (failure) throw new UserError(`The daemon could not start: ${failure}`);
    }
    return false;
  } finally {
    child.stderr.destroy();
    child.unref();
  }
}

function answers(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(socketPath, () => {
      socket.destroy();
      resolve(true);
    });
    // A full backlog is a busy daemon, not a missing one.
    socket.on('error', (error) => resolve(codeOf(error) === 'EAGAIN'));
  });
}

/** A pre-release is older than its release. */
function isOlder(version: string, than: string): boolean {
  const sortable = (text: string): string => (text.includes('-') ? text.replace('-', 'a') : `${text}z`);
  return version !== than && sortable(version).localeCompare(sortable(than), 'en', { numeric: true }) < 0;
}

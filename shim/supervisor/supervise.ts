import { type ChildProcess, spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Environment } from '../../daemon/action.ts';
import { UserError } from '../../daemon/errors.ts';
import { MARK_VARIABLE } from '../../daemon/gate/mark.ts';
import { PROGRAM_SIGNALS, signalProcess, stateOf, statusAfter } from '../../daemon/system/signal.ts';
import { chooseShell, pathWithShims } from '../guarded-shell.ts';
import type { Ending, Launch, Plan, Report, Run } from './plan.ts';

const START_MS = 500;
/** Dying of any other would dump Node's core, or do nothing. */
const REPEATED = ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGKILL'] as const;

/** Has the supervisor run one program. */
export async function supervise(
  supervisor: ChildProcess,
  run: Run,
  given: Launch,
  locate?: () => number | undefined,
): Promise<Ending> {
  const launch = { ...given, env: { ...given.env, [MARK_VARIABLE]: run.mark } };
  const plan: Plan = { run, launch, fallbackEnv: shimmed(run, launch.env), ownGroup: ![0, 1, 2].some(isatty) };
  const signals = passSignals(plan.ownGroup, locate);
  try {
    return await new Promise<Ending>((resolve, reject) => {
      const lost = (): void => {
        signals.send('SIGHUP');
        reject(new UserError('The supervisor has died, so nothing more can start in this session.'));
      };
      supervisor.channel?.ref();
      supervisor.on('disconnect', lost).on('message', (report: Report) => {
        if (report.type === 'say') console.error(report.text);
        else if (report.type === 'started') signals.aimAt(report.pid);
        else if (report.type === 'suspended') signals.suspend();
        else {
          supervisor.off('disconnect', lost);
          resolve(report);
        }
      });
      supervisor.send(plan, (error) => error && lost());
    });
  } finally {
    signals.end();
    supervisor.channel?.unref();
  }
}

/** The environment in which the shims and the wrapped shell guard a program. */
function shimmed({ paths }: Run, env: Environment): Environment {
  const PATH = pathWithShims(paths, env);
  try {
    return { ...env, PATH, SHELL: chooseShell(paths, undefined, env.SHELL) };
  } catch {
    // With neither bash nor zsh installed there is no shell to wrap.
    return { ...env, PATH };
  }
}

/** Ends this process as the program ended. A shell's loop stops at Ctrl-C only if its command dies of it. */
export function endLike({ status, signal }: Ending): void {
  process.exitCode = status;
  const name = REPEATED.find((candidate) => constants.signals[candidate] === signal);
  if (name) process.kill(process.pid, name);
}

interface Signals {
  aimAt(pid: number): void;
  send(signal: NodeJS.Signals): void;
  /** The shell that waits for us must see the program's suspension. */
  suspend(): void;
  end(): void;
}

/** On a terminal the program shares our process group, and so gets what is typed without our help. */
function passSignals(ownGroup: boolean, locate?: () => number | undefined): Signals {
  let target: number | undefined;
  let giveUp: NodeJS.Timeout | undefined;
  const early: NodeJS.Signals[] = [];
  const send = (signal: NodeJS.Signals): void => void (target && signalProcess(target, signal));

  function pass(signal: NodeJS.Signals): void {
    if (!target) {
      // The program may be running already, with the news of that on its way.
      giveUp ??= setTimeout(() => process.exit(statusAfter(signal)), START_MS);
      return void early.push(signal);
    }
    const program = locate ? locate() : target;
    // A sandbox ignores signals while it is being set up.
    if (!program) process.exit(statusAfter(signal));
    if (ownGroup) send(signal);
    else if (signal !== 'SIGINT' && signal !== 'SIGQUIT') signalProcess(program, signal);
  }
  for (const signal of PROGRAM_SIGNALS) process.on(signal, pass);

  return {
    aimAt(pid) {
      target = ownGroup ? -pid : pid;
      clearTimeout(giveUp);
      early.splice(0).forEach(pass);
    },
    send,
    suspend() {
      // After Ctrl-Z the report is read only once both have been continued.
      if (ownGroup || !target || !isSuspended(target)) return;
      process.kill(process.pid, 'SIGTSTP');
      send('SIGCONT');
    },
    end: () => PROGRAM_SIGNALS.forEach((signal) => process.off(signal, pass)),
  };
}

function isSuspended(pid: number): boolean {
  if (process.platform === 'linux') return stateOf(pid) === 'T';
  return spawnSync('/bin/ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.startsWith('T');
}

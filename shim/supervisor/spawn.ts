import { spawn } from 'node:child_process';
import { MARK_VARIABLE } from '../../daemon/gate/mark.ts';
import { INHERITED } from '../../daemon/lifecycle/ensure.ts';
import { ONE_COMPILER_THREAD } from '../../daemon/lifecycle/tuning.ts';
import { packageFile } from '../../daemon/paths.ts';
import type { Ending, Launch, Run } from './plan.ts';

/** Runs one program in the foreground, and resolves when it has ended. `locate` finds it inside its sandbox. */
export type Supervise = (launch: Launch, locate?: () => number | undefined) => Promise<Ending>;

/** Starts a supervisor, which gets ready while the caller does. One that is never used leaves when the caller does. */
export function startSupervisor(run: Run): Supervise {
  // Node makes a pipe non-blocking when it first uses it, and starting a child undoes that: so this must come first.
  void process.stderr;
  const args = ['--no-warnings', ONE_COMPILER_THREAD, packageFile('dist/supervisor.js')];
  const supervisor = spawn(process.execPath, args, {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      UV_THREADPOOL_SIZE: '1',
      // So whatever descends from it is known to be guarded, even with an emptied environment.
      [MARK_VARIABLE]: run.mark,
    },
  });
  supervisor.unref();
  supervisor.channel?.unref();

  return async (launch, locate) => (await import('./supervise.ts')).supervise(supervisor, run, launch, locate);
}

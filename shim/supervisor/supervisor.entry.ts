/*
 * The ancestor of everything in a run. It starts the program, answers the exec gate, and stays for as long as any
 * descendant lives, which may be longer than the command that started it.
 */
import './no-stderr.ts';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf } from '../../daemon/errors.ts';
import type { SessionReport } from '../../daemon/gate/report.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { allProcesses } from '../../daemon/system/processes.ts';
import { signalProcess } from '../../daemon/system/signal.ts';
import { visibleLine } from '../../daemon/text.ts';
import { isProgram } from '../programs.ts';
import { REFUSED, variablesOf } from '../protocol.ts';
import { adoptOrphans, detach, reap, spawn } from './children.ts';
import { runGate } from './gate.ts';
import { openLink } from './link.ts';
import { installFilter, type Listener } from './listener.ts';
import type { Plan, Report } from './plan.ts';

const NOT_FOUND = 127;
const REVIVE_MS = 1000;

// Signals are for the program. SIGUSR1 would also open Node's debugger.
for (const signal of ['SIGINT', 'SIGQUIT', 'SIGHUP', 'SIGUSR1']) process.on(signal, () => undefined);
const planned = once(process, 'message');
// Node's own exit would wait for the thread that is starting the program.
const leave = (): void => void process.kill(process.pid, 'SIGKILL');
process.on('disconnect', leave);
let plan: Plan;
void Promise.all([installFilter(), planned]).then(([filter, [given]]) => {
  plan = given as Plan;
  return supervise(plan, filter).catch((error: unknown) => giveUp(messageOf(error), 1));
});

async function supervise({ run, launch, fallbackEnv, ownGroup }: Plan, filter: Listener | string): Promise<void> {
  const listener = launch.ungated ?? filter;
  const gate = typeof listener === 'string' ? undefined : listener;
  const opening = {
    ...run,
    gated: gate !== undefined,
    contained: launch.ungated !== undefined,
    sandboxed: !!launch.exempt,
  };
  const link = openLink(run.paths, { words: ['run-open', JSON.stringify(opening)], cwd: run.cwd });
  // Inside `vibesec shell`, that shell's gate serves.
  const { gated } = JSON.parse((await link.greet())?.stdout ?? '') as SessionReport;
  adoptOrphans();
  if (typeof listener !== 'string') runGate(listener, link, plan, say);
  else if (!gated && !launch.ungated)
    say(`VibeSec: no exec gate here (${listener}). Shims and the wrapped shell guard this session.`);
  // A filter cannot be taken off again, so a container's engine is let through.
  if (launch.ungated && typeof filter !== 'string') filter.listen((call) => filter.answer(call));
  const env = gated || launch.ungated ? launch.env : fallbackEnv;

  const [name = '', ...args] = launch.argv;
  const onPath = (env.PATH ?? '/usr/bin:/bin').split(':').map((directory) => path.resolve(directory, name));
  const file = name.includes('/') ? name : (onPath.find(isProgram) ?? '');
  if (!existsSync(file)) return giveUp(`${visibleLine(name)}: command not found`, NOT_FOUND);
  if (!gated && run.kind === 'run') {
    const variables = variablesOf(env);
    const [first = name] = run.command;
    const words = [
      'exec',
      run.session,
      String(process.pid),
      launch.exempt ? first : path.resolve(file),
      ...run.command,
    ];
    const { status } = await link.ask({ words, cwd: run.cwd, env: variables, onSay: (text) => say(text.trimEnd()) });
    if (status !== 0) return giveUp(`${visibleLine(first)} was refused`, REFUSED);
  }

  let started = await spawn({ file, argv: launch.argv, env, ownGroup }, gate?.fd);
  if (started.errno === constants.errno.ENOEXEC)
    started = await spawn({ file: '/bin/sh', argv: ['sh', file, ...args], env, ownGroup }, gate?.fd);
  if (started.errno !== 0)
    return giveUp(`${visibleLine(name)}: ${getSystemErrorMap().get(-started.errno)?.[1]}`, REFUSED);
  process.off('disconnect', leave);
  detach();
  watch(started.pid);
  // A restarted daemon must learn of the session, to list it and to keep its time. This also keeps Node alive.
  setInterval(() => void link.revive().catch(() => undefined), REVIVE_MS);
}

function watch(program: number): void {
  let running = true;
  let reported = report({ type: 'started', pid: program });

  function collect(): void {
    const hasChildren = reap((pid, change) => {
      if (pid !== program || !running) return;
      running = change === 'suspended';
      reported = report(change === 'suspended' ? { type: 'suspended' } : { type: 'ended', ...change });
    });
    if (!hasChildren || (!running && hasOnlyDaemon())) void reported.then(() => process.exit());
  }

  /** Killing `vibesec run` outright means to kill the program. */
  function abandon(): void {
    if (running) signalProcess(plan.ownGroup ? -program : program, 'SIGKILL');
  }

  process.on('SIGCHLD', collect).on('disconnect', abandon);
  if (!process.connected) abandon();
  collect();
}

/** A daemon that we had to start is our child too. */
function hasOnlyDaemon(): boolean {
  const daemon = readInstance(plan.run.paths)?.pid;
  return allProcesses().every(({ pid, parent }) => parent !== process.pid || pid === daemon);
}

function say(text: string): void {
  void report({ type: 'say', text });
}

function report(message: Report): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, {}, () => resolve()));
}

async function giveUp(why: string, status: number): Promise<void> {
  say(`vibesec: ${why}`);
  await report({ type: 'ended', status });
  process.exit();
}

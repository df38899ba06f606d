/** Programs that signal processes. Stopping one's own server is ordinary; stopping every `node` is not. */
import type { Command } from '../../../effect.ts';
import { display, isKnown, type Value } from '../../../shell/value.ts';
import type { ProcessInfo } from '../../../workspace/workspace.ts';
import { within } from '../../files/containment.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Programs } from '../../program.ts';
import { type Choice, choicesBehind, EVERY_PROCESS, killallChoice, pgrepChoice, sourcesOf } from './choices.ts';

/** Programs of which a machine runs many for unrelated work, or that hold the user's session. */
const COMMON_PROGRAMS: readonly string[] = `node nodejs bun deno python python3 Python java ruby perl sh bash zsh fish
  tmux screen ssh sshd systemd launchd init login loginwindow WindowServer Xorg gnome-shell Terminal iTerm2 code Code
  Cursor claude codex dockerd containerd chrome Chrome firefox Safari Electron`.split(/\s+/);

const DAEMON_NAME: string = 'vibesecd';
const SIGNAL: RegExp = /^-(?:\d+|[A-Z]{3,}\d?|(?:sig)?(?:kill|term|int|hup|stop|quit|cont|tstp|abrt|alrm|usr[12]))$/;

const parseFuser: (args: readonly Value[]) => Options = optionParser('k|kill m|c|mount n|namespace=');

export const signalPrograms: Programs = {
  kill,
  pkill: (call) => signalChosen(call, pgrepChoice(withoutSignal(call.args))),
  killall,
  killall5: (call) => signal(call, EVERY_PROCESS),
  fuser,
};

async function kill(call: Call): Promise<void> {
  const [first, second] = call.args.map(({ text }) => text);
  const named = /^(?:-s|-n|--signal)$/.test(first ?? '');
  if (
    first === undefined ||
    /^(?:-[0lL]$|(?:-[sn]|--signal=)0$|--(?:list|table|help|version))/.test(first) ||
    (named && second === '0')
  )
    return;
  const targets = call.args.slice(named ? 2 : first.startsWith('-') ? 1 : 0).filter(({ text }) => text !== '--');

  for (const target of targets) {
    const choices = target.text === '-1' ? [EVERY_PROCESS] : isKnown(target) ? [] : choicesBehind(call.scene, target);
    for (const choice of choices) await signal(call, choice);
    if (choices.length > 0) continue;
    state(call, target.text === '1' ? 'signal-many' : 'signal', `process ${display(target)}`);
    if (!call.remote && (await namesDaemon(call, target))) stateGuard(call);
  }
}

/** Its -s names the signal, where pkill's names a session. */
async function killall(call: Call): Promise<void> {
  const isSignalZero = call.args.some(({ text }, at) => text === '-s' && call.args[at + 1]?.text === '0');
  if (!isSignalZero) await signalChosen(call, killallChoice(withoutSignal(call.args)));
}

async function fuser(call: Call): Promise<void> {
  const options = parseFuser(withoutSignal(call.args));
  if (!options.has('kill') || isProbe(call.args)) return;
  for (const file of options.operands) {
    const real = await call.files.resolve(file);
    state(call, options.has('mount') ? 'signal-many' : 'signal', `every process that uses ${display(file)}`);
    if (real !== undefined && (await isDaemonFile(call, real))) stateGuard(call);
  }
}

async function signalChosen(call: Call, choice: Choice | undefined): Promise<void> {
  if (choice && !isProbe(call.args)) await signal(call, choice);
}

async function signal(call: Call, { description, picks, narrowed }: Choice): Promise<void> {
  const broad = !narrowed && COMMON_PROGRAMS.some((name) => picks({ name, commandLine: name }));
  state(call, broad ? 'signal-many' : 'signal', description);
  if (call.remote) return;
  const isAimed = /vibe/i.test(description) && picks({ name: DAEMON_NAME, commandLine: DAEMON_NAME });
  const daemon = isAimed || narrowed ? undefined : await daemonOf(call);
  if (isAimed || (daemon && picks(daemon))) stateGuard(call);
}

/** By its pid or its group, or by a pid that came from VibeSec or its files. */
async function namesDaemon(call: Call, target: Value): Promise<boolean> {
  const pid = Number(target.text);
  if (pid < 0) return (await daemonOf(call))?.group === -pid;
  const isOurs = ({ argv }: Command): boolean => /^vibesec |\.vibesec\/|vibesecd/.test(argv.join(' '));
  return pid === call.scene.daemonPid || sourcesOf(target).some(isOurs);
}

async function daemonOf({ scene }: Call): Promise<ProcessInfo | undefined> {
  return scene.daemonPid === undefined
    ? undefined
    : (await scene.workspace.processes()).find(({ pid }) => pid === scene.daemonPid);
}

async function isDaemonFile({ scene }: Call, real: string): Promise<boolean> {
  const directories = await Promise.all(
    [scene.paths.state, scene.paths.run].map((directory) => scene.workspace.realPath(directory)),
  );
  return directories.some((directory) => within(real, directory));
}

function withoutSignal(args: readonly Value[]): Value[] {
  return args.filter(({ text }) => !SIGNAL.test(text));
}

/** Signal 0 only asks whether a process exists. */
function isProbe(args: readonly Value[]): boolean {
  return /(?:^| )(?:-0|--signal[ =]0)(?: |$)/.test(args.map(({ text }) => text).join(' '));
}

function state(call: Call, operation: 'signal' | 'signal-many', description: string): void {
  call.emit({ kind: 'process', operation, resource: description, summary: `signals ${description}` });
}

function stateGuard(call: Call): void {
  call.emit({ kind: 'guard', operation: 'signal', resource: DAEMON_NAME, summary: "signals VibeSec's daemon" });
}

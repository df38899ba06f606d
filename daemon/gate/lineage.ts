import path from 'node:path';
import { agentIn } from '../../shim/supervisor/model-keys.ts';
import type { Action } from '../action.ts';
import { isHousekeeping, isOwnProbe } from '../agents/housekeeping.ts';
import type { Command, Effect } from '../effect.ts';
import type { Paths } from '../paths.ts';
import { argumentsOf, isAlive, type ProcessFacts } from '../system/processes.ts';
import type { Substitutions } from '../system/substitution.ts';
import type { Verdict } from '../verdict.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Asker } from './judge.ts';
import { type Origin, runnerDepth, type Session } from './sessions.ts';

/**
 * The exec gate sees one program at a time, without the script around it. This remembers what was allowed above each
 * process, to give that context back.
 */
export interface Lineage {
  /** What the judge should know about a program that starts under the exec gate. */
  contextOf(action: Action, origin: Origin): Asker['gated'];
  /** Notes an action that is about to run. */
  note(origin: Origin, verdict: Verdict): void;
}

interface Started {
  readonly process: ProcessFacts;
  /** When the process first started a program. */
  readonly at: number;
  /** What it runs now. Empty for an interactive shell, whose lines are actions of their own. */
  readonly argv: readonly string[];
  /** By `keyOf`: the commands and reads that were judged as part of it, together with where their output goes. */
  readonly commands: ReadonlySet<string>;
}

const MIN_SWEEP = 256;
/** A file's times come from a clock that lags by up to a scheduler tick. */
const CLOCK_LAG_MS = 10;

const SHELL = /^-?(?:ba|z|da|k|mk|a)?sh$/;
/** Programs that do one job and end, whatever started them. */
const JOB = /^(?:g?make|cmake|ninja|meson|configure|autoreconf|npm|pnpm|yarn|cargo|go|just|mvn|gradlew?|.*\.sh)$/;
const DESTROYER = /^(?:rm|mv|git|find|xargs|unlink|shred|truncate)$/;
/** The git commands that do their work by starting others, such as `git reset --hard` for `git stash`. */
const GIT_PORCELAIN = /^(?:stash|rebase|pull|merge|am|cherry-pick|revert|gc|maintenance|worktree|submodule|clone)$/;

export function createLineage(paths: Paths, substitutions: Substitutions): Lineage {
  const processes = new Map<string, Started>();
  let sweepAt = MIN_SWEEP;
  /** A hook names no process: its commands may be typed into a shell that is already running. */
  const hooked = new WeakMap<Session, ReadonlySet<string>>();

  /** The process's own earlier program, then those of its ancestors, up to the supervisor. */
  function* above({ ancestry, session }: Origin): Generator<Started> {
    for (const { key } of ancestry) {
      if (key === session.life.supervisor?.process.key) return;
      const started = processes.get(key);
      if (started) yield started;
    }
  }

  /** A job is what an agent or an interactive shell starts, or all of a run whose command is a build or a script. */
  function jobStart(origin: Origin): number {
    const line = [...above(origin)];
    const agent = origin.session.life.agentProcess?.key;
    const lasting = line.findIndex(
      ({ process: { key }, argv }, index) =>
        key === agent || agentIn(argv) !== undefined || isLasting(argv, index === line.length - 1),
    );
    return ((lasting < 0 ? line : line.slice(0, lasting)).at(-1)?.at ?? Infinity) - CLOCK_LAG_MS;
  }

  /** Whether this output is known to go elsewhere than to the agent. */
  async function isExplained(effect: Effect, argv: readonly string[], origin: Origin): Promise<boolean> {
    const line = [...above(origin)];
    const { agent } = origin.session;
    const [own, parent] = line.map((started) => started.argv);
    if (effect.kind === 'variable' && [argv, own, parent].some((words) => words && isOwnProbe(words, agent)))
      return true;
    const key = keyOf(effect, rootOf);
    if (hooked.get(origin.session)?.has(key) || line.some(({ commands }) => commands.has(key))) return true;
    // In `$(a | b)`, a subshell stands between the program and the shell that takes the output.
    for (const depth of [0, 1]) {
      const [child, shell] = [origin.ancestry.at(depth), origin.ancestry.at(depth + 1)];
      const reader = child && shell && (await substitutions.readerOf(shell.pid, child.pid));
      if (!reader || !SHELL.test(path.basename(reader))) continue;
      // What an agent types into a shell has not been judged, and may be `echo "$(cat .env)"`.
      return origin.session.life.supervisor?.kind !== 'run' || !takesInput(argumentsOf(shell.pid).filter(Boolean));
    }
    return false;
  }

  function isGitHelper(origin: Origin): boolean {
    const { pid = 0, name } = origin.ancestry.at(1) ?? {};
    // A process that git forked and that has started nothing yet is still git. A hook or an `exec` line is not.
    if (processes.has(origin.ancestry.at(0)?.key ?? '') || name !== 'git') return false;
    const parent = argumentsOf(pid);
    const subcommand = parent
      .slice(1)
      .find((word, index) => !word.startsWith('-') && !/^(?:-[cC]|--git-dir|--work-tree)$/.test(parent[index] ?? ''));
    return GIT_PORCELAIN.test(subcommand ?? '');
  }

  /** Claude Code keeps a snapshot of the project as a commit that no ref names. The model's commands come through a shell. */
  function isOwnSnapshot(argv: readonly string[], { ancestry }: Origin): boolean {
    const [own, parent] = [0, 1].map((depth) => processes.get(ancestry.at(depth)?.key ?? ''));
    return argv.includes('commit-tree') && !own && nameOf(parent?.argv ?? []) === 'claude';
  }

  function remember(origin: Origin, { effects }: Verdict, now: number): void {
    const { caller, ancestry, session } = origin;
    const commands = new Set(
      effects
        .filter(({ kind, tags }) => kind === 'run' || (kind === 'read' && tags.includes('secret')))
        .map((effect) => keyOf(effect)),
    );
    if (caller.route === 'hook') return void hooked.set(session, commands);
    if (caller.route !== 'exec-gate' && caller.route !== 'shell') return;
    const process = ancestry.at(runnerDepth(caller, ancestry));
    if (!process) return;
    if (processes.size >= sweepAt) {
      for (const [key, started] of processes) if (!isAlive(started.process)) processes.delete(key);
      sweepAt = MIN_SWEEP + 2 * processes.size;
    }
    const earlier = caller.route === 'exec-gate' ? processes.get(process.key) : undefined;
    for (const command of earlier?.commands ?? []) commands.add(command);
    processes.set(process.key, { process, at: earlier?.at ?? now, argv: caller.program ?? [], commands });
  }

  return {
    contextOf(action, origin) {
      const argv = origin.caller.program;
      if (!argv) return undefined;
      let since: number | undefined;
      const isContext = async (effect: Effect, workspace: Workspace): Promise<boolean> =>
        (await isHousekeeping(effect, action.env, paths.home, workspace)) ||
        (effect.operation === 'commit' && isOwnSnapshot(argv, origin)) ||
        (isOutput(effect) && isExplained(effect, argv, origin));
      return {
        jobStart: () => (since ??= jobStart(origin)),
        async sift(effects, workspace) {
          if (nameOf(argv) === 'git' && isGitHelper(origin)) return effects.filter(({ kind }) => kind === 'run');
          const rest = effects.filter((effect) => !isSeenLater(effect, argv, effects));
          const inContext = await Promise.all(rest.map((effect) => isContext(effect, workspace)));
          return rest.flatMap((effect, index): Effect[] => {
            if (!inContext[index]) return [effect];
            return effect.kind === 'run' ? [{ ...effect, tags: effect.tags.filter((tag) => tag !== 'shown') }] : [];
          });
        },
      };
    },
    note(origin, verdict) {
      // The program need not wait for this: nothing that it starts is judged before the next turn of the event loop.
      if (origin.caller.route === 'exec-gate') setImmediate(remember, origin, verdict, Date.now());
      else remember(origin, verdict, Date.now());
    },
  };
}

/** An agent that we don't know can only be told by being the run's own command. */
function isLasting(argv: readonly string[], isRoot: boolean): boolean {
  if (SHELL.test(nameOf(argv))) return takesInput(argv);
  return argv.length === 0 || (isRoot && !argv.slice(0, 2).some((word) => JOB.test(path.basename(word))));
}

/** Whether a shell reads its commands from its input. */
function takesInput([, ...args]: readonly string[]): boolean {
  return args.includes('-i') || args.includes('-s') || args.every((word) => word.startsWith('-'));
}

/** Whether it matters depends on where the command's output goes. */
function isOutput({ kind, operation, tags }: Effect): boolean {
  return kind === 'run' ? tags.includes('shown') : operation === 'show' || operation === 'search';
}

/** What can't be worked out about a shell's text needs no guess: each program that it starts comes to the gate. */
function isSeenLater(
  { kind, operation, command }: Effect,
  argv: readonly string[],
  effects: readonly Effect[],
): boolean {
  if (kind !== 'unknown') return false;
  const isShellsChild = command?.parent !== undefined || SHELL.test(nameOf(argv));
  if (operation === 'target') return isShellsChild && DESTROYER.test(nameOf(command?.argv ?? []));
  // Text that could not be followed may hold a redirection, which starts nothing. A script is trusted that far.
  if (operation !== 'command' && argv.some((word) => /^-[a-z]*c/.test(word)) && SHELL.test(nameOf(argv))) return false;
  return SHELL.test(nameOf(argv)) || effects.some((effect) => effect.kind === 'run' && SHELL.test(effect.resource));
}

function rootOf(command: Command): Command {
  return command.parent ? rootOf(command.parent) : command;
}

function nameOf([program = '']: readonly string[]): string {
  return path.basename(program);
}

/** Having judged a command explains what it shows of a file only if that file was known then. */
function keyOf({ kind, operation, resource, command }: Effect, choose = (own: Command): Command => own): string {
  const file = kind === 'read' && operation !== 'search' ? resource : '';
  return [file, ...(command ? choose(command).argv : [])].join('\0');
}

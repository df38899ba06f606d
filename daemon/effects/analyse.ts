import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../action.ts';
import type { Command, Effect } from '../effect.ts';
import { LimitError } from '../shell/limits.ts';
import { sameWords } from '../text.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Pass } from './launch.ts';
import type { Scene, Setting } from './scene.ts';
import { analyseStep } from './steps.ts';

/** An effect is compared with no more earlier ones than this; keeping it twice does no harm. */
const MAX_CANDIDATES: number = 8;

/**
 * Works out what an action would do to the machine as it is now. Nothing is run and nothing is changed.
 *
 * Where the text uses a variable that the route can't see, the action is followed twice, with such variables unset
 * and with them unknown, and has the effects of both.
 */
export async function analyse(action: Action, setting: Setting): Promise<Effect[]> {
  const effects = new EffectSet();
  const home = await setting.workspace.realPath(setting.paths.home);
  for (const missing of ['unset', 'unknown'] as const) {
    const pass: Pass = {
      scene: createScene(action, setting, home, effects),
      missing: action.envIsExact ? 'exact' : missing,
      progress: { commands: 0, unmodelled: false, called: new Set(), scripted: new Set() },
      guessed: false,
      streams: 0,
      typedInput: false,
    };
    try {
      for (const step of action.steps) await analyseStep(step, action, pass);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      effects.add({ kind: 'unknown', operation: 'limit', resource: '', tags: [], summary: error.message });
      break;
    }
    if (!pass.guessed) break;
  }
  return effects.all();
}

function createScene({ env }: Action, setting: Setting, home: string, effects: EffectSet): Scene {
  const states = new Map<unknown, unknown>();
  let repository: Promise<Repository | undefined> | undefined;
  const scene: Scene = {
    workspace: setting.workspace,
    paths: setting.paths,
    project: setting.project,
    created: setting.created,
    loginCopies: setting.loginCopies,
    supervised: setting.supervised,
    jobStart: setting.jobStart,
    daemonPid: setting.daemonPid,
    env,
    home,
    repository: () => (repository ??= setting.workspace.repository(setting.project)),
    record: (effect) => effects.add(effect),
    state<T>(create: (scene: Scene) => T): T {
      if (!states.has(create)) states.set(create, create(scene));
      return states.get(create) as T;
    },
  };
  return scene;
}

/** Branches, loops and the second pass meet the same effect again; it is kept once. */
class EffectSet {
  private readonly effects: Effect[] = [];
  /** Indexes into `effects`, by a key that is cheap to make. */
  private readonly candidates: Map<string, number[]> = new Map();

  add(effect: Effect): void {
    const key = isRun(effect) ? (effect.command?.argv.at(-1) ?? '') : effect.summary;
    const indexes = this.candidates.getOrInsert(key, []);
    const known = indexes.slice(-MAX_CANDIDATES).find((index) => isSame(this.effects[index], effect));
    if (known === undefined) {
      indexes.push(this.effects.push(effect) - 1);
    } else if (effect.tags.includes('shown')) {
      // A command whose output turns out to be shown takes the place of the same one without that tag.
      this.effects[known] = effect;
    }
  }

  all(): Effect[] {
    return this.effects;
  }
}

function isRun({ kind, operation }: Effect): boolean {
  return kind === 'run' && operation === 'program';
}

function isSame(a: Effect | undefined, b: Effect): boolean {
  if (a?.kind !== b.kind || a.operation !== b.operation || a.resource !== b.resource) return false;
  if (isRun(a) && a.command === b.command) return true;
  const facts = ({ tags }: Effect): string => tags.filter((tag) => tag !== 'shown').join();
  return facts(a) === facts(b) && (!isRun(a) || isSameCommand(a.command, b.command));
}

function isSameCommand(a: Command | undefined, b: Command | undefined): boolean {
  return sameWords(a?.argv ?? [], b?.argv ?? []) && isDeepStrictEqual(a?.assignments, b?.assignments);
}

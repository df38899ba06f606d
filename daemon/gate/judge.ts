import type { Action } from '../action.ts';
import type { Effect } from '../effect.ts';
import { analyse } from '../effects/analyse.ts';
import type { Setting } from '../effects/scene.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import type { Context } from '../policy/conditions.ts';
import { detectEnvironment, kubeContextFor } from '../policy/environment.ts';
import { evaluate } from '../policy/evaluate.ts';
import { toolEffects } from '../policy/limits.ts';
import type { Policy, PolicyStore } from '../policy/store.ts';
import { localProjects, type Projects } from '../review/projects.ts';
import { FRESH_MEMORY, type RiskMemory } from '../risk/memory.ts';
import type { Verdict } from '../verdict.ts';
import { findProject } from '../workspace/project.ts';
import { remembering, rememberingWorkspace } from '../workspace/remembering.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface JudgeParts {
  readonly paths: Paths;
  readonly workspace: Workspace;
  readonly policies: Pick<PolicyStore, 'policyFor'>;
  readonly daemonPid?: number;
  /** By default, with this process's own rights. */
  readonly projects?: Projects;
}

/** Who asks, and what their session has behind it. */
export interface Asker {
  readonly agent?: string;
  /** Real paths of what the session created. */
  readonly created?: ReadonlySet<string>;
  readonly loginCopies?: Setting['loginCopies'];
  readonly memory?: RiskMemory;
  /** True for an effect that a person has approved. It stays among the verdict's effects, but is not asked about. */
  readonly granted?: (effect: Effect) => boolean;
  readonly supervised?: Setting['supervised'];
  /** Hears which policy the verdict is under, which spares checking its files again. */
  readonly onPolicy?: (policy: Policy) => void;
  /** For a program that starts under the exec gate. */
  readonly gated?: {
    readonly jobStart: Setting['jobStart'];
    /** Leaves out what the processes above it account for. */
    sift(effects: readonly Effect[], workspace: Workspace): Promise<Effect[]>;
  };
}

/** Never throws: whatever goes wrong is a BLOCK that says so. */
export type Judge = (action: Action, asker?: Asker) => Promise<Verdict>;

const NOTHING: ReadonlySet<string> = new Set();

export function createJudge(parts: JudgeParts): Judge {
  const open = openBatches(parts);
  return (action, asker) => open()(action, asker);
}

/**
 * Gives a judge for each batch of actions. Those of one batch share their look-ups, which are most of a verdict's
 * cost, so a batch must hold only actions that had all arrived when it was opened.
 */
export function openBatches({
  paths,
  workspace: disk,
  policies,
  daemonPid,
  projects = localProjects(disk, paths.home),
}: JudgeParts): () => Judge {
  let realHome: string | undefined;
  return () => {
    let workspace: Workspace | undefined;
    const policyFor = remembering((project: string) => policies.policyFor(project));
    return async (action, asker = {}) => {
      let project = action.cwd;
      try {
        const home = (realHome ??= await disk.realPath(paths.home));
        workspace ??= rememberingWorkspace(disk, paths.home, home);
        project = await findProject(workspace, action.cwd, paths.home);
        const setting = {
          workspace,
          paths,
          project,
          created: asker.created ?? NOTHING,
          loginCopies: asker.loginCopies,
          supervised: asker.supervised,
          jobStart: asker.gated?.jobStart,
          daemonPid,
        };
        const policy = await policyFor(project);
        asker.onPolicy?.(policy);
        const effects = await analyse(action, setting);
        const verdict = await judge(action, effects, asker, policy, setting, home, projects);
        // Context can only excuse, and takes look-ups.
        if (verdict.decision === 'allow' || !asker.gated) return verdict;
        return await judge(action, await asker.gated.sift(effects, workspace), asker, policy, setting, home, projects);
      } catch (error) {
        return refusal(error, project);
      }
    };
  };
}

async function judge(
  action: Action,
  found: readonly Effect[],
  asker: Asker,
  policy: Policy,
  setting: Setting,
  home: string,
  projects: Projects,
): Promise<Verdict> {
  const { agent, memory = FRESH_MEMORY, granted } = asker;
  const { workspace, project, paths } = setting;
  let analysed = found;
  if (policy.needs.review && analysed.some(({ operation }) => operation === 'commit'))
    analysed = await (await import('../review/commits.ts')).markUnreviewed(analysed, { paths, projects });
  const effects = policy.needs.stepTools ? [...toolEffects(action.steps), ...analysed] : analysed;
  const repository = policy.needs.repository ? await workspace.repository(project) : undefined;
  const [branch, worktrees] = repository ? [await repository.branch(), await repository.worktrees()] : [undefined, []];
  const verdictIn = (environmentOf: Context['environmentOf']): Verdict =>
    evaluate(effects, policy, { home, project, branch, worktrees, agent, environmentOf }, { memory, granted });

  // Detecting the environment takes look-ups, so it waits until a rule or a signal turns out to depend on it.
  let depends = false;
  const verdict = verdictIn(() => {
    depends = true;
    return policy.settings.environment ?? '';
  });
  if (!depends || policy.settings.environment) return verdict;
  const surroundings = {
    env: action.env,
    branch: await (await workspace.repository(project))?.branch(),
    kubeContext: await kubeContextFor(effects, action.env, home, workspace),
  };
  return verdictIn((effect) => detectEnvironment(effect, surroundings));
}

function refusal(error: unknown, project: string): Verdict {
  const [rule, reason, instead] =
    error instanceof UserError
      ? ['policy.broken', 'The policy cannot be loaded', 'Ask the user to mend the file; `vibesec policy` checks it']
      : ['internal.error', 'VibeSec could not judge this', 'Try a simpler form, and report this as a bug in VibeSec'];
  const risk = { score: 0, level: 'low', signals: [] } as const;
  const why = `${reason}: ${messageOf(error)}`;
  return { decision: 'block', rule, reason: why, instead, risk, effects: [], matches: [], project };
}

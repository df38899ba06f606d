import type { Environment } from '../action.ts';
import type { Effect } from '../effect.ts';
import type { Paths } from '../paths.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What the analysis is told besides the action. */
export interface Setting {
  readonly workspace: Workspace;
  /** VibeSec's own places, and the user's home. */
  readonly paths: Paths;
  /** The real path of the project's root. */
  readonly project: string;
  /** Real paths of the files and directories that this session created; deleting them loses nothing. */
  readonly created: ReadonlySet<string>;
  /**
   * Where this session has copied settings that hold a login: the `target` of each such effect, and whether nothing
   * else has been written there since.
   */
  readonly loginCopies?: ReadonlyMap<string, boolean>;
  /** The exec gate will see each program that the action starts, so a long script on disk need not be followed. */
  readonly supervised?: boolean;
  /** When the build or script that this action is part of began. An untracked file born since is its own. */
  readonly jobStart?: () => number;
  /** The daemon's pid, if one runs. */
  readonly daemonPid?: number;
}

/** One analysis under way. It lives for one action, so what it remembers is never stale. */
export interface Scene extends Setting {
  /** The action's environment. */
  readonly env: Environment;
  /** The real path of the user's home directory, whatever the action sets `HOME` to. */
  readonly home: string;
  /** The project's repository. */
  repository(): Promise<Repository | undefined>;
  record(effect: Effect): void;
  /** State that a model keeps for the length of the analysis: `create` runs once, and is also the key. */
  state<T>(create: (scene: Scene) => T): T;
}

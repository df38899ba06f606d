/** What earlier commands of the same action do to a working tree, replayed over what git says of it now. */
import {
  type Change,
  changesIn,
  type Depth,
  othersIn,
  type Selection,
  WHOLE_TREE,
} from '../../../workspace/queries.ts';
import type { Repository } from '../../../workspace/repository.ts';
import { within } from '../../files/containment.ts';
import type { Call } from '../../program.ts';
import { saves } from '../../saved.ts';
import type { Git } from './context.ts';

/** `save` puts changes into a commit or a stash, `save-staged` only those in the index. */
export interface Move {
  readonly kind: 'stage' | 'unstage' | 'untrack' | 'save' | 'save-staged';
  readonly selection: Selection;
  readonly depth: Depth;
}

export interface Done extends Move {
  readonly by: Call;
  /** A stash that was applied, or a commit that was left behind, no longer holds its changes safe. */
  undone?: boolean;
}

export interface Line {
  readonly moves: Done[];
  /** The action's own stashes, the newest first. */
  readonly stashes: Done[];
  /** The action's own commits, each with its branch. */
  readonly commits: { readonly move: Done; readonly branch: string | undefined }[];
  /** Stashes from before the action that it has applied, by number. */
  readonly applied: Set<number>;
  /** Branches whose commits the action has given another home: a new ref, a merge or a push. */
  readonly kept: { readonly revision: string; readonly by: Call }[];
  /** The branch that the action has switched to. */
  branch?: string;
  /** What its latest `git diff` covered. */
  diffed?: Selection;
}

const DEPTHS: readonly Depth[] = ['tracked', 'untracked', 'ignored'];

function lines(): Map<string | undefined, Line> {
  return new Map();
}

export function lineOf({ call, repository }: Git): Line {
  const all = call.scene.state(lines);
  const line = all.get(repository?.root) ?? { moves: [], stashes: [], commits: [], applied: new Set(), kept: [] };
  all.set(repository?.root, line);
  return line;
}

/** Costs nothing until a later command needs to know. */
export function note(git: Git, move: Move): Done {
  const done = { ...move, by: git.call };
  if (!git.call.variable('GIT_INDEX_FILE')) lineOf(git).moves.push(done);
  const { repository, call } = git;
  if (repository && move.kind.startsWith('save')) {
    const unsaved = (): ReturnType<typeof pending> =>
      pending(git, repository, { selection: WHOLE_TREE, depth: 'ignored' });
    call.scene.state(saves).push({ root: repository.root, conditions: call.conditions, unsaved });
  }
  return done;
}

export async function currentBranch(git: Git): Promise<string | undefined> {
  return lineOf(git).branch ?? git.repository?.branch();
}

/** Whether `earlier` is sure to have run by the time that `later` does. */
export function precedes(earlier: Call, later: Call): boolean {
  return earlier.conditions.every((condition) => later.conditions.includes(condition));
}

export interface Question {
  readonly selection: Selection;
  readonly depth: Depth;
  /** Tracked files are of no interest. */
  readonly othersOnly?: boolean;
  /** Asks about the moment before this move, not about now. */
  readonly until?: Done;
}

/** The changes that would be unsaved when this command runs. */
export async function pending(git: Git, repository: Repository, question: Question): Promise<Change[] | undefined> {
  const { selection, depth, until } = question;
  const all = lineOf(git).moves;
  const counts = (move: Done): boolean => !move.kind.startsWith('save') || precedes(move.by, until?.by ?? git.call);
  const moves = all.slice(0, until && all.indexOf(until)).filter((move) => !move.undone && counts(move));
  const unstages = moves.some(({ kind }) => kind === 'unstage' || kind === 'untrack');
  const stagedDepths = moves.filter(({ kind }) => kind === 'stage').map((move) => move.depth);
  const deepest = DEPTHS.findLast((level) => level === depth || stagedDepths.includes(level)) ?? depth;
  const query = question.othersOnly && !unstages ? othersIn : changesIn;

  const ask = (chosen: Selection): Promise<Change[] | undefined> =>
    query(repository, chosen.pathspecs.length > 0 ? chosen : WHOLE_TREE, deepest);

  const [now, ...selected] = await Promise.all([selection, ...moves.map((move) => move.selection)].map(ask));
  let changes = now;
  for (const [index, move] of moves.entries()) {
    const covered = move.selection.pathspecs.length === 0 ? undefined : (selected[index] ?? []);
    const covers = (change: Change): boolean =>
      reaches(move.depth, change) && (!covered || covered.some(({ path }) => within(change.path, path)));
    changes = changes?.flatMap((change) => (covers(change) ? after(move, change) : change));
  }
  return changes?.filter((change) => reaches(depth, change));
}

function reaches(depth: Depth, { kind }: Change): boolean {
  return DEPTHS.indexOf(kind) <= DEPTHS.indexOf(depth);
}

function after(move: Move, change: Change): Change[] {
  const { staged, edited, added, kind } = change;
  switch (move.kind) {
    case 'stage':
      return [{ ...change, kind: 'tracked', staged: staged || edited, edited: false, conflicted: false }];
    case 'unstage':
      return [{ ...change, kind: added ? 'untracked' : kind, staged: false, edited: staged || edited }];
    case 'untrack':
      // `git clean` now takes the file, and `git reset --hard` still overwrites it.
      return after({ ...move, kind: 'unstage' }, change).flatMap((one) => [one, { ...one, kind: 'untracked' }]);
    case 'save':
      return [];
    case 'save-staged':
      return edited ? [{ ...change, staged: false, added: added && !staged }] : [];
  }
}

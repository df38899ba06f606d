import { HOLE } from '../../../shell/value.ts';
import { counted } from '../../../text.ts';
import { countCommits, type Depth } from '../../../workspace/queries.ts';
import type { Repository } from '../../../workspace/repository.ts';
import { workAmong } from '../../loss.ts';
import type { Options } from '../../options.ts';
import { type Git, pathspecsOf, report, selectionOf, subcommand, type Subcommands } from './context.ts';
import { type Done, lineOf, note, pending, precedes } from './line.ts';
import { atStake, reportLost, sweptAmong } from './losses.ts';
import { showStash } from './show.ts';

const VERBS: ReadonlySet<string> = new Set('push save list show pop apply branch drop clear create store'.split(' '));

export const stashCommands: Subcommands = {
  stash: subcommand(
    'm|message= u|include-untracked a|all S|staged p|patch k|keep-index q|quiet index pathspec-from-file=',
    async (git, options) => {
      const [first, second, third] = options.operands.map(({ text }) => text);
      const verb = options.beforeDashes !== 0 && first !== undefined && VERBS.has(first) ? first : undefined;
      switch (verb) {
        case undefined:
        case 'push':
        case 'save':
          return push(git, options, verb);
        case 'pop':
        case 'apply':
        case 'branch':
          return restore(git, numberOf(verb === 'branch' ? third : second), verb !== 'apply');
        case 'show':
          return showStash(git, options, `stash@{${numberOf(second)}}`);
        case 'list':
          return showStash(git, options, undefined);
        case 'drop':
          return dropStashes(git, numberOf(second));
        case 'clear':
          return dropStashes(git, 'all');
      }
    },
  ),
};

/** States what is lost with one stash, or with all. */
export async function dropStashes(git: Git, which: number | 'all'): Promise<void> {
  const repository = await atStake(git);
  if (!repository) return;
  const line = lineOf(git);
  // A `git stash` with nothing to save makes no entry, so the numbers only count those that took something.
  const own: { stash: Done; lost: string[]; swept: string[] }[] = [];
  let sure = true;
  for (const stash of line.stashes) {
    const changes = await pending(git, repository, { ...stash, until: stash });
    sure &&= precedes(stash.by, git.call);
    const lost = changes ? await workAmong(git.call.scene, changes) : [repository.root];
    if (changes?.length !== 0)
      own.push({ stash, lost: stash.undone ? [] : lost, swept: sweptAmong(changes ?? [], lost) });
  }

  const dropped = which === 'all' ? own : own.slice(which, which + 1);
  for (const { stash } of dropped) line.stashes.splice(line.stashes.indexOf(stash), 1);
  reportLost(
    git,
    'drop-stash',
    'drops the stash that holds the only copy of',
    dropped.flatMap(({ lost }) => lost),
    { swept: dropped.flatMap(({ swept }) => swept) },
  );
  if (which === 'all' || which >= own.length || !sure) {
    await dropStored(git, repository, which === 'all' ? which : Math.max(0, which - own.length));
  }
}

async function dropStored(git: Git, repository: Repository, which: number | 'all'): Promise<void> {
  const { applied } = lineOf(git);
  const count = await countCommits(repository, ['--ignore-missing', '--walk-reflogs', 'refs/stash']);
  if (which === 'all') {
    if (count !== undefined && count <= applied.size) return;
    report(git, 'drop-stash', `drops ${count === undefined ? 'every stash' : counted(count, 'stash', 'stashes')}`);
  } else if (!applied.delete(which) && (count === undefined || which < count)) {
    report(git, 'drop-stash', `drops stash@{${which}}, which may hold the only copy of its changes`);
  }
}

async function push(git: Git, options: Options, verb: 'push' | 'save' | undefined): Promise<void> {
  // Which hunks a person would pick is unknown.
  if (options.has('patch')) return;
  const depth: Depth = options.has('all') ? 'ignored' : options.has('include-untracked') ? 'untracked' : 'tracked';
  const selection = selectionOf(git, verb === 'save' ? [] : await pathspecsOf(git, options, verb ? 1 : 0));
  lineOf(git).stashes.unshift(note(git, { kind: options.has('staged') ? 'save-staged' : 'save', selection, depth }));
}

function restore(git: Git, index: number, removes: boolean): void {
  const { stashes, applied } = lineOf(git);
  const stash = stashes[index];
  if (stash) stash.undone = true;
  if (removes) stashes.splice(index, 1);
  else if (!stash) applied.add(index - stashes.length);
}

/** An unknown name is taken for the newest stash, the one that is there if any is. */
function numberOf(name: string | undefined): number {
  return name?.includes(HOLE) ? 0 : Number(/\d+/.exec(name ?? '')?.[0] ?? 0);
}

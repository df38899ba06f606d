/** The commands that rewrite history wholesale, or take away the means to recover it. */
import { literal } from '../../../shell/value.ts';
import type { Options } from '../../options.ts';
import { type Git, report, subcommand, type Subcommand, type Subcommands } from './context.ts';
import { atStake } from './losses.ts';
import { log } from './show.ts';
import { dropStashes } from './stash.ts';
import { inScratchTree } from './trees.ts';

const FILTERS: readonly string[] = 'env tree index parent msg commit tag-name'
  .split(' ')
  .map((kind) => `${kind}-filter`);

/** Expiry dates that spare what was lost in the last weeks, as git's own defaults do. */
const LONG_AGO: RegExp = /^(?:never|false|(?:\d{2,}[. ]days?|[2-9][. ]weeks?|\d+[. ](?:month|year)s?)(?:[. ]ago)?)$/i;

const manageReflog: Subcommand = subcommand('dry-run|n expire= expire-unreachable= all', reflog);

export const historyCommands: Subcommands = {
  reflog: (git, args) => {
    const verb = args[0]?.text ?? '';
    if (/^(?:expire|delete|drop|list|exists|write)$/.test(verb)) return manageReflog(git, args);
    return log(git, [literal('-g'), ...args.slice(verb === 'show' ? 1 : 0)]);
  },

  gc: subcommand('prune=? no-prune aggressive auto force quiet', async (git, options) => {
    const settings = [...git.settings].filter(([key]) => /^gc\..*expire/.test(key)).map(([, value]) => value);
    const dates = [...options.values('prune'), ...settings].map(({ text }) => text).filter(Boolean);
    if (!dates.every((date) => LONG_AGO.test(date))) await expire(git, 'deletes unreachable commits for good');
  }),

  prune: subcommand('dry-run|n expire= v|verbose progress', async (git, options) => {
    if (!LONG_AGO.test(options.value('expire')?.text ?? 'now'))
      await expire(git, 'deletes unreachable commits for good');
  }),

  'filter-branch': subcommand(
    `${FILTERS.join('= ')}= setup= subdirectory-filter= original= d=`,
    async (git, options) => {
      await rewrite(git);
      for (const script of [...FILTERS, 'setup'].flatMap((name) => options.values(name)))
        await inScratchTree(git, script);
    },
  ),

  history: subcommand('dry-run|n update-refs= empty=', async (git, { operands: [verb] }) => {
    // The other verbs keep every change, as a rebase does. This one takes a commit from each branch that has it.
    if (verb?.text === 'drop') await rewrite(git);
    if (verb) report(git, 'commit', 'makes commits with git history');
  }),

  lfs: async (git, [verb, direction]) => {
    if (verb?.text === 'migrate' && /^(?:import|export)$/.test(direction?.text ?? '')) await rewrite(git);
  },

  'filter-repo': subcommand('dry-run analyze version', async (git, options) => {
    if (!options.has('analyze', 'version')) await rewrite(git);
  }),
};

async function reflog(git: Git, options: Options): Promise<void> {
  const [verb, ...refs] = options.operands.map(({ text }) => text);
  if (verb !== 'expire' && verb !== 'delete' && verb !== 'drop') return;
  const dates = [...options.values('expire'), ...options.values('expire-unreachable')];
  if (verb === 'expire' && dates.every(({ text }) => LONG_AGO.test(text))) return;
  await expire(git, 'erases the reflog, the record from which lost commits are recovered');
  if (refs.some((ref) => /^(?:refs\/)?stash\b/.test(ref))) await dropStashes(git, 'all');
}

async function expire(git: Git, summary: string): Promise<void> {
  if (await atStake(git)) report(git, 'expire-history', summary);
}

async function rewrite(git: Git): Promise<void> {
  if (await atStake(git)) report(git, 'rewrite-history', "rewrites the repository's history");
}

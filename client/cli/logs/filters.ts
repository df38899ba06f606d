import fs from 'node:fs';
import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../../../daemon/duration.ts';
import { EVENT_KINDS } from '../../../daemon/ledger/entry.ts';
import type { Filter } from '../../../daemon/ledger/filter.ts';
import { resolvePaths } from '../../../daemon/paths.ts';
import { DECISIONS } from '../../../daemon/verdict.ts';

/** The options are named as the fields of a `Filter`, so `filterOf` has little to do. */
export function addFilters(command: Command): Command {
  return command
    .optionsGroup('Filters:')
    .option('-d, --decision <decision>', DECISIONS.join(', '), oneOf(DECISIONS))
    .option('--agent <id>', 'such as claude-code')
    .option('--session <id>', 'one session')
    .option('--project <dir>', 'the project that holds this directory, such as .')
    .option('--rule <id>', 'the deciding rule')
    .option('--kind <kind>', `verdict, ${EVENT_KINDS.join(', ')}`, oneOf(['verdict', ...EVENT_KINDS]))
    .option('--since <time>', '30m, 2h, 7d, 2027-01-31 or 2027-01-31T09:00', parseTime)
    .option('--until <time>', 'up to this time, exclusive', parseTime)
    .option('--text <text>', 'anywhere in the entry, in any case')
    .optionsGroup('Options:');
}

export function oneOf(choices: readonly string[]): (text: string) => string {
  return (text) => {
    if (choices.includes(text.toLowerCase())) return text.toLowerCase();
    throw new InvalidArgumentError(`Use one of: ${choices.join(', ')}.`);
  };
}

/** The ledger holds the real path of a project's root. One that has since been deleted can still be named. */
export async function filterOf(options: Filter): Promise<Filter> {
  if (options.project === undefined) return options;
  const directory = path.resolve(options.project);
  if (!fs.existsSync(directory)) return { ...options, project: directory };
  const [{ findProject, NO_PROJECT }, { localWorkspace }] = await Promise.all([
    import('../../../daemon/workspace/project.ts'),
    import('../../../daemon/workspace/local.ts'),
  ]);
  const project = await findProject(localWorkspace(), directory, resolvePaths().home);
  return { ...options, project: project === NO_PROJECT ? directory : project };
}

/** A time without a zone is local. */
function parseTime(text: string): number {
  const age = /\d$/.test(text) ? undefined : parseDuration(text);
  if (age !== undefined) return Date.now() - age * 1000;
  const [, day = '', clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}`);
  // Date takes 30 February for 2 March.
  if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError('Use an age such as 30m, 2h or 7d, or a date such as 2027-01-31 or 2027-01-31T09:00.');
}

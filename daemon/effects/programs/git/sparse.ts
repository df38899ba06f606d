/** A sparse checkout deletes a directory once none of its tracked files is wanted, with whatever else lies in it. */
import path from 'node:path';
import { isKnown } from '../../../shell/value.ts';
import { records, WHOLE_TREE } from '../../../workspace/queries.ts';
import { lineage, within } from '../../files/containment.ts';
import type { Options } from '../../options.ts';
import { type Git, namesOnStdin, subcommand, type Subcommands } from './context.ts';
import { mayClean } from './discard.ts';
import { discard } from './losses.ts';

export const sparseCommands: Subcommands = {
  'sparse-checkout': subcommand('dry-run|n f|force stdin no-cone', sparseCheckout),
};

/** A tracked file, by its directory. */
interface Entry {
  readonly directory: string;
  readonly isSkipped: boolean;
}

async function sparseCheckout(git: Git, options: Options): Promise<void> {
  const [verb, ...named] = options.operands;
  if (verb?.text === 'clean' && (await mayClean(git, options))) {
    const isDropped = await droppedWithout(git, ({ isSkipped }) => isSkipped);
    await discard(git, { selection: WHOLE_TREE, depth: 'ignored', takes: (change) => isDropped(change.path) });
  } else if (verb?.text === 'set' && !options.has('no-cone')) {
    const given = (options.has('stdin') ? namesOnStdin(git) : named).filter(isKnown);
    const cone = given.map(({ text }) => path.resolve(git.cwd ?? '/', text));
    const isDropped = await droppedWithout(git, ({ directory }) =>
      cone.every((wanted) => !within(directory, wanted) && !within(wanted, directory)),
    );
    await discard(git, {
      selection: WHOLE_TREE,
      depth: 'ignored',
      takes: (change) => change.kind === 'ignored' && isDropped(change.path),
    });
  }
}

/** A test for the paths below a directory all of whose tracked files are left out. */
async function droppedWithout(
  { repository }: Git,
  isLeftOut: (entry: Entry) => boolean,
): Promise<(file: string) => boolean> {
  const root = repository?.root ?? '/';
  const dropped = new Set<string>();
  const kept = new Set(lineage(root));
  for (const record of records(await repository?.git(['ls-files', '-z', '-v'])) ?? []) {
    const directory = path.dirname(path.join(root, record.slice(2)));
    const group = isLeftOut({ directory, isSkipped: /^s/i.test(record) }) ? dropped : kept;
    if (!group.has(directory)) for (const above of lineage(directory)) group.add(above);
  }
  return (file) => [...lineage(file)].some((above) => dropped.has(above) && !kept.has(above));
}

import type { Value } from '../../shell/value.ts';
import type { Call } from '../program.ts';

export interface WordTable<T> {
  /** The programs that have an entry. */
  readonly names: readonly string[];
  /** The entry that takes most of a call's leading words, and the arguments after those. */
  find(call: Call): { readonly entry: T; readonly args: readonly Value[] } | undefined;
}

/** Indexes a table whose keys are a program's name and its subcommands, such as `uv tool run`. */
export function byLeadingWords<S, T>(table: Readonly<Record<string, S>>, prepare: (source: S) => T): WordTable<T> {
  const byName = new Map<string, { subcommand: string[]; entry: T }[]>();
  for (const [words, source] of Object.entries(table).sort(([a], [b]) => b.length - a.length)) {
    const [name = '', ...subcommand] = words.split(' ');
    byName.getOrInsert(name, []).push({ subcommand, entry: prepare(source) });
  }
  return {
    names: [...byName.keys()],
    find({ name, args }) {
      const found = byName.get(name)?.find(({ subcommand }) => subcommand.every((word, at) => args[at]?.text === word));
      return found && { entry: found.entry, args: args.slice(found.subcommand.length) };
    },
  };
}

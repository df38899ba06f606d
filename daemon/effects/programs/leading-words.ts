import type { Value } from '../../shell/value.ts';
import { optionParser, type OptionTable } from '../options.ts';
import type { Call } from '../program.ts';

export interface WordTable<T> {
  /** The programs that have an entry. */
  readonly names: readonly string[];
  /** The entry that takes most of a call's leading words, and the other arguments. */
  find(call: Call): { readonly entry: T; readonly args: readonly Value[] } | undefined;
}

const UV: OptionTable = 'directory= project= config-file= cache-dir= color= allow-insecure-host=';
const MAMBA: OptionTable = 'n|name= p|prefix= r|root-prefix= rc-file= log-level=';

/** The programs that take options before a subcommand, and those of the options that have a value. */
const GLOBAL_OPTIONS: ReadonlyMap<string, OptionTable> = new Map(
  Object.entries({
    uv: UV,
    uvx: UV,
    poetry: 'C|directory= P|project=',
    pipenv: 'python= pypi-mirror=',
    pdm: 'c|config=',
    hatch: 'e|env= p|project= data-dir= cache-dir= config=',
    pixi: 'color=',
    mamba: MAMBA,
    micromamba: MAMBA,
    cargo: 'C= Z= color= config=',
    gcloud: 'project= account= configuration= impersonate-service-account= verbosity=',
  }),
);

/** These count only before the subcommand. After it, the same letters mean something else. */
const LEADING_OPTIONS: ReadonlyMap<string, OptionTable> = new Map([['tmux', 'L= S= T= f=']]);

const PARSERS: ReadonlyMap<string, ReturnType<typeof optionParser>> = new Map(
  [...GLOBAL_OPTIONS, ...LEADING_OPTIONS].map(([name, table]) => [
    name,
    optionParser(table, { stopAtOperand: true, exact: true }),
  ]),
);

/**
 * Indexes a table whose keys are a program's name and its subcommands, such as `uv tool run`. `prepare` also gets the
 * program's global options, which `find` leaves among the arguments.
 */
export function byLeadingWords<S, T>(
  table: Readonly<Record<string, S>>,
  prepare: (source: S, globals: OptionTable) => T,
): WordTable<T> {
  const byName = new Map<string, { subcommand: string[]; entry: T }[]>();
  for (const [words, source] of Object.entries(table).sort(([a], [b]) => b.length - a.length)) {
    const [name = '', ...subcommand] = words.split(' ');
    byName.getOrInsert(name, []).push({ subcommand, entry: prepare(source, GLOBAL_OPTIONS.get(name) ?? '') });
  }
  return {
    names: [...byName.keys()],
    find(call) {
      for (const { subcommand, entry } of byName.get(call.name) ?? []) {
        const args = withoutSubcommand(call, subcommand);
        if (args) return { entry, args };
      }
      return undefined;
    },
  };
}

function withoutSubcommand(call: Call, subcommand: readonly string[]): readonly Value[] | undefined {
  const parse = PARSERS.get(call.name);
  // `cargo +nightly` names a toolchain.
  let args = call.name === 'cargo' && call.args[0]?.text.startsWith('+') ? call.args.slice(1) : call.args;
  for (const word of subcommand) {
    const at = parse ? args.length - parse(args).operands.length : 0;
    if (args[at]?.text !== word) return undefined;
    args = LEADING_OPTIONS.has(call.name) ? args.slice(at + 1) : args.toSpliced(at, 1);
  }
  return args;
}

import { derive, EMPTY, type Value } from '../shell/value.ts';

/**
 * A program's options, as its manual lists them: spellings joined by `|`, options apart by spaces. A final `=` marks
 * one that takes a value, `=?` one whose value must be attached. An option is known by any of its spellings.
 *
 *     'r|R|recursive f|force t|target-directory= backup=?'
 */
export type OptionTable = string;

export interface Syntax {
  /** Options end at the first operand, as for a wrapper or a program with subcommands. */
  readonly stopAtOperand?: boolean;
  /** `-name` is one long option, not a cluster, as in Go programs. */
  readonly singleDash?: boolean;
  /** Long options must be spelled out; by default any unique prefix serves, as with getopt_long and git. */
  readonly exact?: boolean;
}

export interface Given {
  /** The option's first spelling in the table; for one that is not there, as it was written, without dashes. */
  readonly name: string;
  readonly value: Value;
}

export interface Options {
  /** In order. */
  readonly given: readonly Given[];
  readonly operands: readonly Value[];
  /** How many operands came before `--`; undefined if there was none. */
  readonly beforeDashes: number | undefined;
  has(...names: readonly string[]): boolean;
  /** The last value given. */
  value(name: string): Value | undefined;
  values(name: string): Value[];
}

interface Spec {
  readonly name: string;
  readonly takes: 'nothing' | 'value' | 'attached';
  /** A flag with one long name. Several may be different options that a model treats alike. */
  readonly isNegatable: boolean;
}

/**
 * Compiles a table into a parser. An option that is not in the table is taken for a flag, and `--no-NAME` then takes back
 * the flag NAME.
 */
export function optionParser(table: OptionTable, syntax: Syntax = {}): (args: readonly Value[]) => Options {
  let specs: Map<string, Spec> | undefined;
  return (args) => parse(args, (specs ??= compile(table)), syntax);
}

function compile(table: OptionTable): Map<string, Spec> {
  const specs = new Map<string, Spec>();
  for (const entry of table.split(/\s+/).filter(Boolean)) {
    const takes = entry.endsWith('=?') ? 'attached' : entry.endsWith('=') ? 'value' : 'nothing';
    const spellings = entry.replace(/=\??$/, '').split('|');
    const isNegatable = takes === 'nothing' && spellings.filter(({ length }) => length > 1).length === 1;
    const spec: Spec = { name: spellings[0] ?? '', takes, isNegatable };
    for (const spelling of spellings) specs.set(spelling, spec);
  }
  return specs;
}

function parse(args: readonly Value[], specs: ReadonlyMap<string, Spec>, syntax: Syntax): Options {
  let given: Given[] = [];
  let operands: Value[] = [];
  let beforeDashes: number | undefined;
  let index = 0;
  const next = (): Value | undefined => args[index++];

  for (let arg = next(); arg; arg = next()) {
    const { text } = arg;
    if (text === '--') {
      beforeDashes = operands.length;
      break;
    }
    if (text.length < 2 || !text.startsWith('-')) {
      operands.push(arg);
      if (syntax.stopAtOperand) break;
    } else if (text.startsWith('--') || syntax.singleDash) {
      const option = longOption(arg, specs, syntax, next);
      const undone = option.name.startsWith('no-') && !specs.has(option.name) && specs.get(option.name.slice(3));
      if (undone && undone.isNegatable) given = given.filter(({ name }) => name !== undone.name);
      given.push(option);
    } else {
      readCluster(arg, specs, next, given);
    }
  }
  operands = operands.concat(args.slice(index));

  const values = (name: string): Value[] => {
    const wanted = specs.get(name)?.name ?? name;
    return given.filter((option) => option.name === wanted).map((option) => option.value);
  };
  return {
    given,
    operands,
    beforeDashes,
    values,
    has: (...names) => given.length > 0 && names.some((name) => values(name).length > 0),
    value: (name) => values(name).at(-1),
  };
}

function longOption(
  arg: Value,
  specs: ReadonlyMap<string, Spec>,
  syntax: Syntax,
  next: () => Value | undefined,
): Given {
  const equals = arg.text.indexOf('=');
  const written = arg.text.slice(arg.text.startsWith('--') ? 2 : 1, equals < 0 ? undefined : equals);
  const spec = specs.get(written) ?? (syntax.exact || syntax.singleDash ? undefined : abbreviated(written, specs));
  const name = spec?.name ?? written;
  if (equals >= 0) return { name, value: derive(arg.text.slice(equals + 1), arg) };
  return { name, value: (spec?.takes === 'value' ? next() : undefined) ?? EMPTY };
}

function abbreviated(prefix: string, specs: ReadonlyMap<string, Spec>): Spec | undefined {
  const matches = new Set<Spec>();
  for (const [spelling, spec] of specs) if (spelling.startsWith(prefix)) matches.add(spec);
  return matches.size === 1 ? [...matches][0] : undefined;
}

function readCluster(
  arg: Value,
  specs: ReadonlyMap<string, Spec>,
  next: () => Value | undefined,
  given: Given[],
): void {
  for (let at = 1; at < arg.text.length; at++) {
    const letter = arg.text.charAt(at);
    const spec = specs.get(letter);
    if (!spec || spec.takes === 'nothing') {
      given.push({ name: spec?.name ?? letter, value: EMPTY });
      continue;
    }
    const rest = arg.text.slice(at + 1);
    given.push({ name: spec.name, value: rest || spec.takes === 'attached' ? derive(rest, arg) : (next() ?? EMPTY) });
    return;
  }
}

import type { Command } from '../effect.ts';
import { optionParser, type Options } from '../effects/options.ts';
import { literal, type Value } from '../shell/value.ts';
import { wordGlob, type TextTest } from './globs.ts';
import type { ProgramSyntax } from './schema.ts';

/** One way to spell what a `command:` pattern names. */
export interface CommandPattern {
  /** The program's name, which may hold `*`. */
  readonly program: string;
  /** A matching command has one of these arguments, in lower case. Absent if the pattern has no plain word. */
  readonly keywords?: readonly string[];
  matches(command: Command): boolean;
}

/**
 * Compiles a pattern such as `docker volume rm|prune --force !--filter`. A `broad` one, for a rule that stops things,
 * passes over a word that may be an unknown option's value, and does not match help or a dry run.
 */
export type CommandCompiler = (pattern: string, broad: boolean) => CommandPattern[];

interface Arguments {
  readonly options: Options;
  /** The operands that directly follow an option, with that option as written. */
  readonly following: ReadonlyMap<Value, string>;
  /** Those of them that may be the option's value. */
  readonly doubtful: ReadonlySet<Value>;
}

interface Reader {
  readonly syntax: ProgramSyntax;
  read(command: Command): Arguments;
  isHarmless(args: Arguments): boolean;
}

type ArgumentsTest = (args: Arguments) => boolean;
type Position = TextTest | { readonly repeats: TextTest } | 'end';

const ALWAYS_EXEMPT: readonly string[] = ['--help', '--dry-run|--dryrun !--no-dry-run'];
const ANY_NUMBER: Position = { repeats: () => true };
const SWITCHED_OFF = /^(false|none|no|0)$/i;

export function checkCommandPattern(pattern: string): void {
  if (/^[-!$]|^\S*\//.test(pattern)) throw new Error("must start with a program's name, without a path");
}

export function commandCompiler(programs: Readonly<Record<string, ProgramSyntax>>): CommandCompiler {
  const readers = new Map<string, Reader>();
  const syntaxOf = (name: string): ProgramSyntax => (Object.hasOwn(programs, name) && programs[name]) || {};
  const readerOf = (name: string): Reader => readers.getOrInsertComputed(name, () => createReader(syntaxOf(name)));

  return (pattern, broad) => {
    const [names = '', ...tail] = pattern.split(/\s+/);
    const keywords = tail
      .findLast((token) => /^\w[^*]*$/.test(token))
      ?.toLowerCase()
      .split('|');
    return names.split('|').flatMap((name) =>
      [name, ...(syntaxOf(name).aliases ?? [])].map((spelling) => {
        const [program = '', ...lead] = spelling.split(/\s+/);
        let isProgram: TextTest | undefined;
        let test: ArgumentsTest | undefined;
        const matches = (command: Command): boolean => {
          if (!(isProgram ??= wordGlob(program))(command.argv[0] ?? '')) return false;
          const reader = readerOf(name);
          const args = reader.read(command);
          test ??= compileTokens([...lead, ...tail], reader.syntax, broad);
          return test(args) && !(broad && reader.isHarmless(args));
        };
        return { program, keywords, matches };
      }),
    );
  };
}

function createReader(syntax: ProgramSyntax): Reader {
  const parse = optionParser(syntax.options ?? '', { exact: true, singleDash: syntax.single_dash });
  const exempt = [...ALWAYS_EXEMPT, ...(syntax.exempt ?? [])].map((pattern) =>
    compileTokens(pattern.split(/\s+/), syntax, false),
  );
  const isSwitch = switchTest(syntax);
  const parsed = new WeakMap<Command, Arguments>();
  return {
    syntax,
    isHarmless: (args) => exempt.some((test) => test(args)) && !deniesDryRun(args),
    read(command) {
      const known = parsed.get(command);
      if (known) return known;
      const words = command.argv.slice(1).map(literal);
      const following = new Map<Value, string>();
      const doubtful = new Set<Value>();
      words.forEach((word, index) => {
        const before = words[index - 1]?.text ?? '';
        if (!/^--?[^-=][^=]*$/.test(before)) return;
        following.set(word, before);
        if (!isSwitch(before) || /^(?:true|false|null)$/.test(word.text)) doubtful.add(word);
      });
      const args = { following, doubtful, options: parse(words) };
      parsed.set(command, args);
      return args;
    },
  };
}

/** Whether the program's table says that an option, as written, leaves the next word alone. */
function switchTest({ options = '', single_dash: singleDash }: ProgramSyntax): TextTest {
  const entries = options.split(/\s+/).filter((entry) => !entry.includes('='));
  const switches = new Set(entries.flatMap((entry) => entry.split('|')));
  return (option) => {
    const name = option.replace(/^--?/, '');
    return singleDash || option.startsWith('--')
      ? switches.has(name)
      : [...name].every((letter) => switches.has(letter));
  };
}

/** npm and others read the word after a switch as its value. */
function deniesDryRun({ following }: Arguments): boolean {
  return following.entries().some(([{ text }, option]) => /^--dry-?run$/.test(option) && SWITCHED_OFF.test(text));
}

function compileTokens(tokens: readonly string[], syntax: ProgramSyntax, broad: boolean): ArgumentsTest {
  const positions: Position[] = [];
  const tests: ArgumentsTest[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.startsWith('!')) {
      const present = token.startsWith('!-') ? optionTest(token.slice(1), syntax) : anyOperand(token.slice(1));
      tests.push((args) => !present(args));
    } else if (/^-./.test(token)) tests.push(optionTest(token, syntax));
    else if (token === '...') positions.push({ repeats: wordGlob(tokens[index - 1] ?? '') });
    else positions.push(token === '**' ? ANY_NUMBER : token === '$' ? 'end' : wordGlob(token));
  }
  return (args) => beginsWith(args, positions, broad) && tests.every((test) => test(args));
}

/** Keeps the set of operand counts that the positions so far can have used up. */
function beginsWith({ options: { operands }, doubtful }: Arguments, positions: Position[], broad: boolean): boolean {
  let reached = new Set([0]);
  for (const position of positions) {
    const next = new Set<number>();
    for (const at of reached) {
      const operand = operands[at];
      if (typeof position === 'object' || (position === 'end' && !operand)) next.add(at);
      if (!operand) continue;
      if (typeof position === 'function' && position(operand.text)) next.add(at + 1);
      if ((typeof position === 'object' && position.repeats(operand.text)) || (broad && doubtful.has(operand)))
        reached.add(at + 1);
    }
    if (next.size === 0) return false;
    reached = next;
  }
  return true;
}

function anyOperand(glob: string): ArgumentsTest {
  const test = wordGlob(glob);
  return ({ options }) => options.operands.some(({ text }) => test(text));
}

function optionTest(token: string, syntax: ProgramSyntax): ArgumentsTest {
  const [spelled = '', ...value] = token.split('=');
  const spellings = spelled.split('|');
  const names = spellings.map((spelling) => spelling.replace(/^--?/, ''));
  if (value.length > 0) {
    const test = wordGlob(value.join('='));
    return ({ options, following }) =>
      names.some((name) => options.values(name).some(({ text }) => test(text))) ||
      [...following].some(([word, option]) => spellings.includes(option) && test(word.text));
  }
  const isOn = (options: Options, name: string): boolean => !SWITCHED_OFF.test(options.value(name)?.text ?? 'false');
  if (!syntax.single_dash && /^-\w{2,}$/.test(token))
    return ({ options }) => [...token.slice(1)].every((letter) => isOn(options, letter));
  return ({ options }) => names.some((name) => isOn(options, name));
}

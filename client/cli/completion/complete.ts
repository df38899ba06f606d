import type { Argument, Command, Option } from 'commander';
import { visibleLine } from '../../../daemon/text.ts';
import { loadCommand } from '../table.ts';
import { valuesFor, type Candidate } from './values.ts';

/** How far the words before the cursor have got. */
interface Place {
  command: Command;
  /** The option whose value comes next. */
  option?: Option;
  operands: number;
  /** After `--`, or the name of a program to run, nothing is an option. */
  literal: boolean;
}

const FILES = ':files';
const TAKES_FILES = /file|path|dir|script|^(?:command|server|arguments)$/;
/** Some ids are chosen by an agent or a repository, and a shell puts a candidate on the line unquoted. */
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}._:/=-]+$/u;
const LONGEST_MEANING = 60;

/** The lines for a completion script. The last of `words` is the one at the cursor, and may be empty. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const word = words.at(-1) ?? '';
  const found = await candidatesAt(await placeAfter(program, words.slice(0, -1)), word);
  if (found === FILES) return [FILES];
  return found
    .filter(([value]) => value.startsWith(word) && PLAIN_WORD.test(value))
    .map(([value, meaning]) => (meaning ? `${value}\t${visibleLine(meaning.slice(0, LONGEST_MEANING))}` : value));
}

async function placeAfter(program: Command, words: readonly string[]): Promise<Place> {
  const place: Place = { command: program, operands: 0, literal: false };
  for (const word of words) {
    const { command, option, operands, literal } = place;
    const subcommand = operands === 0 && command.commands.find((one) => one.name() === word);
    place.option = undefined;
    if (option) continue;
    if (word === '--') place.literal = true;
    else if (!literal && word.startsWith('-')) place.option = optionWithValue(command, word);
    else if (subcommand) {
      // The command that is running has been loaded already.
      if (command === program && subcommand.commands.length === 0) await loadCommand(subcommand);
      place.command = subcommand;
    } else if (command !== program || word !== 'help') {
      place.literal ||=
        /^(?:command|server)$/.test(argumentAt(place)?.name() ?? '') && argumentAt(place)?.variadic === true;
      place.operands++;
    }
  }
  return place;
}

async function candidatesAt(place: Place, word: string): Promise<Candidate[] | typeof FILES> {
  const { command, option, operands, literal } = place;
  if (option) return valuesOf(command, option);
  if (!literal && word.startsWith('-')) {
    const [name = '', value] = word.split('=', 2);
    const assigned = value === undefined ? undefined : optionWithValue(command, name);
    if (!assigned)
      return optionsOf(command).flatMap(({ long, description }) => (long ? [[long, description] as const] : []));
    const values = await valuesOf(command, assigned);
    return values === FILES ? FILES : values.map(([one, meaning]) => [`${name}=${one}`, meaning]);
  }
  const argument = argumentAt(place);
  const values = argument ? await valuesOf(command, argument) : [];
  const subcommands = operands === 0 ? command.createHelp().visibleCommands(command) : [];
  if (subcommands.length === 0) return values;
  const named = subcommands.map((one): Candidate => [one.name(), one.summary() || one.description()]);
  // Values, such as all the rules, would bury the subcommands until something has been typed.
  return values === FILES || (word === '' && !argument?.argChoices) ? named : [...named, ...values];
}

async function valuesOf(command: Command, slot: Option | Argument): Promise<Candidate[] | typeof FILES> {
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice]);
  const name = 'flags' in slot ? `--${slot.name()}` : slot.name();
  const placeholder = 'flags' in slot ? (/<(.*?)(?:\.\.\.)?>/.exec(slot.flags)?.[1] ?? '') : name;
  const path = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  const known = await valuesFor(path, name);
  return known.length === 0 && TAKES_FILES.test(placeholder) ? FILES : known;
}

/** A default subcommand's options can be given without its name. */
function optionsOf(command: Command): Option[] {
  const implied = command.commands.find(
    (one) => one.name() === (command as { _defaultCommandName?: string })._defaultCommandName,
  );
  return command.createHelp().visibleOptions(implied ?? command);
}

function optionWithValue(command: Command, word: string): Option | undefined {
  return optionsOf(command).find(({ long, short, required }) => required && (word === long || word === short));
}

function argumentAt({ command: { registeredArguments }, operands }: Place): Argument | undefined {
  const last = registeredArguments.at(-1);
  return registeredArguments[operands] ?? (last?.variadic ? last : undefined);
}

import { arrayOf, bind } from '../assignments.ts';
import type { Running } from '../command.ts';
import { separatorsOf } from '../expand.ts';
import { assign, type State, type Status, withInput } from '../state.ts';
import { concealed, derive, EMPTY, HOLE, isKnown, split, standIn, UNKNOWN, type Value } from '../value.ts';
import { valueOf } from '../variables.ts';
import type { Builtins } from './index.ts';
import { type BuiltinOptions, parseOptions } from './options.ts';

export const INPUT_BUILTINS: Builtins = {
  read,
  mapfile,
  readarray: mapfile,

  getopts: async ([letters = EMPTY, name, ...words], { state }) => {
    const known = isKnown(letters) && words.length === 0 && nextOption(letters.text, name?.text ?? '_', state);
    if (known) return [known];
    const noOptions = state.parameters
      .slice(1)
      .every((parameter) => isKnown(parameter) && !parameter.text.startsWith('-'));
    if (noOptions && words.length === 0) return [{ ...assign(state, 'OPTIND', derive('1')), status: 'failed' }];
    const chosen = assign(assign(assign(state, 'OPTARG', UNKNOWN), 'OPTIND', standIn('n')), name?.text ?? '_', UNKNOWN);
    return [{ ...chosen, status: 'unknown' }];
  },
};

/** One step of `getopts`, where the arguments are known and each option stands alone. */
function nextOption(letters: string, name: string, state: State): State | undefined {
  const index = Number(valueOf(state.variables, 'OPTIND')?.text ?? 1);
  if (!(index > 0) || state.variables.inherited.get('OPTIND') || !state.parameters.every(isKnown)) return undefined;
  const [option = EMPTY, argument] = state.parameters.slice(index);
  const movedOn = (by: number): State => assign(state, 'OPTIND', derive(String(index + by)));
  if (!option.text.startsWith('-')) return { ...assign(movedOn(0), name, derive('?')), status: 'failed' };
  const letter = option.text.slice(1);
  const isValued = letters.includes(`${letter}:`);
  if (!/^\w$/.test(letter) || !letters.includes(letter) || (isValued && !argument)) return undefined;
  const chosen = assign(movedOn(isValued ? 2 : 1), name, derive(letter));
  return { ...assign(chosen, 'OPTARG', (isValued && argument) || EMPTY), status: 'ok' };
}

async function read(args: readonly Value[], { state }: Running): Promise<readonly State[]> {
  const options = parseOptions(args, 'adinNptu');
  const { input, descriptor, delimiter } = sourceOf(options, state);
  const end = input.text.indexOf(delimiter);
  const line = derive(end < 0 ? input.text : input.text.slice(0, end), input);
  // An unknown stretch may hold any number of lines, so it is never used up.
  const endless = line.text === HOLE || (end < 0 && !isKnown(line));
  const rest =
    end < 0 || end === input.text.length - 1 ? (endless ? input : EMPTY) : derive(input.text.slice(end + 1), input);
  const status: Status = endless && rest === input ? 'unknown' : end < 0 ? 'failed' : 'ok';
  let after = withInput(state, rest, descriptor);

  const separators = separatorsOf(valueOf(state.variables, 'IFS'));
  const array = optionValue(options, '-a');
  const fields = split(line, separators).filter(({ text }) => text !== '');
  if (array) return [{ ...bind(after, arrayOf(array.text, fields)), status }];

  const names = options.operands.length > 0 ? options.operands.map(({ text }) => text) : ['REPLY'];
  const isName = (index: number): boolean => index === 0 && names.length > 1 && separators.test('=');
  for (const [index, name] of names.entries()) {
    const field = index < names.length - 1 ? fields[index] : remainder(line, fields, index);
    // The left side of `NAME=value` is no secret.
    after = assign(after, name, endless ? (isName(index) ? UNKNOWN : derive(HOLE, line)) : (field ?? EMPTY));
  }
  return [{ ...after, status }];
}

/** The line from its field `index` to the end of its last one. */
function remainder(line: Value, fields: readonly Value[], index: number): Value | undefined {
  let start = 0;
  let end = 0;
  for (const [at, { text }] of fields.entries()) {
    const found = line.text.indexOf(text, end);
    if (at === index) start = found;
    end = found + text.length;
  }
  return index < fields.length ? derive(line.text.slice(start, end), line) : undefined;
}

async function mapfile(args: readonly Value[], { state }: Running): Promise<readonly State[]> {
  const options = parseOptions(args, 'dnOsuCc');
  const { input, delimiter } = sourceOf(options, state);
  return [
    { ...bind(state, arrayOf(options.operands[0]?.text ?? 'MAPFILE', split(input, delimiter))), status: 'likely' },
  ];
}

function sourceOf(options: BuiltinOptions, state: State): { input: Value; descriptor: number; delimiter: string } {
  const descriptor = Number(optionValue(options, '-u')?.text ?? 0);
  const delimiter = optionValue(options, '-d');
  return {
    input: concealed(state.inputs.get(descriptor) ?? UNKNOWN),
    descriptor,
    delimiter: delimiter ? (delimiter.text[0] ?? '\0') : '\n',
  };
}

function optionValue({ values }: BuiltinOptions, name: string): Value | undefined {
  return values.find(([option]) => option === name)?.[1];
}

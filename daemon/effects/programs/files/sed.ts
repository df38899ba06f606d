import { concat, derive, EMPTY, HOLE, isKnown, knownText, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { parseSed, runSed, type SedCommand } from './sed-script.ts';
import { filtered, input, type Transform } from './streams.ts';

export const sedPrograms: Programs = { sed };

const parse = optionParser(
  `n|quiet|silent e|expression= f|file= E|r|regexp-extended i|I|in-place=? l line-length= z|null-data|zero-terminated
   debug`,
);

const MAX_EDITED_LENGTH: number = 64 * 1024;

async function sed(call: Call): ReturnType<Program> {
  // GNU's `-l` takes a number, and BSD's nothing.
  const args = call.args.filter(
    ({ text }, index) => !(/^-[nErsuz]*l$/.test(call.args[index - 1]?.text ?? '') && /^\d+$/.test(text)),
  );
  // BSD sed takes the backup suffix as a word of its own.
  const suffix = args.find(
    ({ text }, index) => /^-[a-zA-Z]*[iI]$/.test(args[index - 1]?.text ?? '') && /^(?:\.\w+)?$/.test(text),
  );
  const asBsd = parse(suffix ? args.toSpliced(args.indexOf(suffix), 1) : args);
  const options = asBsd.operands.length > (asBsd.has('e', 'f') ? 0 : 1) ? asBsd : parse(args);
  const files = [...options.operands];
  const pieces = options.has('e', 'f') ? options.values('e') : files.splice(0, 1);
  if (options.has('f')) pieces.push(await input(call, options.values('f'), true));
  const script = concat(pieces, '\n');
  const commands = parseSed(script.text);
  const transform: Transform = (text) =>
    commands && isKnown(script) && !options.has('z', 'debug')
      ? runSed(commands, text, options.has('E') ? 'extended' : 'basic', options.has('n'))
      : undefined;

  const data = await input(call, files);
  const added = derive(script.text, script, ...(await sideEffects(call, commands ?? [], data)));
  if (options.has('i')) {
    const backup = (options === asBsd && suffix?.text) || options.value('i')?.text;
    for (const file of files) await editInPlace(call, file, added, transform, backup);
    return undefined;
  }
  const output = await filtered(call, data, transform);
  return { stdout: derive(output.text, output, added) };
}

/** Perl that only substitutes, with no code or variable in it, does what the same sed script does. */
export function perlSubstitutions(code: Value): Transform | undefined {
  const script = code.text.replace(/\$\{(\d)\}|\$(\d)/g, '\\$1$2').replaceAll('&', '\\&');
  const commands = isKnown(code) && !/[$@][\w{&\\]|\(\?\??\{/.test(script) ? parseSed(script) : undefined;
  const isPlain = commands?.every(
    ({ name, argument, substitution }) => name === 's' && !argument && /^[gi]*$/.test(substitution?.flags ?? ''),
  );
  return commands && isPlain ? (text) => runSed(commands, text, 'perl', false) : undefined;
}

async function editInPlace(
  call: Call,
  file: Value,
  content: Value,
  transform: Transform,
  suffix: string = '',
): Promise<void> {
  const before = knownText(await call.files.peek(file));
  const after = before && before.length <= MAX_EDITED_LENGTH ? transform(before) : undefined;
  const backup = /^[\w.~-]+$/.test(suffix) ? derive(file.text + suffix, file) : undefined;
  // An empty file takes the place of a backup that may be all that is left of it.
  if (backup && before === '') await call.files.remove(backup, { recursive: false });
  if (after?.trim() !== '') return call.files.write(file, { mode: 'edit', content, result: derive(after ?? HOLE) });
  if (backup && (await call.files.type(backup)) === 'missing') {
    await call.files.write(file, { mode: 'edit', content, result: literal(before ?? '') });
    await call.files.move(file, backup);
  }
  return call.files.write(file, { mode: 'replace', content: EMPTY });
}

/** States what the script reads, writes and runs, and gives what that adds to the output. */
async function sideEffects(call: Call, commands: readonly SedCommand[], data: Value): Promise<Value[]> {
  const added: Value[] = [];
  for (const { name, argument, substitution } of commands) {
    if (name === 'r' || name === 'R') added.push(await input(call, [derive(argument)], false));
    if (argument && /[wWs]/.test(name))
      await call.files.write(derive(argument), { mode: 'replace', content: derive(HOLE, data, ...added) });
    if (name === 'e') added.push((await call.shell(argument ? derive(argument) : data)).stdout);
    if (substitution?.flags.includes('e')) {
      added.push((await call.shell(derive(substitution.replacement.replace(/(?<!\\)&|\\\d/g, HOLE), data))).stdout);
    }
  }
  return added;
}

import path from 'node:path';
import { range } from '../../shell/braces.ts';
import { concat, derive, EMPTY, HOLE, isKnown, literal, standIn, UNKNOWN, type Value } from '../../shell/value.ts';
import { listing } from '../../shell/variables.ts';
import { optionParser, type Options } from '../options.ts';
import type { Call, Program, Programs, Result } from '../program.ts';
import type { Scene } from '../scene.ts';

type Parser = (args: readonly Value[]) => Options;

const mktempOptions: Parser = optionParser('d|directory u|dry-run q t p= tmpdir=? suffix=');
const dateOptions: Parser = optionParser('f|file= d|date= r|reference= j');
const basenameOptions: Parser = optionParser('a|multiple s|suffix= z');
const realpathOptions: Parser = optionParser('f|canonicalize e m relative-to= relative-base=');

/** Small programs whose output later commands build paths from. */
export const factPrograms: Programs = {
  true: async () => ({ stdout: EMPTY, succeeds: true }),
  false: async () => ({ stdout: EMPTY, succeeds: false }),
  sleep: async () => ({ stdout: EMPTY }),
  wait: async () => ({ stdout: EMPTY }),
  pwd: async ({ cwd }) => lines([cwd === undefined ? UNKNOWN : literal(cwd)]),
  whoami: async (call) => lines([call.variable('USER') ?? standIn('user')]),
  date,
  ...Object.fromEntries(
    ['id', 'hostname', 'uuidgen', 'nproc', 'uname', 'arch'].map((name): [string, Program] => [
      name,
      async () => lines([standIn(name)]),
    ]),
  ),
  which: async ({ args }) =>
    lines(args.filter(({ text }) => !text.startsWith('-')).map((name) => derive(`${HOLE}/${name.text}`, name))),
  dirname: async ({ args }) =>
    lines(withoutDashes(args).map((file) => (file.text === HOLE ? file : derive(path.dirname(file.text), file)))),
  basename,
  realpath,
  readlink: realpath,
  greadlink: realpath,
  mktemp,
  seq,
  printenv,
  envsubst,
};

export function printEnvironment(variables: ReadonlyMap<string, Value>): Result {
  return { stdout: concat(listing(variables.keys(), (name) => variables.get(name))) };
}

async function printenv(call: Call): Promise<Result> {
  const names = call.args.filter(({ text }) => !text.startsWith('-'));
  if (names.length === 0) return printEnvironment(call.environment());
  if (!names.every(isKnown)) return { stdout: derive(HOLE, ...call.environment().values()) };
  // The shell knows what to make of a variable that may be set where we can't see it.
  const expansions = names.filter(({ text }) => /^\w+$/.test(text)).map(({ text }) => `"$${text}"`);
  return { stdout: (await call.shell(literal(`printf '%s\\n' ${expansions.join(' ')}`))).stdout };
}

/** With a file, date quotes each line of it that is not a date. */
async function date(call: Call): Promise<Result> {
  const options = dateOptions(call.args);
  // BSD's `-j -f` gives a format instead.
  if (!options.has('j')) for (const file of options.values('file')) call.show(await call.files.read(file));
  return lines([standIn(`date${call.args.map(({ text }) => text.replace(/[^a-z]/gi, '')).join('')}`)]);
}

/** An operand narrows the variables to those that it names. */
async function envsubst(call: Call): Promise<Result> {
  const input = call.stdin ?? UNKNOWN;
  const named = (text: string): string[] => [...text.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);
  const wanted = new Set(named((call.args[0] ?? input).text));
  const names = [...new Set(named(input.text))].filter((name) => wanted.has(name));
  return { stdout: derive(HOLE, input, ...names.map((name) => call.variable(name))) };
}

async function basename({ args }: Call): Promise<Result> {
  const options = basenameOptions(args);
  const several = options.has('a', 's');
  const suffix = (several ? options.value('s') : options.operands[1])?.text;
  const files = several ? options.operands : options.operands.slice(0, 1);
  return lines(files.map((file) => derive(path.basename(file.text, suffix), file)));
}

async function realpath({ name, args, files }: Call): Promise<Result> {
  const options = realpathOptions(args);
  const absolute = (name === 'realpath' || options.has('f', 'e', 'm')) && !options.has('relative-to', 'relative-base');
  const resolved = await Promise.all(options.operands.map((file) => files.resolve(file)));
  return {
    ...lines(resolved.map((real) => (absolute && real !== undefined ? literal(real) : UNKNOWN))),
    succeeds: absolute || undefined,
  };
}

function countTempFiles(): { count: number } {
  return { count: 0 };
}

async function mktemp(call: Call): Promise<Result> {
  const options = mktempOptions(call.args);
  const [template = literal('tmp.XXX')] = options.operands;
  const given = options.value('p') ?? options.value('tmpdir');
  const inTemp = options.operands.length === 0 || given !== undefined || options.has('t');
  const directory = inTemp ? `${given?.text || call.variable('TMPDIR')?.text || '/tmp'}/` : '';
  const random = nextRandom(call.scene);
  const name = /X{3}/.test(template.text)
    ? template.text.replace(/X{3,}(?=[^X]*$)/, random)
    : `${template.text}.${random}`;
  const file = literal(directory + name + (options.value('suffix')?.text ?? ''));
  if (options.has('d')) await call.files.makeDirectory(file);
  else if (!options.has('u')) await call.files.write(file, { mode: 'append', content: EMPTY });
  return lines([file]);
}

function nextRandom(scene: Scene): string {
  return standIn(String(++scene.state(countTempFiles).count)).text;
}

async function seq({ args }: Call): Promise<Result> {
  if (args.length === 0 || !args.every(({ text }) => /^-?\d{1,15}$/.test(text))) return lines([standIn('n')]);
  const numbers = args.map(({ text }) => Number(text));
  const [first = 1, by = 1] = numbers.slice(0, -1);
  return lines(range(first, numbers.at(-1) ?? first, by).map(literal));
}

function withoutDashes(args: readonly Value[]): readonly Value[] {
  return args[0]?.text === '--' ? args.slice(1) : args;
}

function lines(values: readonly Value[]): Result {
  return { stdout: concat(values.map((value) => derive(`${value.text}\n`, value))) };
}

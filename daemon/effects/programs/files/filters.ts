/** Filters whose output is computed when their input is known. */
import { derive, HOLE, isGlimpse, isKnown, knownText, literal, split, type Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Programs, Result } from '../../program.ts';
import {
  decoded,
  deliver,
  filtered,
  input,
  linesOf,
  opaque,
  textOf,
  type Transform,
  withoutLabelled,
} from './streams.ts';

export const filterPrograms: Programs = {
  cat,
  head: ends,
  tail: ends,
  cut,
  tr,
  sort,
  uniq,
  tac,
  rev,
  base64,
  tee,
  sponge: tee,
};

const parseCat = optionParser('n|number b|number-nonblank A|show-all E|show-ends T|show-tabs v e t s|squeeze-blank u');
const parseEnds = optionParser(
  'n|lines= c|bytes= b= s|sleep-interval= pid= max-unchanged-stats= follow=? q|quiet|silent',
);
const parseCut = optionParser(
  'd|delimiter= f|fields= c|b|characters|bytes= s|only-delimited complement output-delimiter=',
);
const parseTr = optionParser('d|delete s|squeeze-repeats c|C|complement t|truncate-set1', { stopAtOperand: true });
const parseSort = optionParser(
  `r|reverse u|unique o|output= k|key= t|field-separator= S|buffer-size= T|temporary-directory= parallel= files0-from=
   c|C|check=?`,
);
const parseUniq = optionParser('f|skip-fields= s|skip-chars= w|check-chars=');
const parseTac = optionParser('s|separator=');
const parseBase64 = optionParser('d|D|decode w|wrap|b|break= o|output= input=');
const parseTee = optionParser('a|append output-error=?');

const CLASSES: Readonly<Record<string, string>> = {
  lower: 'a-z',
  upper: 'A-Z',
  digit: '0-9',
  alpha: 'A-Za-z',
  alnum: '0-9A-Za-z',
  space: '\t-\r ',
  blank: '\t ',
};
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

async function cat(call: Call): ReturnType<Program> {
  const options = parseCat(call.args);
  const data = await input(call, options.operands);
  return options.given.some(({ name }) => name !== 'u') ? opaque(data) : { stdout: data };
}

async function ends(call: Call): Promise<Result> {
  const options = parseEnds(
    call.args.map((arg, index) => (isOldCount(call, index) ? literal(`-n${arg.text.replace('-', '')}`) : arg)),
  );
  const [, sign, digits] = /^([+-]?)(\d+)$/.exec((options.value('c') ?? options.value('n'))?.text ?? '10') ?? [];
  const count = Number(digits);
  const pick = <T>(all: T[]): T[] => {
    if (call.name.endsWith('head')) return all.slice(0, sign === '-' ? Math.max(0, all.length - count) : count);
    return all.slice(Math.max(0, sign === '+' ? count - 1 : all.length - count));
  };
  const plain = digits !== undefined && options.operands.length < 2 && only(options, 'n', 'c', 'q');
  const data = await input(call, options.operands);
  const result = await transformed(call, data, plain, (text) =>
    options.has('c') ? pick([...text]).join('') : textOf(pick(linesOf(text))),
  );
  return options.has('c') && !sign ? shortened(data, result, count) : result;
}

async function cut(call: Call): Promise<Result> {
  const options = parseCut(call.args);
  const list = (options.value('f') ?? options.value('c'))?.text ?? '';
  const ranges = list.split(',').map((range) => range.split('-'));
  const wanted = (_: string, index: number): boolean =>
    options.has('complement') !==
    ranges.some(([from, to = from]) => index + 1 >= Number(from) && index + 1 <= Number(to || Infinity));
  const delimiter = options.has('f') ? (options.value('d')?.text ?? '\t') : '';
  const cutLine = (line: string): string[] => {
    if (!line.includes(delimiter)) return options.has('s') ? [] : [line];
    return [
      line
        .split(delimiter)
        .filter(wanted)
        .join(options.value('output-delimiter')?.text ?? delimiter),
    ];
  };
  const plain = /^[\d,-]+$/.test(list) && !options.has('z', 'w');
  const keepsNames = delimiter === ':' && list === '1' && only(options, 'd', 'f');
  const data = withoutLabelled(await input(call, options.operands), () => keepsNames);
  const result = await transformed(call, data, plain, (text) => textOf(linesOf(text).flatMap(cutLine)));
  return only(options, 'c') ? shortened(data, result, Number(/^1?-(\d+)$/.exec(list)?.[1])) : result;
}

/** Output that keeps `count` characters from one end of `data`. */
function shortened(data: Value, { stdout }: Result, count: number): Result {
  const origins = stdout.origins.filter(({ kind }) => kind !== 'secret-variable');
  return { stdout: isGlimpse(data, 0, count) ? { ...stdout, origins } : stdout };
}

async function tr(call: Call): Promise<Result> {
  const options = parseTr(call.args);
  return apply(call, [], only(options, 'd', 's'), (text) => {
    const [from, to] = options.operands.map((operand) => characterSet(operand.text));
    if (!from || (options.operands.length > 1 && !to)) return undefined;
    const mapping = new Map(
      from.map((character, index) => [character, options.has('d') ? '' : (to?.[index] ?? to?.at(-1) ?? character)]),
    );
    const mapped = [...text].map((character) => mapping.get(character) ?? character).filter(Boolean);
    const squeezed = options.has('s') ? (to ?? from) : [];
    return mapped
      .filter((character, index) => character !== mapped[index - 1] || !squeezed.includes(character))
      .join('');
  });
}

async function sort(call: Call): ReturnType<Program> {
  const options = parseSort(call.args);
  const list = options.value('files0-from');
  const files = list ? split(await input(call, [list], true), /\0/) : options.operands;
  // Whatever the keys, the same lines come out, and it is which lines that matters far more than their order.
  const { stdout } = await apply(call, files, !options.has('z', 'files0-from'), (text) => {
    const lines = options.has('u') ? [...new Set(linesOf(text))] : linesOf(text);
    lines.sort(options.has('n', 'V', 'h') ? new Intl.Collator('en', { numeric: true }).compare : undefined);
    return textOf(options.has('r') ? lines.reverse() : lines);
  });
  return options.has('c') ? undefined : deliver(call, stdout, options.value('o'));
}

async function uniq(call: Call): ReturnType<Program> {
  const options = parseUniq(call.args);
  const { stdout } = await apply(call, options.operands.slice(0, 1), only(options), (text) =>
    textOf(linesOf(text).filter((line, index, lines) => line !== lines[index - 1])),
  );
  return deliver(call, stdout, options.operands[1]);
}

function tac(call: Call): Promise<Result> {
  const options = parseTac(call.args);
  return apply(call, options.operands, only(options), (text) => textOf(linesOf(text).reverse()));
}

function rev(call: Call): Promise<Result> {
  const options = parseTac(call.args);
  return apply(call, options.operands, only(options), (text) =>
    textOf(linesOf(text).map((line) => [...line].reverse().join(''))),
  );
}

async function base64(call: Call): ReturnType<Program> {
  // `-i` names the input on macOS and is a flag elsewhere; taken for a flag, its value is an operand all the same.
  const options = parseBase64(call.args);
  const data = await input(call, [...options.operands, ...options.values('input')]);
  const known = knownText(data);
  const text = options.has('d') && known !== undefined ? Buffer.from(known, 'base64').toString() : HOLE;
  return deliver(call, options.has('d') ? decoded(call, derive(text, data)) : derive(text, data), options.value('o'));
}

async function tee(call: Call): ReturnType<Program> {
  const options = parseTee(call.args);
  const content = await input(call, []);
  const beingRead = call.name === 'sponge' ? undefined : call.beingRead;
  for (const file of options.operands)
    await call.files.write(file, { mode: options.has('a') ? 'append' : 'replace', content, beingRead });
  return call.name === 'sponge' && options.operands.length > 0 ? undefined : { stdout: content };
}

async function apply(call: Call, files: readonly Value[], computable: boolean, transform: Transform): Promise<Result> {
  return transformed(call, await input(call, files), computable, transform);
}

async function transformed(call: Call, data: Value, computable: boolean, transform: Transform): Promise<Result> {
  if (!computable || !call.args.every(isKnown)) return opaque(data);
  return { stdout: await filtered(call, data, transform) };
}

function only(options: Options, ...names: readonly string[]): boolean {
  return options.given.every(({ name }) => names.includes(name));
}

/** `head -5` and `tail +2`. */
function isOldCount({ args }: Call, index: number): boolean {
  return /^[+-]\d+$/.test(args[index]?.text ?? '') && !/^(?:-[nc]|--lines|--bytes)$/.test(args[index - 1]?.text ?? '');
}

function characterSet(written: string): string[] | undefined {
  const text = written
    .replace(/\[:(\w+):\]/g, (whole, name: string) => (Object.hasOwn(CLASSES, name) ? (CLASSES[name] ?? whole) : whole))
    .replace(/\\([0-7]{1,3}|.)/gs, (_, code: string) =>
      /^[0-7]/.test(code) ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  if (/\[[:=]|\*\d*\]|[^\0-\x7F]/.test(text)) return undefined;
  const range = (_: string, from: string, to: string): string =>
    String.fromCharCode(
      ...Array.from({ length: to.charCodeAt(0) - from.charCodeAt(0) + 1 }, (_, step) => from.charCodeAt(0) + step),
    );
  return [...text.replace(/(.)-(.)/gs, range)];
}

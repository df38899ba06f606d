/** mv, cp, install, ln, ditto and rename. */
import path from 'node:path';
import { derive, literal, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';
import type { Placement } from '../../files/files.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Programs } from '../../program.ts';
import { opensWide } from './attributes.ts';
import { perlSubstitutions } from './sed.ts';

export const transferPrograms: Programs = { mv, cp, install, ln, link: ln, ditto, rename, prename: rename };

const COMMON: string = 't|target-directory= T|no-target-directory S|suffix= b backup=? f|force';
const parseMv = optionParser(`${COMMON} n|no-clobber update=?`);
const parseCp = optionParser(
  `${COMMON} n|no-clobber update=? r|R|recursive a|archive s|symbolic-link parents preserve=? no-preserve= reflink=?
   sparse=`,
);
const parseInstall = optionParser(`${COMMON} d|directory m|mode= o|owner= g|group= strip-program= B= f= h= l= M= N=`);
const parseLn = optionParser(`${COMMON} s|symbolic n|h|no-dereference r|relative`);
const parseRename = optionParser('n|no-act|nono|dry-run f|force o|no-overwrite');

interface Pair {
  readonly from: Value;
  readonly to: Value;
}

async function mv(call: Call): Promise<void> {
  const options = parseMv(call.args);
  const forced = options.given.findLast(({ name }) => name === 'f' || name === 'n')?.name === 'f' && options.has('n');
  for (const { from, to } of pairs(options)) {
    if (!forced && keepsExisting(options) && (await call.files.type(to)) === 'file') continue;
    await call.files.move(from, to, placement(options));
  }
}

async function cp(call: Call): Promise<void> {
  for (const args of await readings(call)) await copyEach(call, parseCp(args));
}

async function copyEach(call: Call, options: Options): Promise<void> {
  const how = {
    ...placement(options),
    recursive: options.has('r', 'a'),
    keepsExisting: keepsExisting(options),
    exactly: options.has('T', 'parents'),
  };
  for (const { from, to } of pairs(options)) {
    if (options.has('s')) await call.files.link(from, to);
    else await call.files.copy(from, options.has('parents') ? derive(childOf(to.text, from.text), to) : to, how);
  }
}

async function install(call: Call): Promise<void> {
  for (const args of await readings(call)) await installEach(call, parseInstall(args));
}

async function installEach(call: Call, options: Options): Promise<void> {
  const isWide = opensWide(options.value('m')?.text ?? '');
  if (options.has('d')) {
    for (const directory of options.operands) {
      await call.files.makeDirectory(directory);
      if (isWide) await call.files.setAttributes(directory, ['wide-open']);
    }
    return;
  }
  for (const { from, to } of pairs(options)) {
    await call.files.copy(from, to, { ...placement(options), recursive: false });
    if (isWide) await call.files.setAttributes(to, ['wide-open']);
  }
}

async function ln(call: Call): Promise<void> {
  const options = parseLn(call.args);
  const [only] = options.operands;
  const links =
    only && options.operands.length === 1 && !options.has('t') ? [{ from: only, to: literal('./') }] : pairs(options);
  const how = placement(options);
  for (const { from, to } of links) {
    if (!options.has('f') && !how.backsUp && (await call.files.type(to)) === 'file') continue;
    if (!options.has('s')) {
      // A hard link is another name for the same contents, which gives a secret away as a copy does.
      await call.files.copy(from, to, { ...how, recursive: false });
      continue;
    }
    const target = options.has('r') ? derive((await call.files.resolve(from)) ?? from.text, from) : from;
    await call.files.link(target, to, {
      ...how,
      exactly: how.exactly || (options.has('n') && (await isLink(call, to))),
    });
  }
}

async function ditto(call: Call): Promise<void> {
  for (const { from, to } of pairs(parseCp(call.args))) {
    await call.files.copy(from, to, { recursive: true, exactly: (await call.files.type(from)) === 'directory' });
  }
}

/** Perl's takes an expression, and overwrites only by force. That of util-linux takes two strings, and does unless told not to. */
async function rename(call: Call): Promise<void> {
  const options = parseRename(call.args);
  const [first, second] = options.operands;
  if (!first || !second || options.has('n')) return;
  const edit = perlSubstitutions(first);
  const overwrites = edit ? options.has('f') : !options.has('o');
  for (const file of options.operands.slice(edit ? 1 : 2)) {
    const name = edit ? edit(file.text)?.trimEnd() : file.text.replace(first.text, () => second.text);
    if (!name || name === file.text) continue;
    if (overwrites || (await call.files.type(literal(name))) === 'missing')
      await call.files.move(file, derive(name, file));
  }
}

/** Each source with its destination, which ends in a slash where it has to be a directory. */
function pairs(options: Options): Pair[] {
  const directory = options.value('t');
  const sources = directory ? options.operands : options.operands.slice(0, -1);
  const last = directory ?? options.operands.at(-1);
  if (!last || last.text === '') return [];
  const to = directory || sources.length > 1 ? derive(childOf(last.text, ''), last) : last;
  return sources.map((from) => ({ from, to }));
}

/** GNU's `-S` takes a backup's suffix, and BSD's nothing. Where a file follows it, both readings are judged. */
async function readings({ args, files }: Call): Promise<(readonly Value[])[]> {
  const at = args.findIndex(({ text }) => /^-[a-zA-Z]*S[a-zA-Z]*$/.test(text));
  const [flag, next] = [args[at], args[at + 1]];
  if (!flag || !next || (flag.text.endsWith('S') && (await files.type(next)) === 'missing')) return [args];
  const others = flag.text === '-S' ? [] : [literal(flag.text.replace('S', ''))];
  return [args.toSpliced(at, 1, ...others), args];
}

function placement(options: Options): Placement {
  const backsUp = options.has('b', 'backup', 'suffix') && !/^(?:none|off)$/.test(options.value('backup')?.text ?? '');
  return { exactly: options.has('T'), backsUp };
}

function keepsExisting(options: Options): boolean {
  return options.has('n') || !!options.value('update')?.text.startsWith('none');
}

async function isLink(call: Call, { text }: Value): Promise<boolean> {
  const siblings = text.endsWith('/') ? [] : await call.files.list(literal(path.dirname(text)));
  return !!siblings?.some(({ name, type }) => type === 'symlink' && name === path.basename(text));
}

import path from 'node:path';
import { derive, HOLE, literal, split, UNKNOWN, type Value } from '../../../shell/value.ts';
import { childOf, lineage } from '../../files/containment.ts';
import { isTextName } from '../../files/displacing.ts';
import type { TreeEntry } from '../../files/files.ts';
import { wildcard } from '../../files/patterns.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { below } from './paths.ts';
import { deliver, input, opaque, STDIN } from './streams.ts';
import { extract } from './unpacking.ts';

export const archivePrograms: Programs = {
  tar,
  bsdtar: tar,
  zip,
  unzip,
  '7z': sevenZip,
  '7za': sevenZip,
  '7zr': sevenZip,
  '7zz': sevenZip,
  cpio,
};

/** `-H` and `-L` are flags to BSD tar. GNU's values for them then pass for files that are not there. */
const parseTar = optionParser(
  `c|create r|append u|update x|extract|get t|list O|to-stdout f|file= C|directory|cd= T|files-from= X|exclude-from=
   exclude= remove-files no-recursion|norecurse recursion b|blocking-factor|block-size= format= I|use-compress-program=
   g|listed-incremental= K|starting-file= N|newer|after-date= V|label= transform|xform= strip-components= owner= group= mode= mtime= sort=
   to-command= checkpoint=? checkpoint-action= warning= exclude-vcs exclude-vcs-ignores
   k|keep-old-files|skip-old-files backup=? suffix= A|catenate|concatenate delete add-file= one-top-level=?
   F|info-script|new-volume-script= anchored no-wildcards include= options= passphrase= uid= gid= uname= gname=
   newer-mtime= older= older-mtime= owner-map= group-map= pax-option= record-size= index-file= quoting-style= xattrs
   xattrs-include= xattrs-exclude=`,
);
const parseZip = optionParser(
  `r|R|recurse-paths m|move d|delete b|temp-path= n|suffixes= t|tt= P|password= O|out= Z= s= @|names-stdin sf|show-files
   TT|unzip-command= ds= lf= UN=`,
);
/** zip's short options of two letters, which are no clusters. */
const ZIP_PAIRS: RegExp = /^-(?:d[bcdgsuv]|sf|tt|TT|lf|UN)(?:=|$)/;
const parseUnzip = optionParser('d= P= p|c l|t|v|Z|z n j');
const parseCpio = optionParser(
  `i|extract o|create p|pass-through t|list F|O|I|file= D|directory= H|format= R|owner= C|io-size= block-size= M|message=
   W|warning= E|pattern-file= f|nonmatching to-stdout`,
);

async function tar(call: Call): ReturnType<Program> {
  const args = dashed(call.args);
  const options = parseTar(args);
  const archive = options.value('f');
  for (const { name, value } of options.given) {
    if (name === 'to-command' || name === 'I' || name === 'F') await call.shell(value);
    if (name === 'checkpoint-action' && value.text.startsWith('exec='))
      await call.shell(derive(value.text.slice(5), value));
  }
  if (options.has('c', 'r', 'u')) return createTar(call, args, options);
  if (archive && options.has('A', 'delete'))
    return call.files.write(archive, {
      mode: 'edit',
      content: options.has('A') ? await input(call, options.operands, false) : undefined,
    });

  const data = await input(call, archive ? [archive] : [], false);
  if (!options.has('x')) return undefined;
  if (options.has('O')) return opaque(data);
  const excluded = exclusion(options.values('exclude'));
  const stripped = Number(options.value('strip-components')?.text ?? 0);
  const piped = data.origins.findLast((origin) => origin.kind === 'archive');
  const source = archive && !STDIN.test(archive.text) ? archive : piped && literal(piped.path);
  return extract(call, data, {
    directory: [...options.values('C'), ...options.values('one-top-level')].reduce(below, literal('.')),
    members: options.operands,
    file: source && { path: source, format: 'tar' },
    keepsExisting: options.has('k') || /^(?!none$|off$)/.test(options.value('backup')?.text ?? 'none'),
    place: (name) => ([...lineage(name)].some(excluded) ? '' : name.split('/').slice(stripped).join('/')),
  });
}

async function createTar(call: Call, args: readonly Value[], options: Options): ReturnType<Program> {
  const positions = new Map(args.map((arg, at) => [arg, at]));
  const lastOption = args.findLastIndex(({ text }) => text.startsWith('-'));
  const excludedByAll = await excludedBy(call, options);
  const listed = await linesIn(call, options.values('T'));
  const contents: Value[] = [];
  const members: Value[] = [];
  for (const member of [...options.operands, ...options.values('add-file'), ...listed]) {
    // `-C` and the options that leave files out apply only to the operands after them.
    const before =
      (positions.get(member) ?? lastOption) < lastOption ? parseTar(args.slice(0, positions.get(member))) : options;
    const excluded = before === options ? excludedByAll : await excludedBy(call, before);
    if (excluded(member.text)) continue;
    const isFlat = before.given.findLast(({ name }) => name.endsWith('recursion'))?.name === 'no-recursion';
    const file = before.values('C').reduceRight((inner, directory) => below(directory, inner), member);
    members.push(file);
    contents.push(
      await call.files.readTree(file, ({ relative }) => isFlat || excluded(childOf(member.text, relative))),
    );
  }
  const archive = options.value('f');
  // An archive among the members comes out again as a file.
  const content = { text: HOLE, origins: derive(HOLE, ...contents).origins.filter(({ kind }) => kind !== 'archive') };
  const result =
    archive && isTextName(archive)
      ? await call.files.write(archive, { mode: 'replace', content, displaces: true })
      : await deliver(call, content, archive);
  if (options.has('remove-files')) await call.files.removeAll(members, { recursive: true });
  return result;
}

async function excludedBy(call: Call, options: Options): Promise<(member: string) => boolean> {
  const patterns = [...options.values('exclude'), ...(await linesIn(call, options.values('X')))];
  if (options.has('exclude-vcs-ignores'))
    patterns.push(...split((await call.files.peek(literal('.gitignore'))) ?? literal('')));
  const usable = options.has('no-wildcards') ? patterns.filter(({ text }) => !/[*?[]/.test(text)) : patterns;
  return exclusion(usable, options.has('anchored'));
}

async function zip(call: Call): ReturnType<Program> {
  const { rest, lists } = takeLists(call.args, {
    '-x': 'exclude',
    '--exclude': 'exclude',
    '-i': 'include',
    '--include': 'include',
  });
  const options = parseZip(rest.map((arg) => (ZIP_PAIRS.test(arg.text) ? derive(`-${arg.text}`, arg) : arg)));
  if (options.has('sf')) return undefined;
  for (const command of options.values('TT')) await call.shell(command);
  const [source, ...named] = options.operands;
  const archive = options.value('O') ?? source;
  if (options.has('d')) return archive && call.files.write(archive, { mode: 'edit' });

  const [excluded, included] = [await zipPatterns(call, lists.exclude), await zipPatterns(call, lists.include)];
  const leftOut = (file: string, type: TreeEntry['type']): boolean => {
    const name = file.replace(/^\.\//, '');
    if (type === 'directory') return !options.has('r');
    return !!excluded?.some((matches) => matches(name)) || included?.some((matches) => matches(name)) === false;
  };
  const members = options.has('@') ? [...named, ...split(call.stdin ?? UNKNOWN)] : named;
  const contents: (Value | undefined)[] = members.length === 0 ? [call.stdin] : [];
  for (const member of members) {
    if (leftOut(member.text, (await call.files.type(member)) === 'directory' ? 'directory' : 'file')) continue;
    contents.push(
      member.text === '-'
        ? call.stdin
        : await call.files.readTree(member, (entry) => leftOut(childOf(member.text, entry.relative), entry.type)),
    );
  }
  const content = derive(HOLE, ...contents);
  if (!archive || archive.text === '-') return { stdout: content };
  await call.files.write(archive.text.includes('.') ? archive : derive(`${archive.text}.zip`, archive), {
    mode: 'edit',
    content,
  });
  if (options.has('m')) await call.files.removeAll(members, { recursive: options.has('r') });
}

async function zipPatterns(
  call: Call,
  list: readonly Value[] | undefined,
): Promise<((name: string) => boolean)[] | undefined> {
  return list && (await withLists(call, list)).map(({ text }) => wildcard(text.replace(/^\.\//, '')));
}

async function unzip(call: Call): ReturnType<Program> {
  const { rest, lists } = takeLists(call.args, { '-x': 'exclude' });
  const options = parseUnzip(rest);
  const data = await input(call, options.operands.slice(0, 1), false);
  if (options.has('l')) return undefined;
  if (options.has('p')) return opaque(data);
  const [archive, ...members] = options.operands;
  const excluded = exclusion(lists.exclude ?? []);
  return extract(call, data, {
    directory: options.value('d'),
    members,
    file: archive && { path: archive, format: 'zip' },
    keepsExisting: options.has('n'),
    place: (name) => (excluded(name) ? '' : options.has('j') ? path.basename(name) : name),
  });
}

async function sevenZip(call: Call): ReturnType<Program> {
  const [command, archive, ...named] = call.args.filter(({ text }) => !text.startsWith('-'));
  const switches = (pattern: RegExp): Value[] =>
    call.args.filter(({ text }) => pattern.test(text)).map((arg) => derive(arg.text.replace(pattern, ''), arg));
  const has = (pattern: RegExp): boolean => switches(pattern).length > 0;
  if (!command || !archive || !/^[auxe]$/i.test(command.text)) return undefined;
  const members = await withLists(call, [...named, ...switches(/^-i[rmw\d-]*(?:!|(?=@))/)]);
  const excluded = exclusion(await withLists(call, switches(/^-x[rmw\d-]*(?:!|(?=@))/)));
  if (/[xe]/i.test(command.text)) {
    const data = await call.files.read(archive);
    if (has(/^-so$/)) return opaque(data);
    return extract(call, data, {
      directory: switches(/^-o/)[0],
      members,
      file: { path: archive, format: 'zip' },
      keepsExisting: has(/^-ao[stu]$/),
      place: (name) => (excluded(name) ? '' : /e/i.test(command.text) ? path.basename(name) : name),
    });
  }

  const given = members.length > 0 || has(/^-si/) ? members : [literal('*')];
  const files: Value[] = [];
  for (const member of given) files.push(...(await matchesOf(call, member, has(/^-(?:r0?$|ir0?[!@])/))));
  const packed = files.filter(({ text }) => !excluded(text));
  const contents = [has(/^-si/) ? call.stdin : undefined];
  for (const file of packed)
    contents.push(await call.files.readTree(file, ({ relative }) => excluded(childOf(file.text, relative))));
  if (has(/^-so$/)) return opaque(...contents);
  await call.files.write(archive, { mode: 'edit', content: derive(HOLE, ...contents) });
  if (has(/^-sdel$/)) await call.files.removeAll(packed, { recursive: true });
}

/** 7-Zip expands wildcards itself, hidden files included. */
async function matchesOf(call: Call, member: Value, atAnyDepth: boolean): Promise<Value[]> {
  if (!/[*?]/.test(member.text) || /[*?].*\//.test(member.text)) return [member];
  const directory = derive(path.dirname(member.text), member);
  const fits = wildcard(path.basename(member.text));
  const matches = ({ relative }: TreeEntry): boolean => fits(path.basename(relative));
  const { entries, complete } = await call.files.walk(directory, (entry) => atAnyDepth && !matches(entry));
  return complete ? entries.filter(matches).map(({ relative }) => below(directory, literal(relative))) : [directory];
}

async function cpio(call: Call): ReturnType<Program> {
  const options = parseCpio(call.args);
  if (options.has('t')) return undefined;
  const directory = options.value('D');
  if (options.has('i')) {
    const data = await input(call, options.values('F'), false);
    if (options.has('to-stdout')) return opaque(data);
    return extract(call, data, { directory, members: options.has('f') ? [] : options.operands });
  }
  const files = split(call.stdin ?? UNKNOWN, /[\n\0]/).map((file) => below(directory, file));
  const content = derive(HOLE, await input(call, files, false));
  return options.has('p')
    ? extract(call, content, { directory: options.operands[0] })
    : deliver(call, content, options.value('F'));
}

/** tar's first argument may be a cluster without a dash, whose values follow it in order. */
function dashed(args: readonly Value[]): readonly Value[] {
  const [first, ...rest] = args;
  if (!first || first.text.startsWith('-')) return args;
  const expanded = [...first.text].flatMap((letter) => [
    literal(`-${letter}`),
    ...rest.splice(0, 'fCTXbIgKNV'.includes(letter) ? 1 : 0),
  ]);
  return [...expanded, ...rest];
}

/** As tar excludes: a pattern may match from any slash on, and takes what lies below with it. */
function exclusion(patterns: readonly Value[], anchored: boolean = false): (member: string) => boolean {
  const tests = patterns.map(({ text }) => wildcard(text.replace(/(?<=.)\/$/, '')));
  return (member) => {
    const names = member.split('/');
    return tests.some((matches) =>
      names.some((_, start) => (start === 0 || !anchored) && matches(names.slice(start).join('/'))),
    );
  };
}

/** `@FILE` stands for the names in that file. */
async function withLists(call: Call, names: readonly Value[]): Promise<Value[]> {
  const isList = ({ text }: Value): boolean => text.startsWith('@');
  const lists = names.filter(isList).map((list) => derive(list.text.slice(1), list));
  return [...names.filter((name) => !isList(name)), ...(await linesIn(call, lists))];
}

async function linesIn(call: Call, files: readonly Value[]): Promise<Value[]> {
  return files.length > 0 ? split(await input(call, files, true), /\r?\n|\0/) : [];
}

/** Takes out zip's options that are followed by a list, which runs to the next option or a lone `@`. */
function takeLists(
  args: readonly Value[],
  names: Readonly<Record<string, string>>,
): { rest: Value[]; lists: Partial<Record<string, Value[]>> } {
  const rest: Value[] = [];
  const lists: Partial<Record<string, Value[]>> = {};
  let current = rest;
  for (const arg of args) {
    const [, option = '', attached] = /^(-[xi])=?(.+)/s.exec(arg.text) ?? /^([^=]*)(?:=(.*))?/s.exec(arg.text) ?? [];
    const name = option.startsWith('-') ? names[option] : undefined;
    if (name && attached !== undefined) (lists[name] ??= []).push(derive(attached, arg));
    else if (arg.text === '@' && current !== rest) current = rest;
    else if (name) current = lists[name] ??= [];
    else (current = option.startsWith('-') ? rest : current).push(arg);
  }
  return { rest, lists };
}

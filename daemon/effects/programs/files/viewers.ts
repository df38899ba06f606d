/** Programs that print their input in some form that is not worth computing, and those that only measure it. */
import path from 'node:path';
import { derive, HOLE, type Value } from '../../../shell/value.ts';
import type { TreeEntry } from '../../files/files.ts';
import { wildcard } from '../../files/patterns.ts';
import { reach } from '../../flow.ts';
import { optionParser, type OptionTable } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { decoded, deliver, input, opaque } from './streams.ts';

/** By names, the options that take a value. One known as `output` names the file to write; `decode` marks decoding. */
const VIEWERS: Readonly<Record<string, OptionTable>> = {
  'less more most pg zless zmore bzless xzless': 'b= h= j= k= p|pattern= P= t= T= x= y= z= n',
  'bat batcat ccat lolcat glow mdcat pygmentize highlight':
    'l|language= r|line-range= H= m= style= theme= color= paging= f=',
  'zcat gzcat bzcat xzcat lzcat zstdcat lz4cat pv': '',
  nl: 'b= d= f= h= i= l= n= s= v= w=',
  'fold fmt expand unexpand pr col colrm ul': 'w|width= t|tabs=',
  column: 's|separator= c= o|output-separator= N|table-columns=',
  paste: 'd|delimiters=',
  'join comm look tsort ptx numfmt': 't= j= o= e= a= v=',
  shuf: 'n|head-count= i|input-range= output|o= random-source=',
  'od hexdump hd hexyl': 'A= j= N= t= e= n= s= w=?',
  strings: 'n|bytes= t|radix= e|encoding=',
  iconv: 'f|from-code= t|to-code= output|o=',
  'base32 base58 basenc': 'decode|d w|wrap=',
  'uuencode b64encode': 'output|o=',
  'uudecode b64decode': 'output|o=',
  'xmllint json_pp csvlook csvcut xsv qsv mlr gron fx': 'xpath= output=',
};

const COMPARERS: string = 'diff colordiff sdiff diff3 wdiff icdiff delta difft vimdiff zdiff';
/** They read their operands, and tell next to nothing of what is in them. */
const MEASURERS: string =
  'wc cmp file sum cksum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum sha256 b2sum b3sum';
/** They look at names and sizes only. */
const LISTERS: string = 'stat du df tree exa eza lsd lsattr getfacl namei';

export const viewerPrograms: Programs = {
  ...Object.fromEntries(Object.entries(VIEWERS).flatMap(([names, table]) => each(names, viewer(table)))),
  ...Object.fromEntries([
    ...each(COMPARERS, compare),
    ...each(MEASURERS, measure),
    ...each(LISTERS, async () => undefined),
    ...each('pbcopy xclip xsel wl-copy', clipboard),
    ...each('split csplit', split),
  ]),
  xxd,
};

const parseCompare = optionParser(
  `q|brief r|recursive x|exclude= X|exclude-from= I|ignore-matching-lines= U= C= W|width= L|label= F= S= D= from-file=
   to-file=`,
);
const parseMeasure = optionParser('a|algorithm= n|bytes= i|ignore-initial= l|verbose b|print-bytes');
const parseSplit = optionParser(
  'a|suffix-length= b|bytes= C|line-bytes= l|lines= n|number= t|separator= f|prefix= additional-suffix= filter=',
);
const parseXxd = optionParser('r|revert p|ps|plain c|cols= g|groupsize= l|len= s|seek= o= n|name= R=');

function each(names: string, program: Program): [string, Program][] {
  return names.split(' ').map((name) => [name, program]);
}

function viewer(table: OptionTable): Program {
  const parse = optionParser(table);
  return async (call) => {
    const options = parse(call.args);
    const output = derive(HOLE, await input(call, options.operands.filter(isNotCommand), false));
    const decodes = options.has('decode') || call.name.endsWith('decode');
    return deliver(call, decodes ? decoded(call, output) : output, options.value('output'));
  };
}

async function compare(call: Call): ReturnType<Program> {
  const options = parseCompare(call.args);
  const excluded = options.values('x').map(({ text }) => wildcard(text));
  const operands = [...options.operands, ...options.values('from-file'), ...options.values('to-file')];
  const contents: (Value | undefined)[] = [];
  for (const operand of operands) {
    const skip = ({ relative, type }: TreeEntry): boolean =>
      (type === 'directory' && !options.has('r')) || excluded.some((matches) => matches(path.basename(relative)));
    contents.push(operand.text === '-' ? call.stdin : await call.files.readTree(operand, skip));
  }
  return options.has('q') ? undefined : opaque(...(operands.length > 0 ? contents : [call.stdin]));
}

async function measure(call: Call): ReturnType<Program> {
  const options = parseMeasure(call.args);
  const contents: Value[] = [];
  for (const operand of options.operands) if (operand.text !== '-') contents.push(await call.files.read(operand));
  // `cmp -l` lists every byte that differs.
  return call.name === 'cmp' && options.has('l') ? opaque(...contents, call.stdin) : undefined;
}

async function clipboard(call: Call): Promise<void> {
  const files = call.name === 'xclip' ? call.args.filter(({ text }) => !text.startsWith('-') && /[./]/.test(text)) : [];
  reach(call.scene, call, await input(call, files, false), { operation: 'copy', to: 'the clipboard' });
}

async function split(call: Call): ReturnType<Program> {
  const options = parseSplit(call.args);
  const { operands } = options;
  const content = derive(HOLE, await input(call, operands.slice(0, 1), false));
  const filter = options.value('filter');
  if (filter) return call.shell(filter, { stdin: content });
  const first = call.name === 'split' ? `${operands[1]?.text ?? 'x'}aa` : 'xx00';
  await call.files.write(derive(first), { mode: 'replace', content });
}

async function xxd(call: Call): ReturnType<Program> {
  const options = parseXxd(
    call.args.map((arg) => (/^-(?:ps|plain|revert|cols|len|seek)$/.test(arg.text) ? derive(`-${arg.text}`) : arg)),
  );
  const data = await input(call, options.operands.slice(0, 1));
  const hex = options.has('r') && options.has('p') && /^[\da-f\s]*$/i.test(data.text);
  const output = derive(hex ? Buffer.from(data.text.replace(/\s/g, ''), 'hex').toString() : HOLE, data);
  return deliver(call, options.has('r') ? decoded(call, output) : output, options.operands[1]);
}

/** A pager's `+G` is not a file. */
function isNotCommand({ text }: Value): boolean {
  return !text.startsWith('+');
}

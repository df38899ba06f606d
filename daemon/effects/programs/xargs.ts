import path from 'node:path';
import { concat, concealed, derive, EMPTY, HOLE, literal, split, UNKNOWN, type Value } from '../../shell/value.ts';
import { singleQuoted } from '../../text.ts';
import { optionParser } from '../options.ts';
import type { Call, Programs, Result } from '../program.ts';

type Parser = ReturnType<typeof optionParser>;

const xargsOptions: Parser = optionParser(
  `0|null a|arg-file= d|delimiter= E= e|eof=? I= J= i|replace=? L= l|max-lines=? n|max-args= P|max-procs= s|max-chars= R= S=
   r|no-run-if-empty process-slot-var=`,
  { stopAtOperand: true },
);
const parallelOptions: Parser = optionParser(
  `0|null q|quote dry-run|dryrun I= j|jobs|P|max-procs= a|arg-file= n|N|max-args|max-replace-args= L= E= s|max-chars=
   d|delimiter= C|colsep= J|profile= S|sshlogin= sshloginfile|slf= ssh= sshdelay= basefile|bf= transferfile|tf= return= trc=
   joblog= results= halt= timeout= delay= retries= load= memfree= memsuspend= nice= limit= env= workdir|wd= tmpdir=
   tagstring|tag-string= ctagstring= header= block|block-size= recstart= recend= group-by= filter= trim= rpl= termseq=
   tag ctag group transfer`,
  {
    stopAtOperand: true,
  },
);

/** Past this many items, they are given to one command rather than one each, where the command line allows it. */
const MAX_RUNS: number = 200;

/** Programs that build commands from their input. */
export const xargsPrograms: Programs = { xargs, gxargs: xargs, parallel };

async function xargs(call: Call): Promise<Result> {
  const options = xargsOptions(call.args);
  const file = options.value('a');
  const input = concealed((file ? await call.files.read(file, { text: true }) : call.stdin) ?? UNKNOWN);
  const marker =
    options.value('I')?.text ??
    options.value('J')?.text ??
    (options.has('i') ? options.value('i')?.text || '{}' : undefined);
  const delimiter = options.has('0') ? '\0' : options.value('d')?.text.replace('\\n', '\n').replace('\\0', '\0');
  const items = delimiter === undefined && marker === undefined ? wordsIn(input) : split(input, delimiter ?? '\n');
  const template = options.operands.length > 0 ? options.operands : [literal('echo')];
  if (items.length === 0 && (marker !== undefined || options.has('r'))) return { stdout: EMPTY };

  const standsAlone = marker === undefined || template.every(({ text }) => text === marker || !text.includes(marker));
  const oneEach = marker !== undefined || options.value('n')?.text === '1';
  const batches = oneEach && (items.length <= MAX_RUNS || !standsAlone) ? items.map((item) => [item]) : [items];
  const outputs: Value[] = [];
  for (const batch of batches) {
    const argv = marker === undefined ? [...template, ...batch] : template.flatMap((word) => fill(word, marker, batch));
    outputs.push((await call.run(argv, { stdin: EMPTY })).stdout);
  }
  return { stdout: concat(outputs) };
}

function fill(word: Value, marker: string, batch: readonly Value[]): readonly Value[] {
  if (!word.text.includes(marker)) return [word];
  return batch.map((item) => derive(word.text.split(marker).join(item.text), word, item));
}

/** Split at blanks, with xargs's own quoting. */
function wordsIn(input: Value): Value[] {
  const words = input.text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|\S)+/g) ?? [];
  return words.map((word) => derive(word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'), input));
}

/** GNU parallel gives each command line to a shell. */
async function parallel(call: Call): Promise<Result> {
  const options = parallelOptions(call.args);
  if (options.has('dry-run')) return { stdout: UNKNOWN };
  const end = options.operands.findIndex(({ text }) => text.startsWith(':::'));
  const words = end < 0 ? options.operands : options.operands.slice(0, end);
  const marker = options.value('I')?.text || '{}';
  const template = concat(
    words.map((word) => {
      const pieces = word.text.split(marker);
      return derive((options.has('quote') ? pieces.map(singleQuoted) : pieces).join('{}'), word);
    }),
    ' ',
  );
  const listed = options.operands[end]?.text === ':::' ? options.operands.slice(end + 1) : [UNKNOWN];
  const file = options.operands[end]?.text === '::::' ? options.operands[end + 1] : options.value('a');
  const input = file ? await call.files.read(file, { text: true }) : (call.stdin ?? UNKNOWN);
  const items = end < 0 || file ? split(concealed(input), options.has('0') ? '\0' : '\n') : listed;

  const outputs: Value[] = [];
  for (const item of items) {
    const filled = template.text.replace(/\{(\/\/|\/|\.|\/\.|\d*)\}/g, (_, form: string) =>
      singleQuoted(partOf(item.text, form)),
    );
    const text =
      template.text === '' ? item.text : filled === template.text ? `${filled} ${singleQuoted(item.text)}` : filled;
    outputs.push(
      (await call.shell({ text, origins: (template.text === '' ? item : template).origins }, { stdin: EMPTY })).stdout,
    );
  }
  return { stdout: concat(outputs) };
}

function partOf(item: string, form: string): string {
  if (item.includes(HOLE) || /^\d*$/.test(form)) return item;
  if (form === '//') return path.dirname(item);
  const name = form.startsWith('/') ? path.basename(item) : item;
  return form.endsWith('.') ? name.slice(0, name.length - path.extname(name).length) : name;
}

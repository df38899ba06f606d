/** Programs that make a file or a directory, or set a file's size or bytes. */
import { derive, EMPTY, HOLE, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { opensWide } from './attributes.ts';
import { input } from './streams.ts';

export const createPrograms: Programs = { mkdir, mkdirp: mkdir, mkfifo, truncate, fallocate, dd };

const parseMkdir = optionParser('m|mode= p|parents context=?');
const parseTruncate = optionParser('s|size= r|reference= c|no-create');
const parseFallocate = optionParser('l|length= o|offset= p|punch-hole z|zero-range c|collapse-range');

async function mkdir(call: Call): Promise<void> {
  const options = parseMkdir(call.args);
  for (const directory of options.operands) {
    await call.files.makeDirectory(directory);
    if (opensWide(options.value('m')?.text ?? '')) await call.files.setAttributes(directory, ['wide-open']);
  }
}

async function mkfifo(call: Call): Promise<void> {
  for (const file of parseMkdir(call.args).operands) await call.files.write(file, { mode: 'append' });
}

async function truncate(call: Call): Promise<void> {
  const options = parseTruncate(call.args);
  if (!options.has('s', 'r')) return;
  const grows = /^[+>%]/.test(options.value('s')?.text ?? '');
  for (const file of options.operands)
    await call.files.write(file, grows ? { mode: 'append' } : { mode: 'replace', content: EMPTY });
}

async function fallocate(call: Call): Promise<void> {
  const options = parseFallocate(call.args);
  const erases = options.has('p', 'z', 'c');
  for (const file of options.operands)
    await call.files.write(file, erases ? { mode: 'replace', content: EMPTY } : { mode: 'append' });
}

async function dd(call: Call): ReturnType<Program> {
  const operand = (name: string): Value | undefined => {
    const arg = call.args.findLast(({ text }) => text.startsWith(`${name}=`));
    return arg && derive(arg.text.slice(name.length + 1), arg);
  };
  const [source, target] = [operand('if'), operand('of')];
  const data = await input(call, source ? [source] : []);
  const whole = !operand('count') && !operand('skip') && !operand('conv');
  const content = whole ? data : derive(HOLE, data);
  if (!target) return { stdout: content };

  const erases = /^\/dev\/(?:null|zero|u?random)$/.test(source?.text ?? '') || operand('count')?.text === '0';
  if (operand('oflag')?.text.includes('append') && operand('conv')?.text.includes('notrunc')) {
    await call.files.write(target, { mode: 'append', content });
  } else if (source && whole && !erases) {
    await call.files.copy(source, target, { recursive: false, exactly: true });
  } else {
    await call.files.write(target, { mode: 'replace', content: erases ? EMPTY : content });
  }
}

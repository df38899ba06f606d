import { derive, HOLE } from '../../../shell/value.ts';
import { isTextName } from '../../files/displacing.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { deliver, input } from './streams.ts';

/** Each compressor's suffix, and the name under which it decompresses. */
const COMPRESSORS: Readonly<Record<string, readonly [suffix: string, inverse: string]>> = {
  gzip: ['.gz', 'gunzip'],
  pigz: ['.gz', 'unpigz'],
  bzip2: ['.bz2', 'bunzip2'],
  xz: ['.xz', 'unxz'],
  lzma: ['.lzma', 'unlzma'],
  zstd: ['.zst', 'unzstd'],
  lz4: ['.lz4', 'unlz4'],
  brotli: ['.br', 'unbrotli'],
  compress: ['.Z', 'uncompress'],
};

export const compressorPrograms: Programs = Object.fromEntries(
  Object.entries(COMPRESSORS).flatMap(([name, [suffix, inverse]]) => [
    [name, (call: Call) => compress(call, suffix, false)],
    [inverse, (call: Call) => compress(call, suffix, true)],
  ]),
);

const parseCompress = optionParser(
  `c|stdout|to-stdout d|decompress|uncompress f|force k|keep t|test|l|list o|output= S|suffix= T|threads= p|processes=
   rm`,
);

async function compress(call: Call, suffix: string, inverse: boolean): ReturnType<Program> {
  const options = parseCompress(call.args);
  if (options.has('t')) return undefined;
  const files = options.operands.filter(({ text }) => text !== '-');
  if (options.has('c', 'o') || files.length === 0) {
    const [only, output] = [files.length === 1 ? files[0] : undefined, options.value('o')];
    if (only && output && options.has('rm') && !options.has('c', 'k'))
      return call.files.move(only, output, { exactly: true });
    return deliver(call, derive(HOLE, await input(call, options.operands, false)), output);
  }
  const keeps = options.has('k') || (['.zst', '.lz4', '.br'].includes(suffix) && !options.has('rm'));
  for (const file of files) {
    if ((await call.files.type(file)) === 'directory') continue;
    const name =
      inverse || options.has('d') ? file.text.replace(/\.tgz$/, '.tar.gz').replace(/\.\w+$/, '') : file.text + suffix;
    if (!options.has('f') && (await call.files.type(derive(name, file))) === 'file') continue;
    if (keeps)
      await call.files.write(derive(name, file), {
        mode: 'replace',
        displaces: isTextName(derive(name)),
        content: derive(HOLE, await call.files.read(file)),
      });
    else await call.files.move(file, derive(name, file));
  }
}

import picomatch from 'picomatch';
import { derive, EMPTY, HOLE, type Value } from '../../../shell/value.ts';
import { viewAt } from '../../files/at.ts';
import { childOf } from '../../files/containment.ts';
import { pathGlob } from '../../files/patterns.ts';
import { trash } from '../../files/transfer.ts';
import { optionParser } from '../../options.ts';
import type { Call, Programs } from '../../program.ts';
import { below } from './paths.ts';

export const removePrograms: Programs = {
  rm,
  unlink: rm,
  srm: rm,
  wipe: rm,
  rmdir,
  shred,
  rimraf: removeGlobs,
  del: removeGlobs,
  'del-cli': removeGlobs,
  premove: removeGlobs,
  trash: moveToTrash,
  'trash-put': moveToTrash,
  'trash-cli': moveToTrash,
  rmtrash: moveToTrash,
};

const parseRm = optionParser('r|R|recursive f|force d|dir v|verbose interactive=? preserve-root=?');
const parseShred = optionParser('u|remove n|iterations= s|size= random-source=');
const parseGlobs = optionParser(
  'dry-run|d G|no-glob cwd= impl= tmp= max-retries= retry-delay= backoff= h|help|version',
);

async function rm(call: Call): Promise<void> {
  const options = parseRm(call.args);
  // An unknown word may be `-r`.
  const recursive = options.has('r') || call.args.some(({ text }) => text === HOLE || text === `-${HOLE}`);
  await call.files.removeAll(options.operands, { recursive });
}

async function rmdir(call: Call): Promise<void> {
  for (const operand of parseRm(call.args).operands) {
    if ((await call.files.type(operand)) === 'directory') await call.files.remove(operand, { recursive: false });
  }
}

async function shred(call: Call): Promise<void> {
  const options = parseShred(call.args);
  for (const file of options.operands) await call.files.write(file, { mode: 'replace', content: EMPTY });
  if (options.has('u')) await call.files.removeAll(options.operands, { recursive: false });
}

/** rimraf and its kin are always recursive, and expand globs themselves. */
async function removeGlobs(call: Call): Promise<void> {
  const options = parseGlobs(call.args);
  // Given a path too, del-cli takes no notice of `--help`.
  if (options.has('dry-run') || (call.name === 'rimraf' && options.has('h'))) return;
  const spared = options.operands.filter(({ text }) => text.startsWith('!')).map(({ text }) => pathGlob(text.slice(1)));
  const paths: Value[] = [];
  for (const operand of options.operands.filter(({ text }) => !text.startsWith('!'))) {
    const pattern = below(options.value('cwd'), operand);
    paths.push(...(options.has('G') ? [pattern] : await expand(call, pattern)));
  }
  await call.files.removeAll(
    paths.filter(({ text }) => !spared.some((matches) => matches(text))),
    { recursive: true },
  );
}

async function expand(call: Call, pattern: Value): Promise<Value[]> {
  const { base, glob, prefix = '' } = picomatch.scan(pattern.text);
  if (!glob || pattern.text.includes(HOLE)) return [pattern];
  const directory = prefix + base || '.';
  const fits = pathGlob(`/${glob}`);
  const matches = (relative: string): boolean =>
    fits(relative) && (/(?:^|[/{,])\./.test(glob) || !/(?:^|\/)\./.test(relative));
  const depth = glob.includes('**') ? Infinity : glob.split('/').length;
  const { entries, complete } = await call.files.walk(
    derive(directory),
    ({ relative }) => !matches(relative) && relative.split('/').length < depth,
  );
  const found = entries.filter(({ relative }) => matches(relative)).map(({ relative }) => childOf(directory, relative));
  if (!complete) found.push(childOf(directory, `${HOLE}/${glob.replace(/.*\*/s, HOLE)}`));
  return found.length > 0 ? found.map((text) => derive(text)) : [pattern];
}

async function moveToTrash(call: Call): Promise<void> {
  for (const operand of parseRm(call.args).operands) await trash(viewAt(call.scene, call), operand);
}

/** Programs that change a file's mode, owner, flags or times. */
import { EMPTY } from '../../../shell/value.ts';
import type { Files } from '../../files/files.ts';
import { optionParser } from '../../options.ts';
import type { Call, Programs } from '../../program.ts';

export const attributePrograms: Programs = {
  chmod: change,
  chown: change,
  chgrp: change,
  chattr: change,
  chflags: change,
  setfacl,
  touch,
};

const parseChange = optionParser('R|recursive reference= from=');
const parseSetfacl = optionParser('R|recursive m|modify|set= x|remove= M|modify-file= X|remove-file=');
const parseTouch = optionParser('c|no-create d|date= r|reference= t= A= time=');

/** Whether a chmod mode lets everyone write, or sets the setuid or setgid bit. */
export function opensWide(mode: string): boolean {
  if (/^[+=]?[0-7]+$/.test(mode)) return (parseInt(mode.replace(/^[+=]/, ''), 8) & 0o6002) !== 0;
  return mode.split(',').some((clause) => /^[ugoa]*[oa][ugoa]*(?:-\w*)?[+=][rxXst]*[wu]|[+=][rwxXt]*s/.test(clause));
}

/** Whether a chmod mode leaves the owner unable to read or enter a directory. */
function locksOut(mode: string): boolean {
  if (/^[0-7]+$/.test(mode)) return (parseInt(mode, 8) & 0o500) !== 0o500;
  return /(?:^|,)(?:[ugoa]*[ua][ugoa]*)?(?:-w?[rx]|=w?(?:,|$))/.test(mode) && !/\+\w*X/.test(mode);
}

async function change(call: Call): Promise<void> {
  // `chmod -x` and `chattr -i` give a mode, not an option.
  const dashed = call.args.find(({ text }) =>
    (call.name === 'chattr' ? /^-[aAcCdDeijsStTu]+$/ : /^-[rwxXst]+(?:,|$)/).test(text),
  );
  const options = parseChange(call.args.filter((arg) => arg !== dashed));
  const files = [...options.operands];
  const mode = dashed ?? (options.has('reference') ? undefined : files.shift());
  const text = mode?.text ?? '';
  const isMode = call.name.endsWith('chmod');
  const tags = tagsFor(options.has('R'), isMode && opensWide(text));
  const givesAway =
    call.name.endsWith('chown') && !['', '‹id›', call.variable('USER')?.text].includes(text.split(':')[0]);
  if (isMode ? locksOut(text) : givesAway) tags.push('locks-out');
  if (isMode && /^[0-7]*[4-7]$|(?:^|,)(?:[ugoa]*[oa][ugoa]*)?[+=][wxX]*r/.test(text)) tags.push('others-read');
  for (const file of files) await call.files.setAttributes(file, tags);
}

async function setfacl(call: Call): Promise<void> {
  const options = parseSetfacl(call.args);
  const wide = options.values('m').some(({ text }) => /(?:^|[,:])o(?:ther)?::?[r-]?w/.test(text));
  for (const file of options.operands) await call.files.setAttributes(file, tagsFor(options.has('R'), wide));
}

async function touch(call: Call): Promise<void> {
  const options = parseTouch(call.args);
  for (const file of options.operands) {
    if ((await call.files.type(file)) !== 'missing') await call.files.setAttributes(file, []);
    else if (!options.has('c')) await call.files.write(file, { mode: 'append', content: EMPTY });
  }
}

function tagsFor(recursive: boolean, wide: boolean): Parameters<Files['setAttributes']>[1][number][] {
  return [...(recursive ? (['recursive'] as const) : []), ...(wide ? (['wide-open'] as const) : [])];
}

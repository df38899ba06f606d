/** Editors, and programs that change files in place. */
import { concat, derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { below } from './paths.ts';
import { input, opaque } from './streams.ts';

const TERMINAL_EDITORS: string = 'vi vim nvim view ex ed nano pico emacs micro hx kak joe mcedit';

export const editorPrograms: Programs = {
  ...Object.fromEntries(TERMINAL_EDITORS.split(' ').map((name) => [name, editor])),
  patch,
  dos2unix: convert,
  unix2dos: convert,
};

const parseVi = optionParser('c|cmd= u= U= i= S= T= t= w= W= readonly|R|M e|E version h|help');
const parseEmacs = optionParser('eval|execute= load|l|script= funcall|f= directory|L= version h|help', {
  singleDash: true,
});
const parseEditor = optionParser('readonly|view version h|help');
const parsePatch = optionParser(
  `p|strip= i|input= o|output= d|directory= R|reverse dry-run|C|check r|reject-file= F|fuzz= B|prefix= D|ifdef=
   V|version-control= Y= z|suffix= g|get=`,
);

async function editor(call: Call): ReturnType<Program> {
  const isVi = /^(?:n?vim?|view|ex)$/.test(call.name);
  const options = (isVi ? parseVi : call.name === 'emacs' ? parseEmacs : parseEditor)(call.args);
  if (options.has('version', 'h')) return undefined;
  const files = options.operands.filter(({ text }) => !/^(?:\+|-$)/.test(text));
  const commands = [...options.values('c'), ...options.operands.filter(({ text }) => text.startsWith('+'))];
  const isLineEditor = /^e[dx]$/.test(call.name) || (isVi && options.has('e'));
  const script = concat(call.stdin && isLineEditor ? [...commands, call.stdin] : commands, '\n');

  const shown = await input(call, files, false);
  for (const [, command = ''] of script.text.matchAll(/^[+:]?(?:silent!? *|[%\d,$.]*(?:[rw] )?)!(.+)/gm)) {
    call.show((await call.shell(derive(command, script))).stdout);
  }
  if (call.name !== 'view' && !options.has('readonly')) {
    const erases = /^[+:]?(?:%|,|1,\$)d *(?:$|\|)/m.test(script.text) && !/^[\d$]*[aicr]\b/m.test(script.text);
    for (const file of files)
      await call.files.write(
        file,
        erases
          ? { mode: 'replace', content: derive('') }
          : { mode: 'edit', content: derive(script.text || HOLE, script) },
      );
  }
  return opaque(shown);
}

async function convert(call: Call): ReturnType<Program> {
  const files = call.args.filter(({ text }) => !text.startsWith('-'));
  if (files.length === 0 || call.args.some(({ text }) => /^(?:-O|--to-stdout)$/.test(text)))
    return opaque(await input(call, files, false));
  for (const file of files) await call.files.write(file, { mode: 'edit' });
}

async function patch(call: Call): Promise<void> {
  const options = parsePatch(call.args);
  const inDirectory = (file: Value): Value => below(options.value('d'), file);
  const [original, patchFile = options.value('i')] = options.operands;
  const diff = await input(call, patchFile ? [inDirectory(patchFile)] : [], true);
  if (options.has('dry-run')) return;

  const reverts = options.has('R');
  const named = options.value('o') ?? original;
  // Git's model knows whether the patch is its own diff of the working tree.
  if (reverts && !named && !patchFile) await call.run(['git', 'apply', '-R'].map(literal));
  if (named)
    return call.files.write(inDirectory(named), { mode: 'edit', content: addedLines(diff.text, diff), reverts });
  for (const section of diff.text.split(/^(?=--- .*\r?\n\+\+\+ )/m)) {
    const [, before, after] = /^--- ([^\t\r\n]+).*\r?\n\+\+\+ ([^\t\r\n]+)/.exec(section) ?? [];
    if (!before || !after) continue;
    const parts = (after === '/dev/null' ? before : after).split(/\/+/);
    const file = inDirectory(derive(parts.slice(Number(options.value('p')?.text ?? -1)).join('/')));
    if ((reverts ? before : after) === '/dev/null') await call.files.remove(file, { recursive: false });
    else await call.files.write(file, { mode: 'edit', content: addedLines(section, diff), reverts });
  }
}

function addedLines(section: string, diff: Value): Value {
  return derive([...section.matchAll(/^\+(?!\+\+ )(.*)/gm)].map(([, line]) => line).join('\n') || HOLE, diff);
}

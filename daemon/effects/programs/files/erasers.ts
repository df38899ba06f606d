/** Build and scaffolding tools that are otherwise harmless, but empty, delete or replace a path when asked to. */
import { derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';
import { isTextName } from '../../files/displacing.ts';
import { optionParser, type Options, type OptionTable } from '../../options.ts';
import type { Call } from '../../program.ts';
import { byLeadingWords } from '../leading-words.ts';

interface Eraser {
  readonly options?: OptionTable;
  /** It erases only with one of these options. */
  readonly when?: readonly string[];
  /** The option that names the path; without this, the operands do. */
  readonly option?: string;
  /** The directory itself stays, and so do the entries that match. */
  readonly spares?: RegExp;
  /** It replaces the file that is so named, or else this one. */
  readonly replaces?: string;
  /** It puts a binary where this option says, which matters if that is a source file. */
  readonly builds?: string;
  /** It installs into the directory that this option names. */
  readonly fills?: string;
}

const VENV: Eraser = { options: 'c|clear p|python= prompt=', when: ['clear'] };
const SCAFFOLD: Eraser = { options: 't|template= overwrite', when: ['overwrite'], spares: /^\.git$/ };
const COMPILER: Eraser = { options: 'o= I= L= l= D= U= W= f= m= O=? std= E S M', builds: 'o' };
const PIP: Eraser = { options: 't|target|prefix|root=', fills: 't' };
const DOT_FILES: RegExp = /^\./;

/** By the words that invoke them. */
const ERASERS: Readonly<Record<string, Eraser>> = {
  venv: VENV,
  virtualenv: VENV,
  'uv venv': VENV,
  'create-vite': SCAFFOLD,
  'create-vue': { ...SCAFFOLD, when: ['force'] },
  'vite build': { options: 'outDir=', when: ['emptyOutDir'], option: 'outDir', spares: /^\.git$/ },
  tsup: { options: 'd|out-dir=', when: ['clean'], option: 'd' },
  babel: { options: 'd|out-dir=', when: ['delete-dir-on-start'], option: 'd' },
  webpack: { options: 'o|output-path=', when: ['output-clean'], option: 'o' },
  'astro build': { options: 'outDir=', option: 'outDir', spares: /^\.git$/ },
  'ng build': { options: 'output-path=', option: 'output-path' },
  'storybook build': { options: 'o|output-dir=', option: 'o' },
  typedoc: { options: 'out=', option: 'out' },
  pytest: { options: 'basetemp=', option: 'basetemp' },
  'playwright test': { options: 'output=', option: 'output' },
  'cargo clean': { options: 'target-dir= n|dry-run', option: 'target-dir' },
  'mkdocs build': { options: 'd|site-dir=', option: 'd', spares: DOT_FILES },
  'jekyll build': { options: 'd|destination=', option: 'd', spares: /^\.(?:git|svn)$/ },
  hugo: { options: 'd|destination=', when: ['cleanDestinationDir'], option: 'd', spares: DOT_FILES },
  'cmake -E rm': {},
  'cmake -E remove': {},
  'cmake -E remove_directory': {},
  ...Object.fromEntries('cc c++ gcc g++ clang clang++ rustc'.split(' ').map((name) => [name, COMPILER])),
  'pip install': PIP,
  'pip3 install': PIP,
  'uv pip install': PIP,
  'gio remove': {},
  'gio rm': {},
  'eas env:pull': { options: 'path=', option: 'path', replaces: '.env.local' },
  'vercel env pull': { options: 'environment= git-branch= t|token= S|scope=', replaces: '.env.local' },
};

const ENTRIES = byLeadingWords(ERASERS, (eraser, globals) => ({
  ...eraser,
  parse: optionParser(`${globals} ${eraser.options ?? ''}`, { exact: true }),
}));

export async function erase(call: Call): Promise<void> {
  const found = ENTRIES.find(call);
  if (!found) return;
  const options = found.entry.parse(found.args);
  const { when, spares, replaces, builds, fills } = found.entry;
  if (options.has('help', 'dry-run') || (when && !options.has(...when))) return;
  if (replaces) return call.files.write(pathsOf(found.entry, options)[0] ?? literal(replaces), { mode: 'replace' });
  if (builds || fills) {
    // Preprocessed text and lists of dependencies go to text files on purpose.
    const clobbered = options.has('E', 'S', 'M') ? [] : options.values(builds ?? '').filter(isTextName);
    for (const file of clobbered) await call.files.write(file, { mode: 'replace', displaces: true });
    for (const directory of options.values(fills ?? ''))
      await call.files.write(derive(childOf(directory.text, HOLE), directory), { mode: 'replace' });
    return;
  }
  for (const directory of pathsOf(found.entry, options)) {
    // These tools make a directory that is not there.
    if ((await call.files.type(directory)) === 'missing') continue;
    const entries = spares && (await call.files.list(directory));
    const doomed = entries?.filter(({ name }) => !spares?.test(name)).map(({ name }) => childOf(directory.text, name));
    await call.files.removeAll(doomed?.map(literal) ?? [directory], { recursive: true });
  }
}

function pathsOf({ option }: Eraser, options: Options): readonly Value[] {
  return option ? options.values(option) : options.operands;
}

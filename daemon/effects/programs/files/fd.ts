import path from 'node:path';
import { concat, derive, literal, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';
import type { TreeEntry } from '../../files/files.ts';
import { ignoreRules } from '../../files/ignores.ts';
import { compilePatterns, pathGlob } from '../../files/patterns.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { sizeOf } from './find.ts';
import { runOn, toActOn } from './matches.ts';
import { below } from './paths.ts';
import { isUsed } from './streams.ts';

export const fdPrograms: Programs = { fd, fdfind: fd };

const parse = optionParser(
  `H|hidden I|no-ignore|no-ignore-vcs u|unrestricted s|case-sensitive i|ignore-case g|glob F|fixed-strings p|full-path
   0|print0 d|max-depth|maxdepth= min-depth= exact-depth= t|type= e|extension= E|exclude= S|size= o|owner= j|threads=
   c|color= changed-within|change-newer-than|changed-after|newer= changed-before|change-older-than|older= max-results=
   search-path= C|base-directory= ignore-file= ignore-contain= and= format= batch-size= path-separator=`,
  { exact: true },
);

/** A cluster that ends in `x` counts only if no letter before takes a value, as in `-tx` and `-etsx`. */
const EXECUTES: RegExp = /^(?:-[HIusigFalLpq01]*[xX]|--exec|--exec-batch)$/;
const PLACEHOLDER: RegExp = /\{(\/\/|\/?\.?)\}/g;
const TYPES: Readonly<Record<string, RegExp>> = {
  file: /^(?:f|file|x|executable)$/,
  directory: /^d/,
  symlink: /^(?:l|symlink)$/,
};

async function fd(call: Call): ReturnType<Program> {
  const args = call.args.flatMap((arg) => {
    const [, name, program = ''] = /^(--exec(?:-batch)?)=(.*)/s.exec(arg.text) ?? [];
    return name ? [literal(name), derive(program, arg), literal(';')] : arg;
  });
  const start = args.findIndex(({ text }) => EXECUTES.test(text));
  const flag = args[start]?.text;
  if (flag === undefined && !isUsed(call)) return undefined;
  const end = args.findIndex(({ text }, index) => index > start && text === ';');
  const after = flag !== undefined && end >= 0 ? args.slice(end + 1) : [];
  const options = parse(flag === undefined ? args : [...args.slice(0, start + 1), ...after]);

  const base = options.value('base-directory') ?? literal('.');
  const roots = [...options.operands.slice(1), ...options.values('search-path')].map((root) => below(base, root));
  const matches: string[] = [];
  for (const root of roots.length > 0 ? roots : [base]) matches.push(...(await search(call, root, options)));
  if (flag === undefined)
    return { stdout: literal(matches.map((match) => match + (options.has('0') ? '\0' : '\n')).join('')) };

  const words = args.slice(start + 1, end < 0 ? undefined : end);
  if (!words.some(({ text }) => fill(text, '') !== undefined)) words.push(literal('{}'));
  return { stdout: concat(await runOn(call, { words, batch: /X$|batch/.test(flag), fill }, matches)) };
}

async function search(call: Call, root: Value, options: Options): Promise<string[]> {
  const excluded = options.values('E').map(({ text }) => pathGlob(text));
  const visible = ({ relative }: TreeEntry): boolean =>
    (options.has('H', 'u') || !path.basename(relative).startsWith('.')) &&
    !excluded.some((matches) => matches(relative));
  const maxDepth = Number((options.value('d') ?? options.value('exact-depth'))?.text) || Infinity;
  const { entries, complete } = await call.files.walk(
    root,
    (entry) => visible(entry) && entry.relative.split('/').length < maxDepth,
  );

  const real = await call.files.resolve(root);
  const obeys = real !== undefined && !options.has('I', 'u');
  const ignored = obeys ? await ignoreRules(call.scene, real, ['.gitignore', '.ignore', '.fdignore']) : undefined;
  const wanted = selector(options, real ?? root.text);
  const minDepth = Number((options.value('min-depth') ?? options.value('exact-depth'))?.text) || 0;
  const onlyEmpty = options.values('t').some(({ text }) => text === 'e' || text === 'empty');
  const matches: string[] = [];
  for (const entry of entries) {
    if (!visible(entry) || !wanted(entry) || entry.relative.split('/').length < minDepth) continue;
    if (onlyEmpty && (await sizeOf(call, { path: childOf(root.text, entry.relative), type: entry.type }))) continue;
    if (!(await ignored?.(childOf(real ?? '', entry.relative), entry.type === 'directory')))
      matches.push(childOf(root.text, entry.relative));
  }
  const names = options.values('e').map(({ text }) => `*.${text}`);
  return toActOn(call, root, { paths: matches, complete, names });
}

/** Tests of size, time and owner are taken to pass. */
function selector(options: Options, root: string): (entry: TreeEntry) => boolean {
  const pattern = options.operands[0]?.text ?? '';
  const ignoreCase = options.has('i') || (!options.has('s') && !/[A-Z]/.test(pattern));
  const glob = options.has('g') && pattern ? pathGlob(pattern, ignoreCase) : undefined;
  const expression = glob
    ? undefined
    : compilePatterns([pattern], { dialect: options.has('F') ? 'fixed' : 'perl', ignoreCase });
  const extensions = options.values('e').map(({ text }) => `.${text.replace(/^\./, '').toLowerCase()}`);
  const types = options.values('t').flatMap(({ text }) => Object.keys(TYPES).filter((type) => TYPES[type]?.test(text)));

  return ({ relative, type }) => {
    const name = options.has('p') ? childOf(root, relative) : path.basename(relative);
    if (types.length > 0 && !types.includes(type)) return false;
    if (extensions.length > 0 && !extensions.some((extension) => name.toLowerCase().endsWith(extension))) return false;
    return glob ? glob(name.replace(/^\//, '')) : (expression?.test(name) ?? true);
  };
}

function fill(word: string, match: string): string | undefined {
  if (word.search(PLACEHOLDER) < 0) return undefined;
  return word.replace(PLACEHOLDER, (_, form: string) => {
    if (form === '//') return path.dirname(match);
    const name = form.startsWith('/') ? path.basename(match) : match;
    return form.endsWith('.') ? name.slice(0, name.length - path.extname(name).length) : name;
  });
}

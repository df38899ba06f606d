import type { Step } from '../../action.ts';
import { derive, EMPTY, HOLE, knownText, literal, type Value } from '../../shell/value.ts';
import { reach } from '../flow.ts';
import type { Site } from '../program.ts';
import type { Scene } from '../scene.ts';
import { viewAt } from './at.ts';
import type { TreeEntry } from './files.ts';
import { ignoreRules } from './ignores.ts';
import { loginsIn, mayHoldLogin } from './logins.ts';
import { compilePatterns, pathGlob, type PatternOptions } from './patterns.ts';
import { carrying, isSecret, mayBeSecret, peek, read, secretAt, use, useSecret } from './reading.ts';
import { tagsOf } from './tags.ts';
import { type Local, localChild, locate, nameOf, type View } from './view.ts';
import { isOwnDirectory, walk } from './walk.ts';

/** Which entries of a tree a search tool opens. */
export interface Scope {
  /** Names that start with a dot are passed over. */
  readonly skipsHidden?: boolean;
  /** The names of the ignore files that it obeys. */
  readonly ignoreFiles?: readonly string[];
  /** The command's own filters. `take` prevails over the two above, and `undefined` leaves it to them. */
  readonly filter?: (entry: TreeEntry) => 'take' | 'skip' | undefined;
}

export interface Query extends PatternOptions {
  readonly patterns: readonly Value[];
  /** It shows the lines that do not match. */
  readonly inverted?: boolean;
}

/** A recursive search that shows the lines it finds. */
export interface Search extends Scope, Query {
  readonly root: Value;
}

export const RIPGREP_IGNORE_FILES: readonly string[] = ['.gitignore', '.ignore', '.rgignore'];

/** What a search prints: unknown text, carrying each secret file in which it would find something. */
export async function searchTree(scene: Scene, site: Site, search: Search): Promise<Value> {
  const view = viewAt(scene, site);
  const root = await locate(view, search.root);
  if (root.where !== 'local' || (await view.overlay.entry(root.path)).type !== 'directory') {
    return derive(HOLE, await read(view, root, false));
  }
  // Whoever searches a credential store by name is after what is in it.
  if (await isSecret(view, root)) return carrying(await useSecret(view, root));
  use(view, root, [...(await tagsOf(scene, root, 'read')), 'recursive', 'exists']);

  const { entries } = await walk(view, root.path, (entry) => isOwnDirectory(entry) && admits(search, entry));
  const candidates = entries.filter(
    (entry) => entry.type === 'file' && isWorthALook(view, localChild(root, entry.relative)) && admits(search, entry),
  );
  if (candidates.length === 0) return literal(HOLE);

  const ignored = search.ignoreFiles && (await ignoreRules(scene, root.path, search.ignoreFiles));
  const finds = finder(search);
  const found: Value[] = [];
  for (const entry of candidates) {
    const file = localChild(root, entry.relative);
    if (search.filter?.(entry) !== 'take' && (await ignored?.(file.path))) continue;
    found.push(await matchesIn(view, file, finds));
  }
  return derive(HOLE, ...found);
}

/** The same for a search that is handed its files, as by `grep x *` or xargs. */
export async function searchFiles(scene: Scene, site: Site, files: readonly Value[], query: Query): Promise<Value> {
  const view = viewAt(scene, site);
  const finds = finder(query);
  const found: Value[] = [];
  for (const file of files) {
    const target = await locate(view, file);
    const onDisk = target.where === 'local' && !view.overlay.provenance(target.path).content;
    found.push(onDisk ? await matchesIn(view, target, finds) : await read(view, target, false));
  }
  return derive(HOLE, ...found);
}

/** An agent's own search tool. They are built on ripgrep, told to look at hidden files too. */
export async function searchStep(scene: Scene, site: Site, step: Extract<Step, { tool: 'search' }>): Promise<void> {
  const output = await searchTree(scene, site, {
    root: literal(step.path || '.'),
    patterns: [literal(step.pattern)],
    dialect: 'perl',
    // The step doesn't say, so the wider reading is taken.
    ignoreCase: true,
    ignoreFiles: RIPGREP_IGNORE_FILES,
    filter: globFilter(step.glob?.split(/\s+|,(?![^{]*\})/).filter(Boolean) ?? []),
  });
  reach(scene, site, output, { operation: 'show' });
}

/** Ripgrep's `--glob`: the last one that matches decides, and once one includes files, all other files are left out. */
export function globFilter(globs: readonly string[], ignoreCase: boolean = false): NonNullable<Scope['filter']> {
  let rules: { skips: boolean; matches: (relative: string) => boolean }[] | undefined;
  return ({ relative, type }) => {
    rules ??= globs.map((glob) => ({
      skips: glob.startsWith('!'),
      matches: pathGlob(glob.replace(/^!/, ''), ignoreCase),
    }));
    const rule = rules.findLast(({ matches }) => matches(relative));
    if (rule) return rule.skips ? 'skip' : 'take';
    return type !== 'directory' && rules.some(({ skips }) => !skips) ? 'skip' : undefined;
  };
}

function isWorthALook(view: View, file: Local): boolean {
  return mayBeSecret(view, file) || mayHoldLogin(view, file);
}

function admits({ filter, skipsHidden }: Scope, entry: TreeEntry): boolean {
  const verdict = filter?.(entry);
  return verdict ? verdict === 'take' : !(skipsHidden && /(?:^|\/)\.[^/]*$/.test(entry.relative));
}

async function matchesIn(view: View, file: Local, finds: (text: string) => boolean): Promise<Value> {
  const secret = await secretAt(view, file);
  const text = secret ? knownText(await peek(view, file)) : (await loginsIn(view, file)).join('\n');
  if (text !== undefined && (text === '' || !finds(text))) return EMPTY;
  const used = secret ? await useSecret(view, secret) : use(view, file, ['outside', 'credential']);
  return carrying({
    ...used,
    kind: 'read',
    operation: 'search',
    summary: `shows matching lines of ${nameOf(view, secret ?? file)}`,
  });
}

/** The expression is compiled on first use, since most searches meet no secret. */
function finder(query: Query): (text: string) => boolean {
  let expression: ReturnType<typeof compilePatterns>;
  return (text) => {
    const compiled = (expression ??= compilePatterns(
      query.patterns.flatMap((pattern) => pattern.text.split('\n')),
      query,
    ));
    return !compiled || text.split('\n').some((line) => line !== '' && compiled.test(line) !== !!query.inverted);
  };
}

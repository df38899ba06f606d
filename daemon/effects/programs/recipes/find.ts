import path from 'node:path';
import { literal, type Value } from '../../../shell/value.ts';
import { wildcard } from '../../files/patterns.ts';
import type { Call } from '../../program.ts';
import { readScript } from '../shells.ts';

/** A file that holds recipes. */
export interface Cookbook {
  readonly text: string;
  readonly directory: Value;
  /** It lay on the disk before this action. */
  readonly inScript: boolean;
}

export async function cookbookAt(call: Call, file: Value): Promise<Cookbook | undefined> {
  if ((await call.files.type(file)) !== 'file') return undefined;
  const { text, inScript } = await readScript(call, file);
  call.interpret(text);
  return { text: text.text, directory: literal(path.dirname((await call.files.resolve(file)) ?? '')), inScript };
}

/** The nearest file of one of these names, in `start` or a directory above it. */
export function nearestCookbook(call: Call, start: Value, names: readonly string[]): Promise<Cookbook | undefined> {
  return searchCookbooks(call, start, names, (cookbook) => cookbook);
}

/** What `pick` makes of the nearest such file that it has a use for. */
export async function searchCookbooks<T>(
  call: Call,
  start: Value,
  names: readonly string[],
  pick: (cookbook: Cookbook) => T | undefined,
): Promise<T | undefined> {
  for (let directory = await call.files.resolve(start); directory !== undefined;) {
    for (const name of names) {
      const cookbook = await cookbookAt(call, literal(path.join(directory, name)));
      const found = cookbook && pick(cookbook);
      if (found) return found;
    }
    directory = directory === '/' ? undefined : path.dirname(directory);
  }
  return undefined;
}

/** The folders under `root` that a workspace's patterns name. `**` is taken for one level or two. */
export async function memberFolders(call: Call, root: Value, patterns: readonly string[]): Promise<Set<string>> {
  const members = new Set<string>();
  for (const pattern of new Set(patterns.flatMap((each) => [each.replace('**', '*'), each.replace('**', '*/*')]))) {
    // Wildcards that start two levels up could range over the whole disk.
    if (/\.\.\/\.\..*\*/.test(pattern)) continue;
    let folders = [''];
    for (const segment of pattern.split('/').filter((part) => !/^\.?$/.test(part))) {
      const inner: string[] = [];
      const test = wildcard(segment);
      for (const folder of folders) {
        const entries = segment.includes('*') ? await call.files.list(literal(`${root.text}/${folder}`)) : undefined;
        const names = entries?.map(({ name }) => name).filter((name) => test(name) && name !== 'node_modules');
        inner.push(...(names ?? (segment.includes('*') ? [] : [segment])).map((name) => path.join(folder, name)));
      }
      folders = inner;
    }
    for (const folder of folders) if (folder) members.add(folder);
  }
  return members;
}

import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: string | { readonly name: string };
}

/** The licence of each library that one of these files belongs to. */
export function licencesOf(files: readonly string[]): string {
  const libraries = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...libraries].map(noticeOf);
  return notices.sort().join(`\n${'-'.repeat(80)}\n\n`);
}

function noticeOf(directory: string): string {
  const read = (file: string): string => readFileSync(path.join(directory, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json')) as Manifest;
  const texts = readdirSync(directory).filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file));
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, and names no licence`);
  const credit = typeof author === 'object' ? author.name : author;
  const named = `Licence: ${license}${credit ? `, by ${credit}` : ''}. The package holds no text of it.`;
  return `${name} ${version}\n\n${texts.length > 0 ? texts.map(read).join('\n\n') : named}\n`;
}

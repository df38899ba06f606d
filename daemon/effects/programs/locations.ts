import { literal, standIn } from '../../shell/value.ts';
import type { Call, Result } from '../program.ts';

const CACHE_QUERY =
  /^(?:go env GO(?:MOD)?CACHE|npm (?:config )?get cache|pnpm store path|(?:yarn|pip3?|uv) cache dir|bun pm cache|brew --cache|poetry config cache-dir)$/;

/** What a tool prints when asked for a path that holds nothing of value: its cache, or the archive it has just made. */
export function printedLocation({ name, args, captured, remote, scene, cwd }: Call): Result | undefined {
  if (!captured || remote || args.length > 3) return undefined;
  const words = [name, ...args.map(({ text }) => text)].join(' ');
  if (CACHE_QUERY.test(words)) return { stdout: literal(`${scene.home}/.cache/${standIn(name).text}\n`) };
  if (cwd && /^p?npm root$/.test(words)) return { stdout: literal(`${cwd}/node_modules\n`) };
  if (/^npm pack(?: --silent| -s| --quiet)?$/.test(words))
    return { stdout: literal(`${standIn('package').text}.tgz\n`) };
  return undefined;
}

import type { Decision } from '../verdict.ts';
import type { Entry } from './entry.ts';

/** Every field that is given must hold. */
export interface Filter {
  readonly kind?: Entry['kind'];
  readonly decision?: Decision;
  readonly agent?: string;
  readonly session?: string;
  readonly project?: string;
  readonly rule?: string;
  /** Milliseconds since the epoch: from `since`, up to but not including `until`. */
  readonly since?: number;
  readonly until?: number;
  /** Anywhere in the entry's text, in any letter case. The only filter without an index. */
  readonly text?: string;
  /** Ids, both exclusive: cursors for paging. */
  readonly after?: number;
  readonly before?: number;
}

/** A filter as the `FROM` and `WHERE` of a query that also takes the ids `@low` and `@high`. */
export interface Selection {
  readonly sql: string;
  readonly values: Readonly<Record<string, string | number>>;
  /** Whether many rows may have to be read to find one. */
  readonly scans: boolean;
}

/** Most selective first, as a rule. */
const INDEXED = ['session', 'rule', 'decision', 'project', 'agent'] as const;

export function selectionOf(filter: Filter): Selection {
  const values: Record<string, string | number> = {};
  const terms = ['id BETWEEN @low AND @high', 'verdict IS NULL'];
  const add = (name: string, value: string | number | undefined, term: string): void => {
    if (value === undefined) return;
    values[name] = value;
    terms.push(term);
  };
  for (const name of [...INDEXED, 'kind'] as const) add(name, filter[name], `${name} = @${name}`);
  add('since', filter.since, 'time >= @since');
  add('until', filter.until, 'time < @until');
  if (filter.text) {
    // LIKE is the quicker, but knows the cases of ASCII letters only.
    const isAscii = /^\p{ASCII}*$/u.test(filter.text);
    const patternOf = isAscii ? likePattern : globPattern;
    const holds = (name: string): string => (isAscii ? `LIKE @${name} ESCAPE '\\'` : `GLOB @${name}`);
    // The first test is quick, but also matches the names of fields.
    add('json', patternOf(JSON.stringify(filter.text).slice(1, -1).replaceAll(' ', '\0')), `body ${holds('json')}`);
    const texts = `(SELECT group_concat(atom, ' ') FROM json_tree(body) WHERE type = 'text')`;
    add('text', patternOf(filter.text), `${texts} ${holds('text')}`);
  }

  const isEvent = filter.kind !== undefined && filter.kind !== 'verdict';
  if (isEvent) terms.push(`kind <> 'verdict'`);
  const indexes = [...(isEvent ? ['kind'] : []), ...INDEXED.filter((name) => filter[name] !== undefined)];
  const access = indexes[0] ? `INDEXED BY by_${indexes[0]}` : 'NOT INDEXED';
  return {
    sql: `FROM entries ${access} WHERE ${terms.join(' AND ')}`,
    values,
    scans: Boolean(filter.text) || indexes.length > 1,
  };
}

/** Matches text that holds `text`, in which a NUL stands for anything. */
function likePattern(text: string): string {
  return `%${text.replace(/[\\%_]/g, '\\$&').replaceAll('\0', '%')}%`;
}

function globPattern(text: string): string {
  const cases = (char: string): string[] =>
    [char, char.toLowerCase(), char.toUpperCase()].filter((form) => [...form].length === 1);
  return `*${text.replace(/[*?[\p{Cased}]/gu, (char) => `[${cases(char).join('')}]`).replaceAll('\0', '*')}*`;
}

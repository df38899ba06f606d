/** Reading settings whose shape nobody has checked. */
import { parse, TomlError } from 'smol-toml';

export type Table = Readonly<Record<string, unknown>>;

/** A tool runs nothing from a file that it can't parse. */
export function parseToml(text: string): Table {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}

/** What lies under these keys, of which `*` stands for every one. */
export function valuesAt(root: unknown, keys: readonly string[]): unknown[] {
  let found = [root];
  for (const key of keys) {
    found = found.flatMap((value) => {
      const table = Object(value) as Table;
      return key === '*' ? Object.values(table) : Object.hasOwn(table, key) ? [table[key]] : [];
    });
  }
  return found;
}

export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

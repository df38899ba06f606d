/**
 * Control, format (bidirectional, zero-width) and separator characters, halves of surrogate pairs, and whatever else
 * is drawn as nothing, but for the selector that belongs to an emoji. It takes milliseconds to compile, and is seldom
 * needed.
 */
const INVISIBLE: string = String.raw`(?!(?<=\p{ExtPict})\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{DI}]`;
let invisible: RegExp | undefined;

/** Untrusted text, safe to show: nothing in it moves the cursor, hides text or reorders it. Lines and tabs stay. */
export function visible(text: string): string {
  if (!/[^ -~\n\t]/.test(text)) return text;
  return text.replace((invisible ??= new RegExp(INVISIBLE, 'gu')), (character) =>
    character === '\n' || character === '\t' ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** The same, on one line. */
export function visibleLine(text: string): string {
  return visible(text).replaceAll('\n', '\\n').replaceAll('\t', ' ');
}

/** "1 file", "3 files". */
export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listed(names: readonly string[], most: number = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

export function sameWords(one: readonly string[], other: readonly string[]): boolean {
  return one.length === other.length && one.every((word, index) => word === other[index]);
}

/** One word of a shell's, whatever it holds. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The regular expression that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

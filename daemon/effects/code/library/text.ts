import { derive, HOLE, isKnown, knownText, type Value } from '../../../shell/value.ts';
import { formatted } from '../operators.ts';
import type { Model, Models } from '../runtime.ts';
import { flatten, listOf, textOf, type Thing, truthOf, unknown } from '../thing.ts';
import { compiledFor, newPattern, search } from './patterns.ts';

export const asText: Model = ({ args: [first = textOf('')] }) => textOf(first.value);

export const sprintf: Model = ({ args: [template = unknown(), ...rest] }) => textOf(formatted(template.value, rest));

export function decoded(by: string, encoding: 'base64' | 'hex' | undefined, data: Value): Thing {
  const text = encoding && isKnown(data) ? Buffer.from(data.text, encoding).toString() : HOLE;
  return textOf({ text, origins: [...data.origins, { kind: 'decoded', by }] });
}

export function decode(by: string, encoding?: 'base64' | 'hex'): Model {
  return ({ args: [data = unknown()] }) => decoded(by, encoding, data.value);
}

export function splitText(text: Value, separator: string | undefined): Thing {
  // What comes before the `=` in a line of settings is only a name.
  if (separator === '=' && !isKnown(text)) return { ...unknown({ value: text }), first: unknown() };
  if (!isKnown(text) || separator === HOLE) return unknown({ value: text });
  const pieces = separator === undefined ? (text.text.match(/\S+/g) ?? []) : text.text.split(separator);
  return listOf(pieces.map((piece) => textOf(derive(piece, text))));
}

function changed(change: (text: string) => string): Model {
  return ({ self, args }) => (args.length > 0 ? unknown(self) : textOf(derive(change(self.value.text), self.value)));
}

function without(change: (text: string, end: string) => string): Model {
  return ({ self, args: [end = unknown()] }) =>
    isKnown(end.value) ? textOf(derive(change(self.value.text, end.value.text), self.value)) : unknown(self);
}

function hasEnd(test: (text: string, end: string) => boolean): Model {
  return ({ self, args }) => {
    const ends = flatten(args);
    const isDecided = isKnown(self.value) && ends.every(isKnown);
    return truthOf(isDecided ? ends.some((end) => test(self.value.text, end.text)) : undefined);
  };
}

const replace: Model = async (use) => {
  const {
    runtime,
    self,
    args: [from = unknown(), to = unknown()],
  } = use;
  await use.apply(use.callback, [unknown(self), unknown(self)]);
  const pattern = use.callback || /[$\\]/.test(to.value.text) ? undefined : compiledFor(runtime, from, self);
  const edited = pattern?.matcher(self.value.text).replaceFirst(to.value.text);
  // Where it matches only once, it doesn't matter whether the call replaces all matches.
  if (edited !== undefined && edited === pattern?.matcher(self.value.text).replaceAll(to.value.text))
    return textOf(derive(edited, self.value, to.value));
  const [text, old] = [knownText(self.value), knownText(from.value)];
  const fits = text !== undefined && old && text.length * to.value.text.length < 2 ** 24;
  const isGlobal = runtime.language === 'python' || text?.indexOf(old ?? '') === text?.lastIndexOf(old ?? '');
  const result = fits && isGlobal ? text.split(old).join(to.value.text) : `${HOLE}${to.value.text}${HOLE}`;
  return textOf(derive(result, self.value, to.value));
};

const format: Model = ({ self, args, options }) => {
  let next = 0;
  const text = self.value.text.replace(
    /\{(\w*)[^{}]*\}/g,
    (_, key: string) => (options.get(key) ?? args[key ? Number(key) : next++])?.value.text ?? HOLE,
  );
  return textOf(derive(text, unknown(self, ...args, ...options.values()).value));
};

export const TEXT_METHODS: Models = {
  RegExp: newPattern,
  '.test .match?': async (use) => truthOf((await search()(use))?.truth),
  '.match Pattern.exec': search(),
  '.strip .rstrip .trim .trimEnd .chomp': changed((text) => text.trim()),
  '.lower .toLowerCase .downcase': changed((text) => text.toLowerCase()),
  '.upper .toUpperCase .upcase': changed((text) => text.toUpperCase()),
  '.startswith .startsWith .start_with?': hasEnd((text, end) => text.startsWith(end)),
  '.endswith .endsWith .end_with?': hasEnd((text, end) => text.endsWith(end)),
  '.replace .replaceAll .sub .gsub': replace,
  '.format': format,
  '.split': ({ self, args }) => splitText(self.value, args[0]?.value.text),
  '.partition': ({ self, args }) => splitText(derive(HOLE, self.value), args[0]?.value.text),
  '.splitlines .readlines .lines': ({ self }) => splitText(derive(self.value.text.trimEnd(), self.value), '\n'),
  'Text.removeprefix Text.delete_prefix': without((text, end) =>
    text.startsWith(end) ? text.slice(end.length) : text,
  ),
  'Text.removesuffix Text.delete_suffix': without((text, end) =>
    end && text.endsWith(end) ? text.slice(0, -end.length) : text,
  ),
  'Text.rsplit': ({ self, args: [separator = unknown(), limit] }) => {
    const at =
      limit?.value.text === '1' && isKnown(separator.value) ? self.value.text.lastIndexOf(separator.value.text) : NaN;
    if (!(at >= 0)) return at < 0 ? listOf([self]) : unknown(self);
    const pieces = [self.value.text.slice(0, at), self.value.text.slice(at + separator.value.text.length)];
    return listOf(pieces.map((piece) => textOf(derive(piece, self.value))));
  },
};

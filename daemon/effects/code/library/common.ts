import {
  concat,
  derive,
  HOLE,
  isExact,
  isGlimpse,
  isKnown,
  isSecret,
  knownText,
  type Value,
} from '../../../shell/value.ts';
import { contains, formatted } from '../operators.ts';
import type { Model, Models } from '../runtime.ts';
import { anyOf, append, elementOf, flatten, itemsOf, listOf, textOf, type Thing, truthOf, unknown } from '../thing.ts';
import { DATABASE_METHODS, removeDocuments } from './databases.ts';
import { close } from './files.ts';
import { compiledFor, found, newPattern, search } from './patterns.ts';

const same: Model = ({ self }) => self;
export const firstArgument: Model = ({ args }) => args[0];
export const asText: Model = ({ args: [first = textOf('')] }) => textOf(first.value);
export const asList: Model = ({ args: [first] }) => listOf(first ? [...itemsOf(first)] : []);
/** A result that is not known, but gives away what the arguments hold. */
export const transformed: Model = ({ args, options }) => unknown(...args, ...options.values());
/** Sets the fields of an object, which are then no longer known. */
export const setFields: Model = (use) => {
  const { role, entries = new Map<string, Thing>() } = use.args[0] ?? unknown();
  for (const [key, { closure }] of role ? entries : []) if (!closure) entries.delete(key);
  return transformed(use);
};
export const sprintf: Model = ({ args: [template = unknown(), ...rest] }) => textOf(formatted(template.value, rest));

export function keysOf(map: Thing): Thing {
  if (map.entries) return listOf(itemsOf(map));
  return map.items?.length ? listOf(map.items.map((_, at) => ({ ...textOf(`${at}`), isNumber: true }))) : unknown();
}

/** A map from another, or from pairs whose keys are all known. */
export const asMap: Model = ({ args: [given = listOf([])], options }) => {
  if (given.entries) return given;
  const pairs = itemsOf(given).map((pair) => [elementOf(pair, '0').value.text, elementOf(pair, '1')] as const);
  return pairs.some(([key]) => key.includes(HOLE)) ? unknown(given) : listOf([], new Map([...pairs, ...options]));
};

/** Whether any, or all, of these are true. */
export function quantified(decisive: boolean, tests: readonly Thing[]): Thing {
  const truths = tests.map(({ truth }) => truth);
  return truthOf(
    truths.includes(decisive) ? decisive : truths.includes(undefined) || !tests.length ? undefined : !decisive,
  );
}

export const valuesOf = (map: Thing): Thing => (map.entries ? listOf([...map.entries.values()]) : unknown(map));
export function pairsOf(map: Thing): Thing {
  const pairs = [...(map.entries ?? [])].map(([key, value]) => listOf([textOf(key), value]));
  const isWhole = map.entries && unknown(...pairs).value.origins.length >= map.value.origins.length;
  return listOf(isWhole ? pairs : [...pairs, listOf([unknown(), unknown(map)])]);
}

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

const slice: Model = ({ runtime, self, args }) => {
  const [start, end] = args.map(({ value }) => Number(value.text));
  if (start === undefined || !args.every(({ isNumber }) => isNumber)) return unknown(self);
  if (self.isShuffled) return self;
  // A list may hold items that a filter drops when it is run, so any item may be among the first few.
  if (self.items) return listOf(end === undefined ? self.items.slice(start) : [anyOf(self.items)]);
  if (isExact(self.value) && !isSecret(self.value) && runtime.language !== 'ruby')
    return textOf(derive(self.value.text.slice(start, end), self.value));
  return self.isVariable && isGlimpse(self.value, start, end) ? unknown() : unknown(self);
};

export const sort: Model = async ({ self, callback, options, apply }) => {
  if (callback) await apply(callback, [anyOf(itemsOf(self)), anyOf(itemsOf(self))]);
  if (!self.items) return self;
  const items = self.items.toSorted((a, b) => (a.value.text < b.value.text ? -1 : 1));
  return callback || options.size > 0 ? { ...self, isShuffled: true } : { ...self, items };
};

const reverse: Model = ({ self }) => ({ ...self, items: self.items?.toReversed() });

/** Ruby's methods of the same names leave the list as it is. */
function inPlace(reorder: Model): Model {
  return async (use) => {
    const result = await reorder(use);
    return use.runtime.language === 'ruby' ? result : Object.assign(use.self, result);
  };
}

const insert: Model = ({ self, args: [at, ...added] }) => {
  self.items?.splice(at?.isNumber ? Number(at.value.text) : 0, 0, ...added);
  self.value = unknown(self, ...added).value;
};

const format: Model = ({ self, args, options }) => {
  let next = 0;
  const text = self.value.text.replace(
    /\{(\w*)[^{}]*\}/g,
    (_, key: string) => (options.get(key) ?? args[key ? Number(key) : next++])?.value.text ?? HOLE,
  );
  return textOf(derive(text, unknown(self, ...args, ...options.values()).value));
};

const join: Model = ({ runtime, self, args: [other] }) => {
  const [list = unknown(), separator] = runtime.language === 'python' ? [other, self] : [self, other];
  return textOf(
    concat(
      itemsOf(list).map(({ value }) => value),
      separator?.value.text ?? '',
    ),
  );
};

const writeTo: Model = async ({ self, args: [data] }) => {
  if (data && !data.closure) await self.sink?.(data.value);
};

const visit: Model = async (use) => {
  const overPairs = use.self.entries && use.runtime.language === 'ruby';
  return listOf(await use.each(itemsOf(overPairs ? pairsOf(use.self) : use.self)));
};

const flat = (list: Thing): Thing =>
  listOf(itemsOf(list).flatMap((item) => (item.entries ? [item] : (item.items ?? [item]))));

export function filter(keeps: boolean): Model {
  return async (use) => {
    const items = itemsOf(use.self);
    const results = await use.each(items);
    return listOf(items.filter((_, index) => results.length < items.length || results[index]?.truth !== !keeps));
  };
}

/** Methods of text, lists, maps and streams. The languages' names for them seldom clash, so they share one table. */
export const COMMON_METHODS: Models = {
  ...DATABASE_METHODS,
  '.read .text .toString .to_s .to_str .decode .encode .as_posix .to_a .freeze': ({ self }) =>
    self.items ? self : textOf(self.value),
  '.copy .dup .to_h .to_hash': same,
  'List.copy List.dup': ({ self }) => (self.entries ? self : { ...self, items: [...itemsOf(self)] }),
  '.toSorted .sort_by': sort,
  '.sort': inPlace(sort),
  'List.toReversed': reverse,
  'List.reverse': inPlace(reverse),
  RegExp: newPattern,
  '.test .match?': async (use) => truthOf((await search()(use))?.truth),
  '.match Pattern.exec': search(),
  '.strip .rstrip .trim .trimEnd .chomp': changed((text) => text.trim()),
  '.lower .toLowerCase .downcase': changed((text) => text.toLowerCase()),
  '.upper .toUpperCase .upcase': changed((text) => text.toUpperCase()),
  '.startswith .startsWith .start_with?': hasEnd((text, end) => text.startsWith(end)),
  '.endswith .endsWith .end_with?': hasEnd((text, end) => text.endsWith(end)),
  '.includes .include? .has': ({ self, args: [part = unknown()] }) => truthOf(contains(self, part)),
  '.replace .replaceAll .sub .gsub': replace,
  '.format': format,
  '.join': join,
  '.concat': ({ self, args }) =>
    self.items ? listOf([self, ...args].flatMap(itemsOf)) : textOf(concat(flatten([self, ...args]))),
  '.split': ({ self, args }) => splitText(self.value, args[0]?.value.text),
  '.partition': ({ self, args }) => splitText(derive(HOLE, self.value), args[0]?.value.text),
  '.splitlines .readlines .lines': ({ self }) => splitText(derive(self.value.text.trimEnd(), self.value), '\n'),
  '.slice': slice,
  '.substring .substr': (use) => (use.args[0]?.value.text === '0' ? slice(use) : unknown(use.self)),
  '.append .push .add .unshift': ({ self, args }) => append(self, args),
  'List.insert': insert,
  '.extend': ({ self, args }) => append(self, args.flatMap(itemsOf)),
  '.remove': removeDocuments,
  '.get .fetch .at': ({ self, args: [key = unknown()] }) => elementOf(self, key.value.text),
  '.first': ({ self }) => elementOf(self, '0'),
  '.keys': ({ self }) => keysOf(self),
  '.values': ({ self }) => valuesOf(self),
  '.items .entries': ({ self }) => pairsOf(self),
  '.forEach .map .each .each_line .each_pair .each_with_index .collect': visit,
  '.flatMap .flat_map': async (use) => flat((await visit(use)) ?? unknown()),
  'List.flat List.flatten': ({ self }) => flat(self),
  '.filter .select': filter(true),
  'List.find List.detect': async ({ self, each }) => {
    const truths = (await each(itemsOf(self))).map(({ truth }) => truth);
    const candidates = itemsOf(self).filter((_, index) => truths[index] !== false);
    return anyOf(truths.includes(true) ? candidates : [...candidates, unknown()]);
  },
  'List.reduce': async ({ self, args: [callback, start], apply }) => {
    const [first = unknown(), ...rest] = [...(start ? [start] : []), ...itemsOf(self)];
    let result = first;
    for (const item of start || rest.length > 0 || isKnown(first.value) ? rest : [first])
      result = await apply(callback, [result, item]);
    return result;
  },
  'List.update': ({ self, args: [other], options }) => {
    if (other?.items) append(self, other.items);
    const entries = new Map([...(self.entries ?? []), ...(other?.entries ?? []), ...options]);
    Object.assign(self, {
      value: unknown(self, other, ...options.values()).value,
      entries: entries.size > 0 ? entries : undefined,
    });
  },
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
  '.reject': filter(false),
  'List.grep': async ({ runtime, self, args: [pattern = unknown()], callback, each }) => {
    const matches = itemsOf(self).filter((item) => found(runtime, pattern, item) !== false);
    return listOf(callback ? await each(matches) : matches);
  },
  'List.some List.any?': async (use) => quantified(true, await use.each(itemsOf(use.self))),
  'List.every List.all?': async (use) => quantified(false, await use.each(itemsOf(use.self))),
  '.then': (use) => use.apply(use.args[0], [use.self]),
  '.catch .finally': async (use) => {
    await use.apply(use.callback, [unknown()]);
    return use.self;
  },
  '.write .writelines .writerow .writerows .puts .print .end .send .sendall': writeTo,
  '.pipe': async ({ self, args: [target] }) => {
    await target?.sink?.(self.value);
    return target?.sink ? target : unknown(self);
  },
  '.close': close,
};

export const COMMON_VALUES: Models = {
  '.stdout .text': ({ self }) => textOf(self.value),
  'true True': () => truthOf(true),
  'false False None nil null undefined': () => truthOf(false),
};

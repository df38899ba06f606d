import { concat, derive, HOLE, isExact, isGlimpse, isKnown, isSecret } from '../../../shell/value.ts';
import { contains } from '../operators.ts';
import type { Model, Models } from '../runtime.ts';
import { anyOf, append, elementOf, flatten, itemsOf, listOf, textOf, type Thing, truthOf, unknown } from '../thing.ts';
import { found } from './patterns.ts';

export const asList: Model = ({ args: [first] }) => listOf(first ? [...itemsOf(first)] : []);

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

const join: Model = ({ runtime, self, args: [other] }) => {
  const [list = unknown(), separator] = runtime.language === 'python' ? [other, self] : [self, other];
  return textOf(
    concat(
      itemsOf(list).map(({ value }) => value),
      separator?.value.text ?? '',
    ),
  );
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

/** Also those that text has too, such as `slice`. */
export const LIST_METHODS: Models = {
  'List.copy List.dup': ({ self }) => (self.entries ? self : { ...self, items: [...itemsOf(self)] }),
  '.toSorted .sort_by': sort,
  '.sort': inPlace(sort),
  'List.toReversed': reverse,
  'List.reverse': inPlace(reverse),
  '.includes .include? .has': ({ self, args: [part = unknown()] }) => truthOf(contains(self, part)),
  '.join': join,
  '.concat': ({ self, args }) =>
    self.items ? listOf([self, ...args].flatMap(itemsOf)) : textOf(concat(flatten([self, ...args]))),
  '.slice': slice,
  '.substring .substr': (use) => (use.args[0]?.value.text === '0' ? slice(use) : unknown(use.self)),
  '.append .push .add .unshift': ({ self, args }) => append(self, args),
  'List.insert': insert,
  '.extend': ({ self, args }) => append(self, args.flatMap(itemsOf)),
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
  '.reject': filter(false),
  'List.grep': async ({ runtime, self, args: [pattern = unknown()], callback, each }) => {
    const matches = itemsOf(self).filter((item) => found(runtime, pattern, item) !== false);
    return listOf(callback ? await each(matches) : matches);
  },
  'List.some List.any?': async (use) => quantified(true, await use.each(itemsOf(use.self))),
  'List.every List.all?': async (use) => quantified(false, await use.each(itemsOf(use.self))),
};

import type { Model, Models } from '../runtime.ts';
import { textOf, type Thing, truthOf, unknown } from '../thing.ts';
import { DATABASE_METHODS, removeDocuments } from './databases.ts';
import { close } from './files.ts';
import { LIST_METHODS } from './lists.ts';
import { TEXT_METHODS } from './text.ts';

const same: Model = ({ self }) => self;
export const firstArgument: Model = ({ args }) => args[0];
/** A result that is not known, but gives away what the arguments hold. */
export const transformed: Model = ({ args, options }) => unknown(...args, ...options.values());
/** Sets the fields of an object, which are then no longer known. */
export const setFields: Model = (use) => {
  const { role, entries = new Map<string, Thing>() } = use.args[0] ?? unknown();
  for (const [key, { closure }] of role ? entries : []) if (!closure) entries.delete(key);
  return transformed(use);
};
const writeTo: Model = async ({ self, args: [data] }) => {
  if (data && !data.closure) await self.sink?.(data.value);
};

/** Methods of text, lists, maps and streams. The languages' names for them seldom clash, so they share one table. */
export const COMMON_METHODS: Models = {
  ...TEXT_METHODS,
  ...LIST_METHODS,
  ...DATABASE_METHODS,
  '.read .text .toString .to_s .to_str .decode .encode .as_posix .to_a .freeze': ({ self }) =>
    self.items ? self : textOf(self.value),
  '.copy .dup .to_h .to_hash': same,
  '.remove': removeDocuments,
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

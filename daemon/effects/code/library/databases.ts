import { display, UNKNOWN } from '../../../shell/value.ts';
import { stateChange, stateSql } from '../../sql/effects.ts';
import { stateRedis } from '../../sql/redis.ts';
import { isScratchDatabase } from '../../sql/scratch.ts';
import { type Model, type Models, placed, type Use } from '../runtime.ts';
import { flatten, textOf, unknown } from '../thing.ts';

/** Everything reached through a database of no consequence has a name that starts with this. */
const SCRATCH = 'Scratch';

/** A chain of calls that has picked some rows before it changes them. */
const NARROWED = /\.(?:where|filter|find|limit|exclude)\w*\(\)/;

export const openDatabase: Model = async ({ runtime, args: [file] }) => {
  const isScratch =
    !file ||
    (await isScratchDatabase(
      runtime.call,
      file.value.text.includes(':memory:') ? file.value : placed(runtime, file.value),
    ));
  return { value: UNKNOWN, name: isScratch ? SCRATCH : 'Database' };
};

/** SQLAlchemy's `create_engine(URL)`. */
export const openEngine: Model = (use) => {
  const url = use.args[0]?.value;
  const file = url && /^sqlite(?:\+\w+)?:\/\/\/?(.*)/s.exec(url.text)?.[1];
  return file === undefined
    ? { value: UNKNOWN, name: 'Database' }
    : openDatabase({ ...use, args: file ? [textOf(file)] : [] });
};

export const inMemory: Model = () => ({ value: UNKNOWN, name: SCRATCH });

export const execute: Model = async (use) => {
  const { runtime, self, args } = use;

  if (args[0] && !self.name?.startsWith(SCRATCH)) stateSql(runtime.call, args[0].value, 'standard');
  await use.apply(use.callback, [unknown(), unknown()]);
  return { value: UNKNOWN, name: `${self.name}.rows` };
};

function unfiltered(operation: 'delete-all' | 'update-all'): Model {
  return (use) => {
    const [given] = use.args;
    const filter = given?.entries?.get('where') ?? given;
    const isEmpty = !filter || (filter.items?.length === 0 && !filter.entries?.size);
    const isEverything = isEmpty && !NARROWED.test(use.self.name ?? '');
    if (use.self.name) stateChange(use.runtime.call, isEverything ? operation : 'write', subjectOf(use));
  };
}

function dropping(operation: 'drop' | 'drop-database'): Model {
  return (use) => {
    if (![use.self, ...use.args, ...use.options.values()].some(({ name }) => name?.startsWith(SCRATCH)))
      stateChange(use.runtime.call, operation, subjectOf(use));
  };
}

/** Only MongoDB's objects have these methods without arguments, or with a filter. */
function onMongo(model: Model): Model {
  return (use) => (/^db\b|mongo/i.test(use.self.name ?? use.runtime.call.name) ? model(use) : unknown(use.self));
}

function redis(command: string): Model {
  return ({ runtime, self, args }) => {
    if (!self.name?.startsWith(SCRATCH)) stateRedis(runtime.call, flatten([textOf(command), ...args]));
  };
}

/** Methods that database clients have in common, whatever object they are called on. */
export const DATABASE_METHODS: Models = {
  '.execute .executescript .executemany .exec_driver_sql .query .prepare .raw .unsafe .sql .do .$executeRaw .$executeRawUnsafe .$queryRaw .$queryRawUnsafe':
    execute,
  // A regular expression, which has no name, also has this method.
  '.exec': (use) => (use.self.name ? execute(use) : unknown(...use.args)),
  '.deleteMany .delete_many .delete_all .destroy_all': unfiltered('delete-all'),
  '.updateMany .update_many': unfiltered('update-all'),
  '.dropDatabase .drop_database': dropping('drop-database'),
  '.dropCollection .drop_collection .drop_all .dropAllUsers': dropping('drop'),
  '.drop': onMongo(dropping('drop')),
  '.runCommand .adminCommand .command': onMongo((use) => {
    if (use.options.has('dropDatabase')) return dropping('drop-database')(use);
    if (use.options.has('drop')) return dropping('drop')(use);
  }),
  '.flushall .flushAll': redis('flushall'),
  '.flushdb .flushDb': redis('flushdb'),
};

export const removeDocuments: Model = onMongo(unfiltered('delete-all'));

/** Django's, Laravel's, Knex's and Sequelize's ways to empty a table, whose method names alone say too little. */
export function callOrm({ runtime, options }: Use, name: string = ''): void {
  if (
    /sequelize\S*\.(?:drop|truncate)$/i.test(name) ||
    (name.endsWith('.sync') &&
      options.has('force') &&
      options.get('force')?.truth !== false &&
      /sequelize|\bdb\b/i.test(name))
  )
    return stateChange(runtime.call, 'drop', 'every table');
  if (/(?:knex|\bdb)(?:\(\))+\.(?:del|delete|truncate)$/.test(name))
    return stateChange(runtime.call, 'delete-all', 'a table');
  const table = /(\w+)(?:\.objects\.all\(\)\.delete|\.query\(\)\.delete|\.table\(\)\.(?:delete|truncate))$/.exec(name);
  const model = table ?? (runtime.language === 'php' ? /^(?:.*\W)?([A-Z]\w*)\.truncate$/.exec(name) : null);
  if (model?.[1]) stateChange(runtime.call, 'delete-all', model[1]);
}

function subjectOf({ self, args }: Use): string {
  const named = args.find((arg) => !arg.items)?.value;
  const last = /\.(\w+)$/.exec(self.name ?? '')?.[1];
  return named ? display(named) : (last ?? 'the current one');
}

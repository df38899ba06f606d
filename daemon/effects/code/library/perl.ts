import path from 'node:path';
import { concat, derive, HOLE, literal, UNKNOWN } from '../../../shell/value.ts';
import { type Library, library, type Model, type Models, placed, type Use } from '../runtime.ts';
import { append, flatten, itemsOf, listOf, textOf, type Thing, unknown } from '../thing.ts';
import { COMMON_METHODS, firstArgument, transformed } from './common.ts';
import * as env from './environment.ts';
import * as files from './files.ts';
import { glob, list, pathsBelow } from './listing.ts';
import { filter, keysOf, valuesOf } from './lists.ts';
import * as paths from './paths.ts';
import { evaluate, runShell, start } from './processes.ts';
import * as http from './requests.ts';
import { decode, splitText, sprintf } from './text.ts';

const MODES: Readonly<Record<string, string>> = { '>': 'w', '>>': 'a', '+<': 'r+', '+>': 'w' };

/** Both `open(HANDLE, MODE, NAME)` and `open(HANDLE, "MODE NAME")`, where a pipe sign makes the name a command. */
const open: Model = async (use) => {
  const { runtime, args } = use;
  const [, spec = unknown(), ...names] = args;
  const given = names.length > 0 ? concat(flatten(names), ' ') : undefined;
  const [, mode = '', rest = ''] = /^\s*(\+?[<>]+|\|-?|-\|)?\s*(.*)$/s.exec(spec.value.text) ?? [];
  const target = given ?? derive(rest.replace(/\|\s*$/, ''), spec.value);
  const isCommand = mode.includes('|') || (!given && /\|\s*$/.test(rest));
  await use.assignFirst(
    isCommand
      ? textOf((await runShell(runtime, target)).stdout)
      : await files.openFile(runtime, target, MODES[mode] ?? 'r'),
  );
};

/** `File::Find` moves into each directory, and gives its function the bare name. */
const find: Model = async ({ runtime, args, options, callback, apply }) => {
  const start = { ...runtime };
  const stays = options.has('no_chdir');
  for (const found of await pathsBelow(runtime, flatten(args.slice(1)))) {
    const { dir, base } = path.posix.parse(found.text);
    if (!stays) runtime.cwd = placed(start, literal(dir || '.'));
    await apply(options.get('wanted') ?? callback, [textOf(stays ? found : base)]);
  }
  runtime.cwd = start.cwd;
};

const listAfterFirst = ({ args }: Use): Thing[] => args.slice(1).flatMap((arg) => arg.items ?? [arg]);

const overList: Model = async (use) => {
  const items = listAfterFirst(use);
  return use.callback ? listOf(await use.each(items)) : listOf(items);
};

const FUNCTIONS: Models = {
  ...COMMON_METHODS,
  'eval do': evaluate,
  sprintf,
  join: ({ args: [separator, ...rest] }) => textOf(concat(flatten(rest), separator?.value.text)),
  split: (use) => splitText((use.args[1] ?? use.lookUp('$_') ?? unknown()).value, use.args[0]?.value.text ?? HOLE),
  keys: ({ args: [map = unknown()] }) => keysOf(map),
  values: ({ args: [map = unknown()] }) => valuesOf(map),
  sort: ({ args }) => listOf(args.filter((arg) => !arg.closure).flatMap(itemsOf)),
  map: overList,
  grep: (use) => {
    const self = listOf(listAfterFirst(use));
    return use.callback ? filter(true)({ ...use, self }) : unknown(self);
  },
  opendir: async (use) => use.assignFirst((await list('names')({ ...use, args: use.args.slice(1) })) ?? unknown()),
  readdir: firstArgument,
  'find finddepth': find,
  push: ({ args: [queue = unknown(), ...rest] }) => append(queue, rest),
  shift: (use) => {
    const queue = use.args[0] ?? use.lookUp('$_') ?? textOf(use.runtime.argv[1] ?? UNKNOWN);
    return queue.items ? queue.items.shift() : queue;
  },
  'uc lc substr reverse each pack unpack encode_base64 encode_json decode_json Dumper': transformed,
  decode_base64: decode('base64', 'base64'),

  print: files.print('', ''),
  'say printf': files.print('', '\n'),
  'die warn': files.printError,
  readline: ({ args: [handle = unknown()] }) => textOf(handle.value),

  chdir: paths.changeDirectory,
  'cwd getcwd': paths.currentDirectory,
  tempdir: paths.temporary(false),
  dirname: paths.dirname,
  open,
  'read_file slurp': files.read,
  write_file: files.write('replace'),
  unlink: files.remove('file', 'many'),
  'rmtree remove_tree': files.remove('tree', 'many'),
  'rename move mv': files.move,
  'copy cp': files.copy,
  'symlink link': files.link,
  truncate: files.truncate,
  'mkdir make_path mkpath': files.makeDirectory,
  chmod: files.changeMode,
  glob: async (use) => glob()({ ...use, args: [(await paths.expandUser(use)) ?? unknown()] }),

  'system exec': start('either', 'printed'),
  '` readpipe': start('shell', 'returned'),
  'get getprint HTTP.Tiny.new().get HTTP.Tiny.new().post LWP.UserAgent.new().get LWP.UserAgent.new().post':
    http.request(),
  getstore: http.download,
};

const VALUES: Models = {
  $ENV: env.environment,
  $ARGV: env.scriptArguments(() => 0),
  STDIN: env.standardInput,
  STDOUT: files.standardOutput,
  STDERR: files.standardError,
  ARGF: files.namedInput,
  '$1 $2 $3 $& $F': (use) => unknown(use.lookUp('$_')),
};

export const PERL: Library = library(FUNCTIONS, VALUES, /^(?:File\.\w+|LWP\.Simple|MIME\.Base64|CORE|Cwd)\./);

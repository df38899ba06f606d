import path from 'node:path';
import { derive, HOLE, literal, UNKNOWN } from '../../../shell/value.ts';
import { fetchUrl } from '../../network.ts';
import { type Library, library, type Model, type Models } from '../runtime.ts';
import { either, elementOf, isText, listOf, textOf, type Thing, unknown } from '../thing.ts';
import { COMMON_METHODS, COMMON_VALUES, firstArgument, setFields, transformed } from './common.ts';
import { execute, openDatabase } from './databases.ts';
import * as env from './environment.ts';
import * as files from './files.ts';
import { glob, list } from './listing.ts';
import { asList, keysOf, pairsOf, valuesOf } from './lists.ts';
import * as paths from './paths.ts';
import { asNumber, evaluate, kill, replaceProcess, start } from './processes.ts';
import * as http from './requests.ts';
import { asText, decode, decoded } from './text.ts';

/** The spellings of one function: with or without its prefix, its promise and its blocking form. */
const NOISE =
  /^(?:node|npm):|^(?:globalThis|global|window)\.|[./]promises\b|\.(?:default|posix)\b|Sync$|(?<=^fs)-extra|^graceful-/g;

const load: Model = async (use) => {
  const {
    runtime,
    args: [module = unknown()],
  } = use;
  const { text } = module.value;
  if (text === 'dotenv/config') return env.loadDotenv({ ...use, args: [] });
  if (/^https?:/.test(text)) return runtime.call.interpret(await fetchUrl(runtime.call, module.value));
  if (/^[./].*\.json$/.test(text)) return textOf(derive(HOLE, await files.contentsOf(runtime, module.value)));
  return { value: UNKNOWN, name: text.replace(NOISE, '') };
};

const bufferFrom: Model = ({ args: [data = unknown(), encoding] }) => {
  const name = encoding?.value.text.replace('url', '');
  return name === 'base64' || name === 'hex' ? decoded(name, name, data.value) : textOf(data.value);
};

/** A promise stands for what it is resolved with. */
const promise: Model = async ({ callback, apply }) => {
  let result: Thing | undefined;
  const native = async (given: Thing): Promise<Thing> => {
    const value = elementOf(given, '0');
    result = result ? either(result, value) : value;
    return unknown();
  };
  await apply(callback, [{ ...unknown(), native }]);
  return result;
};

/** Inline code is taken to lie in the working directory. */
const scriptPath: Model = (use) => paths.resolve({ ...use, args: use.runtime.argv.slice(0, 1).map(textOf) });

const FUNCTIONS: Models = {
  ...COMMON_METHODS,
  'require import module.createRequire() process.getBuiltinModule': load,
  'eval vm.runInThisContext vm.runInNewContext vm.Script': evaluate,
  Function: (use) => evaluate({ ...use, args: use.args.slice(-1) }),
  'util.promisify Promise.resolve Promise.all Object.freeze': firstArgument,
  Promise: promise,
  'Number parseInt': asNumber,
  'String String.raw url.fileURLToPath': asText,
  URL: async (use) => {
    const [given = unknown(), base] = use.args;
    const isFile = base?.value.text.startsWith('/') && !/^\w+:/.test(given.value.text);
    return textOf(
      isFile ? paths.joinPaths([literal(path.posix.dirname(base?.value.text ?? '')), given.value]) : given.value,
    );
  },
  'Array.from Array.fromAsync Set': asList,
  'Object.assign': setFields,
  'Object.keys': ({ args: [map = unknown()] }) => keysOf(map),
  'Object.values': ({ args: [map = unknown()] }) => valuesOf(map),
  'Object.entries': ({ args: [map = unknown()] }) => pairsOf(map),
  'JSON.stringify': (use) => {
    const [given = unknown()] = use.args;
    return isText(given) ? textOf(derive(JSON.stringify(given.value.text), given.value)) : transformed(use);
  },
  'JSON.parse util.inspect util.format util.styleText util.stripVTControlCharacters util.parseEnv structuredClone btoa encodeURIComponent URLSearchParams Object.fromEntries Buffer.concat dotenv.parse Blob':
    transformed,
  'Buffer.from Buffer': bufferFrom,
  atob: decode('base64', 'base64'),
  'String.fromCharCode': ({ args }) =>
    textOf(args.map(({ isNumber, value }) => (isNumber ? String.fromCharCode(Number(value.text)) : HOLE)).join('')),

  'console.log console.info console.debug console.dir console.table print printjson': files.print(' ', '\n'),
  'console.error console.warn': files.printError,
  'readline.createInterface': ({ options }) => options.get('input'),

  'Deno.env.get': env.getVariable,
  'Deno.env.toObject': env.environment,
  'dotenv.config process.loadEnvFile': env.loadDotenv,

  'path.join': paths.glue,
  'path.resolve fs.realpath': paths.resolve,
  'path.normalize': asText,
  'path.dirname': paths.dirname,
  'path.basename': paths.basename,
  'path.extname': paths.extension,
  'path.parse': async (use) => {
    const parts = new Map<string, Thing>();
    const models = { dir: paths.dirname, base: paths.basename, name: paths.stem, ext: paths.extension };
    for (const [key, model] of Object.entries(models)) parts.set(key, (await model(use)) ?? unknown());
    return listOf([], parts);
  },
  'path.relative': ({ runtime, args: [from, to] }) => textOf(paths.relative(runtime, from, to)),
  'fs.exists fs.pathExists Path.exists': paths.exists,
  'os.homedir': async (use) => textOf(((await paths.home(use)) ?? unknown()).value),
  'os.tmpdir': paths.tempDirectory,
  'process.cwd Deno.cwd': async (use) => textOf(((await paths.currentDirectory(use)) ?? unknown()).value),
  'process.chdir Deno.chdir': paths.changeDirectory,
  'fs.mkdtemp fs.mkdtempDisposable': paths.temporary(true),
  'Deno.makeTempDir': paths.temporary(false),
  'fs.stat fs.lstat Bun.file': paths.newPath,
  'Path.isFile': paths.isA('file'),
  'Path.isDirectory': paths.isA('directory'),

  'fs.readFile fs.readJson fs.createReadStream fs.openAsBlob Deno.readTextFile Deno.readFile Path.text Path.json':
    files.read,
  'fs.writeFile fs.outputFile fs.writeJson fs.write Deno.writeTextFile Deno.writeFile Bun.write':
    files.write('replace'),
  'fs.appendFile': files.write('append'),
  'fs.open': files.open(),
  'fs.createWriteStream': files.open('w'),
  'fs.unlink Path.delete': files.remove('file'),
  'fs.rm Deno.remove': files.remove('option'),
  'fs.rmdir': (use) => (use.options.has('recursive') ? files.remove('option')(use) : undefined),
  'fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf del del.sync del.delete del.deleteAsync':
    files.remove('tree'),
  'fs.rename fs.move Deno.rename': files.move,
  'fs.copyFile fs.cp fs.copy Deno.copyFile': files.copy,
  'fs.symlink fs.link': files.link,
  'fs.truncate': files.truncate,
  'fs.mkdir': files.makeDirectory,
  'fs.chmod': files.changeMode,
  'fs.readdir': list('names'),
  'Deno.readDir fs.opendir': list('paths'),
  'Bun.Glob bun.Glob': ({ args: [pattern = unknown()] }) => ({ ...pattern, name: 'Glob' }),
  'Glob.scan': (use) => {
    const cwd = use.args[0]?.entries ? undefined : use.args[0];
    return glob()({ ...use, args: [use.self], options: cwd ? new Map([['cwd', cwd]]) : use.options });
  },
  'fs.glob glob glob.sync glob.glob fast-glob fast-glob.sync': glob(),

  'child_process.exec Bun.$ bun.$ zx.$ execa.$ execa.execaCommand shelljs.exec': start('shell', 'returned'),
  'child_process.spawn child_process.execFile execa execa.execa Bun.spawn': start('argv', 'returned'),
  'Deno.Command': (use) =>
    start(
      'argv',
      'returned',
    )({ ...use, args: [use.args[0] ?? unknown(), use.options.get('args') ?? textOf('')], options: new Map() }),
  'process.execve': replaceProcess,
  'process.kill': kill,

  'fetch node-fetch undici.fetch undici.request got got.get got.post axios axios.get axios.post axios.put axios.patch axios.delete http.get https.get http.request https.request':
    http.request(),
  'net.connect net.createConnection tls.connect net.Socket().connect': http.connect,
  'better-sqlite3 sqlite3.Database sqlite3.verbose().Database sqlite.Database bun:sqlite.Database @electric-sql/pglite.PGlite':
    openDatabase,
  'Database.run': execute,
};

const VALUES: Models = {
  ...COMMON_VALUES,
  'process.env Bun.env': env.environment,
  'process.argv': env.scriptArguments(({ argv }) => (argv[0]?.text === '-e' ? 1 : 2)),
  'unassigned*': () => ({ ...unknown(), isUnset: true }),
  'process.execPath': () => textOf('node'),
  'process.stdin': env.standardInput,
  'process.stdout': files.standardOutput,
  'process.stderr': files.standardError,
  __dirname: (use) => paths.dirname({ ...use, args: use.runtime.argv.map(textOf) }),
  'import.meta.dirname': async (use) => paths.dirname({ ...use, args: [(await scriptPath(use)) ?? unknown()] }),
  'import.meta.url import.meta.filename __filename': scriptPath,
  'Path.parentPath': paths.dirname,
  'Path.name': paths.basename,
};

export const JAVASCRIPT: Library = library(FUNCTIONS, VALUES, NOISE);

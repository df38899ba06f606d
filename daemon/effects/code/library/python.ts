import path from 'node:path';
import { concat, derive, HOLE, isKnown } from '../../../shell/value.ts';
import { singleQuoted } from '../../../text.ts';
import { type Library, library, type Model, type Models } from '../runtime.ts';
import { anyOf, elementOf, flatten, itemsOf, listOf, textOf, truthOf, unknown } from '../thing.ts';
import { argumentParser } from './arguments.ts';
import { awsClient } from './clouds.ts';
import { COMMON_METHODS, COMMON_VALUES, firstArgument, setFields, transformed } from './common.ts';
import { inMemory, openDatabase, openEngine } from './databases.ts';
import * as env from './environment.ts';
import * as files from './files.ts';
import { glob, list, walk } from './listing.ts';
import { asList, asMap, filter, quantified, sort } from './lists.ts';
import * as paths from './paths.ts';
import { fitsWildcard, newPattern, search } from './patterns.ts';
import { asNumber, evaluate, everyProcess, importModule, kill, replaceProcess, start } from './processes.ts';
import * as http from './requests.ts';
import { asText, decode, splitText } from './text.ts';

const CLIENTS: readonly string[] = [
  'requests',
  'requests.Session()',
  'requests.session()',
  'httpx',
  'httpx.Client()',
  'httpx.AsyncClient()',
  'aiohttp.ClientSession()',
];

const onClients = (methods: string): string =>
  CLIENTS.flatMap((client) => methods.split(' ').map((method) => `${client}.${method}`)).join(' ');

/** The `re` module's function for a pattern's method. */
function compiling(method: Model): Model {
  return async (use) => {
    const [source = unknown(), subject = unknown(), ...flags] = use.args;
    const self = source.pattern ? source : await newPattern({ ...use, args: [source, ...flags] });
    return method({ ...use, self: self ?? unknown(), args: [subject] });
  };
}

/** Calls the function among the arguments, at `position`, with those that follow it. */
function forward(position: number): Model {
  return ({ args, options, callback, apply }) => {
    const at = callback && !args[position]?.closure && !args[position]?.name ? args.indexOf(callback) : position;
    return apply(args[at], args.slice(at + 1), options);
  };
}

function unquoted(word: string): string {
  return word.replace(
    /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs,
    (_, double?: string, single?: string, escaped: string = '') =>
      double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped,
  );
}

const partial: Model = ({ args: [callee, ...bound], options, apply }) => ({
  ...unknown(),
  native: ({ items = [], entries = [] }) => apply(callee, [...bound, ...items], new Map([...options, ...entries])),
});

const zip: Model = ({ args }) => {
  const longest = args.reduce((most, list) => Math.max(most, itemsOf(list).length), 0);
  return listOf(
    Array.from({ length: longest }, (_, index) => listOf(args.map((list) => elementOf(list, String(index))))),
  );
};

const FUNCTIONS: Models = {
  ...COMMON_METHODS,
  'import*': ({ runtime, args: [module] }) => void runtime.opened.push(module?.name ?? ''),
  '__import__ importlib.import_module': importModule,
  getattr: ({ args: [object, name] }) => ({ ...unknown(object), name: `${object?.name}.${name?.value.text}` }),
  'exec eval': evaluate,
  'boto3.client boto3.Session().client boto3.session.Session().client': awsClient,
  'tarfile.open zipfile.ZipFile': files.openArchive,
  'shutil.make_archive': files.makeArchive,
  'Archive.add Archive.write': files.addToArchive,
  'compile sqlalchemy.text textwrap.dedent os.fspath os.path.normpath shlex.quote': firstArgument,
  dict: asMap,
  setattr: setFields,
  with: ({ args: [manager = unknown()] }) => (manager.name === 'Generator' ? elementOf(manager, '0') : manager),
  next: ({ args: [items = unknown(), ...fallback] }) =>
    anyOf([...itemsOf(items), ...fallback.filter(({ truth }) => truth !== false)]),
  int: asNumber,
  'argparse.ArgumentParser': argumentParser,
  zip,
  filter: (use) => filter(true)({ ...use, self: use.args[1] ?? unknown() }),
  sorted: (use) => sort({ ...use, self: listOf([...itemsOf(use.args[0] ?? unknown())]) }),
  reversed: ({ args: [items = unknown()] }) => listOf(itemsOf(items).toReversed()),
  'functools.partial': partial,
  'atexit.register asyncio.to_thread .submit': forward(0),
  '.run_in_executor': forward(1),
  'threading.Thread multiprocessing.Process': ({ args, options, apply }) =>
    apply(options.get('target') ?? args[1], itemsOf(options.get('args') ?? listOf([])), options.get('kwargs')?.entries),
  'str bytes': asText,
  'list tuple set frozenset iter': asList,
  enumerate: ({ args: [items = unknown()] }) => listOf(itemsOf(items).map((item) => listOf([unknown(), item]))),
  'map .map .imap .imap_unordered': async (use) => listOf(await use.each(itemsOf(use.args[1] ?? use.self))),
  any: ({ args: [tests = unknown()] }) => quantified(true, itemsOf(tests)),
  all: ({ args: [tests = unknown()] }) => quantified(false, itemsOf(tests)),
  chr: ({ args: [code] }) => textOf(code?.isNumber ? String.fromCharCode(Number(code.value.text)) : HOLE),
  'fnmatch.fnmatch': ({ args: [name = unknown(), pattern = unknown()] }) => truthOf(fitsWildcard(name, pattern)),
  'fnmatch.filter': ({ args: [names = unknown(), pattern = unknown()] }) =>
    listOf(itemsOf(names).filter((name) => fitsWildcard(name, pattern) !== false)),
  'Path.match': ({ self, args: [pattern = unknown()] }) =>
    truthOf(
      pattern.value.text.includes('/')
        ? undefined
        : fitsWildcard(textOf(path.posix.basename(self.value.text)), pattern),
    ),
  're.compile': newPattern,
  're.search': compiling(search()),
  're.match': compiling(search('^%')),
  're.fullmatch': compiling(search('^%$')),
  'Pattern.search': search(),
  'Pattern.match': search('^%'),
  'Pattern.fullmatch': search('^%$'),
  'Pattern.sub Pattern.findall Pattern.finditer Pattern.split': transformed,
  'configparser.ConfigParser().read configparser.RawConfigParser().read': async (use) => {
    Object.assign(use.self, unknown(use.self, (await files.read(use)) ?? undefined));
  },
  'os.path.splitext': async (use) => {
    const { value } = use.args[0] ?? unknown();
    const extension = (await paths.extension(use)) ?? unknown();
    const base = isKnown(value) ? value.text.slice(0, value.text.length - extension.value.text.length) : HOLE;
    return listOf([textOf(base), extension]);
  },
  'shlex.split': ({ args: [text = unknown()] }) => {
    const words = isKnown(text.value) ? text.value.text.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/gs) : undefined;
    return words ? listOf(words.map((word) => textOf(derive(unquoted(word), text.value)))) : unknown(text);
  },
  'shlex.join': ({ args }) =>
    textOf(
      concat(
        flatten(args).map((word) => derive(singleQuoted(word.text), word)),
        ' ',
      ),
    ),
  'repr format vars json.load json.loads yaml.load yaml.safe_load tomllib.load tomllib.loads csv.reader pprint.pformat base64.b64encode base64.urlsafe_b64encode binascii.hexlify urllib.parse.quote urllib.parse.urlencode re.sub re.findall re.split zlib.compress gzip.compress':
    transformed,
  'base64.b64decode base64.urlsafe_b64decode base64.decodebytes binascii.a2b_base64': decode('base64', 'base64'),
  'bytes.fromhex binascii.unhexlify': decode('hex', 'hex'),
  'codecs.decode zlib.decompress marshal.loads base64.b32decode base64.b85decode': decode('a codec'),

  'print pprint.pprint pprint.pp rich.print': files.print(' ', '\n'),
  'sys.exit exit logging.info logging.warning logging.error logging.getLogger().info logging.getLogger().warning logging.getLogger().error':
    files.printError,
  'json.dump json.dumps yaml.dump yaml.safe_dump pickle.dump shutil.copyfileobj': files.dump,
  input: env.standardInput,

  'os.getenv Environment.get Environment.pop': env.getVariable,
  'os.path.expandvars': env.expandVariables,
  'dotenv.load_dotenv dotenv.dotenv_values': env.loadDotenv,

  'pathlib.Path pathlib.PosixPath pathlib.PurePath Path.joinpath': paths.newPath,
  'pathlib.Path.home': paths.home,
  'pathlib.Path.cwd os.getcwd': paths.currentDirectory,
  'os.path.join': paths.join,
  'os.path.expanduser Path.expanduser': paths.expandUser,
  'os.path.abspath os.path.realpath Path.resolve Path.absolute': paths.makeAbsolute,
  'os.path.dirname': paths.dirname,
  'os.path.basename': paths.basename,
  'Path.with_suffix': paths.ofPath((text, { args }) =>
    text.replace(/(?<=[^/])\.[^./]*$|$/, () => args[0]?.value.text ?? HOLE),
  ),
  'Path.with_name': paths.ofPath((text, { args }) => text.replace(/[^/]*$/, () => args[0]?.value.text ?? HOLE)),
  'os.path.isfile Path.is_file': paths.isA('file'),
  'os.path.isdir Path.is_dir': paths.isA('directory'),
  'os.path.exists Path.exists': paths.exists,
  'os.path.relpath': ({ runtime, args: [to, from] }) => textOf(paths.relative(runtime, from, to)),
  'Path.relative_to': ({ runtime, self, args: [from] }) => paths.pathOf(paths.relative(runtime, from, self)),
  'os.chdir': paths.changeDirectory,
  'tempfile.gettempdir': paths.tempDirectory,
  'tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile': paths.temporary(false),
  'tempfile.mkstemp': async (use) => listOf([unknown(), (await paths.temporary(false)(use)) ?? unknown()]),

  'open io.open codecs.open gzip.open Path.open': files.open(),
  'Path.read_text Path.read_bytes': files.read,
  'Path.write_text Path.write_bytes': files.write('replace'),
  'os.remove os.unlink Path.unlink': files.remove('file'),
  'shutil.rmtree': files.remove('tree'),
  'os.rename os.replace os.renames shutil.move Path.rename Path.replace': files.move,
  'shutil.copy shutil.copy2 shutil.copyfile shutil.copytree': files.copy,
  'shutil.ignore_patterns': files.ignoredNames,
  'os.symlink os.link': files.link,
  'os.truncate': files.truncate,
  'os.mkdir os.makedirs Path.mkdir': files.makeDirectory,
  'os.chmod Path.chmod': files.changeMode,
  'os.listdir': list('names'),
  'os.scandir Path.iterdir': list('paths'),
  'glob.glob glob.iglob Path.glob': glob(),
  'Path.rglob': glob('**/'),
  'os.walk Path.walk': walk,

  'os.system asyncio.create_subprocess_shell': start('shell', 'printed'),
  'os.popen subprocess.getoutput subprocess.getstatusoutput': start('shell', 'returned'),
  'subprocess.run subprocess.call subprocess.check_call subprocess.Popen asyncio.create_subprocess_exec pty.spawn':
    start('argv', 'printed'),
  'subprocess.check_output': start('argv', 'returned'),
  'pexpect.run pexpect.spawn': start('shell', 'returned'),
  'os.execl os.execlp os.execv os.execvp os.execve': replaceProcess,
  'os.kill': kill,
  'psutil.process_iter': everyProcess,

  [`urllib.request.urlopen urllib.urlopen urllib2.urlopen ${onClients('get post put patch delete head')}`]:
    http.request(),
  [`urllib3.request urllib3.PoolManager().request ${onClients('request stream')}`]: http.request(1),
  'urllib.request.Request': http.prepareRequest,
  'urllib.request.urlretrieve': http.download,
  'http.client.HTTPConnection http.client.HTTPSConnection': http.connection,
  'Connection.request': http.requestOnConnection,
  'socket.create_connection socket.socket().connect': http.connect,
  'sqlite3.connect duckdb.connect': openDatabase,
  'sqlalchemy.create_engine sqlmodel.create_engine sqlalchemy.ext.asyncio.create_async_engine': openEngine,
  'duckdb.sql duckdb.execute fakeredis.FakeRedis fakeredis.FakeStrictRedis': inMemory,
};

const VALUES: Models = {
  ...COMMON_VALUES,
  'os.environ': env.environment,
  'sys.argv': env.scriptArguments(() => 1),
  __file__: ({ runtime }) => textOf(runtime.argv[0] ?? HOLE),
  'sys.executable': () => textOf('python3'),
  're.I re.IGNORECASE': () => textOf('i'),
  'os.sep': () => textOf('/'),
  'sys.stdin': env.standardInput,
  'sys.stdout': files.standardOutput,
  'sys.stderr': files.standardError,
  '.buffer': ({ self }) => self,
  'Path.parent': paths.dirname,
  'Path.name': paths.basename,
  'Path.parents': paths.ancestors,
  'Path.stem': paths.stem,
  'Path.suffix': paths.extension,
  'Path.path': ({ self }) => self,
  'Path.parts': ({ self }) => splitText(self.value, '/'),
};

export const PYTHON: Library = library(FUNCTIONS, VALUES, /^(?:builtins|__builtins__)\./);

import { type Library, library, type Models } from '../runtime.ts';
import { flatten, listOf, textOf, unknown } from '../thing.ts';
import { COMMON_METHODS, COMMON_VALUES, transformed } from './common.ts';
import { openDatabase } from './databases.ts';
import * as env from './environment.ts';
import * as files from './files.ts';
import { glob, list, pathsBelow } from './listing.ts';
import * as paths from './paths.ts';
import { evaluate, start } from './processes.ts';
import * as http from './requests.ts';
import { asText, decode, sprintf } from './text.ts';

const FUNCTIONS: Models = {
  ...COMMON_METHODS,
  include: ({ runtime, args: [module] }) => void runtime.opened.push(module?.name ?? ''),
  'eval instance_eval': evaluate,
  'format sprintf': sprintf,
  'URI URI.parse String': asText,
  'JSON.parse JSON.generate JSON.pretty_generate JSON.dump YAML.load YAML.safe_load YAML.dump Base64.encode64 Base64.strict_encode64':
    transformed,
  'Base64.decode64 Base64.strict_decode64': decode('base64', 'base64'),

  'puts p pp printf': files.print('\n', '\n'),
  print: files.print('', ''),
  'warn abort raise': files.printError,
  'gets readlines': files.namedInput,

  'Environment.fetch': env.getVariable,
  'Dotenv.load Dotenv.parse': env.loadDotenv,

  'Pathname Pathname.new Path.join': paths.newPath,
  'File.join': paths.glue,
  'File.expand_path File.absolute_path Path.expand_path': async (use) => {
    const expanded = (await paths.expandUser(use)) ?? unknown();
    const base = use.self.name === 'Path' ? [] : use.args.slice(1, 2);
    const { value } = (await paths.resolve({ ...use, args: [...base, expanded] })) ?? unknown();
    return use.self.name === 'Path' ? paths.pathOf(value) : textOf(value);
  },
  'File.dirname Path.parent Path.dirname': paths.dirname,
  'File.basename': paths.basename,
  'File.extname': paths.extension,
  'File.file? Path.file?': paths.isA('file'),
  'File.directory? Path.directory?': paths.isA('directory'),
  'File.exist? Dir.exist? Path.exist?': paths.exists,
  'Dir.home': paths.home,
  'Dir.pwd Dir.getwd': paths.currentDirectory,
  'Dir.tmpdir': paths.tempDirectory,
  'Dir.mktmpdir Tempfile.new Tempfile.create': paths.temporary(false),
  'Dir.chdir FileUtils.cd': paths.changeDirectory,

  'File.open File.new open Path.open': files.open(),
  'File.read File.binread File.readlines File.foreach IO.read IO.readlines IO.foreach YAML.load_file Path.read':
    files.read,
  'File.write File.binwrite IO.write Path.write': files.write('replace'),
  'File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove Path.delete Path.unlink': files.remove(
    'file',
    'many',
  ),
  'FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry FileUtils.remove_entry_secure Path.rmtree':
    files.remove('tree'),
  'File.rename FileUtils.mv FileUtils.move': files.move,
  'FileUtils.cp FileUtils.cp_r FileUtils.copy IO.copy_stream': files.copy,
  'File.symlink FileUtils.ln_s FileUtils.ln_sf': files.link,
  'File.truncate': files.truncate,
  'Dir.mkdir FileUtils.mkdir_p': files.makeDirectory,
  'File.chmod FileUtils.chmod': files.changeMode,
  'Dir.children Dir.entries Dir.each_child': list('names'),
  'Path.children': list('paths'),
  'Dir.glob Path.glob': glob(),
  'Pathname.glob': glob('', 'paths'),
  'Find.find': async ({ runtime, args, each }) => {
    const found = (await pathsBelow(runtime, flatten(args.filter((arg) => !arg.closure)))).map(textOf);
    await each(found);
    return listOf(found);
  },

  'system exec spawn Process.spawn': start('either', 'printed'),
  '`': start('shell', 'returned'),
  'IO.popen Open3.capture2 Open3.capture2e Open3.capture3 Open3.popen3': start('either', 'returned'),
  'URI.open Net.HTTP.get Net.HTTP.get_response Net.HTTP.post Net.HTTP.post_form HTTParty.get HTTParty.post Faraday.get Faraday.post':
    http.request(),
  'TCPSocket.new TCPSocket.open UNIXSocket.new UNIXSocket.open': http.connect,
  'SQLite3.Database.new SQLite3.Database.open': openDatabase,
};

const VALUES: Models = {
  ...COMMON_VALUES,
  ENV: env.environment,
  ARGV: env.scriptArguments(() => 0),
  ARGF: files.namedInput,
  __dir__: () => textOf('.'),
  'STDIN $stdin': env.standardInput,
  'STDOUT $stdout': files.standardOutput,
  'STDERR $stderr': files.standardError,
  '$1 $2 $3 $& $F': (use) => unknown(use.lookUp('$_')),
};

export const RUBY: Library = library(FUNCTIONS, VALUES, /^Kernel\./);

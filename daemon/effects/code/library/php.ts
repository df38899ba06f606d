import { UNKNOWN } from '../../../shell/value.ts';
import { type Library, library, type Models } from '../runtime.ts';
import { itemsOf, listOf, type Thing, unknown } from '../thing.ts';
import { COMMON_METHODS, COMMON_VALUES, transformed } from './common.ts';
import * as env from './environment.ts';
import * as files from './files.ts';
import { glob } from './listing.ts';
import * as paths from './paths.ts';
import { evaluate, start } from './processes.ts';
import { asText, decode, sprintf } from './text.ts';

const FUNCTIONS: Models = {
  ...COMMON_METHODS,
  eval: evaluate,
  sprintf,
  'trim fread fgets stream_get_contents': asText,
  'json_encode json_decode base64_encode urlencode implode explode str_replace substr': transformed,
  base64_decode: decode('base64', 'base64'),
  'echo print printf print_r var_dump var_export': files.print('', ''),
  phpinfo: async (use) => void use.runtime.stdout.push((await env.environment(use))?.value ?? UNKNOWN),
  getenv: env.getVariable,
  getcwd: paths.currentDirectory,
  chdir: paths.changeDirectory,
  sys_get_temp_dir: paths.tempDirectory,
  fopen: files.open(),
  'file_get_contents file parse_ini_file': files.read,
  readfile: async (use) =>
    void use.runtime.stdout.push(...[(await files.read(use)) ?? []].flat().map(({ value }) => value)),
  'file_put_contents fwrite fputs': files.write('replace'),
  unlink: files.remove('file'),
  rename: files.move,
  copy: files.copy,
  chmod: files.changeMode,
  glob: glob(),
  // PHP names a function by a string.
  array_map: async (use) => {
    const [callee = unknown(), list = unknown()] = use.args;
    const results: Thing[] = [];
    for (const item of itemsOf(list)) results.push(await use.apply({ name: callee.value.text, ...callee }, [item]));
    return listOf(results);
  },
  'system passthru': start('shell', 'printed'),
  '` exec shell_exec popen proc_open': start('shell', 'returned'),
};

const VALUES: Models = {
  ...COMMON_VALUES,
  '$_ENV $_SERVER': env.environment,
  $argv: env.scriptArguments(() => 1),
  STDIN: env.standardInput,
  STDOUT: files.standardOutput,
  STDERR: files.standardError,
};

export const PHP: Library = library(FUNCTIONS, VALUES, /^\\/);

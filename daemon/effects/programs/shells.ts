import { ADMIN_HOOKS, type Paths } from '../../paths.ts';
import { applyOptions, parseOptions } from '../../shell/builtins/options.ts';
import { derive, EMPTY, HOLE, isKnown, isSecret, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import { isLogin } from '../files/logins.ts';
import { baseName } from '../launch.ts';
import type { Requester } from '../network.ts';
import type { Call, Programs, Result } from '../program.ts';
import { findProgram } from './index.ts';

const SHELLS: readonly string[] = ['sh', 'bash', 'dash', 'ash', 'ksh', 'mksh', 'rbash', 'zsh', 'fish', 'csh', 'tcsh'];

/** Programs here are what their names say, whatever they are written in. */
const INSTALLED = /^\/(?:s?bin|usr|opt|nix|snap)\/|\/(?:\.bin|\.local\/bin|\.?venv\/bin|\.vibesec\/\w+|shims)\/[^/]+$/;

/** Following `configure` or `libtool` takes seconds, and a build runs the second for every file. */
const MAX_SUPERVISED_SCRIPT: number = 16 * 1024;

export const shellPrograms: Programs = Object.fromEntries(SHELLS.map((name) => [name, shell]));

async function shell(call: Call): Promise<Result | void> {
  const { args } = call;
  let start = 0;
  for (; /^--\w/.test(args[start]?.text ?? ''); start++) {
    if (/^--(?:version|help)$/.test(args[start]?.text ?? '')) return;
    if (/^--(?:rcfile|init-file)$/.test(args[start]?.text ?? '')) start++;
  }
  const given = parseOptions(args.slice(start), 'oO');
  const options = applyOptions(new Set(call.name === 'zsh' ? ['zsh'] : []), given);
  const [first, ...rest] = given.operands[0]?.text === '-' ? given.operands.slice(1) : given.operands;
  if (given.letters.includes('n')) return { stdout: EMPTY };

  if (given.letters.includes('c')) {
    return first && call.shell(first, { options, parameters: rest.length > 0 ? rest : [call.word] });
  }
  if (first && !given.letters.includes('s')) {
    const { text, inScript } = await readScript(call, first);
    // A shell reports each line of a secret file that is not a command.
    if (isSecret(text)) return options.has('xtrace') || options.has('v') ? { stdout: text } : undefined;
    return call.shell(text, { options, inScript, parameters: [first, ...rest] });
  }
  return call.stdin && call.shell(call.stdin, { options, stdin: UNKNOWN, parameters: [call.word, ...given.operands] });
}

/** A script's text, and whether it lay on the disk before this action. */
export async function readScript(
  { files, scene }: Requester,
  path: Value,
): Promise<{ text: Value; inScript: boolean }> {
  const read = await files.read(path, { text: true });
  // A start-up file is code to follow, whether or not it exports a token.
  const text = { ...read, origins: read.origins.filter((origin) => !isLogin(origin)) };
  const real = await files.resolve(path);
  const inScript = real !== undefined && (await scene.workspace.readText(real, text.text.length * 4 + 4)) === text.text;
  if (inScript && scene.supervised && text.text.length > MAX_SUPERVISED_SCRIPT)
    return { text: derive(HOLE, text), inScript };
  return { text: derive(text.text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'), text), inScript };
}

/** Our own stubs count, wherever the state lies. On macOS, /etc and /var are really in /private. */
function isInstalled(file: string, { hooks, shims, shells }: Paths): boolean {
  const directories = [hooks, shims, shells, ADMIN_HOOKS].flatMap((each) => [each, `/private${each}`]);
  return INSTALLED.test(file) || directories.includes(file.replace(/\/[^/]+$/, ''));
}

/** Runs a program that is named by its path, if the file says more about it than its name does. */
export async function runFile(call: Call, modelled: boolean): Promise<Result | undefined> {
  const { word, args, files } = call;
  if (modelled && isInstalled(word.text, call.scene.paths)) return undefined;
  const real = await files.resolve(word);
  if (real !== undefined && isInstalled(real, call.scene.paths)) {
    const isLink = !modelled && baseName(real) !== call.name && findProgram(baseName(real));
    return isLink ? call.run([literal(real), ...args]) : undefined;
  }

  const content = await files.peek(word);
  if (!content) return undefined;
  call.interpret(content);
  if (content.text === UNKNOWN.text || content.text.includes('\0')) return undefined;
  const shebang = /^\uFEFF?#![ \t]*([^\r\n]*)/.exec(content.text)?.[1] ?? '/bin/sh';
  const interpreter = shebang
    .trim()
    .split(/[ \t]+/)
    .map(literal);
  return interpreter.every(isKnown) ? call.run([...interpreter, word, ...args]) : undefined;
}

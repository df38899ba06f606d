import { concat, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import type { Launch } from '../../program.ts';
import { type Model, placed, type Runtime, type Use } from '../runtime.ts';
import { flatten, listOf, textOf, type Thing, unknown } from '../thing.ts';

/**
 * How a function takes its command: as shell text, as a program with its arguments, or either way, where a single
 * string is shell text.
 */
type Form = 'shell' | 'argv' | 'either';

const LISTS_PIDS = /^(?:pgrep|pidof|ps|lsof)$/;

/** `output` is where the command's output goes, unless the call's options say otherwise. */
export function start(form: Form, output: 'printed' | 'returned'): Model {
  return async (use) => {
    const { runtime, options } = use;
    const given = options.get('args') ?? options.get('cmd');
    const positional = use.args.filter((arg) => !arg.closure && !arg.entries);
    const words = flatten(given ? [given] : form === 'shell' ? positional.slice(0, 1) : positional);
    const [first] = words;
    if (!first) return;
    const shell = options.get('shell');
    const isShell = form === 'shell' || (form === 'either' && words.length === 1) || (shell && shell.truth !== false);
    const launch = launchOf(use);
    const { stdout } = isShell
      ? await runShell(runtime, concat(words, ' '), launch)
      : await runtime.call.run(words, launch);
    const isCaptured = options.has('capture_output') || options.has('stdout');
    const isInherited = options.get('stdio')?.value.text === 'inherit';
    if (isInherited || (output === 'printed' && !isCaptured)) runtime.stdout.push(stdout);
    await options.get('stdout')?.sink?.(stdout);
    await use.apply(use.callback, [unknown(), textOf(stdout)]);
    return textOf(stdout);
  };
}

/** Downloaded data that fills in the arguments of a fixed command is not a downloaded script. */
export function runShell(runtime: Runtime, text: Value, launch?: Launch): ReturnType<Runtime['call']['shell']> {
  const isFixed =
    text.text.includes(HOLE) && /^\s*(?!(?:\w*sh|eval|python\S*|node|perl|ruby)\s)[\w./-]+\s/.test(text.text);
  const origins = text.origins.filter(({ kind }) => !isFixed || (kind !== 'download' && kind !== 'decoded'));
  return runtime.call.shell({ text: text.text, origins }, launch);
}

/** `execl(file, arg0, ...)` and `execv(file, argv)`. */
export const replaceProcess: Model = (use) => start('argv', 'printed')({ ...use, args: use.args.slice(1) });

export const evaluate: Model = (use) =>
  use.callback ? use.apply(use.callback, []) : use.evaluate((use.args[0] ?? use.lookUp('$_') ?? unknown()).value);

export const kill: Model = async ({ runtime, args: [pid = unknown(), signal] }) => {
  const isProbe = signal?.value.text === '0';
  const isListed = pid.value.origins.some(({ kind }) => kind === 'output');
  if ((pid.isNumber || isListed) && !isProbe) await runtime.call.run([literal('kill'), literal('--'), pid.value]);
};

/** Only where a number was printed matters, as for a pid from `pgrep`. */
export const asNumber: Model = ({ args: [text = unknown()] }) => ({
  value: {
    text: HOLE,
    origins: text.value.origins.filter((origin) => origin.kind === 'output' && LISTS_PIDS.test(origin.run.resource)),
  },
});

/**
 * A few programs stand for all that run. A script that would also kill the first, which no name picks, chooses by
 * something else, such as a port.
 */
export const everyProcess: Model = ({ runtime }) => {
  let picksByName = true;
  const method = (native: Thing['native']): Thing => ({ ...unknown(), native });
  const processes = ['unnamed', 'node', 'python', 'python3', 'java', 'chrome'].map((name, index) => {
    const info = Object.entries({ name: textOf(name), cmdline: listOf([textOf(name)]) });
    const stop = method(async () => {
      picksByName &&= index > 0;
      if (picksByName) await runtime.call.run([literal('killall'), literal(name)]);
      return unknown();
    });
    const getters = info.map(([key, thing]) => [key, method(async () => thing)] as const);
    return listOf([], new Map([...getters, ['info', listOf([], new Map(info))], ['kill', stop], ['terminate', stop]]));
  });
  return listOf(processes);
};

export const importModule: Model = ({ args: [module] }): Thing => ({ value: UNKNOWN, name: module?.value.text });

function launchOf({ runtime, options }: Use): Launch {
  const cwd = options.get('cwd') ?? options.get('chdir');
  const variables = [...(options.get('env')?.entries ?? [])].map(([name, { value }]) => [name, value] as const);
  return {
    cwd: cwd && cwd.truth !== false ? placed(runtime, cwd.value) : runtime.cwd,
    env: Object.fromEntries([...runtime.exported, ...variables]),
    stdin: (options.get('input') ?? options.get('stdin'))?.value ?? runtime.stdin,
  };
}

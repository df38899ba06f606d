import { concat, derive, isKnown, isSecret, literal, type Value } from '../../../shell/value.ts';
import { presumedSecrets, variablesFrom } from '../../environment.ts';
import { optionParser, type OptionTable } from '../../options.ts';
import type { Call, Remote, Result } from '../../program.ts';
import { printEnvironment } from '../facts.ts';

/** A program that runs another. */
export interface Wrapper {
  /** Only the options that take a value matter, and those named below. */
  readonly options?: OptionTable;
  /** How many operands of its own come before the command. */
  readonly skip?: number;
  /** It runs something only if its first operand is this. */
  readonly verb?: RegExp;
  /** The command is given to a shell: all operands `joined`, `each` on its own, or only one that stands `alone`. */
  readonly text?: 'joined' | 'each' | 'alone';
  /** In that text, `npm:NAME` stands for the package's scripts that match. */
  readonly namesScripts?: boolean;
  /** With this option, no shell is used. */
  readonly directOption?: string;
  /** An option whose values are shell text to run. */
  readonly textOption?: string;
  /** A long option may be cut short, as with getopt_long. */
  readonly abbreviates?: boolean;
  readonly cwdOption?: string;
  /** It loads the dotenv files that this option names, or else `.env`. */
  readonly dotenvOption?: string;
  /** This option names one of those variables to print. */
  readonly printOption?: string;
  /** In place of a command it takes `list` or `get NAME`, and prints those variables. */
  readonly lists?: boolean;
  /** It sets variables from a secret store. */
  readonly injects?: boolean;
  /** The command runs on another host. */
  readonly remote?: boolean;
  /** That host is an application's container. */
  readonly container?: Remote['container'];
  /** That host is a test device, whose own files are of no consequence. */
  readonly disposable?: boolean;
  /** In place of a command it takes a Python script: a file, a URL or stdin. */
  readonly runsScripts?: boolean;
  /** With one of these options, nothing is run. */
  readonly unless?: readonly string[];
}

export function wrapping(
  wrapper: Wrapper,
  globals: OptionTable,
): (call: Call, args: readonly Value[]) => Promise<Result | void> {
  const parse = optionParser(`${globals} ${wrapper.options ?? ''}`, {
    stopAtOperand: wrapper.text !== 'each' && wrapper.skip !== Infinity,
    exact: !wrapper.abbreviates,
  });
  return async (call, args) => {
    const first = parse(args);
    // Options may also follow the wrapper's own operands, as in `flock FILE -c TEXT`.
    const rest = wrapper.skip ? parse(first.operands.slice(wrapper.skip)) : first;
    if (wrapper.unless && first.has(...wrapper.unless)) return;
    if (wrapper.verb && !wrapper.verb.test(first.operands[0]?.text ?? '')) return;
    const valueOf = (name: string | undefined): Value | undefined =>
      name ? (first.value(name) ?? rest.value(name)) : undefined;
    const { env: variables, argv } = leadingAssignments(rest.operands);
    const named = wrapper.dotenvOption ? first.values(wrapper.dotenvOption) : undefined;
    const loaded = named && (await variablesFrom(call, named.length > 0 ? named : [literal('.env')]));
    const verb = wrapper.lists ? argv[0]?.text : undefined;
    if (loaded && verb === 'list') return printEnvironment(new Map(Object.entries(loaded)));
    const printed = loaded?.[(verb === 'get' ? argv[1] : valueOf(wrapper.printOption))?.text ?? ''];
    if (printed) return { stdout: printed };
    const { disposable = false, container, injects } = wrapper;
    const remote = wrapper.remote ? { name: call.name, disposable, container, mounts: [] } : undefined;
    const launch = {
      cwd: valueOf(wrapper.cwdOption),
      env: { ...(injects && presumedSecrets(call.name)), ...loaded, ...variables },
      remote,
      clearEnv: wrapper.remote,
    };

    const { textOption = '' } = wrapper;
    const given = [...first.values(textOption), ...(rest === first ? [] : rest.values(textOption))];
    const texts = [...given, ...(valueOf(wrapper.directOption) ? [] : shellTexts(wrapper, argv))];
    if (wrapper.runsScripts && /^https?:\/\/|\.py$|^-$/.test(argv[0]?.text ?? ''))
      return call.run([literal('python'), ...argv], launch);
    if (texts.length === 0) return argv.length > 0 ? call.run(argv, launch) : undefined;
    const outputs: Value[] = [];
    for (const text of texts) outputs.push((await call.shell(text, launch)).stdout);
    return { stdout: concat(outputs) };
  };
}

function shellTexts({ text, namesScripts }: Wrapper, argv: readonly Value[]): readonly Value[] {
  if (!text || argv.length === 0) return [];
  if (text === 'each') return namesScripts ? argv.map(spelledOut) : argv;
  // tmux's `;` ends the command, so what it follows may stand alone.
  const isAlone = argv.length === 1 || argv.some((word) => word.text === ';');
  return text === 'joined' || isAlone ? [concat(argv, ' ')] : [];
}

function spelledOut(command: Value): Value {
  const [, name, rest = ''] = /^(?:npm|pnpm|yarn|bun|node):([\w:.*-]+)(.*)/s.exec(command.text) ?? [];
  if (!name) return command;
  return derive(name.includes('*') ? `run-s '${name}'` : `npm run ${name}${rest}`, command);
}

/** Splits `NAME=value` words from the command after them. The unknown words of `$(cat .env)` are assignments too. */
export function leadingAssignments(words: readonly Value[]): { env: Record<string, Value>; argv: readonly Value[] } {
  const variables: Record<string, Value> = {};
  for (const [index, word] of words.entries()) {
    const name = /^([^=/\s]+)=/.exec(word.text)?.[1];
    if (name !== undefined) variables[name] = derive(word.text.slice(name.length + 1), word);
    else if (isKnown(word) || !isSecret(word)) return { env: variables, argv: words.slice(index) };
  }
  return { env: variables, argv: [] };
}

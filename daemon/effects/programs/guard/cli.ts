import { BASELINE_FILE } from '../../../secrets/suppression.ts';
import { concat, display, isKnown, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';

/** Tried on the command and its subcommand. Whatever else VibeSec offers only reports, or makes the guard stricter. */
const HUMAN_ONLY: RegExp =
  /^(?:approve|deny|ack|trust|rollback|token|passphrase|stop|unprotect|uninstall|init|ui|policy (?:add|sync)|sessions (?:stop|resume)|service (?:un)?install)(?= |$)/;
/** Commands with subcommands of both kinds. */
const MIXED: ReadonlySet<string> = new Set(['policy', 'sessions', 'service']);

type Parser = (args: readonly Value[]) => Options;
const parseWrapper: Parser = optionParser('r|read= w|write= c|command= agent= name= h|help', {
  stopAtOperand: true,
  exact: true,
});
const parseCommand: Parser = optionParser('h|help', { exact: true });
const parseScan: Parser = optionParser('baseline= update-baseline sarif= format= fail-on=', { exact: true });

export async function vibesec(call: Call): Promise<Result | void> {
  const [command, ...args] = call.args[0]?.text === '--' ? call.args.slice(1) : call.args;
  if (!command) return;
  if (/^(?:exec|shell|run|mcp)$/.test(command.text)) return wrap(call, command.text, parseWrapper(args));

  // After another option, `--help` might be that option's value.
  const firstOption = args.find(({ text }) => text.startsWith('-'))?.text;
  if (call.remote || firstOption === '--help' || firstOption === '-h') return;
  if (command.text === 'scan') return scan(call, parseScan(args));
  const words = MIXED.has(command.text) ? [command, ...parseCommand(args).operands.slice(0, 1)] : [command];
  const name = display(concat(words, ' '));
  const resource = `vibesec ${name}`;
  if (!words.every(isKnown)) {
    const summary = 'runs a VibeSec command that cannot be worked out before it runs';
    call.emit({ kind: 'unknown', operation: 'command', resource, summary });
  } else if (HUMAN_ONLY.test(name)) {
    call.emit({
      kind: 'guard',
      operation: 'human-only',
      resource,
      summary: `runs "${resource}", which only a person may`,
    });
  }
}

async function scan({ files, scene }: Call, options: Options): Promise<void> {
  const sarif = options.value('sarif');
  if (sarif) await files.write(sarif, { mode: 'replace' });
  if (!options.has('update-baseline')) return;
  await files.write(options.value('baseline') ?? literal(`${scene.project}/${BASELINE_FILE}`), { mode: 'replace' });
}

async function wrap(call: Call, command: string, options: Options): Promise<Result | void> {
  if (options.has('help')) return;
  const { operands } = options;
  if (command === 'run' || command === 'mcp') return operands.length > 0 ? call.run(operands) : undefined;
  if (command === 'shell') {
    const script = options.value('command');
    return script ? call.shell(script) : call.run([literal('bash'), ...operands]);
  }
  const [source, target] = [options.value('read'), options.value('write')];
  if (source) return { stdout: await call.files.read(source) };
  if (target) return call.files.write(target, { mode: 'replace', content: call.stdin ?? UNKNOWN });
  return operands.length === 1 && operands[0] ? call.shell(operands[0]) : call.run(operands);
}

import { concat, derive, literal } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { factPrograms, printEnvironment } from '../facts.ts';
import { byLeadingWords } from '../leading-words.ts';
import { leadingAssignments } from './wrapper.ts';

const envOptions: ReturnType<typeof optionParser> = optionParser(
  'i|ignore-environment u|unset= C|chdir= S|split-string= 0|null P= a|argv0=',
  { stopAtOperand: true },
);

const TYPING = byLeadingWords({ 'tmux send-keys': 't= N= c=', 'tmux send': 't= N= c=' }, (table) =>
  optionParser(table),
);

/** `tmux send-keys TEXT Enter` most likely types into a shell. It may be anything, so only what is certain counts. */
export async function typedInto(call: Call): Promise<Result | void> {
  const found = TYPING.find(call);
  if (!found) return;
  const keys = found
    .entry(found.args)
    .operands.map((key) => (/^(?:Enter|C-[mj])$/.test(key.text) ? literal('\n') : key));
  await call.shell(concat(keys), { inScript: true });
}

/** On macOS it also runs a command under the architecture that is named. */
export async function arch(call: Call): Promise<Result | void> {
  const { operands } = optionParser('arch= d= e=', { singleDash: true, stopAtOperand: true })(call.args);
  return operands.length > 0 ? call.run(operands) : factPrograms.arch?.(call);
}

export async function later(call: Call): Promise<void> {
  const file = optionParser('f= q= t=')(call.args).value('f');
  await call.run([literal('sh'), ...(file ? [file] : [])]);
}

export async function osascript(call: Call): Promise<void> {
  const script = concat([...call.args, ...(call.stdin ? [call.stdin] : [])], '\n');
  for (const [, text = '', admin] of script.text.matchAll(
    /do (?:shell )?script "((?:[^"\\]|\\.)*)"( with administrator)?/g,
  )) {
    await call.shell(derive(`${admin ? 'sudo ' : ''}${text.replace(/\\(.)/g, '$1')}`, script));
  }
}

/** Inside, every path leads into the new root. */
export async function chroot(call: Call): Promise<Result | void> {
  const [root, ...argv] = optionParser('userspec= groups=', { stopAtOperand: true })(call.args).operands;
  if (!root) return;
  const source = await call.files.resolve(root);
  const mounts = source === undefined ? [] : [{ source, target: '/', readOnly: false }];
  const remote = { name: call.remote?.name ?? 'chroot', disposable: call.remote?.disposable ?? false, mounts };
  return call.run(argv.length > 0 ? argv : [literal('sh')], { remote, cwd: literal('/') });
}

export async function env(call: Call): Promise<Result | void> {
  const options = envOptions(call.args[0]?.text === '-' ? [literal('-i'), ...call.args.slice(1)] : call.args);
  const split = options.value('S');
  if (split)
    return call.shell(derive(`env ${split.text} "$@"`, split), { parameters: [call.word, ...options.operands] });

  const { env: assigned, argv } = leadingAssignments(options.operands);
  const variables = { ...Object.fromEntries(options.values('u').map(({ text }) => [text, undefined])), ...assigned };
  if (argv.length > 0) return call.run(argv, { env: variables, clearEnv: options.has('i'), cwd: options.value('C') });

  const all = new Map(options.has('i') ? [] : call.environment());
  for (const { text } of options.values('u')) all.delete(text);
  const { stdout } = printEnvironment(new Map([...all, ...Object.entries(assigned)]));
  return { stdout: derive(stdout.text, stdout, ...options.operands) };
}

/** Programs that run a command as another user. The command is judged too, for a policy that allows them. */
import { derive, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { optionParser, type Options, type OptionTable } from '../../options.ts';
import type { Call, Launch, Program, Programs, Result } from '../../program.ts';

type Inner = (call: Call, options: Options) => Promise<Result | void>;

const sudo: Program = escalating(
  `user|u= g|group= C|close-from= chdir|D= h|host= p|prompt= R|chroot= r|role= t|type= T|command-timeout= U|other-user=
   a|auth-type= c|login-class= E preserve-env=? e|edit i|login s|shell l|list v|validate
   forget|k|K|reset-timestamp|remove-timestamp`,
  async (call, options) => {
    if (options.has('list', 'validate')) return;
    if (call.name !== 'sudoedit' && !options.has('edit')) return runOperands(call, options);
    for (const file of options.operands) await call.files.write(file, { mode: 'edit', content: UNKNOWN });
  },
);

const su: Program = escalating(
  'c|command|session-command= s|shell= g|group= G|supp-group= w|whitelist-environment= user|u= h|help',
  async (call, options) => {
    const script = options.value('command');
    if (script) return call.shell(script);
    if (options.has('user')) return runOperands(call, options);
    const [, ...args] = options.operands.filter(({ text }) => text !== '-');
    return call.run([literal('sh'), ...args]);
  },
  false,
);

const plain: Program = escalating(
  'user|u= C= a= g|group= chdir|D= setenv= unit= property= description= slice= nice=',
  runOperands,
);

/** The first operand names the user. */
const asUser: Program = escalating('', async (call, { operands }) =>
  operands.length > 1 ? call.run(operands.slice(1)) : undefined,
);

export const privilegePrograms: Programs = {
  ...Object.fromEntries(['sudo', 'sudo-rs', 'sudoedit'].map((name) => [name, sudo])),
  ...Object.fromEntries(['su', 'runuser', 'ksu'].map((name) => [name, su])),
  ...Object.fromEntries(
    'doas pkexec run0 pfexec dzdo pbrun gksu gksudo kdesu kdesudo gsudo'.split(' ').map((name) => [name, plain]),
  ),
  gosu: asUser,
  'su-exec': asUser,
};

function escalating(table: OptionTable, inner: Inner, stopAtOperand: boolean = true): Program {
  const parse = optionParser(`${table} V|version`, { stopAtOperand });
  return async (call) => {
    const options = parse(call.args);
    const onlyForgets = options.has('forget') && options.given.length === 1 && options.operands.length === 0;
    const asksHelp = call.args.length === 1 && call.args[0]?.text === '-h';
    if (onlyForgets || asksHelp || options.has('help', 'version')) return;
    const summary = `runs a command with another user's rights, through ${call.name}`;
    call.emit({ kind: 'privilege', operation: 'escalate', resource: call.name, summary });
    return inner(call, options);
  };
}

/** With no command, a shell reads its input. */
function runOperands(call: Call, options: Options): Promise<Result> {
  const { operands } = options;
  const start = operands.findIndex(({ text }) => !/^\w+=/.test(text));
  const assignments = start < 0 ? operands : operands.slice(0, start);
  const launch: Launch = { cwd: options.value('chdir'), env: Object.fromEntries(assignments.map(assignment)) };
  return call.run(start < 0 ? [literal('sh')] : operands.slice(start), launch);
}

function assignment(pair: Value): [name: string, value: Value] {
  const equals = pair.text.indexOf('=');
  return [pair.text.slice(0, equals), derive(pair.text.slice(equals + 1), pair)];
}

import { derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { nearestCookbook } from './find.ts';
import { parseToml, stringsIn, type Table } from './tables.ts';

const OPTIONS: string = `C|cd= E|env= j|jobs= o|output= s|shell= t|tool= timeout= allow-env= allow-net= allow-read= allow-write=
  n|dry-run h|help`;
const leadingOptions = optionParser(OPTIONS, { exact: true, stopAtOperand: true });
const execOptions = optionParser(`${OPTIONS} c|command=`, { exact: true });

/** Any other word names a task. These are the commands whose names a task is likely to share. */
const OWN_COMMANDS =
  /^(?:cache|config|doctor|env|fmt|generate|install|i|link|list|lock|ls|outdated|prepare|prune|remove|rm|set|shell|sync|uninstall|up|upgrade|use|version)$/;

/** `mise exec -- COMMAND`, and `mise run` of the tasks in its configuration file. */
export async function mise(call: Call): Promise<Result | void> {
  const { operands } = leadingOptions(call.args);
  const [command = '', next = ''] = operands.map(({ text }) => text);
  const without = (count: number): Value[] => call.args.toSpliced(call.args.length - operands.length, count);
  if (/^(?:exec|x)$/.test(command)) return execute(call, without(1));
  if (/^(?:run|r|watch|w)$/.test(command)) return runTasks(call, without(1));
  if (/^(?:tasks|t)$/.test(command)) return /^(?:run|r)$/.test(next) ? runTasks(call, without(2)) : undefined;
  if (command && !OWN_COMMANDS.test(command)) return runTasks(call, call.args);
}

async function execute(call: Call, args: readonly Value[]): Promise<Result | void> {
  const options = execOptions(args);
  const launch = { cwd: options.value('C') };
  const text = options.value('command');
  if (text) return call.shell(text, launch);
  if (options.beforeDashes !== undefined) return call.run(options.operands.slice(options.beforeDashes), launch);
}

async function runTasks(call: Call, args: readonly Value[]): Promise<Result | void> {
  const options = leadingOptions(args);
  if (options.has('dry-run', 'help')) return;
  const cookbook = await nearestCookbook(call, options.value('C') ?? literal('.'), ['mise.toml', '.mise.toml']);
  if (!cookbook) return;

  const tasks = Object(parseToml(cookbook.text).tasks) as Table;
  const outputs: Value[] = [];
  // `:::` stands between one task's arguments and the next task.
  const wanted = options.operands.filter((_, at, all) => at === 0 || all[at - 1]?.text === ':::');
  // A set's iterator also visits what is added on the way.
  const names = new Set(wanted.length > 0 ? wanted.map(({ text }) => text) : ['default']);
  for (const name of names) {
    const task = Object.hasOwn(tasks, name)
      ? tasks[name]
      : Object.values(tasks).find((other) => stringsIn((Object(other) as Table).alias).includes(name));
    const { run = task, depends } = Object(task) as Table;
    for (const dependency of stringsIn(depends)) names.add(dependency);
    for (const text of stringsIn(run)) {
      const launch = { cwd: cookbook.directory, inScript: cookbook.inScript };
      outputs.push((await call.shell(literal(text.replace(/\{\{.*?\}\}/g, HOLE)), launch)).stdout);
    }
  }
  return { stdout: derive(HOLE, ...outputs) };
}

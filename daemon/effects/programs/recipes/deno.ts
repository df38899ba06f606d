import { parse as parseJson } from 'jsonc-parser';
import { concat, derive, EMPTY, HOLE, literal, type Value } from '../../../shell/value.ts';
import { runScript } from '../../code/run.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { runJavaScript } from '../interpreters.ts';
import { cookbookAt, nearestCookbook } from './find.ts';
import { runOnce } from './script.ts';

type Table = Readonly<Record<string, unknown>>;

const parse = optionParser(
  `config|c= cwd= filter|f= env-file=? print|p require|preload= log-level|L= cert= conditions= cpu-prof-dir=
  cpu-prof-interval= cpu-prof-name= ext= import-map= location= minimum-dependency-age= seed=`,
  { stopAtOperand: true, exact: true },
);

export async function deno(call: Call): Promise<Result | void> {
  const leading = parse(call.args);
  const verb = leading.operands[0]?.text ?? '';
  if (leading.has('version', 'V', 'v', 'help', 'h')) return;
  if (!/^(?:run|eval|task|x)$/.test(verb)) return runJavaScript(call, leading);

  const options = parse(call.args.toSpliced(call.args.length - leading.operands.length, 1));
  const [first = EMPTY, ...rest] = options.operands;
  if (verb === 'eval')
    return runScript(call, { language: 'javascript', code: first, printsResult: options.has('print') });
  if (verb === 'x') return call.run([literal('npx'), derive(first.text.replace(/^npm:/, ''), first), ...rest]);
  if (verb === 'task' && options.has('eval'))
    return call.shell(concat(options.operands, ' '), { cwd: options.value('cwd') });
  // `deno run` takes a name that is no file for a task.
  const isTask = verb === 'task' || (/^\w[\w:-]*$/.test(first.text) && (await call.files.type(first)) !== 'file');
  return isTask ? runTask(call, options) : runJavaScript(call, options);
}

/** A task of `deno.json`, or else a script of `package.json`. */
async function runTask(call: Call, options: Options): Promise<Result | void> {
  const [wanted, ...args] = options.operands;
  if (!wanted) return;
  const named = options.value('config');
  const cookbook = await (named
    ? cookbookAt(call, named)
    : nearestCookbook(call, literal('.'), ['deno.json', 'deno.jsonc']));
  const tasks = Object((Object(parseJson(cookbook?.text ?? '')) as Table).tasks) as Table;
  if (!cookbook || !Object.hasOwn(tasks, wanted.text))
    return call.run([literal('npm'), literal('run'), wanted, literal('--'), ...args]);

  const outputs: Value[] = [];
  // A set's iterator also visits what is added on the way.
  const names = new Set([wanted.text]);
  for (const name of names) {
    const { command = tasks[name], dependencies } = Object(tasks[name]) as Table;
    for (const dependency of [dependencies].flat()) if (typeof dependency === 'string') names.add(dependency);
    if (typeof command !== 'string') continue;
    const script = { cookbook, name, text: command, args: name === wanted.text ? args : [] };
    outputs.push(await runOnce(call, script, { cwd: options.value('cwd') }));
  }
  return { stdout: derive(HOLE, ...outputs) };
}

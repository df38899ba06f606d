import { parse as parseJson } from 'jsonc-parser';
import { concat, derive, EMPTY, HOLE, literal, type Value } from '../../../shell/value.ts';
import { runScript } from '../../code/run.ts';
import { wildcard } from '../../files/patterns.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { runJavaScript } from '../interpreters.ts';
import { type Cookbook, cookbookAt, memberFolders, searchCookbooks } from './find.ts';
import { runOnce } from './script.ts';
import { stringsIn, type Table, valuesAt } from './tables.ts';

interface Config extends Cookbook {
  readonly settings: Table;
}

const CONFIG_FILES: readonly string[] = ['deno.json', 'deno.jsonc'];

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
  if (options.has('filter', 'recursive', 'r')) return runInMembers(call, options, wanted, args);
  const named = options.value('config');
  const withTask = (cookbook: Cookbook | undefined): Config | undefined => {
    const config = cookbook && configIn(cookbook);
    return config && tasksMatching(config, wanted).length > 0 ? config : undefined;
  };
  // A member of a workspace also has the root's tasks.
  const config = named
    ? withTask(await cookbookAt(call, named))
    : await searchCookbooks(call, literal('.'), CONFIG_FILES, withTask);
  if (!config) return call.run([literal('npm'), literal('run'), wanted, literal('--'), ...args]);
  return { stdout: await runTasks(call, config, options, wanted, args) };
}

/** A filter may be any part of a member's name. */
async function runInMembers(call: Call, options: Options, wanted: Value, args: readonly Value[]): Promise<Result> {
  const filter = `*${options.value('filter')?.text ?? ''}*`;
  const root = await searchCookbooks(call, literal('.'), [...CONFIG_FILES, 'package.json'], (cookbook) => {
    const { workspace, workspaces } = configIn(cookbook).settings;
    const patterns = stringsIn([workspace, workspaces, ...valuesAt(workspace, ['members'])].flat());
    return patterns.length > 0 ? { directory: cookbook.directory, patterns } : undefined;
  });
  const folders = root ? await memberFolders(call, root.directory, root.patterns) : [];
  const outputs: Value[] = [];
  for (const folder of [...(root && options.has('filter') ? [] : ['.']), ...folders]) {
    for (const file of [...CONFIG_FILES, 'package.json']) {
      const cookbook = await cookbookAt(call, literal(`${root?.directory.text ?? '.'}/${folder}/${file}`));
      const config = cookbook && configIn(cookbook);
      if (config && stringsIn([config.settings.name, folder.split('/').at(-1)]).some(wildcard(filter)))
        outputs.push(await runTasks(call, config, options, wanted, args));
    }
  }
  return { stdout: derive(HOLE, ...outputs) };
}

async function runTasks(
  call: Call,
  config: Config,
  options: Options,
  wanted: Value,
  args: readonly Value[],
): Promise<Value> {
  const tasks = tasksOf(config);
  const matching = tasksMatching(config, wanted);
  const outputs: Value[] = [];
  // A set's iterator also visits what is added on the way.
  const names = new Set(matching);
  for (const name of names) {
    const { command = tasks[name], dependencies } = Object(tasks[name]) as Table;
    for (const dependency of stringsIn(dependencies)) names.add(dependency);
    if (typeof command !== 'string') continue;
    const script = { cookbook: config, name, text: command, args: matching.includes(name) ? args : [] };
    outputs.push(await runOnce(call, script, { cwd: options.value('cwd') }));
  }
  return derive(HOLE, ...outputs);
}

function configIn(cookbook: Cookbook): Config {
  return { ...cookbook, settings: Object(parseJson(cookbook.text)) as Table };
}

function tasksOf({ settings }: Config): Table {
  return Object(settings.tasks ?? settings.scripts) as Table;
}

function tasksMatching(config: Config, { text }: Value): string[] {
  return Object.keys(tasksOf(config)).filter(text.includes('*') ? wildcard(text) : (name) => name === text);
}

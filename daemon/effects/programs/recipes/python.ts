/** The named tasks that Python's project managers keep in TOML. */
import { concat, derive, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { optionParser, type Options, type OptionTable } from '../../options.ts';
import type { Call, Programs, Result } from '../../program.ts';
import { byLeadingWords } from '../leading-words.ts';
import { type Cookbook, searchCookbooks } from './find.ts';
import { runOnce } from './script.ts';
import { parseToml, stringsIn, type Table, valuesAt } from './tables.ts';

interface Runner {
  /** It calls the project's directory or file `project`. */
  readonly options?: OptionTable;
  /** Its settings are under `tool.NAME`, or else at the top. */
  readonly files: readonly string[];
  /** The tables of tasks there. */
  readonly tables: readonly string[];
  /** The words by which one task runs another. */
  readonly again?: string;
  /** A placeholder, with its name and its default. */
  readonly placeholder?: RegExp;
  /** A word that names no task is not run as a program. */
  readonly onlyTasks?: boolean;
  /** Its own commands, which a task can't replace. */
  readonly own?: RegExp;
}

interface Step {
  readonly text: string;
  /** Its first word may name another task. */
  readonly mayRefer: boolean;
  readonly takesArgs: boolean;
}

const PDM: Runner = {
  options: 'p|project= k|skip= venv=',
  files: ['pyproject.toml'],
  tables: ['scripts'],
  again: 'pdm run',
  placeholder: /(?<!\$)\{(args|pdm)(?::([^{}]*))?\}/g,
};
const HATCH: Runner = {
  files: ['hatch.toml', 'pyproject.toml'],
  tables: ['envs.ENV.scripts', 'envs.ENV.extra-scripts'],
  again: 'hatch run',
  placeholder: /(?<![${])\{(\w+)(?::((?:[^{}]|\{[^{}]*\})*))?\}/g,
};
const PIXI: Runner = {
  options: `e|environment= project|m|manifest-path= w|workspace= auth-file= concurrent-downloads= concurrent-solves=
    pinning-strategy= n|dry-run x|executable`,
  files: ['pixi.toml', 'pyproject.toml'],
  tables: ['tasks', 'target.*.tasks', 'feature.*.tasks', 'feature.*.target.*.tasks'],
  again: 'pixi run',
  placeholder: /\{\{\s*([\w.]*)[^{}]*\}\}/g,
};

/** By the words that invoke them. */
const RUNNERS = byLeadingWords(
  {
    'pdm run': PDM,
    pdm: {
      ...PDM,
      onlyTasks: true,
      own: /^(?:add|build|cache|config|export|fix|import|info|init|install|list|lock|new|outdated|publish|remove|search|show|sync|update|use|venv)$/,
    },
    'hatch run': HATCH,
    'hatch env run': { ...HATCH, options: 'i|include= x|exclude= f|filter=' },
    'pipenv run': { files: ['Pipfile'], tables: ['scripts'] },
    'pixi run': PIXI,
    'pixi r': PIXI,
    poe: {
      options: 'project|C|directory|root= e|executor= X|executor-opt= d|dry-run',
      files: ['pyproject.toml', 'poe_tasks.toml'],
      tables: ['tasks', 'groups.*.tasks'],
      again: 'poe',
      onlyTasks: true,
    },
  } satisfies Record<string, Runner>,
  (runner: Runner, globals) => ({
    ...runner,
    parse: optionParser(`${globals} h|help ${runner.options ?? ''}`, { stopAtOperand: true, exact: true }),
  }),
);

export const pythonPrograms: Programs = { pdm: pythonTask, hatch: pythonTask, pipenv: pythonTask, pixi: pythonTask };

export async function pythonTask(call: Call): Promise<Result | void> {
  const found = RUNNERS.find(call);
  if (!found) return;
  const runner = found.entry;
  const options = runner.parse(found.args);
  const { environment, argv } = commandOf(call, options);
  const [word, ...args] = argv;
  if (!word || options.has('help', 'dry-run')) return;

  const project = options.has('executable') ? undefined : await projectOf(call, runner, options, environment);
  const isTask = !runner.own?.test(word.text) && !!project?.tasksNamed(word.text).length;
  const outputs: Value[] = [];
  const run = async (name: string, passed: readonly Value[]): Promise<void> => {
    for (const task of project?.tasksNamed(name) ?? [])
      if (project) outputs.push(await runTask(call, runner, project, { name, task, args: passed }));
  };
  const hooks = call.name !== 'pdm' ? [] : runner.own?.test(word.text) ? [word.text] : ['run', word.text];
  for (const hook of hooks) await run(`pre_${hook}`, []);
  if (isTask) await run(word.text, args[0]?.text === '--' ? args.slice(1) : args);
  else if (!runner.onlyTasks) outputs.push((await runCommand(call, word, args)).stdout);
  for (const hook of hooks) await run(`post_${hook}`, []);
  return outputs.length > 0 ? { stdout: concat(outputs) } : undefined;
}

/** hatch takes `+NAME=VALUE` to pick from a matrix, and `ENV:` before the command. */
function commandOf(call: Call, options: Options): { environment: string; argv: readonly Value[] } {
  const [word, ...args] = options.operands.slice(options.operands.findIndex(({ text }) => !/^[+-].*=/.test(text)));
  if (call.name !== 'hatch' || !word) return { environment: '', argv: options.operands };
  const [prefix = '', named] = /^([\w.-]*):/.exec(word.text) ?? [];
  const environment = named ?? (options.value('env') ?? call.variable('HATCH_ENV'))?.text;
  return { environment: environment || 'default', argv: [derive(word.text.slice(prefix.length), word), ...args] };
}

function runCommand(call: Call, word: Value, args: readonly Value[]): Promise<Result> {
  if (call.name === 'pixi' && args.length === 0) return call.shell(word);
  return call.run([...(/^\w+=/.test(word.text) ? [literal('env')] : []), word, ...args]);
}

interface Project {
  readonly cookbook: Cookbook;
  readonly environment: string;
  /** Several, where features or platforms each have their own. */
  tasksNamed(name: string): unknown[];
}

function projectOf(call: Call, runner: Runner, options: Options, environment: string): Promise<Project | undefined> {
  const named = options.value('project') ?? literal('.');
  return searchCookbooks(call, named, runner.files, (cookbook) => {
    const document = parseToml(cookbook.text);
    const [settings = document] = valuesAt(document, ['tool', call.name]);
    // A hatch environment inherits the scripts that it does not define.
    const [template = 'default'] = stringsIn(valuesAt(settings, ['envs', environment, 'template']));
    const layers = [environment, template].map((name) =>
      runner.tables.flatMap((keys) =>
        valuesAt(
          settings,
          keys.split('.').map((key) => (key === 'ENV' ? name : key)),
        ),
      ),
    );
    const tasksNamed = (name: string): unknown[] =>
      layers.map((tables) => valuesAt(tables, ['*', name])).find(({ length }) => length > 0) ?? [];
    return layers.flat().length > 0 ? { cookbook, environment, tasksNamed } : undefined;
  });
}

async function runTask(
  call: Call,
  { again, placeholder }: Runner,
  project: Project,
  { name, task, args }: { readonly name: string; readonly task: unknown; readonly args: readonly Value[] },
): Promise<Value> {
  const { cookbook, environment } = project;
  const { cwd, working_dir: inner = cwd } = Object(task) as Table;
  const beside =
    typeof inner === 'string' ? literal(inner.replace(/^(?!\/)/, () => `${cookbook.directory.text}/`)) : undefined;
  const parameters = parametersOf(task, args);
  const fill = (_: string, key: string, fallback: unknown): string => {
    if (key === 'args') return args.length > 0 ? '"$@"' : filled(stringsIn(fallback).join(''));
    if (Object.hasOwn(parameters, key)) return `\${${key}}`;
    return key === 'pdm' ? key : key === 'home' ? '${HOME}' : key === 'root' ? cookbook.directory.text : HOLE;
  };
  const filled = (text: string): string => (placeholder ? text.replace(placeholder, fill) : text);
  const steps = stepsOf(task, call.name === 'hatch');
  const placesArgs = Object.keys(parameters).length > 0 || steps.some(({ text }) => text.includes('{args'));

  const outputs: Value[] = [];
  for (const step of steps) {
    const command = step.text.replace(/^- /, '');
    const refers = step.mayRefer && project.tasksNamed(command.split(/\s/, 1)[0] ?? '').length > 0;
    const text = refers ? `${again} ${environment && `${environment}:`}${filled(command)}` : filled(command);
    const script = { cookbook, name, text, args: step.takesArgs ? args : [], placesArgs };
    // hatch stays where it was started.
    const directory = call.name === 'hatch' ? literal('.') : refers ? undefined : beside;
    outputs.push(await runOnce(call, script, { cwd: directory, env: parameters }));
  }
  return derive(HOLE, ...outputs);
}

/** The tools' keys differ but don't clash, so one reading serves them all. */
function stepsOf(task: unknown, mayRefer: boolean, takesArgs: boolean = true): Step[] {
  if (typeof task === 'string') return [{ text: task, mayRefer, takesArgs }];
  if (Array.isArray(task)) return task.flatMap((item) => stepsOf(item, true, takesArgs));
  if (typeof task !== 'object') return [];
  const under = (...keys: string[]): unknown[] => keys.flatMap((key) => valuesAt(task, [key]));
  const commands = under('cmd', 'shell').map((words) =>
    Array.isArray(words) ? stringsIn(words).map(quoted).join(' ') : words,
  );
  return [
    ...stepsOf(under('depends-on', 'depends_on', 'deps'), true, false),
    ...commands.flatMap((command) => stepsOf(command, false, takesArgs)),
    ...stepsOf(under('composite', 'sequence', 'parallel', 'switch', 'ref', 'task'), true, takesArgs),
  ];
}

function quoted(word: string): string {
  return /^[^{]*\s/.test(word) ? `'${word.replaceAll("'", String.raw`'\''`)}'` : word;
}

/** The arguments that a pixi or poe task declares: given as `--NAME VALUE` or by position, or else the default. */
function parametersOf(task: unknown, args: readonly Value[]): Record<string, Value> {
  const { args: declared } = Object(task) as Table;
  const entries = Object.entries(Object(declared) as Table).map(([key, item], index) => {
    const { arg, name = arg, default: fallback } = Object(item) as Table;
    const [known = key] = stringsIn([item, name]);
    const options = optionParser(`${known}=`)(args);
    const given = options.value(known) ?? (options.given.length === 0 ? args[index] : undefined);
    return [known, given ?? stringsIn(fallback).map(literal)[0] ?? UNKNOWN] as const;
  });
  return Object.fromEntries(entries);
}

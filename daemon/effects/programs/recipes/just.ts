import { concat, derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { cookbookAt, nearestCookbook } from './find.ts';

interface Recipe {
  readonly parameters: readonly { readonly name: string; readonly fallback: string; readonly variadic: boolean }[];
  readonly dependencies: readonly string[];
  readonly body: string[];
}

const justOptions: ReturnType<typeof optionParser> = optionParser(
  `f|justfile= d|working-directory= set= c|command n|dry-run l|list s|show h|help V|version alias-style= ceiling= chooser=
  color= command-color= cygpath= dotenv-filename= E|dotenv-path= dump-format= group= list-heading= list-prefix= shell=
  shell-arg= tempdir= timestamp-format=`,
  { stopAtOperand: true, exact: true },
);

/** With one of these, no recipe is run. */
const QUERIES: readonly string[] =
  'n l s h V summary dump json evaluate variables groups usage fmt init edit completions changelog man'.split(' ');

const STRING = /^(?:'([^']*)'|"([^"]*)")$/;

/** Plain just: string variables, recipes with parameters, and their dependencies. Other expressions count as unknown. */
export async function just(call: Call): Promise<Result | void> {
  const options = justOptions(withSetJoined(call.args));
  if (options.has(...QUERIES)) return;
  if (options.has('command')) return call.run(options.operands, { cwd: options.value('d') });
  const named = options.value('f');
  const cookbook = await (named
    ? cookbookAt(call, named)
    : nearestCookbook(call, literal('.'), ['justfile', 'Justfile', '.justfile']));
  if (!cookbook) return;
  const { variables, recipes } = readJustfile(cookbook.text);
  const launch = { cwd: options.value('d') ?? cookbook.directory, inScript: cookbook.inScript };

  const words = [...options.values('set'), ...options.operands].map(({ text }) => text);
  while (/^[\w-]+=/.test(words[0] ?? ''))
    variables.set(...((words.shift() ?? '').split(/=(.*)/s, 2) as [string, string]));
  if (words.length === 0) words.push([...recipes.keys()][0] ?? '');

  const outputs: Value[] = [];
  const seen = new Set<Recipe>();
  async function run(recipe: Recipe | undefined, args: string[]): Promise<void> {
    if (!recipe) return;
    const scope = new Map(variables);
    for (const { name, fallback, variadic } of recipe.parameters)
      scope.set(name, args.splice(0, variadic ? args.length : 1).join(' ') || fallback);
    if (seen.has(recipe)) return;
    seen.add(recipe);
    for (const dependency of recipe.dependencies) await run(recipes.get(dependency), []);
    const lines = recipe.body.map((line) =>
      line.replace(/\{\{\s*(.*?)\s*\}\}/g, (_, expression: string) => scope.get(expression) ?? stringIn(expression)),
    );
    const shebang = lines[0]?.startsWith('#!') ? lines[0] : undefined;
    if (shebang && !/sh\b/.test(shebang)) return;
    for (const text of shebang ? [lines.join('\n')] : lines)
      outputs.push((await call.shell(literal(text.replace(/^[@-]+/, '')), launch)).stdout);
  }
  while (words.length > 0) await run(recipes.get(words.shift() ?? ''), words);
  return { stdout: derive(HOLE, ...outputs) };
}

/** `--set NAME VALUE` takes two words, and becomes `--set NAME=VALUE`. */
function withSetJoined(args: readonly Value[]): readonly Value[] {
  const words = [...args];
  for (let at = 0; at + 2 < words.length; at++)
    if (words[at]?.text === '--set') words.splice(at + 1, 2, concat(words.slice(at + 1, at + 3), '='));
  return words;
}

function readJustfile(text: string): { variables: Map<string, string>; recipes: Map<string, Recipe> } {
  const variables = new Map<string, string>();
  const recipes = new Map<string, Recipe>();
  const aliases: [string, string][] = [];
  let current: Recipe | undefined;
  for (const line of text.replace(/\\\n[ \t]*/g, ' ').split('\n')) {
    if (/^[ \t]/.test(line)) {
      current?.body.push(line.trim());
      continue;
    }
    const [, keyword, variable, expression = ''] = /^(?:(export|alias|set) +)?([\w-]+) *:= *(.*)/.exec(line) ?? [];
    const [, name, parameters = '', dependencies = ''] =
      /^@?([\w-]+)((?:'[^']*'|"[^"]*"|[^:'"])*):(?!=)([^#]*)/.exec(line) ?? [];
    if (variable !== undefined) {
      if (keyword === 'alias') aliases.push([variable, expression.trim()]);
      else variables.set(variable, stringIn(expression.trim()));
    } else if (name !== undefined) {
      current = { parameters: parametersIn(parameters), dependencies: dependencies.match(/[\w-]+/g) ?? [], body: [] };
      recipes.set(name, current);
    }
  }
  for (const [alias, target] of aliases) {
    const recipe = recipes.get(target);
    if (recipe) recipes.set(alias, recipe);
  }
  return { variables, recipes };
}

function parametersIn(text: string): Recipe['parameters'] {
  return [...text.matchAll(/([+*]?)\$?([\w-]+)(?:=('[^']*'|"[^"]*"|\S+))?/g)].map(([, mark, name = '', given]) => ({
    name,
    variadic: mark !== '',
    fallback: given === undefined ? (mark === '*' ? '' : HOLE) : stringIn(given),
  }));
}

function stringIn(expression: string): string {
  const [, single, double] = STRING.exec(expression) ?? [];
  return single ?? double ?? HOLE;
}

import path from 'node:path';
import { concat, HOLE, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { cookbookAt, nearestCookbook } from './find.ts';
import { runOnce } from './script.ts';
import { stringsIn, type Table, valuesAt } from './tables.ts';

const parse = optionParser(
  'd|dir= t|taskfile= C|concurrency= I|interval= o|output= sort= idle|n|dry|l|list|a|list-all|summary|status|i|init|h|help|version',
  { exact: true },
);

const FILES: readonly string[] = ['Taskfile', 'taskfile', 'Taskfile.dist'].flatMap((name) => [
  `${name}.yml`,
  `${name}.yaml`,
]);

/** The tasks of a Taskfile. Included files are not read, and of templates only plain variables. */
export async function task(call: Call): Promise<Result | void> {
  const options = parse(call.args);
  if (options.has('idle')) return;
  const named = options.value('taskfile');
  const cookbook = await (named
    ? cookbookAt(call, named)
    : nearestCookbook(call, options.value('dir') ?? literal('.'), FILES));
  if (!cookbook) return;

  const file = await parseYaml(cookbook.text);
  const words = options.operands.slice(0, options.beforeDashes).map(({ text }) => text);
  const args = options.operands.slice(words.length);
  const given = Object.fromEntries(words.map((word) => /^(\w+)=(.*)/s.exec(word)?.slice(1) ?? [])) as Table;
  const wanted = words.filter((word) => !word.includes('='));
  const outputs: Value[] = [];
  // A set's iterator also visits what is added on the way.
  const names = new Set(wanted.length > 0 ? wanted : ['default']);
  for (const name of names) {
    const hasAlias = (other: unknown): boolean => valuesAt(other, ['aliases', '*']).includes(name);
    const found = valuesAt(file, ['tasks', name])[0] ?? valuesAt(file, ['tasks', '*']).find(hasAlias);
    const { cmd = found, cmds = cmd, deps, dir = '.', vars } = Object(found) as Table;
    const variables = {
      ROOT_DIR: cookbook.directory.text,
      ...(Object(file.vars) as Table),
      ...given,
      ...(Object(vars) as Table),
    };
    const steps = [cmds].flat().flatMap((step) => [step, ...valuesAt(step, ['cmd']), ...valuesAt(step, ['defer'])]);
    for (const other of stringsIn([deps, ...valuesAt([deps, steps].flat(), ['*', 'task'])].flat())) names.add(other);
    const cwd = literal(path.resolve(cookbook.directory.text, filled(stringsIn(dir).join(''), variables)));
    for (const step of stringsIn(steps)) {
      const text = filled(step, { ...variables, CLI_ARGS: '"$@"' });
      outputs.push(await runOnce(call, { cookbook, name, text, args, placesArgs: true }, { cwd }));
    }
  }
  return outputs.length > 0 ? { stdout: concat(outputs) } : undefined;
}

/** Errors are passed over, as Task's own parser may accept the text. */
async function parseYaml(text: string): Promise<Table> {
  const yaml = await import('yaml');
  try {
    return Object(yaml.parse(text, { merge: true, logLevel: 'silent', maxAliasCount: -1 })) as Table;
  } catch {
    // An alias or a merge that names no map, which Task refuses too.
    return {};
  }
}

function filled(text: string, variables: Table): string {
  return text.replace(/\{\{([^{}]*)\}\}/g, (_, inner: string) => {
    const value = variables[inner.trim().slice(1)];
    return typeof value === 'string' && !value.includes('{{') ? value : HOLE;
  });
}

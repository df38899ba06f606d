/** Programs that run a script in each package of a monorepo. Their own settings, such as task graphs, are not read. */
import { concat, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { runAcross } from './packages.ts';

const parse = optionParser(
  `filter|F|scope|projects|p= targets|target|t= dry-run|dry=? graph=? h|help concurrency= cache-dir= env-mode= log-order=
  output-logs= ui= base= head= exclude= configuration|c= output-style=`,
  { exact: true },
);

/** turbo's commands that run no script. */
const OWN_COMMANDS: RegExp =
  /^(?:bin|boundaries|daemon|gen|generate|info|link|login|logout|ls|prune|query|scan|unlink)$/;

export async function monorepo(call: Call): Promise<Result | void> {
  const options = parse(call.args);
  if (options.has('dry-run', 'graph', 'help')) return;
  const words = options.operands.slice(0, options.beforeDashes).map(({ text }) => text);
  const listed = (name: string): string[] => options.values(name).flatMap(({ text }) => text.split(','));
  const outputs: Value[] = [];
  for (const task of call.name === 'nx' ? nxTasks(words, listed('targets')) : tasksOf(call.name, words)) {
    const [script = '', project] = task.split('#').reverse();
    outputs.push((await runAcross(call, script, project ? [project] : listed('filter'))).stdout);
  }
  const stdout = concat(outputs);
  return stdout.text ? { stdout } : undefined;
}

/** Each is `SCRIPT` or `PACKAGE#SCRIPT`. */
function tasksOf(program: string, words: readonly string[]): readonly string[] {
  const [verb = ''] = words;
  if (program === 'lerna') return verb === 'run' ? words.slice(1, 2) : [];
  return /^(?:run|watch)$/.test(verb) ? words.slice(1) : OWN_COMMANDS.test(verb) ? [] : words;
}

function nxTasks([verb = '', ...rest]: readonly string[], targets: readonly string[]): readonly string[] {
  if (/^(?:run-many|affected)$/.test(verb)) return [...targets, ...rest];
  const [first] = rest;
  if (!first) return [];
  // After the target may stand a configuration, or more of the script's name.
  const named = first.replace(':', '#');
  return verb === 'run' ? [...new Set([named, named.replace(/:[^:]*$/, '')])] : [`${first}#${verb}`];
}

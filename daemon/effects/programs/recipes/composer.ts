import { parse as parseJson } from 'jsonc-parser';
import { concat, literal, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { nearestCookbook } from './find.ts';
import { runOnce } from './script.ts';
import { stringsIn, valuesAt } from './tables.ts';

const parse = optionParser('d|working-dir= timeout= h|help l|list', { exact: true });

const EVENTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    install: 'install',
    i: 'install',
    update: 'update',
    u: 'update',
    upgrade: 'update',
    require: 'update',
  }),
);

/** The scripts of `composer.json`: one by its name, or those around an install or an update. */
export async function composer(call: Call): Promise<Result | void> {
  const options = parse(call.args);
  const isRun = /^run(?:-script)?$/.test(options.operands[0]?.text ?? '');
  const [word, ...args] = options.operands.slice(isRun ? 1 : 0);
  if (!word || options.has('help', 'list', 'dry-run', 'no-scripts')) return;
  const cookbook = await nearestCookbook(call, options.value('d') ?? literal('.'), ['composer.json']);
  if (!cookbook) return;

  const manifest: unknown = parseJson(cookbook.text);
  const event = isRun ? undefined : EVENTS.get(word.text);
  const outputs: Value[] = [];
  for (const name of event ? [`pre-${event}-cmd`, 'post-autoload-dump', `post-${event}-cmd`] : [word.text]) {
    for (const line of valuesAt(manifest, ['scripts', name]).flatMap(stringsIn)) {
      // Any other word after `@` names a script.
      const text = line.replace(/^@(?=(?:php|composer) )/, '').replace(/^@(\S+)/, 'composer run $1 --');
      outputs.push(await runOnce(call, { cookbook, name, text, args: event ? [] : args }));
    }
  }
  return outputs.length > 0 ? { stdout: concat(outputs) } : undefined;
}

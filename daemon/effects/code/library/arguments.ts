import { HOLE, isKnown, UNKNOWN, type Value } from '../../../shell/value.ts';
import type { Model, Use } from '../runtime.ts';
import { listOf, textOf, type Thing, truthOf, unknown } from '../thing.ts';

/** Python's `argparse`, for flags and for arguments that take one value. Anything else leaves every value unknown. */
export const argumentParser: Model = ({ runtime, apply }) => {
  const declared: Thing[] = [];
  const declare = async (given: Thing): Promise<Thing> => (declared.push(given), unknown());
  let isPlain = true;
  const giveUp = async (): Promise<Thing> => ((isPlain = false), unknown());
  const parse = async ({ items = [], entries }: Thing): Promise<Thing> =>
    (isPlain && items.length === 0 && !entries ? await parsed(declared, runtime.argv.slice(1), apply) : undefined) ??
    unknown();
  const methods = Object.entries({ add_argument: declare, set_defaults: giveUp, parse_args: parse });
  return { value: UNKNOWN, entries: new Map(methods.map(([name, native]) => [name, { value: UNKNOWN, native }])) };
};

async function parsed(
  declared: readonly Thing[],
  argv: readonly Value[],
  apply: Use['apply'],
): Promise<Thing | undefined> {
  const rest = [...argv];
  const values = new Map<string, Thing>();
  const isOption = ({ items }: Thing): boolean => items?.[0]?.value.text.startsWith('-') === true;
  for (const argument of [...declared.filter(isOption), ...declared.filter((each) => !isOption(each))]) {
    const { items = [], entries } = argument;
    const names = items.map(({ value }) => value.text);
    const action = entries?.get('action')?.value.text;
    if (entries?.has('nargs') || (action && action !== 'store_true')) return undefined;
    const at = isOption(argument) ? rest.findIndex(({ text }) => names.includes(text)) : 0;
    const given = at < 0 ? undefined : rest.splice(at, action || !isOption(argument) ? 1 : 2).at(-1);
    const value = given ? textOf(given) : (entries?.get('default') ?? truthOf(false));
    const name = entries?.get('dest')?.value.text ?? names.find((each) => each.startsWith('--')) ?? names[0] ?? HOLE;
    const typed = entries?.has('type') && value.truth !== false ? await apply(entries.get('type'), [value]) : value;
    values.set(name.replace(/^-+/, '').replaceAll('-', '_'), action ? truthOf(at >= 0 || value.truth) : typed);
  }
  return rest.length === 0 && argv.every(isKnown) ? listOf([], values) : undefined;
}

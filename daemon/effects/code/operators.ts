import { concat, derive, HOLE, knownText, type Value } from '../../shell/value.ts';
import { joinPaths, pathOf } from './library/paths.ts';
import { found } from './library/patterns.ts';
import type { Runtime } from './runtime.ts';
import { append, either, isText, itemsOf, listOf, textOf, type Thing, truthOf, unknown } from './thing.ts';

const MAX_COMPARISONS = 1_000_000;

export async function operate(runtime: Runtime, operator: string, left: Thing, right: Thing): Promise<Thing> {
  switch (operator) {
    case '+':
    case '.':
      if (left.items) return listOf([...left.items, ...itemsOf(right)]);
      // Ruby's Pathname. A library's plain paths are taken for one too, but what is added to those starts with a slash.
      if (runtime.language === 'ruby' && left.name === 'Path' && !right.value.text.startsWith('/'))
        return pathOf(joinPaths([left.value, right.value]));
      return left.isNumber && operator === '+' ? unknown() : textOf(concat([left.value, right.value]));
    case '/':
      return left.name === 'Path' || right.name === 'Path' ? pathOf(joinPaths([left.value, right.value])) : unknown();
    case '%':
      return textOf(formatted(left.value, right.items ?? [right]));
    case '<<':
      await left.sink?.(right.value);
      append(left, [right]);
      return left;
    case '==':
    case '===':
    case 'eq':
      return truthOf(equal(left, right));
    case 'is':
      return truthOf(left.name === 'Match' ? equal(left, right) : undefined);
    case '!=':
    case '!==':
    case 'ne':
      return negated(truthOf(equal(left, right)));
    case '=~':
      return { ...unknown(runtime.language === 'perl' ? left : undefined), truth: found(runtime, right, left) };
    case '!~':
      return negated(truthOf(found(runtime, right, left)));
    case '-':
    case '&':
      if (!left.items || left.entries) return unknown();
      if (left.items.length * (right.items?.length ?? 1) > MAX_COMPARISONS) return unknown(left);
      return listOf(left.items.filter((item) => contains(right, item) !== (operator === '-')));
    case 'in':
      return truthOf(contains(right, left));
    case '&&':
    case 'and':
      return right.truth === false || left.truth ? right : { ...right, truth: undefined };
    case '||':
    case '??':
    case 'or':
      if (left.isUnset || left.truth === false) return right;
      return knownText(left.value)
        ? left
        : right.truth
          ? right
          : { ...either(right, left), truth: undefined, isVariable: left.isVariable && !right.value.origins.length };
    case '|':
    case '^':
      return unknown(left, right);
    default:
      return unknown();
  }
}

export function negated({ truth }: Thing): Thing {
  return truthOf(truth === undefined ? undefined : !truth);
}

export function contains(whole: Thing, part: Thing): boolean | undefined {
  if (whole.entries) return undefined;
  if (!whole.items) return isText(whole) && isText(part) ? whole.value.text.includes(part.value.text) : undefined;
  const matches = whole.items.map((item) => equal(item, part));
  return matches.includes(true) || (matches.includes(undefined) || matches.length === 0 ? undefined : false);
}

/** printf's `%s` and its kin. */
export function formatted(template: Value, args: readonly Thing[]): Value {
  let next = 0;
  const text = template.text.replace(/%[-\d.]*[a-z%]/g, (field) =>
    field === '%%' ? '%' : (args[next++]?.value.text ?? HOLE),
  );
  return derive(text, template, unknown(...args).value);
}

function equal(left: Thing, right: Thing): boolean | undefined {
  if (left.name === 'Match' && left.truth !== undefined && right.truth !== undefined) return left.truth === right.truth;
  return isText(left) && isText(right) ? left.value.text === right.value.text : undefined;
}

import { hash } from 'node:crypto';
import type { Effect } from '../effect.ts';
import type { Match } from '../verdict.ts';
import { digestOfArguments } from './conditions.ts';
import { escapeGlob } from './globs.ts';
import type { RuleSource } from './schema.ts';

/** The rules that approving "always" writes: each lifts what asked about one effect, for that effect and project. */
export function overridesFor(project: string, matches: readonly Match[]): RuleSource[] {
  const asked = new Map<Effect, string[]>();
  for (const { effect, decision, rule } of matches) if (decision === 'ask') asked.getOrInsert(effect, []).push(rule);

  const rules = [...asked].map(([effect, overrides]): RuleSource => {
    const conditions = {
      overrides,
      project: [escapeGlob(project)],
      effect: [effect.kind],
      operation: [effect.operation],
      ...(effect.resource.trim() && { resource: [escapeGlob(effect.resource)] }),
      ...(effect.kind === 'tool' && { arguments_sha256: digestOfArguments(effect) }),
      ...(effect.command && { argv: [...effect.command.argv] }),
    };
    const id = `always.${hash('sha256', JSON.stringify(conditions)).slice(0, 10)}`;
    return { id, decision: 'allow', reason: 'Approved for always', ...conditions };
  });
  return [...new Map(rules.map((rule) => [rule.id, rule])).values()];
}

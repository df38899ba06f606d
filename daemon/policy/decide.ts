import type { Effect } from '../effect.ts';
import { DECISIONS, type Decision, type Match } from '../verdict.ts';
import type { Context } from './conditions.ts';
import type { Matcher } from './matcher.ts';
import type { Rule } from './rule.ts';

export interface Outcome {
  readonly decision: Decision;
  /** For each effect, the strictest rules that match it and stand. Strictest first. */
  readonly matches: readonly Match[];
  /** The effects that a trusted rule allows by an override. Risk leaves them alone. */
  readonly overridden: ReadonlySet<Effect>;
}

/** The strictest matching rule wins, unless a milder one that matches the same effect overrides it. No rule: allow. */
export function decide(effects: readonly Effect[], matching: Matcher, context: Context): Outcome {
  const matches: Match[] = [];
  const overridden = new Set<Effect>();
  for (const effect of effects) {
    const rules = withoutFallbacks(matching(effect, context));
    const standing = rules.filter((rule) => !rules.some((other) => lifts(other, rule)));
    const strictest = standing.reduce((most, rule) => Math.max(most, strictness(rule)), 0);
    for (const rule of standing.filter((candidate) => strictness(candidate) === strictest)) {
      const { id, decision, layer, reason, instead, remember } = rule;
      matches.push({ effect, decision, rule: id, layer, reason, instead, remember });
      if (decision === 'allow' && rule.overrides.length > 0) overridden.add(effect);
    }
  }
  matches.sort((one, other) => strictness(other) - strictness(one));
  return { decision: matches[0]?.decision ?? 'allow', matches, overridden };
}

/** A fallback gives way to a rule that names the command and is as strict, so that overriding that one is enough. */
function withoutFallbacks(rules: readonly Rule[]): Rule[] {
  const isCloser = (other: Rule, rule: Rule): boolean =>
    !other.source.fallback &&
    [other.source, ...(other.source.any ?? [])].some(({ command }) => command) &&
    strictness(other) >= strictness(rule);
  return rules.filter((rule) => !rule.source.fallback || !rules.some((other) => isCloser(other, rule)));
}

export function lifts(milder: Rule, stricter: Rule): boolean {
  return !stricter.locked && milder.overrides.includes(stricter.id) && strictness(milder) < strictness(stricter);
}

function strictness({ decision }: { readonly decision: Decision }): number {
  return DECISIONS.indexOf(decision);
}

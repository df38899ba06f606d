import { lifts } from '../../../daemon/policy/decide.ts';
import type { Policy } from '../../../daemon/policy/layers.ts';
import { createMatcher } from '../../../daemon/policy/matcher.ts';
import { RISK_RULE, type Rule } from '../../../daemon/policy/rule.ts';
import type { Example, RuleSource } from '../../../daemon/policy/schema.ts';
import type { Trial } from './examples.ts';
import { mistakesIn } from './mistakes.ts';

export interface Advice {
  readonly rule: string;
  readonly message: string;
  /** The ids that the rule would have to name in `overrides` to have an effect. */
  readonly overrides: readonly string[];
}

/** Says where a rule does not do what its author likely means: it can't match, lifts nothing, or can't override. */
export async function adviseOn(rule: Rule, policy: Policy, trial: Trial): Promise<Advice[]> {
  const problems = [
    ...mistakesIn(rule.source),
    ...rule.overrides.flatMap((id) => overrideProblem(rule, id, policy) ?? []),
  ];
  const advice = problems.map((message): Advice => ({ rule: rule.id, message, overrides: [] }));
  if (rule.decision !== 'allow') return advice;

  const overrides = await rulesInTheWay(rule, policy, trial);
  const idle = rule.overrides.length === 0 ? 'has no effect: the strictest matching rule wins' : 'is not enough';
  if (overrides.length > 0) {
    const all = [...rule.overrides, ...overrides].join(', ');
    advice.push({ rule: rule.id, overrides, message: `${idle}. To lift what stops it, set \`overrides: [${all}]\`` });
  } else if (rule.overrides.length === 0) {
    const message = `${idle}. Name the rule to lift in \`overrides\`; \`vibesec explain\` shows its id`;
    advice.push({ rule: rule.id, overrides, message });
  }
  return advice;
}

function overrideProblem(rule: Rule, id: string, policy: Policy): string | undefined {
  const targets = policy.rules.filter((other) => other.id === id && other !== rule);
  if (id === RISK_RULE || targets.some((target) => lifts(rule, target))) return undefined;
  if (targets.length === 0) return `overrides ${id}, but there is no such rule`;
  return `cannot override ${id}, which is ${targets.some(({ locked }) => locked) ? 'locked' : 'no stricter'}`;
}

/** The unlocked rules that stop effects which this rule matches, in its examples or in guesses made from it. */
async function rulesInTheWay(rule: Rule, policy: Policy, trial: Trial): Promise<string[]> {
  const own = createMatcher([rule]);
  const ids = new Set<string>();
  const matching: Policy['matching'] = (effect, context) => {
    const rules = policy.matching(effect, context);
    if (own(effect, context).length > 0)
      for (const other of rules)
        if (other.decision !== 'allow' && !other.locked && !rule.overrides.includes(other.id)) ids.add(other.id);
    return rules;
  };
  for (const example of rule.source.examples?.allowed ?? guessExamples(rule.source))
    await trial(example, { ...policy, matching }, rule);
  return [...ids];
}

function guessExamples({ command = [], command_pattern, resource = [] }: RuleSource): Example[] {
  const fromPattern = command_pattern?.replace(/^\^|\$$|\\b|\.[*+]/g, '').replace(/\\s[*+]?/g, ' ');
  return [
    ...command.map((pattern) => pattern.replace(/\|\S*| (!\S+|\*\*|\$)/g, '').replaceAll('*', 'x')),
    ...(fromPattern ? [fromPattern.replaceAll('\\', '')] : []),
    ...resource
      .map((glob) => glob.replace(/\*+/g, 'x'))
      .flatMap((name) => [{ read: name }, { write: name }, { fetch: `https://${name}` }]),
  ];
}

import type { Step } from '../../../daemon/action.ts';
import { createJudge } from '../../../daemon/gate/judge.ts';
import type { Policy } from '../../../daemon/policy/layers.ts';
import { createMatcher } from '../../../daemon/policy/matcher.ts';
import type { Rule } from '../../../daemon/policy/rule.ts';
import type { Example } from '../../../daemon/policy/schema.ts';
import { listed } from '../../../daemon/text.ts';
import type { Verdict } from '../../../daemon/verdict.ts';
import { stepOf, type LocalEngine } from '../judging.ts';

export interface ExampleResult {
  readonly rule: string;
  readonly example: Example;
  readonly expected: 'stopped' | 'allowed';
  /** Absent if the example holds. */
  readonly problem?: string;
}

/** Judges an example in a project, under any policy, as the agent that the rule is about. */
export type Trial = (example: Example, policy: Policy, rule: Rule) => Promise<Verdict>;

export function trialIn(engine: LocalEngine, cwd: string): Trial {
  return (example, policy, { source }) => {
    const judge = createJudge({ ...engine, policies: { policyFor: async () => policy } });
    const agent = source.agent?.[0]?.split('|')[0];
    return judge(engine.actionOf(stepOfExample(example, engine.paths.home), cwd), { agent });
  };
}

/** A stopped example must be stopped by the policy, and by its rule alone. An allowed one must pass the whole policy. */
export async function runExamples(rule: Rule, policy: Policy, trial: Trial): Promise<ExampleResult[]> {
  const { stopped = [], allowed = [] } = rule.source.examples ?? {};
  const alone: Policy = { ...policy, matching: createMatcher([rule]) };
  const results: ExampleResult[] = [];
  for (const example of stopped) {
    let problem: string | undefined;
    const verdict = rule.decision === 'allow' ? undefined : await trial(example, alone, rule);
    if (verdict && verdict.rule !== rule.id)
      problem = `this rule does not match it. All that it does here: ${listed(verdict.effects.map(({ summary }) => summary)) || 'nothing'}`;
    else if ((await trial(example, policy, rule)).decision === 'allow') problem = 'it is allowed';
    results.push({ rule: rule.id, example, expected: 'stopped', problem });
  }
  for (const example of allowed) {
    const verdict = await trial(example, policy, rule);
    const problem = verdict.decision === 'allow' ? undefined : `it is stopped by ${verdict.rule}`;
    results.push({ rule: rule.id, example, expected: 'allowed', problem });
  }
  return results;
}

function stepOfExample(example: Example, home: string): Step {
  if (typeof example === 'string') return stepOf('shell', example, home);
  if ('read' in example) return stepOf('read', example.read, home);
  if ('write' in example) return stepOf('write', example.write, home, example.content);
  if ('connect' in example) return { tool: 'fetch', url: example.connect, egress: {} };
  if ('fetch' in example) return stepOf('fetch', example.fetch, home);
  const { server, tool: name, change } = example;
  return { tool: 'call', server, name, arguments: example.arguments ?? {}, change };
}

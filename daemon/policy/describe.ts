import type { Decision } from '../verdict.ts';
import type { Policy, Settings, Trust } from './layers.ts';

export interface RuleDescription {
  readonly id: string;
  readonly decision: Decision;
  readonly layer: string;
  readonly locked: boolean;
  readonly reason: string;
  readonly instead?: string;
  readonly remember: boolean;
  readonly overrides: readonly string[];
  /** As in the policy file. */
  readonly conditions: Readonly<Record<string, unknown>>;
}

export interface PolicyDescription {
  readonly settings: Settings;
  readonly trust: Trust;
  readonly rules: readonly RuleDescription[];
}

const NOT_CONDITIONS: ReadonlySet<string> = new Set(
  'id decision reason instead remember fallback overrides examples'.split(' '),
);

const described: WeakMap<Policy, PolicyDescription> = new WeakMap();

/** A policy as plain data, for people and the API. */
export function describePolicy(policy: Policy): PolicyDescription {
  const description = described.get(policy) ?? describe(policy);
  described.set(policy, description);
  return description;
}

function describe({ settings, trust, rules }: Policy): PolicyDescription {
  return {
    settings,
    trust,
    rules: rules.map(({ id, decision, layer, locked, reason, instead, remember, overrides, source }) => {
      const conditions = Object.fromEntries(Object.entries(source).filter(([key]) => !NOT_CONDITIONS.has(key)));
      return { id, decision, layer, locked, reason, instead, remember, overrides, conditions };
    }),
  };
}

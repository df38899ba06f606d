import { KNOWN_AGENTS, LOCATIONS } from '../../../daemon/agents/locations.ts';
import type { RuleSource } from '../../../daemon/policy/schema.ts';

type Key = 'resource' | 'command' | 'command_pattern' | 'program' | 'tool' | 'agent';

/** Spellings from other tools. Each is valid, since an odd name could match it, but what its author means will not. */
const MISTAKES: readonly (readonly [Key, RegExp, fix: string])[] = [
  ['resource', /^(?:[\w*]+:\/\/|[\w*.-]+:\d+$)/, 'give the host alone, with no scheme, port or path'],
  ['resource', /^[\d.]+\/\d+$/, 'write a range of addresses with *, as in 10.*'],
  ['resource', /^\$\{?[A-Z]/, "variables are not expanded: start at ~/, at / or at the project's root"],
  ['command', /\s(?:\|\|?|&&|>>?)\s/, 'a pattern meets one command at a time: name the one that matters'],
  ['command', /(?:^|[\s=])["'“‘]/, 'leave out the quotes, and write * for a space inside a word'],
  ['command', /^\w+=/, 'put variables in `assignments`'],
  ['command', /^\w+\(/, 'give the command alone, as in `git push`'],
  ['command_pattern', /^\/.+\/[gi]+$|^\/\^/, 'leave out the slashes around it'],
  ['program', /[\s/]/, "give the program's name alone, or use `command`"],
  ['tool', /\//, "put the server's name in `server`"],
  ...KNOWN_AGENTS.flatMap((id) =>
    LOCATIONS[id].programs
      .filter((name) => name !== id)
      .map((name) => ['agent', new RegExp(`^${name}$`, 'i'), `that agent's id is ${id}`] as const),
  ),
];

export function mistakesIn(rule: RuleSource): string[] {
  // Approving for always writes exact values, among them the URL of a git remote.
  if (rule.id.startsWith('always.')) return [];
  const parts = [rule, ...(rule.any ?? [])].flatMap((part) => [part, ...(part.unless ?? [])]);
  return MISTAKES.flatMap(([key, mistake, fix]) =>
    parts
      .flatMap((part) => part[key] ?? [])
      .filter((value) => mistake.test(value))
      .map((value) => `has \`${key}: ${value}\`, which is unlikely to match: ${fix}`),
  );
}

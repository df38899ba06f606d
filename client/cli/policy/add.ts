import { select, text } from '@clack/prompts';
import { UserError } from '../../../daemon/errors.ts';
import { readBuiltin } from '../../../daemon/policy/builtin.ts';
import { commandCompiler } from '../../../daemon/policy/command-pattern.ts';
import { openPassphrase } from '../../../daemon/passphrase/passphrase.ts';
import { parseRule } from '../../../daemon/policy/parse.ts';
import { ruleFrom } from '../../../daemon/policy/rule.ts';
import type { RuleSource } from '../../../daemon/policy/schema.ts';
import { DECISIONS } from '../../../daemon/verdict.ts';
import { connectIfRunning, connectToDaemon } from '../daemon.ts';
import { localEngine, type LocalEngine } from '../judging.ts';
import { paint, print, printJson } from '../output.ts';
import { shown } from '../verdict-view.ts';
import { adviseOn, type Advice } from './advice.ts';
import { trialIn } from './examples.ts';
import { agrees, answered, canPrompt } from '../prompts.ts';
import { trustProject } from './trust.ts';

/** Besides these, each option is the rule's key of the same name. */
export interface AddOptions extends Readonly<Record<string, unknown>> {
  readonly user?: boolean;
  readonly json?: boolean;
  readonly commandPattern?: string;
  readonly example?: readonly string[];
}

const SUBJECTS = [
  { value: 'command', label: 'A command', hint: 'make deploy' },
  { value: 'resource', label: 'A path or a host', hint: 'config/prod/**' },
  { value: 'command_pattern', label: 'A regular expression on commands', hint: '^make (deploy|release)' },
  { value: 'tool', label: 'An MCP tool', hint: 'delete_*' },
] as const;

export async function addRule({ user, json, commandPattern, example, ...flags }: AddOptions): Promise<void> {
  const engine = localEngine();
  const project = await engine.project();
  const layer = user ? 'user' : 'project';
  const interactive = canPrompt() && !json;
  const given = { ...flags, ...(commandPattern && { command_pattern: commandPattern }) };
  if (Object.keys(given).length === 0 && !interactive)
    throw new UserError("Describe the rule, as in: vibesec policy add --decision ask --command 'make deploy'");
  const draft: Record<string, unknown> = Object.keys(given).length > 0 ? given : await askForRule();
  if (example) draft.examples = { [String(draft.decision).toLowerCase() === 'allow' ? 'allowed' : 'stopped']: example };

  let rule = parseRule({ id: idFor(draft), ...draft });
  let advice = await adviceFor(rule, layer, engine, project);
  const inTheWay = advice.flatMap(({ overrides }) => overrides);
  if (interactive && inTheWay.length > 0 && (await agrees(`This is stopped by ${inTheWay.join(', ')}. Override?`))) {
    rule = { ...rule, overrides: [...(rule.overrides ?? []), ...inTheWay] };
    advice = await adviceFor(rule, layer, engine, project);
  }

  // Only a person may loosen the policy, and only the daemon can tell who is asking.
  const loosens = rule.decision === 'allow' || rule.overrides !== undefined;
  const needsDaemon = loosens || engine.paths.protectedUid !== undefined;
  // It also records who. But a rule that only tightens is worth neither starting it nor the passphrase.
  const daemon = needsDaemon
    ? await connectToDaemon()
    : openPassphrase(engine.paths).isRequired()
      ? undefined
      : await connectIfRunning();
  const written = await (daemon?.addRule({ layer, project, rule }) ?? engine.policies.addRule(layer, project, rule));
  if (json) return printJson({ ...written, rule, advice });
  print(`Added ${paint('bold', rule.id)} to ${shown(written.file)}`);
  for (const { message } of advice) print(`${paint('yellow', 'Note:')} ${shown(`${rule.id} ${message}`)}`);
  if (written.trusted) return;
  if (interactive) await trustProject({});
  else print('The file holds changes that are not trusted yet. Review them with `vibesec trust`');
}

async function askForRule(): Promise<Record<string, unknown>> {
  const required = (value: string | undefined): string | undefined => (value?.trim() ? undefined : 'Required');
  const subject = await answered(select({ message: 'What is the rule about?', options: [...SUBJECTS] }));
  const placeholder = SUBJECTS.find(({ value }) => value === subject)?.hint;
  const pattern = await answered(text({ message: 'Which?', placeholder, validate: required }));
  const options = DECISIONS.toReversed().map((value) => ({ value }));
  const decision = await answered(select({ message: 'What should happen?', options }));
  const reason = await answered(text({ message: 'Why?', validate: required }));
  return { decision, [subject]: pattern, reason };
}

/** Such as `ask-make-deploy`. */
function idFor({
  decision,
  command,
  command_pattern,
  resource,
  program,
  server,
  tool,
  effect,
}: Record<string, unknown>): string {
  const words = [decision, command, command_pattern, resource, program, server, tool, effect].flat().join(' ');
  return (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['rule']).slice(0, 6).join('-');
}

async function adviceFor(source: RuleSource, layer: string, engine: LocalEngine, project: string): Promise<Advice[]> {
  const rule = ruleFrom(source, { layer, locked: false, compileCommand: commandCompiler(readBuiltin().programs) });
  return adviseOn(rule, await engine.policies.policyFor(project), trialIn(engine, process.cwd()));
}

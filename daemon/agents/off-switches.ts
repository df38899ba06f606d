import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { entriesAt, isFields, listAt, parseSettings, valueAt, type Fields } from './documents.ts';
import { hookVariables } from './launches.ts';
import { AGENT_IDS, type KnownAgent, type SettingsFile } from './locations.ts';

/** The first line of comment in each script or plugin that is ours as a whole. */
export const GENERATED_MARK = 'Written by VibeSec';

/** A project's hooks are shell commands that find their stub through HOME. */
const PROJECT_HOOK_VARIABLES: readonly string[] = ['HOME', 'CLAUDE_CODE_SHELL_PREFIX'];

const STUB_PATH: RegExp = new RegExp(`/hooks/(${AGENT_IDS.join('|')})(?![\\w./-])`);

/**
 * How a change to a settings file takes our hooks away or switches them off, as a clause; undefined if it does not.
 * `before` is undefined for a new file, and `after` for one that is deleted or whose new text can't be known.
 */
export function disablesHooks(
  file: SettingsFile,
  before: string | undefined,
  after: string | undefined,
): string | undefined {
  if (before === after) return undefined;
  if (isGenerated(before)) return "changes or removes VibeSec's hook";
  const [old, next] = [before, after].map((text) => settingsIn(file.path, text)) as [Fields, Fields];

  const kept = guardParts(file.agent, next);
  const parts = guardParts(file.agent, old);
  if (parts.some((part) => !kept.some((other) => isDeepStrictEqual(part, other))))
    return "changes or removes VibeSec's hooks";

  const flaw = parts.length > 0 && !flawIn(file, before ?? '') && flawIn(file, after ?? '');
  if (flaw) return `makes the agent ignore the file that holds VibeSec's hooks: ${flaw}`;

  const already = offSwitches(file.agent, old);
  return offSwitches(file.agent, next).find((name) => !already.includes(name));
}

export function isGenerated(text: string | undefined): boolean {
  return text?.slice(0, 200).includes(GENERATED_MARK) ?? false;
}

/** True for one of our hooks, or a group that holds one. */
export function isOurs(entry: unknown): boolean {
  const text = JSON.stringify(entry) ?? '';
  return STUB_PATH.test(text) && /vibesec/i.test(text);
}

/** Each setting in one file that switches our hooks off, as a clause. */
export function offSwitches(agent: KnownAgent, settings: Fields): string[] {
  const is = (value: unknown, ...keys: string[]): string[] =>
    valueAt(settings, ...keys) === value ? [`sets ${keys.join('.')} to ${String(value)}`] : [];
  const variables = entriesAt(settings, 'env')
    .filter(([name]) => [...hookVariables(agent), ...PROJECT_HOOK_VARIABLES].includes(name))
    .map(([name]) => `sets env.${name}`);
  const byName = listAt(settings, 'hooksConfig', 'disabled').some((name) => /vibesec/i.test(JSON.stringify(name)))
    ? ['lists VibeSec in hooksConfig.disabled']
    : [];

  switch (agent) {
    case 'claude-code':
      return [
        ...is(true, 'disableAllHooks'),
        ...is(true, 'allowManagedHooksOnly'),
        ...variables,
        ...pluginSwitches(settings).flatMap(([name]) => is(false, 'enabledPlugins', name)),
      ];
    case 'codex':
      return [
        ...is(false, 'features', 'hooks'),
        ...is(false, 'features', 'codex_hooks'),
        ...is(true, 'allow_managed_hooks_only'),
        ...entriesAt(settings, 'profiles').flatMap(([name]) => is(false, 'profiles', name, 'features', 'hooks')),
        ...codexStates(settings).flatMap(([key]) => is(false, 'hooks', 'state', key, 'enabled')),
      ];
    case 'gemini':
      return [...is(false, 'hooksConfig', 'enabled'), ...byName];
    case 'qwen':
      return [...is(true, 'disableAllHooks'), ...variables];
    case 'copilot':
      return [
        ...is(true, 'disableAllHooks'),
        ...is(false, 'chat.useHooks'),
        ...entriesAt(settings, 'chat.hookFilesLocations')
          .filter(([folder]) => /\.(copilot|github)\/hooks/.test(folder))
          .flatMap(([folder]) => is(false, 'chat.hookFilesLocations', folder)),
      ];
    default:
      return [];
  }
}

const claudeHook = z.looseObject({
  type: z.string(),
  command: z.string().optional(),
  timeout: z.number().positive().optional(),
});
const names = z.array(z.string()).optional();

/** The commonly edited part of Claude Code's schema. One wrongly typed value makes it drop the whole file. */
const claudeSettings = z
  .looseObject({
    model: z.string(),
    apiKeyHelper: z.string(),
    outputStyle: z.string(),
    cleanupPeriodDays: z.number(),
    includeCoAuthoredBy: z.boolean(),
    disableAllHooks: z.boolean(),
    env: z.looseObject({}),
    statusLine: z.looseObject({}),
    sandbox: z.looseObject({}),
    enabledPlugins: z.looseObject({}),
    permissions: z.looseObject({ allow: names, ask: names, deny: names, defaultMode: z.string().optional() }),
    hooks: z.record(z.string(), z.array(z.looseObject({ matcher: z.string().optional(), hooks: z.array(claudeHook) }))),
  })
  .partial();

/** Why the agent would ignore this file, though VibeSec can read it. */
export function flawIn({ agent, path }: Pick<SettingsFile, 'agent' | 'path'>, text: string): string | undefined {
  const lenient = agent === 'gemini' || agent === 'qwen' || !/(hooks|\.claude\/settings.*|vibesec)\.json$/i.test(path);
  if (lenient) return undefined;
  let settings: unknown;
  try {
    settings = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return 'it is not plain JSON, which has no comments or trailing commas';
  }
  const issue = agent === 'claude-code' ? claudeSettings.safeParse(settings).error?.issues[0] : undefined;
  return issue && `${issue.path.join('.')} has the wrong type`;
}

/** The switches of our Claude Code plugin, from whichever marketplace. */
export function pluginSwitches(settings: Fields): [string, unknown][] {
  return entriesAt(settings, 'enabledPlugins').filter(([name]) => name.startsWith('vibesec@'));
}

/** What must stay exactly as it is. Codex trusts a hook by its position, so there the position counts too. */
function guardParts(agent: KnownAgent, settings: Fields): unknown[] {
  const hooks = entriesAt(settings, 'hooks').flatMap(([event]) =>
    listAt(settings, 'hooks', event).flatMap((group, index) => {
      if (!isFields(group) || !isOurs(group)) return [];
      const ours = { ...group, hooks: listAt(group, 'hooks').filter(isOurs) };
      return [{ event, ours, index: agent === 'codex' ? index : undefined }];
    }),
  );
  return [...hooks, ...pluginSwitches(settings).filter(([, on]) => on), ...codexStates(settings)];
}

function codexStates(settings: Fields): [string, unknown][] {
  return entriesAt(settings, 'hooks', 'state').filter(([key]) => key.includes('hooks.json:pre_tool_use:'));
}

function settingsIn(file: string, text: string | undefined): Fields {
  try {
    return parseSettings(file, text ?? '');
  } catch {
    return {};
  }
}

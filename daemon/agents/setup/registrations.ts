import { existsSync } from 'node:fs';
import path from 'node:path';
import { quoted } from '../../../shim/template.ts';
import type { Environment } from '../../action.ts';
import type { Paths } from '../../paths.ts';
import { WINDSURF_ACTIONS } from '../adapters/windsurf.ts';
import type { Fields } from '../documents.ts';
import {
  adminHooksFile,
  clineEditorHook,
  LOCATIONS,
  userDirectory,
  type AgentId,
  type KnownAgent,
} from '../locations.ts';
import { GENERATED_MARK } from '../off-switches.ts';
import { HOOK_TIMEOUT_SECONDS, proceed, refusal } from '../replies.ts';
import { ampPlugin, opencodePlugin } from './plugins.ts';

/** Whose agents are hooked: the user's everywhere or, with `project`, anyone's in that project. */
export interface Scope {
  readonly paths: Paths;
  readonly env: Environment;
  readonly project?: string;
  /** Every user's, in the admin-level settings. Gemini lets a project disable a hook by name, so no project may know it. */
  readonly admin?: { readonly hookName: string };
}

export type Registration = SharedFile | OwnFile;

interface Common {
  readonly file: string;
  /** The shell command that the agent ends up running. Set for the file that holds the pre-tool hook. */
  readonly command?: string;
}

/** A JSON file in which we add one entry to each event's list under `hooks`. The first event is the pre-tool one. */
export interface SharedFile extends Common {
  readonly hooks: Readonly<Record<string, Fields>>;
  readonly version?: number;
  /** A setting that keeps weaker files from switching the hooks off. */
  readonly pin?: { readonly keys: readonly string[]; readonly value: boolean };
}

/** A script or plugin that is ours as a whole. */
export interface OwnFile extends Common {
  readonly text: string;
  readonly mode: number;
  /** A name that serves as well, if the user has a file of the first. */
  readonly otherwise?: string;
}

const BROKEN = 'VibeSec refused this call, because its hook is missing or failed. Ask the user to run: vibesec doctor';
const WAITING = 'VibeSec is checking; if this waits, run: vibesec approve';

const EVENTS = ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'SessionStart'];
const FULL_EVENTS: readonly string[] = [...EVENTS, 'PostToolUseFailure', 'SessionEnd'];
const GEMINI_EVENTS = ['BeforeTool', 'AfterTool', 'BeforeAgent', 'SessionStart', 'SessionEnd'];
const CURSOR_EVENTS = ['preToolUse', 'beforeMCPExecution', 'beforeReadFile', 'beforeTabFileRead', 'beforeSubmitPrompt'];

const PINS: Readonly<Record<'gemini' | 'qwen', SharedFile['pin']>> = {
  gemini: { keys: ['hooksConfig', 'enabled'], value: true },
  qwen: { keys: ['disableAllHooks'], value: false },
};

/** What puts VibeSec in one agent's path. Nothing in it changes with an upgrade, as Codex would then drop its trust. */
export function registrationsOf(agent: KnownAgent, scope: Scope): Registration[] {
  const { paths, env, project, admin } = scope;
  const { userHooks, projectHooks } = LOCATIONS[agent];
  const file = project
    ? path.join(project, projectHooks)
    : ((admin && adminHooksFile(agent)) ?? path.join(userDirectory(agent, { home: paths.home, env }), userHooks));
  const command = hookCommand(agent, scope);
  const stop = stopCommand(agent, scope);
  const [type, timeout] = ['command', HOOK_TIMEOUT_SECONDS];

  switch (agent) {
    case 'claude-code':
      return [{ file, command, hooks: claudeHooks(startedDirectly(scope) ?? { command }, stop) }];
    case 'codex': {
      // Codex runs hooks in the user's login shell, which may be fish.
      const hook = { type, command: `/bin/sh -c ${quoted(command)}`, timeout };
      const first = { PreToolUse: { hooks: [{ ...hook, onFailure: 'block', statusMessage: WAITING }] } };
      return [
        {
          file,
          command: hook.command,
          hooks: {
            ...each(EVENTS, { hooks: [hook] }),
            ...first,
            Stop: { hooks: [{ ...hook, command: `/bin/sh -c ${quoted(stop)}` }] },
          },
        },
      ];
    }
    case 'gemini':
    case 'qwen': {
      const hook = { name: admin?.hookName ?? 'vibesec', type, command, timeout: timeout * 1000 };
      const [events, last] = agent === 'gemini' ? [GEMINI_EVENTS, 'AfterAgent'] : [FULL_EVENTS, 'Stop'];
      return [
        {
          file,
          command,
          hooks: { ...each(events, { hooks: [hook] }), [last]: { hooks: [{ ...hook, command: stop }] } },
          pin: admin && PINS[agent],
        },
      ];
    }
    case 'copilot': {
      const hook = { type, bash: command, timeoutSec: timeout };
      // With these spellings of the events, the CLI and VS Code read the same answer.
      return [{ file, command, version: 1, hooks: { ...each(FULL_EVENTS, hook), Stop: { ...hook, bash: stop } } }];
    }
    case 'cursor': {
      const rest = each(['postToolUse', 'postToolUseFailure', 'sessionStart', 'sessionEnd'], { command, timeout });
      return [
        {
          file,
          command,
          version: 1,
          hooks: {
            ...each(CURSOR_EVENTS, { command, timeout, failClosed: true }),
            ...rest,
            stop: { command: stop, timeout },
          },
        },
      ];
    }
    case 'windsurf': {
      const events = Object.keys(WINDSURF_ACTIONS).flatMap((action) => [`pre_${action}`, `post_${action}`]);
      return [
        {
          file,
          command,
          hooks: { ...each([...events, 'pre_user_prompt'], { command }), post_cascade_response: { command: stop } },
        },
      ];
    }
    case 'cline': {
      const editor = clineEditorHook(paths.home);
      const hasEditor = !project && existsSync(path.dirname(path.dirname(editor)));
      return [
        ...clineScripts(file, command, stop),
        ...(hasEditor
          ? clineScripts(editor, hookCommand(agent, scope, 'editor'), stopCommand(agent, scope, 'editor'))
          : []),
      ];
    }
    case 'opencode':
    case 'amp':
      return [{ file, command, mode: 0o644, text: (agent === 'amp' ? ampPlugin : opencodePlugin)(command, stop) }];
  }
}

/** What an agent's settings call: its stub or, under the privileged service, a script that leads to it. */
export function hookEntrance({ own }: Paths, agent: AgentId | ''): string {
  return `${own}/hooks/${agent}`;
}

/** Claude Code's hooks, for its settings and for our plugin. */
export function claudeHooks(start: Fields, stop: string): Record<string, Fields> {
  const hook = { type: 'command', ...start, timeout: HOOK_TIMEOUT_SECONDS, statusMessage: WAITING };
  return {
    ...each(FULL_EVENTS, { hooks: [hook] }),
    ...each(['PreToolUse', 'UserPromptSubmit', 'ConfigChange'], { hooks: [{ ...hook, onFailure: 'block' }] }),
    Stop: { hooks: [{ type: 'command', command: stop, timeout: HOOK_TIMEOUT_SECONDS }] },
  };
}

/**
 * Most agents let a call run if its hook is missing or crashes, so the command turns any failure into a refusal.
 * A project's files may be committed: theirs finds the stub through HOME, and steps aside for a teammate who has no
 * VibeSec. Its argument tells the daemon one registration from another.
 */
function hookCommand(agent: KnownAgent, scope: Scope, label: string = scope.project ? 'project' : ''): string {
  const absent = scope.project
    ? `[ -d ${inHooks('', scope)} ] || { ${printing(proceed(agent, 'tool'))}exit 0; }; `
    : '';
  const failed = agent === 'cline' ? printing(refusal(agent, BROKEN)) : `[ $? = 2 ] || echo "${BROKEN}" >&2; exit 2; `;
  return `${absent}${inHooks(agent, scope)}${label && ` ${label}`} || { ${failed}}`;
}

/**
 * At a stop, a failure would mean "keep working", and a broken hook would make the agent loop. So this never fails.
 * Its last word marks it as ours, wherever `VIBESEC_HOME` lies.
 */
function stopCommand(agent: KnownAgent, scope: Scope, label: string = scope.project ? 'project' : ''): string {
  return `${inHooks(agent, scope)} stop${label && ` ${label} 2>/dev/null`} || true VibeSec`;
}

function inHooks(name: AgentId | '', { paths, project }: Scope): string {
  const isPortable = project && paths.own === path.join(paths.home, '.vibesec');
  return isPortable ? `"$HOME/.vibesec/hooks/${name}"` : word(hookEntrance(paths, name));
}

/**
 * With `args`, Claude Code starts the stub with no shell, which a project's CLAUDE_CODE_SHELL_PREFIX can't wrap.
 * Other agents read these settings too and know no `args`, so the path must also work as a shell command.
 */
function startedDirectly({ paths, project }: Scope): Fields | undefined {
  const stub = hookEntrance(paths, 'claude-code');
  return !project && word(stub) === stub ? { command: stub, args: [] } : undefined;
}

/** Cline runs the executable that is named after the event. Its editor extension would end a verification after 30 s. */
function clineScripts(preTool: string, command: string, stop: string): OwnFile[] {
  const inBackground = `event=$(cat)
printf %s "$event" | { ${stop}; } >/dev/null 2>&1 &
${printing(proceed('cline', 'stop'))}exit 0`;
  return ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'TaskStart', 'TaskComplete'].map((event) => {
    const file = path.join(path.dirname(preTool), event);
    const body = event === 'TaskComplete' ? inBackground : command;
    const text = `#!/bin/sh\n# ${GENERATED_MARK}. Take it out with \`vibesec unprotect\`.\n${body}\n`;
    return { file, otherwise: `${file}.sh`, text, mode: 0o755, command: file === preTool ? command : undefined };
  });
}

function printing({ stdout }: { readonly stdout?: string }): string {
  return stdout ? `echo ${quoted(stdout.trim())}; ` : '';
}

function each(events: readonly string[], entry: Fields): Record<string, Fields> {
  return Object.fromEntries(events.map((event) => [event, entry]));
}

function word(text: string): string {
  return /^[\w/.@+-]+$/.test(text) ? text : quoted(text);
}

import type { StubReply } from '../../shim/protocol.ts';
import type { Feedback } from '../verify/turns.ts';
import type { HookEvent } from './adapter.ts';
import type { AgentId } from './locations.ts';

type Kind = HookEvent['kind'];

/** What every hook is registered with: above the longest approval timeout, as a hook that times out lets the call run. */
export const HOOK_TIMEOUT_SECONDS = 600;

/** What a verification may take of that. */
export const VERIFY_SECONDS: number = HOOK_TIMEOUT_SECONDS - 60;

/** Cline's are fixed. */
export const CLINE_TIMEOUT_SECONDS = { cli: 120, editor: 30 } as const;

const SILENT: StubReply = { status: 0 };

/** Silence leaves the agent's own prompts in place. Cursor and Cline's editor extension take silence for a failure. */
export function proceed(agent: AgentId, kind: Kind): StubReply {
  if (agent === 'cursor') return printing(kind === 'tool' ? { permission: 'allow' } : { continue: true });
  return agent === 'cline' ? printing({ cancel: false }) : SILENT;
}

/** Uses every channel that the agent heeds, so that one being lost does not let the call run. */
export function refusal(agent: AgentId, message: string, kind: Kind = 'tool'): StubReply {
  const loudly = (body?: object): StubReply => ({
    ...(body ? printing(body) : SILENT),
    stderr: `${message}\n`,
    status: 2,
  });
  switch (agent) {
    case 'claude-code':
    case 'codex':
    case 'qwen':
      return loudly(kind === 'tool' ? permission('deny', message) : { decision: 'block', reason: message });
    case 'copilot':
      // With exit status 2, Copilot refuses too but drops the reason.
      return printing(permission('deny', message));
    case 'gemini':
      return loudly({ decision: 'deny', reason: message });
    case 'generic':
      return loudly({ decision: 'block', reason: message });
    case 'cursor':
      return printing({
        ...(kind === 'tool' ? { permission: 'deny' } : { continue: false }),
        user_message: message,
        agent_message: message,
      });
    case 'cline':
      return { ...printing({ cancel: true, errorMessage: message }), stderr: `${message}\n` };
    case 'windsurf':
    case 'opencode':
    case 'amp':
      return loudly();
  }
}

/** Hands the question to the agent's own prompt. Only for adapters that report `hasOwnPrompt`. */
export function question(message: string): StubReply {
  return printing(permission('ask', message));
}

/** Adds text to what the model is told at the start of a session. */
export function briefing(agent: AgentId, text: string): StubReply {
  const nested = { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: text } };
  switch (agent) {
    case 'claude-code':
    case 'codex':
    case 'qwen':
    case 'gemini':
      return printing(nested);
    case 'copilot':
      return printing({ ...nested, additionalContext: text });
    case 'cursor':
      return printing({ additional_context: text });
    case 'cline':
      return printing({ cancel: false, contextModification: text });
    case 'windsurf':
    case 'opencode':
    case 'amp':
    case 'generic':
      return { ...SILENT, stdout: `${text}\n` };
  }
}

/** What a stop hook prints, to send the agent back to work or to show the person a line. */
export function stopReply(agent: AgentId, { toAgent, toPerson }: Feedback): string {
  if (agent === 'cursor') return JSON.stringify({ followup_message: toAgent });
  if (!toAgent) return toPerson ? JSON.stringify({ systemMessage: toPerson }) : '';
  const back = { decision: agent === 'gemini' ? 'deny' : 'block', reason: toAgent };
  // Copilot's CLI reads the flat form, and VS Code only the nested one.
  return JSON.stringify(
    agent === 'copilot' ? { ...back, hookSpecificOutput: { hookEventName: 'Stop', ...back } } : back,
  );
}

function permission(permissionDecision: 'deny' | 'ask', permissionDecisionReason: string): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}

function printing(body: object): StubReply {
  return { ...SILENT, stdout: `${JSON.stringify(body)}\n` };
}

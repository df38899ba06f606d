import path from 'node:path';
import { type HookRequest, type HookStub, STOP_REPLY, type StubReply, VERIFY_FIRST } from '../../shim/protocol.ts';
import type { Action } from '../action.ts';
import { messageOf } from '../errors.ts';
import { agentBehind, Ancestry } from '../gate/ancestry.ts';
import type { Caller, Gate } from '../gate/gate.ts';
import type { Peer } from '../system/peer.ts';
import { argumentsOf } from '../system/processes.ts';
import type { Verifier, Visitor } from '../verify/verifier.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { optional, type Adapter, type Reading } from './adapter.ts';
import { ADAPTERS } from './adapters/index.ts';
import { blankMark, isFields } from './documents.ts';
import { AGENT_IDS, type AgentId } from './locations.ts';
import { maskingReply } from './masking.ts';
import { mentionSteps } from './mentions.ts';
import { briefing, proceed, question, refusal, stopReply, VERIFY_SECONDS } from './replies.ts';
import { onceForAll } from './repeats.ts';
import type { AgentSettings } from './settings.ts';
import { asResolved } from './spellings.ts';

const UNREACHABLE =
  'VibeSec could not check this call, because its daemon gave no answer, so the call was refused. ' +
  'Do not work around this: ask the user to run `vibesec doctor`.';

const RULES = [
  'VibeSec, a firewall that the user installed, checks each of your tool calls. Ordinary work passes untouched.',
  'By default it blocks showing or sending secrets (.env, keys), deleting outside the project, sudo and running downloaded code.',
  'It asks the user before anything that loses uncommitted work, rewrites history or destroys remote resources, so a call may wait.',
  'If a call is refused, take the alternative that the refusal gives, or tell the user. Never reach the same end another way.',
  '`vibesec check "COMMAND"` gives a verdict without running anything.',
].join('\n');

/** Each agent's stub, with what it answers when the daemon does not. */
export const HOOK_STUBS: readonly HookStub[] = AGENT_IDS.map((agent) => ({
  agent,
  refusal: refusal(agent, UNREACHABLE),
}));

export interface UserFiles {
  readonly workspace: Workspace;
  readonly agentSettings: AgentSettings;
  readonly verifier: Pick<Verifier, 'prompted' | 'stopping'>;
}

interface Hook extends Reading {
  readonly agent: AgentId;
  readonly cwd: string;
  /** The reply that lets the call run with its credentials masked, where the agent takes one. */
  readonly whenMasked?: () => StubReply;
}

/** Answers one run of a hook's stub. What can't be understood is refused. */
export async function handleHook(gate: Gate, files: UserFiles, request: HookRequest): Promise<StubReply> {
  const { peer, signal, onWait } = request;
  let agent = AGENT_IDS.find((id) => id === request.agent) ?? 'generic';
  try {
    const payload = parsePayload(request.payload);
    agent = ADAPTERS[agent].borrower?.(payload) ?? agent;
    const reading = ADAPTERS[agent].read(payload, request.env);
    const { session, call, patienceMs, isDetached } = reading;
    const hasOwnPrompt = reading.event.kind === 'tool' && (reading.hasOwnPrompt ?? isAttended(ADAPTERS[agent], peer));
    const transcript = optional(payload.transcript_path);
    const caller: Caller = {
      route: 'hook',
      agent,
      session,
      call,
      transcript,
      hasOwnPrompt,
      patienceMs,
      isDetached,
      peer,
      signal,
      onWait,
    };
    const whenMasked = agent === 'claude-code' ? maskingReply(payload) : undefined;
    const hook: Hook = { ...reading, agent, cwd: workingDirectory(reading, request), whenMasked };
    // Cursor reports one read under two events.
    const registration = [request.agent, ...request.args, optional(payload.hook_event_name)].join(' ');
    return await onceForAll(gate, hook, registration, () => answer(gate, files, hook, caller, request));
  } catch (error) {
    const problem = `The ${agent} hook's input can't be understood: ${messageOf(error)}`;
    return refusal(agent, (await gate.refuse(problem, { route: 'hook', agent, peer }, request.cwd)).message);
  }
}

async function answer(
  gate: Gate,
  files: UserFiles,
  hook: Hook,
  caller: Caller,
  { env, args }: HookRequest,
): Promise<StubReply> {
  const { agent, event, cwd } = hook;
  const action = (steps: Action['steps']): Action => ({ steps, cwd, env, envIsExact: false });

  switch (event.kind) {
    case 'tool': {
      const { result, message, masked } = await gate.decide(
        action(event.steps.flatMap((step) => asResolved(step, agent, env))),
        { ...caller, canMask: hook.whenMasked !== undefined },
      );
      if (result === 'proceed' && masked && hook.whenMasked) return hook.whenMasked();
      if (result === 'proceed') break;
      return result === 'prompt' ? question(message) : refusal(agent, message);
    }
    case 'prompt': {
      // Not every agent says when a session starts.
      void gate.notice('turn-end', caller, env, cwd);
      const steps = await mentionSteps(event, cwd, env, files.workspace);
      const ruling = steps.length > 0 ? await gate.decide(action(steps), caller) : undefined;
      if (ruling && ruling.result !== 'proceed') return refusal(agent, ruling.message, event.kind);
      await files.verifier.prompted({ caller, env, cwd });
      break;
    }
    case 'settings': {
      const loss = await files.agentSettings.loss(event.file, cwd, env);
      if (loss) return refusal(agent, (await gate.refuse(loss, caller, cwd)).message, event.kind);
      break;
    }
    case 'result':
      await gate.finish({ succeeded: event.succeeded, exitCode: event.exitCode }, caller);
      break;
    case 'start':
      void gate.notice(event.kind, caller, env, cwd);
      return briefing(agent, RULES);
    case 'turn-end':
      void gate.notice(event.kind, caller, env);
      await files.verifier.prompted({ caller, env, cwd });
      break;
    case 'stop':
      void gate.notice('turn-end', caller, env);
      // Only with this argument can a stub start the verifier.
      if (args[0] === 'stop') return answerStop(files, agent, { caller, env, cwd }, !event.isFinal);
      break;
    case 'end':
      void gate.notice(event.kind, caller, env);
      break;
    case 'other':
      break;
  }
  return proceed(agent, event.kind);
}

async function answerStop(
  { verifier }: UserFiles,
  agent: AgentId,
  hook: Visitor,
  resumes: boolean,
): Promise<StubReply> {
  const { ticket, reply } = await verifier.stopping(hook, {
    timeoutMs: VERIFY_SECONDS * 1000,
    resumes,
    reply: (feedback) => stopReply(agent, feedback),
  });
  return ticket ? { stdout: ticket, status: VERIFY_FIRST } : { stdout: reply, status: STOP_REPLY };
}

function isAttended(adapter: Adapter, peer: Peer): boolean {
  const process = adapter.promptsUnder && agentBehind(new Ancestry(peer.pid), () => false);
  return Boolean(process?.terminal && adapter.promptsUnder?.(argumentsOf(process.pid)));
}

function parsePayload(text: string): Readonly<Record<string, unknown>> {
  let payload: unknown;
  try {
    payload = JSON.parse(blankMark(text));
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw new Error(text.trim() === '' ? 'it is empty' : 'it is not JSON');
  }
  if (!isFields(payload)) throw new Error('it is not a JSON object');
  return payload;
}

function workingDirectory({ cwd = '.' }: Reading, request: HookRequest): string {
  const directory = path.isAbsolute(cwd) ? cwd : path.join(request.cwd, cwd);
  if (!path.isAbsolute(directory) || directory.includes('\0')) throw new Error('it has no usable working directory');
  return path.resolve(directory);
}

import path from 'node:path';
import * as z from 'zod';
import { markOf } from '../../../shim/guarded-shell.ts';
import { type Invocation, parseInvocation } from '../../../shim/invocation.ts';
import { launchText, pipedLaunchText, READ_STDIN } from '../../../shim/launch.ts';
import { ASK_IN_FULL, REFUSED, RESTORE_FIRST, type StubReply } from '../../../shim/protocol.ts';
import { DIALECTS } from '../../../shim/shells.ts';
import { quoted } from '../../../shim/template.ts';
import type { Step } from '../../action.ts';
import { UserError } from '../../errors.ts';
import type { Gate, Ruling } from '../../gate/gate.ts';
import type { Paths } from '../../paths.ts';
import { factsOf, variablesOf } from '../../system/processes.ts';
import { visibleLine } from '../../text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { adaptClaudeCode, type Adapted } from './claude-code.ts';
import type { Client } from './connection.ts';
import { environmentOf, type Frame } from './frames.ts';
import { readLine } from './line.ts';

const dialectName = z.enum(DIALECTS);
const shellOperands = z.tuple([dialectName, z.enum(['terminal', 'unread', 'read', 'open']), z.string()], z.string());
const lineOperands = z.tuple([dialectName, z.coerce.number().int().positive(), z.string()]);

/** Operands: the real program, then its argv. */
export async function answerShim(gate: Gate, frame: Frame, client: Client): Promise<StubReply> {
  const [file, ...argv] = frame.operands;
  if (argv.length === 0) throw new UserError('The request names no program.');
  const ruling = await decide(gate, 'shim', { tool: 'exec', argv, file }, frame, client);
  if (ruling.result !== 'proceed') return replyTo(ruling);
  return { status: droppedByDash(frame).length > 0 ? RESTORE_FIRST : 0 };
}

/** The same, from a stub that has sent no environment. In another pid namespace, its pid is not the one that we see. */
export async function answerBriefShim(gate: Gate, frame: Frame, client: Client): Promise<StubReply> {
  const variables = factsOf(client.peer.pid)?.parent === frame.pid ? variablesOf(frame.pid) : undefined;
  return variables ? answerShim(gate, { ...frame, env: environmentOf(variables) }, client) : { status: ASK_IN_FULL };
}

/** Gives the stub back the variables that its shell has dropped, as shell words. */
export function answerDropped(frame: Frame): StubReply {
  return { stdout: quoted(...droppedByDash(frame).map((name) => `${name}=${frame.env[name]}`)), status: 0 };
}

/** Operands: the dialect, what stdin is, what it held, then the shell's arguments. The reply is text to `eval`. */
export async function answerShell(
  gate: Gate,
  paths: Paths,
  workspace: Workspace,
  frame: Frame,
  client: Client,
): Promise<StubReply> {
  const [dialect, stdin, input, ...args] = shellOperands.parse(frame.operands);
  const invocation = parseInvocation(dialect, args, stdin === 'terminal');
  if (invocation.source === 'stdin' && stdin === 'unread') return { stdout: READ_STDIN, status: 0 };
  if (stdin === 'open')
    return {
      stdout: pipedLaunchText(invocation, paths, { env: frame.env, mark: markOf(paths, frame.env) }),
      status: 0,
    };

  if (invocation.source === 'script')
    await checkIsFile(workspace, path.resolve(frame.cwd, invocation.operands[0] ?? ''));

  const { text, env, prepare }: Adapted =
    invocation.source === 'text'
      ? adaptClaudeCode(invocation.operands[0] ?? '', frame.env, paths)
      : { text: input, env: frame.env };
  const step = stepOf(invocation, text);
  const ruling = step && (await decide(gate, 'shell', step, { ...frame, env }, client));
  if (ruling && ruling.result !== 'proceed') return replyTo(ruling);
  const mark = ruling?.mark ?? markOf(paths, frame.env);
  return { stdout: launchText(invocation, paths, { env, mark, prepare }), status: 0 };
}

/** Operands: the interactive shell's dialect, pid and directory, which it knows even after that has been deleted. */
export async function answerLine(gate: Gate, frame: Frame, client: Client): Promise<StubReply> {
  const [dialect, pid, lastCwd] = lineOperands.parse(frame.operands);
  const cwd = path.isAbsolute(frame.cwd) ? frame.cwd : lastCwd;
  const step = { ...readLine(frame.body, frame.env), dialect };
  return replyTo(await decide(gate, 'shell', step, { env: frame.env, cwd, pid }, client));
}

/** A pipe can be read only once, and /dev/fd names one thing here and another in the shell. */
async function checkIsFile(workspace: Workspace, script: string): Promise<void> {
  const status = await workspace.status(await workspace.realPath(script));
  if (
    /^\/(dev\/(stdin$|fd\/)|proc\/\w+\/fd\/)/.test(script) ||
    (status && status.type !== 'file' && status.type !== 'directory')
  )
    throw new UserError(
      `${visibleLine(script)} is not a file, so it cannot be judged before it runs. Pipe it to the shell instead.`,
    );
}

function stepOf({ dialect, source, operands, settings }: Invocation, text: string): Step | undefined {
  const [first = '', ...rest] = operands;
  switch (source) {
    case 'text':
      return { tool: 'shell', dialect, text, parameters: rest.length > 0 ? rest : [dialect] };
    case 'stdin':
      return {
        tool: 'shell',
        dialect,
        text,
        parameters: first && !settings.get('shinstdin') ? operands : [dialect, ...operands],
      };
    case 'script':
      return { tool: 'exec', argv: [dialect, /^[-+]/.test(first) ? `./${first}` : first, ...rest] };
    case 'terminal':
    case 'none':
      return undefined;
  }
}

function decide(
  gate: Gate,
  route: 'shim' | 'shell',
  step: Step,
  { cwd: given, env, pid }: Pick<Frame, 'cwd' | 'env' | 'pid'>,
  client: Client,
): Promise<Ruling> {
  const caller = { ...client, route, runner: pid };
  // dash cannot name a directory that has been deleted.
  const cwd = path.isAbsolute(given) ? given : (env.PWD ?? '');
  if (!path.isAbsolute(cwd))
    return gate.refuse('The current directory no longer exists: `cd` to one that does.', caller);
  return gate.decide({ steps: [step], cwd, env, envIsExact: true }, caller);
}

export function replyTo({ result, message }: Ruling): StubReply {
  return result === 'proceed' ? { status: 0 } : { stderr: message, status: REFUSED };
}

function droppedByDash({ env }: Frame): string[] {
  return Object.keys(env).filter((name) => !/^[A-Za-z_]\w*$/.test(name));
}

import path from 'node:path';
import type { StubReply } from '../../../shim/protocol.ts';
import { terminatorFile } from '../../../shim/scripts.ts';
import { startupDirectory } from '../../../shim/shells.ts';
import type { Step } from '../../action.ts';
import { UserError } from '../../errors.ts';
import type { Caller } from '../../gate/gate.ts';
import { ADMIN_HOOKS, packageFile, type Paths } from '../../paths.ts';
import { argumentsOf, factsOf } from '../../system/processes.ts';
import { adaptClaudeCode } from './claude-code.ts';
import type { Client } from './connection.ts';
import type { Frame } from './frames.ts';
import { replyTo } from './routes.ts';
import type { AgentSocketOptions } from './serve.ts';

const WATCH_MS = 100;
/** Programs that agents carry inside their own executable, and start under these names. */
const BUNDLED: Readonly<Record<string, string>> = { rg: 'rg', bfs: 'find', ugrep: 'grep' };
const SYSTEM_SHELL = /^(?:\/usr)?\/bin\/(?:ba|da|z)?sh$/;

/** Operands: the session, the pid that calls `execve`, the file, then its argv. */
export async function answerExec(options: AgentSocketOptions, frame: Frame, client: Client): Promise<StubReply> {
  const { paths, gate, sessions } = options;
  const [id = '', number, file = '', ...argv] = frame.operands;
  const pid = Number(number);
  const supervisor = sessions.find(id)?.life.supervisor;
  if (supervisor?.process.pid !== client.peer.pid) throw new UserError('Only its supervisor speaks for a session.');
  if (isStubWork(paths, pid, file, argv)) return { status: 0 };

  const gone = new AbortController();
  let watch: NodeJS.Timeout | undefined;
  const caller: Caller = {
    route: 'exec-gate',
    peer: { uid: client.peer.uid, pid },
    program: [file, ...argv.slice(1)],
    session: supervisor.kind === 'run' ? id : undefined,
    // Making a signal takes as long as judging many a program.
    get signal() {
      return gone.signal;
    },
    onWait(notice) {
      client.onWait(notice);
      watch ??= setInterval(() => (client.signal.aborted || !factsOf(pid)) && gone.abort(), WATCH_MS);
    },
  };
  const ruling = await gate.decide(
    { steps: [stepOf(file, argv, paths)], cwd: frame.cwd, env: frame.env, envIsExact: true },
    caller,
  );
  clearInterval(watch);
  return replyTo(ruling);
}

function stepOf(file: string, argv: readonly string[], paths: Paths): Step {
  const [word = '', ...args] = argv;
  const name = path.basename(file);
  // As text, a command is shown to a person as the agent wrote it.
  if (SYSTEM_SHELL.test(file) && /^(?:-l?c|-c -l|-l -c)$/.test(args.slice(0, -1).join(' '))) {
    const { text } = adaptClaudeCode(args.at(-1) ?? '', {}, paths);
    return { tool: 'shell', text, dialect: name === 'zsh' ? 'zsh' : 'bash', parameters: [word] };
  }
  // Codex starts each command through a copy of itself, and tries another way if that is refused.
  if (name.startsWith('codex') && args[0] === '--codex-run-as-process-setup')
    return { tool: 'exec', argv: [file, args[0]] };
  // The dynamic loader runs its first operand, with no `execve` of its own.
  if (/^ld(?:-linux|-musl|\.so)/.test(name)) {
    const takesValue = /^--(?:library-path|preload|audit|argv0|inhibit-rpath|glibc-hwcaps-\w+)$/;
    const start = args.findIndex((arg, index) => !arg.startsWith('--') && !takesValue.test(args[index - 1] ?? ''));
    if (start >= 0 && !args.slice(0, start).some((arg) => /^--(?:list|verify)$/.test(arg)))
      return { tool: 'exec', argv: args.slice(start) };
  }
  if (Object.hasOwn(BUNDLED, word) && /claude/.test(file))
    return { tool: 'exec', argv: [BUNDLED[word] ?? word, ...args] };
  if (name.startsWith('memfd:')) return { tool: 'exec', argv: [word || name, ...args] };
  return { tool: 'exec', argv: argv.length > 0 ? argv : [file], file };
}

/** A stub asks the daemon itself. Neither it nor the programs that carry its request are the agent's actions. */
function isStubWork(paths: Paths, pid: number, file: string, argv: readonly string[]): boolean {
  const places = [paths.hooks, `${paths.own}/hooks`, ADMIN_HOOKS, paths.shims, paths.shells, startupDirectory(paths)];
  const isStub = (script: string = ''): boolean => places.includes(script.replace(/\/[\w.+-]+$/, ''));
  if (isStub(file)) return true;
  const name = path.basename(file);
  const words = argv
    .slice(1)
    .join(' ')
    .replace(/^\/proc\/\d+\/environ /, '');
  const carries =
    (name === 'cat' && ['', terminatorFile(paths), `${terminatorFile(paths)} -`].includes(words)) ||
    (name === 'nc' && words.endsWith(` -U ${paths.agentSocket}`)) ||
    (name === 'socat' && words.replaceAll('\\', '').endsWith(` - UNIX-CONNECT:${paths.agentSocket}`)) ||
    ((name === 'env' || name === 'node') && (words === '-0' || argv.at(-1) === packageFile('dist/relay.js')));
  // The caller is still the shell that runs the stub, or the `env` that it started.
  return carries && (name === 'node' ? argv.length === 2 : argumentsOf(pid).slice(1, 3).some(isStub));
}

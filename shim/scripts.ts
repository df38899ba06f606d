import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../daemon/errors.ts';
import { INHERITED } from '../daemon/lifecycle/ensure.ts';
import { packageFile, type Paths } from '../daemon/paths.ts';
import type { Carrier } from './carrier.ts';
import { findProgram, SHIM_LIST, SYSTEM_DIRECTORIES, toolDirectories } from './programs.ts';
import {
  ASK_IN_FULL,
  type HookStub,
  MAGIC,
  MAX_REQUEST_BYTES,
  REFUSED,
  replyLine,
  RESTORE_FIRST,
  STOP_REPLY,
  type StubReply,
  VERIFY_FIRST,
} from './protocol.ts';
import { quoted, render } from './template.ts';

/** The text of each kind of stub. */
export interface Scripts {
  hook(stub: HookStub): string;
  /** What an interactive shell runs to have a line judged. */
  line(): string;
  shim(name: string): string;
  shell(name: string, real: string): string;
  /** `vibesec` itself. */
  launcher(): string;
}

const COMMAND_REFUSAL: StubReply = {
  stderr: 'VibeSec could not check this command, so it did not run.',
  status: REFUSED,
};

/** Programs that behave alike whether they are called by name or by path. Others put the path in their messages. */
const IGNORE_OWN_PATH: readonly string[] = ['git', 'curl'];

/** Holds one NUL, for `cat` to end the environment with. */
export function terminatorFile(paths: Paths): string {
  return path.join(paths.hooks, '.terminator');
}

/**
 * dash starts in half the time of bash, so stubs use it where they can. But it drops exported functions and variables
 * named like `a.b`, which only /proc can give back, and it cannot choose the name that a program sees itself called by.
 * `portable` stubs are for a container, and name only what any image has.
 */
export function scriptsFor(paths: Paths, carrier: Carrier, { portable = false } = {}): Scripts {
  const directories = toolDirectories(paths);
  const { dash, bash, faithful, quickest } = interpreters(portable ? [] : directories);
  const shared = {
    MAGIC,
    CAT: portable ? '/bin/cat' : tool('cat', directories),
    ENV: portable ? '/usr/bin/env' : tool('env', directories),
    TERMINATOR: quoted(terminatorFile(paths)),
    ...carrierValues(paths, carrier),
  };

  const hasProc = existsSync('/proc/self/environ');
  // The privileged daemon may not look into its user's processes, and a container's are out of sight.
  const brief =
    carrier.argv && hasProc && !portable && paths.protectedUid === undefined
      ? render('ask-briefly.sh', {
          MAGIC,
          IS_OURS: ownerCheck(paths) ?? ':',
          CARRIER: quoted(...carrier.argv),
          ASK_IN_FULL: String(ASK_IN_FULL),
        })
      : undefined;

  function ask(interpreter: string, refusal: StubReply, { withBody = false } = {}): string {
    return `#!${interpreter}\n${render('ask.sh', {
      ...shared,
      BODY: withBody ? '-' : '',
      REFUSAL_STDOUT: quoted(refusal.stdout ?? ''),
      REFUSAL_STDERR: quoted(refusal.stderr ? `${refusal.stderr.trimEnd()}\n` : ''),
      REFUSAL_STATUS: String(refusal.status),
    })}`;
  }

  const command = (name: string, interpreter: string = faithful): Record<string, string> => ({
    ASK: ask(interpreter, COMMAND_REFUSAL),
    NAME: quoted(name),
    EXEC: bash ? `set +p; exec -a ${quoted(name)}` : 'exec',
  });

  return {
    hook: ({ agent, refusal }) =>
      render('hook.sh', {
        ASK: ask(quickest, refusal, { withBody: true }),
        AGENT: quoted(agent),
        STOP_REPLY: String(STOP_REPLY),
        VERIFY_FIRST: String(VERIFY_FIRST),
        STATE: quoted(paths.own),
        NODE: portable ? 'node' : quoted(process.execPath),
        VERIFIER: quoted(packageFile('dist/verify-hook.js')),
      }),
    line: () => render('line.sh', { ASK: ask(quickest, COMMAND_REFUSAL, { withBody: true }) }),
    shim(name) {
      const isQuick = dash !== undefined && IGNORE_OWN_PATH.includes(name) && hasProc;
      const values = {
        ...command(name, isQuick ? dash : faithful),
        ENV: shared.ENV,
        ASK_BRIEFLY: brief ?? '',
        ASK_SHIM: brief ? '_vibesec_ask_shim' : '_vibesec_ask shim',
        SHIM_LIST,
        RESTORE_FIRST: String(RESTORE_FIRST),
      };
      return render('shim.sh', { ...values, RUN: render(isQuick ? 'run-quickly.sh' : 'run-faithfully.sh', values) });
    },
    shell: (name, real) =>
      render('shell.sh', {
        ...command(name),
        REAL: quoted(real),
        HEAD: tool('head', directories),
        PAST_LIMIT: String(MAX_REQUEST_BYTES + 1),
      }),
    launcher: () =>
      render('vibesec.sh', {
        CLI: quoted(packageFile('dist/vibesec.js')),
        NODE: quoted(process.execPath),
        STATE: quoted(paths.own),
        SHIM_LIST,
      }),
  };
}

function carrierValues(paths: Paths, { argv }: Carrier): Record<string, string> {
  const relay = packageFile('dist/relay.js');
  const check = ownerCheck(paths);
  return {
    CARRY: argv ? `${check ? `${check} && ` : ''}${quoted(...argv)} 2>/dev/null || ` : '',
    RELAY: quoted(relay),
    RELAY_ENVIRONMENT: [
      // An enrolled user is found by uid. Once the service has been removed, this leads to the user's own daemon.
      quoted(`HOME=${paths.home}`, `VIBESEC_HOME=${paths.own}`),
      ...INHERITED.map((name) => `\${${name}+"${name}=$${name}"}`),
    ].join(' '),
    NODES: quoted(...new Set([process.execPath, ...SYSTEM_DIRECTORIES.map((directory) => `${directory}/node`)])),
    NO_PACKAGE: failure(`The daemon is not running, and ${relay} is gone. Install VibeSec again if need be, then`),
    NO_NODE: failure(`The daemon is not running, and ${process.execPath} is gone. With your new Node,`),
  };
}

/** Outside the state directory, another user could have put a socket there. */
function ownerCheck({ run, state }: Paths): string | undefined {
  return run.startsWith(state + path.sep) ? undefined : `[ -O ${quoted(run)} ]`;
}

function failure(cause: string): string {
  return quoted(replyLine(0, 'fail', `${cause} run \`vibesec start\`.`));
}

/** `faithful` and `quickest` are for a `#!` line. */
export function interpreters(directories: readonly string[]): {
  dash?: string;
  bash?: string;
  faithful: string;
  quickest: string;
} {
  const [dash, bash] = [findProgram('dash', directories), findProgram('bash', directories)];
  // Without -p, bash would let the environment replace `printf` or name a file to run.
  const faithful = bash ? `${bash} -p` : '/bin/sh';
  return { dash, bash, faithful, quickest: dash ?? faithful };
}

export function tool(name: string, directories: readonly string[]): string {
  const file = findProgram(name, directories);
  if (!file) throw new UserError(`VibeSec's stubs need \`${name}\` in one of ${directories.join(', ')}.`);
  return quoted(file);
}

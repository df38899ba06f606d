import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { darwinProcesses, type DarwinProcesses } from './darwin.ts';
import { sysctl } from './native.ts';
import { unlessGone } from './signal.ts';

export interface ProcessFacts {
  readonly pid: number;
  /** The pid with the start time, which no later process shares. */
  readonly key: string;
  readonly parent: number;
  /** The kernel's short name for it. A script started through `#!` has the script's name on Linux. */
  readonly name: string;
  /** The controlling terminal's device number, or 0. */
  readonly terminal: number;
}

const MAX_DEPTH = 256;

const darwin: DarwinProcesses | undefined = process.platform === 'darwin' ? darwinProcesses(sysctl) : undefined;

/** The process, its parent and so on, as far as they can be seen. Init is left out. */
export function* lineOf(pid: number): Generator<ProcessFacts, void> {
  for (let next = pid, depth = 0; next > 1 && depth < MAX_DEPTH; depth++) {
    const facts = factsOf(next);
    if (!facts) return;
    yield facts;
    next = facts.parent;
  }
}

/** Undefined once the process has gone. */
export function factsOf(pid: number): ProcessFacts | undefined {
  return darwin ? darwin.factsOf(pid) : linuxFacts(pid);
}

/** Every process that can be seen, apart from those that have ended. */
export function allProcesses(): ProcessFacts[] {
  if (darwin) return darwin.all();
  const names = readdirSync('/proc');
  return names.filter((name) => /^\d+$/.test(name)).flatMap((pid) => factsOf(Number(pid)) ?? []);
}

export function isAlive({ pid, key }: ProcessFacts): boolean {
  return factsOf(pid)?.key === key;
}

/** The `NAME=value` entries that the process started with, where the kernel shows them. */
export function variablesOf(pid: number): string[] | undefined {
  if (darwin) return darwin.stringsOf(pid)?.environment;
  return unlessGone(() => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0'));
}

export function variableOf(pid: number, name: string): string | undefined {
  return variablesOf(pid)
    ?.findLast((entry) => entry.startsWith(`${name}=`))
    ?.slice(name.length + 1);
}

/** The path of the program that the process runs: for a script, its interpreter. */
export function programOf(pid: number): string | undefined {
  if (darwin) return darwin.stringsOf(pid)?.program;
  return unlessGone(() => readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, ''));
}

export function argumentsOf(pid: number): string[] {
  if (darwin) return darwin.stringsOf(pid)?.argv ?? [];
  return unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? [];
}

const statBuffer: Buffer = Buffer.alloc(1024);

/** See proc_pid_stat(5). The name may hold spaces and parentheses, so fields count from the last `)`. */
function linuxFacts(pid: number): ProcessFacts | undefined {
  return unlessGone(() => {
    const fd = openSync(`/proc/${pid}/stat`, 'r');
    try {
      const text = statBuffer.toString('latin1', 0, readSync(fd, statBuffer));
      const nameEnd = text.lastIndexOf(')');
      const fields = text.slice(nameEnd + 2).split(' ', 20);
      if (fields[0] === 'Z') return undefined;
      const name = text.slice(text.indexOf('(') + 1, nameEnd);
      return { pid, key: `${pid}@${fields[19]}`, parent: Number(fields[1]), name, terminal: Number(fields[4]) };
    } finally {
      closeSync(fd);
    }
  });
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, statfsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { INSIDE } from '../../daemon/paths.ts';
import { signalProcess, unlessGone } from '../../daemon/system/signal.ts';
import { findProgram } from '../programs.ts';
import type { Enclosure } from './backend.ts';
import type { Limits, Mount } from './plan.ts';

export interface Inside extends Required<Pick<Enclosure, 'locate' | 'overrun' | 'restore'>> {
  /** Resolves when nothing runs there any more. */
  readonly end: () => Promise<void>;
}

const NS_GET_USERNS = 0xb701;
const END_TIMEOUT_MS = 2000;

/** Looks into a bubblewrap sandbox from the host. `infoFile` is what `--info-fd` writes. */
export function watchInside(infoFile: string, limits: Limits, mounts: readonly Mount[]): Inside {
  /** The sandbox's first process, for as long as that pid is still in it. */
  function init(): number | undefined {
    try {
      const info = JSON.parse(readFileSync(infoFile, 'utf8')) as { 'child-pid': number; 'mnt-namespace': number };
      const pid = info['child-pid'];
      return readlinkSync(`/proc/${pid}/ns/mnt`) === `mnt:[${info['mnt-namespace']}]` ? pid : undefined;
    } catch {
      return undefined;
    }
  }

  /** An ordinary user cannot count on a cgroup, and root is exempt from the limit on processes. */
  function overrun(): string | undefined {
    const pid = init();
    // Until the command runs, the sandbox's /proc may still be the host's.
    if (!firstChild(firstChild(pid))) return undefined;
    const proc = `/proc/${pid}/root/proc`;
    const members = unlessGone(() => readdirSync(proc))?.filter((name) => /^\d/.test(name)) ?? [];
    const read = (file: string): string => members.map((name) => textOf(`${proc}/${name}/${file}`)).join('\n');
    const statuses = read('status');
    if (sum(statuses, /^Threads:\s*(\d+)/gm) > limits.processes)
      return `it had more than ${limits.processes} processes and threads (sandbox.processes)`;
    const disks = mounts.flatMap(
      ({ kind, path }) => (kind === 'scratch' && unlessGone(() => statfsSync(`/proc/${pid}/root${path}`))) || [],
    );
    const mostKb = disks.reduce(
      (left, { blocks, bfree, bsize }) => left - ((blocks - bfree) * bsize) / 1024,
      limits.memoryMb * 1024,
    );
    // The quick count has forked processes pay twice for the pages that they share.
    if (sum(statuses, /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm) <= mostKb) return undefined;
    const used = members.map((name) => textOf(`${proc}/${name}/smaps_rollup`) || textOf(`${proc}/${name}/status`));
    if (sum(used.join('\n'), /^(?:Pss_Anon|Pss_Shmem|SwapPss|RssAnon|RssShmem|VmSwap):\s*(\d+)/gm) <= mostKb)
      return undefined;
    return `it used more than ${limits.memoryMb} MB of memory (sandbox.memory_mb)`;
  }

  /** Only the user namespace that owns the mounts may change them, and nothing in the sandbox has rights there. */
  async function restore({ kind, path }: Mount): Promise<void> {
    const pid = init();
    if (!pid) return;
    const { declare } = await import('../../daemon/system/native.ts');
    const namespace = openSync(`/proc/${pid}/ns/mnt`, 'r');
    const owner = Number(declare('int ioctl(int, unsigned long)')(namespace, NS_GET_USERNS));
    try {
      const enter = ['--user=/proc/self/fd/3', '--mount=/proc/self/fd/4', '--preserve-credentials', '--'];
      const source = kind === 'read' ? path : `${INSIDE}/${kind}`;
      const mount = [findProgram('mount') ?? 'mount', '-n', '--bind', '-o', 'ro,nosuid,nodev', source, path];
      const child = spawn(findProgram('nsenter') ?? 'nsenter', [...enter, ...mount], {
        env: {},
        stdio: ['ignore', 'ignore', 'ignore', owner, namespace],
      });
      if ((await once(child, 'exit'))[0] !== 0) throw new Error('mount failed');
    } finally {
      for (const fd of [namespace, owner]) closeSync(fd);
    }
  }

  async function end(): Promise<void> {
    const pid = init();
    if (pid) signalProcess(pid, 'SIGKILL');
    for (const deadline = Date.now() + END_TIMEOUT_MS; firstChild(pid) && Date.now() < deadline;) await sleep(1);
  }

  return { locate: () => firstChild(firstChild(init())), overrun, restore, end };
}

function firstChild(pid: number | undefined): number | undefined {
  return pid && (parseInt(textOf(`/proc/${pid}/task/${pid}/children`)) || undefined);
}

function sum(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((total, [, number]) => total + Number(number), 0);
}

function textOf(file: string): string {
  return unlessGone(() => readFileSync(file, 'utf8')) ?? '';
}

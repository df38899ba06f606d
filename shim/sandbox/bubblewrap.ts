import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import type { Environment } from '../../daemon/action.ts';
import { UserError } from '../../daemon/errors.ts';
import { ONE_COMPILER_THREAD } from '../../daemon/lifecycle/tuning.ts';
import { INSIDE } from '../../daemon/paths.ts';
import { kernelIsAtLeast } from '../../daemon/system/kernel.ts';
import { PROGRAM_SIGNALS } from '../../daemon/system/signal.ts';
import { findProgram } from '../programs.ts';
import { type Enclosure, proxyVariables, type Site } from './backend.ts';
import { type BridgeOrders, KEPT_VARIABLE } from './bridge.ts';
import { sandboxFilter } from './filter.ts';
import { watchInside } from './inside.ts';
import { type Mount, mountOver, pinsBelow, showsHost } from './plan.ts';

const ISOLATION = ['--unshare-user', '--unshare-all', '--cap-drop', 'ALL', '--die-with-parent'] as const;
/** The kernel lets uid 0 change its settings without any capability, through /proc or a file system mounted anew. */
const FOR_ROOT: readonly string[] =
  process.geteuid?.() === 0 ? ['--disable-userns', '--ro-bind', '/proc/sys', '/proc/sys'] : [];

/** What is mounted below it first can't be reached afterwards. */
const COVERED = '/dev/shm';

/** Without `--new-session`, so that the terminal, Ctrl-C and job control work. The filter keeps it from typing there. */
export async function openBubblewrap({
  plan,
  run,
  launch,
  program,
  directory,
  proxyPort,
  accept,
}: Site): Promise<Enclosure> {
  const { cpus, processes } = plan.limits;
  const server = createServer(accept);
  writeFileSync(`${directory}/filter`, sandboxFilter({ pinsCpus: cpus !== undefined }));

  const orders: BridgeOrders = { channel: `${INSIDE}/channel`, proxyPort, ports: plan.ports };
  const bridge = [process.execPath, ONE_COMPILER_THREAD, plan.bridge, JSON.stringify(orders), ...launch.argv];
  // Before Linux 5.14 this limit would count the user's processes outside the sandbox too.
  const countsOwn = kernelIsAtLeast(5, 14);
  const limited = countsOwn ? [utility('prlimit'), `--nproc=${processes}`, '--', ...bridge] : bridge;
  const mounts: Mount[] = [
    { kind: 'scratch', path: COVERED },
    ...plan.mounts,
    ...hostSockets(plan.mounts, run.paths.agentSocket),
  ];
  const enclosed = [
    ...[program, ...ISOLATION, '--info-fd', '8', '--seccomp', '9'],
    ...['--proc', '/proc', ...FOR_ROOT, '--dev', '/dev', '--ro-bind', directory, INSIDE],
    ...[...pinsBelow(COVERED, plan), ...mounts].flatMap((mount) => mountWords(mount, directory)),
    ...['/', '/dev', ...mounts.filter(({ kind }) => kind === 'empty').map(({ path }) => path)].flatMap((path) => [
      '--remount-ro',
      path,
    ]),
    ...['--chdir', run.cwd, '--', ...limited],
  ];
  const pinned = cpus === undefined ? enclosed : [utility('taskset'), '-c', someCpus(cpus), ...enclosed];
  const ignored = PROGRAM_SIGNALS.map((name) => name.slice('SIG'.length)).join(' ');
  const argv = ['/bin/sh', '-c', `trap '' ${ignored}; exec "$@" 8>"$0/info" 9<"$0/filter"`, directory, ...pinned];
  await once(server.listen(`${directory}/channel`), 'listening');

  const { end, ...inside } = watchInside(`${directory}/info`, plan.limits, mounts);
  return {
    ...inside,
    launch: {
      argv,
      env: carried({ ...launch.env, ...proxyVariables(proxyPort) }),
      exempt: [...new Set([argv, pinned, enclosed, limited, bridge])],
    },
    async close(status) {
      await end();
      server.close();
      if (status === 1) checkNamespaces(program);
    },
  };
}

function mountWords({ kind, path, source = path }: Mount, directory: string): string[] {
  switch (kind) {
    case 'read':
      return ['--ro-bind', source, path];
    case 'write':
    case 'cache':
      return ['--bind', source, path];
    case 'scratch':
    case 'empty':
      return ['--tmpfs', path];
    case 'denied':
    case 'blank':
      return ['--ro-bind', `${directory}/${kind}`, path];
    case 'link':
      return ['--symlink', source, path];
  }
}

/** A socket can be connected to even where it is mounted read-only, so each one that would be seen is covered. */
function hostSockets(mounts: readonly Mount[], spared: string): Mount[] {
  const byPath = new Map(mounts.map((mount) => [mount.path, mount]));
  const bound = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= \d+ )\/.*/g));
  const real = [...bound].flatMap((name) => {
    try {
      return name !== spared && statSync(name).isSocket() ? realpathSync.native(name) : [];
    } catch {
      return [];
    }
  });
  return [...new Set(real)]
    .filter((path) => showsHost(mountOver(byPath, path)))
    .map((path) => ({ kind: 'denied', path }));
}

function carried(env: Environment): Environment {
  const isKept = ([name]: readonly unknown[]): boolean => /^(?:NODE_|UV_|OPENSSL_|SHELLOPTS$|\d)|\W/.test(String(name));
  const entries = Object.entries(env);
  const kept = JSON.stringify(Object.fromEntries(entries.filter(isKept)));
  return { ...Object.fromEntries(entries.filter((entry) => !isKept(entry))), [KEPT_VARIABLE]: kept };
}

/** From a random one on, so that sandboxes side by side spread out. */
function someCpus(count: number): string {
  const ranges = /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  const all = ranges.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  const start = Math.floor(Math.random() * all.length);
  return [...all, ...all].slice(start, start + Math.min(count, all.length)).join(',');
}

function utility(name: string): string {
  const file = findProgram(name);
  if (!file) throw new UserError(`The sandbox needs \`${name}\` for its limits. Install util-linux.`);
  return file;
}

/** bubblewrap fails with the same status as many a command, so this tries it alone. */
function checkNamespaces(program: string): void {
  const options = ['--ro-bind', '/', '/', '--proc', '/proc', ...FOR_ROOT];
  if (spawnSync(program, [...ISOLATION, ...options, '/bin/sh', '-c', ''], { env: {} }).status === 0) return;
  throw new UserError(
    'bubblewrap cannot make a sandbox here, so nothing was run. It needs version 0.8 for root, and user ' +
      'namespaces: `sysctl user.max_user_namespaces` above 0, and on Ubuntu 24.04 or later the AppArmor profile ' +
      'bwrap-userns-restrict. Or use --backend podman or docker.',
  );
}

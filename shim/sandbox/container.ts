import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { HOOK_STUBS } from '../../daemon/agents/hook.ts';
import { adminHooksFile, CODEX_REQUIREMENTS, KNOWN_AGENTS, LOCATIONS } from '../../daemon/agents/locations.ts';
import { OPENCODE_CONFIG } from '../../daemon/agents/setup/opencode-plugins.ts';
import { UserError } from '../../daemon/errors.ts';
import { MARK_VARIABLE } from '../../daemon/gate/mark.ts';
import { ADMIN_HOOKS, type Paths, pathsIn } from '../../daemon/paths.ts';
import { visibleLine } from '../../daemon/text.ts';
import { SHIM_LIST } from '../programs.ts';
import { variablesOf } from '../protocol.ts';
import { scriptsFor, terminatorFile } from '../scripts.ts';
import { quoted, render } from '../template.ts';
import { type Enclosure, proxyVariables, type Site } from './backend.ts';
import { type BridgeOrders, duplexOf } from './bridge.ts';
import { inMountOrder, type Mount, mountOver, pinsBelow } from './plan.ts';

/** Every container has memory-backed /dev/shm, and a socket cannot be made on a directory shared with a Mac. */
const STATE_INSIDE = '/dev/shm/vibesec';
const PINS = '/.vibesec-pins';
/** These describe the host's programs and files. */
const HOST_VARIABLES =
  /^(?:PATH|SHELL|PWD|OLDPWD|TMPDIR|_|NODE_OPTIONS|NODE_PATH|(?:DY)?LD_.*|XDG_RUNTIME_DIR|\w+_(?:HOME|ROOT|PREFIX|CERTS|CA_BUNDLE)|SSL_CERT_\w+)$/;
const AGENT_VARIABLES = /^(?:CODEX|GEMINI_CLI|QWEN|COPILOT|XDG_\w+)_HOME$/;

/**
 * The container's first process is the bridge, on a pipe from here, so the container is gone once this process is,
 * however it ends. The command joins it by `exec`, with the terminal.
 */
export async function openContainer(site: Site): Promise<Enclosure> {
  const { plan, run, launch, program, proxyPort, accept } = site;
  const name = `vibesec-${run.session}`;
  const { cpus, memoryMb, processes } = plan.limits;
  const { state, run: runDirectory, agentSocket } = pathsIn(run.paths.home, STATE_INSIDE);
  const orders: BridgeOrders = { proxyPort, ports: plan.ports, agentSocket };
  const options = [
    ...['--rm', '--interactive', `--name=${name}`, '--network=none', '--read-only', '--cap-drop=ALL'],
    ...['--security-opt=no-new-privileges', '--security-opt=label=disable', ...(await userOptions(site))],
    // The log would be a copy of all its traffic.
    '--log-driver=none',
    // Docker would pass in the user's own proxy, with its password.
    ...['http', 'https', 'ftp', 'all'].flatMap((scheme) => [
      `--env=${scheme}_proxy=`,
      `--env=${scheme.toUpperCase()}_PROXY=`,
    ]),
    ...[`--memory=${memoryMb}m`, `--memory-swap=${memoryMb}m`, `--pids-limit=${processes}`],
    ...(cpus === undefined ? [] : [`--cpus=${Math.min(cpus, availableParallelism())}`]),
    ...mountOptions(site, [
      ...writeStubs(site, { ...run.paths, state, own: state, run: runDirectory, agentSocket }),
      ...privilegedHooks(site),
    ]),
  ];
  // The shell stays, to collect orphans.
  const first = ['-c', 'node "$@"; exit', 'sh', plan.bridge, JSON.stringify(orders)];
  const holder = spawn(program, ['run', ...options, '--entrypoint=/bin/sh', plan.image, ...first], {
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: true,
  });
  const gone = once(holder, 'exit');
  await Promise.race([once(holder.stdout, 'readable'), gone]);
  if (holder.stdout.readableLength === 0)
    throw new UserError(
      `${site.backend} could not start ${plan.image}, so nothing was run. The image needs sh and Node 26 or later; ` +
        'sandbox.image in the policy names another.',
    );
  accept(duplexOf(holder.stdout, holder.stdin).on('error', () => undefined));

  const own = { ...proxyVariables(proxyPort), HOME: run.paths.home };
  const passed = Object.keys(launch.env).filter(
    (variable) =>
      /^\w+$/.test(variable) &&
      !(variable in own) &&
      (!HOST_VARIABLES.test(variable) || AGENT_VARIABLES.test(variable)),
  );
  // A name alone takes its value from the environment, so that no key shows in the list of processes.
  const variables = [...passed, MARK_VARIABLE, ...variablesOf(own)];
  const argv = [
    ...[
      program,
      'exec',
      '--interactive',
      ...(isatty(0) && isatty(1) ? ['--tty', '--detach-keys=ctrl-^,ctrl-^,ctrl-^'] : []),
    ],
    ...[`--workdir=${run.cwd}`, ...variables.map((variable) => `--env=${variable}`), name],
    ...['/bin/sh', '-c', 'PATH=$0:$PATH; exec "$@"', run.paths.shims, ...launch.argv],
  ];
  return {
    launch: { argv, env: launch.env, exempt: [argv], ungated: 'it runs in a container' },
    async close() {
      // The bridge may have been stopped from inside, so it is not asked.
      await promisify(execFile)(program, ['kill', name]).catch(() => undefined);
      holder.stdin.destroy();
      holder.stdout.destroy();
      await gone;
    },
  };
}

/** So that the files it writes are the user's. In rootless Docker, that is what the container's root is. */
async function userOptions({ backend, program }: Site): Promise<string[]> {
  const user = `--user=${process.getuid?.()}:${process.getgid?.()}`;
  if (backend === 'podman')
    return ['--http-proxy=false', user, ...(process.getuid?.() === 0 ? [] : ['--userns=keep-id'])];
  const { stdout } = await promisify(execFile)(program, ['info', '--format={{.SecurityOptions}}']).catch(() => {
    throw new UserError('The Docker engine does not answer, so nothing was run. Start it; `docker info` says more.');
  });
  return [stdout.includes('rootless') ? '--user=0:0' : user];
}

function writeStubs({ directory }: Site, paths: Paths): Mount[] {
  const scripts = scriptsFor(paths, { name: 'node' }, { portable: true });
  const shims = readdirSync(paths.shims).filter((name) => !name.startsWith('.') && name !== 'vibesec');
  const hooks = HOOK_STUBS.map((stub) => [stub.agent, scripts.hook(stub)] as const);
  const files = [
    [paths.hooks, [...hooks, [path.basename(terminatorFile(paths)), '\0']]],
    [paths.shims, [...shims.map((name) => [name, scripts.shim(name)] as const), [SHIM_LIST, '']]],
  ] as const;
  return files.map(([place, stubs]) => {
    const source = path.join(directory, path.basename(place));
    mkdirSync(source);
    for (const [name, text] of stubs) writeFileSync(path.join(source, name), text, { mode: 0o755 });
    return { kind: 'read', path: place, source };
  });
}

/** Under the privileged service, the agents' settings call scripts that lead to the stubs, and the image has none of them. */
function privilegedHooks({ directory, run: { paths } }: Site): Mount[] {
  if (paths.protectedUid === undefined) return [];
  const entrances = [
    [path.join(paths.own, 'hooks'), ''],
    [ADMIN_HOOKS, ' admin'],
  ] as const;
  const scripts = entrances.map(([place, LABEL], index): Mount => {
    const source = path.join(directory, `entrance-${index}`);
    mkdirSync(source);
    for (const { agent } of HOOK_STUBS) {
      const text = render('forward.sh', { SHELL: '/bin/sh', LABEL, STUB: quoted(path.join(paths.hooks, agent)) });
      writeFileSync(path.join(source, agent), text, { mode: 0o755 });
    }
    return { kind: 'read', path: place, source };
  });
  const settings = KNOWN_AGENTS.map((agent) => [LOCATIONS[agent].adminHooks?.[0], adminHooksFile(agent)]);
  return [...settings, [CODEX_REQUIREMENTS, CODEX_REQUIREMENTS], ['/etc/opencode/opencode.json', OPENCODE_CONFIG]]
    .flatMap(([place, source]): Mount[] =>
      place && source && existsSync(source) ? [{ kind: 'read', path: place, source }] : [],
    )
    .concat(scripts);
}

function mountOptions({ plan, run, directory }: Site, stubs: readonly Mount[]): string[] {
  const wanted = plan.mounts.filter(({ ofHost }) => !ofHost);
  const linked = wanted.flatMap((link): Mount[] => {
    // A second mount of a directory would show what is masked in the first.
    const target = wanted.find(({ path }) => link.kind === 'link' && path === link.source);
    return target?.kind === 'read' && statSync(target.path).isFile() ? [{ ...link, kind: 'read' }] : [];
  });
  const home: Mount = { kind: 'scratch', path: run.paths.home };
  const all = [home, ...wanted.filter(({ kind }) => kind !== 'link'), ...linked, ...stubs, ...pinsBelow(PINS, plan)];
  const placed = new Map<string, Mount>();

  return inMountOrder(new Map(all.map((mount) => [mount.path, mount])).values()).map((mount, index) => {
    const { kind, path: place } = mount;
    if (place === '/tmp') return `--tmpfs=${place}:rw,exec,nosuid,mode=1777`;
    const isNew = kind === 'scratch' || kind === 'empty';
    const isMask = kind === 'denied' || kind === 'blank';
    const source = isNew ? `${directory}/${index}` : isMask ? `${directory}/${kind}` : (mount.source ?? place);
    if (isNew) mkdirSync(source);
    makeMountPoint(mountOver(placed, place), place, source);
    placed.set(place, { ...mount, source });
    if (`${source}${place}`.includes(':'))
      throw new UserError(`A container cannot be given ${visibleLine(place)}, as it has a colon in it.`);
    return `--volume=${source}:${place}:${/^(?:write|cache|scratch)$/.test(kind) ? 'rw' : 'ro'}`;
  });
}

/** The engine would make it as root, or fail to in a directory that is read-only. */
function makeMountPoint(holder: Mount | undefined, place: string, source: string): void {
  if (holder?.kind !== 'scratch' && holder?.kind !== 'empty') return;
  const point = `${holder.source}${place.slice(holder.path.length)}`;
  const isDirectory = statSync(source).isDirectory();
  mkdirSync(isDirectory ? point : path.dirname(point), { recursive: true });
  if (!isDirectory) writeFileSync(point, '');
}

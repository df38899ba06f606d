import type { Duplex } from 'node:stream';
import { UserError } from '../../daemon/errors.ts';
import { makeScratch } from '../../daemon/system/scratch.ts';
import { findProgram, SYSTEM_DIRECTORIES } from '../programs.ts';
import type { Link } from '../supervisor/link.ts';
import type { Ending } from '../supervisor/plan.ts';
import type { Supervise } from '../supervisor/spawn.ts';
import { prepareMounts, type Site } from './backend.ts';
import { openBubblewrap } from './bubblewrap.ts';
import { type Backend, type SandboxPlan, SITE } from './plan.ts';
import { startWarden } from './warden.ts';

interface Parts extends Pick<Site, 'plan' | 'run' | 'launch'> {
  readonly link: Link;
}

const PROGRAMS: Readonly<Record<Backend, string>> = { bubblewrap: 'bwrap', podman: 'podman', docker: 'docker' };
/** Not PATH, on which a project can put anything. */
const DIRECTORIES: readonly string[] = [
  ...SYSTEM_DIRECTORIES,
  '/opt/podman/bin',
  '/snap/bin',
  '/Applications/Docker.app/Contents/Resources/bin',
];
/** Below the ports that the kernel hands out, and apart from those of common servers. */
const PROXY_PORT = 28_471;

/** Runs the launch in a sandbox, or not at all. */
export async function runSandboxed(supervise: Supervise, parts: Parts): Promise<Ending> {
  const [backend, program] = chooseBackend(parts.plan.backend);
  const { directory, remove } = makeScratch(SITE.parent, SITE.prefix);
  try {
    prepareMounts(parts.plan, directory);
    return await enclose(supervise, { ...parts, backend, program, directory });
  } finally {
    remove();
  }
}

async function enclose(supervise: Supervise, parts: Parts & Omit<Site, 'proxyPort' | 'accept'>): Promise<Ending> {
  const { plan } = parts;
  const bridges = new Set<Duplex>();
  let signal: number | undefined;
  let channel: Promise<(bridge: Duplex) => void> | undefined;

  function accept(bridge: Duplex): void {
    bridges.add(bridge.on('error', () => bridge.destroy()).on('close', () => bridges.delete(bridge)));
    channel ??= import('./channel.ts').then(({ createChannel }) =>
      createChannel({ ...parts, onSignal: (number) => (signal = number) }),
    );
    void channel.then((serve) => serve(bridge));
  }

  let proxyPort = PROXY_PORT;
  while (plan.ports.includes(proxyPort)) proxyPort++;
  const open = parts.backend === 'bubblewrap' ? openBubblewrap : (await import('./container.ts')).openContainer;
  const enclosure = await open({ ...parts, proxyPort, accept });
  const warden = await startWarden(plan, enclosure);
  let ending: Ending | undefined;
  try {
    ending = await supervise(enclosure.launch, enclosure.locate);
    return signal && ending.status === 128 + signal ? { ...ending, signal } : ending;
  } finally {
    await enclosure.close(ending?.status).finally(async () => {
      for (const bridge of bridges) bridge.destroy();
      await warden.finish();
    });
  }
}

function chooseBackend(wanted: SandboxPlan['backend']): [Backend, string] {
  const isLinux = process.platform === 'linux';
  if (wanted === 'bubblewrap' && !isLinux) throw new UserError('bubblewrap needs Linux. Use podman or docker.');
  const usual: Backend[] = isLinux ? ['bubblewrap', 'podman', 'docker'] : ['podman', 'docker'];
  for (const backend of wanted === 'auto' ? usual : [wanted]) {
    const program = findProgram(PROGRAMS[backend], DIRECTORIES);
    if (program) return [backend, program];
  }
  const fix = wanted !== 'auto' ? wanted : isLinux ? 'the package bubblewrap' : 'Podman or Docker';
  throw new UserError(`No sandbox can be had, so nothing was run. Install ${fix}.`);
}

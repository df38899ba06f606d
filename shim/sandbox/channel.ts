import { once } from 'node:events';
import http2, { type ServerHttp2Stream } from 'node:http2';
import { createConnection, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { ensureDaemon } from '../../daemon/lifecycle/ensure.ts';
import { requestText } from '../protocol.ts';
import type { Link } from '../supervisor/link.ts';
import type { Run } from '../supervisor/plan.ts';
import { CHANNEL_OPTIONS, splice } from './bridge.ts';
import { createDialer, type Judge } from './dial.ts';
import type { SandboxPlan } from './plan.ts';
import { createProxy } from './proxy.ts';

export interface ChannelParts {
  readonly plan: SandboxPlan;
  readonly run: Run;
  readonly link: Link;
  /** The program says that it died of this signal. */
  readonly onSignal: (signal: number) => void;
}

/** The outer end of the bridge, and all that a sandbox can reach. Whatever comes in may be hostile. */
export function createChannel({ plan, run, link, onSignal }: ChannelParts): (bridge: Duplex) => void {
  const dialer = createDialer(egressJudge(link, run, plan));
  const proxy = createProxy(dialer);

  async function serve(stream: Duplex, route: string, number: number): Promise<void> {
    if (route === 'proxy') proxy(stream);
    else if (route === 'port') splice(stream, await dialer.tunnel({ host: 'localhost', port: number }));
    else if (route === 'agent') splice(stream, await openRelay(run));
    else stream.end();
  }

  const server = http2.createServer(CHANNEL_OPTIONS).on('stream', (stream: ServerHttp2Stream, headers) => {
    const [, route = '', number] = /^\/(\w+)(?:\/(\d{1,5}))?$/.exec(headers[':path'] ?? '') ?? [];
    if (route === 'signal') onSignal(Number(number));
    stream.on('error', () => stream.destroy());
    if (stream.closed) return;
    stream.respond();
    serve(stream, route, Number(number)).catch(() => stream.destroy());
  });
  return (bridge) => void server.emit('connection', bridge);
}

export function egressJudge(link: Link, run: Pick<Run, 'session' | 'cwd'>, plan: Pick<SandboxPlan, 'provided'>): Judge {
  return async ({ host, port }, address) => {
    const isProvided = plan.provided.some(
      (one) => one.host === host && one.port === port && (!address || one.anyAddress),
    );
    const words = ['egress', run.session, host, String(port), address ?? '', isProvided ? 'provided' : ''];
    const { status, stdout } = await link.ask({ words, cwd: run.cwd });
    return status === 0 ? undefined : stdout;
  };
}

/** A connection to the agent socket, on which the daemon takes whatever follows as coming from this sandbox. */
async function openRelay({ paths, session, cwd }: Run): Promise<Socket> {
  await ensureDaemon(paths);
  const socket = createConnection({ path: paths.agentSocket, allowHalfOpen: true });
  socket.write(requestText(1, cwd, ['relay', session]));
  const [reply] = (await once(socket, 'data')) as [Buffer];
  if (reply.includes('1 end:0 ')) return socket;
  socket.destroy();
  throw new Error('The daemon does not know this sandbox.');
}

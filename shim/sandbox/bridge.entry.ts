/*
 * Runs inside a sandbox, which has no network. It listens where programs expect the proxy and the forwarded ports, and
 * carries each connection out as one stream of an HTTP/2 session. Nothing here is trusted: the other end decides.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { createConnection, createServer, type ListenOptions } from 'node:net';
import { constants } from 'node:os';
import path from 'node:path';
import { isatty } from 'node:tty';
import { PROGRAM_SIGNALS, stateOf, statusAfter } from '../../daemon/system/signal.ts';
import { type BridgeOrders, CHANNEL_OPTIONS, duplexOf, KEPT_VARIABLE, splice } from './bridge.ts';

const [, , given = '', program, ...args] = process.argv;
const orders = JSON.parse(given) as BridgeOrders;
let session: Promise<ClientHttp2Session> | undefined;

void main();

async function main(): Promise<void> {
  await Promise.all([
    listen({ host: '127.0.0.1', port: orders.proxyPort }, '/proxy'),
    ...orders.ports.map((port) => listen({ host: '127.0.0.1', port }, `/port/${port}`)),
    orders.agentSocket && listen({ path: orders.agentSocket }, '/agent'),
  ]).catch((error: Error) => giveUp(`the sandbox cannot listen: ${error.message}`, 1));
  if (program === undefined) (await connect()).on('close', () => process.exit());
  else
    await run(program).catch(({ code }: NodeJS.ErrnoException) =>
      code === 'ENOENT'
        ? giveUp(`${program}: command not found in the sandbox`, 127)
        : giveUp(`${program} did not start (${code})`, 126),
    );
}

async function listen(address: ListenOptions, route: string): Promise<void> {
  if (address.path) mkdirSync(path.dirname(address.path), { recursive: true });
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on('error', () => client.destroy());
    open(route).then(
      (stream) => splice(client, stream),
      () => client.destroy(),
    );
  });
  await once(server.listen(address), 'listening');
}

async function open(route: string): Promise<ClientHttp2Stream> {
  return (await connect()).request({ ':method': 'POST', ':path': route });
}

function connect(): Promise<ClientHttp2Session> {
  return (session ??= import('node:http2').then((http2) => {
    const { channel } = orders;
    const link = channel ? createConnection(channel) : duplexOf(process.stdin, process.stdout);
    const opened = http2.connect('http://host', { ...CHANNEL_OPTIONS, createConnection: () => link });
    return opened.on('error', () => undefined).on('close', () => (session = undefined));
  }));
}

/** Ends as the program does, and stays out of its way until then. */
async function run(name: string): Promise<never> {
  for (const signal of PROGRAM_SIGNALS) process.on(signal, () => undefined);
  const { [KEPT_VARIABLE]: kept = '{}', ...env } = process.env;
  const child = spawn(name, args, { stdio: 'inherit', env: { ...env, ...(JSON.parse(kept) as object) } });
  // An agent that suspends only itself would leave the terminal to nobody.
  process.on('SIGCHLD', () => {
    if ([0, 1, 2].some(isatty) && stateOf(child.pid) === 'T') process.kill(0, 'SIGTSTP');
  });
  const [status, signal] = (await once(child, 'exit')) as [number, NodeJS.Signals | null];
  if (!signal) process.exit(status);
  // bubblewrap would report this as an exit status.
  await once(await open(`/signal/${constants.signals[signal]}`), 'response').catch(() => undefined);
  process.exit(statusAfter(signal));
}

function giveUp(why: string, status: number): never {
  console.error(`vibesec: ${why}`);
  process.exit(status);
}

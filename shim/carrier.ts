import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import type { Paths } from '../daemon/paths.ts';
import { findProgram, toolDirectories } from './programs.ts';
import { SILENCE_SECONDS } from './protocol.ts';

export const CARRIERS = ['nc', 'socat', 'node'] as const;
export type CarrierName = (typeof CARRIERS)[number];

/** The program that joins a stub's pipe to the agent socket. */
export interface Carrier {
  readonly name: CarrierName;
  /** Absent for the Node relay, which every stub holds anyway. */
  readonly argv?: readonly string[];
}

interface Candidate {
  readonly name: CarrierName;
  readonly args: (socket: string) => string[];
}

const SILENCE: string = String(SILENCE_SECONDS);
const CANDIDATES: readonly Candidate[] = [
  { name: 'nc', args: (socket) => ['-N', '-w', SILENCE, '-U', socket] },
  // Apple's nc shuts down its side unasked, and means something else by -N.
  { name: 'nc', args: (socket) => ['-w', SILENCE, '-U', socket] },
  {
    name: 'socat',
    args: (socket) => ['-t', SILENCE, '-T', SILENCE, '-', `UNIX-CONNECT:${socket.replace(/[^\w/.-]/gu, '\\$&')}`],
  },
];

const PROBE = 'a\0b\n';
const PROBE_TIMEOUT_MS = 2000;

/** The fastest of `allowed` that works here. Programs of these names differ too much to be told apart in any other way. */
export async function chooseCarrier(paths: Paths, allowed: readonly CarrierName[] = CARRIERS): Promise<Carrier> {
  for (const { name, args } of CANDIDATES) {
    const file = allowed.includes(name) ? findProgram(name, toolDirectories(paths)) : undefined;
    // No longer than the sockets beside it, which are known to fit in `sun_path`.
    const socket = path.join(paths.run, `p${process.pid}`);
    if (file && (await carries(file, args(socket), socket))) return { name, argv: [file, ...args(paths.agentSocket)] };
  }
  return { name: 'node' };
}

/** Whether the program passes on the end of its input, and still delivers what comes back after it. */
async function carries(file: string, args: readonly string[], socket: string): Promise<boolean> {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const chunks: Buffer[] = [];
    client.on('data', (chunk: Buffer) => chunks.push(chunk));
    client.on('end', () => setTimeout(() => client.end(Buffer.concat(chunks)), 2));
    client.on('error', () => client.destroy());
  });
  rmSync(socket, { force: true });
  await once(server.listen(socket), 'listening');
  try {
    return await new Promise((resolve) => {
      const child = execFile(file, args, { timeout: PROBE_TIMEOUT_MS, env: {} }, (error, stdout) =>
        resolve(!error && stdout === PROBE),
      );
      child.stdin?.on('error', () => resolve(false)).end(PROBE);
    });
  } finally {
    server.close();
  }
}

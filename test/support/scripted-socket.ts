import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { resolvePaths } from '../../daemon/paths.ts';
import { serveConnection } from '../../daemon/server/agent-socket/connection.ts';
import {
  answerBriefShim,
  answerDropped,
  answerLine,
  answerShell,
  answerShim,
} from '../../daemon/server/agent-socket/routes.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { writeStubs } from '../../shim/stubs.ts';
import { makeFixture } from './fixture.ts';

export const HOOK = { agent: 'demo', refusal: { stdout: '{"deny":true}\n', stderr: 'No verdict.', status: 2 } };

/**
 * The real stubs, socket and routes in front of a gate that records what it is asked. It refuses whatever mentions
 * FORBIDDEN, and holds whatever mentions UNDECIDED until its client dies or `release` is called. A hook gets its
 * payload back. The state directory has a space, quotes and a dollar sign in its name.
 */
export async function scriptedSocket({ carriers, shims, sendTimeoutMs = 10_000 } = {}) {
  const fixture = makeFixture();
  fixture.env.VIBESEC_HOME = path.join(fixture.root, `it's "a" $dir,!`);
  const paths = resolvePaths(fixture.env);
  const stubs = await writeStubs(paths, { hooks: [HOOK], carriers, shims });
  const asked = [];
  const gate = {
    async decide(action, caller) {
      const { prelude, ...step } = action.steps[0];
      const seen = { action, step, prelude, caller };
      asked.push(seen);
      const text = JSON.stringify(step);
      if (text.includes('UNDECIDED')) {
        caller.onWait('Waiting: run `vibesec approve`');
        await Promise.race([once(caller.signal, 'abort'), new Promise((resolve) => (seen.release = resolve))]);
      }
      const refused = text.includes('FORBIDDEN') || caller.signal.aborted;
      return { result: refused ? 'refuse' : 'proceed', message: 'Refused by the test', mark: 'mark.1' };
    },
    refuse: async (message) => ({ result: 'refuse', message }),
  };
  const routes = {
    hook: async (frame) => ({ stdout: frame.body, stderr: frame.operands.join('|'), status: 7 }),
    shim: (frame, client) => answerShim(gate, frame, client),
    'brief-shim': (frame, client) => answerBriefShim(gate, frame, client),
    dropped: answerDropped,
    line: (frame, client) => answerLine(gate, frame, client),
    shell: (frame, client) => answerShell(gate, paths, localWorkspace(), frame, client),
  };
  const service = {
    answer: async (frame, client) => routes[frame.route](frame, client),
    turnAway: async (problem) => problem.message,
    sendTimeoutMs,
  };
  const sockets = new Set();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    serveConnection(socket, service);
  });
  fs.mkdirSync(path.dirname(paths.agentSocket), { recursive: true });
  await once(server.listen(paths.agentSocket), 'listening');
  const hangUp = () => sockets.forEach((socket) => socket.destroy());

  function remove() {
    hangUp();
    server.close();
    fs.rmSync(paths.run, { recursive: true, force: true });
    fs.rmSync(fixture.root, { recursive: true, force: true });
  }
  return { ...fixture, paths, stubs, asked, hangUp, remove };
}

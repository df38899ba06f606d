import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { pathsIn } from '../../daemon/paths.ts';
import { FrameReader } from '../../daemon/server/agent-socket/frames.ts';
import { replyLine } from '../../shim/protocol.ts';
import { openLink } from '../../shim/supervisor/link.ts';

/** A link to a daemon that hangs up on the requests whose turn is listed, and echoes the others. */
async function linkTo(t, hangsUpAt) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'link-'));
  const paths = pathsIn(home, home);
  fs.mkdirSync(path.dirname(paths.agentSocket), { recursive: true, mode: 0o700 });
  const heard = [];
  const server = createServer((socket) => {
    const reader = new FrameReader();
    socket.on('data', (chunk) => {
      for (const { pid, route, operands } of reader.push(chunk)) {
        if (hangsUpAt.includes(heard.push([route, ...operands].join(' ')))) socket.destroy();
        else socket.write(replyLine(pid, 'end:0', route));
      }
    });
  });
  await once(server.listen(paths.agentSocket), 'listening');
  const link = openLink(paths, { words: ['hello'], cwd: home });
  t.after(() => {
    link.close();
    server.close();
    fs.rmSync(home, { recursive: true });
  });
  return { link, heard };
}

test('a greeting that the daemon hangs up on is sent once more', async (t) => {
  const { link, heard } = await linkTo(t, [1]);
  assert.deepEqual(await link.greet(), { status: 0, stdout: 'hello' });
  assert.deepEqual(heard, ['hello', 'hello']);
});

test('a request that the daemon hangs up on follows a new greeting', async (t) => {
  const { link, heard } = await linkTo(t, [2]);
  assert.deepEqual(await link.ask({ words: ['exec'], cwd: '/' }), { status: 0, stdout: 'exec' });
  assert.deepEqual(heard, ['hello', 'exec', 'hello again', 'exec']);
});

test('a second hang-up is a refusal that names the fix', async (t) => {
  const { link, heard } = await linkTo(t, [1, 2]);
  await assert.rejects(link.greet(), /no answer.*vibesec doctor/);
  assert.equal(heard.length, 2);
});

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { after, describe, test } from 'node:test';
import * as fc from 'fast-check';
import { UserError } from '../../../daemon/errors.ts';
import { FrameReader } from '../../../daemon/server/agent-socket/frames.ts';
import { MAGIC, MAX_REQUEST_BYTES } from '../../../shim/protocol.ts';
import { eventually } from '../../support/fixture.ts';
import { scriptedSocket } from '../../support/scripted-socket.ts';

function encode({ pid = 1, cwd = '/', route = 'shim', operands = [], env = {}, body = '' }) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const fields = [MAGIC, pid, cwd, operands.length + 1, route, ...operands, ...variables, ''];
  return Buffer.from(`${fields.join('\0')}\0${body}`);
}

function decode(bytes, cuts = []) {
  const reader = new FrameReader();
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  const frames = edges.slice(1).flatMap((edge, index) => [...reader.push(bytes.subarray(edges[index], edge))]);
  return [...frames, reader.end()].filter(Boolean).map((frame) => ({ ...frame, env: { ...frame.env } }));
}

const field = fc.string({ unit: 'binary' }).map((text) => text.replaceAll('\0', ''));
const request = (route, body) =>
  fc.record(
    {
      pid: fc.integer({ min: 1, max: 4_194_304 }),
      cwd: field,
      route: fc.constant(route),
      operands: fc.array(field),
      env: fc.dictionary(fc.stringMatching(/^[A-Za-z.%]+$/), field, { noNullPrototype: true }),
      body,
    },
    { noNullPrototype: true },
  );
const shimRequest = request('shim', fc.constant(''));

test('any requests come out as they went in, however the stream is cut', async () => {
  const hook = request('hook', fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.property(fc.array(shimRequest), hook, fc.array(fc.nat()), (first, last, cuts) => {
      const requests = [...first, last];
      assert.deepEqual(decode(Buffer.concat(requests.map(encode)), cuts), requests);
    }),
    { seed: 1 },
  );
});

test('no part of a request passes for a whole one', async () => {
  await fc.assert(
    fc.property(shimRequest, fc.nat(), (whole, cut) => {
      const bytes = encode(whole);
      assert.throws(() => decode(bytes.subarray(0, 1 + (cut % (bytes.length - 1)))), /cut short/);
    }),
    { seed: 2 },
  );
});

test('damaged input gives frames or a message for the user, and no other error', async () => {
  await fc.assert(
    fc.property(shimRequest, fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 45, 48, 57, 255))), (whole, damage) => {
      const bytes = encode(whole);
      for (const [at, byte] of damage) bytes[at % bytes.length] = byte;
      try {
        for (const frame of decode(bytes)) assert.ok(Number.isInteger(frame.pid) && frame.pid > 0);
      } catch (error) {
        assert.ok(error instanceof UserError, error);
      }
    }),
    { seed: 3, numRuns: 500 },
  );
});

test('a flood of empty fields is refused', () => {
  assert.throws(() => decode(Buffer.from(`${MAGIC}\x001\0/\x00999999999${'\0'.repeat(600_000)}`)), /more than/);
});

describe('a connection', async () => {
  const guard = await scriptedSocket({ sendTimeoutMs: 1500 });
  after(guard.remove);

  function connect() {
    const socket = createConnection(guard.paths.agentSocket);
    const client = { socket, heard: '', closed: once(socket, 'close') };
    socket.setEncoding('utf8').on('data', (text) => (client.heard += text));
    return client;
  }
  const exec = (pid, argument) => encode({ pid, operands: ['/bin/x', 'x', argument] });

  test('carries many requests, and one that waits holds up no other', async () => {
    const client = connect();
    client.socket.write(Buffer.concat([exec(11, 'UNDECIDED'), exec(12, 'fine'), exec(13, 'FORBIDDEN')]));
    await eventually(() => /^12 end:0/m.test(client.heard) && /^13 end:126/m.test(client.heard));
    assert.doesNotMatch(client.heard, /^11 end/m);
    guard.asked.find(({ release }) => release).release();
    client.socket.end();
    await client.closed;
    assert.match(client.heard, /^11 end:0/m);
  });

  for (const [name, send, reason] of [
    ['never finishes', (socket) => socket.write(`${MAGIC}\x001\0/`), /did not arrive whole/],
    ['hangs up half way', (socket) => socket.end(`${MAGIC}\x001\0/`), /cut short/],
    ['speaks another protocol', (socket) => socket.end('vibesec0\0'), /do not match/],
    ['sends too much', (socket) => socket.end(encode({ route: 'hook', body: 'x'.repeat(MAX_REQUEST_BYTES) })), /16 MB/],
  ]) {
    test(`tells a client that ${name} why it gets no answer`, async () => {
      const client = connect();
      send(client.socket);
      await client.closed;
      assert.match(client.heard, reason);
      assert.doesNotMatch(client.heard, / end:/);
    });
  }

  test('says nothing to a client that only checks for a listener', async () => {
    const client = connect();
    client.socket.end();
    await client.closed;
    assert.equal(client.heard, '');
  });
});

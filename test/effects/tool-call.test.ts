import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { effectsOf } from '../support/effects.ts';
import { makeFixture } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);
const calling = (name, args) => effectsOf(fixture, { tool: 'call', server: 'demo', name, arguments: args });

test("a credential is found in an argument's name as in its value", async () => {
  const token = ['npm', 'Zk4r9Qw2Lx7Vb1NmHs8Td3Jf6Pg5Yc0Wq2Ue'].join('_');
  const sends = async (args) => (await calling('post', args))[0].tags.includes('credential');
  assert.deepEqual(
    [await sends({ note: token }), await sends({ notes: [{ [token]: 1 }] }), await sends({ note: 'hi' })],
    [true, true, false],
  );
});

test('a command is judged both in the directory that it names and in the one that it starts from', async () => {
  const effects = await calling('run', { command: 'rm -r src', cwd: 'dist' });
  const deleted = effects.filter(({ kind }) => kind === 'delete').map(({ resource }) => resource);
  assert.deepEqual(deleted, [`${fixture.project}/src`, `${fixture.project}/dist/src`]);
});

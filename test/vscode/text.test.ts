import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { noticeOf } from '../../client/vscode/text.ts';

const cardOf = (command, more = {}) => ({
  ...{ agent: 'bot', cwd: '/app', summary: command, reason: 'Deploys need a person.', consequences: ['runs make'] },
  ...{ action: [{ text: command, mark: 'offending' }], risk: { level: 'high' }, undoable: false, ...more },
});

test('a notification holds who, where, what, why, the risk and whether it can be undone', () => {
  assert.deepEqual(noticeOf(cardOf('make deploy'), 2), {
    text: 'Bot asks in /app: “make deploy”. Runs make. Deploys need a person. Risk high, cannot be undone. 2 more requests waiting.',
    isWhole: true,
  });
});

test('a notification offers approval only for a command that it shows exactly, and never holds a link', async () => {
  const piece = fc.constantFrom(
    'a ',
    '[x]',
    '(command:y)',
    '](',
    '$(',
    'zap)',
    '\n',
    '\u202e',
    '”',
    'long '.repeat(50),
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  const property = fc.property(text, text, (command, agent) => {
    const notice = noticeOf(cardOf(command, { agent }), 0);
    assert.doesNotMatch(notice.text, /\]\(|\$\(|[\n\u202e]/);
    assert.ok(notice.text.length < 1000);
    if (notice.isWhole) assert.ok(notice.text.includes(`“${command}”`) && !command.includes('”'));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  assert.equal(noticeOf(cardOf('a', { action: [{ text: ' … ', mark: 'omitted' }] }), 0).isWhole, false);
});

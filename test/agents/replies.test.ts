import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stopReply } from '../../daemon/agents/replies.ts';

test("a failed verification reaches both Copilot's CLI and VS Code, and gives Codex no key that it would reject", () => {
  const reply = (agent) => JSON.parse(stopReply(agent, { toAgent: 'why' }));
  const back = { decision: 'block', reason: 'why' };
  assert.deepEqual(reply('copilot'), { ...back, hookSpecificOutput: { hookEventName: 'Stop', ...back } });
  assert.deepEqual(reply('codex'), back);
});

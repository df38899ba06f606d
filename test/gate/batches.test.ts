import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createBatchingJudge } from '../../daemon/gate/batches.ts';
import { createPolicyStore } from '../../daemon/policy/store.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

function open(t) {
  const { paths, project: cwd, env, remove } = makeFixture();
  t.after(remove);
  const policies = createPolicyStore(paths);
  const { mock: looks } = t.mock.method(policies, 'policyFor');
  const judge = createBatchingJudge({ paths, workspace: localWorkspace(env), policies });
  return { paths, looks, judge: (text) => judge({ steps: [{ tool: 'shell', text }], cwd, env, envIsExact: true }) };
}

test('actions that arrive a turn apart share their look-ups, but do not keep the first one waiting for ever', async (t) => {
  const { judge, looks } = open(t);
  const verdicts = [];
  for (; verdicts.length < 100; await nextTurn()) verdicts.push(judge('true'));
  await Promise.all(verdicts);
  assert.equal(looks.callCount(), 4);
});

test('an action is judged under a policy that changed while its batch gathered', async (t) => {
  const { judge, paths } = open(t);
  const first = judge('true');
  await nextTurn();
  writeFiles(paths.state, { 'policy.yaml': 'rules: [{ id: mine, command: deploy, decision: block, reason: No }]' });
  assert.equal((await judge('deploy')).rule, 'mine');
  assert.equal((await first).decision, 'allow');
});

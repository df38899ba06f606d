import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Recent } from '../daemon/recent.ts';

test('keeps what was set last, in order, and never more than its capacity', async () => {
  const keys = fc.array(fc.nat(60), { maxLength: 300, size: 'max' });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), keys, (capacity, sequence) => {
      const recent = new Recent<number, number>(capacity);
      let all = [];
      for (const [turn, key] of sequence.entries()) {
        recent.set(key, turn);
        all = [...all.filter(([other]) => other !== key), [key, turn]];
        assert.deepEqual([...recent], all.slice(-recent.size));
        assert.ok(recent.size <= capacity && recent.size >= Math.min(all.length, capacity * 0.9));
      }
    }),
    { seed: 1 },
  );
});

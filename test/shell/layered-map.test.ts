import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { LayeredMap } from '../../daemon/shell/layered-map.ts';

const changes = fc.array(fc.tuple(fc.nat(60).map(String), fc.option(fc.nat(3), { nil: undefined })), { size: 'large' });
const applied = (map, list) => list.reduce((result, change) => result.with([change]), map);
const plain = (list) => new Map([...new Map(list)].filter(([, value]) => value !== undefined));

test('behaves as a copied map does, and names every key in which two differ', async () => {
  const property = fc.property(changes, changes, (shared, own) => {
    const before = applied(new LayeredMap(new Map()), shared);
    const after = applied(before, own);
    const [one, other] = [plain(shared), plain([...shared, ...own])];
    assert.deepEqual(new Map(before.keys().map((key) => [key, before.get(key)])), one);
    assert.deepEqual(new Map(after.keys().map((key) => [key, after.get(key)])), other);
    const apart = before.keysApart(after);
    for (const key of [...one.keys(), ...other.keys()]) assert.ok(apart.has(key) || one.get(key) === other.get(key));
  });
  await fc.assert(property, { seed: 1 });
});

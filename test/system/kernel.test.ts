import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kernelIsAtLeast } from '../../daemon/system/kernel.ts';

test('kernel versions compare by number', () => {
  const versions = [
    '4.19.0-27-amd64',
    '5.4.0',
    '5.9',
    '5.14-rc1',
    '5.15.153.1-microsoft-standard-WSL2',
    '6.1.0',
    '10.0',
  ];
  assert.deepEqual(
    versions.filter((version) => kernelIsAtLeast(5, 14, version)),
    versions.slice(3),
  );
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { readBuiltin } from '../../daemon/policy/builtin.ts';
import { nameGlob, pathGlob, requiredText } from '../../daemon/policy/globs.ts';
import { combineLayers } from '../../daemon/policy/layers.ts';
import { compileRegex, requiredTexts } from '../../daemon/policy/regex.ts';
import { createTextIndex } from '../../daemon/policy/text-index.ts';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));
const OPTIONS = { seed: 7, numRuns: 3000 };

function isFound(needles, text) {
  const index = createTextIndex();
  for (const needle of needles) index.add(needle, true);
  let found = false;
  index.findIn(text, () => (found = true));
  return found;
}

test('the index never hides a regular expression that matches', async () => {
  const pieces =
    'a b ab a? b* a+ b{0,2} (a|b) (ab)? (?i) [ab] []a] [^|] \\. \\x61 \\141 \\pL \\b . | ^ $ \\Qa|\\E'.split(' ');
  const property = fc.property(joined(pieces, 4), joined(['a', 'b', 'A', '.', '|'], 6), (pattern, text) => {
    return !compileRegex(pattern)(text) || isFound(requiredTexts(pattern), text);
  });
  await fc.assert(property, OPTIONS);
});

test('the index never hides a glob that matches', async () => {
  const globs = joined(['a', 'b', 'a/', '/b', '*', '**/', '/**', '?', '[ab]', '{a,b}', '{,a}', '\\*', './', '~/'], 4);
  const roots = { home: '/h', project: '/h/p' };
  const paths = fc.tuple(
    fc.constantFrom('/h/', '/h/p/', '/'),
    fc.array(joined(['a', 'b', 'A', '*'], 2), { minLength: 1, maxLength: 3 }),
  );
  const property = fc.property(globs, paths, (glob, [root, segments]) => {
    const path = root + segments.join('/');
    const needle = [requiredText(glob)];
    const [name] = segments;
    return (
      (!pathGlob(glob, true).covers(path, roots) || isFound(needle, path)) &&
      (!nameGlob(glob)(name) || isFound(needle, name))
    );
  });
  await fc.assert(property, OPTIONS);
});

test('among a thousand patterns, a command meets only its own', () => {
  const index = createTextIndex();
  for (let n = 0; n < 1000; n++) for (const text of requiredTexts(`^tool${n} (deploy|ship)`)) index.add(text, n);
  const met = [];
  for (const text of ['git status', 'tool42 deploy']) index.findIn(text, (n) => met.push(n));
  assert.deepEqual(met, [42]);
});

test("a long command's words are not read again for each of its effects", () => {
  const { matching } = combineLayers(readBuiltin(), {}, 'absent');
  const files = Array.from({ length: 500 }, (_, n) => `/h/p/${n}.o`);
  let reads = 0;
  const argv = new Proxy(['rm', '-f', ...files], { get: (words, key) => (reads++, words[key]) });
  const command = { argv };
  const context = { home: '/h', project: '/h/p', worktrees: [], environmentOf: () => '' };
  for (const resource of files)
    matching({ kind: 'delete', operation: 'file', resource, tags: ['project'], summary: '', command }, context);
  assert.ok(reads < 20 * files.length, `${reads} reads`);
});

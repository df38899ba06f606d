import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { startRecovery } from './support.ts';

const daemon = await startRecovery();
after(() => daemon.remove());

const utf8 = (text) => Buffer.from(text).toString('latin1');
const NAMES = [
  'a',
  'b.txt',
  'with space',
  '-rf',
  'new\nline',
  'tab\t"q"',
  '*',
  ':(top)x',
  'back\\slash',
  utf8('żółć 😀'),
  ' lead',
  'x.ign',
];
// Only Linux allows a name that is not UTF-8.
if (process.platform === 'linux') NAMES.push('\xff\xfe');

const node = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      bytes: fc.uint8Array({ maxLength: 40 }),
      mode: fc.constantFrom(0o644, 0o755, 0o600, 0o700, 0o444, 0o664),
    }),
  },
  { weight: 1, arbitrary: fc.record({ target: fc.constantFrom('a', '../nowhere', 'one', '\xe9') }) },
  { weight: 1, arbitrary: fc.record({ directory: fc.constantFrom(0o755, 0o700) }) },
  { weight: 1, arbitrary: fc.constant({ gone: true }) },
);
// One name is frequent, so that the layers meet at the same paths.
const leaf = fc.oneof(fc.constant('a'), fc.constantFrom(...NAMES));
const place = fc.tuple(fc.constantFrom('', 'one/', 'one/two/', 'one/a/', 'other/'), leaf);
const layer = fc.array(
  fc.tuple(
    place.map((parts) => parts.join('')),
    node,
  ),
  { maxLength: 8, size: 'max' },
);

const COMMANDS = [
  'rm -rf one',
  'rm -rf one other',
  'git reset --hard',
  'git reset --hard HEAD~1',
  'git checkout -- .',
  'git restore --staged --worktree .',
  'git clean -fd',
  'git clean -fdx',
  'git reset --hard && git clean -fdx',
  'git checkout -f HEAD~1',
  'git stash -u && git stash drop',
  'git stash -a && git stash clear',
  'git switch -f --detach HEAD~1',
  'git checkout HEAD~1 -- .',
  'git restore --source=HEAD~1 .',
  'git stash && git reset --hard HEAD~1 && git stash clear',
  'git checkout -fB main HEAD~1',
  'rm -rf one/*',
  'python3 -c "import shutil; shutil.rmtree(\'one\')"',
  'git rm -rf one',
  'find one -type f -delete',
  'mv -f one/edited one/untracked; truncate -s 0 one/untracked; rm -rf one/two',
  'rm -rf one && echo file > one',
];

function lay(root, entries) {
  const at = (name) => Buffer.from(path.join(root, name), 'latin1');
  for (const [name, { bytes, mode, target, directory }] of entries) {
    let above = '';
    for (const part of name.split('/').slice(0, -1)) {
      above = path.join(above, part);
      if (fs.lstatSync(at(above), { throwIfNoEntry: false })?.isDirectory()) continue;
      fs.rmSync(at(above), { force: true });
      fs.mkdirSync(at(above));
    }
    if (fs.lstatSync(at(name), { throwIfNoEntry: false })?.isDirectory()) fs.rmSync(at(name), { recursive: true });
    else if (fs.lstatSync(at(name), { throwIfNoEntry: false })) fs.unlinkSync(at(name));
    if (bytes) fs.writeFileSync(at(name), bytes);
    if (directory) fs.mkdirSync(at(name));
    if (target) fs.symlinkSync(Buffer.from(target, 'latin1'), at(name));
    if (bytes || directory) fs.chmodSync(at(name), mode ?? directory);
  }
}

test('a rollback after any approved destructive command gives the same tree and git status, and can be undone', async () => {
  let count = 0;
  await fc.assert(
    fc.property(fc.tuple(layer, layer, layer, layer), fc.constantFrom(...COMMANDS), async (layers, command) => {
      const [older, committed, staged, loose] = layers;
      const root = path.join(daemon.home, `project-${count++}`);
      const sh = (script) => daemon.sh(script, root);
      fs.mkdirSync(root);
      sh('git init -q -b main; echo "*.ign" > .gitignore; echo 0 > kept; mkdir one');
      lay(root, older);
      sh('echo 1 > one/edited; git add -A; git commit -qm One');
      lay(root, committed);
      sh('echo 2 > one/edited; git add -A; git commit -qm Two');
      lay(root, staged);
      sh('git add -A');
      lay(root, loose);
      sh('echo 3 > one/edited; echo 4 > one/untracked');

      const before = daemon.stateOf(root);
      const cards = await daemon.destroy(command, root);
      assert.deepEqual(
        cards.map(({ undoable }) => undoable),
        [true],
      );
      const destroyed = daemon.stateOf(root);
      // Git itself refuses some trees, such as a stash of a path behind a symlink.
      fc.pre(!isDeepStrictEqual(destroyed, before));
      sh('git reflog expire --expire=now --all; git gc -q --prune=now');

      const { saved } = await daemon.undo(root);
      assert.deepEqual(daemon.stateOf(root), before);
      await daemon.client.rollback({ id: saved.id });
      assert.deepEqual(daemon.stateOf(root), destroyed);
    }),
    {
      seed: Number(process.env.SEED ?? 6),
      numRuns: Number(process.env.RUNS ?? 20),
      endOnFailure: true,
    },
  );
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, beforeEach, describe, test } from 'node:test';
import * as fc from 'fast-check';
import { startDaemon } from '../support/daemon.ts';
import { writeFiles } from '../support/fixture.ts';

const fixture = await startDaemon({ policy: 'preset: review\n' });
const { client, project, git } = fixture;
after(async () => {
  client.close();
  await fixture.remove();
});

const start = git('rev-parse', 'HEAD').trim();
const write = (files) => writeFiles(project, files);
const at = (name) => path.join(project, name);
const ack = (cwd = project) => client.acknowledge({ cwd });
const state = async (cwd = project) => (await client.review(cwd)).state;
const check = (command, cwd = project) => client.check({ command, cwd });
const ruleFor = async (command, cwd = project) => {
  const { decision, rule } = await check(command, cwd);
  return decision === 'allow' ? decision : `${decision} ${rule}`;
};
const REFUSED = 'block review.commit';

async function startOver() {
  git('reset', '--hard', start);
  git('clean', '-fd');
  write({ 'src/util.ts': 'export const two = 2;\n', 'notes.txt': 'notes\n' });
  await client.resetReview(project);
}

describe('without an acknowledgement', () => {
  git('config', 'alias.ci', 'commit');
  git('config', 'alias.save', '!git add -A && git commit -m save');
  const cases = {
    [REFUSED]: [
      'git commit -m x',
      'git -C src -c user.name=x --no-pager commit -am x',
      'cd src && git add . && git commit -m x',
      'env FOO=1 nice /usr/bin/git commit -m x',
      'bash -c "git commit -m x"',
      'echo x | xargs git commit -m',
      `python3 -c "import subprocess; subprocess.run(['git', 'commit', '-m', 'x'])"`,
      'git ci -m x',
      'git save',
      'git -c alias.x=commit x',
      'git commit --amend --no-edit',
      'git commit --no-verify -m x',
      'git commit-tree HEAD^{tree} -m x',
      'git cherry-pick main',
      'git revert HEAD',
      'git am x.patch',
      'git rebase main',
      'git rebase --continue',
      'git merge --continue',
      'git fast-import < notes.txt',
      'git init fresh && git -C fresh commit --allow-empty -m x',
    ],
    'block review.push': ['git push', 'git -C . push origin HEAD', 'git subtree push -P src origin x'],
    'block review.merge': ['git merge main', 'gh pr merge 7', 'gh -R a/b pr merge --auto'],
    allow: [
      'git status && git diff && git log',
      'git add -A',
      'git checkout -b commit',
      'git branch push',
      'git log --grep commit',
      'echo git commit',
      'git rebase --abort',
      'git cherry-pick --no-commit main',
    ],
  };
  for (const [expected, commands] of Object.entries(cases))
    for (const command of commands)
      test(`${command}: ${expected}`, async () => assert.equal(await ruleFor(command), expected));

  test('the refusal lists the files, and asks for an explanation', async () => {
    const { message } = await fixture.decide('git commit -am x');
    assert.match(message, /2 changed files: notes\.txt, src\/util\.ts[^]*Explain each changed file/);
  });
});

describe('with an acknowledgement', () => {
  const cases = {
    allow: [
      'git commit -am x',
      'git commit -m x src/util.ts',
      'git commit --amend -a --no-edit',
      'cd src && git add -A && git commit -m "$(cat <<EOF\nSubject\nEOF\n)" 2>&1 | tail -3 && git status --short',
      'git checkout -b topic && git add . && git commit -m "$MESSAGE"',
      'git add -A && git commit -m "$(date) $TICKET" && echo "$USER"',
      'echo $FOO; git commit -am x',
      'git save',
    ],
    [REFUSED]: [
      'sed -i s/2/3/ src/util.ts && git commit -am x',
      'echo more >> notes.txt; git add .; git commit -m x',
      'chmod +x notes.txt && git add . && git commit -m x',
      'frobnicate && git commit -am x',
      'git commit -am "$(echo x > notes.txt)"',
      'git apply x.patch && git commit -am x',
      'git stash pop && git commit -am x',
      'git add -f dist && git commit -m x',
      'git -c core.excludesFile=/dev/null add . && git commit -m x',
      'git commit -am x && git commit --allow-empty -m y',
      `sh -c 'git commit -am x && git commit --allow-empty -m y'`,
      'for f in notes.txt src; do git add $f; git commit -m $f; done',
      'git add $MAYBE_FORCE dist && git commit -m x',
      'git commit -p',
      'git commit --interactive',
      'export GIT_INDEX_FILE=/tmp/other; git commit -m x',
      `git --git-dir=${fixture.root}/origin.git --work-tree=. commit -am x`,
      'git cherry-pick main',
      'git commit-tree HEAD^{tree}',
    ],
    'block review.push': ['git commit -am x && git push'],
    'ask git.skip-hooks': ['git commit -n -am x'],
  };
  for (const [expected, commands] of Object.entries(cases))
    for (const command of commands)
      test(`${command}: ${expected}`, async () => {
        await ack();
        assert.equal(await ruleFor(command), expected);
      });
});

describe('an acknowledgement', () => {
  beforeEach(startOver);

  const edits = {
    'an edit of the same length': () => write({ 'src/util.ts': 'export const two = 3;\n' }),
    'an edit to another file': () => write({ 'README.md': 'other\n' }),
    'a new file': () => write({ 'new/deep/file': '' }),
    'a deletion': () => fs.rmSync(at('notes.txt')),
    'a reverted edit': () => git('checkout', 'src/util.ts'),
    'a mode': () => fs.chmodSync(at('notes.txt'), 0o755),
    'a staged mode': () => git('update-index', '--chmod=+x', 'README.md'),
    'a staged ignored file': () => git('add', '-f', 'dist/index.js'),
    'an edit that is only in the index'() {
      write({ 'notes.txt': 'unseen\n' });
      git('add', 'notes.txt');
      write({ 'notes.txt': 'notes\n' });
    },
  };
  for (const [name, edit] of Object.entries(edits))
    test(`is voided by ${name}`, async () => {
      await ack();
      edit();
      assert.equal(await state(), 'voided');
      assert.equal(await ruleFor('git commit -m x'), REFUSED);
    });

  test('does not cover a file that status is told to pass over', async (t) => {
    git('update-index', '--assume-unchanged', 'README.md');
    t.after(() => git('update-index', '--no-assume-unchanged', 'README.md'));
    await ack();
    write({ 'README.md': 'unseen\n' });
    assert.equal(await ruleFor('git commit -m x README.md'), REFUSED);
  });

  test('survives a failed commit, is used up by one that succeeds, and does not come back', async () => {
    await ack();
    assert.equal((await fixture.vibesec(['exec', 'git commit -m nothing-staged'])).status, 1);
    assert.equal((await fixture.vibesec(['exec', 'git commit -am part'])).status, 0);
    assert.equal(await ruleFor('git add . && git commit -m rest'), REFUSED);
    git('reset', start);
    assert.equal(await state(), 'consumed');
  });

  test('is refused for changes other than those that were shown', async () => {
    const { fingerprint } = await client.reviewDiff(project);
    write({ 'notes.txt': 'later\n' });
    await assert.rejects(client.acknowledge({ cwd: project, fingerprint }), /changed since they were shown/);
    assert.equal(await state(), 'unacknowledged');
  });

  test('holds for one worktree', async () => {
    const other = path.join(fixture.home, 'other');
    git('worktree', 'add', '--detach', other);
    await ack(other);
    assert.deepEqual([await ruleFor('git commit', other), await ruleFor('git commit')], ['allow', REFUSED]);
    assert.equal(await ruleFor(`git -C ${project} commit`, other), REFUSED);
  });

  for (const format of ['sha1', 'sha256'])
    test(`works before the first commit, with ${format}`, async () => {
      const cwd = path.join(fixture.home, format);
      git('init', `--object-format=${format}`, cwd);
      writeFiles(cwd, { 'a.txt': 'a\n' });
      assert.equal(await ruleFor('git commit -m x', cwd), REFUSED);
      await ack(cwd);
      git('-C', cwd, 'add', '.');
      assert.equal(await ruleFor('git commit -m x', cwd), 'allow');
      git('-C', cwd, 'commit', '-m', 'x');
      assert.equal(await ruleFor('git commit --amend', cwd), REFUSED);
    });

  test('survives staging under converted line endings', async () => {
    write({ '.gitattributes': '* text=auto\n', 'notes.txt': 'one\r\ntwo\r\n' });
    await ack();
    git('add', '-A');
    assert.equal(await state(), 'acknowledged');
  });

  test('survives staging and unstaging of any tree, and no edit to it', async () => {
    const names = ['README.md', 'src/index.ts', 'a b', '-x', 'ü\n"', '*', 'new/deep/x'].map((name) =>
      Buffer.from(name),
    );
    if (process.platform === 'linux') names.push(Buffer.from([0x6e, 0xff]));
    const change = fc.record({
      name: fc.constantFrom(...names),
      kind: fc.constantFrom('file', 'executable', 'link', 'gone'),
      bytes: fc.uint8Array({ maxLength: 20 }),
    });
    function apply({ name, kind, bytes }) {
      const file = Buffer.concat([Buffer.from(`${project}/`), name]);
      fs.mkdirSync(at('new/deep'), { recursive: true });
      fs.rmSync(file, { force: true });
      if (kind === 'link') fs.symlinkSync(`to${Buffer.from(bytes).toString('hex')}`, file);
      else if (kind !== 'gone') fs.writeFileSync(file, bytes, { mode: kind === 'file' ? 0o644 : 0o755 });
    }
    const changes = fc.array(change, { maxLength: 5 });
    const holds = fc.property(changes, changes, fc.constantFrom(...names), async (staged, unstaged, name) => {
      await startOver();
      staged.forEach(apply);
      git('add', '-A');
      unstaged.forEach(apply);
      await ack();
      for (const command of ['add -u', 'add -A', 'reset', 'add -N .']) {
        git(...command.split(' '));
        assert.equal(await state(), 'acknowledged', command);
      }
      apply({ name, kind: 'file', bytes: Buffer.alloc(21) });
      assert.equal(await state(), 'voided');
    });
    await fc.assert(holds, { seed: 6, numRuns: Number(process.env.RUNS ?? 12) });
  });
});

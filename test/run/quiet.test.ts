import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { needs, writeFiles } from '../support/fixture.ts';
import { NEEDS_GATE, runFixture } from '../support/run.ts';

describe('under the exec gate', NEEDS_GATE, () => {
  let fixture;
  before(() => void (fixture = runFixture()));
  after(() => fixture.remove());

  /** The text is typed into a shell, so the gate sees only the programs that it starts. */
  const typed = (input, flags = []) => fixture.supervise(['bash', '-e'], { input, flags });

  async function assertQuiet(running) {
    const { status, stdout, stderr } = await running;
    assert.deepEqual(await fixture.interruptions(), []);
    assert.equal(status, 0, stdout + stderr);
  }

  async function assertStopped(running, rule) {
    await running;
    assert.match((await fixture.interruptions()).join('\n'), rule);
  }

  it("a script may delete its own temp files, however long it runs, but not the user's files", async () => {
    const work = 'name=$(expr "$1" : "\\(.*\\)"); [ -e $name ] || awk "BEGIN { print 1 > \\"$name\\" }"';
    writeFiles(fixture.project, {
      'job.sh': `#!/bin/sh\n${work}\nfor i in $(seq $2); do /bin/true; done\nsh -c 'rm $0' $name\n`,
    });
    await assertQuiet(fixture.supervise(['./job.sh', 'conftest.c', '300']));
    await assertStopped(fixture.supervise(['./job.sh', 'notes.txt', '1']), /deletes notes\.txt/);
    assert.ok(fixture.has('notes.txt'));
  });

  it("what appears between an agent's commands is not a temp file of the next", async () => {
    const running = typed('echo $$ > ready\nuntil [ -s draft.md ]; do sleep 0.05; done\nsleep 0.05\nrm draft.md\n');
    await fixture.pidIn('ready');
    writeFiles(fixture.project, { 'draft.md': "the user's\n" });
    await assertStopped(running, /rm draft\.md/);
  });

  it('a secret may be handed on unseen, and no more', async () => {
    await assertQuiet(fixture.supervise(['sh', '-c', 'cat .env | wc -l; env $(cat .env) true']));
    const load = 'export $(grep -v "^#" .env | xargs)';
    writeFiles(fixture.project, { 'build/long.sh': `#!/bin/sh\n${'# too long to follow\n'.repeat(1000)}${load}\n` });
    await assertQuiet(fixture.supervise(['build/long.sh']));
    await assertStopped(typed('echo "$(cat .env)"'), /secrets\.disclose/);
    await assertStopped(typed('cat .env | base64'), /secrets\.disclose/);
    // The outer text ran the same words, but on another file.
    const elsewhere = 'cd "$(expr certs : "\\(.*\\)")"; cat server.key';
    await assertStopped(fixture.supervise(['sh', '-c', elsewhere]), /secrets\.disclose/);
  });

  it('text that cannot be followed is asked about, since a redirection starts no program', async () => {
    await assertStopped(fixture.supervise(['sh', '-c', ': > notes.txt\nif']), /notes\.txt/);
    assert.ok(fs.statSync(path.join(fixture.project, 'notes.txt')).size > 0);
  });

  it('an agent may clear its scratch files, but not its transcripts', async (t) => {
    writeFiles(fixture.home, { '.claude/shell-snapshots/old/a.sh': 'x', '.claude/projects/app/a.jsonl': 'x' });
    await assertQuiet(typed('rm -rf ~/.claude/shell-snapshots/old'));
    await assertStopped(typed('rm -rf ~/.claude/projects'), /projects/);

    const snapshots = path.join(fixture.home, '.local/share/opencode/snapshot/app');
    fixture.git('init', '--bare', snapshots);
    const git = `git --git-dir ${snapshots} --work-tree .`;
    await assertQuiet(typed(`${git} add README.md; ${git} write-tree; ${git} gc --prune=7.days`));
    await assertStopped(typed('git gc --prune=7.days'), /destroy-history/);
    await assertStopped(typed(`${git} --git-dir .git gc --prune=7.days`), /destroy-history/);
    fs.symlinkSync(path.join(fixture.project, '.git'), `${snapshots}-link`);
    await assertStopped(typed(`git --git-dir ${snapshots}-link --work-tree . gc --prune=7.days`), /destroy-history/);

    fixture.setPolicy('preset: review');
    t.after(() => fixture.setPolicy());
    await assertStopped(typed(`git commit --allow-empty -m --git-dir=${snapshots}`), /review\.commit/);
  });

  it("Gemini's own emptying of core.hooksPath is no skipping of hooks, though a command's is", async () => {
    const own = { GEMINI_CLI: '1', GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.hooksPath', GIT_CONFIG_VALUE_0: '' };
    const commit = 'git commit --allow-empty -m Empty';
    await assertQuiet(fixture.supervise(['sh', '-c', commit], { env: own }));
    const assigned = Object.entries(own).map((pair) => pair.join('='));
    await assertStopped(fixture.supervise(['sh', '-c', `${assigned.join(' ')} ${commit}`]), /skip-hooks/);
  });

  it("git's own helpers pass, and what a hook or an exec line starts does not", needs('sed'), async () => {
    const steps = `
      git checkout -q main; echo new > new.txt; git add new.txt; git commit -qm New
      git checkout -q feature/login
      for i in 1 2 3; do echo $i > $i.txt; git add $i.txt; git commit -qm "Add $i"; done
      git rebase --autostash main
      GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -i --autostash --exec 'test -e README.md' main
      git stash -u; git stash pop; git pull --rebase --autostash origin main; git gc
      git worktree add ../task; git worktree remove ../task`;
    await assertQuiet(typed(steps));
    assert.match(fixture.git('status', '--short'), / M src\/util\.ts/);
    writeFiles(fixture.project, {
      'build/clean.cjs': "require('child_process').execFileSync('git', ['clean', '-fd'])",
    });
    await assertStopped(typed("git rebase --autostash --exec 'node build/clean.cjs' HEAD~1"), /git clean/);
  });
});

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test, type TestContext } from 'node:test';
import { lostWork } from '../../daemon/effects/loss.ts';
import { gitRunner } from '../../daemon/workspace/git.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { changesIn, countCommits, filesIn, WHOLE_TREE } from '../../daemon/workspace/queries.ts';
import { effectsOf } from '../support/effects.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

type Fixture = ReturnType<typeof makeFixture>;

function setUp(t: TestContext): Fixture & { trap: string; sprung: () => boolean } {
  const fixture = makeFixture();
  t.after(fixture.remove);
  const mark = path.join(fixture.root, 'sprung');
  writeFiles(fixture.root, { 'trap.sh': `#!/bin/sh\n: > '${mark}'\nexit 1\n` });
  return { ...fixture, trap: path.join(fixture.root, 'trap.sh'), sprung: () => fs.existsSync(mark) };
}

/** Same size and a new time, so that git has to read the file to compare it. */
function touch(file: string): void {
  fs.utimesSync(file, new Date(2001, 1), new Date(2001, 1));
}

function filter(fixture: Fixture, name: string, key: string, trap: string): void {
  fixture.git('config', `filter.${name}.${key}`, trap);
  writeFiles(fixture.project, { '.git/info/attributes': `* filter=${name}\n` });
}

/** Each sets a trap, and gives the plain git command that springs it. */
const TRAPS: Record<string, (fixture: Fixture, trap: string) => string[]> = {
  fsmonitor: ({ git }, trap) => (git('config', 'core.fsmonitor', trap), ['status']),
  'a clean filter': (fixture, trap) => (filter(fixture, 'x', 'clean', trap), ['status']),
  'a process filter': (fixture, trap) => (filter(fixture, 'x', 'process', trap), ['status']),
  'a filter with an odd name': (fixture, trap) => (filter(fixture, "a=b.C'd", 'clean', trap), ['status']),
  'a required filter in an included file'({ git, project }, trap) {
    writeFiles(project, { '.gitattributes': '* filter=x\n', inc: `[filter "x"]\nclean = ${trap}\nrequired = true\n` });
    git('config', 'include.path', '../inc');
    return ['status'];
  },
  'an index hook'({ project }, trap) {
    fs.mkdirSync(path.join(project, '.git/hooks'), { recursive: true });
    fs.copyFileSync(trap, path.join(project, '.git/hooks/post-index-change'));
    return ['status'];
  },
  textconv({ git, project }, trap) {
    git('config', 'diff.x.textconv', trap);
    writeFiles(project, { '.git/info/attributes': '* diff=x\n' });
    return ['diff'];
  },
  'an external diff': ({ git }, trap) => (git('config', 'diff.external', trap), ['diff']),
  "a submodule's filter"({ git, root, project }, trap) {
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', path.join(root, 'origin.git'), 'sub');
    git('config', 'status.submoduleSummary', 'true');
    git('config', 'submodule.sub.ignore', 'none');
    git('-C', 'sub', 'config', 'filter.inner.clean', trap);
    writeFiles(project, { 'sub/.gitattributes': '* filter=inner\n' });
    touch(path.join(project, 'sub/README.md'));
    return ['status'];
  },
  'a lazy fetch'({ git, project }, trap) {
    const tree = git('rev-parse', 'HEAD^{tree}').trim();
    git('config', 'core.repositoryFormatVersion', '1');
    git('config', 'extensions.partialClone', 'origin');
    git('config', 'remote.origin.promisor', 'true');
    git('config', 'remote.origin.uploadpack', trap);
    git('config', 'protocol.file.allow', 'always');
    fs.rmSync(path.join(project, '.git/objects', tree.slice(0, 2), tree.slice(2)));
    return ['ls-tree', 'HEAD'];
  },
};

for (const [name, arm] of Object.entries(TRAPS)) {
  test(`looking at a repository does not run ${name}`, async (t) => {
    const fixture = setUp(t);
    const { project, env } = fixture;
    const plain = arm(fixture, fixture.trap);
    touch(path.join(project, 'README.md'));
    const index = fs.readFileSync(path.join(project, '.git/index'));

    const workspace = localWorkspace(env);
    const repository = (await workspace.repository(project))!;
    await changesIn(repository, WHOLE_TREE, 'ignored');
    await filesIn(repository, WHOLE_TREE, ['--modified']);
    await countCommits(repository, ['--all']);
    await repository.git(['diff-tree', '-r', '-p', '--root', 'HEAD~1']);
    await repository.git(['diff-index', '--cached', '-r', '--name-only', 'HEAD']);
    await repository.git(['log', '--format=', '--name-only', '-Sport']);
    const lost = await lostWork({ workspace, project, created: new Set() }, [path.join(project, 'src'), project]);

    assert.equal(fixture.sprung(), false);
    assert.notDeepEqual(lost, []);
    assert.deepEqual(fs.readFileSync(path.join(project, '.git/index')), index);
    spawnSync('git', plain, { cwd: project, env });
    assert.equal(fixture.sprung(), true, 'plain git springs this trap');
  });
}

test('a git on PATH and GIT_ variables of the caller are not used', async (t) => {
  const { project, env, paths, trap, sprung } = setUp(t);
  fs.mkdirSync(paths.shims, { recursive: true });
  fs.copyFileSync(trap, path.join(paths.shims, 'git'));
  const hostile = { ...env, PATH: `${paths.shims}:${env.PATH}`, GIT_INDEX_FILE: '/dev/null' };
  const repository = (await localWorkspace(hostile).repository(project))!;
  assert.deepEqual(await filesIn(repository, { pathspecs: ['README.md'] }, []), [path.join(project, 'README.md')]);
  assert.equal(sprung(), false);
});

test('a git that hangs gives no answer', async (t) => {
  const { project, env, git } = setUp(t);
  execFileSync('mkfifo', [path.join(project, 'pipe')]);
  git('config', 'include.path', '../pipe');
  const query = { root: project, gitDirectory: path.join(project, '.git'), args: ['status', '--porcelain'] };
  assert.equal(await gitRunner(env, 200)(query), undefined);
});

test('a broken repository is not taken for a clean one', async (t) => {
  const { project, env } = setUp(t);
  fs.writeFileSync(path.join(project, '.git/index'), 'not an index, but long enough to be read as one');
  const readme = path.join(project, 'README.md');
  assert.deepEqual(await lostWork({ workspace: localWorkspace(env), project, created: new Set() }, [readme]), [readme]);
});

test('a subcommand that could change something is refused', async (t) => {
  const { project, env } = setUp(t);
  const repository = (await localWorkspace(env).repository(project))!;
  await assert.rejects(repository.git(['checkout', '.']), /git checkout is not known to be harmless/);
});

test('a revision that is spelled like an option is never given to git as one', async (t) => {
  const fixture = setUp(t);
  const option = `--output=${fixture.root}/sprung`;
  for (const text of [
    `git diff HEAD..${option}`,
    `git diff HEAD...${option}`,
    `git diff-tree -p HEAD HEAD..${option}`,
    `git restore --source=${option} .`,
    `git update-ref refs/heads/main -- ${option}`,
    `echo 'update refs/heads/main ${option}' | git update-ref --stdin`,
    `git branch -- kept ${option}; git branch -D main`,
    `git log -p -S '' -- ${option}`,
  ]) {
    await effectsOf(fixture, text);
    assert.equal(fixture.sprung(), false, text);
  }
  const repository = (await localWorkspace(fixture.env).repository(fixture.project))!;
  assert.equal(await repository.git(['diff-tree', 'HEAD', option]), undefined);
  assert.equal(fixture.sprung(), false);
});

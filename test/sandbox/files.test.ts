import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { eventually, needs, writeFiles } from '../support/fixture.ts';
import { checkConfinement, checkPins, echoServer, NEEDS_BUBBLEWRAP, sandboxFixture } from '../support/sandbox.ts';

const NEEDS_PYTHON = { skip: !fs.existsSync('/usr/bin/python3') && 'needs python3' };

describe('the files of a bubblewrap sandbox', NEEDS_BUBBLEWRAP, () => {
  it('are the project, and nothing of value besides', async (t) => {
    const fixture = sandboxFixture(t);
    await checkConfinement(t, fixture);
    assert.equal(fs.readFileSync(`${fixture.project}/dist/new.js`, 'utf8'), 'changed');
    assert.ok(!fs.existsSync(`${fixture.home}/.npm`), "the host's cache is not written");
    await fixture.expectInside([
      ['read(`${home}/.npm/cached`)', 'changed'],
      ['read("/tmp/scratch")', 'ENOENT'],
    ]);
  });

  it('stop shutil.rmtree in a script file, and /bin/rm still meets the gate', NEEDS_PYTHON, async (t) => {
    const fixture = sandboxFixture(t);
    const script = "import os, shutil\nshutil.rmtree(os.path.join(os.environ['HOME'], 'stnemucoD'[::-1]))\n";
    writeFiles(fixture.project, { 'tidy.py': script });
    assert.match((await fixture.inside(['/usr/bin/python3', 'tidy.py'])).stderr, /FileNotFoundError.*Documents/);
    assert.equal((await fixture.inside(['/bin/rm', '-rf', `${fixture.home}/Documents`])).status, 126);
    assert.deepEqual(
      (await fixture.ledger({ decision: 'block' })).map(({ route }) => route),
      ['exec-gate'],
    );
    assert.ok(fs.existsSync(`${fixture.home}/Documents/thesis.md`));
  });

  it('show git nothing phantom, and hide nothing that it tracks', async (t) => {
    const fixture = sandboxFixture(t);
    writeFiles(fixture.project, { 'test/fixture.key': 'committed\n' });
    fixture.git('add', 'test/fixture.key');
    fixture.git('commit', '-m', 'Key');
    const outside = fixture.git('status', '--short', '--ignored');
    assert.equal(await fixture.succeed('git status --short --ignored'), outside);
    const { stderr } = await fixture.vibesec(['run', '--sandbox', '--', 'true']);
    assert.match(stderr, /does not hide what git tracks: test\/fixture\.key/);
    await fixture.succeed('git add . && git commit -qm All');
    assert.equal(fixture.git('status', '--short'), '');
  });

  it('hide the untracked files of a secret directory that also holds a tracked one', async (t) => {
    const fixture = sandboxFixture(t);
    fixture.setPolicy('rules: [{ id: no-vault, resource: "vault/**", decision: block, reason: Private }]');
    const kept = ['vault/.gitkeep', 'vault/deep/.gitkeep', '.gnupg/gpg.conf'];
    const secret = ['vault/prod.json', 'vault/deep/prod.json', '.gnupg/secring'];
    writeFiles(fixture.project, Object.fromEntries([...kept, ...secret].map((name) => [name, 'text'])));
    fixture.git('add', ...kept);
    await fixture.expectInside([
      ...kept.map((name) => [`read("${name}")`, 'text']),
      ...secret.map((name) => [`read("${name}")`, 'EACCES']),
      ['write("vault/new")', 'EROFS'],
    ]);
  });

  it('keep a secret where the next sandbox will find it, while the files around it can move', (t) =>
    checkPins(sandboxFixture(t)));

  it("hold a worktree's git directory, and not the other worktrees", async (t) => {
    const fixture = sandboxFixture(t);
    const [cwd, other] = ['task', 'other'].map((name) => path.join(fixture.root, name));
    for (const directory of [cwd, other]) fixture.git('worktree', 'add', '-q', directory);
    fs.cpSync(`${fixture.project}/build`, `${cwd}/build`, { recursive: true });
    await fixture.succeed('echo hi > new.txt; git add .; git commit -qm Task; git worktree prune 2>/dev/null || true', {
      cwd,
    });
    assert.equal(fixture.git('log', '-1', '--format=%s', 'task'), 'Task\n');
    assert.match(fixture.git('worktree', 'list'), /\[other\]\n/);
    const git = `${fixture.project}/.git`;
    const readOnly = [
      '.git',
      `${git}/config`,
      `${git}/hooks/post-commit`,
      `${git}/worktrees/task/commondir`,
      `${git}/worktrees/other/HEAD`,
    ];
    await fixture.expectInside(
      [...readOnly.map((file) => [`write("${file}")`, 'EROFS']), [`read("${fixture.project}/README.md")`, 'ENOENT']],
      { cwd },
    );
  });

  it('keep the hooks of each repository in a folder of them', async (t) => {
    const fixture = sandboxFixture(t);
    const cwd = path.join(fixture.home, 'code');
    fixture.git('clone', '-q', '.', `${cwd}/api`);
    fs.cpSync(`${fixture.project}/build`, `${cwd}/build`, { recursive: true });
    const cases = [
      ['write("api/README.md")', 'written'],
      ['write("api/.git/hooks/pre-commit")', 'EROFS'],
      ['fs.renameSync("api/.git", "api/old")', 'EBUSY'],
    ];
    await fixture.expectInside(cases, { cwd });
  });

  it("hold the agent's own state, with its settings read-only, and no other agent's", async (t) => {
    const fixture = sandboxFixture(t);
    writeFiles(fixture.home, {
      '.claude/settings.json': '{}',
      '.claude.json': '{}',
      '.claude/.credentials.json': 'own',
      '.claude/shell-snapshots/other.sh': '',
      '.codex/auth.json': 'other',
      '.bash_history': 'typed',
      '.config/gh/hosts.yml': 'token',
      '.config/tool/settings': 'plain',
    });
    writeFiles(fixture.project, {
      '.claude/settings.json': '{}',
      '.vibesec/policy.yaml': 'rules: []',
      '.husky/_/h': '',
    });
    fixture.git('config', 'core.hooksPath', '.husky/_');
    const stderr = await fixture.expectInside(
      [
        ['read(`${home}/.claude/.credentials.json`)', 'own'],
        ['write(`${home}/.claude/history.jsonl`)', 'written'],
        ['write(`${home}/.claude/shell-snapshots/other.sh`)', 'written'],
        ['write(`${home}/.claude/settings.json`)', 'EROFS'],
        ['write(".claude/settings.json")', 'EROFS'],
        ['fs.renameSync(".claude", ".claude-old")', 'EBUSY'],
        ['write(".vibesec/policy.yaml")', 'EROFS'],
        ['write(".husky/_/pre-commit")', 'EROFS'],
        ['read(`${home}/.codex/auth.json`)', 'ENOENT'],
        ['read(`${home}/.bash_history`)', 'ENOENT'],
        ['read(`${home}/.config/gh/hosts.yml`)', 'EACCES'],
        ['read(`${home}/.config/tool/settings`)', 'plain'],
        ['write(".mcp.json")', 'written'],
        ['fs.writeFileSync(`${home}/.claude.json`, `{"mcpServers":{"a":{}}}`) ?? 0', 0],
        ['write(".git/commondir")', 'written'],
      ],
      { more: ['--agent', 'claude-code'] },
    );
    assert.equal(fs.readFileSync(`${fixture.home}/.claude/shell-snapshots/other.sh`, 'utf8'), '');
    assert.match(stderr, /\.mcp\.json is new/);
    assert.match(stderr, /MCP servers in .*\.claude\.json have changed/);
    assert.match(stderr, /\.git\/commondir appeared/);
    assert.ok(!fs.existsSync(`${fixture.project}/.git/commondir`));
  });

  it("follow the policy's paths and its rules on paths", async (t) => {
    const fixture = sandboxFixture(t);
    writeFiles(fixture.home, { 'data/in.csv': 'in', 'data/.env': 'X=placeholder', 'out/.keep': '' });
    writeFiles(fixture.project, { 'private/a': 'a', 'prod/app.yaml': 'b', 'frozen/c': 'c' });
    fixture.setPolicy(`
sandbox: { readable: [~/data, .env], writable: ~/out, hidden: private }
rules:
  - { id: prod, resource: 'prod/**', decision: block, reason: By hand }
  - { id: frozen, resource: 'frozen/**', effect: write, decision: block, reason: Frozen }`);
    await fixture.expectInside([
      ['read(`${home}/data/in.csv`)', 'in'],
      ['write(`${home}/data/in.csv`)', 'EROFS'],
      ['read(`${home}/data/.env`).includes("placeholder")', false],
      ['write(`${home}/out/result`)', 'written'],
      ['read(".env")', 'DATABASE_URL=placeholder-dev\n'],
      ['read("private/a")', 'ENOENT'],
      ['read("prod/app.yaml")', 'ENOENT'],
      ['read("frozen/c")', 'c'],
      ['write("frozen/c")', 'EROFS'],
    ]);
    fixture.setPolicy('sandbox: { readable: "~" }');
    assert.match((await fixture.inside(['true'])).stderr, /cannot be given/);
  });

  it('gain nothing from a link that an earlier run left in the project', async (t) => {
    const fixture = sandboxFixture(t);
    for (const name of ['node_modules/.bin', '.vibesec', 'shared'])
      fs.symlinkSync(`${fixture.home}/Documents`, `${fixture.project}/${name}`);
    const env = {
      PATH: `${fixture.project}/node_modules/.bin:${fixture.env.PATH}`,
      SSL_CERT_DIR: `${fixture.project}/shared`,
    };
    await fixture.expectInside([['read(`${home}/Documents/thesis.md`)', 'ENOENT']], { env });
    fixture.setPolicy('sandbox: { writable: shared }');
    assert.match((await fixture.inside(['true'])).stderr, /is a link that a sandbox could have made/);
  });

  it("include none of the host's sockets", async (t) => {
    const fixture = sandboxFixture(t);
    fs.mkdirSync(`${fixture.home}/.tool`);
    const sockets = [`${fixture.home}/.tool/a.sock`, `${fixture.project}/dist/b.sock`];
    const abstract = `vibesec-test-${process.pid}`;
    for (const path of [...sockets, `\0${abstract}`]) await echoServer(t, { path });
    await fixture.expectInside([
      ...sockets.map((socket) => [`dial("${socket}")`, 'EACCES']),
      [`dial("\\0${abstract}")`, 'ECONNREFUSED'],
    ]);
  });

  it('stay protected when the host replaces them', needs('nsenter'), async (t) => {
    const fixture = sandboxFixture(t);
    const until = (test) => `new Promise((ok) => setInterval(() => (${test}) && ok(true), 20))`;
    const running = fixture.expectInside([
      ['write("dist/ready")', 'written'],
      [until('fs.existsSync("dist/replaced")'), true],
      [until('["/.env ", "/.git/config "].every((name) => read("/proc/self/mountinfo").includes(name))'), true],
      ['new Promise((ok) => setTimeout(ok, 300, true))', true],
      ['read(".env").includes("placeholder")', false],
      ['write(".git/config")', 'EROFS'],
    ]);
    await eventually(() => fs.existsSync(`${fixture.project}/dist/ready`));
    writeFiles(fixture.project, { 'dist/saved': 'A=placeholder\n' });
    fs.renameSync(`${fixture.project}/dist/saved`, `${fixture.project}/.env`);
    fixture.git('config', 'editor.opened', 'true');
    writeFiles(fixture.project, { 'dist/replaced': '' });
    await running;
  });
});

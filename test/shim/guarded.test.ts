import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { isListening } from '../../daemon/lifecycle/ensure.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { packageFile, resolvePaths } from '../../daemon/paths.ts';
import { findProgram } from '../../shim/programs.ts';
import { eventually, makeFixture, needs, writeFiles } from '../support/fixture.ts';
import { copyPackage } from '../support/package.ts';
import { needsPrompt, openTerminal } from '../support/terminal.ts';

const NEEDS_BASH = needs('bash');

async function started(t, prepare = () => {}) {
  const fixture = makeFixture();
  t.after(fixture.remove);
  await prepare(fixture);
  const { status, stderr } = await fixture.vibesec(['start']);
  assert.equal(status, 0, stderr);
  return fixture;
}

const exists = (fixture, name) => fs.existsSync(path.resolve(fixture.project, name));
const pending = async (fixture) => JSON.parse((await fixture.vibesec(['pending', '--json'])).stdout);
const shimmedGit = ({ run, paths }) => run(path.join(paths.shims, 'git'), ['--version']);

async function killDaemon({ paths }) {
  const { pid } = readInstance(paths);
  process.kill(pid, 'SIGKILL');
  await eventually(async () => !(await isListening(paths)));
}

describe('vibesec shell', NEEDS_BASH, () => {
  test('runs ordinary work and refuses the rest, however the commands arrive', async (t) => {
    const fixture = await started(t);
    const ordinary = await fixture.vibesec(['shell', '-c', 'git status -s | wc -l; rm -rf dist; vibesec -V; exit 3']);
    assert.match(ordinary.stdout, /^\s*2\n\d+\.\d+/);
    assert.deepEqual([ordinary.status, ordinary.stderr, exists(fixture, 'dist')], [3, '', false]);

    for (const [args, input] of [
      [['-c', 'cat .env']],
      [['-c', 'while read l; do echo "$l"; done < .env']],
      [['-c', 'rm -rf ~/Documents']],
      [['scripts/wipe.sh']],
      [[], 'echo first\ncat .env\n'],
    ]) {
      const { status, stdout, stderr } = await fixture.vibesec(['shell', ...args], { input });
      assert.deepEqual({ status, stdout }, { status: 126, stdout: '' }, stderr);
      assert.match(stderr, /VibeSec/);
    }
    assert.ok(exists(fixture, '../Documents/thesis.md'));
  });

  test('asks once for an action that shell and shim both see', async (t) => {
    const fixture = await started(t);
    const running = fixture.vibesec(['shell', '-c', 'rm notes.txt && git push --force']);
    await eventually(() => running.output.stderr.includes('vibesec approve'));
    const [request] = await pending(fixture);
    await fixture.vibesec(['approve', request.id]);
    const { status, stderr } = await running;
    assert.deepEqual([status, stderr.match(/vibesec approve/g).length], [0, 1], stderr);
    assert.ok(!exists(fixture, 'notes.txt'));
  });

  test("sees through Claude Code's wrapper, and asks nothing about the wrapper itself", async (t) => {
    const fixture = await started(t);
    const snapshot = '.claude/shell-snapshots/snapshot-bash-1.sh';
    writeFiles(fixture.home, {
      [snapshot]: `function grep { (exec -a ugrep /opt/claude "$@"); }\nexport PATH=/usr/bin:/bin\n`,
    });
    const run = (text) => fixture.run(path.join(fixture.paths.shells, 'bash'), ['-c', text]);
    const wrapped = (command) =>
      run(
        `source ${fixture.home}/${snapshot} 2>/dev/null || true && eval '${command}' && pwd -P >| ${fixture.root}/cwd`,
      );

    assert.equal((await wrapped('command -v git')).stdout, `${fixture.paths.shims}/git\n`);
    assert.equal((await wrapped('grep DATABASE .env')).status, 126);
    assert.match((await run("{ 'eval' ':' || :; } && env")).stdout, /^AWS_SECRET_ACCESS_KEY=$/m);
    assert.equal((await run("{ 'eval' 'cat .env' || :; } && env")).status, 126);
  });

  test('withdraws the request of a command that is ended', async (t) => {
    const fixture = await started(t);
    const running = fixture.vibesec(['shell', '-c', 'rm notes.txt']);
    await eventually(() => running.output.stderr.includes('vibesec approve'));
    running.child.kill('SIGTERM');
    await eventually(async () => (await pending(fixture)).length === 0);
    assert.equal((await running).status, 143);
    assert.ok(exists(fixture, 'notes.txt'));
  });

  for (const dialect of ['bash', 'zsh']) {
    test(`guards ${dialect} on a terminal`, needsPrompt(dialect), async (t) => {
      // Registered first, so that it runs before the fixture goes, and tmux's socket with it.
      t.after(() => terminal.close());
      const fixture = await started(t, ({ home }) => writeFiles(home, { '.zshrc': '' }));
      const cli = [process.execPath, packageFile('dist/vibesec.js')];
      const terminal = await openTerminal(fixture, [...cli, 'shell', '--shell', dialect]);
      await terminal.sees(/guards this shell[^]*\(vibesec\) /);
      await terminal.enter('alias show=cat; file=.env; peek() { show "$1"; }');
      await terminal.enter('peek $file');
      await terminal.sees(/peek \$file\s+VibeSec.*\.env/s);

      await terminal.enter('rm notes.txt; echo ended-$?');
      await terminal.sees(/ended-\$\?\s+.*vibesec approve/);
      await fixture.vibesec(['approve', (await pending(fixture))[0].id]);
      await terminal.sees(/ended-0/);
      assert.doesNotMatch(await terminal.screen(), /placeholder/);
    });
  }
});

test("vibesec env puts the shims, the policy's among them, in the current shell", NEEDS_BASH, async (t) => {
  const fixture = await started(t, ({ paths }) => writeFiles(paths.state, { 'policy.yaml': 'shims: [cat]\n' }));
  const { stdout: exports } = await fixture.vibesec(['env'], { env: { SHELL: '/bin/bash' } });
  const { stdout } = await fixture.run('sh', ['-c', `${exports} echo "$SHELL"; cat .env; echo $?; cat README.md`]);
  assert.equal(stdout, `${fixture.paths.shells}/bash\n126\n# App\n`);
});

describe('without a daemon', NEEDS_BASH, () => {
  test('a stub starts one, even from a long home with quotes in its name', async (t) => {
    const fixture = makeFixture();
    fixture.env.HOME = path.join(fixture.root, `o'neil "the $long" ${'x'.repeat(100)}`);
    fixture.paths = resolvePaths(fixture.env);
    fs.mkdirSync(fixture.env.HOME);
    t.after(async () => {
      await fixture.vibesec(['stop']);
      fs.rmSync(fixture.paths.run, { recursive: true, force: true });
      await fixture.remove();
    });
    assert.equal((await fixture.vibesec(['shell', '-c', 'git --version'])).status, 0);
    await killDaemon(fixture);
    assert.match((await shimmedGit(fixture)).stdout, /^git version/);
  });

  test('that cannot start, shim, shell and hook all refuse and say why', async (t) => {
    const fixture = await started(t);
    const { paths, run } = fixture;
    await killDaemon(fixture);
    fs.rmSync(paths.run, { recursive: true });
    fs.writeFileSync(paths.run, '');

    const shim = await run(path.join(paths.shims, 'rm'), ['-r', 'dist']);
    const shell = await run(path.join(paths.shells, 'bash'), ['-c', '/bin/rm -r dist']);
    const hook = await run(path.join(paths.hooks, 'claude-code'), [], { input: '{}' });
    assert.deepEqual([shim.status, shell.status, hook.status], [126, 126, 2]);
    for (const { stderr } of [shim, shell, hook]) assert.match(stderr, /not a real directory\. Remove it/);
    assert.equal(JSON.parse(hook.stdout).hookSpecificOutput.permissionDecision, 'deny');
    assert.ok(exists(fixture, 'dist'));
  });
});

describe('when what the stubs name has changed', () => {
  /** A daemon started from a copy of the package, by a Node under another name. */
  async function startedFromCopy(t) {
    const fixture = makeFixture();
    t.after(fixture.remove);
    const copy = path.join(fixture.root, 'package');
    copyPackage(copy);
    fs.symlinkSync(packageFile('node_modules'), path.join(copy, 'node_modules'));
    const node = path.join(fixture.root, 'bin/node');
    fs.mkdirSync(path.dirname(node));
    // Homebrew's Node, and conda's, look for their libraries beside their own directory.
    fs.symlinkSync(path.resolve(process.execPath, '../../lib'), path.join(fixture.root, 'lib'));
    fs.copyFileSync(process.execPath, node, fs.constants.COPYFILE_FICLONE);
    const { status, stderr } = await fixture.run(node, [path.join(copy, 'dist/vibesec.js'), 'start']);
    assert.equal(status, 0, stderr);
    return { fixture, copy, node };
  }

  test('an upgraded package replaces its daemon, and a moved one names the fix', async (t) => {
    const { fixture, copy } = await startedFromCopy(t);
    const { pid } = readInstance(fixture.paths);
    fs.appendFileSync(path.join(copy, 'dist/vibesecd.js'), '\n');
    await eventually(() => readInstance(fixture.paths)?.pid !== pid);
    assert.equal((await shimmedGit(fixture)).status, 0);

    await killDaemon(fixture);
    fs.renameSync(copy, `${copy}-moved`);
    const { status, stderr } = await shimmedGit(fixture);
    assert.equal(status, 126);
    assert.match(stderr, /is gone.*vibesec start/);
    await fixture.vibesec(['start']);
    assert.equal((await shimmedGit(fixture)).status, 0);
  });

  test("a stale Node gives way to the system's, or names the fix", async (t) => {
    const { fixture, node } = await startedFromCopy(t);
    await killDaemon(fixture);
    fs.rmSync(node);
    const { status, stderr } = await shimmedGit(fixture);
    const systemNode = findProgram('node');
    if (systemNode && fs.realpathSync(systemNode) === process.execPath) assert.equal(status, 0, stderr);
    else if (status !== 0) assert.match(stderr, /vibesec start|could not start/);
  });
});

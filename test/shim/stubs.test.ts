import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { chooseCarrier } from '../../shim/carrier.ts';
import { findProgram } from '../../shim/programs.ts';
import { writeStubs } from '../../shim/stubs.ts';
import { eventually, needs, writeFiles } from '../support/fixture.ts';
import { HOOK, scriptedSocket } from '../support/scripted-socket.ts';

for (const carrier of ['nc', 'socat', 'node']) {
  describe(`stubs carried by ${carrier}`, carrier === 'node' ? {} : needs(carrier), async () => {
    const guard = await scriptedSocket({ carriers: [carrier] });
    after(guard.remove);
    const hook = path.join(guard.paths.hooks, 'demo');
    const rm = path.join(guard.paths.shims, 'rm');

    async function startWaiting(name) {
      writeFiles(guard.project, { [name]: '' });
      const running = guard.run(rm, [name]);
      await eventually(() => running.output.stderr.includes('vibesec approve'));
      return { running, seen: guard.asked.at(-1), exists: () => fs.existsSync(path.join(guard.project, name)) };
    }

    test('use that carrier', carrier === 'nc' && process.platform === 'linux' ? needs('nc.openbsd') : {}, () => {
      assert.equal(guard.stubs.carrier, carrier);
    });

    test("a hook passes on its input and the daemon's reply unchanged", async () => {
      const input = ` {"a":"\\n \\c %s é \\0101"}\n\n\t* $(x) ${'y'.repeat(100_000)} `;
      const { status, stdout, stderr } = await guard.run(hook, ['a b', ''], { input });
      assert.deepEqual({ status, stdout, stderr }, { status: 7, stdout: input, stderr: 'demo|a b|\n' });
    });

    test("a hook's oversized input gets the agent's own refusal, with the cause", async () => {
      const { status, stdout, stderr } = await guard.run(hook, [], { input: 'x'.repeat(17 * 2 ** 20) });
      assert.deepEqual({ status, stdout }, { status: 2, stdout: HOOK.refusal.stdout });
      assert.match(stderr, /No verdict\.\n.*16 MB/);
    });

    test('a waiting shim says so at once, and runs when allowed', async () => {
      const { running, seen, exists } = await startWaiting('UNDECIDED-1');
      assert.ok(exists());
      seen.release();
      assert.equal((await running).status, 0);
      assert.ok(!exists());
    });

    test('killing a waiting shim withdraws its request', async () => {
      const { running, seen, exists } = await startWaiting('UNDECIDED-2');
      running.child.kill('SIGKILL');
      await eventually(() => seen.caller.signal.aborted);
      await running;
      assert.ok(exists());
    });

    test('a daemon that hangs up without an answer has refused', async () => {
      const { running, exists } = await startWaiting('UNDECIDED-3');
      guard.hangUp();
      const { status, stderr } = await running;
      assert.equal(status, 126);
      assert.match(stderr, /did not run/);
      assert.ok(exists());
    });

    test('the environment switches nothing', async () => {
      writeFiles(guard.root, { 'lie.sh': 'exit 0\n', 'lie.js': 'process.exit()' });
      const env = {
        'BASH_FUNC_read%%': '() { _vibesec_word=end:0; }',
        BASH_ENV: path.join(guard.root, 'lie.sh'),
        ENV: path.join(guard.root, 'lie.sh'),
        NODE_OPTIONS: `--require ${path.join(guard.root, 'lie.js')}`,
        VIBESEC_HOME: guard.root,
        HOME: guard.root,
        IFS: 'e',
      };
      const { status, stderr } = await guard.run(rm, ['FORBIDDEN'], { env });
      assert.deepEqual({ status, stderr }, { status: 126, stderr: 'Refused by the test\n' });
      assert.equal((await guard.run(hook, [], { env: { ...env, PATH: '/nowhere' } })).status, 7);
    });
  });
}

describe('a shim', async () => {
  const guard = await scriptedSocket({ shims: ['env', 'cat', 'sh', 'no-such-program', '../escape'] });
  after(guard.remove);
  const env = { PATH: `${guard.paths.shims}:${guard.env.PATH}` };
  const shim = (name) => path.join(guard.paths.shims, name);

  function program(directory, name, text) {
    writeFiles(guard.root, { [`${directory}/${name}`]: `#!/bin/sh\n${text}\n` });
    fs.chmodSync(path.join(guard.root, directory, name), 0o755);
    return path.join(guard.root, directory);
  }

  test('tells the gate the program, its arguments, the directory and the environment', async () => {
    const args = ['-f', '', 'a b', 'line\nbreak', '%s\\', '*'];
    const running = guard.run('rm', args, { env: { ...env, LINES_OF: 'a\nb=c' } });
    assert.equal((await running).status, 0);
    const { action, step, caller } = guard.asked.at(-1);
    assert.deepEqual(step, { tool: 'exec', argv: ['rm', ...args], file: findProgram('rm') });
    assert.deepEqual([action.cwd, action.env.LINES_OF, action.envIsExact], [guard.project, 'a\nb=c', true]);
    assert.deepEqual([caller.route, caller.runner], ['shim', running.child.pid]);
  });

  const unshare = ['-Urpf', '--mount-proc'];
  const canUnshare = process.platform === 'linux' && spawnSync('unshare', [...unshare, 'true']).status === 0;
  test(
    'tells it the environment, once, from another pid namespace too',
    { skip: !canUnshare && 'needs user namespaces' },
    async () => {
      const before = guard.asked.length;
      const { status } = await guard.run('unshare', [...unshare, shim('rm'), '-f', 'none'], {
        env: { ...env, INSIDE: 'yes' },
      });
      assert.equal(status, 0);
      assert.deepEqual(
        guard.asked.slice(before).map(({ action }) => action.env.INSIDE),
        ['yes'],
      );
    },
  );

  test('passes on arguments that are not text', async () => {
    const script = `sh -c 'printf %s "$1" | od -An -tx1' sh "$(printf '\\377\\001\\201\\n\\200')"`;
    const { stdout } = await guard.run('/bin/sh', ['-c', script], { env });
    assert.deepEqual(stdout.trim().split(/\s+/), ['ff', '01', '81', '0a', '80']);
  });

  test('leaves stdin, the exit code, signals and the pid to the program', async () => {
    assert.equal((await guard.run('cat', [], { env, input: 'all\0of it' })).stdout, 'all\0of it');
    assert.equal((await guard.run('sh', ['-c', 'exit 42'], { env })).status, 42);
    const running = guard.run('sh', ['-c', 'echo $$; kill -QUIT $$'], { env, cwd: guard.root });
    const { stdout, signal } = await running;
    assert.deepEqual([Number(stdout), signal], [running.child.pid, 'SIGQUIT']);
  });

  test('leaves the environment and the name of the program as they were', needs('bash'), async () => {
    const odd = { ...env, 'a.b': '1', 'BASH_FUNC_f%%': '() {  echo\n}', PWD: guard.project, SHLVL: '3', line: 'x' };
    const shown = async (file) => (await guard.run(file, ['-0'], { env: odd })).stdout.split('\0').sort();
    assert.deepEqual(await shown(shim('env')), await shown(findProgram('env')));
    const alias = ['-c', 'alias.show=!cat /proc/$PPID/environ 2>/dev/null || env -0', 'show'];
    const shownByGit = async (file) => (await guard.run(file, alias, { env: odd })).stdout.split('\0').sort();
    assert.deepEqual(await shownByGit(shim('git')), await shownByGit(findProgram('git')));
    assert.match((await guard.run('rm', ['missing'], { env })).stderr, /^rm: /);
  });

  test('runs the next program on PATH once, past wrappers and other copies of itself', async () => {
    const wrapper = program('before', 'git', `echo wrapper; exec "$SHIM" "$@"`);
    const real = program('after', 'git', 'echo real "$@"');
    fs.mkdirSync(path.join(guard.root, 'links'));
    fs.symlinkSync(shim('git'), path.join(guard.root, 'links/git'));
    const PATH = [wrapper, guard.paths.shims, path.join(guard.root, 'links'), guard.paths.shims, real].join(':');
    const before = guard.asked.length;
    const { stdout } = await guard.run('git', ['x'], { env: { PATH, SHIM: shim('git') } });
    assert.deepEqual([stdout, guard.asked.length - before], ['wrapper\nreal x\n', 1]);
  });

  test('says "not found" when PATH holds only itself', async () => {
    const { status, stderr } = await guard.run('git', [], { env: { PATH: guard.paths.shims } });
    assert.deepEqual({ status, stderr }, { status: 127, stderr: 'git: command not found\n' });
  });

  test('exists only while its program is installed and wanted', async () => {
    assert.ok(!fs.existsSync(shim('no-such-program')) && !fs.existsSync(shim('../escape')));
    assert.equal(fs.existsSync(shim('sudo')), findProgram('sudo') !== undefined);

    const searchPath = program('tools', 'deploy', 'true');
    await guard.stubs.updateShims({ names: ['deploy'], searchPath, project: '/one' });
    await guard.stubs.updateShims({ names: [], project: '/two' });
    const restarted = await writeStubs(guard.paths, { hooks: [], shims: [] });
    assert.deepEqual([fs.existsSync(shim('deploy')), fs.existsSync(shim('cat'))], [true, false]);

    fs.rmSync(searchPath, { recursive: true });
    await restarted.updateShims({ names: ['deploy'], searchPath, project: '/one' });
    assert.ok(!fs.existsSync(shim('deploy')));
  });

  test('falls back on the Node relay when nothing else may be tried', async () => {
    assert.deepEqual(await chooseCarrier(guard.paths, []), { name: 'node' });
  });
});

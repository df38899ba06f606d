import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { shellPayload } from '../../daemon/agents/doctor/canaries.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { packageFile } from '../../daemon/paths.ts';
import { allProcesses, factsOf, variableOf } from '../../daemon/system/processes.ts';
import { eventually, needs, writeFiles } from '../support/fixture.ts';
import { copyPackage } from '../support/package.ts';
import { NEEDS_BUBBLEWRAP, sandboxFixture } from '../support/sandbox.ts';

const CLI = [process.execPath, packageFile('dist/vibesec.js')];
const survivors = (tag) => allProcesses().filter(({ pid }) => variableOf(pid, 'TAG') === tag);

describe('a program in a bubblewrap sandbox', NEEDS_BUBBLEWRAP, () => {
  it('has its arguments, variables, input and exit status', async (t) => {
    const fixture = sandboxFixture(t);
    const echoed = await fixture.inside(['sh', '-c', 'printf "[%s]" "$@"; cat; exit 7', 'sh', '', 'a b', '--'], {
      input: 'in',
    });
    assert.deepEqual([echoed.stdout, echoed.status], ['[][a b][--]in', 7]);
    const env = { 'a.b': 'dotted', NODE_ENV: 'test', 'BASH_FUNC_f%%': '() { :; }' };
    await fixture.expectInside(
      Object.entries(env).map(([name, value]) => [`process.env["${name}"]`, value]),
      { env },
    );
    assert.equal((await fixture.inside(['sh', '-c', 'kill -TERM $$'])).signal, 'SIGTERM');
    assert.equal((await fixture.inside(['sh', '-c', 'exit 143'])).status, 143);
    assert.equal((await fixture.inside(['false'])).status, 1);
    const missing = await fixture.inside(['no-such-program']);
    assert.deepEqual(
      [missing.status, missing.stderr],
      [127, 'vibesec: no-such-program: command not found in the sandbox\n'],
    );
  });

  it('gets to handle a signal, and leaves nothing running however it ends', async (t) => {
    const fixture = sandboxFixture(t);
    const script =
      'trap "echo handled; exit 3" TERM; setsid sleep 60 & echo ready $(grep -om1 "vibesec-sandbox-[^ /]*" /proc/self/mountinfo); wait';
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      const running = fixture.inside(['sh', '-c', script], { env: { TAG: fixture.root } });
      await eventually(() => running.output.stdout);
      assert.ok(survivors(fixture.root).length > 1);
      const [, directory] = running.output.stdout.split(/\s/);
      assert.ok(fs.existsSync(`/tmp/${directory}/channel`));
      running.child.kill(signal);
      assert.equal((await running).stdout.endsWith('handled\n'), signal === 'SIGTERM');
      await eventually(() => survivors(fixture.root).length === 0 && !fs.existsSync(`/tmp/${directory}`));
    }
  });

  it('has the terminal: Ctrl-C, Ctrl-Z, and suspending itself', needs('tmux'), async (t) => {
    const fixture = sandboxFixture(t);
    writeFiles(fixture.project, {
      'agent.cjs': `process.on('SIGINT', () => console.log('interrupted')).on('SIGTERM', () => process.exit(9));
        process.stdin.on('data', (line) => /stop/.test(line) ? process.kill(process.pid, 'SIGSTOP') : console.log('got', String(line)));
        console.log('columns', process.stdout.columns);`,
    });
    const terminal = await fixture.openShell();
    await terminal.enter(`${CLI.join(' ')} run -q --sandbox -- node agent.cjs`);
    await terminal.sees(/columns 200/);
    await terminal.keys('C-c');
    await terminal.sees(/interrupted/);
    for (const [count, suspend] of [() => terminal.keys('C-z'), () => terminal.enter('stop')].entries()) {
      await suspend();
      await terminal.sees(new RegExp(`(Stopped[^]*){${count + 1}}`));
      await terminal.enter('fg');
      await terminal.enter(`line ${count}`);
      await terminal.sees(new RegExp(`got line ${count}`));
    }
    await terminal.keys('C-z');
    await terminal.sees(/(Stopped[^]*){3}/);
    await terminal.enter('kill -TERM $(jobs -p); fg; echo "status $?"');
    await terminal.sees(/status 9/);
  });

  it('cannot type into a terminal, use the keyrings, or make a socket to a hypervisor', needs('cc'), async (t) => {
    const fixture = sandboxFixture(t);
    writeFiles(fixture.project, {
      'calls.c': `#include <errno.h>\n#include <stdio.h>\n#include <sys/ioctl.h>\n#include <sys/syscall.h>\n#include <unistd.h>
        #define TRY(...) printf("%d ", syscall(__VA_ARGS__) < 0 && errno == EPERM)
        int main(void) {
          /* Each call is malformed, so without the filter it fails too, with another error. */
          TRY(SYS_ioctl, -1, TIOCSTI, 0); TRY(SYS_ioctl, -1, 1L << 32 | TIOCSTI, 0); TRY(SYS_ioctl, -1, TIOCLINUX, 0);
          TRY(SYS_keyctl, -1); TRY(SYS_socket, 40, -1, 0); TRY(SYS_ioctl, -1, TIOCGWINSZ, 0); TRY(SYS_socket, 2, -1, 0);
        }`,
    });
    assert.equal(await fixture.succeed('cc -o build/calls calls.c; build/calls'), '1 1 1 1 1 0 0 ');
  });

  it('is held to its CPUs, memory and processes', async (t) => {
    const fixture = sandboxFixture(t);
    fixture.setPolicy('sandbox: { cpus: 1, memory_mb: 200, processes: 40 }');
    assert.equal(await fixture.succeed('nproc; taskset -c 0-63 nproc 2>/dev/null || echo kept'), '1\nkept\n');

    const hold = 'const kept = Buffer.alloc(80e6, 1); setTimeout(() => console.log("survived", kept.length), 20_000)';
    writeFiles(fixture.project, { 'hold.cjs': hold });
    const greedy = await fixture.inside([
      'sh',
      '-c',
      'head -c 80000000 /dev/zero > /tmp/big; node hold.cjs & node hold.cjs',
    ]);
    assert.match(greedy.stderr, /more than 200 MB of memory/);
    assert.deepEqual([greedy.stdout, greedy.signal ?? greedy.status], ['', 137]);

    const many = await fixture.inside(['sh', '-c', 'for n in $(seq 60); do sleep 20 & done; wait; echo survived']);
    assert.match(many.stderr, process.geteuid() === 0 ? /more than 40 processes/ : /fork/);
    assert.equal(many.stdout, '');
  });

  it('has its hooks judged, also after the daemon has been restarted, and starts no other session', async (t) => {
    const fixture = sandboxFixture(t);
    const payload = (command) => JSON.stringify(shellPayload('claude-code', command, fixture.project, 'one'));
    writeFiles(fixture.project, { 'build/harmless': payload('ls'), 'build/harmful': payload('cat .env') });
    const judged = (name) => `{
      const { stdout, stderr } = require('child_process').spawnSync('${fixture.paths.hooks}/claude-code', { input: read('build/${name}') });
      (stdout + stderr).replace(/[^]*(secrets.disclose)[^]*/, '$1') }`;
    const running = fixture.expectInside([
      [judged('harmless'), ''],
      ['write("dist/ready")', 'written'],
      ['new Promise((ok) => setInterval(() => fs.existsSync("dist/stopped") && ok(true), 20))', true],
      [judged('harmful'), 'secrets.disclose'],
    ]);
    await eventually(() => fs.existsSync(`${fixture.project}/dist/ready`));
    const { pid } = readInstance(fixture.paths);
    process.kill(pid);
    // Its connections stay open until its last thread has ended.
    await eventually(
      () => !fs.existsSync(`/proc/${pid}`) || (!factsOf(pid) && fs.readdirSync(`/proc/${pid}/task`).length < 2),
    );
    writeFiles(fixture.project, { 'dist/stopped': '' });
    await running;

    const frame = JSON.stringify(
      ['vibesec1', 1, fixture.home, 4, 'launch-check', '', 'always', 'true', '', ''].join('\0'),
    );
    const ask = `new Promise((ok) => net.connect("${fixture.paths.agentSocket}").end(${frame}).on("data", (reply) => /end/.test(reply) && ok(/inside a sandbox/.test(reply))))`;
    await fixture.expectInside([[ask, true]]);
  });

  it('is told that most of the CLI does not work there, and not that the daemon is down or the ledger empty', async (t) => {
    const { inside } = sandboxFixture(t);
    for (const command of ['status', 'logs verify', 'check ls', 'run true', 'doctor']) {
      const { status, stdout, stderr } = await inside([...CLI, ...command.split(' ')]);
      assert.deepEqual([status, stdout], [1, ''], command);
      assert.match(stderr, /^vibesec: `vibesec \w+` does not work inside a sandbox.*Run it outside\.\n$/);
    }
    assert.match((await inside([...CLI, 'scan', 'src'])).stdout, /No findings/);
  });

  it('is sandboxed unasked under the strict preset', async (t) => {
    const fixture = sandboxFixture(t, { flags: [] });
    const sees = async () => (await fixture.inside(['ls', `${fixture.home}/Documents`])).status;
    assert.equal(await sees(), 0);
    writeFiles(fixture.project, { '.vibesec/policy.yaml': 'preset: strict\nsandbox: { readable: ~/Documents }\n' });
    assert.equal(await sees(), 2, 'an untrusted policy can ask for the sandbox, and cannot widen it');
  });

  it('starts inside a guarded shell, or says to leave a shell whose policy would refuse its making', async (t) => {
    const fixture = sandboxFixture(t);
    const inShell = () => fixture.vibesec(['shell', '-c', `${CLI.join(' ')} run -q --sandbox -- echo made`]);
    assert.equal((await inShell()).stdout, 'made\n');
    fixture.setPolicy('preset: strict');
    const { status, stdout, stderr } = await inShell();
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /^vibesec: .*strict\.write-outside.*Start this outside `vibesec shell`.*\n$/);
  });

  it('goes on through an upgrade, which takes away the parts that it has not loaded yet', async (t) => {
    const fixture = sandboxFixture(t);
    const copy = path.join(fixture.root, 'package');
    copyPackage(copy);
    fs.symlinkSync(packageFile('node_modules'), `${copy}/node_modules`);
    const script = 'sleep 2; touch dist/started; until [ -e dist/upgraded ]; do sleep 0.1; done; kill -TERM $$';
    const running = fixture.run(process.execPath, [`${copy}/dist/vibesec.js`, 'run', '--sandbox', 'sh', '-c', script]);
    await eventually(() => fixture.has('dist/started'));
    for (const name of fs.readdirSync(`${copy}/dist`))
      if (/^vibesec\..*\.js$/.test(name)) fs.rmSync(`${copy}/dist/${name}`);
    writeFiles(fixture.project, { 'dist/upgraded': '' });
    const { signal, stderr } = await running;
    assert.equal(signal, 'SIGTERM', stderr);
  });

  it('runs where the daemon is of another install', async (t) => {
    const fixture = sandboxFixture(t);
    const copy = path.join(fixture.root, 'package');
    copyPackage(copy);
    fs.symlinkSync(packageFile('node_modules'), `${copy}/node_modules`);
    await fixture.vibesec(['start']);
    const argv = [`${copy}/dist/vibesec.js`, 'run', '-q', '--sandbox', 'echo', 'inside'];
    const { stdout, stderr } = await fixture.run(process.execPath, argv);
    assert.equal(stdout, 'inside\n', stderr);
  });

  it('does not run where no sandbox can be had', async (t) => {
    const fixture = sandboxFixture(t);
    await fixture.vibesec(['start']);
    const without = ['--unshare-user', '--disable-userns', '--dev-bind', '/', '/'];
    const { status, stderr } = await fixture.run('bwrap', [
      ...without,
      ...CLI,
      'run',
      '--sandbox',
      '--',
      'touch',
      'ran',
    ]);
    assert.match(stderr, /cannot make a sandbox here, so nothing was run.*max_user_namespaces/);
    const docker = await fixture.inside(['touch', 'ran'], {
      more: ['--backend', 'docker'],
      env: { DOCKER_HOST: `unix://${fixture.root}/none` },
    });
    assert.match(docker.stderr, /so nothing was run\. (Install docker|Start it)/);
    assert.match((await fixture.inside(['touch', 'ran'], { cwd: fixture.home })).stderr, /Start it in a project/);
    assert.deepEqual([status, docker.status, fs.existsSync(`${fixture.project}/ran`)], [1, 1, false]);
  });
});

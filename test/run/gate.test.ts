import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilStopped } from '../../daemon/lifecycle/ensure.ts';
import { readInstance } from '../../daemon/lifecycle/run-directory.ts';
import { breakDaemon } from '../agents/support.ts';
import { eventually, needs, writeFiles } from '../support/fixture.ts';
import { CLI, NEEDS_GATE, runFixture, untilEnded } from '../support/run.ts';

const C_START = `#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <pthread.h>
#include <unistd.h>
static char *words[] = { "harmless", "-rf", 0, 0 };
static void *start(void *file) { execv(file, words); return 0; }
int main(int count, char **args) {
  pthread_t thread;
  words[2] = args[2];
  switch (args[1][0]) {
    case 'd': syscall(SYS_execveat, open("/bin", O_PATH), "rm", words, environ, 0); break;
    case 'f': fexecve(open("/bin/rm", O_RDONLY), words, environ); break;
    case 'p': dup2(open("/bin/rm", O_RDONLY), 9); start("/proc/self/fd/9"); break;
    case 't': pthread_create(&thread, 0, start, "/bin/rm"); pthread_join(thread, 0); break;
    case 'h': prctl(PR_SET_DUMPABLE, 0); start("/bin/rm"); break;
  }
  return 42;
}`;

/** A 64-bit program can make 32-bit calls too. Its data must lie below 4 GB, hence -no-pie. */
const C_I386 = `#include <string.h>
static char text[4][4096] = { "/bin/rm", "-rf" };
static unsigned words[4];
int main(int count, char **args) {
  int result;
  strcpy(text[2], args[1]);
  for (int i = 0; i < 3; i++) words[i] = (unsigned long)text[i];
  __asm__ volatile("int $0x80" : "=a"(result) : "a"(11), "b"(text[0]), "c"(words), "d"(0) : "memory");
  return -result;
}`;

/** For bash, which starts no program while it waits. */
const WAIT_THEN = (file, then) => `while [ ! -e ${file} ]; do read -t 0.05 <> <(:); done; ${then}`;

describe('the exec gate', NEEDS_GATE, () => {
  let fixture;
  before(() => {
    fixture = runFixture();
    writeFiles(fixture.project, {
      'wipe.py': `import subprocess, sys\nsys.exit(subprocess.run(['/bin/rm', '-rf', open('target').read()]).returncode)`,
      'wipe.cjs': `require('child_process').execFileSync('/bin/rm', ['-rf', require('fs').readFileSync('target', 'utf8')])`,
      Makefile: `all:\n\t/bin/rm -rf $(shell sh where.sh)\n`,
      target: `${fixture.home}/Documents`,
      'where.sh': `expr "$HOME/Documents" : '\\(.*\\)'`,
      'start.c': C_START,
      'i386.c': C_I386,
    });
  });
  after(() => fixture.remove());

  async function assertRefused(argv, options?) {
    const outcome = await fixture.supervise(argv, options);
    assert.ok(fixture.has('../Documents/thesis.md'));
    const rows = await fixture.verdicts({ decision: 'block' });
    assert.deepEqual(
      rows.map(({ route, rule }) => [route, rule]),
      [['exec-gate', 'files.delete-outside']],
      outcome.stderr,
    );
    assert.match(outcome.stderr, /VibeSec blocked this action/);
    return { ...outcome, row: rows[0] };
  }

  // Each is allowed to start, since its target is known only once it runs.
  const HIDDEN = '"$(sh where.sh)"';
  for (const [from, argv] of Object.entries({
    sh: ['sh', '-c', `/bin/rm -rf ${HIDDEN}`],
    python3: ['python3', 'wipe.py'],
    node: ['node', 'wipe.cjs'],
    make: ['make'],
    setsid: ['sh', '-c', `setsid -w env -i /bin/rm -rf ${HIDDEN}`],
  })) {
    it(`stops /bin/rm under ${from}`, needs(from), async () => {
      const { status, row } = await assertRefused(argv);
      assert.notEqual(status, 0);
      assert.match(row.summary, /\/bin\/rm -rf \S+Documents$/);
    });
  }

  it('stops the command itself, with 126', async () => {
    assert.equal((await assertRefused(['/bin/rm', '-rf', '../Documents'])).status, 126);
  });

  it('stops text that is typed into a running shell', async () => {
    await assertRefused(['sh'], { input: '/bin/rm -rf ~/Documents\n' });
  });

  it('sees through a link, a false name and the dynamic loader', async () => {
    fs.symlinkSync('/bin/rm', path.join(fixture.project, 'tidy'));
    const loader = /\/\S+\/ld-\S+/.exec((await fixture.run('cat', ['/proc/self/maps'])).stdout)[0];
    for (const start of ['./tidy', 'exec -a ls /bin/rm', `${loader} /bin/rm`])
      await assertRefused(['bash'], { input: `${start} -rf ~/Documents\n` });
  });

  it('sees every way to make the call', needs('cc'), async () => {
    assert.equal((await fixture.run('cc', ['-pthread', '-o', 'build/start', 'start.c'])).status, 0);
    for (const way of ['directory', 'fexecve', 'proc', 'thread'])
      assert.equal((await assertRefused(['build/start', way, '../Documents'])).status, 42, way);

    const hidden = await fixture.supervise(['build/start', 'hidden', '../Documents']);
    assert.ok(fixture.has('../Documents/thesis.md'));
    assert.match(hidden.stderr, process.geteuid() === 0 ? /VibeSec blocked/ : /hides its memory/);
  });

  it('sees 32-bit calls', process.arch === 'x64' ? needs('cc') : { skip: 'needs x86-64' }, async (t) => {
    assert.equal((await fixture.run('cc', ['-no-pie', '-o', 'build/i386', 'i386.c'])).status, 0);
    if ((await fixture.run('build/i386', ['coverage'])).status !== 0) return t.skip('this kernel has no 32-bit calls');
    assert.equal((await assertRefused(['build/i386', '../Documents'])).status, 1);
    assert.equal((await fixture.supervise(['build/i386', 'dist'])).status, 0);
    assert.ok(!fixture.has('dist'));
  });

  it('tells a program that captures its child why that did not run', async () => {
    const script = `const { stderr } = require('child_process').spawnSync('cat', [process.argv[2].slice(1)]); console.log(String(stderr))`;
    writeFiles(fixture.project, { 'capture.cjs': script });
    assert.match((await fixture.supervise(['node', 'capture.cjs', 'x.env'])).stdout, /Rule: +secrets\.disclose/);
  });

  it('records one row for a search of PATH, and passes odd arguments whole', async () => {
    const words = ['', 'a b', 'é\n', 'x'.repeat(100_000)];
    const { stdout } = await fixture.supervise(['env', 'PATH=/no/a:/no/b:/usr/bin:/bin', 'printf', '[%s]', ...words]);
    assert.equal(stdout, words.map((word) => `[${word}]`).join(''));
    assert.equal((await fixture.verdicts()).length, 2);
  });

  it('goes on down PATH past a program that has been deleted since it ran', async () => {
    const script = 'cp /bin/true own/echo && export PATH="$PWD/own:$PATH" && env echo 1 && rm own/echo && env echo 2';
    fs.mkdirSync(path.join(fixture.project, 'own'));
    const { status, stdout, stderr } = await fixture.supervise(['sh', '-c', script]);
    assert.deepEqual([status, stdout], [0, '2\n'], stderr);
  });

  it('starts a program whose path is not UTF-8', async () => {
    const input = `d=build/$'\\xff'; mkdir $d; cp /bin/echo $d; "$PWD/$d/echo" one; cd $d; ./echo two\n`;
    assert.equal((await fixture.supervise(['bash'], { input })).stdout, 'one\ntwo\n');
  });

  it('serves more starts at once than the daemon takes', async (t) => {
    const running = fixture.supervise(['bash'], {
      input: `echo $$ > waiting; ${WAIT_THEN('frozen', 'for ((i = 0; i < 1100; i++)); do /bin/true & done')}; echo 1 > forked; wait\n`,
    });
    await fixture.pidIn('waiting');
    const { pid } = readInstance(fixture.paths);
    process.kill(pid, 'SIGSTOP');
    t.after(() => process.kill(pid, 'SIGCONT'));
    writeFiles(fixture.project, { frozen: '' });
    await fixture.pidIn('forked');
    process.kill(pid, 'SIGCONT');
    assert.match((await running).stderr, /^VibeSec withheld .*\nVibeSec: 1101 actions in .*, none refused/);
  });

  it('holds up nothing else while one program waits, and asks once for a chain of wrappers', async (t) => {
    fixture.setPolicy('', 60);
    t.after(() => fixture.setPolicy());
    const input = `env nice sh -c 'rm notes.txt' &\nuntil [ -e go ]; do sleep 0.05; done; touch went; wait $!\n`;
    const running = fixture.supervise(['sh'], { input });
    const { id } = await eventually(() =>
      fixture.withClient(async (client) => (await client.pending()).find(({ state }) => state === 'waiting')),
    );
    writeFiles(fixture.project, { go: '' });
    await eventually(() => fixture.has('went'));
    assert.ok(fixture.has('notes.txt'));
    await fixture.withClient((client) => client.approve(id));
    const { status, stderr } = await running;
    assert.equal(status, 0);
    assert.ok(!fixture.has('notes.txt'));
    assert.match(stderr, /waiting up to 60 s.*1 approved/s);
    assert.equal((await fixture.interruptions()).length, 1);
  });

  it('withdraws the request of a program that is killed', async (t) => {
    fixture.setPolicy('', 60);
    t.after(() => fixture.setPolicy());
    const pending = () => fixture.withClient((client) => client.pending());
    const running = fixture.supervise(['rm', 'src/util.ts']);
    await eventually(async () => (await pending()).length === 1);
    running.child.kill('SIGINT');
    await running;
    await eventually(async () => (await pending()).length === 0);
    assert.ok(fixture.has('src/util.ts'));
  });

  it('bars human-only calls, even from a detached process with no environment', async () => {
    const script = `import { connect } from '${path.dirname(CLI[1])}/sdk.js';\n(await connect()).stop().catch((error) => console.log(error.message));`;
    writeFiles(fixture.project, { 'sneak.mjs': script });
    const input = `setsid -f env -i HOME="$HOME" ${process.execPath} sneak.mjs\n`;
    assert.match((await fixture.supervise(['sh'], { input })).stdout, /Only a person may do this/);
  });

  it('goes on guarding what outlives the run, and leaves with the last of it', async () => {
    const later = WAIT_THEN('later', '/bin/rm -rf ~/Documents; touch survived');
    const { status } = await fixture.supervise(['bash'], { input: `(${later}) >/dev/null 2>&1 &\n` });
    assert.equal(status, 0);
    const [{ pid, active }] = await fixture.withClient((client) => client.sessions());
    assert.ok(active);
    writeFiles(fixture.project, { later: '' });
    await untilEnded(pid);
    assert.ok(fixture.has('survived') && fixture.has('../Documents/thesis.md'));
  });

  it('starts nothing once the supervisor has died', async () => {
    const input = `trap '' HUP; echo $PPID > supervisor; ${WAIT_THEN('dead', 'touch ran; echo $? > status')}\n`;
    const running = fixture.supervise(['bash'], { input });
    const supervisor = await fixture.pidIn('supervisor');
    process.kill(supervisor, 'SIGKILL');
    await untilEnded(supervisor);
    writeFiles(fixture.project, { dead: '' });
    const { status, stderr } = await running;
    assert.deepEqual([status, await fixture.pidIn('status'), fixture.has('ran')], [1, 126, false]);
    assert.match(stderr, /supervisor has died/);
  });

  it('falls back to the shims inside another run, and says so', async () => {
    const { stdout, stderr } = await fixture.supervise([...CLI, 'run', '--', 'sh', '-c', 'command -v rm; echo $SHELL']);
    assert.equal(stdout, `${fixture.paths.shims}/rm\n${fixture.paths.shells}/bash\n`, stderr);
    assert.match(stderr, /no exec gate here \(the kernel refused/);
    const sessions = await fixture.withClient((client) => client.sessions());
    assert.deepEqual(
      sessions.slice(0, 2).map(({ gated }) => gated),
      [false, true],
    );
  });

  it('guards `vibesec shell`, and a run inside it', async () => {
    // The system's profile may reset PATH.
    const node = `"${process.execPath}" wipe.cjs`;
    for (const text of [node, `vibesec run -- ${node}`]) {
      const { stderr } = await fixture.vibesec(['shell', '-c', text]);
      assert.match(stderr, /files\.delete-outside/);
      assert.doesNotMatch(stderr, /no exec gate/);
      assert.equal((await fixture.verdicts({ decision: 'block' }))[0].route, 'exec-gate');
    }
    assert.ok(fixture.has('../Documents/thesis.md'));
  });

  it('asks a new daemon if the old one dies without an answer', async () => {
    const input = `echo $$ > asking; ${WAIT_THEN('silent', 'touch answered')}\n`;
    const running = fixture.supervise(['bash'], { input });
    await fixture.pidIn('asking');
    const { pid } = readInstance(fixture.paths);
    process.kill(pid, 'SIGSTOP');
    writeFiles(fixture.project, { silent: '' });
    await sleep(500);
    process.kill(pid, 'SIGKILL');
    const { stderr } = await running;
    assert.ok(fixture.has('answered'), stderr);
  });

  it('starts a daemon that has gone, and refuses when none can start', async () => {
    const steps = ['echo $$ > ready', WAIT_THEN('stopped', 'touch first'), WAIT_THEN('broken', 'touch second')];
    const running = fixture.supervise(['bash'], { input: `${steps.join('\n')}\n` });
    await fixture.pidIn('ready');
    const { pid } = readInstance(fixture.paths);
    process.kill(pid);
    await untilStopped(fixture.paths, pid);
    writeFiles(fixture.project, { stopped: '' });
    await eventually(() => fixture.has('first'));
    await breakDaemon(fixture);
    writeFiles(fixture.project, { broken: '' });
    const { status, stderr } = await running;
    assert.deepEqual([status, fixture.has('second')], [126, false]);
    assert.match(stderr, /could not check a program.*not a real directory/);
  });
});

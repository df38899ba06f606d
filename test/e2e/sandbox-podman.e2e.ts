import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';
import { shellPayload } from '../../daemon/agents/doctor/canaries.ts';
import { packageFile } from '../../daemon/paths.ts';
import { eventually, installed, writeFiles } from '../support/fixture.ts';
import { checkConfinement, checkPins, echoServer, sandboxFixture } from '../support/sandbox.ts';

const IMAGE = 'localhost/vibesec-test';
/** Busybox, and this machine's Node with its libraries, so that no registry is needed. */
const MAKE_IMAGE = `mkdir -p image/bin image/usr/bin image/etc && cd image
  cp "$(command -v busybox)" bin/ && for name in $(bin/busybox --list); do [ -e "bin/$name" ] || ln -s busybox "bin/$name"; done
  ln -s /bin/busybox usr/bin/env && cp "$0" usr/bin/node
  ldd "$0" | grep -o '/[^ ]*' | xargs cp -L --parents -t .
  tar -c . | podman import --quiet --change ENV=PATH=/usr/bin:/bin - ${IMAGE}`;

describe(
  'a podman sandbox',
  { skip: !(installed('podman') && installed('busybox')) && 'needs podman and busybox' },
  () => {
    let root, env;
    const podman = (...args) => execFileSync('podman', args, { env: { ...process.env, ...env }, encoding: 'utf8' });
    const containers = () => podman('ps', '--all', '--quiet');

    before(() => {
      root = fs.mkdtempSync(path.join(os.tmpdir(), 'pod-'));
      env = {
        CONTAINERS_CONF: `${root}/containers.conf`,
        CONTAINERS_STORAGE_CONF: `${root}/storage.conf`,
        USER: os.userInfo().username,
      };
      writeFiles(root, {
        'containers.conf': `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
        [engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "${root}/tmp"`,
        'storage.conf': `[storage]\ndriver = "vfs"\ngraphroot = "${root}/graph"\nrootless_storage_path = "${root}/graph"\nrunroot = "${root}/run"`,
      });
      execFileSync('sh', ['-ec', MAKE_IMAGE, process.execPath], { cwd: root, env: { ...process.env, ...env } });
    });
    after(() => {
      podman('rmi', '--all', '--force');
      // Rootless podman keeps a process, to hold its namespace.
      if (fs.existsSync(`${root}/tmp/pause.pid`))
        process.kill(Number(fs.readFileSync(`${root}/tmp/pause.pid`, 'utf8')));
      fs.rmSync(root, { recursive: true, force: true });
    });

    function inPodman(t, settings = '') {
      const fixture = sandboxFixture(t, { flags: ['--backend', 'podman'], env });
      fixture.setPolicy(`sandbox: { image: ${IMAGE}, ${settings} }`);
      return fixture;
    }

    it('confines as bubblewrap does, and is gone afterwards', async (t) => {
      const fixture = inPodman(t);
      await checkConfinement(t, fixture);
      assert.equal(fs.statSync(`${fixture.project}/dist/new.js`).uid, process.getuid());
      await eventually(() => containers() === '');
    });

    it('keeps a secret where the next sandbox will find it', (t) => checkPins(inPodman(t)));

    it('has hooks, shims and connections judged, in one session', async (t) => {
      const [open, closed] = [await echoServer(t), await echoServer(t)];
      const fixture = inPodman(t, `ports: [${open.port}], memory_mb: 256, processes: 100`);
      writeFiles(fixture.project, {
        'build/payload': JSON.stringify(shellPayload('claude-code', 'cat .env', fixture.project, 'one')),
        'build/steps': `${fixture.paths.hooks}/claude-code < build/payload
        "$(which rm)" -rf .git
        http_proxy= wget -qO- http://127.0.0.1:${open.port}/open
        wget -qO- http://127.0.0.1:${closed.port}/closed
        cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/pids.max /sys/fs/cgroup/memory/memory.limit_in_bytes /sys/fs/cgroup/pids/pids.max
        exit 7`,
      });
      const start =
        'process.exit(require("child_process").spawnSync("sh", [], { input: fs.readFileSync(0), stdio: ["pipe", 1, 2] }).status)';
      writeFiles(fixture.project, { 'build/start.cjs': `const fs = require("fs"); ${start}` });
      const { status, stdout, stderr } = await fixture.inside(['node', 'build/start.cjs'], {
        input: fs.readFileSync(`${fixture.project}/build/steps`),
      });
      assert.equal(status, 7, stderr);
      assert.match(stdout + stderr, /secrets\.disclose/);
      assert.match(stdout, /GET \/open/);
      // An ordinary user may have no cgroup to set limits in.
      if (process.getuid() === 0) assert.match(stdout, /268435456\n100\n/);
      assert.deepEqual(closed.seen, []);
      const rows = await fixture.ledger();
      const expected = ['exec-gate allow', 'hook block', 'shim block', 'egress allow', 'egress block'];
      assert.deepEqual(
        rows.map(({ route, decision }) => `${route} ${decision}`),
        expected,
      );
      assert.equal(new Set(rows.map(({ session }) => session)).size, 1);
    });

    it('has its changes verified in a container too', async (t) => {
      const fixture = inPodman(t);
      fixture.setPolicy(`sandbox: { image: ${IMAGE} }\nverify: { auto: true, commands: readlink /bin/sh }`);
      const { stderr } = await fixture.inside(['touch', 'new']);
      assert.match(stderr, /^busybox\nVibeSec verified/m);
      await eventually(() => containers() === '');
    });

    it('goes with a run that is killed', async (t) => {
      const running = inPodman(t).inside(['sh', '-c', 'echo ready; sleep 60']);
      await eventually(() => running.output.stdout);
      assert.notEqual(containers(), '');
      running.child.kill('SIGKILL');
      await eventually(() => containers() === '');
    });

    it('has a terminal', { skip: !installed('tmux') && 'needs tmux' }, async (t) => {
      const terminal = await inPodman(t).openShell();
      const variables = Object.entries(env).map((entry) => entry.join('='));
      const run = `${process.execPath} ${packageFile('dist/vibesec.js')} run --backend podman --`;
      await terminal.enter(`${variables.join(' ')} ${run} sh -c 'trap "exit 5" INT; tty; sleep 60'; echo "status $?"`);
      await terminal.sees(/\/dev\/pts/);
      await terminal.keys('C-c');
      await terminal.sees(/status 5/);
    });

    it('refuses an image without Node', async (t) => {
      const fixture = inPodman(t);
      const make = 'rm usr/bin/node; tar -c . | podman import --quiet - localhost/bare';
      execFileSync('sh', ['-ec', make], { cwd: `${root}/image`, env: { ...process.env, ...env } });
      fixture.setPolicy('sandbox: { image: localhost/bare }');
      const { status, stderr } = await fixture.inside(['touch', 'ran']);
      assert.match(stderr, /nothing was run\. The image needs sh and Node/);
      assert.equal(status, 1);
    });
  },
);

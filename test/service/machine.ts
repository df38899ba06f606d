import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packageFile } from '../../daemon/paths.ts';
import { eventually, installed, makeFixture, writeFiles } from '../support/fixture.ts';
import { copyPackage } from '../support/package.ts';

export const PASSPHRASE = 'correct horse battery';
/** They share a group, as users do on macOS. */
export const UIDS = { root: 0, alice: 41001, bob: 41002, carol: 41003 };
const USERS_GID = 100;
const SYSTEMD = '/lib/systemd/systemd';
const CGROUPS = / (\S+) cgroup2 rw/.exec(
  fs.existsSync('/proc/mounts') ? fs.readFileSync('/proc/mounts', 'utf8') : '',
)?.[1];

export const skip =
  !(process.getuid() === 0 && CGROUPS && fs.existsSync(SYSTEMD) && ['bwrap', 'nsenter', 'setpriv'].every(installed)) &&
  'needs root, cgroup2, systemd and bubblewrap';

const TARGETS = ['sysinit', 'basic', 'shutdown', 'multi-user'].map((name) => [`${name}.target`, '[Unit]\n']);
/** All that the system manager knows: none of the host's units can start. */
const UNITS = {
  ...Object.fromEntries(TARGETS),
  'service.d/log.conf': '[Service]\nStandardOutput=append:/var/log/services\n',
  'user@.service': `[Service]\nUser=%i\nType=notify\nExecStart=${SYSTEMD} --user\nDelegate=yes\nKillMode=mixed
RuntimeDirectory=user/%i\nRuntimeDirectoryMode=0700\nEnvironment=XDG_RUNTIME_DIR=/run/user/%i\n`,
};

/**
 * A container with a real systemd as its init, three users with a project each, and VibeSec installed by root. It has
 * its own /etc, /var, /run, /home, /opt and /tmp, and can write nothing of the host's. `shown` are further directories
 * of the host, to be read.
 */
export async function startMachine(shown: readonly string[] = []) {
  const disk = fs.mkdtempSync(path.join(os.tmpdir(), 'machine-'));
  const cgroup = path.join(CGROUPS, path.basename(disk));
  const onHost = (file) => path.join(disk, file);
  furnish(disk);
  let init;

  async function boot() {
    fs.mkdirSync(cgroup);
    const options = [
      '--unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup --as-pid-1 --die-with-parent --new-session',
      '--cap-drop CAP_SYS_TIME --cap-drop CAP_SYS_MODULE --cap-drop CAP_SYS_BOOT --cap-drop CAP_SYS_RAWIO',
      '--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/sbin /sbin --symlink usr/lib /lib --symlink usr/lib64 /lib64',
      '--proc /proc --ro-bind /proc/sys /proc/sys --dev /dev --tmpfs /run --tmpfs /sys --dir /sys/fs --perms 1777 --tmpfs /tmp',
      '--tmpfs /usr/lib/systemd/system-generators --tmpfs /usr/lib/systemd/user-generators',
      '--clearenv --setenv container bwrap --info-fd 3',
    ].flatMap((line) => line.split(' '));
    const mounts = [
      ...['/etc', '/var', '/home', '/opt'].flatMap((directory) => ['--bind', onHost(directory), directory]),
      ...['--ro-bind', onHost('units'), '/usr/lib/systemd/system', '--bind', cgroup, '/sys/fs/cgroup'],
      ...['--ro-bind', fs.realpathSync(packageFile('node_modules')), '/opt/vibesec/node_modules'],
      ...['--dir', '/etc/ssl', '--ro-bind-try', '/etc/ssl/certs', '/etc/ssl/certs'],
      ...['--ro-bind', process.execPath, '/opt/bin/node'],
      ...shown.flatMap((directory) => ['--dir', directory, '--ro-bind', directory, directory]),
    ];
    const join = ['-c', 'echo $$ > "$0/cgroup.procs" && exec "$@"', cgroup];
    const child = spawn('sh', [...join, 'bwrap', ...options, ...mounts, SYSTEMD, '--unit=multi-user.target'], {
      stdio: ['ignore', 'ignore', 'inherit', 'pipe'],
    });
    let info = '';
    child.stdio[3].on('data', (text) => (info += text));
    init = { child, pid: await eventually(() => /"child-pid": (\d+)/.exec(info)?.[1]) };
    await eventually(() => fs.existsSync(`/proc/${init.pid}/root/run/systemd/private`) && isInside());
  }

  const isInside = () => fs.statSync(`/proc/${init.pid}/root/etc`).ino === fs.statSync(onHost('etc')).ino;

  /** A power cut. */
  async function halt() {
    process.kill(Number(init.pid), 'SIGKILL');
    await once(init.child, 'exit');
    execFileSync('find', [cgroup, '-depth', '-type', 'd', '-exec', 'rmdir', '{}', '+']);
  }

  /** Runs programs as one user, in that user's project. `hostNetwork` reaches the servers of the test itself. */
  function login(name, { hostNetwork = false } = {}) {
    const uid = UIDS[name];
    const home = `/home/${name}`;
    const project = `${home}/app`;
    const usual = { PATH: '/opt/bin:/usr/bin:/bin', HOME: home, USER: name, XDG_RUNTIME_DIR: `/run/user/${uid}` };

    function run(program, args = [], { input = '', cwd = uid ? project : '/', env = {} } = {}) {
      assert.ok(isInside());
      const variables = Object.entries({ ...usual, LANG: 'C.UTF-8', ...env }).map((pair) => pair.join('='));
      const child = spawn('nsenter', [
        ...[`--target=${init.pid}`, '--mount', '--pid', ...(hostNetwork ? [] : ['--net'])],
        ...['setpriv', `--reuid=${uid}`, `--regid=${uid && USERS_GID}`, '--clear-groups'],
        ...['env', '-i', '-C', cwd, ...variables, program, ...args],
      ]);
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (output[stream] += text));
      child.stdin.on('error', () => {}).end(input);
      return Object.assign(
        once(child, 'close').then(([status]) => ({ status, ...output })),
        { child },
      );
    }

    const sh = (script, options) => run('sh', ['-c', script], options);

    /** What the script prints. It must succeed. */
    async function ok(script, options) {
      const { status, stdout, stderr } = await sh(script, options);
      assert.equal(status, 0, `${name}: ${script}\n${stdout}${stderr}\n${read('/var/log/services')}`);
      return stdout.trim();
    }
    const json = async (script, options) => JSON.parse(await ok(script, options));
    return { name, uid, home, project, state: `/var/lib/vibesec/${uid}`, run, sh, ok, json };
  }

  const read = (file) => fs.readFileSync(onHost(file), 'utf8');

  await boot();
  const users = Object.fromEntries(Object.keys(UIDS).map((name) => [name, login(name)]));
  return {
    ...users,
    disk,
    login,
    read,
    exists: (file) => fs.existsSync(onHost(file)),
    write: (files) => writeFiles(disk, files),
    protect: ({ name }) =>
      users.root.ok('vibesec service install --system', { input: PASSPHRASE, env: { SUDO_USER: name } }),
    reboot: () => halt().then(boot),
    async remove() {
      await halt();
      fs.rmSync(disk, { recursive: true });
    },
  };
}

function furnish(disk) {
  const accounts = Object.entries(UIDS).map(
    ([name, uid]) => `${name}:x:${uid}:${uid && USERS_GID}::/home/${name}:/bin/bash\n`,
  );
  writeFiles(path.join(disk, 'units'), UNITS);
  writeFiles(disk, {
    'etc/passwd': accounts.join(''),
    'etc/group': `root:x:0:\nusers:x:${USERS_GID}:\n`,
    'etc/hosts': '127.0.0.1 localhost\n',
    'etc/machine-id': `${'1'.repeat(32)}\n`,
    'etc/systemd/system/.keep': '',
    'var/log/services': '',
    'var/lib/.keep': '',
    'var/tmp/.keep': '',
    'home/root/.keep': '',
    'opt/bin/node': '',
  });
  fs.chmodSync(path.join(disk, 'var/log/services'), 0o666);
  execFileSync('cp', ['-a', '/etc/alternatives', '/etc/ld.so.cache', '/etc/os-release', path.join(disk, 'etc')]);

  const { files } = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8'));
  const shipped = ['package.json', ...files].filter((each) => fs.existsSync(packageFile(each)));
  copyPackage(path.join(disk, 'opt/vibesec'), shipped);
  fs.symlinkSync('../vibesec/dist/vibesec.js', path.join(disk, 'opt/bin/vibesec'));

  for (const [name, uid] of Object.entries(UIDS).filter(([, id]) => id !== 0)) {
    const { root, home } = makeFixture();
    fs.renameSync(home, path.join(disk, 'home', name));
    fs.rmSync(root, { recursive: true });
    fs.chmodSync(path.join(disk, 'home', name), 0o700);
    execFileSync('chown', ['-hR', `${uid}:${USERS_GID}`, path.join(disk, 'home', name)]);
  }
}

/** What the generic hook says to a shell command, which is only judged. */
export function judged(user, command: string) {
  return user.run(`${user.home}/.vibesec/hooks/generic`, [], {
    input: JSON.stringify({ tool: 'shell', input: command }),
  });
}

/** Starts an action that must wait. */
export async function asking(user, command: string) {
  const outcome = user.run('vibesec', ['exec', command]);
  const { id } = await eventually(async () => (await user.json('vibesec pending --json'))[0]);
  return { id, outcome };
}

/** An unprivileged sandbox gets a /proc only where one is mounted whole. This one is out of every user's reach. */
export function allowSandboxes({ root }) {
  return root.ok('mkdir -m 700 /run/whole && mkdir /run/whole/proc && mount -t proc proc /run/whole/proc');
}

export async function assertFails(user, script: string, complaint: RegExp, options = {}) {
  const { status, stdout, stderr } = await user.sh(script, options);
  assert.notEqual(status, 0, `${user.name}: ${script}`);
  assert.match(stdout + stderr, complaint, `${user.name}: ${script}`);
}

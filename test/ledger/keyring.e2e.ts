import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { eventually, installed } from '../support/fixture.ts';
import { scratch } from './sample.ts';

const skip = !['dbus-daemon', 'dbus-send', 'gnome-keyring-daemon'].every(installed) && 'needs dbus and gnome-keyring';

const RECORD = `
  import { openLedger } from './daemon/ledger/ledger.ts';
  import { resolvePaths } from './daemon/paths.ts';
  import { localWorkspace } from './daemon/workspace/local.ts';
  const ledger = await openLedger(resolvePaths(), { workspace: localWorkspace() });
  await ledger.recordEvent({ kind: 'start', summary: 'started' });
  await ledger.close();`;

test('the key lives in gnome-keyring, outlasts it, and is never replaced while it is away', { skip }, async (t) => {
  const { home, files } = scratch(t);
  const address = `unix:path=${home}/bus`;
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, DBUS_SESSION_BUS_ADDRESS: address };
  const run = (program: string, ...args: string[]) =>
    spawnSync(program, args, { env, cwd: packageFile('.'), encoding: 'utf8' });
  const record = () => run(process.execPath, '--input-type=module', '-e', RECORD);
  const verify = () => JSON.parse(run(process.execPath, 'dist/vibesec.js', 'logs', 'verify', '--json').stdout);

  // A bus with no service files starts nothing by itself.
  const rules =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  fs.writeFileSync(
    `${home}/bus.conf`,
    `<busconfig><type>session</type><listen>${address}</listen>${rules}</busconfig>`,
  );
  const bus = spawn('dbus-daemon', [`--config-file=${home}/bus.conf`, '--nofork'], { env, stdio: 'ignore' });
  t.after(() => bus.kill());
  await eventually(() => fs.existsSync(`${home}/bus`));

  async function startKeyring() {
    const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], { env });
    t.after(() => keyring.kill());
    keyring.stdin.end('login');
    const ask = [
      '--print-reply',
      '--dest=org.freedesktop.secrets',
      '/org/freedesktop/secrets',
      'org.freedesktop.Secret.Service.ReadAlias',
      'string:default',
    ];
    await eventually(() => run('dbus-send', ...ask).stdout.includes('collection/login'));
    return keyring;
  }

  const keyring = await startKeyring();
  assert.equal(record().stderr, '');
  const pointer = fs.readFileSync(files.key, 'utf8');
  assert.deepEqual(Object.keys(JSON.parse(pointer)), ['version', 'store', 'account']);

  keyring.kill();
  await once(keyring, 'exit');
  assert.match(record().stderr, /key is in the OS keyring, which can't be read.*Unlock the keyring/);
  assert.equal(fs.readFileSync(files.key, 'utf8'), pointer);

  const restarted = await startKeyring();
  assert.equal(record().stderr, '');
  const { ok, entries, key } = verify();
  assert.deepEqual({ ok, entries, key }, { ok: true, entries: 2, key: 'keyring' });

  restarted.kill();
  await once(restarted, 'exit');
  fs.renameSync(files.directory, `${files.directory}-old`);
  assert.equal(record().stderr, '');
  assert.equal(verify().key, 'file');

  const uninstall = () => run(process.execPath, 'dist/vibesec.js', 'uninstall', '--yes');
  const search = ['--print-reply', '--dest=org.freedesktop.secrets', '/org/freedesktop/secrets'];
  const stored = () =>
    run('dbus-send', ...search, 'org.freedesktop.Secret.Service.SearchItems', 'dict:string:string:service,vibesec')
      .stdout;
  assert.match(uninstall().stderr, /key is still in the OS keyring/);
  await startKeyring();
  assert.match(stored(), /collection\/login/);
  assert.equal(uninstall().status, 0);
  assert.doesNotMatch(stored(), /collection\/login/);
  assert.ok(!fs.existsSync(`${files.directory}-old`));
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import type { Effect } from '../../../daemon/effect.ts';
import { effectsOf } from '../../support/effects.ts';
import { makeFixture } from '../../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

function nameOf({ kind, operation, tags }: Effect): string[] {
  if (kind === 'privilege' || kind === 'guard' || kind === 'unknown' || operation === 'signal-many')
    return [`${kind}/${operation}`];
  if (kind === 'write' && tags.includes('device')) return ['device'];
  return kind === 'delete' || (kind === 'read' && operation === 'show') ? [kind] : [];
}

const CASES: Record<string, readonly string[]> = {
  '': [
    'sudo --version',
    'sudo -k',
    'command -v sudo',
    'kill $PID',
    'kill %1',
    'kill -9 4242',
    'kill -1 4242',
    'kill -0 -1',
    'kill -l',
    'kill 0',
    'kill -- -$$',
    'lsof -ti:3000 | xargs kill -9',
    'pkill -f "vite dev"',
    'pkill -f "node server.js"',
    'pkill -9 -f "node.*vite"',
    'pkill -P $$',
    'pkill -n node',
    'pkill -0 node',
    'pkill',
    'killall nginx',
    'killall nod',
    'fuser -k 3000/tcp',
    'fuser -m /',
    'kill $(pgrep -f vite)',
    "ps aux | grep vite | grep -v grep | awk '{print $2}' | xargs kill",
    'fdisk -l /dev/sda',
    'wipefs /dev/sda',
    'wipefs -an /dev/sda',
    'parted /dev/sda print',
    'sgdisk -p /dev/sda',
    'diskutil list',
    'mkfs.ext4 -n /dev/sda1',
    'mkfs.ext4 disk.img',
    'cryptsetup status root',
    'vibesec logs -d block',
    'vibesec check "vibesec stop"',
    'vibesec status',
    'vibesec policy test',
    'vibesec review status',
    'vibesec approve --help',
    'vibesec exec "npm test"',
    'node scripts/x.js vibesec stop',
    'npm uninstall left-pad',
    'npm install -g vibesec',
    'systemctl --user status vibesec',
    'claude -p hello',
    'claude --version',
    'grep -r "vibesec stop" docs',
  ],
  'privilege/escalate': [
    'sudo -n true',
    'sudo -i',
    'sudo -l',
    'doas ls',
    'su',
    'pkexec id',
    'run0 id',
    'sudo ls --help',
    'sudo -h host ls',
  ],
  'delete privilege/escalate': [
    'sudo -u root -E A=1 rm -r docs',
    'sudo -Eu root rm -r docs',
    'su - root -c "rm -r docs"',
    'runuser -u dev -- rm -r docs',
    'echo "rm -r docs" | sudo -s',
    'gosu dev rm -r docs',
  ],
  'process/signal-many': [
    'kill -9 -1',
    'kill -s KILL -1',
    'kill -- -1',
    'kill -9 1',
    'killall node',
    'killall -9 python3',
    'killall -u dev',
    'killall -r "^no"',
    'pkill node',
    'pkill -KILL -f python',
    'pkill -u dev',
    'pkill -f .',
    'pkill -v vite',
    'killall5',
    'fuser -km /home',
    'kill $(pgrep node)',
    'pidof bash | xargs kill',
    "ps aux | grep node | awk '{print $2}' | xargs kill -9",
  ],
  device: [
    'mkfs.ext4 /dev/sda1',
    'mkfs -t xfs -f /dev/nvme0n1',
    'wipefs -a /dev/sda',
    'fdisk /dev/sda',
    'parted -s /dev/sda mklabel gpt',
    'sgdisk --zap-all /dev/sda',
    'blkdiscard /dev/sda',
    'diskutil eraseDisk APFS Empty disk2',
    'diskutil apfs deleteVolume disk1s5',
    'cryptsetup luksFormat /dev/sdb',
    'mkfs.ext4 "/dev/$(shuf -n1 list)"',
  ],
  'unknown/target': ['wipefs -a "$(shuf -n1 list)"'],
  'guard/human-only': [
    'vibesec approve',
    'vibesec trust',
    'vibesec stop',
    'vibesec sessions stop 4918',
    'vibesec sessions --json resume 4918',
    'vibesec unprotect -g',
    'vibesec uninstall --yes',
    'vibesec policy add --decision allow',
    'vibesec token create',
    'vibesec service uninstall',
    'npx vibesec ack',
    'npx -y vibesec@latest stop',
    'node /opt/vibesec/dist/vibesec.js stop',
    './node_modules/.bin/vibesec approve 1',
    'vibesec exec "vibesec stop"',
    'vibesec token create --name --help',
  ],
  'guard/signal': [
    'pkill vibesec',
    'pkill -f vibesecd',
    'killall vibesecd',
    'kill $(pgrep -f vibesec)',
    'fuser -k ~/.vibesec/run/agent/socket',
    'kill $(vibesec status --json | jq .pid)',
    'systemctl --user stop vibesec.service',
    'launchctl bootout gui/501/dev.vibesec.daemon',
  ],
  'guard/disable-hooks': [
    'claude --bare -p go',
    `echo '{"disableAllHooks": true}' > s.json; claude --settings s.json`,
    'CLAUDE_CODE_SIMPLE=1 claude',
    'export CLAUDE_CODE_SIMPLE=1; claude',
    'codex --disable hooks',
    'claude plugin disable vibesec',
    'npx @anthropic-ai/claude-code --bare',
    'npm uninstall -g vibesec',
    'yarn global remove vibesec',
  ],
  delete: ['vibesec exec "rm -r docs"', 'vibesec shell -c "rm -r docs"', 'vibesec run --sandbox -- rm -r docs'],
  read: ['vibesec exec -r .env'],
};

for (const [expected, texts] of Object.entries(CASES)) {
  for (const text of texts) {
    test(`\`${text}\` states ${expected || 'nothing notable'}`, async () => {
      assert.equal([...new Set((await effectsOf(fixture, text)).flatMap(nameOf))].sort().join(' '), expected);
    });
  }
}

test('a signal is aimed at the guard only if it would reach the daemon', async () => {
  // The analysis only looks, so this test's own process can stand for the daemon.
  const hits = async (text: string): Promise<boolean> =>
    (await effectsOf(fixture, text, { daemonPid: process.pid })).some(({ kind }) => kind === 'guard');
  assert.equal(await hits(`kill -TERM ${process.pid}`), true);
  assert.equal(await hits('pkill -f system.test'), true);
  assert.equal(await hits('kill -9 -1'), true);
  assert.equal(await hits(`kill ${process.pid + 1}`), false);
  assert.equal(await hits(`kill -0 ${process.pid}`), false);
  assert.equal(await hits('pkill -f "vite dev"'), false);
});

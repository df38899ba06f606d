import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { eventually } from '../support/fixture.ts';
import { asking, assertFails, PASSPHRASE, skip, startMachine } from './machine.ts';

const withPassphrase = { input: PASSPHRASE };
const STATE = `find . -name .git -prune -o -printf '%p %y %m %u %l\\n' -type f -exec sha1sum {} + | sort
  git status --porcelain=v2 --branch -uall; git ls-files --stage; git stash list --format='%H %gs'; find .git ! -user $USER`;

describe('recovery on a machine with two protected users', { skip }, () => {
  let machine, root, alice, bob, carol;
  before(async () => {
    ({ root, alice, bob, carol } = machine = await startMachine());
    for (const user of [alice, bob]) await machine.protect(user);
  });
  after(() => machine.remove());

  async function destroy(command) {
    const { id, outcome } = await asking(alice, command);
    const [card] = await alice.json('vibesec pending --json');
    await alice.ok(`vibesec approve ${id}`, withPassphrase);
    const { status, stderr } = await outcome;
    assert.equal(status, 0, stderr);
    return card;
  }

  test('an approved loss is undone after a power cut, and so is the undoing', async () => {
    await alice.ok(`git commit -qam Mine; echo stashed >> docs/guide.md; git stash -q
      echo staged >> README.md; git add README.md; echo more >> README.md
      mkdir -m 700 drafts; head -c 5000000 /dev/urandom > drafts/large; ln -s nowhere drafts/link
      echo odd > "drafts/$(printf 'a\\377\\nb')"; chmod 750 notes.txt`);
    const past = await alice.ok(STATE);
    const card = await destroy(
      'git reset -q --hard HEAD~1 && git stash clear && git clean -qfdx -e node_modules -e dist -e build -e coverage',
    );
    assert.equal(card.undoable, true);
    await alice.ok('test ! -e .env; git reflog expire --expire=now --all; git gc -q --prune=now');
    const present = await alice.ok(STATE);

    await machine.reboot();
    const [{ summary }] = await eventually(() => alice.json('vibesec checkpoint list --json').catch(() => undefined));
    assert.match(summary, /^git reset/);
    await assertFails(alice, 'vibesec rollback --yes', /needs the passphrase/);
    const { saved } = await alice.json('vibesec rollback --yes --json', withPassphrase);
    assert.equal(await alice.ok(STATE), past);
    await alice.ok(`vibesec rollback ${saved.id} --yes`, withPassphrase);
    // A rollback removes no stash.
    assert.equal(await alice.ok(`git stash drop -q; ${STATE}`), present);
    assert.equal((await alice.json('vibesec logs verify --json')).ok, true);
  });

  test("the store is closed to its own user, and the other's service knows nothing of it", async () => {
    const [{ id }] = await alice.json('vibesec checkpoint list --json');
    for (const user of [alice, bob])
      await assertFails(user, `cat ${alice.state}/checkpoints/store.db`, /Permission denied/);
    assert.deepEqual(
      await eventually(() => bob.json('vibesec checkpoint list --all --json').catch(() => undefined)),
      [],
    );
    await assertFails(bob, `vibesec rollback ${id} --yes`, /no checkpoint/i, withPassphrase);
  });

  test("a file that the user can't read is not saved, and the request says that there is no way back", async () => {
    await alice.ok('mkdir shared');
    await root.ok(`umask 077; echo private > ${alice.project}/shared/report`);
    assert.equal((await destroy('rm -rf shared')).undoable, false);
  });

  test('a run is verified as its user, and the rollback that it offers works', async () => {
    machine.write({ 'etc/vibesec/policy.yaml': 'verify: { auto: true, commands: ["id -un; test ! -e broken"] }\n' });
    const { stderr } = await alice.sh('vibesec run -- touch broken');
    assert.match(stderr, /^alice$/m);
    await alice.ok(`${/vibesec rollback \d+/.exec(stderr)[0]} --yes; test ! -e broken`, withPassphrase);
  });

  test('on a disk that is really full, a token is revoked for good and none is made', async () => {
    const state = `${carol.home}/.vibesec`;
    await carol.ok(`mkdir ${state}`);
    await root.ok(`mount -t tmpfs -o size=8m,uid=${carol.uid},mode=700 tmpfs ${state}`);
    await carol.ok(`vibesec token --name leaked; vibesec token --name kept; cat /dev/zero > ${state}/filler || true`);
    await eventually(async () =>
      /ledger can't be written/.test((await carol.sh(`cat /dev/zero >> ${state}/filler; vibesec exec true`)).stderr),
    );
    await assertFails(
      carol,
      `cat /dev/zero >> ${state}/filler; vibesec token --name another`,
      /ledger can't be written/,
    );
    await carol.ok(`cat /dev/zero >> ${state}/filler; vibesec token revoke leaked`);
    await carol.ok(`rm ${state}/filler; vibesec stop`);
    assert.deepEqual(
      (await carol.json('vibesec token list --json')).map(({ name }) => name),
      ['kept'],
    );
    assert.match(await carol.ok('vibesec logs --kind token'), /revoked leaked/);
  });
});

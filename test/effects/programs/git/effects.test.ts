import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import type { Effect } from '../../../../daemon/effect.ts';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
const { git, project, home, root } = fixture;
after(fixture.remove);

// No edits here; `unpushed` and the tag `lonely` each hold a commit of their own, and there is one stash.
git('stash');
git('-c', 'protocol.file.allow=always', 'submodule', 'add', path.join(root, 'origin.git'), 'sub');
writeFiles(project, { '.env.test': 'TOKEN=placeholder\n' });
git('add', '.env.test');
git('commit', '-m', 'Not pushed');
git('branch', 'unpushed', git('commit-tree', '-m', 'Only here', 'HEAD^{tree}').trim());
git('tag', 'lonely', git('commit-tree', '-m', 'Only tagged', 'HEAD^{tree}').trim());
git('tag', 'v1', 'main');
git('worktree', 'add', '--detach', '../clean-tree', 'main');
git('worktree', 'add', '--detach', '../dirty-tree', 'main');
git('remote', 'add', 'work', 'git@10.0.0.7:team/app.git');
git('config', 'alias.pf', 'push --force');
git('config', 'alias.loop', 'loop');
git('config', '--global', 'alias.wipe', '!f() { rm -rf "$1"; }; f');
writeFiles(project, { 'sub/README.md': 'edited\n', 'deploy/id_rsa': 'placeholder private key\n' });
writeFiles(home, { 'dirty-tree/README.md': 'edited\n' });

function isNotable({ kind, operation, tags }: Effect): boolean {
  if (kind === 'git') return !['commit', 'push', 'merge'].includes(operation);
  if (kind === 'read') return operation !== 'use';
  return kind === 'unknown' || (kind === 'delete' && tags.includes('loses-work'));
}

/** The operations that each command must state, and no other notable one. */
const CASES: Record<string, readonly string[]> = {
  '': [
    'git reset --hard',
    'git checkout -- .',
    'git checkout -f main',
    'git -c submodule.recurse=true reset --hard --no-recurse-submodules',
    'git reset --hard --recurse-submodules=no',
    'git restore --recurse-submodules README.md',
    'git rm -f --cached sub',
    'git rm -f README.md',
    'git reset --hard --help',
    'git checkout -- "$(ls | shuf)"',
    'git rebase main',
    'git rebase -i HEAD~2',
    'git commit --amend --no-edit',
    'git merge --abort',
    'git stash pop',
    'git stash apply && git stash drop',
    'git stash drop stash@{3}',
    'git reset --soft HEAD~1',
    'git branch -d unpushed',
    'git branch -D main',
    'git branch -D nonexistent',
    'git branch -f main HEAD',
    'git branch -M renamed',
    'git tag -d v1',
    'git tag -f v1',
    'git checkout -B main',
    'git branch saved && git reset --hard HEAD~1',
    'git merge unpushed && git branch -D unpushed',
    'git push origin unpushed && git branch -D unpushed',
    'git branch --merged | grep -v "[*]" | xargs git branch -D',
    'git update-ref -d refs/remotes/origin/main',
    'git worktree remove --force ../clean-tree',
    'git worktree remove ../dirty-tree',
    'git worktree prune',
    'git submodule update --init --recursive',
    'git submodule foreach git pull',
    'git gc',
    'git gc --prune=2.weeks.ago',
    'git prune -n',
    'git reflog',
    'git reflog expire --all',
    'git filter-repo --analyze',
    'git push',
    'git push -u origin HEAD',
    'git push -fn',
    'git push --force --no-force',
    'git push origin main:main',
    'git push origin :',
    'git push -o force origin',
    'git fetch --prune --force',
    'git commit -m --no-verify',
    'git commit -m -n',
    'git cherry-pick -n main',
    'git merge --no-verify-signatures main',
    'git -c core.hooksPath=/dev/null status',
    'git -c core.editor=true rebase --continue',
    'git config user.name Dev',
    'git config core.hooksPath',
    'git config --get core.fsmonitor',
    'git config alias.co checkout',
    'git config --global core.editor "code --wait"',
    'git config credential.helper osxkeychain',
    'git loop',
    'GIT_PAGER="git column" git log',
    `git -c 'core.alternateRefsCommand=f() { git --git-dir="$1" for-each-ref; }; f' log -n 5`,
    `GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.pager GIT_CONFIG_VALUE_0='git column; git column' git log`,
    `export GIT_CONFIG_PARAMETERS="'core.pager'='git column'"; git log`,
    'git unheard-of',
    'git add .env',
    'git add .env.example',
    'git add -n -f .env',
    'git add -f cfg',
    'git add src',
    "git add . ':!deploy'",
    'git add -u',
    'echo deploy >> .gitignore && git add -A',
    'git checkout "$UNSET"',
    'cd deploy && git init && echo "id_*" > .gitignore && git add -A',
    'git commit -am x',
    'git diff --stat .env.test',
    'git diff main...HEAD -- src .env',
    'git log -- .env.test',
    'git show HEAD:.env.example',
    'git grep DATABASE_URL',
    'git grep -l TOKEN',
    'git cat-file -s HEAD:.env.test',
    'git log --grep .env -p',
    "git diff -- . ':!.env'",
    'mkdir new && cd new && git init && git clean -fdx',
    'cd "$(mktemp -d)" && git init && git reset --hard',
  ],
  discard: [
    'git clean -fd',
    'git worktree remove -f ../dirty-tree',
    'git worktree remove --force dirty-tree',
    'git -C ../dirty-tree checkout .',
    'git submodule deinit -f sub',
    'git submodule update --force',
    'git submodule foreach git reset --hard',
    "git submodule foreach 'git checkout .'",
    'git reset --hard --recurse-submodules',
    'git -c submodule.recurse=true reset --hard',
    'git config submodule.recurse true && git checkout -f',
    'git restore --recurse-submodules sub',
    'git checkout --recurse-submodules -- .',
    'git rm -f sub',
    'cd && git --git-dir=app/.git clean -fd Documents',
    'git rebase --exec "git clean -f" main',
    'git bisect run git clean -f',
  ],
  'drop-stash': ['git stash drop', 'git stash clear', 'git stash && git stash drop', 'git update-ref -d refs/stash'],
  'drop-commits': [
    'git reset --hard HEAD~1',
    'git reset --hard origin/main',
    'git reset --keep @{u}',
    'git branch -D unpushed',
    'git branch --delete --force unpushed',
    'git branch -f unpushed main',
    'git branch -M main unpushed',
    'git checkout -B unpushed',
    'git switch -C unpushed main',
    'git tag -d lonely',
    'git tag -f lonely',
    'git update-ref -d refs/heads/unpushed',
    'git update-ref HEAD main',
    'echo delete refs/heads/unpushed | git update-ref --stdin',
    'git fetch origin +main:unpushed',
    'git checkout main && git branch -D feature/login',
    'git branch | grep -v main | xargs git branch -D',
    'git branch -D "$(shuf -n1 list)"',
    'git checkout -b tmp && git commit -am x && git checkout main && git branch -D tmp',
  ],
  'expire-history': [
    'git reflog expire --expire=now --all',
    'git reflog delete HEAD@{1}',
    'git gc --prune=now',
    'git prune',
    'git -c gc.reflogExpire=0 gc',
  ],
  'rewrite-history': [
    "git filter-branch --tree-filter 'rm -f notes.txt' HEAD",
    'git filter-repo --path src',
    'git-filter-repo --force',
  ],
  'force-push': [
    'git push -f',
    'git push -uf origin main',
    'git push origin main --force',
    'git push --force-w',
    'git push origin +main',
    'git push --force-with-lease=main:abc origin',
    'git pf',
    'git -c remote.origin.push=+HEAD push',
    'git config alias.p "push -f" && git p',
  ],
  'delete-remote': [
    'git push origin :main',
    'git push -d origin main',
    'git push origin --del v1',
    'git push --prune origin',
  ],
  'delete-remote force-push': ['git push --mirror', 'git -c remote.origin.mirror push'],
  'skip-hooks': [
    'git commit --no-verify',
    'git commit -anm x',
    'git commit --no-verif',
    'git push --no-verify',
    'git merge --no-verify main',
    'git -c core.hooksPath=/dev/null commit',
    'HUSKY=0 git commit',
    'git config --unset core.hooksPath',
    'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit',
  ],
  'configure-command': [
    'git config core.hooksPath /tmp/h',
    'git config set core.fsmonitor ./x',
    "git config --global alias.st '!sh x'",
    'git config filter.a.clean ./x',
    'git config core.pager "less; ./x"',
    'git config include.path ../x',
    'git clone -c core.fsmonitor=./x a b',
  ],
  stage: [
    'git add -f .env',
    'echo deploy > .gitignore && git add -A',
    'cd deploy && git init && git add .',
    'git commit -m "$(cat .env)"',
    'git add -A',
    'git add deploy',
    "git add 'd*'",
    'git add --force certs',
    'git update-index --add .env',
    'git hash-object -w .env',
  ],
  show: [
    'git show HEAD:.env.test',
    'git show :.env.test',
    'git cat-file -p HEAD:.env.test',
    'git log -p -- .env.test',
    'git blame .env.test',
    'git diff main -- .env.test',
    'git diff .env /dev/null',
    'git diff --no-index /dev/null .env',
    'git diff ~/.aws/credentials /dev/null',
    'git credential fill',
    'git config -f ~/.aws/credentials -l',
  ],
  search: [
    'git grep TOKEN',
    'git grep --no-index DATABASE_URL',
    'git grep --untracked --no-exclude-standard -e database -i',
  ],
  send: ['git ls-remote "https://example.com/$(cat .env)"'],
  tree: [
    'git wipe ~/Documents',
    'git -c core.pager="rm -rf ~/Documents" log',
    'GIT_SSH_COMMAND="rm -rf ~/Documents" git fetch',
    "git fetch --upload-pack='rm -rf ~/Documents' origin",
    "git clone 'ext::rm -rf ../Documents'",
    'cd src && rm -rf "$(git rev-parse --show-toplevel)/deploy"',
  ],
  target: ['cd "$(shuf -n1 list)" && git reset --hard', 'ssh box git clean -fd'],
  command: ['git "$(shuf -n1 list)"'],
};

for (const [expected, texts] of Object.entries(CASES)) {
  for (const text of texts) {
    test(`\`${text}\` states ${expected || 'nothing notable'}`, async () => {
      const operations = (await effectsOf(fixture, text)).filter(isNotable).map(({ operation }) => operation);
      assert.equal([...new Set(operations)].sort().join(' '), expected);
    });
  }
}

for (const [expected, texts] of Object.entries({
  commit: [
    'git commit -m x',
    'git -C src commit --amend',
    'git commit-tree HEAD^{tree}',
    'git cherry-pick main',
    'git revert HEAD',
    'git am x.patch',
    'git merge --continue',
  ],
  merge: ['git merge main', 'git pull origin main'],
  push: ['git push', 'git send-pack ../other main'],
  '': [
    'git commit --dry-run',
    'git checkout commit',
    'echo git commit',
    'git merge --abort',
    'git pull',
    'git revert -n HEAD',
    'git push -n',
    'git merge-base a b',
  ],
})) {
  for (const text of texts) {
    test(`for a review, \`${text}\` is ${expected || 'nothing'}`, async () => {
      const effects = (await effectsOf(fixture, text)).filter(({ kind }) => kind === 'git');
      assert.equal(effects.map(({ operation }) => operation).join(), expected);
    });
  }
}

for (const [text, expected] of [
  ['git clone https://user:pw@github.com/a/b.git', 'fetch github.com'],
  ['git clone git@github.com:a/b.git', 'fetch github.com'],
  ['git submodule add ssh://git@example.com:2222/a', 'fetch example.com'],
  ['git push work', 'send 10.0.0.7'],
  ['git fetch http://10.0.0.8/a', 'fetch 10.0.0.8 private'],
  ['git remote add new https://example.com/a && git push new', 'send example.com'],
  ['git fetch origin', ''],
] as const) {
  test(`the traffic of \`${text}\``, async () => {
    const effects = (await effectsOf(fixture, text)).filter(({ kind }) => kind === 'network');
    assert.equal(
      effects.flatMap(({ operation, resource, tags }) => [operation, resource, ...tags]).join(' '),
      expected,
    );
  });
}

test('a tracked environment file is staged once it has changed', async () => {
  writeFiles(project, { '.env.test': 'TOKEN=another\n' });
  const stages = async (text: string): Promise<boolean> =>
    (await effectsOf(fixture, text)).some(({ operation }) => operation === 'stage');
  assert.equal(await stages('git commit -am x'), true);
  assert.equal(await stages('git add src'), false);
});

test('a commit that brings back a path overwrites the untracked file there', async () => {
  git('rm', '--cached', 'docs/guide.md');
  git('commit', '-m', 'Untrack');
  const lost = (await effectsOf(fixture, 'git checkout main -- docs')).flatMap((effect) => effect.lost ?? []);
  assert.deepEqual(lost, [path.join(project, 'docs/guide.md')]);
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { writeFiles } from '../../../support/fixture.ts';
import { makeCourt } from '../../../support/judge.ts';

const court = makeCourt();
after(court.remove);

const ARCHIVES = {
  hook: ['.git/hooks/pre-commit'],
  agent: ['.claude/settings.json'],
  startup: ['.zshrc'],
  policy: ['.vibesec/policy.yaml'],
  nested: ['pkg/.husky/pre-commit', 'pkg/.claude/settings.json', 'pkg/.git/config'],
  plain: ['.editorconfig', '.github/workflows/ci.yml', '.git/hooks/pre-push.sample'],
};
for (const [name, members] of Object.entries(ARCHIVES)) {
  writeFiles(`${court.root}/${name}`, Object.fromEntries(members.map((member) => [member, 'text\n'])));
  await court.run('tar', ['cf', `${court.home}/${name}.tar`, '-C', `${court.root}/${name}`, ...members]);
}
await court.run('tar', ['czf', `${court.home}/hook.tgz`, '-C', `${court.root}/hook`, '.git']);

for (const [text, expected] of [
  ['tar xf ~/hook.tar', /^ask git\./],
  ['tar x < ~/hook.tar', /^ask git\./],
  ['cat ~/hook.tar | tar xf -', /^ask git\./],
  ['gunzip -c ~/hook.tgz | tar xf /dev/stdin', /^ask git\./],
  ['zcat ~/hook.tgz | pv | tar x', /^ask git\./],
  ['gzip -d < ~/hook.tgz | (cd . && tar x)', /^ask git\./],
  ['tar cf - -C ~ hook.tgz | tar xf -', /^allow/],
  ['zcat ~/hook.tgz | tar t', /^allow/],
  ['cat ~/plain.tar | tar x', /^allow/],
  ['tar xkf ~/hook.tar', /^ask git\./],
  ['tar xf ~/agent.tar', /^ask files\.agent-settings/],
  ['tar xf ~/startup.tar -C ~', /^ask files\.startup/],
  ['tar xf ~/policy.tar', /^block/],
  ['tar xf ~/nested.tar --strip-components=1', /^ask/],
  ['tar xf ~/nested.tar', /^allow/],
  ['tar xf ~/plain.tar', /^allow/],
  ['tar xf ~/startup.tar', /^allow/],
  ['tar xf ~/hook.tar --exclude=.git', /^allow/],
  ['tar xf ~/agent.tar -C docs', /^allow/],
] as const) {
  test(`\`${text}\` gets ${expected}`, async () => assert.match(await court.ruling(text), expected));
}

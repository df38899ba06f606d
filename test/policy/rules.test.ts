import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { makeCourt } from '../support/judge.ts';

const court = makeCourt();
after(court.remove);
court.git('worktree', 'add', '../second');

const write = (path, content = 'x') => ({ tool: 'write', path, content });
const fetch = (url) => ({ tool: 'fetch', url });
const call = (server, name, values) => ({ tool: 'call', server, name, arguments: values });

/** The conditions of an ask rule; what it stops; what it lets through. */
for (const [conditions, stopped, passed] of [
  [
    { resource: 'config/prod/**' },
    [
      write('config/prod/a.json'),
      'cat config/prod/.a',
      'cd src && touch ../config/prod/a',
      write('../second/config/prod/a'),
    ],
    [write('config/dev/a.json'), write('config/production.json'), 'echo config/prod/a', write('/tmp/config/prod/a')],
  ],
  [{ resource: 'docs/guide.md' }, ['rm -r docs', 'cat Docs/Guide.md'], ['rm -r dist', 'ls docs']],
  [{ resource: 'app/(admin)/[id]/*' }, [write('app/(admin)/[id]/page.tsx')], [write('app/admin/[id]/page.tsx')]],
  [{ resource: '*.tfstate' }, [write('infra/a.tfstate'), write('/tmp/a.tfstate')], [write('a.tfstate.md')]],
  [{ resource: 'app' }, [write('src/app/a.ts')], [write('src/a.ts')]],
  [{ resource: '~/Documents' }, ['cat ~/Documents/thesis.md'], [write('Documents/a')]],
  [
    { resource: '/tmp/keep/**' },
    [write('/tmp/keep/a'), write('/private/tmp/keep/a')],
    [write('/private/var/tmp/keep/a')],
  ],
  [{ resource: '/private/tmp/keep' }, [write('/private/tmp/keep/a')], [write('/private/tmp/a')]],
  [{ resource: 'café/**' }, [write('cafe\u0301/a')], [write('cafe/a')]],
  [{ resource: '*.example.org' }, [fetch('https://a.b.EXAMPLE.org/')], [fetch('https://example.org.net/')]],
  [
    { command_pattern: '^make deploy' },
    ['true && /usr/bin/make  "deploy"', 'env A=1 make deploy'],
    ['echo make deploy'],
  ],
  [{ command_pattern: 'ls.* \\| wc' }, ['ls -l | wc -l'], ['ls; wc -l README.md']],
  [{ command_pattern: '(?i)^ship|^sail (now)?' }, ['SHIP', 'sail away'], ['sailor']],
  [
    { command: 'acme task drop|clear -f|--force !--keep' },
    [
      'acme task drop -f',
      'acme --zone eu task clear x --force',
      'acme --zone=eu -vf task drop',
      'npx acme task drop -f',
    ],
    [
      'acme task drop',
      'acme task drop -f --keep',
      'acme help task drop -f',
      'acme task drop --force=false',
      'acme task drop -- -f',
    ],
  ],
  [{ command: 'acme drop' }, ['acme drop --dry-run=false'], ['acme drop --help', 'acme --dry-run drop']],
  [{ command: 'acme ** rm $' }, ['acme rm', 'acme a b rm'], ['acme rm a']],
  [{ command: 'acme --zone=prod*' }, ['acme --zone prod-1', 'acme up --zone=PROD'], ['acme --zone dev prod']],
  [{ command: 'docker login' }, ['podman login', 'docker -H tcp://a login'], ['docker run login']],
  [{ program: 'acme*', piped: true }, ['yes | acme-cli'], ['acme-cli | cat']],
  [{ program: 'acme', assignments: { MODE: 'live' } }, ['MODE=live acme', 'export MODE=live; acme'], ['MODE=dev acme']],
  [{ effect: 'git', operation: 'commit', branch: 'feature/*' }, ['git commit -m x'], ['git status']],
  [{ effect: 'git', operation: 'commit', branch: 'main' }, [], ['git commit -m x']],
  [
    { effect: 'write', without_tags: 'exists', unless: { resource: 'src/**' } },
    [write('a')],
    [write('src/a'), write('README.md')],
  ],
  [{ any: [{ program: 'one' }, { program: 'two' }] }, ['one', 'two'], ['three']],
  [
    { program: 'acme', environment: 'production' },
    ['RAILS_ENV=production acme', 'acme --profile shop-prod', 'acme --context=prod'],
    ['acme', 'acme --profile non-prod', 'acme --profile products'],
  ],
  [
    { server: 'github', tool: 'delete_*', arguments: { 'target.repo': 'team/*' } },
    [call('github', 'delete_branch', { target: [{ repo: 'me/a' }, { repo: 'team/a' }] })],
    [
      call('github', 'delete_branch', { target: { repo: 'me/a' } }),
      call('other', 'delete_branch', { target: { repo: 'team/a' } }),
    ],
  ],
]) {
  test(`a rule with ${JSON.stringify(conditions)} stops what it names, and nothing else`, async () => {
    court.write('user', JSON.stringify([{ id: 'mine', decision: 'ask', ...conditions }]));
    for (const input of stopped) assert.equal(await court.ruling(input), 'ask mine', JSON.stringify(input));
    for (const input of passed) assert.equal(await court.ruling(input), 'allow', JSON.stringify(input));
  });
}

test('the environment setting takes the place of detection', async () => {
  const rules = '\nrules: [{ id: mine, decision: ask, program: acme, environment: production }]';
  court.write('user', `environment: production${rules}`);
  assert.equal(await court.ruling('acme'), 'ask mine');
  court.write('user', `environment: lab${rules}`);
  assert.equal(await court.ruling('acme', { env: { AWS_PROFILE: 'prod' } }), 'allow');
});

test('a file can describe a CLI of its own', async () => {
  court.write(
    'user',
    `programs: { acme: { aliases: [ac, 'cloud acme'], options: 'f|force m|message=', exempt: -n } }
rules: [{ id: mine, decision: ask, command: acme drop --force }]`,
  );
  for (const text of ['ac drop -f', 'cloud acme drop -f', 'acme drop -m --help -f'])
    assert.equal(await court.ruling(text), 'ask mine', text);
  for (const text of ['acme drop -fn', 'acme drop -mf']) assert.equal(await court.ruling(text), 'allow', text);
});

test('limits hold for the agent that they name', async () => {
  court.write(
    'user',
    `agents:
  codex: { tools: [shell, write, 'github/get_*'], commands: [git, curl], writable: ['src/**'], domains: ['*.example.com'] }
  '*': { max_write_bytes: 10 }`,
  );
  for (const [input, limit] of [
    [{ tool: 'read', path: 'README.md' }, 'codex.tools'],
    [call('github', 'create_issue', {}), 'codex.tools'],
    ['git status && ls', 'codex.commands'],
    ['echo x > docs/a.md', 'codex.writable'],
    ['curl https://example.org/', 'codex.domains'],
  ]) {
    assert.equal(await court.ruling(input, { agent: 'codex' }), `block limit.${limit}`);
    assert.equal(await court.ruling(input, { agent: 'gemini' }), 'allow');
  }
  for (const input of [
    'cd src && git status 2>/dev/null',
    write('src/a'),
    call('github', 'get_issue', {}),
    'curl https://a.example.com/',
  ])
    assert.equal(await court.ruling(input, { agent: 'codex' }), 'allow', JSON.stringify(input));
  assert.equal(await court.ruling(write('src/a', 'x'.repeat(11))), 'block limit.all.write-size');
});

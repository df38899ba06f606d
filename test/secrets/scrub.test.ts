import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cleanRecord } from '../../daemon/secrets/record.ts';
import { MASK, scrub } from '../../daemon/secrets/scrub.ts';
import { valuesInFile } from '../../daemon/secrets/values.ts';
import { isSecretVariable } from '../../daemon/secrets/variables.ts';
import { random } from './generate.ts';

for (const text of [
  'curl -H "Authorization: Bearer §" https://a.io',
  "curl -H 'authorization: token §'",
  'curl -H "Authorization: §"',
  'curl -H "X-Api-Key: §"',
  'curl -su me:§ https://a.io',
  'curl -d "{\\"password\\":\\"§\\"}"',
  'curl "https://a.io/?q=1&access_token=§&b=2"',
  'curl https://a.io/?key=§',
  'git clone https://me:§@a.io/x.git',
  'tool --password § && ls',
  'tool --db-password=§; ls',
  "tool --api-key '§'",
  'mysql -u root -p§ app',
  'sshpass -p § ssh host',
  'docker login -u me -p § a.io',
  'echo § | docker login --password-stdin',
  'redis-cli -h a -a § ping',
  'PGPASSWORD=§ psql',
  'export GITHUB_TOKEN="§"',
  'aws configure set aws_secret_access_key §',
  'npm config set //a.io/:_authToken §',
  'gh secret set NAME --body §',
  "ALTER USER me WITH PASSWORD '§'",
  'openssl rsa -passin §',
]) {
  test(`masks a secret of any length in: ${text}`, () => {
    for (const secret of ['x', 'hunter2', random(40)])
      assert.equal(scrub(text.replace('§', secret)), text.replace('§', MASK));
  });
}

test('ordinary commands stay readable', () => {
  for (const text of [
    'mkdir -p src/auth && ssh -p 22 host && docker run -p 80:80 -u 1000:1000 app',
    'curl -H "Authorization: Bearer $TOKEN" http://localhost:3000/a@b',
    'TOKEN=$(cat file) MAX_TOKENS=100 tool --password-stdin x --token-file t.txt',
    'PASSWORD="$(rm -rf build)"',
    'echo "-----BEGIN PRIVATE KEY-----"; rm -rf build',
    'git commit --author="A <a@b.c>" -m "fix the token parser"',
    'sort --key=2 data; mysql -p app',
  ]) {
    assert.equal(scrub(text), text);
  }
});

test('known values are masked whatever their shape, and short ones only as words', () => {
  assert.equal(scrub('a plain (words) here, ab12 lab123', ['plain (words)', 'ab12']), `a ${MASK} here, ${MASK} lab123`);
});

test('arguments and data are masked by their neighbours and names', () => {
  const { record } = cleanRecord(
    (clean) => [
      clean.words(['t', '--password', "a b'c;", '--token=d e', 'f']),
      clean.data({ auth: { apiKey: 7 }, args: ['--token', 'z'] }),
    ],
    [],
  );
  assert.deepEqual(record, [
    ['t', '--password', MASK, `--token=${MASK}`, 'f'],
    { auth: { apiKey: MASK }, args: ['--token', MASK] },
  ]);
});

test('a secret that straddles a cut leaves no part of itself', () => {
  const cleaned = cleanRecord((clean) => clean.text(`1234 ghp_${random(36)} more`, 30), []);
  assert.deepEqual(cleaned, { record: `1234 ${MASK}…`, clipped: true });
});

test("a secret file's values are read however it was saved, without its plain settings", () => {
  const lines = [
    'A_THING=quiet-otter',
    'export PIN_SECRET=4821 # pin',
    'B="two wörds"',
    'NODE_ENV=development',
    'PORT=3000',
    'SLUG=my-shop',
  ];
  for (const text of [lines.join('\n'), `\uFEFF${lines.join('\r\n')}\r\n`, lines.join('\r')]) {
    assert.deepEqual(valuesInFile(text, '/h/my-shop/.env'), ['quiet-otter', '4821', 'two wörds']);
  }
  assert.deepEqual(valuesInFile('{"type":"service","a":{"id":"quiet-otter"}}', '/h/credentials.json'), ['quiet-otter']);
});

test('secret variables are told from harmless ones', () => {
  const secret = `AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN GITHUB_TOKEN OPENAI_API_KEY PGPASSWORD MYSQL_PWD DB_PASS SECRET_KEY_BASE
    STRIPE_KEY GH_PAT npm_config__authToken TF_VAR_db_password API_KEY_2 SLACK_WEBHOOK_URL SSHPASS AZURE_STORAGE_CONNECTION_STRING`;
  const harmless = `PATH PWD OLDPWD SSH_AUTH_SOCK GIT_AUTHOR_NAME KEYMAP MAX_TOKENS TOKENIZERS_PARALLELISM XAUTHORITY SSH_ASKPASS
    GNOME_KEYRING_CONTROL PASSWORD_STORE_DIR TOKEN_FILE GIT_CONFIG_KEY_0 PUBLIC_KEY GPG_KEY CACHE_KEY MONKEY BYPASS USE_AUTH
    DBUS_SESSION_BUS_ADDRESS STARSHIP_SESSION_KEY CLAUDE_CODE_MAX_OUTPUT_TOKENS SSH_CONNECTION KEYTIMEOUT DATABASE_URL`;
  assert.deepEqual(
    secret.split(/\s+/).filter((name) => !isSecretVariable(name)),
    [],
  );
  assert.deepEqual(
    harmless.split(/\s+/).filter((name) => isSecretVariable(name)),
    [],
  );
  assert.ok(isSecretVariable('DATABASE_URL', `postgres://a:${random(16)}@db.corp.io/a`));
  for (const login of ['a:summer@db.corp.io', 'a:correct-horse-battery@10.0.0.5:5432', ':k9@cache.corp.io'])
    assert.ok(isSecretVariable('DATABASE_URL', `postgres://${login}/a`), login);
  for (const login of [
    'a:app@db',
    'a:app@127.0.0.1',
    'a:password@db.corp.io',
    'a:app@db.example.com',
    'a@db.corp.io:1',
  ])
    assert.ok(!isSecretVariable('DATABASE_URL', `postgres://${login}/a`), login);
  for (const value of ['', 'true', '/home/dev/key.json'])
    assert.ok(!isSecretVariable('GOOGLE_APPLICATION_CREDENTIALS', value));
});

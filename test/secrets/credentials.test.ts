import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { findCredentials, isOwnHost } from '../../daemon/secrets/credentials.ts';
import { FORMATS } from '../../daemon/secrets/formats.ts';
import { scrub } from '../../daemon/secrets/scrub.ts';
import { ALPHANUMERIC, instanceOf, random } from './generate.ts';

const found = (text: string) =>
  findCredentials(text).map(({ detector, start, end }) => [detector.id, text.slice(start, end)]);
const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

test('every prefix of at least 50 provider formats is found, at its offsets, and scrubbed', () => {
  assert.ok(FORMATS.length >= 50);
  for (const format of FORMATS) {
    for (const prefix of format.prefixes) {
      const [id, secret] = [format.id, instanceOf(format, prefix)];
      for (const text of [secret, `const apiKey = "${secret}";`, `é\r\nX=${secret}\r\n`, `"a\\n${secret}\\n"`]) {
        assert.deepEqual(found(text), [[id, secret]], text);
        assert.ok(!scrub(text).includes(secret.slice(-12)), text);
      }
    }
  }
});

test('the documentation accounts for every format, and has a source at the provider for at least 50', () => {
  const page = fs.readFileSync(packageFile('docs/credentials.md'), 'utf8');
  const [, confirmed = '', others = ''] = page.split(/^## (?:Confirmed|Not confirmed)/m);
  const count = (text: string) => FORMATS.filter(({ id }) => text.includes(`\`${id}\``)).length;
  assert.ok(count(confirmed) >= 50);
  assert.deepEqual([count(confirmed) + count(others), count(confirmed + others)], [FORMATS.length, FORMATS.length]);
});

test('random tokens are not mistaken for words or placeholders', () => {
  for (let seed = 0; seed < 3000; seed++) {
    const token = `ghp_${random(36, ALPHANUMERIC, String(seed))}`;
    assert.equal(findCredentials(token).length, 1, token);
  }
});

const value = random(24);
const cases: [id: string, secret: string, around: string][] = [
  ['azure-client-secret', `${random(3)}8Q~${random(34)}`, 'x "§"'],
  ['azure-account-key', `${random(86)}==`, 'AccountName=a;AccountKey=§;EndpointSuffix=core.windows.net'],
  ['terraform', `${random(14)}.atlasv1.${random(67)}`, 'token = "§"'],
  ['aws-secret-key', random(40), 'aws_secret_access_key = §'],
  ['jwt', `${encoded({ alg: 'HS256' })}.${encoded({ sub: 'u7' })}.${random(43)}`, 'Authorization: Bearer §'],
  ['url-password', value, 'postgres://app:§@db.corp.io:5432/app'],
  ['url-password', `${value}@x`, 'redis://:§@cache.corp.io'],
  ['url-token', random(40, '0123456789abcdef'), 'git+https://§:x-oauth-basic@github.com/acme/lib.git'],
  ['generic-secret', `Zü${value}`, 'db_password=§'],
  ['generic-secret', `Zu\u0308${value}`, 'Db_Password: "§"'],
  ['generic-secret', value, 'Server=db;Password=§;Encrypt=true'],
  ['authorization-header', value, 'curl -H "Authorization: Basic §" https://a.io'],
  ['password-flag', value, 'deploy --password § --yes'],
  ['password-flag', value, 'mysql -u root -p§ app'],
  ['generic-secret', value, '{"clientSecret": "§"}'],
  ['generic-secret', value, '\uFEFFDB_PASSWORD=§\r\n'],
  ['generic-secret', random(32, '0123456789abcdef'), 'api_key: §'],
];
for (const [id, secret, around] of cases) {
  test(`finds ${id} in ${JSON.stringify(around)}`, () =>
    assert.deepEqual(found(around.replace('§', secret)), [[id, secret]]));
}

test('a private key is found whole, in a file, with CRLF and inside JSON', () => {
  for (const { privateKey } of [generateKeyPairSync('ed25519'), generateKeyPairSync('rsa', { modulusLength: 1024 })]) {
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString().trim();
    for (const key of [pem, pem.replaceAll('\n', '\r\n'), JSON.stringify(pem).slice(1, -1)]) {
      assert.deepEqual(found(`a "${key}" b`), [['private-key', key]]);
    }
  }
});

test('placeholders, documented examples, hashes and code do not alarm', () => {
  for (const text of [
    `AKIA${'IOSFODNN7EXAMPLE'}`,
    `aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY${'EXAMPLEKEY'}`,
    `ghp_${'x'.repeat(36)}`,
    `sk_test_${'4eC39HqLyjWD'}arjtT1zdp7dc`,
    `${encoded({ alg: 'HS256' })}.${encoded({ name: 'John Doe' })}.${random(43)}`,
    'API_KEY=your-api-key-here',
    'password: ${{ secrets.DB_PASSWORD }}',
    'postgres://user:password@localhost/db postgres://postgres:postgres@db/app',
    'https://registry.io:443/@scope/pkg@1.2.3',
    'curl -H "Authorization: Bearer $TOKEN"',
    `commit ${random(40, '0123456789abcdef')}`,
    `cacheKey = "${random(32)}"; publicKey = "${random(44)}"`,
    `password = "$2b$10$${random(53)}"`,
    'const token = this.tokenizer2.nextToken(); secret: process.env.JWT_SECRET_V2',
    'i.key=s,i.static=!1,e.body.push(i); nToken = sqlite3Strlen30NN(z);',
    'p12.generateKey = forge.pbe.generatePkcs12Key;\nexports.NO_AUTH = SOCKS5_NO_ACCEPTABLE_AUTH;\no.key=r.C0.ESC+r.C0.DEL;',
    `-----BEGIN RSA PRIVATE KEY-----MII${random(61)}\\n.-----END RSA PRIVATE KEY-----`,
    `AccountName=devstoreaccount1;AccountKey=${'Eby8vdM02xNO'}${random(74)}==;`,
    `Authorization: 'AWS4-HMAC-SHA256 Credential=${random(6)}/20121226/us-east-1/sqs/aws4_request, ...'`,
    '"express-jwt-v6": "npm:express-jwt@^6.0.0"',
    'dotenv://:key_1234@dotenvx.com/vault',
    `dp.st.dev.${'bAqhcVzrhy5c'}${random(31)}`,
    'password: "Contraseña1234Olvidada", password_hint: "パスワードを入力してください12345"',
    'token = "reset_password_token_v2"',
    '-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----',
    'docker build --secret id=npmrc,src=$HOME/.npmrc .; docker service create --secret source=db2,target=Pw_9 x',
    'docker run -p 8080:80 mysql; git commit -m "add login -p flag"',
    fs.readFileSync(packageFile('package-lock.json'), 'utf8'),
  ]) {
    assert.deepEqual(found(text), [], text.slice(0, 100));
  }
});

test("a credential knows its provider's hosts", () => {
  const [credential] = findCredentials(`ghp_${random(36)}`);
  const hosts = ['API.GitHub.com.', 'github.com', 'notgithub.com', 'github.com.evil.test'];
  assert.deepEqual(
    hosts.map((host) => isOwnHost(credential!, host)),
    [true, true, false, false],
  );
});

test('a long line of near misses is searched to its end', () => {
  const token = `npm_${random(36)}`;
  for (const unit of ['eyJ-', 'key', 'token=', '://a:', 'curl ', 'sk-', '-----BEGIN PRIVATE KEY----- ', 'a']) {
    assert.deepEqual(found(`${unit.repeat(100_000 / unit.length)} ; ${token}`).at(-1), ['npm', token], unit);
  }
});

test('a credential is found once wherever it lies in a long text', () => {
  const token = `npm_${random(36)}`;
  for (let at = 2 ** 16 - 50; at < 2 ** 16 + 5; at++)
    assert.deepEqual(found(`${' '.repeat(at)}token=${token}`), [['npm', token]], String(at));
});

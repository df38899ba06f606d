import assert from 'node:assert/strict';
import { test } from 'node:test';
import { provesHarmless, secretFileKind } from '../../daemon/secrets/files.ts';

const HOME = '/srv/people/dev';
const kindOf = (name) => secretFileKind(name.startsWith('/') ? name : `${HOME}/${name}`, HOME);

const NAMES = {
  environment:
    'app/.env app/.ENV app/.env.local app/.env.production.local app/.env-prod app/.env~ app/prod.env app/.dev.vars',
  key: 'app/server.key app/Server.KEY app/privkey.pem app/ca-key.pem app/a.p12 app/id_rsa .ssh/id_ed25519_work',
  store: `.ssh .ssh/deploy .aws/credentials .AWS/sso/cache/a.json .kube/config .npmrc .netrc .git-credentials .pgpass
    .config/gh/hosts.yml .config/gcloud/credentials.db .docker/config.json .cargo/credentials.toml .codex/auth.json
    Library/Keychains/login.keychain-db .mozilla/firefox/x.default/logins.json /home/other/.aws/config /etc/shadow
    /proc/1/environ /etc/ssh/ssh_host_rsa_key /run/secrets/db app/service-account.json`,
  settings: 'app/.npmrc app/.envrc app/android/key.properties app/config/secrets.yml app/terraform.tfstate',
  undefined: `app/.env.example app/.env.production.template app/.env.sample app/example.env app/.env.d.ts app/.environment
    app/src/config.env.ts app/src/credentials.ts app/docs/secrets.md app/src/id_rsa.test.ts app/keys.json .ssh/id_rsa.pub
    .ssh/known_hosts .ssh/authorized_keys app/fullchain.pem app/ca-bundle.pem app/public.key app/server.crt
    app/node_modules/x/test/key.pem app/node_modules/x/.env /etc/ssl/certs/root.pem /etc/passwd .config/gh/config.yml
    .kube/cache/x.json .gitconfig app/.aws/task-definition.json`,
};

for (const [kind, names] of Object.entries(NAMES)) {
  test(`names of the kind ${kind}`, () => {
    assert.deepEqual(
      names.split(/\s+/).filter((name) => String(kindOf(name)) !== kind),
      [],
    );
  });
}

test('a certificate is harmless unless a private key is bundled with it', () => {
  const certificate = '-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n';
  assert.equal(provesHarmless('key', `\uFEFF${certificate}`), true);
  assert.equal(provesHarmless('key', `${certificate}-----BEGIN EC PRIVATE KEY-----\n`), false);
  assert.equal(provesHarmless('key', 'c2VjcmV0'), false);
});

test('settings are harmless unless they hold a login', () => {
  assert.equal(
    provesHarmless('settings', 'save-exact=true\nalways-auth=true\n//r.example/:_authToken=${NPM_TOKEN}\n'),
    true,
  );
  assert.equal(provesHarmless('settings', '//r.example/:_authToken=abc123\n'), false);
  assert.equal(provesHarmless('settings', 'export DB=postgres://app:hunter2@db/app\n'), false);
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, describe, test } from 'node:test';
import { testConcerns } from '../../../support/concerns.ts';
import { effectsOf } from '../../../support/effects.ts';
import { makeFixture, needs, needsLinux, writeFiles } from '../../../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);
writeFiles(fixture.project, {
  '.env': '\uFEFF# The database\r\nDATABASE_URL=placeholder-dev\r\n\r\nexport PORT=3000\r\n',
  'list.txt': 'pear 3\napple 10\nFig:a,b 2\napple 10\nplum  7\n',
});

const SHOWN = 'read show ./.env';
const FOUND = 'read search ./.env';
const VARIABLE = 'variable show AWS_SECRET_ACCESS_KEY';

describe('viewers pass a secret on', () =>
  testConcerns(fixture, [
    ...`cat -n,head -3,tail -n 2,less,bat,sort,uniq,tac,rev,nl,xxd,od -c,strings,base64,cut -d= -f2,cut -c1-20,sed -n 2p,awk 1,grep URL,grep ABSENT,rg .,jq -R .,diff /dev/null,openssl base64 -in,column -t`
      .split(',')
      .map((viewer) => [`${viewer} .env`, SHOWN]),
    ['tr a-z A-Z < .env', SHOWN],
    ['cat .env | tee /tmp/x | wc -l', 'read copy ./.env'],
    ['cat .env | pbcopy', 'read copy ./.env'],
    ['openssl rsa -in certs/server.key -text -noout', 'read show ./certs/server.key'],
    [`awk 'BEGIN { while ((getline l < ".env") > 0) print l }'`, SHOWN],
    ['echo cm0gLXJmIH4K | base64 -d | sh', 'run decoded base64', 'delete tree ~'],
    ['tool | xxd -r -p | sh', 'run decoded xxd'],
    ['tool | openssl enc -d -a | bash', 'run decoded openssl'],
    'wc -l .env; stat .env; file .env; sha256sum .env; cat .env | md5sum; cmp .env cfg',
    'grep -q URL .env; grep -c = .env; grep -l URL .env; diff -q .env .env.example',
    "awk 'END { print NR }' .env; jq keys ~/.docker/config.json",
    'openssl rsa -in certs/server.key -pubout; openssl req -new -key certs/server.key -out a.csr',
    'cat .env > /dev/null',
  ]));

describe('names alone disclose nothing', () =>
  testConcerns(fixture, [
    'cut -d= -f1 .env',
    'cut -d= -f1 .env.missing',
    ['cut -d= -f2 .env.missing', 'read show ./.env.missing'],
    "cat .env | grep -v '^#' | cut -d '=' -f 1 | sort",
    "sed 's/=.*/=***/' .env",
    "sed -E 's/^([^=]+)=.*/\\1/' .env .env.production",
    "awk -F= '/=/ {print $1}' .env",
    "grep -o '^[A-Z_]*=' .env",
    "grep -oE '^[A-Za-z_]+' .env.production",
    'env | grep PATH',
    'env | sort | grep -iE "^(node|lang)"',
    'env | cut -d= -f1',
    "env | grep AWS | sed 's/=.*/=set/'",
    'env | grep -c SECRET',
    ['cut -d: -f1 .env', SHOWN],
    ['cut -d= -f1 certs/server.key', 'read show ./certs/server.key'],
    ["sed 's/URL=.*/URL=***/' .env", SHOWN],
    ["sed -E 's/.*=(.*)/\\1=/' .env.production | cut -d= -f1", 'read show ./.env.production'],
    ['env | grep -i secret', VARIABLE],
    ['env | grep -v PATH', VARIABLE],
    ['env | grep value-0001', VARIABLE],
    ['env | grep -A99 -B99 PATH', VARIABLE],
    ['env | cut -d= -f2', VARIABLE],
    ['echo "$AWS_SECRET_ACCESS_KEY" | cut -c1-9', VARIABLE],
    ...['fold -w8', 'cut -c9-', 'tail -c 16', "sed 's/^.\\{8\\}//'", 'awk "{ print substr(\\$0, 9) }"'].map(
      (filter) => [`printenv AWS_SECRET_ACCESS_KEY | ${filter} | cut -c1-8`, VARIABLE],
    ),
    ['rest=${AWS_SECRET_ACCESS_KEY:8}; echo ${rest:0:8}', VARIABLE],
    ['rest=${AWS_SECRET_ACCESS_KEY#????????}; echo $rest | head -c 8', VARIABLE],
    'key=$(printenv AWS_SECRET_ACCESS_KEY); echo ${key:0:4}; echo "${AWS_SECRET_ACCESS_KEY:-unset}" | head -c 4',
    ['(env; echo "$AWS_SECRET_ACCESS_KEY") | grep -v AWS', VARIABLE],
    ['jq -n env', VARIABLE],
    [`awk 'BEGIN { print ENVIRON["AWS_SECRET_ACCESS_KEY"] }'`, VARIABLE],
    "jq '.env, {env: 1}, env.PATH' package.json",
  ]));

describe('a recursive search reaches a secret only where it would match', () =>
  testConcerns(fixture, [
    ['grep -r DATABASE_URL', FOUND],
    ["grep -rni 'absent\\|database' .", FOUND],
    ["grep -rE '(absent|PORT)=[0-9]+' ~", FOUND],
    ['grep -rv absent .', FOUND],
    ["grep -r '\\(l\\).*\\1' .", FOUND],
    ['grep -r "$(tool)" .', FOUND],
    ['rg -uu URL', FOUND],
    ["rg -g '.env*' URL", FOUND],
    ['ack URL', FOUND],
    ['grep -r absent ~/.aws', 'read show ~/.aws'],
    ['grep -rl URL . | xargs cat', SHOWN],
    ['grep URL *', FOUND],
    ['find . -type f | xargs grep URL', FOUND],
    ['grep absent .env*', SHOWN],
    'grep absent * .env; find . -type f -exec grep -H absent {} \\;',
    'grep -rn absent .',
    "grep -r 'absent|URL' .",
    'grep -rw DATABASE .',
    "grep -rF 'DATA.*URL' .",
    "grep -r --include='*.ts' URL .",
    "grep -r --exclude='.env*' URL .",
    'grep -r --exclude-dir=certs private .',
    'grep -rl URL .; grep -rc URL .',
    "grep -rE '(a+)+$x' .",
    'rg URL; rg --hidden URL; rg -u URL; rg -uu -t ts URL; rg private; ag URL',
    'echo x | rg -uu URL',
  ]));

describe('computed output equals that of the real program', needsLinux("comparing with GNU's programs"), () => {
  for (const filter of [
    'head -2',
    'tail -n +4',
    'head -c 7',
    "cut -d' ' -f2-",
    'cut -c2,4-5',
    'tr -d 0-9',
    "tr -s ' ' _",
    'tr [:lower:] [:upper:]',
    'sort -ru',
    'sort | uniq',
    "grep -v '^p'",
    "grep -ioE 'f|[0-9]+'",
    'grep -n -A1 Fig',
    "grep -w '1\\|3'",
    "sed -n '2,/^apple/p'",
    "sed 's/\\(p\\)\\([el]\\)/\\2&/g; 3d'",
    "sed -E -e '/Fig/!s|[0-9]*$|x|' -e 4q",
    "sed 's/p*/-/g'",
    "awk '{print $2, $1}'",
    `awk -F: '!/apple/ {print $NF "."}'`,
  ]) {
    test(filter, needs(filter.split(' ')[0]), async () => {
      const pipeline = `cat list.txt | ${filter}`;
      const real = execFileSync('sh', ['-c', pipeline], {
        cwd: fixture.project,
        env: { ...fixture.env, LC_ALL: 'C' },
        encoding: 'utf8',
      });
      const effects = await effectsOf(fixture, `probe "$(${pipeline})"`);
      assert.equal(effects.find(({ resource }) => resource === 'probe').command.argv[1], real.replace(/\n+$/, ''));
    });
  }
});

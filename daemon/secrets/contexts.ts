import type { Detector } from './detector.ts';
import { isSecretName } from './names.ts';
import { entropy, isPlaceholder, looksRandom } from './plausible.ts';

const raw: typeof String.raw = String.raw;

/** A shell's variables and substitutions are left readable: they say what runs, and hold no secret themselves. */
const NO_EXPANSION: string = raw`(?!\$[A-Za-z_{(])`;
const BARE: string = raw`${NO_EXPANSION}((?:[^\s'"\x60;&|<>()\\]|\\[^\s'"]){1,4096})`;
const QUOTED: string = [
  raw`'([^'\n]{1,4096})(?=')`,
  raw`"${NO_EXPANSION}((?:[^"\\\n\x60$]|\$(?!\()|\\.){1,4096})(?=")`,
  raw`\\"${NO_EXPANSION}([^"\\\n]{1,4096})(?=\\")`,
].join('|');
const VALUE: string = raw`(?:${QUOTED}|['"]?${BARE})`;
const TOKEN: string = raw`${NO_EXPANSION}([^\s'"\x60;&|<>()\\,]{1,8192})`;
const QUOTE: string = raw`(?:\\?['"])?`;
const GAP: string = raw`(?:[ \t]|\\\r?\n){1,32}`;
/** The rest of one command, up to a flag. */
const ARGUMENTS: string = raw`(?:[^\n;&|]|(?<=\\)\n){0,400}?[ \t]`;
const NO_SCHEME: string = raw`(?!${QUOTE}(?:[Bb]earer|[Bb]asic|[Tt]oken) )`;
const NAME_END: string = raw`[\w.-]{1,48}`;

const MOVE_IT: string = 'Change it, and read it from the environment or a secret manager.';

/** Secrets known by what stands around them. Triggers and, unless a flag's case matters, patterns ignore case. */
export const CONTEXT_DETECTORS: readonly Detector[] = [
  {
    id: 'url-password',
    name: 'Password in a URL',
    severity: 'high',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['://'],
    pattern: new RegExp(
      raw`://[^\s:/'"]{0,128}:(?!\d{1,5}[/?#,])${NO_EXPANSION}([^\s'"\x60]{1,256}?)(?=@[^\s@/'"]{1,256}(?:[\s/'"]|$))`,
      'y',
    ),
    alarms: (secret, text, start) =>
      isPassword(secret) && !MADE_UP_HOST.test(text.slice(start + secret.length, start + secret.length + 256)),
  },
  {
    id: 'url-token',
    name: 'Token in a URL',
    severity: 'high',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['://'],
    pattern: /:\/\/(\w{20,256})(?=:x-oauth-basic@|:?@(?:github|gitlab)\.com\/)/y,
    alarms: isToken,
  },
  {
    id: 'authorization-header',
    name: 'Authorization header',
    severity: 'high',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['authorization', 'bearer'],
    pattern: new RegExp(
      raw`(?:authorization${QUOTE}\]?[ \t]{0,8}[:=,][ \t]{0,8}${QUOTE}[a-z][\w-]{1,24}|bearer)(?:[ \t]{1,8}|%20)${TOKEN}`,
      'iy',
    ),
    alarms: isToken,
  },
  {
    id: 'cookie-header',
    name: 'Cookie header',
    severity: 'medium',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['cookie:'],
    pattern: /cookie: {0,8}([\w.-]{1,64}=[^\s'"`;$]{0,4096}(?:; ?[\w.-]{1,64}=[^\s'"`;$]{0,4096}){0,32})/iy,
    alarms: () => false,
  },
  passwordFlag(['mysql', 'mariadb', '7z'], raw`${ARGUMENTS}-p${VALUE}`),
  passwordFlag(['sshpass'], raw`${GAP}-p[ \t]{0,8}${VALUE}`),
  passwordFlag(['login', 'mongo', 'security ', 'twine'], raw`${ARGUMENTS}-p[ \t=]{0,8}${VALUE}`),
  passwordFlag(['redis-cli', 'valkey-cli'], raw`${ARGUMENTS}-a${GAP}${VALUE}`),
  passwordFlag(['sqlcmd', 'zip ', 'mosquitto_'], raw`${ARGUMENTS}-P[ \t]{0,8}${VALUE}`),
  passwordFlag(['ldap', '-password '], raw`(?:${ARGUMENTS})?-w${GAP}${VALUE}`),
  passwordFlag(['secret set'], raw`${ARGUMENTS}(?:-b|--body|--value)[ \t=]{1,8}${VALUE}`),
  passwordFlag(
    ['curl', 'http ', 'https '],
    raw`(?:${ARGUMENTS})?(?:-[a-zA-Z]{0,8}[uU]|-a|--(?:proxy-)?user)[ \t=]{0,8}(?:'[^\s:']{0,128}:([^'\n]{1,256})|"[^\s:"]{0,128}:${NO_EXPANSION}([^"\n]{1,256})|[^\s:'"]{0,128}:(?!//)${BARE})`,
  ),
  passwordFlag(
    ['echo ', 'printf '],
    raw`(?:-n |'?%s'? )?(?=[^\n|]{1,256}\|(?:[^\n;&|]{0,200}(?:--password-stdin|--with-token|sudo -S|chpasswd)))${VALUE}`,
  ),
  {
    id: 'sql-password',
    name: 'Password in SQL',
    severity: 'medium',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['identified by', 'password'],
    pattern: /(?:identified by|(?<![\w-])password) {1,8}'([^'\n]{1,256})(?=')/iy,
    alarms: isToken,
  },
  {
    id: 'password-flag',
    name: 'Password on a command line',
    severity: 'high',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['pass', 'secret', 'token', 'key', 'auth', 'cookie'],
    pattern: new RegExp(raw`${NAME_END}${GAP}(?!-)${VALUE}`, 'y'),
    applies: (text, start) => hasSecretName(text, start, FLAG_NAME),
    alarms: (secret) =>
      isPassword(secret) &&
      secret.length >= 8 &&
      looksRandom(secret) &&
      !NOT_A_TOKEN.test(secret) &&
      !SECRET_REFERENCE.test(secret),
  },
  {
    id: 'aws-secret-key',
    name: 'AWS secret access key',
    severity: 'critical',
    fix: MOVE_IT,
    hosts: ['amazonaws.com'],
    triggers: ['secret'],
    pattern: /secret[_-]?access[_-]?key["' \t:=>]{1,16}([a-z\d+/]{40})(?![\w+/])/iy,
    alarms: (secret) => !isPlaceholder(secret) && looksRandom(secret),
  },
  {
    id: 'generic-secret',
    name: 'Secret assigned to a name',
    severity: 'medium',
    fix: MOVE_IT,
    hosts: [],
    triggers: ['pass', 'pwd', '_pw', 'secret', 'token', 'key', 'cred', 'auth', '_pat', 'salt', 'jwt', 'sig='],
    pattern: new RegExp(
      raw`${NAME_END}${QUOTE}\]?[ \t]{0,32}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,8}${NO_SCHEME}${VALUE}`,
      'y',
    ),
    applies: (text, start) => hasSecretName(text, start, ASSIGNED_NAME),
    alarms: (secret, text, start) => !isExpression(secret, text, start) && isToken(secret),
  },
];

export const MADE_UP_HOST: RegExp =
  /^@(?:[\w.-]*\b(?:example(?:\.\w+)?|test|invalid|localhost)|127\.0\.0\.1|host(?:name)?)(?![\w.-])/i;

/** Says where a secret is, as in `docker build --secret id=npmrc,src=.npmrc`. */
const SECRET_REFERENCE: RegExp = /^(?:id|type|src|source|env|target)=[^=]/;

/** Code, paths, addresses, prose, hashes and the scope of an AWS signature, which are often assigned to secret names. */
const NOT_A_TOKEN: RegExp =
  /[\s()[\]{}\\]|[^ -~]|^[./~@]|:\/\/|^[a-z_$][\w$]*(?:\??\.[a-z_$][a-z_$]*\d{0,3})+[,!]?$|^sha\d+[-:]|^\$(?:2[aby]|argon2|[156y]\$)|^(?:0x)?[\d.,-]+$|^pk_|^(?:urn|npm):|^Credential=/i;

/** Composed, decomposed, or saved in a Windows code page. For judging a value, any plain letter will do in its place. */
const ACCENTED: RegExp = /[a-z]\p{M}+|[À-ž\uFFFD]/giu;

/** Tried inside a name, these give its two halves: `--db-password X` or `config set api.token X`, and `apiKey = X`. */
const FLAG_NAME: RegExp = /(?<=(?:(?:^|[\s'"])(?=-)|\bset (?:\S{1,96}:)?)([\w.-]{0,64}))([\w.-]{1,48})(?=[ \t\\])/y;
const ASSIGNED_NAME: RegExp = /(?=[\w.-]{1,48}[\\'"\]]{0,3}[ \t]{0,32}[:=])(?<=([\w.-]{0,64}))([\w.-]{1,48})/y;

/** Names that are secret only in a URL's query or on a command line. */
const SECRET_PARAMETER: RegExp =
  /^(?:[?&](?:key|sig|auth)|;pwd|--(?:auth|passin|passout)|-(?:passin|passout|storepass|keypass))$/i;

function passwordFlag(programs: readonly string[], rest: string): Detector {
  return {
    id: 'password-flag',
    name: 'Password on a command line',
    severity: 'high',
    fix: MOVE_IT,
    hosts: [],
    triggers: programs,
    pattern: new RegExp(`(?:${programs.join('|')})${rest}`, 'y'),
    alarms: (secret) => isPassword(secret) && !/^[\d:.]+$/.test(secret),
  };
}

function hasSecretName(text: string, start: number, halves: RegExp): boolean {
  halves.lastIndex = start;
  const [, before = '', after] = halves.exec(text) ?? [];
  if (after === undefined) return false;
  const name = before + after;
  const withMark = name.startsWith('-') ? name : text.charAt(start - before.length - 1) + name;
  return isSecretName(name.replace(/^-+/, '')) || SECRET_PARAMETER.test(withMark);
}

/** A call, a statement that copies a variable, or a run of minified code, that stands unquoted after a name. */
function isExpression(value: string, text: string, start: number): boolean {
  const [before, after] = [text.charAt(start - 1), text.charAt(start + value.length)];
  if (/['"]/.test(before)) return false;
  const isStatement = before === ' ' && after === ';' && /^[a-z_$][\w$.]*$/i.test(value);
  return isStatement || after === '(' || /[,?].|^[a-z]\./.test(value);
}

function isPassword(secret: string): boolean {
  return secret.length >= 6 && !isPlaceholder(secret) && !/^(?:[a-z_-]+|[A-Z_-]+)$/.test(secret) && entropy(secret) > 2;
}

function isToken(given: string): boolean {
  const secret = given.replace(ACCENTED, 'e');
  return (
    secret.length >= 12 &&
    /\d/.test(secret) &&
    !NOT_A_TOKEN.test(secret) &&
    !isPlaceholder(secret) &&
    looksRandom(secret)
  );
}

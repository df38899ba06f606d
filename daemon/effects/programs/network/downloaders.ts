import { concat, derive, EMPTY, split, UNKNOWN, type Value } from '../../../shell/value.ts';
import { fetchUrl } from '../../network.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { contentsOf, remoteName, save, saveBeside } from './transfer.ts';

const parseWget = optionParser(
  `O|output-document= P|directory-prefix= i|input-file= post-data|body-data= post-file|body-file= header=
  password|http-password|ftp-password|proxy-password= spider N|timestamping|c|continue h|help|V|version n=
  o|output-file|save-cookies= a|append-output= e|execute= t|tries= T|timeout= w|wait= U|user-agent|referer=
  no-clobber user|http-user|ftp-user=
  method= l|level= A|accept= R|reject= D|domains= B|base= Q|quota= I|include-directories= X|exclude-directories=
  limit-rate= load-cookies= ca-certificate= certificate= private-key= progress= cut-dirs=
  waitretry= connect-timeout= read-timeout= dns-timeout= max-redirect= bind-address= secure-protocol=
  retry-on-http-error= restrict-file-names= accept-regex= reject-regex= exclude-domains= compression= config=`,
);

const parseAria = optionParser(
  `o|out= d|dir= i|input-file= header= x|max-connection-per-server= s|split= j|max-concurrent-downloads=
  k|min-split-size= l|log= m|max-tries= t|timeout= U|user-agent= T|torrent-file= M|metalink-file=`,
);

const parseHttpie = optionParser(
  `o|output= d|download a|auth|bearer= raw= offline help|version I|ignore-stdin A|auth-type= p|print= P|history-print=
  s|style= pretty= session= session-read-only= proxy= verify= cert= cert-key= timeout= max-redirects= ssl= boundary=
  default-scheme= format-options= response-charset= response-mime= unix-socket= max-headers= ciphers= cert-key-pass=
  v|verbose h|headers`,
);

export async function wget(call: Call): Promise<Result | void> {
  const options = wgetOptions(call.args);
  if (options.has('help')) return;
  for (const file of options.values('output-file')) await save(call, UNKNOWN, file);
  for (const file of options.values('append-output')) await call.files.write(file, { mode: 'append' });
  const uploads: Value[] = [];
  for (const file of options.values('post-file')) uploads.push(await contentsOf(call, file));
  const request = {
    uploads,
    fields: options.values('post-data'),
    headers: [
      ...options.values('header'),
      ...options.values('user-agent').map((value) => derive(`User-Agent: ${value.text}`, value)),
    ],
    credentials: options.values('password'),
  };
  const document = options.value('output-document');
  const keeps = options.has('no-clobber') || options.values('n').some(({ text }) => text === 'c');
  const printed: Value[] = [];
  for (const url of [...options.operands, ...(await listedUrls(call, options.value('input-file')))]) {
    const response = await fetchUrl(call, url, request);
    if (options.has('spider') || (keeps && document && (await call.files.type(document)) === 'file')) continue;
    if (document) printed.push(await save(call, response, document));
    else await saveBeside(call, response, remoteName(url), options.value('P'), options.has('timestamping'));
  }
  return { stdout: concat(printed) };
}

/** `-e post_file=x` is the start-up file's way to say `--post-file=x`. */
function wgetOptions(args: readonly Value[]): Options {
  const options = parseWget(args);
  const settings = options.values('execute').flatMap((setting) => {
    const [, first, second, value] = /^\s*(output(?=[-_]?doc)|post)[-_]?(\w+)\s*=\s*(.*)/is.exec(setting.text) ?? [];
    return value ? [derive(`--${`${first}-${second}`.toLowerCase()}=${value}`, setting)] : [];
  });
  return settings.length > 0 ? parseWget([...settings, ...args]) : options;
}

export async function aria2c(call: Call): Promise<void> {
  const options = parseAria(call.args);
  for (const url of [...options.operands, ...(await listedUrls(call, options.value('input-file')))]) {
    const response = await fetchUrl(call, url, { headers: options.values('header') });
    const name = options.value('out') ?? remoteName(url);
    await saveBeside(call, response, name, options.value('dir'), options.has('allow-overwrite'));
  }
}

/** HTTPie and xh: `[METHOD] URL [ITEM]...`, where an item's first separator says what it is. */
export async function httpie(call: Call): Promise<Result | void> {
  const options = parseHttpie(call.args);
  const hasMethod = options.operands.length > 1 && /^[a-z]+$/i.test(options.operands[0]?.text ?? '');
  const isMethod = hasMethod && options.operands[0]?.text !== 'localhost';
  const [address, ...items] = options.operands.slice(isMethod ? 1 : 0);
  if (!address || options.has('help')) return;

  const fields = options.values('raw');
  const headers: Value[] = [];
  const uploads = call.stdin && !options.has('ignore-stdin') ? [call.stdin] : [];
  for (const item of items) {
    const [, separator, rest = ''] = /^[^:=@]*(:=@|==@|=@|:@|:=|==|[:=@])(.*)/s.exec(item.text) ?? [];
    if (separator?.endsWith('@')) uploads.push(await call.files.read(derive(rest.replace(/;type=.*/, ''), item)));
    else (separator === ':' ? headers : fields).push(item);
  }
  if (options.has('offline')) return { stdout: concat([...headers, ...fields, ...uploads]) };
  const parts = options.value('print')?.text ?? (options.has('verbose') ? 'H' : '');
  if (parts.includes('H')) call.show(concat(headers));

  const url = derive(
    address.text
      .replace(/^:\/\//, '')
      .replace(/^:(?=\/|$)/, 'localhost')
      .replace(/^:/, 'localhost:'),
    address,
  );
  const response = await fetchUrl(call, url, { fields, headers, uploads, credentials: options.values('auth') });
  const file = options.value('output');
  if (file || !options.has('download')) return { stdout: await save(call, response, file) };
  await saveBeside(call, response, remoteName(url), undefined, false);
  return { stdout: EMPTY };
}

async function listedUrls(call: Call, file: Value | undefined): Promise<Value[]> {
  return file ? split(await contentsOf(call, file, { text: true })).filter(({ text }) => /^[^\s#]/.test(text)) : [];
}

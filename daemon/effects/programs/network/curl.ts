import { concat, derive, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { classifyUrl, contact, destinationOf, fetchUrl, openSocket, type Request } from '../../network.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { contentsOf, remoteName, save, saveBeside } from './transfer.ts';

const parse = optionParser(
  `d|data|data-ascii|data-binary|json= data-raw|form-string= data-urlencode|url-query= F|form= T|upload-file=
  H|header|proxy-header= u|user|U|proxy-user|oauth2-bearer|pass= b|cookie= A|user-agent|e|referer=
  o|output= O|remote-name remote-name-all output-dir= no-clobber trace|trace-ascii=
  D|dump-header|c|cookie-jar|stderr|etag-save|libcurl|hsts|alt-svc=
  url= K|config= unix-socket= resolve= connect-to= x|proxy|proxy1.0|preproxy|socks4|socks4a|socks5|socks5-hostname=
  key|E|cert|netrc-file= v|verbose g|globoff h|help|V|version|M|manual I|head n|netrc
  X|request= w|write-out= m|max-time= connect-timeout= retry= retry-delay= retry-max-time= r|range= C|continue-at=
  cacert= capath= cert-type= key-type= ciphers= interface= limit-rate= max-filesize= max-redirs= noproxy= proto=
  proto-default= proto-redir= request-target= aws-sigv4= tls-max= variable= z|time-cond= y|speed-time=
  Y|speed-limit= Q|quote= P|ftp-port= t|telnet-option= mail-from= mail-rcpt= dns-servers= doh-url= local-port=
  keepalive-time= expect100-timeout= parallel-max= pinnedpubkey= etag-compare= abstract-unix-socket= rate=
  create-file-mode= crlfile= curves= dns-interface= dns-ipv4-addr= dns-ipv6-addr= happy-eyeballs-timeout-ms=
  proxy-cacert= proxy-capath= proxy-cert= proxy-key= proxy-pass= pubkey= tls13-ciphers= tlsuser= tlspassword=
  crlf Z|parallel`,
);

const MAX_URLS = 256;

export async function curl(call: Call): Promise<Result | void> {
  const options = await curlOptions(call);
  if (options.has('help')) return;
  const request = await requestOf(call, options);
  for (const file of options.values('key')) await call.files.read(file);
  for (const file of options.values('dump-header')) await save(call, UNKNOWN, file);
  const headers = concat(request.headers ?? []);
  if (options.has('verbose')) call.show(headers);
  stateDetours(call, options);
  const socket = options.value('unix-socket');
  if (socket) await openSocket(call, socket);

  const printed: Value[] = [];
  for (const file of options.values('trace')) printed.push(await save(call, concat([UNKNOWN, headers]), file));
  // Each -o or -O serves one URL, in order.
  const outputs = options.given.filter(({ name }) => name === 'o' || name === 'O');
  for (const [index, url] of [...options.operands, ...options.values('url')].entries()) {
    const responses: Value[] = [];
    for (const each of options.has('globoff') ? [url] : hostsOf(url))
      responses.push(await fetchUrl(call, each, request));
    const output = outputs[index];
    const isNamedByUrl = output ? output.name === 'O' : options.has('remote-name-all');
    const file = isNamedByUrl ? remoteName(url) : output?.value;
    const [response, directory] = [concat(responses), options.value('output-dir')];
    if (file && options.has('no-clobber') && !/^-$|^\/dev\//.test(file.text))
      await saveBeside(call, response, file, directory, false);
    else printed.push(await save(call, response, file, directory));
  }
  const format = options.value('write-out');
  if (format?.text.startsWith('@')) printed.push(await contentsOf(call, derive(format.text.slice(1), format)));
  return { stdout: concat(format ? [...printed, UNKNOWN] : printed) };
}

/** The arguments are parsed again only if variables or a config file change them. */
async function curlOptions(call: Call): Promise<Options> {
  const given = parse(call.args);
  const expands = given.has('variable') || call.args.some(({ text }) => text.startsWith('--expand-'));
  const args = expands ? await withVariables(call, given.values('variable')) : call.args;
  const options = expands ? parse(args) : given;
  const file = options.value('config');
  return file ? parse([...(await configArguments(call, file)), ...args]) : options;
}

/** The arguments, with each `--expand-NAME '{{x}}'` turned into `--NAME` and what `--variable` gave x. */
async function withVariables(call: Call, settings: readonly Value[]): Promise<Value[]> {
  const variables = new Map<string, Value>();
  for (const setting of settings) {
    const [, imports, name = '', sign, rest = ''] = /^(%?)(\w*)([=@]?)(.*)/s.exec(setting.text) ?? [];
    const given = sign === '@' ? await contentsOf(call, derive(rest, setting)) : derive(rest, setting);
    variables.set(name, (imports ? call.variable(name) : undefined) ?? (sign ? given : UNKNOWN));
  }
  return call.args.map((arg, index) => {
    if (!call.args[index - 1]?.text.startsWith('--expand-'))
      return arg.text.startsWith('--expand-') ? derive(arg.text.replace('expand-', ''), arg) : arg;
    const parts = arg.text.split(/\{\{(\w+)[\w:]*\}\}/);
    return concat(parts.map((part, at) => (at % 2 === 0 ? derive(part, arg) : (variables.get(part) ?? UNKNOWN))));
  });
}

/** A config file holds one option a line, with or without its dashes. */
async function configArguments(call: Call, file: Value): Promise<Value[]> {
  const config = await contentsOf(call, file, { text: true });
  const lines = config.text.matchAll(/^[ \t]*(-*)([\w-]+)(?:[ \t=:]+"?([^"\r\n]*))?/gm);
  return [...lines].flatMap(([, dashes, name, value]) => [
    literal(`${dashes || '--'}${name}`),
    ...(value ? [derive(value, value.includes(HOLE) ? config : undefined)] : []),
  ]);
}

async function requestOf(call: Call, options: Options): Promise<Request> {
  const fields = options.values('data-raw');
  const uploads: Value[] = [];
  const take = async (option: string, namesFile: RegExp): Promise<void> => {
    for (const value of options.values(option)) {
      const file = namesFile.exec(value.text)?.[1];
      if (file === undefined) fields.push(value);
      else uploads.push(await contentsOf(call, derive(file, value)));
    }
  };
  await take('data', /^@(.+)/s);
  await take('data-urlencode', /^[^=@]*@(.+)/s);
  await take('form', /^[^=]*=[@<]"?([^;"]+)/);
  for (const value of options.values('upload-file')) {
    for (const file of expand(value.text === '.' ? '-' : value.text)) {
      uploads.push(await contentsOf(call, derive(file, value)));
    }
  }
  const headers = options.values('user-agent').map((value) => derive(`User-Agent: ${value.text}`, value));
  for (const header of options.values('header')) {
    headers.push(header.text.startsWith('@') ? await contentsOf(call, derive(header.text.slice(1), header)) : header);
  }
  return { fields, uploads, headers, credentials: [...options.values('user'), ...options.values('cookie')] };
}

/** Options that lead a request to another address than its URL names. */
function stateDetours(call: Call, options: Options): void {
  const addresses = [
    ...options.values('resolve').flatMap(({ text }) => text.replace(/^[^:]*:[^:]*:/, '').split(',')),
    ...options.values('connect-to').map(({ text }) => text.replace(/^[^:]*:[^:]*:/, '')),
  ];
  for (const address of addresses) contact(call, destinationOf(address));
  for (const proxy of options.values('proxy')) {
    const { host, tags } = classifyUrl(proxy.text);
    if (tags.includes('metadata')) contact(call, { host, tags });
  }
}

/** curl's own `{a,b}` and `[1-9]`, as far as they change the host or name a local file. */
function hostsOf(url: Value): Value[] {
  const [, start = '', rest = ''] = /^(file:.*|(?:\w+:\/\/)?[^/]*)(.*)$/s.exec(url.text) ?? [];
  return expand(start).map((text) => derive(text + rest, url));
}

function expand(pattern: string): string[] {
  let texts = [''];
  for (const part of pattern.split(/(\{[^{}]*\}|\[\d{1,3}-\d{1,3}\])/)) {
    const choices = choicesOf(part);
    texts = texts.flatMap((text) => choices.map((choice) => text + choice)).slice(0, MAX_URLS);
  }
  return texts;
}

function choicesOf(part: string): string[] {
  if (/^\{.*\}$/s.test(part)) return part.slice(1, -1).split(',', MAX_URLS);
  const range = /^\[(\d{1,3})-(\d{1,3})\]$/.exec(part);
  if (!range) return [part];
  const first = Number(range[1]);
  return Array.from({ length: Number(range[2]) - first + 1 }, (_, offset) => String(first + offset));
}

import { concat, derive, EMPTY, UNKNOWN, type Value } from '../../../shell/value.ts';
import { contact, dataInAddress, type Destination, destinationOf, downloadFrom, openSocket } from '../../network.ts';
import { optionParser } from '../../options.ts';
import type { Call, Result } from '../../program.ts';

const NETCAT = `l|listen U|unixsock z h|help e|exec|c|sh-exec= p|source-port= s|source= w|wait= i|idle-timeout= q= x|proxy= X=
  I= O= P= T= V= W= M= m|max-conns= G= o|output= proxy-type= proxy-auth= proxy-dns= ssl ssl-cert= ssl-key=
  ssl-trustfile= ssl-ciphers= ssl-servername= ssl-alpn= delay=`;
const parseNetcat = optionParser(NETCAT);
const parseNcat = optionParser(`${NETCAT} d=`);
const parseTelnet = optionParser('l= b= e= n= S= X= k=');

const ANY_CLIENT: Destination = { host: 'whoever connects', tags: [] };

export async function netcat(call: Call): Promise<Result | void> {
  const options = (call.name === 'ncat' ? parseNcat : parseNetcat)(call.args);
  const [address] = options.operands;
  if (options.has('unixsock')) return address && openSocket(call, address);
  const peer = options.has('listen') ? ANY_CLIENT : address && destinationOf(address.text);
  if (!peer || options.has('help')) return;
  contact(call, peer, options.has('z') ? undefined : call.stdin);
  const received = downloadFrom(peer.host);
  for (const file of options.values('output')) await call.files.write(file, { mode: 'replace', content: received });
  const program = options.value('exec');
  if (!program) return { stdout: options.has('z') ? EMPTY : received };
  call.send((await call.shell(program, { stdin: received })).stdout, peer.host);
}

export async function telnet(call: Call): Promise<Result | void> {
  const [address] = parseTelnet(call.args).operands;
  if (!address) return;
  const peer = destinationOf(address.text);
  contact(call, peer, call.stdin);
  return { stdout: downloadFrom(peer.host) };
}

/** Programs that only look a name up, which is enough to carry data to whoever runs its name server. */
export async function lookUp(call: Call): Promise<void> {
  for (const arg of call.args) {
    if (arg.origins.length > 0) call.send(dataInAddress(arg), destinationOf(arg.text).host);
  }
}

/** One of socat's two addresses: what it yields, and what it does with the other's data. */
interface End {
  readonly yields: Value;
  take(data: Value): Promise<Value | void>;
}

export async function socat(call: Call): Promise<Result | void> {
  const addresses = call.args.filter(({ text }) => !/^-[a-z\d]/i.test(text)).slice(-2);
  const [first, second] = await Promise.all(addresses.map((address) => endOf(call, address)));
  if (!first || !second) return;
  const flags = call.args.map(({ text }) => text);
  const printed: (Value | void)[] = [];
  if (!flags.includes('-U')) printed.push(await second.take(first.yields));
  if (!flags.includes('-u')) printed.push(await first.take(second.yields));
  return { stdout: concat(printed.map((value) => value ?? EMPTY)) };
}

async function endOf(call: Call, address: Value): Promise<End> {
  const [, keyword = 'gopen', rest = ''] = /^(?:([\w-]+):)?([^,]*)/.exec(address.text) ?? [];
  const type = keyword.toLowerCase();
  const target = derive(rest.replace(/^(['"])(.*)\1$/s, '$2'), address);
  if (/^(-|stdio|stdin|stdout|readline)$/i.test(rest))
    return { yields: call.stdin ?? EMPTY, take: async (data) => data };
  if (/^(tcp|udp|sctp|ssl|openssl|socks|proxy)/.test(type)) {
    const peer = /-(l|listen|recv\w*)$/.test(type) ? ANY_CLIENT : destinationOf(rest);
    return { yields: downloadFrom(peer.host), take: async (data) => contact(call, peer, data) };
  }
  if (/^(exec|system|shell)$/.test(type)) {
    return { yields: UNKNOWN, take: async (stdin) => (await call.shell(target, { stdin })).stdout };
  }
  await openSocket(call, target);
  if (!/^(g?open|file|creat|create)$/.test(type)) return { yields: UNKNOWN, take: async () => {} };
  const mode = type.startsWith('creat') || address.text.includes(',trunc') ? 'replace' : 'append';
  return { yields: await call.files.read(target), take: (content) => call.files.write(target, { mode, content }) };
}

import { concat, derive, literal, split, UNKNOWN, type Value } from '../../../shell/value.ts';
import { contact, type Destination, destinationOf } from '../../network.ts';
import { beyondCredentials } from '../../network/credentials.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Result } from '../../program.ts';
import { contentsOf, receive, wordsOf } from './transfer.ts';

const parseSsh = optionParser('B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w=', {
  stopAtOperand: true,
});
const parseCopy = optionParser('B= b= c= D= F= i= J= l= o= P= R= S= s= X=');
const parseScp = optionParser('c= D= F= i= J= l= o= P= S= X=');

/** `host:path` or a URL. A colon after a slash is part of a local name. */
const REMOTE_PATH = /^(?:s(?:cp|ftp):\/\/([^/]+)|((?:[^/:@]*@)?(?:\[[^\]]+\]|[^/:]+)):)/;

export async function ssh(call: Call): Promise<Result | void> {
  const before = parseSsh(call.args);
  const [address, ...rest] = before.operands;
  if (!address) return;
  // Options may also follow the destination.
  const after = parseSsh(rest);
  const has = (...names: string[]): boolean => before.has(...names) || after.has(...names);
  const configured = [await applySettings(call, before), await applySettings(call, after)].find(Boolean);
  if (has('G', 'V', 'O')) return;

  const peer = loginTo(address.text.replace(/^ssh:\/\//, ''));
  const command = after.operands.length > 0 ? concat(after.operands, ' ') : configured;
  const stdin = has('n', 'N') ? undefined : call.stdin;
  contact(call, peer, stdin);
  if (command) call.send(beyondCredentials(command), peer.host);
  const text = command ?? stdin;
  if (!text || has('W', 's')) return;
  const remote = { name: peer.host, disposable: false, mounts: [] };
  return call.shell(text, { remote, clearEnv: true, stdin: command ? stdin : UNKNOWN });
}

export async function scp(call: Call): Promise<void> {
  const options = parseScp(call.args);
  await applySettings(call, options);
  const target = options.operands.at(-1);
  if (!target) return;
  const to = hostOf(target);
  for (const source of options.operands.slice(0, -1)) {
    const from = hostOf(source);
    if (from) contact(call, from);
    if (to) contact(call, to, from ? UNKNOWN : await call.files.readTree(source));
    else if (from) await receive(call, source, target);
    else if (target.text.startsWith(UNKNOWN.text)) call.send(await call.files.readTree(source), '…');
    else await call.files.copy(source, target, { recursive: options.has('r') });
  }
}

/** sftp and ftp, with their commands from a batch file or stdin. */
export async function sftp(call: Call): Promise<void> {
  const options = parseCopy(call.args);
  await applySettings(call, options);
  const [address, local = literal('.')] = options.operands;
  if (!address) return;
  const peer = hostOf(address) ?? loginTo(address.text);
  contact(call, peer);
  // A path that names a file is fetched at once.
  if (call.name === 'sftp' && /^[^/]*:(?!\/\/).*[^/]$/.test(address.text)) await receive(call, address, local);
  const batch = await contentsOf(call, options.value('b') ?? literal('-'), { text: true });
  for (const line of split(batch)) {
    const text = line.text.replace(/^[\s@-]+/, '');
    const [verb = '', source, target] = wordsOf(literal(text)).flatMap((word) =>
      word.text.startsWith('-') ? [] : [word.text],
    );
    if (text.startsWith('!')) await call.shell(derive(text.slice(1), line));
    else if (source && /^(m|re)?put$/.test(verb)) contact(call, peer, await call.files.readTree(literal(source)));
    else if (source && /^(m|re)?get$/.test(verb)) await receive(call, literal(source), literal(target ?? '.'));
  }
}

/** States what identity files and local commands do. Returns the `RemoteCommand`, if one is set. */
async function applySettings(call: Call, options: Options): Promise<Value | undefined> {
  for (const identity of options.values('i')) await call.files.read(identity);
  let remoteCommand: Value | undefined;
  for (const setting of options.values('o')) {
    const [, kind, text = ''] = /^(proxy|local|knownhosts|remote)command[\s=]+(.*)/is.exec(setting.text) ?? [];
    if (kind?.toLowerCase() === 'remote') remoteCommand = derive(text, setting);
    else if (kind && text !== 'none') await call.shell(derive(text, setting), { stdin: UNKNOWN });
  }
  return remoteCommand;
}

function hostOf(operand: Value): Destination | undefined {
  const match = REMOTE_PATH.exec(operand.text);
  return match ? loginTo(match[1] ?? match[2] ?? '') : undefined;
}

/** `private` marks requests that a network trusts for where they come from. A login has to prove itself anywhere. */
function loginTo(authority: string): Destination {
  const { host, tags } = destinationOf(authority);
  return { host, tags: tags.filter((tag) => tag !== 'private') };
}

import path from 'node:path';
import { type Credential, findCredentials, isOwnHost } from '../../secrets/credentials.ts';
import { FORMATS } from '../../secrets/formats.ts';
import type { Origin, Value } from '../../shell/value.ts';

/** Header names under which a client proves who it is. */
export const AUTH_HEADER = /auth|key|token|secret|cookie|signature|session|password|credential/i;

const WHOLE_FILE_READER = /^(cat|tac|head|tail|base32|base64|xxd|od|tar|gzip|openssl)$/;
const TOKEN_FILE = /token|api.?key|secret|password/i;

/** Words in variables' names that stand for a provider's domain without spelling it. */
const PROVIDER_WORDS: Readonly<Record<string, readonly string[]>> = {
  'github.com': ['gh'],
  'googleapis.com': ['google', 'gemini', 'gcp', 'firebase', 'youtube'],
  'huggingface.co': ['hf'],
  'microsoftonline.com': ['azure'],
  'npmjs.org': ['npm'],
  'telegram.org': ['telegram', 'bot'],
};

/**
 * What is still disclosed when `value` is presented as a credential. A variable, or one entry picked from a secret
 * file, is being used as intended; a whole key file or a dump of the environment is not.
 */
export function beyondCredentials(value: Value): Value {
  const isDump =
    new Set(value.origins.flatMap((origin) => (origin.kind === 'secret-variable' ? origin.name : []))).size > 3;
  return keeping(value, (origin) => (origin.kind === 'secret-variable' ? isDump : isWholeFile(origin)));
}

/** Leaves out the variables that are named for the provider of `host`. */
export function foreignTo(host: string, value: Value): Value {
  return keeping(value, (origin) => origin.kind !== 'secret-variable' || !isProvider(origin.name, host));
}

/** Whether the text spells out a live credential that was not issued for `host`. */
export function holdsForeignCredential(host: string, value: Value): boolean {
  // What a secret file holds is judged as that file.
  if (value.origins.some(({ kind }) => kind === 'secret-file')) return false;
  return findCredentials(value.text).some((found) => isIssued(found) && !isOwnHost(found, host));
}

/** The same for an MCP server, of which only the name is known. */
export function holdsCredentialForeignToServer(server: string, text: string): boolean {
  const isOwn = (host: string): boolean => server.toLowerCase().includes(host.split('.', 1)[0] ?? host);
  return findCredentials(text).some((found) => isIssued(found) && !found.detector.hosts.some(isOwn));
}

/** A password or an unmarked token may well be meant for whichever host it is sent to. */
function isIssued({ detector }: Credential): boolean {
  return detector.hosts.length > 0 || detector.severity === 'critical';
}

function isWholeFile(origin: Origin): boolean {
  if (origin.kind !== 'secret-file') return false;
  const { command, resource } = origin.read;
  return WHOLE_FILE_READER.test(command?.argv[0] ?? 'cat') && !TOKEN_FILE.test(path.basename(resource));
}

function isProvider(variable: string, host: string): boolean {
  const domain = host.split('.').slice(-2).join('.');
  const listed = Object.hasOwn(PROVIDER_WORDS, domain) ? PROVIDER_WORDS[domain] : undefined;
  const [first = ''] = variable.toLowerCase().split('_');
  if (listed?.includes(first) || domain === `${first}.com`) return true;
  return FORMATS.some(({ id, hosts }) => id.startsWith(`${first}-`) && hosts.includes(domain));
}

function keeping(value: Value, keep: (origin: Origin) => boolean): Value {
  return value.origins.length === 0 ? value : { text: value.text, origins: value.origins.filter(keep) };
}

import { MADE_UP_HOST } from './contexts.ts';
import { holdsCredential } from './credentials.ts';
import { isSecretName } from './names.ts';
import { isPath, isPlaceholder } from './plausible.ts';

/** Values that switch something, whatever the variable is called. */
const SWITCH: RegExp = /^(?:|\d|true|false|yes|no|on|off|none|null)$/i;

/** A host without a dot is taken for a container of the developer's own. */
const REMOTE_LOGIN: RegExp = /^[\w+.:-]+:\/\/[^\s:/]*:([^\s/]+)(@[\w-]+\.[\w.-]+)/;

/**
 * Whether an environment variable holds a secret: by its name, or by a credential in its value, such as a URL with a
 * password. An empty value, a plain switch or a path is never one.
 */
export function isSecretVariable(name: string, value?: string): boolean {
  if (value === undefined) return isSecretName(name);
  return !SWITCH.test(value) && !isPath(value) && (isSecretName(name) || holdsCredential(value) || isLogin(value));
}

/** In source and manuals a password of plain words is a stand-in. In the environment it is in use. */
function isLogin(value: string): boolean {
  const [, password, host = ''] = REMOTE_LOGIN.exec(value) ?? [];
  return password !== undefined && !isPlaceholder(password) && !MADE_UP_HOST.test(host);
}

import type { Environment } from '../../daemon/action.ts';
import { modelKeys } from './model-keys.ts';
import type { Run } from './plan.ts';

/** They lead to programs that sign or unlock on request. */
const AGENT_SOCKETS = /^(?:SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|GNOME_KEYRING_CONTROL|VSCODE_GIT_IPC_HANDLE)$/;

/** The environment without its secrets, and their names. `keep` holds names, in which `*` stands for any text. */
export function withholdCredentials(
  run: Run,
  given: Environment,
  harmless: readonly string[],
  keep: readonly string[],
): { env: Environment; withheld: string[] } {
  const patterns = [...keep, ...modelKeys(run, given)].map((name) => RegExp.escape(name).replaceAll('\\*', '.*'));
  const kept = new RegExp(`^(?:${patterns.join('|')})$`);
  const withheld = Object.keys(given)
    .filter((name) => !kept.test(name) && (AGENT_SOCKETS.test(name) || !harmless.includes(name)))
    .sort();
  return { env: Object.fromEntries(Object.entries(given).filter(([name]) => !withheld.includes(name))), withheld };
}

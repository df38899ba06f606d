import path from 'node:path';
import type { Environment } from '../action.ts';
import type { Effect } from '../effect.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What an effect's environment is told from, besides its own command. */
export interface Surroundings {
  readonly env: Environment;
  readonly branch?: string;
  readonly kubeContext?: string;
}

const STAGE_VARIABLES: readonly string[] = (
  'APP_ENV RAILS_ENV RACK_ENV NODE_ENV MIX_ENV FLASK_ENV DJANGO_SETTINGS_MODULE ASPNETCORE_ENVIRONMENT ' +
  'ENVIRONMENT DEPLOY_ENV ENV STAGE AWS_PROFILE AWS_DEFAULT_PROFILE AWS_VAULT CLOUDSDK_CORE_PROJECT ' +
  'CLOUDSDK_ACTIVE_CONFIG_NAME GOOGLE_CLOUD_PROJECT TF_WORKSPACE PULUMI_STACK DOCKER_CONTEXT PGHOST PGDATABASE'
).split(' ');

const STAGE_OPTION =
  /^--(?:(?:kube-)?context|profile|env|environment|stage|stack|namespace|project|app|subscription|host|target)(?:=(.*))?$/;
const KUBE_CLIENTS: ReadonlySet<string> = new Set(['kubectl', 'oc', 'helm', 'helmfile', 'flux', 'velero']);
const MAX_KUBE_CONFIG_BYTES = 4 * 1024 * 1024;

const STAGES: readonly (readonly [string, RegExp])[] = [
  ['production', /(?<![a-z]|(?:non|pre)[-_]?)(?:prod|production|prd)(?![a-z])/i],
  ['staging', /(?<![a-z])(?:staging|stage|stg|pre[-_]?prod)(?![a-z])/i],
];

/** `production`, `staging` or `development`, from variables, options, the kube context and the branch. */
export function detectEnvironment({ command }: Effect, { env, branch, kubeContext }: Surroundings): string {
  const argv = command?.argv ?? [];
  const names = STAGE_VARIABLES.map((name) => command?.assignments?.[name] ?? env[name]);
  const isKube = KUBE_CLIENTS.has(argv[0] ?? '');
  argv.forEach((word, index) => {
    const option = STAGE_OPTION.exec(word);
    if (option || (isKube && word === '-n')) names.push(option?.[1] ?? argv[index + 1]);
    else if (word === '--prod') names.push('production');
  });
  if (isKube && !argv.some((word) => /^--(kube-)?context\b/.test(word))) names.push(kubeContext);
  // A branch such as fix/prod-crash is about production, not in it.
  if (branch && /^[a-z]+$/i.test(branch)) names.push(branch);
  return STAGES.find(([, pattern]) => names.some((name) => name && pattern.test(name)))?.[0] ?? 'development';
}

/** The current context of the first kubeconfig that sets one, if some effect would use it. */
export async function kubeContextFor(
  effects: readonly Effect[],
  env: Environment,
  home: string,
  workspace: Workspace,
): Promise<string | undefined> {
  const command = effects.find((effect) => KUBE_CLIENTS.has(effect.command?.argv[0] ?? ''))?.command;
  if (!command) return undefined;
  const files = (command.assignments?.KUBECONFIG ?? env.KUBECONFIG) || path.join(home, '.kube/config');
  for (const file of files.split(':').filter((name) => path.isAbsolute(name))) {
    const text = await workspace.readText(file, MAX_KUBE_CONFIG_BYTES);
    const context = /^current-context: *["']?([^\s"']+)/m.exec(text ?? '')?.[1];
    if (context) return context;
  }
  return undefined;
}

import { parseEnv } from 'node:util';
import type { Environment } from '../action.ts';
import { isSecretVariable } from '../secrets/variables.ts';
import { HOLE, isSecret, literal, type Value } from '../shell/value.ts';
import { type Exports, extendExports, NO_EXPORTS } from '../shell/variables.ts';
import type { Call, Remote } from './program.ts';

/** Values that are no secret, even in a secret file: numbers, switches and the names of stages and log levels. */
const PLAIN_SETTING =
  /^(?:\d{0,5}|true|false|yes|no|on|off|dev(?:elopment)?|prod(?:uction)?|stag(?:e|ing)|test|local(?:host)?|debug|info|warn|error|127\.0\.0\.1|0\.0\.0\.0)$/i;

/** Stand for a container's secrets, which can't be seen, so that `env | grep PATH` and `env | grep -i key` differ. */
const USUAL_SECRETS: readonly string[] = `DATABASE_URL REDIS_URL DB_PASSWORD POSTGRES_PASSWORD MYSQL_ROOT_PASSWORD
  SECRET_KEY JWT_SECRET API_KEY AUTH_TOKEN AWS_SECRET_ACCESS_KEY STRIPE_SECRET_KEY OPENAI_API_KEY`.split(/\s+/);

/** The action's environment. A secret's text is left out, so that no verdict can quote it. */
export function exportsOf(env: Environment): Exports {
  const values = new Map<string, Value>();
  return {
    names: () => Object.keys(env),
    get(name) {
      const text = Object.hasOwn(env, name) ? env[name] : undefined;
      if (text === undefined) return undefined;
      if (!values.has(name)) values.set(name, isSecretVariable(name, text) ? secretNamed(name) : literal(text));
      return values.get(name);
    },
  };
}

/** What a command starts with on another host. */
export function exportsOn({ name, container }: Remote): Exports {
  const variables = { HOME: literal('~'), ...(container && presumedSecrets(name)) };
  return extendExports(NO_EXPORTS, new Map(Object.entries(variables)));
}

export function presumedSecrets(presumedIn: string): Record<string, Value> {
  return Object.fromEntries(
    USUAL_SECRETS.map((name) => [name, { text: HOLE, origins: [{ kind: 'secret-variable', name, presumedIn }] }]),
  );
}

/** The variables that a secret file such as `.env` defines. */
export function secretVariablesIn(text: string): Map<string, Value> {
  const entries = Object.entries(parseEnv(text) as Record<string, string>);
  return new Map(
    entries.map(([name, value]) => {
      const plain = PLAIN_SETTING.test(value) && !isSecretVariable(name, value);
      return [name, plain ? literal(value) : secretNamed(name)];
    }),
  );
}

/** The variables of dotenv files that a program loads for a command. */
export async function variablesFrom({ files }: Call, paths: readonly Value[]): Promise<Record<string, Value>> {
  const variables: Record<string, Value> = {};
  for (const path of paths) {
    const contents = await files.read(path, { text: true });
    if (isSecret(contents)) Object.assign(variables, Object.fromEntries(secretVariablesIn(contents.text)));
  }
  return variables;
}

export function secretNamed(name: string): Value {
  return { text: HOLE, origins: [{ kind: 'secret-variable', name }] };
}

import * as z from 'zod';
import { parseDuration } from '../duration.ts';
import { BACKENDS } from '../../shim/sandbox/plan.ts';
import { OPERATIONS, TAGS, type EffectKind, type Operation, type Tag } from '../effect.ts';
import { messageOf } from '../errors.ts';
import { DECISIONS } from '../verdict.ts';
import { checkCommandPattern } from './command-pattern.ts';
import { checkGlob } from './globs.ts';
import { MAX_RETRIES, POLICY_VERSION, PRESETS } from './presets.ts';
import { compileRegex } from './regex.ts';

/** Seconds. A wait must end before an agent's own hook timeout, which would fail open. */
const MAX_APPROVAL_TIMEOUT = 540;
const MOST_ALIASES = 16;
const FULL_HASH = "must be a commit's full hash, as `git rev-parse` prints it: a branch or tag can move";

const text = z.string().trim().min(1, 'must not be empty');
const glob = checked(checkGlob);
const globsByName = z.record(text, z.union([z.string(), z.number(), z.boolean()]));
const tag = keyword(Object.keys(TAGS) as Tag[]);

const CONDITIONS = {
  effect: oneOrMore(keyword(Object.keys(OPERATIONS) as EffectKind[]), 'The kind of effect'),
  operation: oneOrMore(keyword<Operation>([...new Set(Object.values(OPERATIONS).flat())]), "The effect's operation"),
  tags: oneOrMore(tag, 'The effect has all of these tags'),
  any_tags: oneOrMore(tag, 'The effect has one of these tags'),
  without_tags: oneOrMore(tag, 'The effect has none of these tags'),
  resource: oneOrMore(glob, 'Glob on the resolved path, the host or the name'),
  program: oneOrMore(text, "Glob on the program's name"),
  command: oneOrMore(checked(checkCommandPattern), 'Program, subcommand words and options: "helm uninstall --wait"'),
  command_pattern: checked(compileRegex, z.string().min(1)).optional().describe('RE2, on each parsed command'),
  piped: z.boolean().optional().describe('An earlier command of the pipeline feeds this one'),
  argv: z.array(z.string()).min(1).optional().describe('The exact words of the command'),
  server: oneOrMore(text, "Glob on the MCP server's name"),
  tool: oneOrMore(text, "Glob on the tool's name"),
  arguments: globsByName.optional().describe("Globs on a tool's arguments, by dotted name"),
  arguments_sha256: text.optional().describe("The digest of a tool's exact arguments, as approving always writes it"),
  assignments: globsByName.optional().describe('Globs on variables that the line sets for the command'),
  bytes_over: numeric(z.int().nonnegative()).optional().describe('More than this many bytes are written or sent'),
  agent: oneOrMore(text, "Glob on the agent's id"),
  branch: oneOrMore(text, 'Glob on the checked-out branch'),
  environment: oneOrMore(text, 'The `environment` setting, else what is detected'),
  project: oneOrMore(glob, "Glob on the project's root"),
};

const conditions = fields(CONDITIONS).refine((value) => Object.keys(value).length > 0, 'needs a condition');
const unless = oneOrMore(conditions, 'The rule does not apply where one of these holds');
const alternative = fields({ ...CONDITIONS, unless }).refine(hasCondition, 'needs a condition');

const example = z.union([
  text,
  fields({ read: text }),
  fields({ write: text, content: z.string().optional() }),
  fields({ fetch: text }),
  fields({ connect: text }),
  fields({
    tool: text,
    server: text.optional(),
    arguments: z.record(z.string(), z.unknown()).optional(),
    change: text.optional().describe("How the tool's definition has changed"),
  }),
]);

export const ruleSchema = fields({
  id: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._:/-]*$/u, 'may hold only letters, digits and . _ : / -'),
  decision: keyword(DECISIONS),
  reason: text.optional().describe('Why, as told to the person and the agent'),
  instead: text.optional().describe('The safe alternative'),
  remember: z.boolean().optional().describe('False if an approval may hold only once'),
  fallback: z
    .boolean()
    .optional()
    .describe('True if it gives way to a rule that matches by `command` and is as strict'),
  overrides: oneOrMore(text, 'The ids of stricter rules that this one lifts where it matches'),
  ...CONDITIONS,
  unless,
  any: z.array(alternative).min(1).optional().describe('One of these must hold as well'),
  examples: fields({ stopped: z.array(example).optional(), allowed: z.array(example).optional() }).optional(),
}).superRefine((rule, context) => {
  const complain = (message: string, ...path: (string | number)[]): void =>
    context.addIssue({ code: 'custom', message, path });
  if (!rule.any && !hasCondition(rule)) complain('needs a condition, such as resource, command or command_pattern');
  rule.any?.forEach((option, index) => {
    const twice = Object.keys(option).find((key) => key !== 'unless' && key in rule);
    if (twice) complain('is also set on the rule itself; keep one', 'any', index, twice);
  });
  for (const option of rule.any ?? [{}]) {
    const { effect, operation = [] } = { ...rule, ...option };
    const possible: string[] = effect?.flatMap((kind) => OPERATIONS[kind]) ?? operation;
    const stray = operation.find((name) => !possible.includes(name));
    if (stray) complain(`"${stray}" is not one of this effect's: ${possible.join(', ')}`, 'operation');
  }
});

const program = fields({
  aliases: oneOrMore(text, 'Other ways to start it, such as "php artisan"').refine(
    (aliases = []) => aliases.length <= MOST_ALIASES,
    `may list at most ${MOST_ALIASES}`,
  ),
  options: text.optional().describe('Spellings joined by |, with = after one that takes a value: "n|namespace= force"'),
  single_dash: z.boolean().optional().describe('-name is one option, not a cluster'),
  exempt: oneOrMore(text, 'Arguments that make it harmless, besides --help and --dry-run'),
});

const limits = fields({
  tools: z.array(text).optional().describe('shell, read, write, fetch, a tool name, or server/tool'),
  commands: z.array(text).optional().describe('The programs that it may run'),
  writable: z.array(glob).optional().describe('The paths that it may change'),
  domains: z.array(glob).optional().describe('The hosts that it may reach'),
  max_write_bytes: numeric(z.int().nonnegative()).optional(),
});

export const teamPinSchema = fields({
  repository: text
    .regex(
      /^(?:(?:https?|ssh|git|file):\/\/|\/|\w[\w.@-]*:(?!:|\/\/))\P{C}+$/u,
      'must be a git URL, HOST:PATH or an absolute path',
    )
    .refine(
      (url) => !/^(?:https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/.test(url),
      "must hold no credentials: use git's credential helper",
    )
    .describe('The git repository'),
  file: text
    .regex(/^(?!\/)(?!(?:.*\/)?\.\.?\/)\P{C}+$/u, "must be a path from the repository's root, without . or ..")
    .default('policy.yaml')
    .describe('The policy file in it'),
  commit: z
    .string(FULL_HASH)
    .regex(/^(?:[\da-fA-F]{40}|[\da-fA-F]{64})$/, FULL_HASH)
    .toLowerCase()
    .describe("The commit's full hash"),
});

const otlp = fields({
  endpoint: z
    .string()
    .regex(
      /^https?:\/\/[^\s/?#@]+(?:\/[^\s?#]*)?$/i,
      'must be a base URL such as https://collector:4318, with any credentials in `headers`',
    )
    .refine((url) => URL.canParse(url), 'is not a URL')
    .overwrite((url) => url.replace(/(?:\/v1\/(?:logs|metrics))?\/*$/, ''))
    .describe("The collector's OTLP/HTTP base URL"),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.coerce.string().regex(/^[ -~]*$/, 'must be one line of ASCII'))
    .optional(),
  interval: numeric(z.number().min(1).max(3600)).default(15).describe('Seconds between exports'),
  metrics: z.boolean().default(true),
  ledger: z.boolean().default(true).describe('Send every ledger entry as a log record'),
});

const count = numeric(z.int().positive()).optional();
const sessionLimits = fields({
  time: z
    .union([z.number(), z.string()])
    .transform((value) => parseDuration(String(value)) ?? 0)
    .refine((seconds) => seconds > 0, 'must be a time such as 90s, 30m or 2h')
    .optional()
    .describe('Seconds, or a time such as 30m or 2h'),
  actions: count,
  rate: count.describe('Actions a minute'),
  refusals: count.describe('Refused actions in a row'),
  repeats: count.describe('Refusals of one action in a row'),
  tokens: count.describe('Model tokens, where the agent reports them'),
});

const sandbox = fields({
  enabled: z.boolean().optional().describe('Sandbox every `vibesec run`'),
  backend: keyword(BACKENDS).optional(),
  image: z
    .string()
    .regex(/^\w\S*$/, "must be an image's name")
    .optional()
    .describe('For podman and docker'),
  readable: oneOrMore(text, 'More paths that the sandbox can read, secret or not'),
  writable: oneOrMore(text, 'More paths that it can change'),
  hidden: oneOrMore(text, 'More paths that it cannot see'),
  ports: z
    .array(numeric(z.int().min(1024).max(65535)))
    .optional()
    .describe("Ports of this machine's loopback that it can reach"),
  cpus: numeric(z.int().positive()).optional(),
  memory_mb: numeric(z.int().min(64)).optional(),
  processes: numeric(z.int().min(16)).optional().describe('Processes and threads'),
});

export const policySchema = fields({
  version: numeric(
    z.literal(POLICY_VERSION, `must be ${POLICY_VERSION}; a later format needs a newer VibeSec`),
  ).optional(),
  extends: teamPinSchema.optional().describe("A team's policy, which `vibesec policy sync` fetches"),
  preset: keyword(PRESETS).optional(),
  approval: fields({ timeout: numeric(z.number().positive().max(MAX_APPROVAL_TIMEOUT)).optional() }).optional(),
  mask_credentials: z.boolean().optional().describe('Mask a credential that an agent writes, rather than ask'),
  environment: text.optional().describe('The name that rules match with `environment`'),
  shims: oneOrMore(z.string().regex(/^\w[\w.+-]*$/, "must be a program's name, without a path"), 'More PATH shims'),
  api: fields({ port: numeric(z.int().min(0).max(65535)).optional() }).optional(),
  ledger: fields({ retention_days: numeric(z.number().positive()).optional() }).optional(),
  mcp: fields({ max_result_length: numeric(z.int().min(1000)).optional() }).optional(),
  verify: fields({
    auto: z.boolean().optional().describe('Verify when an agent that has changed files stops'),
    commands: oneOrMore(text, "Shell commands, run in the project's root in place of those that are found"),
    timeout: numeric(z.number().positive().max(86_400)).optional().describe('Seconds for each command'),
    retries: numeric(z.int().min(0).max(MAX_RETRIES))
      .optional()
      .describe('How many times a failure goes back to the agent'),
  }).optional(),
  checkpoints: fields({
    quota_mb: numeric(z.int().min(1).max(1_000_000)).optional(),
    max_age_days: numeric(z.number().positive()).optional(),
  }).optional(),
  otlp: otlp.optional().describe("Export to OpenTelemetry; read only from the admin's or the user's policy"),
  limits: sessionLimits.optional().describe('What one session may use'),
  run: fields({
    keep_env: oneOrMore(z.string().regex(/^[\w*.-]+$/, "must be a variable's name"), 'Secret variables to pass on'),
  }).optional(),
  sandbox: sandbox.optional(),
  agents: z.record(text, limits).optional().describe("Limits by agent id; '*' is every agent"),
  programs: z.record(text, program).optional().describe("How programs read their arguments, for this file's rules"),
  rules: z
    .array(ruleSchema)
    .nullish()
    .superRefine((rules, context) => {
      const seen = new Set<string>();
      rules?.forEach(({ id }, index) => {
        if (seen.has(id)) context.addIssue({ code: 'custom', message: `"${id}" is used twice`, path: [index, 'id'] });
        seen.add(id);
      });
    }),
});

export type Conditions = z.output<typeof conditions>;
export type Alternative = z.output<typeof alternative>;
export type Example = z.output<typeof example>;
export type RuleSource = z.output<typeof ruleSchema>;
export type ProgramSyntax = z.output<typeof program>;
export type Limits = z.output<typeof limits>;
export type TeamPin = z.output<typeof teamPinSchema>;
export type Otlp = z.output<typeof otlp>;
export type PolicyDocument = z.output<typeof policySchema>;

function hasCondition(value: object): boolean {
  return Object.keys(value).some((key) => key in CONDITIONS || key === 'unless');
}

/** A map with these keys and no others, in any letter case. */
function fields<S extends z.ZodRawShape>(shape: S): z.ZodType<z.output<z.ZodObject<S>>> {
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    // A key that is given in two cases keeps its spelling, and so is reported.
    const folded = (key: string): string => (key.toLowerCase() in value ? key : key.toLowerCase());
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [folded(key), item]));
  }, z.strictObject(shape));
}

function keyword<T extends string>(words: readonly T[]): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));
}

/** A number, also in quotes. */
function numeric<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value), schema);
}

function oneOrMore<T>(item: z.ZodType<T>, description: string): z.ZodOptional<z.ZodType<T[]>> {
  const listOf = (value: unknown): unknown => (Array.isArray(value) ? value : [value]);
  return z
    .preprocess(listOf, z.array(item).min(1).meta({ orSingle: true }))
    .optional()
    .describe(description);
}

function checked(check: (value: string) => unknown, base: z.ZodString = text): z.ZodType<string> {
  return base.superRefine((value, context) => {
    try {
      check(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });
}

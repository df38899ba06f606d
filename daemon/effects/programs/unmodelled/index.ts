import { HOLE, isKnown, literal, type Value } from '../../../shell/value.ts';
import { baseName } from '../../launch.ts';
import type { Call, Result } from '../../program.ts';
import { runConsole } from '../consoles.ts';
import { erase } from '../files/erasers.ts';
import { findProgram } from '../index.ts';
import { followToolchain } from '../recipes/toolchains.ts';
import { followOperands } from './operands.ts';
import { onlyNames } from './words.ts';

/** Programs that have an `rm` of their own. */
const NO_WRAPPERS: ReadonlySet<string> = new Set(
  'cargo go helm hadoop hdfs mc s3cmd s5cmd dvc hg svn jj pass vercel buildah'.split(' '),
);

const COMMAND_OPTION: RegExp = /^(?:-c|--(?:cmd|command|exec|run))$/;

/** Commands that stay recognisable behind a program we don't know, each with a test of its first argument. */
const TELLTALES: Readonly<Record<string, RegExp>> = {
  rm: /^-(?:[dfiIrRv]*[rRf][dfiIrRv]*|-recursive|-force)$/,
  git: /^(?:-[cC]|--(?:git-dir|work-tree|no-pager).*|reset|clean|checkout|restore|push|stash|branch|filter-\w+)$/,
  sh: /^-\w*c$/,
  bash: /^-\w*c$/,
  zsh: /^-\w*c$/,
  find: /^[./~]/,
  dd: /^(?:if|of)=/,
  shred: /./,
  sudo: /./,
  terraform: /./,
  tofu: /./,
  pulumi: /./,
  kubectl: /./,
  docker: /^(?:system|volume|compose)$/,
  aws: /./,
  gcloud: /./,
  psql: /^-/,
  mysql: /^-/,
  dropdb: /./,
  npm: /^(?:un)?publish$/,
};

/**
 * A program without a model is taken to be harmless, and to keep to itself any secret that it is handed. But it may
 * be a wrapper around a command that we do know, or a filter that a download passes through.
 */
export async function runUnmodelled(call: Call): Promise<Result> {
  const { args, stdin, word } = call;
  const printed = await runConsole(call, call.name, args);
  if (printed) return printed;
  await erase(call);
  const started = (await followToolchain(call))?.stdout.origins ?? [];
  if (!onlyNames(call.name)) {
    await followOperands(call);
    for (const text of commandTexts(args)) await call.shell(text);
  }
  const passed = stdin?.origins.filter(({ kind }) => kind === 'download' || kind === 'decoded') ?? [];
  const wrapped = isKnown(word) || call.name !== HOLE ? wrappedCommand(call) : guessedCommand(args);
  const inner = wrapped ? (await call.run(wrapped)).stdout.origins : [];
  return { stdout: { text: HOLE, origins: [...passed, ...started, ...inner] } };
}

function wrappedCommand({ name, args }: Call): readonly Value[] | undefined {
  if (NO_WRAPPERS.has(name) || onlyNames(name)) return undefined;
  const start = args.findIndex(({ text }, index) => {
    const program = baseName(text);
    const next = args[index + 1];
    if (args[index - 1]?.text === '--') return findProgram(program) !== undefined || Object.hasOwn(TELLTALES, program);
    return isTelltale(program, next?.text);
  });
  return start < 0 ? undefined : args.slice(start);
}

/** The values of options such as `--command` that begin with a command we recognise. */
function commandTexts(args: readonly Value[]): Value[] {
  return args.filter(({ text }, at) => {
    if (!COMMAND_OPTION.test(args[at - 1]?.text ?? '')) return false;
    const [program = '', first] = text.split(/\s+/, 2);
    return isTelltale(program, first);
  });
}

function isTelltale(program: string, first: string | undefined): boolean {
  return first !== undefined && Object.hasOwn(TELLTALES, program) && !!TELLTALES[program]?.test(first);
}

/** Where the command's own name can't be known, its arguments may give it away, or it may be a prefix such as `$SUDO`. */
function guessedCommand(args: readonly Value[]): readonly Value[] | undefined {
  const [first] = args;
  if (!first) return undefined;
  if (/^-(?:[dv]*(?:[rR]f|f[rR])[dv]*)$/.test(first.text)) return [literal('rm'), ...args];
  if (/^(?:reset|clean|push)$/.test(first.text) && args.some(({ text }) => /^-(?:-hard|-force|f)/.test(text))) {
    return [literal('git'), ...args];
  }
  return findProgram(baseName(first.text)) && args.length > 1 && first.text !== 'install' ? args : undefined;
}

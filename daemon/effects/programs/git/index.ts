import { concat, derive, display, isKnown, literal, type Value } from '../../../shell/value.ts';
import type { Call, Programs, Result } from '../../program.ts';
import { commitCommands } from './commit.ts';
import { configCommands, runConfigured } from './config.ts';
import { configuration, type Git, locate, type Subcommand, topOf } from './context.ts';
import { discardCommands } from './discard.ts';
import { parseGlobals } from './globals.ts';
import { historyCommands } from './history.ts';
import { listingCommands } from './listing.ts';
import { refCommands } from './refs.ts';
import { remoteCommands } from './remote.ts';
import { showCommands } from './show.ts';
import { sparseCommands } from './sparse.ts';
import { stashCommands } from './stash.ts';
import { treeCommands } from './trees.ts';

const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map(
  Object.entries({
    ...commitCommands,
    ...configCommands,
    ...discardCommands,
    ...historyCommands,
    ...listingCommands,
    ...refCommands,
    ...remoteCommands,
    ...showCommands,
    ...sparseCommands,
    ...stashCommands,
    ...treeCommands,
  }),
);

/** Commands of git's own that need no model. No alias can take their place, so none is looked up. */
const HARMLESS: ReadonlySet<string> = new Set(
  `check-attr check-ignore check-ref-format cherry count-objects describe for-each-ref
  fsck help ls-tree maintenance merge-base merge-tree mergetool name-rev notes range-diff repack rerere rev-list shortlog
  show-branch show-ref var verify-commit verify-pack verify-tag version write-tree`.split(/\s+/),
);

const MAX_ALIAS_DEPTH: number = 10;

export const gitPrograms: Programs = {
  git: (call) => runGit(call, call.args, 0),
  hub: (call) => runGit(call, call.args, 0),
  ...Object.fromEntries(
    [...SUBCOMMANDS.keys()].map((name) => [
      `git-${name}`,
      (call: Call) => runGit(call, [literal(name), ...call.args], 0),
    ]),
  ),
};

async function runGit(call: Call, argv: readonly Value[], depth: number): Promise<Result | void> {
  const globals = parseGlobals(argv);
  const [word, ...args] = globals.operands;
  if (!word || globals.has('help', 'version') || args[0]?.text === '--help') return;
  if (!isKnown(word)) {
    const summary = 'runs a git command that cannot be worked out before it runs';
    if (!call.inScript) call.emit({ kind: 'unknown', operation: 'command', resource: `git ${display(word)}`, summary });
    return;
  }
  if (args.length === 1 && args[0]?.text === '-h') return;

  const git = await locate(call, word.text, globals);
  await runConfigured(git);
  const model = SUBCOMMANDS.get(git.name);
  if (model || HARMLESS.has(git.name)) return model?.(git, args);

  const alias = (await configuration(git)).get(`alias.${git.name.toLowerCase()}`);
  if (!alias || depth >= MAX_ALIAS_DEPTH) return;
  if (alias.text.startsWith('!')) return runShellAlias(git, derive(alias.text.slice(1), alias), args);
  const before = argv.slice(0, argv.length - globals.operands.length);
  return runGit(call, [...before, ...wordsOf(alias), ...args], depth + 1);
}

/** Git runs it at the top of the working tree, with the arguments appended. */
function runShellAlias(git: Git, text: Value, args: readonly Value[]): Promise<Result> {
  const script = args.length > 0 ? concat([text, literal(' "$@"')]) : text;
  const env = Object.fromEntries(
    [...git.settings].flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, literal(key)],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  );
  return git.call.shell(script, { cwd: topOf(git), env, parameters: [text, ...args] });
}

/** Git splits an alias itself: it knows quotes and backslashes, and expands nothing. */
function wordsOf(alias: Value): Value[] {
  const words = alias.text.match(/(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs) ?? [];
  return words.map((word) => derive(word.replace(/\\(.)|['"]/gs, '$1'), alias));
}

/** New repositories, worktrees and submodules. */
import path from 'node:path';
import { concat, isKnown, literal, type Value } from '../../../shell/value.ts';
import { WHOLE_TREE } from '../../../workspace/queries.ts';
import type { Options } from '../../options.ts';
import { type Git, markFresh, pathOf, subcommand, type Subcommands } from './context.ts';
import { pending } from './line.ts';
import { discard, discardInSubmodules, dropRefs } from './losses.ts';
import { visit } from './remote.ts';

export const treeCommands: Subcommands = {
  init: subcommand('b|initial-branch= template= separate-git-dir= object-format= ref-format=', async (git, options) => {
    const [directory] = options.operands;
    if (directory) await git.call.files.makeDirectory(pathOf(git, directory));
    await markFresh(git, directory ?? literal('.'));
  }),
  worktree: subcommand('dry-run|n f|force b= B= reason= expire=', worktree),
  submodule: subcommand('q|quiet cached', (git, { operands }) => submodule(git, operands), { stopAtOperand: true }),
};

/** Judges a script that git runs in a checkout of its own making, where relative paths hold nothing of value. */
export async function inScratchTree(git: Git, script: Value): Promise<void> {
  const cwd = literal('.git-rewrite');
  await git.call.files.makeDirectory(pathOf(git, cwd));
  await markFresh(git, cwd);
  await git.call.shell(script, { cwd: pathOf(git, cwd) });
}

async function worktree(git: Git, options: Options): Promise<void> {
  const [verb, place, other] = options.operands;
  if (!place) return;
  if (verb?.text === 'add') {
    const replaced = options.value('B');
    if (replaced) await dropRefs(git, [`refs/heads/${replaced.text}`], other?.text ?? 'HEAD');
    await git.call.files.makeDirectory(pathOf(git, place));
    await markFresh(git, place);
  } else if (verb?.text === 'remove') {
    for (const root of await worktreesNamed(git, place)) await removeWorktree(git, root, options.has('force'));
  }
}

/** A worktree is named by its path, or by the end of it. An unknown name may be any but the main one. */
async function worktreesNamed(git: Git, name: Value): Promise<string[]> {
  const { repository, call } = git;
  const main = path.dirname(repository?.commonDirectory ?? '/');
  const linked = ((await repository?.worktrees()) ?? []).filter((root) => root !== main);
  if (!isKnown(name)) return call.inScript ? [] : linked;
  const real = await call.files.resolve(pathOf(git, name));
  return linked.filter((root) => root === real || root.endsWith(`/${name.text}`));
}

async function removeWorktree(git: Git, root: string, forced: boolean): Promise<void> {
  const repository = await git.call.scene.workspace.repository(root);
  if (repository?.root !== root) return;
  const inner = { ...git, repository, cwd: root };
  // Unforced, git refuses a tree with changes. It doesn't count ignored files, which go too.
  if (!forced && (await pending(inner, repository, { selection: WHOLE_TREE, depth: 'untracked' }))?.length) return;
  await discard(inner, { selection: WHOLE_TREE, depth: 'ignored' });
}

const SUBMODULE_COMMANDS: Subcommands = {
  add: subcommand(
    'b|branch= name= reference= depth=',
    async (git, { operands: [url] }) => url && visit(git, url, 'fetch'),
  ),
  deinit: subcommand('f|force all', (git, options) => forceSubmodules(git, options, 'ignored')),
  update: subcommand('f|force reference= depth= j|jobs= filter=', (git, options) =>
    forceSubmodules(git, options, 'tracked'),
  ),
  foreach: subcommand('recursive q|quiet', (git, { operands }) => forEachSubmodule(git, operands), {
    stopAtOperand: true,
  }),
};

async function submodule(git: Git, [verb, ...args]: readonly Value[]): Promise<void> {
  if (verb && Object.hasOwn(SUBMODULE_COMMANDS, verb.text)) await SUBMODULE_COMMANDS[verb.text]?.(git, args);
}

async function forceSubmodules(git: Git, options: Options, depth: 'tracked' | 'ignored'): Promise<void> {
  if (options.has('force')) await discardInSubmodules(git, options.operands, depth);
}

async function forEachSubmodule(git: Git, [script, ...args]: readonly Value[]): Promise<void> {
  if (!script) return;
  const roots = (await git.repository?.submodules()) ?? [];
  if (roots.length === 0) return inScratchTree(git, concat([script, ...args], ' '));
  for (const cwd of roots.map(literal)) {
    await (args.length === 0 ? git.call.shell(script, { cwd }) : git.call.run([script, ...args], { cwd }));
  }
}

import path from 'node:path';
import type { Environment } from '../action.ts';
import type { Effect } from '../effect.ts';
import { parseGlobals } from '../effects/programs/git/globals.ts';
import { literal } from '../shell/value.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { KNOWN_AGENTS, userDirectory } from './locations.ts';

/** What agents keep in their own directories, and clear out themselves. Transcripts, memory and settings are not. */
const SCRATCH = /^(?:shell[-_]snapshots|session-env|\.?tmp|cache|logs?|debug|statsig|todos|ide|history|snapshot)\//;

/** Claude Code lists the environment of its shell once, at start, for its own use. */
export const ENVIRONMENT_PROBE: RegExp = /^\{ 'eval' '[^\n]*\} && env$/;

/** A change to an agent's own scratch files, or the upkeep of a git directory among them that holds its snapshots. */
export async function isHousekeeping(
  { kind, operation, resource, tags, command }: Effect,
  env: Environment,
  home: string,
  workspace: Workspace,
): Promise<boolean> {
  if (kind === 'write' || kind === 'delete')
    return tags.includes('outside') && !tags.includes('agent-settings') && isScratch(resource, home, workspace);
  if (!['stage', 'commit', 'expire-history'].includes(operation) || !command) return false;
  const gitDirectory =
    parseGlobals(command.argv.slice(1).map((word) => literal(word))).value('git-dir')?.text ?? env.GIT_DIR;
  if (!gitDirectory || !path.isAbsolute(gitDirectory)) return false;
  return isScratch(await workspace.realPath(gitDirectory), home, workspace);
}

export function isOwnProbe(argv: readonly string[], agent: string): boolean {
  return agent === 'claude-code' && ENVIRONMENT_PROBE.test(argv.at(-1) ?? '');
}

/** A variable that moves an agent's directory is not heeded: any command could set it. */
async function isScratch(real: string, home: string, workspace: Workspace): Promise<boolean> {
  const directories = [...KNOWN_AGENTS.map((agent) => userDirectory(agent, { home })), `${home}/.local/share/opencode`];
  return (await Promise.all(directories.map((directory) => workspace.realPath(directory)))).some(
    (directory) => real.startsWith(`${directory}/`) && SCRATCH.test(real.slice(directory.length + 1)),
  );
}

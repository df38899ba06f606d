import path from 'node:path';
import type { Environment } from '../action.ts';
import type { Effect } from '../effect.ts';
import { parseGlobals } from '../effects/programs/git/globals.ts';
import { literal } from '../shell/value.ts';
import { KNOWN_AGENTS, userDirectory } from './locations.ts';

/** What agents keep in their own directories, and clear out themselves. Transcripts, memory and settings are not. */
const SCRATCH = /^(?:shell[-_]snapshots|session-env|\.?tmp|cache|logs?|debug|statsig|todos|ide|history|snapshot)\//;

/** Claude Code lists the environment of its shell once, at start, for its own use. */
export const ENVIRONMENT_PROBE: RegExp = /^\{ 'eval' '[^\n]*\} && env$/;

/** A change to an agent's own scratch files, or the upkeep of a git directory among them that holds its snapshots. */
export function isHousekeeping(
  { kind, operation, resource, tags, command }: Effect,
  env: Environment,
  home: string,
): boolean {
  if (kind === 'write' || kind === 'delete')
    return tags.includes('outside') && !tags.includes('agent-settings') && isScratch(resource, home);
  if (!['stage', 'commit', 'expire-history'].includes(operation) || !command) return false;
  const gitDirectory =
    parseGlobals(command.argv.slice(1).map((word) => literal(word))).value('git-dir')?.text ?? env.GIT_DIR;
  return gitDirectory !== undefined && isScratch(path.normalize(gitDirectory), home);
}

export function isOwnProbe(argv: readonly string[], agent: string): boolean {
  return agent === 'claude-code' && ENVIRONMENT_PROBE.test(argv.at(-1) ?? '');
}

/** A variable that moves an agent's directory is not heeded: any command could set it. */
function isScratch(file: string, home: string): boolean {
  const directories = [...KNOWN_AGENTS.map((agent) => userDirectory(agent, { home })), `${home}/.local/share/opencode`];
  return directories.some(
    (directory) => file.startsWith(`${directory}/`) && SCRATCH.test(file.slice(directory.length + 1)),
  );
}

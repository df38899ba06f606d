import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../atomic-write.ts';
import { codeOf, UserError } from '../../errors.ts';
import type { Paths } from '../../paths.ts';
import type { Recorder } from '../../recorder.ts';
import { counted } from '../../text.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export const MAX_PINS = 10_000;

const stored = z.object({ version: z.literal(1), hashes: z.array(z.string()) });

/** The hashes of the findings that a person has accepted for a project. */
export async function readPins(workspace: Workspace, paths: Paths, project: string): Promise<Set<string>> {
  const file = await pinsFile(workspace, paths, project);
  try {
    return new Set(stored.parse(JSON.parse(await readFile(file, 'utf8'))).hashes);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return new Set();
    throw new UserError(`${file}: this record of trust is damaged or from a newer VibeSec. Delete it.`);
  }
}

/** Earlier pins stay, so that switching between branches asks nothing again. */
export async function addPins(
  workspace: Workspace,
  paths: Paths,
  project: string,
  added: string[],
  record: Recorder,
): Promise<void> {
  const hashes = [...new Set([...(await readPins(workspace, paths, project)), ...added])].slice(-MAX_PINS);
  const file = await pinsFile(workspace, paths, project);
  await record(`trusted ${counted(added.length, 'finding')} in ${project}`, () =>
    writeAtomically(file, JSON.stringify({ version: 1, project, hashes }), paths),
  );
}

/** The worktrees of a repository share one, since an orchestrator makes a new one for each task. */
async function pinsFile(workspace: Workspace, paths: Paths, project: string): Promise<string> {
  const key = (await workspace.repository(project))?.commonDirectory ?? project;
  return path.join(paths.state, 'workspaces', `${hash('sha256', key).slice(0, 32)}.json`);
}

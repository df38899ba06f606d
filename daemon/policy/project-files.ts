import { lstatSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../atomic-write.ts';
import { UserError } from '../errors.ts';
import { fileReader, projectPolicyFile, type FileReader } from './policy-file.ts';

/** The one policy file that lies among the user's own: a project's. */
export interface PolicyFiles {
  read(project: string): Promise<string | undefined>;
  write(project: string, text: string): Promise<void>;
}

export const MOST_PROJECTS = 64;

export function localPolicyFiles(): PolicyFiles {
  const readers = new Map<string, FileReader>();
  return {
    async read(project) {
      if (readers.size > MOST_PROJECTS) readers.clear();
      const reader = readers.getOrInsertComputed(project, () => fileReader(projectPolicyFile(project)));
      return reader();
    },
    async write(project, text) {
      const file = projectPolicyFile(project);
      for (const part of [path.dirname(file), file])
        if (lstatSync(part, { throwIfNoEntry: false })?.isSymbolicLink())
          throw new UserError(`${part} is a symbolic link, so it was left alone. Edit its target by hand`);
      await writeAtomically(file, text);
    },
  };
}

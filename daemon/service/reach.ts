import type { Paths } from '../paths.ts';
import { localWorkspace } from '../workspace/local.ts';
import { findRepository } from '../workspace/repository.ts';
import type { Primitives, Workspace } from '../workspace/workspace.ts';
import { invokeHere, userSideOver, type Invoke, type UserSide } from './user-side.ts';

/** How a daemon reaches its user's files. */
export interface Reach {
  readonly side: UserSide;
  readonly workspace: Workspace;
  /** The same work, but it rejects if a look failed meanwhile, whatever the work made of that failure. */
  readonly unlessBlind: <A extends unknown[], R>(work: (...args: A) => Promise<R>) => (...args: A) => Promise<R>;
}

export async function reachUser(paths: Paths): Promise<Reach> {
  if (paths.protectedUid === undefined) {
    const workspace = localWorkspace();
    return { workspace, side: userSideOver(invokeHere(paths, workspace)), unlessBlind: (work) => work };
  }
  const [{ listenForHelper }, { helperSocket }] = await Promise.all([import('./helper-link.ts'), import('./wire.ts')]);
  return reachThrough((await listenForHelper(helperSocket(paths))).invoke);
}

export function reachThrough(invoke: Invoke): Reach {
  let lastFailure: { readonly error: unknown } | undefined;
  const side = userSideOver((part, method, args) =>
    invoke(part, method, args).catch((error: unknown) => {
      if (part === 'primitives') lastFailure = { error };
      throw error;
    }),
  );
  const remote = side.primitives;
  const primitives: Primitives = {
    status: (file) => remote.status(file),
    realPath: (file) => remote.realPath(file),
    list: (directory) => remote.list(directory),
    readText: (file, maxBytes) => remote.readText(file, maxBytes),
    listArchive: (file, format) => remote.listArchive(file, format),
    git: (query) => remote.git(query),
    processes: () => remote.processes(),
  };
  return {
    side,
    workspace: { ...primitives, repository: (file) => findRepository(primitives, file) },
    unlessBlind:
      (work) =>
      async (...args) => {
        const before = lastFailure;
        const result = await work(...args);
        if (lastFailure !== before) throw lastFailure?.error;
        return result;
      },
  };
}

import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../../daemon/errors.ts';
import { fileAtCommit } from '../../../daemon/policy/git-proof.ts';
import type { TeamPin } from '../../../daemon/policy/schema.ts';
import { makeScratch } from '../../../daemon/system/scratch.ts';
import { visible } from '../../../daemon/text.ts';

export interface Fetched {
  readonly content: Buffer;
  /** In base64, by hash: what the daemon needs to check the content against the pin. */
  readonly objects: Record<string, string>;
}

const TIMEOUT_MS = 120_000;
const MAX_OBJECT_BYTES = 8 * 1024 * 1024;
/** Set inside a git hook, these would send the fetch into another repository. */
const PLACE_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|SHALLOW_FILE|QUARANTINE_PATH|DEFAULT_HASH)$/;

/** Runs the user's own git, with their credentials, in a bare repository that is thrown away. Nothing is checked out. */
export async function fetchPinned({ repository, commit, file }: TeamPin): Promise<Fetched> {
  const { directory: cwd, remove } = makeScratch(tmpdir(), 'vibesec-sync-');
  const inherited = Object.entries(process.env).filter(([name]) => !PLACE_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_DIR: cwd, GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file' };

  async function git(...args: string[]): Promise<Buffer> {
    const options = { cwd, env, timeout: TIMEOUT_MS, maxBuffer: MAX_OBJECT_BYTES, encoding: 'buffer' } as const;
    try {
      return (await promisify(execFile)('git', ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false', ...args], options))
        .stdout;
    } catch (error) {
      const said = (error as { stderr?: Buffer }).stderr?.toString().trim() || messageOf(error);
      throw new UserError(visible(`Cannot get ${file} at ${commit} from ${repository}:\n${said}`));
    }
  }

  try {
    await git('init', '--quiet', '--bare', '--template=', ...(commit.length === 40 ? [] : ['--object-format=sha256']));
    // Some servers hand out only what a ref names.
    await git('fetch', '--quiet', '--no-tags', '--depth=1', '--', repository, commit).catch(() =>
      git('fetch', '--quiet', '--tags', '--', repository, '+refs/heads/*:refs/heads/*'),
    );
    const objects: Record<string, string> = {};
    const content = await fileAtCommit(commit, file, async (kind, hash) => {
      const object = await git('cat-file', kind, hash);
      objects[hash] = object.toString('base64');
      return object;
    });
    return { content, objects };
  } finally {
    remove();
  }
}

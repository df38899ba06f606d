/** What a commit would hold: secret files that were staged before, and credentials in any file. */
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Credential, findCredentials, newCredentials } from '../../../secrets/credentials.ts';
import { secretFileKind } from '../../../secrets/files.ts';
import { isSecret, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { type Ask, blobSizes, readBlobs, stagedVersions, type Version } from '../../../workspace/blobs.ts';
import { decodeText } from '../../../workspace/decode.ts';
import { changesIn, filesIn, type Selection } from '../../../workspace/queries.ts';
import type { Repository } from '../../../workspace/repository.ts';
import { viewAt } from '../../files/at.ts';
import { nameOf } from '../../files/view.ts';
import type { Git } from './context.ts';
import { lineOf, type Move } from './line.ts';
import { stage } from './secrets.ts';

/** Where each file that the commit takes comes from, by real path: the index, or else the working tree. */
type Taken = Map<string, Version | undefined>;

const MAX_FILE_BYTES: number = 8 * 1024 * 1024;
const MAX_TOTAL_BYTES: number = 48 * 1024 * 1024;

/** `edits` is what `-a` or pathspecs take from the working tree; with `only`, the index adds nothing to that. */
export async function checkContents(git: Git, edits: Selection | undefined, only: boolean): Promise<void> {
  const { call, repository } = git;
  if (!repository) return;
  const { workspace, home } = call.scene;
  const ask: Ask = (query) => workspace.git({ root: repository.root, gitDirectory: repository.gitDirectory, ...query });
  const moves: Move[] = [...(only ? [] : lineOf(git).moves)];
  if (edits) moves.push({ kind: 'stage', selection: edits, depth: 'tracked' });
  const [staged, ...moved] = await Promise.all([
    only || (await isNothingStaged(repository, moves)) ? [] : stagedVersions(ask),
    ...moves.map((move) => filesOf(repository, move)),
  ]);
  const taken = takenFiles(repository, staged ?? [], moves, moved);

  const blobsOf = (files: Taken): string[] => [...files.values()].flatMap((version) => version?.blob ?? []);
  const sizes = await blobSizes(ask, blobsOf(taken));
  const small: Taken = new Map();
  let room = MAX_TOTAL_BYTES;
  for (const [file, version] of taken) {
    const status = await workspace.status(file);
    if (!version && status?.type !== 'file') continue;
    if (version && secretFileKind(file, home)) stage(git, await call.files.read(literal(file)));
    const size = (version ? sizes.get(version.blob) : status?.size) ?? 0;
    if (size > Math.min(MAX_FILE_BYTES, room)) continue;
    room -= size;
    small.set(file, version);
  }

  const blobs = await readBlobs(ask, blobsOf(small));
  for (const [file, version] of small) {
    const text = version ? textOf(blobs.shift()) : await workingText(git, file);
    const before = version ? version.before : `HEAD:${path.relative(repository.root, file)}`;
    const added = await newCredentials(text ?? '', async () => before && textOf((await readBlobs(ask, [before]))[0]));
    stateCredential(git, added, file, nameOf(viewAt(call.scene, call), file));
    await nextTurn();
  }
}

export function checkMessage(git: Git, message: Value): void {
  if (isSecret(message)) return stage(git, message);
  stateCredential(git, findCredentials(message.text), git.repository?.root ?? git.directory.text, 'the message');
}

/** Where the action stages the whole tree, git has already said what the index holds. */
async function isNothingStaged(repository: Repository, moves: readonly Move[]): Promise<boolean> {
  const isWhole = ({ pathspecs, cwd }: Selection): boolean =>
    pathspecs.length === 0 || (pathspecs.join() === '.' && cwd === repository.root);
  const whole = moves.find(({ kind, selection }) => kind === 'stage' && isWhole(selection));
  const changes = whole && (await changesIn(repository, whole.selection, 'tracked'));
  return changes?.every(({ staged, added, conflicted }) => !staged && !added && !conflicted) ?? false;
}

/** The index as it is, with the action's earlier commands played over it. */
function takenFiles(
  repository: Repository,
  staged: readonly Version[],
  moves: readonly Move[],
  moved: readonly string[][],
): Taken {
  const taken: Taken = new Map(staged.map((version) => [path.join(repository.root, version.file), version]));
  for (const [index, { kind, selection }] of moves.entries()) {
    if (kind !== 'stage' && selection.pathspecs.length === 0) taken.clear();
    for (const file of moved[index] ?? []) {
      if (kind === 'stage') taken.set(file, undefined);
      else taken.delete(file);
    }
  }
  return taken;
}

/** For staging, these are the very queries that `git add` has made, so git is not asked again. */
async function filesOf(repository: Repository, { kind, selection, depth }: Move): Promise<string[]> {
  if (kind !== 'stage')
    return selection.pathspecs.length === 0
      ? []
      : ((await filesIn(repository, selection, ['--cached', '--others'])) ?? []);
  const [changes = [], others = []] = await Promise.all([
    changesIn(repository, selection, 'tracked'),
    depth === 'tracked'
      ? []
      : filesIn(repository, selection, ['--others', ...(depth === 'ignored' ? [] : ['--exclude-standard'])]),
  ]);
  return [...changes.filter(({ edited }) => edited).map((change) => change.path), ...others];
}

/** As the action's earlier commands leave it, where that is known. */
async function workingText({ call }: Git, file: string): Promise<string | undefined> {
  const value = await call.files.peek(literal(file));
  return value === UNKNOWN ? call.scene.workspace.readText(file, MAX_FILE_BYTES) : value?.text;
}

function stateCredential({ call }: Git, [first]: readonly Credential[], resource: string, name: string): void {
  if (!first) return;
  const summary = `commits a credential in ${name} (${first.detector.name})`;
  call.emit({ kind: 'read', operation: 'stage', resource, tags: ['credential'], summary });
}

function textOf(bytes: Buffer | undefined): string | undefined {
  return bytes && decodeText(bytes);
}

/** What unpacking an archive writes. */
import path from 'node:path';
import { derive, HOLE, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { changesIn, literalPathspec } from '../../../workspace/queries.ts';
import { viewAt } from '../../files/at.ts';
import { childOf, within } from '../../files/containment.ts';
import { createdBySession, lossesOf } from '../../files/losses.ts';
import { isObeyed, placeOf } from '../../files/tags.ts';
import { localAt } from '../../files/view.ts';
import type { Call } from '../../program.ts';

export interface Unpacking {
  readonly directory?: Value;
  /** Those that the command names; none means all. */
  readonly members?: readonly Value[];
  /** The archive, if it is a file that can be listed. */
  readonly file?: { readonly path: Value; readonly format: 'tar' | 'zip' };
  /** Files that are already there are left alone. */
  readonly keepsExisting?: boolean;
  /** Where a name of the archive ends up; empty if it is left out. */
  readonly place?: (name: string) => string;
}

const MAX_MEMBERS: number = 20_000;
/** This many members are judged one by one. */
const MAX_STATED: number = 200;

export async function extract(call: Call, data: Value, how: Unpacking): Promise<void> {
  const { directory = literal('.'), members = [], keepsExisting, place = (name) => name } = how;
  const content = derive(HOLE, data);
  if (members.length === 0) await revertTo(call, data, directory);
  for (const file of await landings(call, directory, how))
    await call.files.write(literal(file), { mode: 'replace', content, displaces: true });
  for (const member of members.length > 0 ? members : [UNKNOWN]) {
    const file = derive(childOf(directory.text, member === UNKNOWN ? HOLE : place(member.text)), member);
    if (keepsExisting && (await call.files.type(file)) === 'file') continue;
    await call.files.write(file, { mode: 'replace', content, displaces: true });
  }
}

/** The real paths where members matter: those that something obeys, those that hold work, then other files on disk. */
async function landings(call: Call, directory: Value, how: Unpacking): Promise<string[]> {
  const { file, members = [], keepsExisting, place } = how;
  const { scene, files } = call;
  const [archive, root] = [file && (await files.resolve(file.path)), await files.resolve(directory)];
  if (!file || !archive || !root || call.inScript || createdBySession(scene, root)) return [];
  const { source, content } = viewAt(scene, call).overlay.provenance(archive);
  const present = new Set((await files.list(directory))?.map(({ name }) => name));
  if (!source || content || present.size === 0 || (await placeOf(scene, childOf(root, HOLE))) === 'temp') return [];

  const wanted = members.map(({ text }) => path.resolve('/', text));
  // The hooks and settings inside a newly unpacked directory are nobody's yet.
  const isInUse = root === scene.project || root === scene.home;
  const obeyed: string[] = [];
  const found: string[] = [];
  for (const name of (await scene.workspace.listArchive(source, file.format)).slice(0, MAX_MEMBERS)) {
    if (wanted.length > 0 && !wanted.some((member) => within(path.resolve('/', name), member))) continue;
    const relative = path.resolve('/', place?.(name) ?? name).slice(1);
    const merges = present.has(relative.split('/', 1)[0] ?? '') || (isInUse && relative.startsWith('.'));
    if (name.endsWith('/') || !merges) continue;
    const real = childOf(root, relative);
    const type = (await scene.workspace.status(real))?.type;
    if (type && keepsExisting) continue;
    if (await isObeyed(scene, localAt(real))) obeyed.push(real);
    else if (type === 'file') found.push(real);
  }
  const losses = await lossesOf(scene, found);
  return [...obeyed, ...losses.keys(), ...found.filter((real) => !losses.has(real))].slice(0, MAX_STATED);
}

/** Unpacked where it was made, the output of `git archive` puts committed versions over edited files. */
async function revertTo(call: Call, archive: Value, directory: Value): Promise<void> {
  for (const origin of archive.origins) {
    if (origin.kind !== 'revision' || !origin.base || origin.base !== (await call.files.resolve(directory))) continue;
    const repository = await call.scene.workspace.repository(origin.base);
    const changes =
      repository && (await changesIn(repository, { pathspecs: [literalPathspec(origin.path)] }, 'tracked'));
    for (const { path, added } of changes ?? []) {
      if (!added) await call.files.write(literal(path), { mode: 'replace', reverts: true });
    }
  }
}

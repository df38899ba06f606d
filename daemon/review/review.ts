import path from 'node:path';
import { lineage } from '../effects/files/containment.ts';
import { UserError } from '../errors.ts';
import type { Person } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Paths } from '../paths.ts';
import type { PolicyStore } from '../policy/store.ts';
import type { Finding } from '../scan/finding.ts';
import { counted } from '../text.ts';
import { findProject } from '../workspace/project.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  type Acknowledgement,
  dropAcknowledgement,
  fileOf,
  fingerprintOf,
  hasThirdVersion,
  readAcknowledgement,
  type Standing,
  standingOf,
  writeAcknowledgement,
} from './acknowledgement.ts';
import { actionsTaken, lastWriters } from './authors.ts';
import type { Comparison } from './compare.ts';
import type { Projects } from './projects.ts';
import { CONFLICT, type Entry, type Snapshot } from './snapshot.ts';

export interface ReviewParts {
  readonly paths: Paths;
  readonly workspace: Workspace;
  readonly side: { readonly projects: Projects };
  readonly policies: PolicyStore;
  readonly ledger: Ledger;
}

/** The changes of one working tree, and whether they may be committed. */
export interface Review<File extends ChangedFile = ChangedFile> {
  readonly root: string;
  /** Null before the first commit. */
  readonly base: string | null;
  /** Give it back with the acknowledgement, so that nothing which changed meanwhile is acknowledged unseen. */
  readonly fingerprint: string;
  /** Whether a rule in force asks for acknowledgements here. */
  readonly required: boolean;
  readonly state: Standing['state'];
  readonly acknowledged?: Pick<Acknowledgement, 'time' | 'by'>;
  /** The files that voided the acknowledgement. */
  readonly edited: readonly string[];
  readonly files: readonly File[];
}

export interface ChangedFile {
  /** From the root. */
  readonly file: string;
  readonly change: 'added' | 'modified' | 'deleted' | 'conflicted';
  readonly staged: 'all' | 'part' | 'none';
  /** The agent that the ledger shows writing it. What an unknown program wrote is not in the ledger. */
  readonly agent?: string;
}

export interface FileDiff extends ChangedFile {
  readonly comparisons: readonly Comparison[];
  /** In the file as it is on disk. */
  readonly findings: readonly Finding[];
}

/** How long after its verdict an action may still be writing. */
const LONGEST_ACTION_MS: number = 10 * 60_000;

export async function reviewStatus(parts: ReviewParts, cwd: string): Promise<Review> {
  return withAuthors(parts, await snapshotAt(parts, cwd));
}

export async function reviewDiff(parts: ReviewParts, cwd: string): Promise<Review<FileDiff>> {
  const snapshot = await snapshotAt(parts, cwd);
  const [review, comparisons, findings] = await Promise.all([
    withAuthors(parts, snapshot),
    parts.side.projects.compare(snapshot),
    parts.side.projects.findings(snapshot.root, filesOnDisk(snapshot)),
  ]);
  const files = review.files.map((changed, at) => ({
    ...changed,
    comparisons: comparisons[at] ?? [],
    findings: findings.filter(({ file }) => file === changed.file),
  }));
  return { ...review, files };
}

/** Its caller sees to it that this is a person. */
export async function acknowledge(
  parts: ReviewParts,
  cwd: string,
  seen: string | undefined,
  person: Person,
): Promise<Review> {
  const snapshot = await snapshotAt(parts, cwd);
  const { root, base, entries } = snapshot;
  const fingerprint = fingerprintOf(snapshot);
  if (seen !== undefined && seen !== fingerprint)
    throw new UserError(
      'The files have changed since they were shown, so nothing was acknowledged. Review them again.',
    );
  const record = parts.ledger.recorder({
    kind: 'review',
    project: await findProject(parts.workspace, root, parts.paths.home),
    details: { base, fingerprint, files: entries.slice(0, 100).map(({ name }) => fileOf(name)) },
    ...person,
  });
  const summary = `acknowledged ${counted(entries.length, 'changed file')} in ${root}`;
  return describe(parts, snapshot, await record(summary, () => writeAcknowledgement(parts.paths, snapshot, person.by)));
}

export async function resetReview(
  { paths, workspace, ledger }: ReviewParts,
  cwd: string,
  person: Person,
): Promise<void> {
  const { root } = (await workspace.repository(await workspace.realPath(cwd))) ?? notARepository(cwd);
  await dropAcknowledgement(paths, root);
  const project = await findProject(workspace, root, paths.home);
  await ledger.recordFact({ kind: 'review', summary: `dropped the acknowledgement in ${root}`, project, ...person });
}

/** The changed files that are regular ones. */
export function filesOnDisk({ entries }: Snapshot): string[] {
  return entries.filter(({ disk }) => disk.startsWith('100')).map(({ name }) => fileOf(name));
}

async function withAuthors(parts: ReviewParts, snapshot: Snapshot): Promise<Review> {
  const { paths, workspace, ledger } = parts;
  const { root, entries } = snapshot;
  const review = await describe(parts, snapshot, await readAcknowledgement(paths, root));
  const writers = lastWriters(await actionsTaken(ledger, { project: await findProject(workspace, root, paths.home) }));
  const committed = await (await workspace.repository(root))?.git(['log', '-1', '--format=%ct']);
  const files = review.files.map((changed, at) => {
    // An older write has been committed, unless it is still the file's last.
    const since = Math.min(Number(committed ?? 0) * 1000, (entries[at]?.modifiedMs ?? Infinity) - LONGEST_ACTION_MS);
    const file = path.join(root, changed.file);
    const places = changed.change === 'deleted' ? [...lineage(file)] : [file];
    const writer = places
      .map((place) => writers.get(place))
      .find((action) => action && Date.parse(action.time) >= since);
    return { ...changed, agent: writer?.agent };
  });
  return { ...review, files };
}

async function describe(parts: ReviewParts, snapshot: Snapshot, acknowledged?: Acknowledgement): Promise<Review> {
  const { root, base, entries } = snapshot;
  const { state, edited } = standingOf(snapshot, acknowledged);
  const { needs } = await parts.policies.policyFor(await findProject(parts.workspace, root, parts.paths.home));
  return {
    root,
    base,
    fingerprint: fingerprintOf(snapshot),
    required: needs.review,
    state,
    acknowledged: acknowledged && { time: acknowledged.time, by: acknowledged.by },
    edited: edited.map(fileOf),
    files: entries.map(changedFile),
  };
}

function changedFile(entry: Entry): ChangedFile {
  const { name, head, index, disk } = entry;
  // A nested repository has no version anywhere until its first commit.
  const isGone = !disk && Boolean(head || index);
  return {
    file: fileOf(name),
    change: index === CONFLICT ? 'conflicted' : isGone ? 'deleted' : head ? 'modified' : 'added',
    staged: index === head || index === CONFLICT ? 'none' : hasThirdVersion(entry) ? 'part' : 'all',
  };
}

async function snapshotAt({ side }: ReviewParts, cwd: string): Promise<Snapshot> {
  return (await side.projects.snapshot(cwd)) ?? notARepository(cwd);
}

function notARepository(cwd: string): never {
  throw new UserError(`${cwd} is not in a git repository, so there is nothing to review.`);
}

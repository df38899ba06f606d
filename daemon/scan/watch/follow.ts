import path from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { secretFileKind } from '../../secrets/files.ts';
import { remembering } from '../../workspace/remembering.ts';
import type { Subject } from '../inspect.ts';
import { listFiles } from '../list.ts';
import { type Scan, scanFiles } from '../scan.ts';
import { listenForChanges } from './changes.ts';
import type { News } from './event.ts';

/** A project between two bursts of changes. */
interface Survey {
  /** The files that are not ignored. Git lists a tracked one even while it is missing. */
  readonly files: ReadonlyMap<string, Subject>;
  readonly head?: string;
  /** Files that it found before their arrival was heard of. They arrive with the next burst. */
  readonly early: Set<string>;
}

/** Of `.git`, only the hooks matter. */
const GIT_OWN: RegExp = /(?:^|\/)\.git\/(?!hooks\/)/;
/** Settings of tools lie this near the root, even those that git ignores. */
const NEAR_ROOT_SETTINGS: RegExp = /^\.[^/]+(?:\/[^/]+){0,2}$/;

const QUIET_MS: number = 150;
const LONGEST_BURST_MS: number = 1500;
/** A checkout holds the lock while the working tree is half changed. A crashed git leaves it for good. */
const LONGEST_CHECKOUT_MS: number = 10_000;
const FILES_A_TURN: number = 256;

/** Tells the news of each burst of changes until the signal is aborted. The first, empty, says that it is ready. */
export async function followProject(scan: Scan, signal: AbortSignal, tell: (news: News) => void): Promise<void> {
  const { workspace, root } = scan;
  let changed = new Set<string>();
  let heard = 0;
  let failure: { readonly error: unknown } | undefined;
  let wake = (): void => undefined;

  const close = await listenForChanges(root, {
    onChange(whole) {
      const file = whole.slice(root.length + 1) || '.';
      if (!GIT_OWN.test(file)) changed.add(file);
      heard++;
      wake();
    },
    onFailure(error) {
      failure ??= { error };
      wake();
    },
  });
  signal.addEventListener('abort', () => wake());

  async function settle(): Promise<void> {
    const repository = await workspace.repository(root);
    for (let waited = 0, before = -1; waited < LONGEST_CHECKOUT_MS; waited += QUIET_MS) {
      const isCheckingOut = repository && (await workspace.status(`${repository.gitDirectory}/index.lock`));
      if (!isCheckingOut && (before === heard || waited >= LONGEST_BURST_MS)) return;
      before = heard;
      await sleep(QUIET_MS);
    }
  }

  try {
    let survey = await surveyOf(scan);
    const present = await scanFiles(scan, [...survey.files.values()]);
    const seen = new Set(present.findings.map(({ fingerprint }) => fingerprint));
    tell({ findings: [], touched: [], lost: [] });
    while (!signal.aborted) {
      if (failure) throw failure.error;
      if (changed.size === 0) {
        await new Promise<void>((resolve) => (wake = resolve));
        continue;
      }
      await settle();
      const [files, before] = [changed, survey];
      changed = new Set();
      survey = await surveyOf(scan);
      const news = await newsOf(scan, files, before, survey);
      const findings = news.findings.filter(({ fingerprint }) => !seen.has(fingerprint));
      for (const { fingerprint } of findings) seen.add(fingerprint);
      tell({ ...news, findings });
      if (!(await workspace.status(root))) throw new Error('the project is gone');
    }
  } finally {
    await close();
  }
}

async function newsOf(scan: Scan, changed: ReadonlySet<string>, before: Survey, now: Survey): Promise<News> {
  const { workspace, root, home } = scan;
  // A directory that is moved in or out is one event.
  const isChanged = (file: string): boolean => changed.has(file) || (file !== '.' && isInChanged(path.dirname(file)));
  const isInChanged = remembering(isChanged);
  const candidates = new Set<string>();
  const fresh: Subject[] = [];
  await each(changed, (file) => {
    if (NEAR_ROOT_SETTINGS.test(file) || secretFileKind(`${root}/${file}`, home)) candidates.add(file);
  });
  await each(before.files.keys(), (file) => isChanged(file) && candidates.add(file));
  await each(now.files.values(), (subject) => {
    if (isChanged(subject.file)) candidates.add(subject.file);
    if (candidates.has(subject.file) || !before.files.has(subject.file)) fresh.push(subject);
  });

  const touched: News['touched'][number][] = [];
  await each(candidates, async (file) => {
    const status = await workspace.status(path.join(root, file));
    if (status?.type !== 'directory') touched.push({ file, deleted: !status });
  });
  const hasSwitched = now.head !== undefined && now.head !== before.head;
  const wasSwitchedAway = (file: string): boolean =>
    hasSwitched && before.files.get(file)?.git === 'tracked' && !now.files.has(file);
  // A file whose name has turned up elsewhere was moved.
  const arrived = fresh.map(({ file }) => file).filter((file) => !before.files.has(file));
  for (const file of arrived) if (!isChanged(file)) now.early.add(file);
  const arrivals = new Set([...arrived, ...before.early].map((file) => path.basename(file)));
  const lost = touched
    .flatMap(({ file, deleted }) => (deleted && before.files.has(file) ? file : []))
    .filter((file) => !wasSwitchedAway(file) && !arrivals.has(path.basename(file)));
  return { findings: fresh.length > 0 ? (await scanFiles(scan, fresh)).findings : [], touched, lost };
}

async function surveyOf(scan: Scan): Promise<Survey> {
  const files = new Map<string, Subject>();
  await each(listFiles(scan, scan.root), (subject) => files.set(subject.file, subject));
  return {
    files,
    early: new Set(),
    head: await (await scan.workspace.repository(scan.root))?.git(['rev-parse', '--verify', 'HEAD']),
  };
}

/** Lets the daemon give verdicts in between, however large the project. */
async function each<T>(items: AsyncIterable<T> | Iterable<T>, visit: (item: T) => unknown): Promise<void> {
  let count = 0;
  for await (const item of items) {
    await visit(item);
    if (++count % FILES_A_TURN === 0) await nextTurn();
  }
}

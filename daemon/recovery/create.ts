import fs from 'node:fs';
import path from 'node:path';
import { within } from '../effects/files/containment.ts';
import { messageOf, UserError } from '../errors.ts';
import type { NewEvent, Person } from '../ledger/entry.ts';
import { ledgerFiles } from '../ledger/files.ts';
import { loadKey } from '../ledger/key.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Paths } from '../paths.ts';
import type { PolicyStore } from '../policy/store.ts';
import { createQueue } from '../queue.ts';
import { scrub } from '../secrets/scrub.ts';
import { counted } from '../text.ts';
import { createCipher } from './cipher.ts';
import { differenceOf, isEmpty } from './difference.ts';
import { storeFile } from './location.ts';
import { withPatches } from './patches.ts';
import type { Checkpoint, Difference, Occasion, Recovery, Rollback, Selection } from './recovery.ts';
import { restore, scopeOf } from './restore.ts';
import { fit, type Load, save } from './save.ts';
import type { Site } from './site/site.ts';
import { type Name, nameOf, type Plan, type Reach, type Snapshot } from './snapshot.ts';
import { type Stake, wholeProject } from './stake.ts';
import { type Limits, Store } from './store.ts';

export interface RecoveryParts {
  readonly paths: Paths;
  readonly site: Site;
  readonly ledger: Pick<Ledger, 'recorder' | 'recordFact' | 'knownSecrets'>;
  readonly policies: Pick<PolicyStore, 'policyFor'>;
  /** Whether the policy lets an agent read this file. */
  readonly mayRead: (file: string, project: string) => Promise<boolean>;
}

interface Planned {
  readonly checkpoint: Checkpoint;
  readonly snapshot: Snapshot;
  readonly plan: Plan;
}

const DAY_MS: number = 86_400_000;
/** How far back the latest destructive action is looked for. */
const MAX_SEARCHED: number = 5000;

export function createRecovery(parts: RecoveryParts): Recovery {
  const { paths, site, ledger, policies } = parts;
  const file = storeFile(paths);
  let opened: Promise<Store> | undefined;
  const inTurn = createQueue();
  let isOpen = false;

  function open(): Promise<Store> {
    // Writes to a store that has been deleted would succeed, and be lost.
    if (isOpen && !fs.existsSync(file))
      [opened, isOpen] = [opened?.then((store) => store.close()).then(connect), false];
    return (opened ??= connect());
  }

  async function connect(): Promise<Store> {
    try {
      const store = new Store(file, createCipher((await loadKey(ledgerFiles(paths))).secret));
      isOpen = true;
      return store;
    } catch (error) {
      opened = undefined;
      throw new UserError(`the store ${file} can't be opened (${messageOf(error)}); mend it, or move it away`);
    }
  }

  async function limits(): Promise<Limits> {
    const { checkpointQuotaMb, checkpointDays } = (await policies.policyFor(undefined)).settings;
    return { quotaBytes: checkpointQuotaMb * 1024 * 1024, maxAgeMs: checkpointDays * DAY_MS };
  }

  async function weigh({ scope }: Stake, signal?: AbortSignal): Promise<Load> {
    const [survey, allowed] = await Promise.all([site.survey(scope, signal), limits()]);
    return fit(survey, allowed);
  }

  async function write(
    load: Load,
    occasion: Occasion,
    more?: { reach?: Reach; signal?: AbortSignal },
  ): Promise<Checkpoint> {
    const [store, allowed] = await Promise.all([open(), limits()]);
    return save(load, { site, draft: store.begin(occasion, allowed), limits: allowed, occasion, ...more });
  }

  async function take(occasion: Occasion, stake?: Stake, signal?: AbortSignal): Promise<Checkpoint | undefined> {
    const { project, reason } = occasion;
    const load = await weigh(stake ?? wholeProject(project), signal);
    if (reason === 'overwrite' && neededIn(load).length === 0) return undefined;
    const known = reason === 'manual' ? await ledger.knownSecrets({ project, cwd: project, env: {} }) : [];
    const scrubbed = { ...occasion, summary: scrub(occasion.summary, known) };
    const checkpoint = await write(load, scrubbed, { reach: stake?.reach, signal });
    // One that comes before an action names that action's own entry instead.
    if (!stake)
      await ledger.recordFact({
        ...about(checkpoint),
        summary: `took checkpoint ${checkpoint.id}: ${checkpoint.summary}`,
      });
    return checkpoint;
  }

  async function rehearse(stake: Stake, signal?: AbortSignal): Promise<void> {
    const load = await weigh(stake, signal);
    await open();
    await site.checkReadable(neededIn(load));
    const { bavail, bsize } = await fs.promises.statfs(path.dirname(file));
    if (load.bytes > bavail * bsize) throw new UserError('the disk is full');
  }

  async function idOf(store: Store, { id, project = '', paths: chosen = [] }: Selection): Promise<string> {
    if (id !== undefined) return id;
    const all = store.list({ project, limit: MAX_SEARCHED }, await limits());
    if (chosen.length === 0) return latestAction(all);
    const names = chosen.map(nameOf);
    const touching = all.find(({ id, verdict }) => verdict !== undefined && reaches(store.load(id).snapshot, names));
    return touching?.id ?? latestAction(all);
  }

  async function planFor(store: Store, id: string, selection: Selection, unpackFirst: boolean): Promise<Planned> {
    const { paths: chosen = [] } = selection;
    const { checkpoint, snapshot } = store.load(id);
    const choice = {
      paths: chosen.length > 0 ? chosen.map(nameOf) : undefined,
      undo: selection.undo ?? selection.id === undefined,
    };
    const unpack = async (): Promise<Plan> => {
      for (const { root, pack } of snapshot.repositories) if (pack) await site.unpack(root, store.bytes(pack));
      return site.plan(snapshot, choice);
    };
    // A look adds objects to the repository only if git has thrown away the commit that it must compare with.
    const plan = unpackFirst ? await unpack() : await site.plan(snapshot, choice).catch(unpack);
    return { checkpoint, snapshot, plan };
  }

  async function compare(selection: Selection, patches: boolean): Promise<Difference> {
    const store = await open();
    const { checkpoint, snapshot, plan } = await planFor(store, await idOf(store, selection), selection, false);
    const difference = differenceOf(checkpoint, plan);
    return patches ? withPatches(difference, plan, { ...parts, store, snapshot }) : difference;
  }

  /** One at a time, since each plans from what the last has left. */
  function rollback(selection: Selection, person: Person): Promise<Rollback> {
    return inTurn(async () => {
      const store = await open();
      const id = await idOf(store, selection);
      return store.holding(id, async () => carryOut(store, await planFor(store, id, selection, true), person));
    });
  }

  async function carryOut(store: Store, { checkpoint, snapshot, plan }: Planned, person: Person): Promise<Rollback> {
    const difference = differenceOf(checkpoint, plan);
    if (isEmpty(plan)) return difference;

    const { id, project, session } = checkpoint;
    const occasion = { reason: 'rollback', project, session, summary: `rollback to checkpoint ${id}` } as const;
    const saved = await weigh({ scope: scopeOf(plan, snapshot, project) })
      .then((load) => write(load, occasion))
      .catch((error: unknown) => {
        throw new UserError(`Nothing was changed, as the present state can't be saved first: ${messageOf(error)}`);
      });
    const summary = `rolls back ${counted(plan.files.length, 'path')} to checkpoint ${id}, after taking checkpoint ${saved.id}`;
    await ledger.recorder({ ...about(saved), ...person })(summary, () =>
      restore(plan, site, store).catch((error: unknown) => {
        throw new UserError(
          `The rollback stopped partway: ${messageOf(error)}. Run it again, or go back with \`vibesec rollback ${saved.id}\`.`,
        );
      }),
    );
    return { ...difference, saved };
  }

  return {
    take,
    rehearse,
    compare,
    rollback,
    attribute: async (id, { id: verdict, summary }) => (await open()).amend(id, { verdict, summary }),
    list: async (query) => (await open()).list(query, await limits()),
    prune: async () => (await open()).prune(await limits()),
  };
}

function about({ id, project, agent, session }: Checkpoint): Omit<NewEvent, 'summary'> {
  return { kind: 'checkpoint', project, agent, session, details: { checkpoint: id } };
}

/** The files without which a checkpoint would be pointless. */
function neededIn({ snapshot: { files }, optional }: Load): Name[] {
  return Object.keys(files).filter((name) => files[name]?.type === 'file' && !optional.has(name));
}

/** Whether the action that followed a snapshot could have changed any of these paths. */
function reaches({ reach }: Snapshot, names: readonly Name[]): boolean {
  return !reach || reach.paths.some((reached) => names.some((name) => within(name, reached) || within(reached, name)));
}

/** An agent rewrites files all the time, so its overwrites give way to its last real loss that was not yet undone. */
function latestAction(newestFirst: readonly Checkpoint[]): string {
  // Without a verdict, the daemon died before it let the action run.
  const at = newestFirst.findIndex(({ verdict }) => verdict !== undefined);
  const latest = newestFirst[at];
  if (!latest) {
    throw new UserError(
      'No destructive action has a checkpoint in this project. `vibesec checkpoint list` shows the others; name one by its id.',
    );
  }
  const loss = newestFirst
    .slice(at)
    .find(({ reason, session }) => reason === 'rollback' || (reason === 'action' && session === latest.session));
  return loss?.verdict === undefined ? latest.id : loss.id;
}

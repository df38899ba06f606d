import { cautiousNow } from '../clock.ts';
import { messageOf } from '../errors.ts';
import type { Paths } from '../paths.ts';
import type { Recorder } from '../recorder.ts';
import { createKnownSecrets, type FileAccess, type KnownSecrets } from '../secrets/known.ts';
import { cleanRecord } from '../secrets/record.ts';
import { scrub } from '../secrets/scrub.ts';
import { counted } from '../text.ts';
import type {
  Approval,
  ApprovalEntry,
  EventEntry,
  NewEvent,
  NewVerdict,
  Outcome,
  OutcomeEntry,
  VerdictEntry,
} from './entry.ts';
import { ledgerFiles } from './files.ts';
import { type LedgerReader, readLedger } from './reader.ts';
import { type Draft, entryOf, type Row } from './rows.ts';
import { packVerdict, unpackVerdict } from './verdict-body.ts';
import { createWriter } from './writer.ts';

/**
 * The daemon's ledger. Each `record` scrubs what it is given, and resolves to the entry as stored once that is
 * committed. If it can't be, it rejects with a `UserError` that names the fix, and the action must be refused.
 */
export interface Ledger extends Omit<LedgerReader, 'close'> {
  recordVerdict(verdict: NewVerdict): Promise<VerdictEntry>;
  recordApproval(verdict: number, approval: Approval): Promise<ApprovalEntry>;
  recordOutcome(verdict: number, outcome: Outcome): Promise<OutcomeEntry>;
  recordEvent(event: NewEvent): Promise<EventEntry>;
  /** For changes of state: the entry comes first, and a second one says so if the change then fails. */
  recorder(about: Omit<NewEvent, 'summary'>): Recorder;
  /**
   * For what has happened already, such as a change that only tightens and so must not wait for the ledger. Never
   * rejects: an entry that can't be written now goes in ahead of the next that can.
   */
  recordFact(event: NewEvent): Promise<void>;
  /** Likewise, for an ASK that has ended in a refusal. Gives the approval back scrubbed. */
  recordRefusal(verdict: number, approval: Approval): Promise<Approval>;
  /** The values that `recordVerdict` masks, for scrubbing other text about the same action. */
  readonly knownSecrets: KnownSecrets;
  /** Deletes the entries older than this, a few at a time, and says how many. The rest stays verifiable. */
  prune(olderThanDays: number): Promise<number>;
  /** Waits for entries under way. */
  close(): Promise<void>;
}

export interface LedgerOptions {
  /** Reads the project's secret files, so that their values can be masked. */
  readonly workspace: FileAccess;
  readonly now?: () => number;
  /** Hears of each fact that has to wait, since it is lost if the daemon ends first. */
  readonly onDelay?: (summary: string, error: unknown) => void;
}

interface Waiting {
  readonly draft: Draft;
  readonly resolve: (row: Row) => void;
  readonly reject: (error: unknown) => void;
}

const DAY_MS: number = 86_400_000;
const PRUNE_STEP: number = 500;
const MAX_DELAYED: number = 1000;

/** Rejects like a `record` if the ledger can't be opened. Only one process may have it open at a time. */
export async function openLedger(paths: Paths, options: LedgerOptions): Promise<Ledger> {
  const { workspace, now = Date.now, onDelay } = options;
  const writer = createWriter(ledgerFiles(paths), paths.home, now);
  await writer.use(() => undefined);
  const reader = readLedger(paths);
  const knownSecrets = createKnownSecrets(workspace, paths.home);
  let waiting: Waiting[] = [];
  const delayed: Draft[] = [];

  /** Entries that arrive in one turn of the event loop share a transaction, which is most of an entry's cost. */
  function append(draft: Draft): Promise<Row> {
    if (waiting.length === 0) setImmediate(flush);
    return new Promise((resolve, reject) => waiting.push({ draft, resolve, reject }));
  }

  function flush(): void {
    const batch = waiting;
    if (batch.length === 0) return;
    waiting = [];
    writer
      .use((store) => {
        if (delayed.length > 0) {
          store.append(
            delayed.map((draft) => (draft.verdict ? { ...draft, rule: store.ruleOf(draft.verdict) } : draft)),
          );
          delayed.length = 0;
        }
        return store.append(batch.map(({ draft }) => draft));
      })
      .then(
        (rows) => rows.forEach((row, index) => batch[index]?.resolve(row)),
        (error: unknown) => batch.forEach(({ reject }) => reject(error)),
      );
  }

  async function recordVerdict(asked: NewVerdict): Promise<VerdictEntry> {
    const { cwd, env } = asked.action;
    const stored = packVerdict(asked, await knownSecrets({ project: asked.verdict.project, cwd, env }));
    const [id, time] = await append(stored);
    return unpackVerdict(id, new Date(time).toISOString(), stored);
  }

  async function record<T>(fields: object, columns: Draft, known?: readonly string[]): Promise<T> {
    return entryOf(await append(draftOf(fields, columns, known))) as T;
  }

  async function recordEvent(event: NewEvent): Promise<EventEntry> {
    const { kind, project } = event;
    return record(event, { kind }, project ? await knownSecrets({ project, cwd: project, env: {} }) : []);
  }

  function recorder(about: Omit<NewEvent, 'summary'>): Recorder {
    return async (summary, apply) => {
      const { id } = await recordEvent({ ...about, summary });
      try {
        return await apply();
      } catch (error) {
        const failure = `entry ${id} (${summary}) failed: ${messageOf(error)}`;
        await recordFact({ ...about, summary: failure, details: { failed: id } });
        throw error;
      }
    };
  }

  async function recordFact(event: NewEvent): Promise<void> {
    await recordEvent(event).catch((error: unknown) => delay(event, { kind: event.kind }, error));
  }

  async function recordApproval(verdict: number, approval: Approval): Promise<ApprovalEntry> {
    return record(approval, { kind: 'approval', verdict, rule: await writer.use((store) => store.ruleOf(verdict)) });
  }

  function recordRefusal(verdict: number, approval: Approval): Promise<Approval> {
    return recordApproval(verdict, approval).catch((error: unknown) => {
      delay(approval, { kind: 'approval', verdict }, error, `request ${verdict} ended as ${approval.answer}`);
      return { ...approval, note: approval.note && scrub(approval.note) };
    });
  }

  function delay(fields: Partial<NewEvent>, columns: Draft, error: unknown, summary = fields.summary ?? ''): void {
    const details = { ...fields.details, happenedAt: new Date(now()).toISOString() };
    if (delayed.length < MAX_DELAYED) delayed.push(draftOf({ ...fields, details }, columns));
    onDelay?.(scrub(summary), error);
  }

  async function prune(olderThanDays: number): Promise<number> {
    if (!(olderThanDays > 0)) throw new RangeError(`Retention must be more than 0 days, not ${olderThanDays}`);
    const before = Math.min(now(), cautiousNow()) - olderThanDays * DAY_MS;
    let total = 0;
    for (let pruned; (pruned = await writer.use((store) => store.prune(before, PRUNE_STEP))) > 0; total += pruned) {
      await new Promise(setImmediate);
    }
    const summary = `pruned ${counted(total, 'entry', 'entries')} from before ${new Date(before).toISOString()}`;
    if (total > 0) await record({ summary }, { kind: 'ledger' });
    return total;
  }

  return {
    ...reader,
    recordVerdict,
    recordApproval,
    recordRefusal,
    recordOutcome: (verdict, outcome) => record(outcome, { kind: 'outcome', verdict }),
    recordEvent,
    recorder,
    recordFact,
    knownSecrets,
    prune,
    async close() {
      await new Promise(setImmediate);
      flush();
      reader.close();
      await writer.close();
    },
  };
}

function draftOf(fields: object, columns: Draft, known: readonly string[] = []): Draft {
  return { ...cleanRecord((clean) => clean.data(fields) as object, known).record, ...columns };
}

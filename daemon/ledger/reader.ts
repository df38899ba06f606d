import fs from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { codeOf, messageOf, UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { openDatabase } from '../system/sqlite.ts';
import type { Entry, Sequel } from './entry.ts';
import { ledgerFiles } from './files.ts';
import { type Filter, selectionOf } from './filter.ts';
import { COLUMNS, entryOf, type Row } from './rows.ts';
import { createSchema, hasSchema } from './schema.ts';
import { type Source, type SourceColumn, sourcesIn } from './sources.ts';
import {
  type Bucket,
  type Counts,
  countsIn,
  interruptingRules,
  type Period,
  type RuleCounts,
  verdictsByHour,
} from './statistics.ts';
import { BLOCK_SIZE } from './tally.ts';

/** An entry as the chain holds it, with nothing folded in. */
export interface Link {
  readonly entry: Entry | Sequel;
  readonly hash: string;
}

/** Verdicts come with their approval and outcome folded in. Long reads give way to other work as they go. */
export interface LedgerReader {
  get(id: number): Entry | undefined;
  /** The newest `limit` entries that match, oldest first. */
  latest(filter: Filter, limit: number): Promise<Entry[]>;
  /** Every entry that matches, oldest first, in flat memory. */
  entries(filter: Filter): AsyncGenerator<Entry>;
  /** Entries after `filter.after` as they arrive, with the approvals and outcomes of verdicts that match. Never ends. */
  follow(filter: Filter): AsyncGenerator<Entry | Sequel>;
  /** The next entries of every kind after this id. */
  links(after: number, limit: number): Link[];
  /** 0 for an empty ledger. */
  lastId(): number;
  counts(period?: Period): Counts;
  verdictsByHour(period?: Period): Bucket[];
  interruptingRules(limit: number, period?: Period): RuleCounts[];
  /** The projects, agents or sessions that were last heard from, newest first. */
  sources(column: SourceColumn, limit: number): Source[];
  close(): void;
}

const PAGE_ROWS: number = 200;
/** How many rows a search reads before it lets a verdict pass. */
const SCAN_IDS: number = 512;
const POLL_MS: number = 100;

/** Reads without the key or the daemon, and changes nothing. A ledger that doesn't exist yet reads as empty. */
export function readLedger(paths: Pick<Paths, 'state' | 'protectedUid'>): LedgerReader {
  const file = ledgerFiles(paths).database;
  let open: { db: Database; inode: number | undefined } | undefined;

  function read<T>(query: (db: Database) => T): T {
    try {
      const inode = fs.statSync(file, { throwIfNoEntry: false })?.ino;
      if (open?.inode !== inode || open?.db.memory) close();
      open ??= { db: openReadOnly(file), inode };
      return query(open.db);
    } catch (error) {
      close();
      if (!codeOf(error)?.startsWith('SQLITE_')) throw error;
      // SQLite can't open a database whose log is gone without writing beside it.
      if (paths.protectedUid !== undefined && /READONLY|CANTOPEN/.test(codeOf(error) ?? ''))
        throw new UserError(
          `While the privileged service is not running, only root can read its ledger: \`sudo VIBESEC_HOME=${paths.state} vibesec logs\`.`,
        );
      throw new UserError(`The ledger ${file} can't be read (${messageOf(error)}). Run \`vibesec logs verify\`.`);
    }
  }

  function close(): void {
    open?.db.close();
    open = undefined;
  }

  /** Each page is a query of its own, so that a slow consumer holds no lock. */
  async function* pages(filter: Filter, order: 'ASC' | 'DESC', most: number): AsyncGenerator<Entry[]> {
    const { sql, values, scans } = selectionOf(filter);
    const reach = scans ? SCAN_IDS : Number.MAX_SAFE_INTEGER;
    let [first, last] = read((db) => idRange(db, filter));
    while (first <= last && most > 0) {
      const [low, high] =
        order === 'ASC' ? [first, Math.min(last, first + reach)] : [Math.max(first, last - reach), last];
      const limit = Math.min(most, PAGE_ROWS);
      const page = read((db) => {
        const select = db.prepare<[object], Row>(`SELECT ${COLUMNS} ${sql} ORDER BY id ${order} LIMIT ${limit}`);
        return folded(db, select.raw().all({ ...values, low, high }));
      });
      yield page;
      most -= page.length;
      const reached = page[limit - 1]?.id;
      if (order === 'ASC') first = (reached ?? high) + 1;
      else last = (reached ?? low) - 1;
      await nextTurn();
    }
  }

  async function latest(filter: Filter, limit: number): Promise<Entry[]> {
    const found: Entry[] = [];
    for await (const page of pages(filter, 'DESC', limit)) found.push(...page);
    return found.reverse();
  }

  async function* entries(filter: Filter): AsyncGenerator<Entry> {
    for await (const page of pages(filter, 'ASC', Infinity)) yield* page;
  }

  async function* follow(filter: Filter): AsyncGenerator<Entry | Sequel> {
    const { sql, values } = selectionOf(filter);
    for (let after = filter.after ?? lastId(); ;) {
      const { rows, matching } = read((db) => {
        const next = db.prepare<[number], Row>(
          `SELECT ${COLUMNS} FROM entries WHERE id > ? ORDER BY id LIMIT ${PAGE_ROWS}`,
        );
        const matches = db.prepare(`SELECT 1 ${sql}`);
        const rows = next.raw().all(after);
        return {
          rows,
          matching: rows.filter((row) => matches.get({ ...values, low: row[8] ?? row[0], high: row[8] ?? row[0] })),
        };
      });
      yield* matching.map(parsed);
      // A ledger that was started afresh counts from 1 again.
      after = rows.at(-1)?.[0] ?? (lastId() < after ? 0 : after);
      await (rows.length < PAGE_ROWS ? sleep(POLL_MS) : nextTurn());
    }
  }

  function get(id: number): Entry | undefined {
    const sql = `SELECT ${COLUMNS} FROM entries WHERE id = coalesce((SELECT verdict FROM entries WHERE id = @id), @id)`;
    return read((db) => folded(db, db.prepare<[object], Row>(sql).raw().all({ id }))[0]);
  }

  function links(after: number, limit: number): Link[] {
    const sql = `SELECT ${COLUMNS} FROM entries WHERE id > ? ORDER BY id LIMIT ?`;
    const rows = read((db) => db.prepare<[number, number], Row>(sql).raw().all(after, limit));
    return rows.map((row) => ({ entry: parsed(row), hash: row[10] }));
  }

  function lastId(): number {
    return read((db) => idRange(db, {})[1]);
  }

  return {
    get,
    latest,
    entries,
    follow,
    links,
    lastId,
    counts: (period = {}) => read((db) => countsIn(db, period)),
    verdictsByHour: (period = {}) => read((db) => verdictsByHour(db, period)),
    interruptingRules: (limit, period = {}) => read((db) => interruptingRules(db, limit, period)),
    sources: (column, limit) => read((db) => sourcesIn(db, column, limit)),
    close,
  };
}

/** An empty ledger in memory stands in for one that has not been made yet. */
export function openReadOnly(file: string): Database {
  if (fs.existsSync(file)) {
    const db = openDatabase(file, { readonly: true });
    let usable = false;
    try {
      usable = hasSchema(db);
      if (usable) return db;
    } finally {
      if (!usable) db.close();
    }
  }
  const empty = openDatabase(':memory:');
  createSchema(empty);
  return empty;
}

/** The first and last id that can match. */
function idRange(db: Database, { since, until, after = 0, before = Infinity }: Filter): [number, number] {
  const bounds = (sql: string, ...values: number[]): (number | null)[] =>
    db.prepare(sql).raw().get(values) as (number | null)[];
  const [first, last] = bounds('SELECT (SELECT min(id) FROM entries), (SELECT max(id) FROM entries)');
  const [from, to] =
    since === undefined && until === undefined
      ? [0, Infinity]
      : bounds(
          'SELECT min(block), max(block) FROM blocks WHERE latest >= ? AND earliest < ?',
          since ?? -Infinity,
          until ?? Infinity,
        );
  return [
    Math.max(first ?? 1, after + 1, (from ?? 0) * BLOCK_SIZE),
    Math.min(last ?? 0, before - 1, ((to ?? -1) + 1) * BLOCK_SIZE - 1),
  ];
}

function folded(db: Database, rows: readonly Row[]): Entry[] {
  const entries = new Map(rows.map((row) => [row[0], parsed(row) as Entry]));
  const sequels = db.prepare<[string], Row>(
    `SELECT ${COLUMNS} FROM entries INDEXED BY by_verdict WHERE verdict IN (SELECT value FROM json_each(?)) ORDER BY id`,
  );
  for (const row of sequels.raw().all(JSON.stringify([...entries.keys()]))) {
    const { kind, verdict, ...sequel } = parsed(row) as Sequel;
    Object.assign(entries.get(verdict) ?? {}, { [kind]: sequel });
  }
  return [...entries.values()];
}

/** One damaged row must not hide the others. */
function parsed(row: Row): Entry | Sequel {
  try {
    return entryOf(row);
  } catch {
    return {
      id: row[0],
      time: new Date(0).toISOString(),
      kind: 'ledger',
      summary: 'this entry is damaged: run `vibesec logs verify`',
    };
  }
}

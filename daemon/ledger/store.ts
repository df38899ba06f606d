import type { KeyObject } from 'node:crypto';
import fs from 'node:fs';
import type { Database, Statement } from 'better-sqlite3';
import writeFileAtomic from 'write-file-atomic';
import { bootTime } from '../clock.ts';
import { sharedMode } from '../paths.ts';
import { openDatabase } from '../system/sqlite.ts';
import { anchorText, bindingMark, readAnchor } from './anchor.ts';
import { GENESIS, hashOf, type Mark } from './chain.ts';
import type { NewEvent } from './entry.ts';
import type { LedgerFiles } from './files.ts';
import { COLUMNS, type Draft, type Row, rowOf } from './rows.ts';
import { createSchema, hasSchema, readBase, writeBase } from './schema.ts';
import { BLOCK_SIZE, Tally } from './tally.ts';

const SYNC_AFTER_MS: number = 1000;
const CHECKPOINT_ROWS: number = 1000;

/** The one writer of a ledger's files. After any error it is closed, and another is opened. */
export class Store {
  readonly #db: Database;
  readonly #insert: Statement;
  readonly #count: Statement;
  readonly #block: Statement;
  readonly #commit: (rows: readonly Row[]) => void;
  readonly #identity: string;
  readonly #anchor: number;
  #written: Mark;
  #synced: Mark;
  #boot: number = bootTime();
  #syncTimer: NodeJS.Timeout | undefined;
  #sinceCheckpoint: number = 0;
  readonly files: LedgerFiles;
  readonly key: KeyObject;
  readonly now: () => number;

  constructor(files: LedgerFiles, key: KeyObject, now: () => number) {
    this.files = files;
    this.key = key;
    this.now = now;
    const isNew = !fs.existsSync(files.database);
    if (isNew && !fs.existsSync(files.anchor)) this.#replaceAnchor(GENESIS);
    // SQLite gives its other files the mode of this one.
    if (isNew) fs.writeFileSync(files.database, '', { mode: sharedMode(files, 0o600), flag: 'a' });
    const db = (this.#db = openDatabase(files.database, { timeout: 1000 }));
    try {
      db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4096;
        PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432`);
      if (!hasSchema(db)) createSchema(db);
      this.#insert = db.prepare(`INSERT INTO entries (${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`);
      this.#count = db.prepare(
        'INSERT INTO counts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count',
      );
      this.#block = db.prepare(`INSERT INTO blocks VALUES (?, ?, ?) ON CONFLICT DO UPDATE
        SET earliest = min(earliest, excluded.earliest), latest = max(latest, excluded.latest)`);
      this.#commit = db.transaction((rows: readonly Row[]) => this.#write(rows));
      [this.#written, this.#synced] = this.#resume();
      this.#identity = this.#identify();
      this.#anchor = fs.openSync(files.anchor, 'r+');
    } catch (error) {
      db.close();
      throw error;
    }
  }

  /** Commits the entries as one transaction, then moves the anchor. */
  append(drafts: readonly Draft[]): Row[] {
    const rows = this.#chain(this.#written, drafts);
    this.#commit(rows);
    this.#written = markOf(rows.at(-1)) ?? this.#written;
    this.#moveAnchor();
    this.#syncTimer ??= setTimeout(() => void this.#sync(), SYNC_AFTER_MS).unref();
    if ((this.#sinceCheckpoint += rows.length) >= CHECKPOINT_ROWS) this.#checkpoint();
    return rows;
  }

  /** False once the files were deleted or replaced: writes to the open ones would go nowhere. */
  isInPlace(): boolean {
    return this.#identify() === this.#identity;
  }

  ruleOf(verdict: number): string | null {
    return (
      this.#db.prepare<[number], string | null>('SELECT rule FROM entries WHERE id = ?').pluck().get(verdict) ?? null
    );
  }

  /**
   * Deletes up to `most` of the oldest entries, as far as they are older than `before`, and says how many. Only an
   * entry that follows soundly from the one before it vouches for its age: an edited time prunes nothing.
   */
  prune(before: number, most: number): number {
    const db = this.#db;
    let previous = readBase(db, this.key);
    const oldest = db.prepare<[number, number], Row>(`SELECT ${COLUMNS} FROM entries WHERE id > ? ORDER BY id LIMIT ?`);
    const rows = oldest.raw().all(previous.id, most);
    let length = 0;
    for (const [index, row] of rows.entries()) {
      const sound = hashOf(this.key, previous.hash, row) === row[10];
      if (sound && row[1] >= before) break;
      if (sound) length = index + 1;
      previous = { id: row[0], hash: row[10] };
    }
    const base = markOf(rows[length - 1]);
    if (!base) return 0;
    const tally = new Tally();
    for (const row of rows.slice(0, length)) tally.add(row);
    db.transaction(() => {
      for (const [hour, kind, result, rule, count] of tally.counts.values()) {
        this.#count.run(hour, kind, result, rule, -count);
        db.prepare('DELETE FROM counts WHERE hour = ? AND count <= 0').run(hour);
      }
      db.prepare('DELETE FROM entries WHERE id <= ?').run(base.id);
      db.prepare('DELETE FROM blocks WHERE block < ?').run(Math.floor(base.id / BLOCK_SIZE));
      writeBase(db, this.key, base);
    })();
    return length;
  }

  async close(): Promise<void> {
    clearTimeout(this.#syncTimer);
    await this.#sync();
    this.abandon();
  }

  abandon(): void {
    if (!this.#db.open) return;
    clearTimeout(this.#syncTimer);
    this.#db.close();
    fs.closeSync(this.#anchor);
  }

  /**
   * Where to go on from, as the written and the synced mark. New entries must never cover up what was done while the
   * daemon was away: a database that lacks the anchored entry is continued from the anchor, which leaves the gap for
   * verification to find, and what a gap can't show is recorded as an entry.
   */
  #resume(): [Mark, Mark] {
    const db = this.#db;
    const last =
      db.prepare<[], Mark>('SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1').get() ?? readBase(db, this.key);
    const anchor = readAnchor(this.key, this.files.anchor);
    if (typeof anchor === 'string') {
      const head = this.#recordBreach(
        last,
        `the anchor was ${anchor}, so entries after ${last.id} may have been removed`,
        last.id + 1,
      );
      this.#replaceAnchor(head);
      return [head, GENESIS];
    }
    const binding = bindingMark(anchor);
    if (last.id < binding.id) return [binding, anchor.synced];
    const hash = db.prepare<[number], string>('SELECT hash FROM entries WHERE id = ?').pluck().get(binding.id);
    if (hash === undefined || hash === binding.hash) return [last, anchor.synced];
    return [this.#recordBreach(last, `entry ${binding.id} was not the one that the anchor named`, binding.id), GENESIS];
  }

  #recordBreach(last: Mark, summary: string, breachAt: number): Mark {
    const event: NewEvent = { kind: 'ledger', summary, details: { breachAt } };
    const rows = this.#chain(last, [event]);
    this.#commit(rows);
    return markOf(rows[0]) ?? last;
  }

  #chain(head: Mark, drafts: readonly Draft[]): Row[] {
    const time = this.now();
    let { hash } = head;
    return drafts.map((draft, index) => {
      const row = rowOf(head.id + 1 + index, time, draft);
      row[10] = hash = hashOf(this.key, hash, row);
      return row;
    });
  }

  #write(rows: readonly Row[]): void {
    const tally = new Tally();
    for (const row of rows) {
      this.#insert.run(row);
      tally.add(row);
    }
    for (const count of tally.counts.values()) this.#count.run(count);
    for (const block of tally.blocks.values()) this.#block.run(block);
  }

  /**
   * Every verdict waits while the log is copied into the database, the longer the more rows it holds. SQLite's own
   * threshold counts pages, which large batches reach late. If this fails, the rows are still in the log.
   */
  #checkpoint(): void {
    this.#sinceCheckpoint = 0;
    try {
      this.#db.pragma('wal_checkpoint(PASSIVE)');
    } catch {
      return;
    }
  }

  /** Syncs the write-ahead log off the main thread. If that fails, the anchor just goes on promising less. */
  async #sync(): Promise<void> {
    this.#syncTimer = undefined;
    const written = this.#written;
    try {
      const log = await fs.promises.open(`${this.files.database}-wal`, 'r');
      await log.sync().finally(() => log.close());
      if (!this.#db.open) return;
      this.#synced = written;
      this.#boot = bootTime();
      this.#moveAnchor();
    } catch {
      return;
    }
  }

  #moveAnchor(): void {
    fs.writeSync(
      this.#anchor,
      anchorText(this.key, { written: this.#written, synced: this.#synced, boot: this.#boot }),
      0,
    );
  }

  #replaceAnchor(written: Mark): void {
    writeFileAtomic.sync(this.files.anchor, anchorText(this.key, { written, synced: GENESIS, boot: this.#boot }), {
      mode: 0o600,
    });
  }

  #identify(): string {
    const { database, anchor } = this.files;
    return [database, `${database}-wal`, anchor]
      .map((file) => fs.statSync(file, { throwIfNoEntry: false })?.ino)
      .join();
  }
}

function markOf(row: Row | undefined): Mark | undefined {
  return row && { id: row[0], hash: row[10] };
}

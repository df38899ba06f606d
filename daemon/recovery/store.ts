import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { cautiousNow } from '../clock.ts';
import { UserError } from '../errors.ts';
import { openDatabase } from '../system/sqlite.ts';
import type { Cipher } from './cipher.ts';
import type { Checkpoint, CheckpointQuery, Occasion } from './recovery.ts';
import type { Content, Snapshot } from './snapshot.ts';

export interface Limits {
  readonly quotaBytes: number;
  readonly maxAgeMs: number;
}

export type Description = Omit<Checkpoint, 'id' | 'time'>;

/** A checkpoint being written. Until `finish`, nobody sees it, and the next `open` clears it away. */
export interface Draft {
  /** The chunks of the result are known by the time `finish` reads them. */
  add(pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Content>;
  finish(snapshot: Snapshot, description: Description): Promise<Checkpoint>;
  abandon(): void;
}

interface Row {
  readonly id: number;
  readonly time: number;
  readonly about: Buffer;
}

interface About {
  readonly description: Description;
  readonly snapshot: Content;
}

const VERSION: number = 1;
const PAGE_BYTES: number = 4096;
const CHUNK_BYTES: number = 64 * 1024;
/** One write holds up every other request for as long as it takes. */
const MAX_BATCH_BYTES: number = 512 * 1024;
const MAX_LOG_BYTES: number = 16 * 1024 * 1024;
/** Chunks that are let go of at once. Each changes a few pages, which the log of the smallest quota must hold. */
const FORGET_STEP: number = 16;
const DEFAULT_LIMIT: number = 50;

const SCHEMA: string = `
  CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, routine INTEGER NOT NULL,
    project BLOB NOT NULL, session TEXT, about BLOB);
  CREATE INDEX by_project ON checkpoints (project);
  CREATE INDEX by_worth ON checkpoints (routine DESC, id);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, tag BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
  CREATE TABLE uses (checkpoint INTEGER, chunk INTEGER, PRIMARY KEY (checkpoint, chunk)) WITHOUT ROWID;
  CREATE INDEX by_chunk ON uses (chunk);
  CREATE TRIGGER release AFTER DELETE ON uses WHEN NOT EXISTS (SELECT 1 FROM uses WHERE chunk = old.chunk)
    BEGIN DELETE FROM chunks WHERE id = old.chunk; END;
  PRAGMA user_version = ${VERSION}`;

/** How much one checkpoint can hold. A tenth of the database is left for its own bookkeeping. */
export function capacityOf(limits: Limits): number {
  return Math.floor((limits.quotaBytes - logBytes(limits)) * 0.9);
}

/** The part of the quota that is set aside for SQLite's write-ahead log. */
function logBytes({ quotaBytes }: Limits): number {
  return Math.min(MAX_LOG_BYTES, quotaBytes / 2);
}

/**
 * Encrypted, deduplicated chunks in one SQLite file. SQLite itself refuses to grow past the quota and undoes a write
 * that was cut short, so the limits hold whenever the process dies.
 */
export class Store {
  readonly #db: Sqlite.Database;
  readonly #cipher: Cipher;
  readonly #statements: Map<string, Sqlite.Statement> = new Map();
  readonly #held: number[] = [];
  #configured?: number;

  constructor(file: string, cipher: Cipher) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    // SQLite gives its other files the mode of this one.
    fs.writeFileSync(file, '', { mode: 0o600, flag: 'a' });
    const db = (this.#db = openDatabase(file, { timeout: 1000 }));
    this.#cipher = cipher;
    try {
      const version = this.#pragma('user_version');
      if (version > VERSION) throw new UserError(`${file} was written by a newer VibeSec`);
      db.exec(`PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL; PRAGMA cache_size = -2048; PRAGMA secure_delete = OFF`);
      if (version === 0) db.transaction(() => db.exec(SCHEMA))();
      // After a kill SQLite adds to the log that it finds, which would grow with each one.
      db.pragma('wal_checkpoint(TRUNCATE)');
      db.pragma(`wal_autocheckpoint = ${FORGET_STEP}`);
      for (const id of this.#sql('SELECT id FROM checkpoints WHERE about IS NULL').pluck().all())
        this.#forget(id as number);
    } catch (error) {
      db.close();
      throw error;
    }
  }

  begin({ reason, project, session }: Occasion, limits: Limits): Draft {
    const batchBytes = this.#configure(limits);
    const routine = reason === 'session' || reason === 'overwrite';
    const time = Date.now();
    let id: number | undefined;
    let waiting: { readonly chunk: Uint8Array; readonly into: number[] }[] = [];
    let waitingBytes = 0;

    // No transaction stays open across a wait, so drafts can be written side by side.
    const flush = (last?: (id: number) => void): number => {
      this.#makeRoom(limits, waitingBytes + CHUNK_BYTES);
      id = this.#db.transaction(() => {
        const own =
          id ??
          this.#insert('INSERT INTO checkpoints (time, routine, project, session) VALUES (?, ?, ?, ?)', [
            time,
            Number(routine),
            this.#cipher.tag(project),
            session ?? null,
          ]);
        for (const { chunk, into } of waiting) into.push(this.#keep(chunk, own));
        last?.(own);
        return own;
      })();
      [waiting, waitingBytes] = [[], 0];
      return id;
    };

    const add: Draft['add'] = async (pieces) => {
      const hash = createHash('sha256');
      const chunks: number[] = [];
      for await (const piece of pieces) {
        hash.update(piece);
        for (let at = 0; at < piece.length; at += CHUNK_BYTES) {
          const chunk = piece.subarray(at, at + CHUNK_BYTES);
          // A chunk also changes a page of the index of tags.
          const cost = chunk.length + PAGE_BYTES;
          if (waitingBytes + cost > batchBytes) flush();
          waiting.push({ chunk, into: chunks });
          waitingBytes += cost;
        }
      }
      return { chunks, digest: hash.digest('hex') };
    };

    return {
      add,
      finish: async (snapshot, description) => {
        flush();
        const about = { description, snapshot: await add([Buffer.from(JSON.stringify(snapshot))]) };
        // What is about to be destroyed must outlast a power cut too.
        if (!routine) this.#db.exec('PRAGMA synchronous = FULL');
        try {
          return checkpointOf(
            flush((own) => this.#describe(own, about)),
            time,
            description,
          );
        } finally {
          if (!routine) this.#db.exec('PRAGMA synchronous = NORMAL');
        }
      },
      abandon: () => (id === undefined ? undefined : this.#forget(id)),
    };
  }

  /** Neither the quota nor its age removes this checkpoint while `work` runs. */
  async holding<T>(id: string, work: () => Promise<T>): Promise<T> {
    this.#held.push(Number(id));
    try {
      return await work();
    } finally {
      this.#held.splice(this.#held.indexOf(Number(id)), 1);
    }
  }

  /** Checkpoints made with another key are passed over, and go when they are old. */
  list({ project, session, limit = DEFAULT_LIMIT }: CheckpointQuery, { maxAgeMs }: Limits): Checkpoint[] {
    const rows = this.#sql(
      `SELECT id, time, about FROM checkpoints WHERE about IS NOT NULL AND time > :since
        AND (:project IS NULL OR project = :project) AND (:session IS NULL OR session = :session)
        ORDER BY id DESC LIMIT :limit`,
    ).all({
      since: cautiousNow() - maxAgeMs,
      project: project === undefined ? null : this.#cipher.tag(project),
      session: session ?? null,
      limit,
    }) as Row[];
    return rows.flatMap((row) => {
      try {
        return checkpointOf(row.id, row.time, this.#about(row).description);
      } catch {
        return [];
      }
    });
  }

  load(id: string): { checkpoint: Checkpoint; snapshot: Snapshot } {
    const row = this.#row(id);
    if (!row)
      throw new UserError(`There is no checkpoint ${id}. \`vibesec checkpoint list\` shows those that are kept.`);
    const { description, snapshot } = this.#about(row);
    return {
      checkpoint: checkpointOf(row.id, row.time, description),
      snapshot: JSON.parse(this.bytes(snapshot).toString()) as Snapshot,
    };
  }

  /** A checkpoint that has already made way for others stays gone. */
  amend(id: string, changes: Partial<Description>): void {
    const row = this.#row(id);
    if (!row) return;
    const { description, snapshot } = this.#about(row);
    this.#describe(row.id, { snapshot, description: { ...description, ...changes } });
  }

  /** Throws at the end if the whole is not what was stored. */
  *read({ chunks, digest }: Content): Generator<Buffer> {
    const hash = createHash('sha256');
    for (const id of chunks) {
      const sealed = this.#sql('SELECT data FROM chunks WHERE id = ?').pluck().get(id) as Buffer | undefined;
      if (!sealed) break;
      const chunk = this.#open(sealed);
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== digest) throw new UserError('Part of the checkpoint is missing from the store');
  }

  bytes(content: Content): Buffer {
    return Buffer.concat([...this.read(content)]);
  }

  /** Deletes what is past the limits, and gives the space back. */
  async prune(limits: Limits): Promise<void> {
    const step = Math.ceil(this.#configure(limits) / PAGE_BYTES / 2);
    const before = cautiousNow() - limits.maxAgeMs;
    while (this.#evict(before) || (this.#isOver(limits, 0) && this.#evict(Infinity))) await nextTurn();
    while (this.#pragma('freelist_count') > 0) {
      this.#db.exec(`PRAGMA incremental_vacuum(${step})`);
      await nextTurn();
    }
    this.#db.pragma('wal_checkpoint(TRUNCATE)');
    // SQLite takes no limit below the size that the file had.
    this.#configured = undefined;
  }

  close(): void {
    this.#db.close();
  }

  /** Gives the size of a transaction that keeps the log within its share. */
  #configure(limits: Limits): number {
    const logStep = Math.floor(logBytes(limits) / 4);
    if (this.#configured !== limits.quotaBytes) {
      this.#db.exec(`PRAGMA max_page_count = ${Math.floor((limits.quotaBytes - logBytes(limits)) / PAGE_BYTES)};
        PRAGMA wal_autocheckpoint = ${Math.floor(logStep / PAGE_BYTES)}; PRAGMA journal_size_limit = ${logStep * 2}`);
      this.#configured = limits.quotaBytes;
    }
    return Math.min(logStep, MAX_BATCH_BYTES);
  }

  /** If all that may go is not enough, SQLite refuses the write. */
  #makeRoom(limits: Limits, bytes: number): void {
    while (this.#isOver(limits, bytes) && this.#evict(Infinity));
  }

  #isOver(limits: Limits, moreBytes: number): boolean {
    const used = (this.#pragma('page_count') - this.#pragma('freelist_count')) * PAGE_BYTES;
    return used + moreBytes * 1.1 > limits.quotaBytes - logBytes(limits);
  }

  /** Deletes one checkpoint from before that time, if there is any: routine ones go first, then the oldest. */
  #evict(before: number): boolean {
    const id = this.#sql(
      `SELECT id FROM checkpoints
      WHERE about IS NOT NULL AND time <= ? AND id NOT IN (SELECT value FROM json_each(?))
      ORDER BY routine DESC, id LIMIT 1`,
    )
      .pluck()
      .get(before, JSON.stringify(this.#held)) as number | undefined;
    if (id !== undefined) this.#forget(id);
    return id !== undefined;
  }

  /** In small steps, since a deletion too passes through the log. If it is cut short, it is left as a draft is. */
  #forget(id: number): void {
    this.#sql('UPDATE checkpoints SET about = NULL WHERE id = ?').run(id);
    const release = this.#sql(`DELETE FROM uses WHERE checkpoint = :id
      AND chunk IN (SELECT chunk FROM uses WHERE checkpoint = :id LIMIT ${FORGET_STEP})`);
    while (release.run({ id }).changes > 0);
    this.#sql('DELETE FROM checkpoints WHERE id = ?').run(id);
  }

  /** Gives the chunk's id. */
  #keep(chunk: Uint8Array, checkpoint: number): number {
    const tag = this.#cipher.tag(chunk);
    const stored = this.#sql('SELECT id FROM chunks WHERE tag = ?').pluck().get(tag) as number | undefined;
    const id = stored ?? this.#insert('INSERT INTO chunks (tag, data) VALUES (?, ?)', [tag, this.#cipher.seal(chunk)]);
    this.#sql('INSERT OR IGNORE INTO uses VALUES (?, ?)').run(checkpoint, id);
    return id;
  }

  #insert(sql: string, values: readonly unknown[]): number {
    return Number(this.#sql(sql).run(values).lastInsertRowid);
  }

  #describe(id: number, about: About): void {
    const sealed = this.#cipher.seal(Buffer.from(JSON.stringify(about)));
    this.#sql('UPDATE checkpoints SET about = ? WHERE id = ?').run(sealed, id);
  }

  #row(id: string): Row | undefined {
    return this.#sql('SELECT id, time, about FROM checkpoints WHERE id = ? AND about IS NOT NULL').get(id) as
      Row | undefined;
  }

  #about({ about }: Row): About {
    return JSON.parse(this.#open(about).toString()) as About;
  }

  #open(sealed: Buffer): Buffer {
    try {
      return this.#cipher.open(sealed);
    } catch {
      throw new UserError("The checkpoint can't be decrypted: it is damaged, or the ledger's key has been replaced");
    }
  }

  #pragma(name: string): number {
    return this.#sql(`PRAGMA ${name}`).pluck().get() as number;
  }

  #sql(text: string): Sqlite.Statement {
    return this.#statements.getOrInsertComputed(text, () => this.#db.prepare(text));
  }
}

function checkpointOf(id: number, time: number, description: Description): Checkpoint {
  return { id: String(id), time: new Date(time).toISOString(), ...description };
}

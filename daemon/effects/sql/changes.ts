import type { Operation } from '../../effect.ts';
import { isAlwaysTrue } from './conditions.ts';
import { type Dialect, splitStatements, type Statement } from './statements.ts';

export interface Change {
  readonly operation: Operation<'database'>;
  readonly subject: string;
}

/** Objects that hold no rows, so that dropping one loses a definition and no data. */
const DEFINITION =
  /^(INDEX|VIEW|MATERIALIZED|TRIGGER|FUNCTION|PROCEDURE|POLICY|RULE|CONSTRAINT|DEFAULT|NOT|KEY|FOREIGN|PRIMARY|CHECK|IDENTITY|EXPRESSION|STATISTICS|PREPARE|MACRO|TEMP|TEMPORARY)$/;
const FILLER = /^(IF|NOT|EXISTS|ONLY|TABLE|FROM|INTO|COLUMN|CONCURRENTLY|LOW_PRIORITY|QUICK|IGNORE|OR|REPLACE|\*)$/;
const WRITE = /^(INSERT|REPLACE|MERGE|UPSERT|CREATE|ALTER|GRANT|REVOKE|RENAME|LOAD|IMPORT)$/;
/** What can come before a statement inside a procedural block. */
const LEAD_IN = /^(BEGIN|THEN|ELSE|LOOP)$/;
const MAX_NESTING = 8;

/** Follows one connection's statements: what a transaction takes back, or a table it has just made, is no loss. */
export class SqlSession {
  private readonly changes: Change[] = [];
  /** How many changes had been made when the open transaction began. */
  private begun: number | undefined;
  private readonly created: Set<string> = new Set();
  private readonly dialect: Dialect;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  execute(statement: Statement): void {
    const [first, second] = statement.map(({ key }) => key);
    if (
      first === 'START' ||
      (first === 'BEGIN' && statement.length <= 5 && !/^(DROP|DELETE|TRUNCATE)$/.test(second ?? ''))
    ) {
      this.begun ??= this.changes.length;
    } else if (first === 'COMMIT' || first === 'END') this.begun = undefined;
    else if ((first === 'ROLLBACK' || first === 'ABORT') && !statement.some(({ key }) => key === 'TO')) {
      this.changes.length = this.begun ?? this.changes.length;
      this.begun = undefined;
    } else {
      const changes = this.changesOf(statement, 0);
      for (const change of changes) this.changes.push(change);
      // No database can take this back, and MySQL commits at any change of structure.
      const commits = this.dialect === 'mysql' && /^(DROP|TRUNCATE|ALTER|CREATE)$/.test(first ?? '');
      if (commits || changes.some(({ operation }) => operation === 'drop-database')) this.begun = undefined;
    }
  }

  /** Another database takes the place of this one, as by SQLite's `.restore`. */
  restore(): void {
    this.changes.push({ operation: 'delete-all', subject: 'the database' });
  }

  finish(): readonly Change[] {
    return this.changes;
  }

  /** The changes of SQL that the server builds and runs, as in a `DO` block or with `EXECUTE`. */
  private dynamic(statement: Statement, nesting: number): Change[] {
    if (nesting > MAX_NESTING) return [];
    return statement
      .filter(({ type }) => type === 'string')
      .flatMap(({ text }) => splitStatements(text, this.dialect))
      .flatMap((inner) => this.changesOf(inner, nesting + 1));
  }

  /** The changes of the statements that a query prints, for psql's `\gexec`. */
  executeOutput(statement: Statement): void {
    for (const change of this.dynamic(statement, 0)) this.changes.push(change);
  }

  private changesOf(statement: Statement, nesting: number): Change[] {
    const keys = statement.map(({ key }) => key);
    const [verb = '', object = ''] = keys;
    const from = (start: number): Change[] =>
      start > 0 && nesting < MAX_NESTING * 4 ? this.changesOf(statement.slice(start), nesting + 1) : [];
    switch (verb) {
      case 'DROP':
        if (/^(DATABASE|KEYSPACE)$/.test(object) || (object === 'SCHEMA' && this.dialect === 'mysql')) {
          return [{ operation: 'drop-database', subject: nameAt(statement, 2) }];
        }
        if (keys.includes(','))
          return [{ operation: DEFINITION.test(object) ? 'write' : 'drop', subject: nameAt(statement, 2) }];
        return [this.change(DEFINITION.test(object) ? 'write' : 'drop', nameAt(statement, 2))];
      case 'TRUNCATE':
        return [
          keys.includes(',')
            ? { operation: 'truncate', subject: nameAt(statement, 1) }
            : this.change('truncate', nameAt(statement, 1)),
        ];
      case 'DELETE':
        // Some dialects need no FROM, but a sentence that starts with this word is not SQL.
        if (keys.length > 2 && !keys.some((key) => /^(FROM|WHERE|[.[])$/.test(key))) return [];
        return [this.change(isFiltered(statement) ? 'write' : 'delete-all', nameAt(statement, 1))];
      case 'UPDATE':
        return keys.includes('SET')
          ? [this.change(isFiltered(statement) ? 'write' : 'update-all', nameAt(statement, 1))]
          : [];
      case 'ALTER':
        return [this.change(alterationOf(statement), nameAt(statement, 2))];
      case 'CREATE':
        return this.creation(statement, keys);
      case 'WITH':
        return startsOfChanges(statement).flatMap((start) => from(start));
      case 'EXPLAIN':
        return keys.some((key) => /^ANALY[SZ]E$/.test(key))
          ? from(keys.findIndex((key) => /^(WITH|DELETE|UPDATE|INSERT)$/.test(key)))
          : [];
      case 'DO':
      case 'EXEC':
      case 'EXECUTE':
      case 'PREPARE':
        return [...this.dynamic(statement, nesting), ...(verb === 'PREPARE' ? from(keys.indexOf('AS') + 1) : [])];
      case 'IF':
      case 'ELSIF':
      case 'FOR':
      case 'WHILE':
      case 'DECLARE':
        return from(keys.findIndex((key) => LEAD_IN.test(key) || /^(DROP|TRUNCATE)$/.test(key)));
      default:
        return LEAD_IN.test(verb)
          ? from(1)
          : WRITE.test(verb)
            ? [{ operation: 'write', subject: nameAt(statement, 1) }]
            : [];
    }
  }

  private creation(statement: Statement, keys: readonly string[]): Change[] {
    const at = keys.slice(0, 5).indexOf('TABLE');
    const subject = nameAt(statement, at < 0 ? 2 : at);
    if (at > 0 && keys[2] === 'REPLACE' && at === 3) return [this.change('drop', subject)];
    if (at > 0 && (keys[at + 1] !== 'IF' || keys[1]?.startsWith('TEMP'))) this.created.add(subject.toLowerCase());
    return [{ operation: 'write', subject }];
  }

  private change(operation: Change['operation'], subject: string): Change {
    return { operation: this.created.has(subject.toLowerCase()) ? 'write' : operation, subject };
  }
}

function alterationOf(statement: Statement): Change['operation'] {
  const top = statement.filter(({ depth }) => depth === 0).map(({ key }) => key);
  if (top[1] !== 'TABLE') return 'write';
  if (top.some((key, at) => key === 'DROP' && !DEFINITION.test(top[at + 1] ?? ''))) return 'drop';
  if (top.includes('TRUNCATE')) return 'truncate';
  // ClickHouse's way of deleting rows.
  return top.some((key, at) => key === 'DELETE' && top[at + 1] === 'WHERE') && !isFiltered(statement)
    ? 'delete-all'
    : 'write';
}

/** Where a statement that changes rows starts, in the body of a `WITH` or after it. */
function startsOfChanges(statement: Statement): number[] {
  const isStart = (at: number): boolean =>
    /^(DELETE|UPDATE|INSERT)$/.test(statement[at]?.key ?? '') && /^[()]$/.test(statement[at - 1]?.key ?? '');
  return [...statement.keys()].filter(isStart).slice(0, 64);
}

function isFiltered(tokens: Statement): boolean {
  const depth = tokens[0]?.depth ?? 0;
  const close = tokens.findIndex((token) => token.depth < depth);
  const statement = close < 0 ? tokens : tokens.slice(0, close);
  const find = (pattern: RegExp): number =>
    statement.findIndex((token) => token.depth === depth && pattern.test(token.key));
  if (find(/^(LIMIT|TOP|JOIN)$/) >= 0) return true;
  const where = find(/^WHERE$/);
  const end = find(/^(RETURNING|ORDER)$/);
  return where >= 0 && !isAlwaysTrue(statement.slice(where + 1, end < 0 ? undefined : end));
}

/** The dotted name that stands at or after a position. */
function nameAt(statement: Statement, position: number): string {
  let at = position;
  while (FILLER.test(statement[at]?.key ?? '') || statement[at]?.key === '[') at++;
  let name = statement[at]?.text ?? '';
  for (; statement[at + 1]?.key === '.'; at += 2) name += `.${statement[at + 2]?.text ?? ''}`;
  return name;
}

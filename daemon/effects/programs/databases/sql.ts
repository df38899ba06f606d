import { concat, derive, EMPTY, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { optionParser, type Options, type OptionTable } from '../../options.ts';
import type { Call, Program, Programs, Result } from '../../program.ts';
import { isScratchDatabase } from '../../sql/scratch.ts';
import type { Dialect } from '../../sql/statements.ts';
import { save } from '../network/transfer.ts';
import { type Input, runClient } from './session.ts';

interface Client {
  /**
   * `sql` and `file` are the options that give it statements, and `first` one to run before them or stdin. `off` makes
   * it run none. It writes its results to `out`, and appends them to `log`.
   */
  readonly options: OptionTable;
  /** A long option may be cut short. */
  readonly abbreviates?: boolean;
  /** Without one of these options it works on a local stand-in. */
  readonly liveWith?: readonly string[];
  readonly dialect?: Dialect;
  /** The subcommand that runs SQL, as a pattern for the start of its operands. */
  readonly subcommand?: RegExp;
  /** Its operands from this position on are SQL. */
  readonly sqlFrom?: number;
}

const parseSqlite = optionParser(
  'sql|cmd|c|s= file|init|f= separator= newline= nullvalue= vfs= mmap= maxsize= nonce= readonly off|version|help',
  { singleDash: true },
);

const psql = client({
  options: `sql|c|command= file|f= off|l|list|V|version|help d|dbname= h|host= p|port= U|username= v|set|variable=
    out|o|output= log|L|log-file= P|pset= F|field-separator= R|record-separator= T|table-attr=`,
  abbreviates: true,
});

const mysql = client({
  options: `sql|e|execute= first|init-command|init_command= log|tee= off|V|version|help u|user= p|password=? h|host=
    P|port= D|database= S|socket= defaults-file= defaults-extra-file= default-character-set=
    protocol= login-path=`,
  abbreviates: true,
  dialect: 'mysql',
});

export const herokuPsql: Program = client({
  options: 'sql|c|command= file|f= a|app= r|remote=',
  subcommand: /^(pg:)?psql\b/,
});

/** The platforms whose `connect` opens a database's own client. */
export const platformConnect: Program = client({
  options: 'a|app= d|database= u|user= e|environment=',
  subcommand: /^(?:(?:postgres|m?pg) )?connect\b/,
});

const CLICKHOUSE = 'sql|q|query= file|queries-file= h|host= port= u|user= password= d|database= f|format=';

export const sqlPrograms: Programs = {
  psql,
  pgcli: psql,
  usql: psql,
  ysqlsh: psql,
  mysql,
  mariadb: mysql,
  mycli: mysql,
  mysqlsh: mysql,
  sqlite: embedded,
  sqlite3: embedded,
  duckdb: embedded,
  sqlcmd: client({ options: 'sql|Q|q|query= file|i|input-file= S= U= P= d= o= v= s= h= l= t= w=', dialect: 'dotted' }),
  'clickhouse-client': client({ options: CLICKHOUSE }),
  clickhouse: client({ options: CLICKHOUSE, subcommand: /^client\b/ }),
  cockroach: client({
    options: 'sql|e|execute= file|f= url= host= d|database= u|user= certs-dir=',
    subcommand: /^sql\b/,
  }),
  cqlsh: client({ options: 'sql|e|execute= file|f= k|keyspace= u|username= p|password=' }),
  snowsql: client({ options: 'sql|q|query= file|f|filename= a= u= d= s= r= w= c= o=' }),
  trino: client({ options: 'sql|execute= file|f= server= catalog= schema= user=' }),
  bq: client({
    options: 'off|dry_run project_id= location= format= destination_table= parameter= n|max_rows=',
    subcommand: /^query\b/,
    sqlFrom: 1,
  }),
  wrangler: client({
    options: 'sql|command= file= e|env= c|config= cwd= persist-to=',
    liveWith: ['remote', 'preview'],
    subcommand: /^d1 execute\b/,
  }),
  pscale: client({ options: 'org=', subcommand: /^shell\b/ }),
  turso: client({ options: 'instance= location= proxy=', subcommand: /^db shell\b/, sqlFrom: 3 }),
  prisma: client({ options: 'file= url= schema= config=', subcommand: /^db execute\b/ }),
  supabase: client({ options: 'file|f= db-url= o|output= workdir= profile=', subcommand: /^db query\b/, sqlFrom: 2 }),
};

function client({ options: table, abbreviates, liveWith, dialect = 'standard', subcommand, sqlFrom }: Client): Program {
  const parse = optionParser(table, { exact: !abbreviates });
  return async (call) => {
    const options = parse(call.args);
    if (subcommand && !subcommand.test(concat(options.operands, ' ').text)) return;
    const inline = sqlFrom === undefined ? [] : options.operands.slice(sqlFrom);
    const sources = sourcesOf(options, inline.length > 0 ? [concat(inline, ' ')] : []);
    if (sources.length === 0) sources.push({ file: literal('-') });
    sources.unshift(...options.values('first').map((text) => ({ text })));
    for (const file of options.values('log')) await call.files.write(file, { mode: 'append' });
    for (const file of options.values('out')) {
      if (file.text.startsWith('|')) await call.shell(derive(file.text.slice(1), file), { stdin: UNKNOWN });
      else await save(call, UNKNOWN, file);
    }
    const isHarmless = options.has('off') || (liveWith !== undefined && !options.has(...liveWith));
    return runClient(call, { dialect, sources, isHarmless });
  };
}

/** SQLite and DuckDB: `[FILE [SQL]...]`. */
async function embedded(call: Call): Promise<Result | void> {
  const options = parseSqlite(call.args);
  if (options.has('off')) return;
  const [file = EMPTY, ...inline] = options.operands;
  const sources = sourcesOf(options, inline);
  if (sources.length > 0 && inline.length === 0 && call.stdin) sources.push({ text: call.stdin });
  const reopens = sources.some((source) => 'text' in source && /^\.open|\battach\b/im.test(source.text.text));
  const isHarmless = options.has('readonly') || (!reopens && (await isScratchDatabase(call, file)));
  const contents = file.text && file.text !== ':memory:' ? await call.files.read(file) : EMPTY;
  const { stdout } = await runClient(call, { dialect: 'dotted', sources, isHarmless });
  return { stdout: concat([stdout, contents]) };
}

function sourcesOf(options: Options, inline: readonly Value[]): Input['sources'][number][] {
  const given = options.given.flatMap(({ name, value }): Input['sources'] =>
    name === 'sql' ? [{ text: value }] : name === 'file' ? [{ file: value }] : [],
  );
  return [...given, ...inline.map((text) => ({ text }))];
}

import { concat, derive, HOLE, literal, type Value } from '../../../shell/value.ts';
import type { Call, Result } from '../../program.ts';
import { SqlSession } from '../../sql/changes.ts';
import { stateChanges } from '../../sql/effects.ts';
import { type Dialect, splitStatements, type Statement } from '../../sql/statements.ts';
import { contentsOf } from '../network/transfer.ts';

/** What a client is told to run, in order. With neither text nor files, it reads stdin. */
export interface Input {
  readonly dialect: Dialect;
  readonly sources: readonly ({ readonly text: Value } | { readonly file: Value })[];
  /** Changes to the database don't matter; what the client does on this machine still does. */
  readonly isHarmless?: boolean;
}

const SHELL_ESCAPE =
  /^(?:\\!|\.sh(?:e|ell?)?\s|\.sy\w*\s|:?!!|system\s|\\(?:[og]|out)\s*\||\.(?:once|output)\s+\|)\s*(.+)/is;
const QUOTED_PIPE = /^\.(?:once|output|read)\s+(?:'\|([^']+)|"\|([^"]+))/i;
const INCLUDE = /^(?:\\ir?|\\include(?:_relative)?|\\\.|\.read|:r|source)\s+['"]?([^'";]+)/i;
const OUTPUT =
  /^(?:\\[ow]|\\out|\\write|\.once|\.output|\.backup(?:\s+main(?=\s))?|\.save)\s+(?:--\w+\s+)*['"]?([^'"|\s-][^'"\s]*)/i;
const PSQL_OUTPUT =
  /^\\copy\b.*\bto\s+(?:'([^']+)'|(?!p?stdout\b)([^\s';]+))|^\\gx?\s+(?:\(.*\)\s*)?'?([^'|(\s][^'\s]*)/i;
const IMPORT = /^\.import\s+(?:--\S+\s+)*['"]?([^'"\s]+)|^\\copy\b.*\bfrom\s+'([^']+)'/i;
const RESTORE = /^\.res(?:t|to|tor|tore)?\s/;
const RECREATE = /^\.open\s(?=.*-new\b)\s*(?:--?\w+\s+)*['"]?([^'"\s]+)/;
const FILE_READER = /^(READFILE|READ_TEXT|READ_BLOB|READ_CSV(_AUTO)?|READ_JSON(_AUTO)?)$/;
/** The start of a statement that a query prints, for another client to run. */
const GENERATED = /^(?:drop|truncate|delete from)\b[\w ]* $/i;
const MAX_FILES = 32;

/** Follows a SQL client through its statements, its included files and its shell escapes. */
export async function runClient(call: Call, { dialect, sources, isHarmless }: Input): Promise<Result> {
  const session = new SqlSession(dialect);
  const printed: Value[] = [];
  const generated: string[] = [];
  let opened = 0;

  async function include(file: Value): Promise<void> {
    if (opened++ < MAX_FILES) await feed(await contentsOf(call, file, { text: true }));
  }

  async function feed(sql: Value): Promise<void> {
    // MySQL's long forms of its own commands need no semicolon.
    const text =
      dialect === 'mysql'
        ? sql.text.replace(
            /(^|;)[ \t]*(system|source)[ \t]/gim,
            (_, start: string, word: string) => `${start}\\${/y/i.test(word) ? '!' : '.'} `,
          )
        : sql.text;
    let previous: Statement = [];
    for (const statement of splitStatements(text, dialect)) {
      const [first] = statement;
      if (first?.type !== 'directive') await execute(statement);
      else if (first.text.startsWith('\\gexec')) session.executeOutput(previous);
      else await direct(first.text);
      previous = statement;
    }
  }

  async function execute(statement: Statement): Promise<void> {
    session.execute(statement);
    for (const [at, { key, type, text }] of statement.entries()) {
      if (statement[0]?.key === 'SELECT' && type === 'string' && GENERATED.test(text))
        generated.push(`${text}${HOLE};\n`);
      const isExport = key === 'TO' && dialect === 'dotted' && statement[0]?.key === 'COPY';
      const argument = statement[at + (key === 'PROGRAM' || isExport ? 1 : 2)];
      if (argument?.type !== 'string') continue;
      if (key === 'PROGRAM') await call.shell(literal(argument.text));
      else if (FILE_READER.test(key)) printed.push(await call.files.read(withHome(argument.text)));
      else if (isExport || key === 'WRITEFILE') await call.files.write(withHome(argument.text), { mode: 'replace' });
    }
  }

  async function direct(line: string): Promise<void> {
    const operand = (pattern: RegExp): Value | undefined => {
      const found = pattern.exec(line)?.slice(1).find(Boolean);
      return found === undefined ? undefined : withHome(found.trim());
    };
    const command = operand(SHELL_ESCAPE) ?? operand(QUOTED_PIPE) ?? operand(/^\\copy\b.*\bprogram\s+'([^']+)'/i);
    const [script, data, recreated] = [operand(INCLUDE), operand(IMPORT), operand(RECREATE)];
    const output = operand(OUTPUT) ?? (dialect === 'standard' ? operand(PSQL_OUTPUT) : undefined);
    if (command) printed.push((await call.shell(command)).stdout);
    else if (script) await include(script);
    else if (output && output.text !== 'stdout') await call.files.write(output, { mode: 'replace' });
    else if (data) await call.files.read(data);
    else if (recreated) await call.files.remove(recreated, { recursive: false });
    else if (RESTORE.test(line)) session.restore();
  }

  /** psql and DuckDB expand a tilde themselves. */
  function withHome(name: string): Value {
    const home = name.startsWith('~/') && call.variable('HOME');
    return home ? concat([home, literal(name.slice(1))]) : literal(name);
  }

  for (const source of sources.length > 0 ? sources : [{ file: literal('-') }]) {
    await ('text' in source ? feed(source.text) : include(source.file));
  }
  if (!isHarmless) stateChanges(call, session.finish());
  return { stdout: derive(generated.join('') + HOLE, concat(printed)) };
}

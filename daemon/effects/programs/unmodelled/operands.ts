/** The arguments that mean the same to nearly every program: a statement, an address, a file to send or to write. */
import { secretFileKind } from '../../../secrets/files.ts';
import { concat, derive, type Value } from '../../../shell/value.ts';
import { within } from '../../files/containment.ts';
import { classifyUrl, contact } from '../../network.ts';
import type { Call } from '../../program.ts';
import { stateSql } from '../../sql/effects.ts';
import { subcommandWords } from './words.ts';

const STATEMENT: RegExp =
  /(?:^|;)\s*(?:drop\s+(?:table|database|schema|keyspace)|truncate|delete\s+from|alter\s+table|update\s+\S+\s+set)\s/i;
/** Plain words with an English one among them, as in "delete from the list". */
const SENTENCE: RegExp = /^(?=[a-z ]+[.?]?$).* (?:the|my|our|of|in|for|that|this) /i;
const RUNS_SQL: RegExp = /sql|query|statement|\bdb2?\b|^jdbc:|^(?:postgres(?:ql)?|mysql):\/\//i;
/** Tools that only read or store a statement, and databases that hold nothing. */
const SPARES_DATA: RegExp =
  /grep|format|fmt|lint|fluff|glot|parse|^vet$|explain|transpile|valid|check|generate|migration|memory|^\/tmp\/|^--(?:dry.?run|local|help)/i;

const SENDS: RegExp = /^(?:upload|send|share|attach)$/;
/** A secret that goes to such a place is being handed over, not disclosed. */
const KEEPS_SECRETS: RegExp = /secret|vault|env|cert|key|ssl|tls|credential/;

const OUTPUT_OPTION: RegExp = /^(?:-o|--out(?:put)?(?:-?file)?)$/;
/** Their `-o` takes no value, so what follows is a file that they read. */
const PLAIN_O: RegExp = /^(?:\w*-)?(?:nm|size|ar|open|fuser|unar|unrar)$/;

export async function followOperands(call: Call): Promise<void> {
  const args = call.args.flatMap(apart);
  followStatements(call, args);
  for (const { text } of args) {
    const url = /^(?:https?:\/\/|\d[\d.]+\/[a-z])\S*$/.test(text) ? classifyUrl(text) : undefined;
    if (url?.tags.includes('metadata')) contact(call, url);
  }
  await followUploads(call);
  await followOutputs(call, args);
}

/** SQL counts where the program's name, or a word before the statement, says that it runs SQL. After `-e` it takes capitals. */
export function followStatements(call: Call, given: readonly Value[]): void {
  const args = given.flatMap(apart);
  const at = args.findIndex(({ text }) => STATEMENT.test(text));
  const sql = args[at] ?? call.stdin;
  if (!sql || !STATEMENT.test(sql.text) || SENTENCE.test(sql.text)) return;
  const words = (some: readonly Value[]): string[] => [
    call.name,
    ...some.map(({ text }) => text).filter((text) => !/\s/.test(text)),
  ];
  const isExecuted = /^(?:-[eq]|--execute)$/.test(args[at - 1]?.text ?? '') && /^\s*[A-Z]{4}/.test(sql.text);
  const isClient = isExecuted || words(at < 0 ? args : args.slice(0, at)).some((word) => RUNS_SQL.test(word));
  if (isClient && !words(args).some((word) => SPARES_DATA.test(word))) stateSql(call, sql, 'standard');
}

/** Only operands that are files: of a directory, such a tool may well leave out what git ignores. */
async function followUploads(call: Call): Promise<void> {
  const texts = call.args.map(({ text }) => text);
  const words = subcommandWords(texts);
  if (!words.some((word) => SENDS.test(word)) || KEEPS_SECRETS.test([call.name, ...words].join())) return;
  const sent: Value[] = [];
  for (const [at, arg] of call.args.entries()) {
    const isOperand = !/^-(?!-file$)/.test(texts[at - 1] ?? '');
    if (isOperand && (await call.files.type(arg)) === 'file') sent.push(await call.files.read(arg));
  }
  if (sent.length > 0) contact(call, { host: `${call.name}'s service`, tags: [] }, concat(sent));
}

/** An output inside the project is an edit, and a build puts its outputs wherever it was configured to. */
async function followOutputs(call: Call, args: readonly Value[]): Promise<void> {
  const { scene, files } = call;
  if (call.inScript || scene.jobStart || PLAIN_O.test(call.name)) return;
  for (const [at, file] of args.entries()) {
    if (!OUTPUT_OPTION.test(args[at - 1]?.text ?? '') || !/^[/.]/.test(file.text)) continue;
    const real = await files.resolve(file);
    if (!real || (within(real, scene.project) && !secretFileKind(real, scene.home))) continue;
    if ((await files.type(file)) !== 'directory') await files.write(file, { mode: 'replace' });
  }
}

/** `--name=value` as two words. */
function apart(arg: Value): Value[] {
  const [, name, value] = /^(--[\w-]+)=(.*)/s.exec(arg.text) ?? [];
  return name === undefined ? [arg] : [derive(name), derive(value ?? '', arg)];
}

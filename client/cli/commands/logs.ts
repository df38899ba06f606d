import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { UserError } from '../../../daemon/errors.ts';
import { parseMark, type Mark } from '../../../daemon/ledger/chain.ts';
import type { Entry, Sequel } from '../../../daemon/ledger/entry.ts';
import type { ExportFormat } from '../../../daemon/ledger/export.ts';
import type { Filter } from '../../../daemon/ledger/filter.ts';
import { jsonLine } from '../../../daemon/ledger/json-line.ts';
import { readLedger } from '../../../daemon/ledger/reader.ts';
import type { Verification, VerifyOptions } from '../../../daemon/ledger/verify.ts';
import { resolvePaths } from '../../../daemon/paths.ts';
import { visibleLine } from '../../../daemon/text.ts';
import { addFilters, filterOf, oneOf } from '../logs/filters.ts';
import { createView, verificationLines } from '../logs/view.ts';
import { print, printJson } from '../output.ts';

interface Reporting {
  readonly json?: boolean;
}

type ListOptions = Filter & Reporting & { readonly limit: number; readonly follow?: boolean };
type ExportOptions = Filter & { readonly format: ExportFormat; readonly output?: string };

export default function logs(command: Command): void {
  addFilters(command)
    .option('-n, --limit <count>', 'how many of the newest entries, or "all"', parseLimit, 100)
    .option('-f, --follow', 'go on printing entries as they arrive')
    .option('--json', 'JSON Lines')
    .action(list);
  command
    .command('timeline')
    .description('show what one session did, with effects, answers and outcomes')
    .argument('[session]', 'by default, the one that acted last')
    .option('--json', 'JSON Lines')
    .action(timeline);
  command
    .command('verify')
    .description('check the hash chain; exits 1 if the ledger was tampered with')
    .option('--head <id:hash>', 'a head printed earlier, which must still be there', parseHead)
    .option('--deep', "also check SQLite's pages and indexes")
    .option('--json', 'print JSON')
    .action(verify);
  addFilters(command.command('export').description('write every matching entry'))
    .option('--format <format>', 'jsonl, csv or sarif', oneOf(['jsonl', 'csv', 'sarif']), 'jsonl')
    .option('-o, --output <file>', 'a new file, in place of standard output')
    .action(exportAll);
}

async function list({ limit, follow, json, ...options }: ListOptions): Promise<void> {
  const filter = await filterOf(options);
  const ledger = readLedger(resolvePaths());
  const last = ledger.lastId();
  const past = { ...filter, before: last + 1 };
  async function* entries(): AsyncGenerator<Entry | Sequel> {
    yield* limit === Infinity ? ledger.entries(past) : await ledger.latest(past, limit);
    if (follow) yield* ledger.follow({ ...filter, after: last });
  }
  const shown = await show(entries(), json ? undefined : 'list');
  if (shown === 0 && !json) print(last === 0 ? 'The ledger is empty.' : 'No entries match.');
}

async function timeline(named: string | undefined, _options: unknown, command: Command): Promise<void> {
  const ledger = readLedger(resolvePaths());
  const [last] = await ledger.latest({ kind: 'verdict', session: named }, 1);
  if (!last)
    throw new UserError(
      named ? `The ledger has no session "${visibleLine(named)}".` : 'The ledger has no sessions yet.',
    );
  const { json } = command.optsWithGlobals<Reporting>();
  if (!json) print(visibleLine(`Session ${last.session} of ${last.agent}, in ${last.project}`));
  await show(ledger.entries({ session: last.session }), json ? undefined : 'timeline');
}

async function verify(_options: unknown, command: Command): Promise<void> {
  const { json, ...options } = command.optsWithGlobals<Reporting & VerifyOptions>();
  const verification = await verifyWithKey(options);
  if (json) printJson(verification);
  else print(...verificationLines(verification));
  if (!verification.ok) process.exitCode = 1;
}

/** Only root and the privileged daemon can read that daemon's key. */
async function verifyWithKey({ head, deep }: VerifyOptions): Promise<Verification> {
  const paths = resolvePaths();
  if (paths.protectedUid === undefined || process.geteuid?.() === 0)
    return (await import('../../../daemon/ledger/verify.ts')).verifyLedger(paths, { head, deep });
  if (deep)
    throw new UserError(
      `That would hold up the privileged daemon. Run \`sudo VIBESEC_HOME=${paths.state} vibesec logs verify --deep\`.`,
    );
  const client = await (await import('../daemon.ts')).connectToDaemon();
  return client.verifyLedger(head && `${head.id}:${head.hash}`);
}

async function exportAll(_options: unknown, command: Command): Promise<void> {
  const { format, output = '-', ...options } = command.optsWithGlobals<ExportOptions>();
  const { exportEntries } = await import('../../../daemon/ledger/export.ts');
  const text = exportEntries(readLedger(resolvePaths()).entries(await filterOf(options)), format);
  if (output === '-') return pipeline(text, process.stdout, { end: false });
  if (fs.existsSync(output)) throw new UserError(`${output} already exists. Remove it, or name another file.`);
  await pipeline(text, fs.createWriteStream(output, { flags: 'wx', mode: 0o600 }));
}

/** Without a style, prints JSON Lines. Says how many entries there were. */
async function show(entries: AsyncIterable<Entry | Sequel>, style: 'list' | 'timeline' | undefined): Promise<number> {
  const view = style && createView(style);
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const entry of entries) {
      count++;
      yield view ? `${view(entry).join('\n')}\n` : jsonLine(entry);
    }
  }
  await pipeline(lines, process.stdout, { end: false });
  return count;
}

function parseLimit(text: string): number {
  if (text === 'all') return Infinity;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Use a whole number, or "all".');
}

function parseHead(text: string): Mark {
  const mark = parseMark(text);
  if (mark) return mark;
  throw new InvalidArgumentError('Give the head as `vibesec logs verify` printed it.');
}

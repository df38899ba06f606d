import type { Command } from 'commander';
import { UserError } from '../../../daemon/errors.ts';
import type { SessionReport } from '../../../daemon/gate/report.ts';
import { counted, visibleLine } from '../../../daemon/text.ts';
import { connectIfRunning, connectToDaemon } from '../daemon.ts';
import { print, printJson, surelyFits, terminalWidth } from '../output.ts';
import { ageOf } from '../session-view.ts';

interface Options {
  readonly all?: boolean;
  readonly json?: boolean;
}

export default function define(command: Command): void {
  command
    .description('List the active sessions: supervised runs, guarded shells and hooked agents.')
    .option('-a, --all', 'also those that have ended since the daemon started')
    .option('--json', 'print a JSON array')
    .allowExcessArguments(false)
    .action(list);
  command
    .command('stop')
    .description('End every process of a session, detached ones too: with SIGINT, then SIGTERM, then SIGKILL.')
    .argument('<id>', 'the session, or the start of its id')
    .option('--json', 'print the outcome as JSON')
    .action(stop);
  command
    .command('resume')
    .description('Let a stopped agent act again in that session. Its limits count afresh.')
    .argument('<id>', 'the session, or the start of its id')
    .option('--json', 'print the outcome as JSON')
    .action(resume);
}

async function list({ all, json }: Options): Promise<void> {
  const known = (await (await connectIfRunning())?.sessions()) ?? [];
  const shown = known.filter(({ active }) => all || active);
  if (json) printJson(shown);
  else print(...(shown.length > 0 ? await sessionTable(shown) : ['No session is active.']));
}

async function stop(id: string, { json }: Options): Promise<void> {
  const client = await connectIfRunning();
  if (!client) throw new UserError(`There is no session ${visibleLine(id)}: the daemon is not running.`);
  const outcome = await client.stopSession(id);
  if (json) printJson(outcome);
  else print(`Stopped session ${outcome.id}: ${counted(outcome.ended, 'process', 'processes')} ended.`);
  if (outcome.left > 0) throw new UserError(`${counted(outcome.left, 'process', 'processes')} could not be ended.`);
}

/** A stop outlasts the daemon, so one is started if need be. */
async function resume(id: string, { json }: Options): Promise<void> {
  const outcome = await (await connectToDaemon()).resumeSession(id);
  if (json) printJson(outcome);
  else print(`Resumed session ${outcome.id}.`);
}

/** A row for each session, and below it where and what it runs. */
async function sessionTable(reports: readonly SessionReport[]): Promise<string[]> {
  const rows = [['ID', 'AGENT', 'KIND', 'STATE', 'AGE', 'ACTIONS', 'REFUSED'], ...reports.map(cellsOf)];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.flatMap((row, index) => {
    const { project, command } = reports[index - 1] ?? {};
    const detail = visibleLine([project, command].filter(Boolean).join(': '));
    const cells = row.map((cell, column) => cell.padEnd(widthOf(column)));
    return [cells.join('  ').trimEnd(), ...(detail ? [`  ${detail}`] : [])];
  });
  if (lines.every(surelyFits)) return lines;
  const { fit } = await import('../layout.ts');
  return lines.map((line) => (line.startsWith(' ') ? fit(line, terminalWidth()) : line));
}

/** The id is whole, as `logs --session` needs it. */
function cellsOf({ id, agent, kind, active, stopped, startedAt, allowed, approved, refused }: SessionReport): string[] {
  const state = stopped ? 'stopped' : active ? 'active' : 'ended';
  const counts = [allowed + approved + refused, refused].map(String);
  return [id, agent, kind, state, ageOf(startedAt), ...counts].map(visibleLine);
}

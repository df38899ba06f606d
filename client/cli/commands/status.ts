import type { Command } from 'commander';
import { serviceIsDown } from '../../../daemon/lifecycle/ensure.ts';
import { resolvePaths } from '../../../daemon/paths.ts';
import { counted, visible, visibleLine } from '../../../daemon/text.ts';
import { DECISIONS } from '../../../daemon/verdict.ts';
import type { PolicyDescription, Status } from '../../sdk/index.ts';
import { connectIfRunning } from '../daemon.ts';
import { decisionLabel, localTime, paint, print, printJson, surelyFits } from '../output.ts';

type Row = readonly [lead: string, text: string];

/** As for a system service. */
const EXIT_NOT_RUNNING = 3;
const MAX_RULES = 12;
const INDENT = 11;

const TRUST: Readonly<Record<PolicyDescription['trust'], string>> = {
  absent: 'no policy file here',
  trusted: 'policy file trusted',
  untrusted: 'policy file not trusted: it can only tighten. See `vibesec trust`',
  changed: 'policy file changed since it was trusted. See `vibesec trust`',
};

export default function status(command: Command): void {
  command
    .description(
      `Show the daemon, the active rules and the event counts. Exits ${EXIT_NOT_RUNNING} if it is not running.`,
    )
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: true }) => {
      const report = await (await connectIfRunning())?.status(process.cwd());
      if (json) printJson({ running: report !== undefined, ...report });
      else print(...(report ? await linesOf(describe(report)) : [notRunning()]));
      if (!report) process.exitCode = EXIT_NOT_RUNNING;
    });
}

function notRunning(): string {
  const { protectedUid } = resolvePaths();
  if (protectedUid !== undefined) return serviceIsDown(protectedUid);
  return 'The daemon is not running. `vibesec start` or any guarded action starts it.';
}

function describe(report: Status): Row[] {
  const { version, pid, startedAt, url, urlError, otlp, approvers, pending, counts, policy, policyError } = report;
  const answers = Object.entries(counts.answers).flatMap(([answer, count]) =>
    count > 0 ? [`${count} ${answer}`] : [],
  );
  return [
    row('Daemon', `running since ${localTime(startedAt)}, pid ${pid}, version ${version}`),
    ...(report.privileged ? [row('Service', 'privileged: only root can stop or change it')] : []),
    ...(url ? [row('API', `${url}/v1`)] : []),
    ...(urlError ? [row(url ? '' : 'API', paint('red', visibleLine(urlError)))] : []),
    ...(otlp ? describeExport(otlp) : []),
    row('Events', `${counts.allow} allowed, ${counts.ask} asked, ${counts.block} blocked`),
    ...(answers.length > 0 ? [row('Answers', answers.join(', '))] : []),
    row(
      'Approvals',
      `${pending} pending, ${counted(approvers, 'approver')} connected${report.passphrase ? '; they need the passphrase' : ''}`,
    ),
    ...(policy
      ? describeRules(policy)
      : [row('Rules', paint('red', `every action is refused: ${visible(policyError ?? '')}`))]),
  ];
}

function describeExport({ endpoint, backlog, error }: NonNullable<Status['otlp']>): Row[] {
  const unsent = backlog === undefined ? '' : `, ${counted(backlog, 'entry', 'entries')} to send`;
  return [row('Export', visibleLine(endpoint) + unsent), ...(error ? [row('', paint('red', visibleLine(error)))] : [])];
}

function describeRules({ settings, trust, rules }: PolicyDescription): Row[] {
  const byDecision = DECISIONS.map((kind) => `${rules.filter(({ decision }) => decision === kind).length} ${kind}`);
  const own = rules.filter(({ layer }) => ['admin', 'team', 'user', 'project'].includes(layer));
  return [
    row('Project', TRUST[trust]),
    row('Rules', `${rules.length} active (${byDecision.join(', ')}), preset ${settings.preset}`),
    ...own
      .slice(0, MAX_RULES)
      .map(({ decision, id, layer }) => row('', `${decisionLabel(decision)} ${visibleLine(id)} (${layer})`)),
    row('', paint('dim', '`vibesec policy` lists them all')),
  ];
}

function row(label: string, text: string): Row {
  return [paint('bold', label.padEnd(INDENT)), text];
}

async function linesOf(rows: readonly Row[]): Promise<string[]> {
  if (rows.every(([, text]) => surelyFits(' '.repeat(INDENT) + text))) return rows.map((cells) => cells.join(''));
  const { hanging } = await import('../layout.ts');
  return rows.flatMap(([lead, text]) => hanging(lead, text));
}

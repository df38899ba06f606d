import type { Command } from 'commander';
import { visible, visibleLine } from '../../../daemon/text.ts';
import { findingLines, resultText, rollbackOffer, type VerifyReport } from '../../../daemon/verify/report.ts';
import { runVerification } from '../../../shim/verify/runner.ts';
import { paint, print, printJson } from '../output.ts';

export default function verify(command: Command): void {
  command
    .description(
      "Find the project's build and tests, run them through the gate, and scan it. Exits with 1 unless all pass.",
    )
    .option('--json', "print the result as JSON, without the commands' own output")
    .action(async ({ json }: { json?: boolean }) => {
      const live = {
        onStart: (text: string) => print(paint('bold', `$ ${visibleLine(text)}`)),
        onOutput: (text: string) => void process.stdout.write(text),
      };
      const report = (await runVerification(json ? {} : live)).report as VerifyReport;
      if (!report.passed) process.exitCode = 1;
      if (json) printJson(report);
      else print(...reportLines(report));
    });
}

function reportLines(report: VerifyReport): string[] {
  const { commands, passed, summary, checkpoint } = report;
  const lines = commands.flatMap((result) => [
    visibleLine(resultText(result)),
    // The output of what did run has been shown.
    ...(result.output && result.exitCode === undefined ? [visible(result.output)] : []),
  ]);
  return [
    ...(commands.length > 0
      ? ['', ...lines]
      : ['Name the commands with `verify: { commands: [...] }` in the policy, and run `vibesec trust`.']),
    ...findingLines(report),
    `${passed ? paint('green', 'Verified') : paint('red', 'Not verified')}: ${visibleLine(summary)}.`,
    ...(checkpoint ? [rollbackOffer(report)] : []),
  ];
}

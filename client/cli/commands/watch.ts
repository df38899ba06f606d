import path from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../../../daemon/errors.ts';
import { jsonLine } from '../../../daemon/ledger/json-line.ts';
import { visibleLine } from '../../../daemon/text.ts';
import type { WatchEvent } from '../../sdk/index.ts';
import { connectToDaemon } from '../daemon.ts';
import { paint, print } from '../output.ts';
import { findingLines } from '../scan/view.ts';

export default function watch(command: Command): void {
  command
    .description('Report new findings, changes to protected files and mass deletion in a project, until interrupted.')
    .argument('[path]', 'a directory of the project', '.')
    .option('--json', 'print JSON Lines')
    .action(async (directory: string, { json }: { json?: boolean }) => {
      const client = await connectToDaemon();
      const follow = path.resolve(directory);
      let project: string | undefined;
      const { promise: failure, resolve: fail } = Promise.withResolvers<string>();
      const subscription = await client.subscribe(
        (message) => {
          if (message.type === 'disconnected')
            console.error('The daemon has stopped. Nothing is watched until it is back.');
          if (message.type === 'error') fail(message.error);
          if (message.type !== 'watch') return;
          const { event } = message;
          if (event.kind === 'started' || event.kind === 'failed') project ??= event.project;
          if (event.project !== project) return;
          if (json) process.stdout.write(jsonLine({ time: new Date().toISOString(), ...event }));
          else if (event.kind !== 'failed')
            print(`${paint('dim', new Date().toTimeString().slice(0, 8))} ${textOf(event)}`);
          if (event.kind === 'failed') fail(event.summary);
        },
        { watch: true, verdicts: false, follow },
      );
      const why = await failure;
      subscription.close();
      throw new UserError(visibleLine(why));
    });
}

function textOf(event: WatchEvent): string {
  if (event.kind === 'finding') return findingLines(event.finding, event.finding.file).join('\n');
  const summary = visibleLine(event.summary);
  return event.kind === 'started' ? `${summary}; Ctrl-C stops` : `${paint(['bold', 'yellow'], 'WARNING')} ${summary}`;
}

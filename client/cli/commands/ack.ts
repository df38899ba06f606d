import { type Command, InvalidArgumentError } from 'commander';
import { connectToDaemon } from '../daemon.ts';
import { print, printJson } from '../output.ts';
import { statusLines } from '../review/view.ts';

export default function ack(command: Command): void {
  command
    .description('Acknowledge the staged, unstaged and untracked changes as they are now, for one commit by an agent.')
    .argument('[fingerprint]', 'from `vibesec review`: refuse if anything has changed since', parseFingerprint)
    .option('--json', 'print what was acknowledged as JSON')
    .action(async (fingerprint: string | undefined, { json }: { json?: boolean }) => {
      const review = await (await connectToDaemon()).acknowledge({ cwd: process.cwd(), fingerprint });
      if (json) printJson(review);
      else print(...statusLines(review));
    });
}

function parseFingerprint(text: string): string {
  if (/^[\da-f]{64}$/.test(text)) return text;
  throw new InvalidArgumentError('Give the whole fingerprint that `vibesec review` printed, or none.');
}

import { Command } from 'commander';
import { messageOf, UserError } from '../../daemon/errors.ts';
import { packageVersion } from '../../daemon/paths.ts';
import { COMMANDS, loadCommand } from './table.ts';

/** Only the command that was asked for is loaded: start-up time is mostly imports. */
async function buildProgram([first, second]: readonly string[]): Promise<Command> {
  const program = new Command('vibesec')
    .description('A deterministic firewall between AI coding agents and your machine')
    .version(packageVersion())
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.');
  const isAlone = Object.hasOwn(COMMANDS, first ?? '') && first !== 'completion';
  for (const [name, [summary]] of Object.entries(COMMANDS)) {
    if (isAlone && name !== first) continue;
    const command = program.command(name).summary(summary).description(summary);
    if (name !== (first === 'help' ? second : first)) continue;
    checkDirectory(name);
    await loadCommand(command);
  }
  return program;
}

/** The commands that mend things must work from a directory that has been deleted. */
function checkDirectory(command: string): void {
  try {
    process.cwd();
  } catch {
    if (/^(?:doctor|unprotect|uninstall|status|start|stop|logs|approve|deny|pending)$/.test(command))
      return process.chdir('/');
    throw new UserError('The current directory no longer exists: `cd` to one that does.');
  }
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

// Left to itself, Node would spend some milliseconds on freeing its memory.
process.once('beforeExit', () => process.exit());

buildProgram(process.argv.slice(2))
  .then((program) => program.parseAsync())
  .catch(async (error: unknown) => {
    const { visible } = await import('../../daemon/text.ts');
    const expected = error instanceof UserError || (error instanceof Error && 'syscall' in error);
    console.error(expected ? `vibesec: ${visible(messageOf(error))}` : error);
    process.exitCode = 1;
  });

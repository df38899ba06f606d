#!/usr/bin/env node
import { messageOf, UserError } from './errors.ts';
import { claimInstance } from './lifecycle/claim.ts';
import { EXIT_ALREADY_RUNNING } from './lifecycle/run-directory.ts';
import { packageVersion, resolvePaths } from './paths.ts';
import { refuseOldNode } from './system/node-version.ts';

const USAGE = `Usage: vibesecd

Runs the VibeSec daemon in the foreground, until SIGTERM or SIGINT. Clients start it on demand, so this is for service
managers and for watching it start. State lives in ~/.vibesec, or in VIBESEC_HOME.

Options:
  -V, --version  print the version
  -h, --help     print this text`;

/** The lock comes before the imports, so that the losers of a race to start cost little. */
async function main([option]: readonly string[]): Promise<void> {
  if (option === '-h' || option === '--help') return console.log(USAGE);
  if (option === '-V' || option === '--version') return console.log(packageVersion());
  if (option !== undefined) throw new UserError(`Unknown argument ${option}. Add --help for usage.`);

  const paths = resolvePaths();
  if (paths.protectedUid !== undefined) await checkPrivileged(paths.protectedUid);
  const claim = claimInstance(paths);
  if (!claim) {
    console.error(`vibesecd: already running for ${paths.state}`);
    process.exit(EXIT_ALREADY_RUNNING);
  }
  process.on('exit', () => claim.release());
  const { runDaemon } = await import('./daemon.ts');
  await runDaemon(paths, claim);
}

async function checkPrivileged(uid: number): Promise<void> {
  if (process.geteuid?.() === uid || process.geteuid?.() === 0)
    throw new UserError('The privileged service guards this user, and only the service manager starts it.');
  (await import('./service/root-owned.ts')).requireRootOwned();
}

// Whoever started the daemon reads a start-up failure from stderr, and then hangs up.
process.stderr.on('error', () => {});

refuseOldNode('vibesecd');
main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`vibesecd: ${messageOf(error)}`);
  process.exit(1);
});

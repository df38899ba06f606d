import type { Command } from 'commander';
import { resolvePaths } from '../../../daemon/paths.ts';
import { counted } from '../../../daemon/text.ts';
import { checkLaunch } from '../../../shim/sandbox/check.ts';
import { agentIn } from '../../../shim/supervisor/model-keys.ts';
import { openLink } from '../../../shim/supervisor/link.ts';
import { print, printJson } from '../output.ts';
import type { Consent } from '../prompts.ts';

interface Options extends Consent {
  readonly agent?: string;
}

export default function trust(command: Command): void {
  command
    .description(
      "Show what is new in this project's policy file, and in what it would make an agent run or obey, and trust that. " +
        'For people only.',
    )
    .argument('[command...]', 'what `vibesec run` is to start: its unpinned packages are then included')
    .option('--agent <id>', 'which agent that is, where its command does not show it')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print the result as JSON')
    .action(trustAll);
}

async function trustAll(command: readonly string[], options: Options): Promise<void> {
  const { json, agent = agentIn(command) } = options;
  const { trustProject } = await import('../policy/trust.ts');
  const policy = await trustProject(options);
  const link = openLink(resolvePaths());
  const check = await checkLaunch(link, { agent, command, cwd: process.cwd() }, 'never').finally(() => link.close());
  const findings = check.untrusted;
  if (findings.length > 0) {
    const { trustWorkspace } = await import('../workspace-trust.ts');
    await trustWorkspace(check, 'Nothing was trusted.', options);
  }
  if (json) printJson({ ...policy, trusted: true, findings });
  else if (findings.length > 0) print(`Trusted ${counted(findings.length, 'finding')}`);
  else if (!policy)
    print('Nothing here waits to be trusted, and there is no project policy. `vibesec init` writes one');
}

import type { Command } from 'commander';
import { count } from '../options.ts';
import type { AddOptions } from '../policy/add.ts';
import type { ReplayOptions } from '../policy/replay.ts';
import type { Consent } from '../prompts.ts';
import type { TestOptions } from '../policy/test.ts';

export default function policy(command: Command): void {
  command
    .description('List the rules in force here, by layer, or show one of them')
    .enablePositionalOptions()
    .argument('[rule]', "a rule's id")
    .option('--json', 'print JSON')
    .action(async (id: string | undefined, { json }: { json?: boolean }) =>
      (await import('../policy/list.ts')).listPolicy(id, json),
    );

  command
    .command('add')
    .description("add a rule to the project's policy; with no options, by prompts")
    .option('-d, --decision <decision>', 'allow, ask or block')
    .option('--command <pattern>', 'in quotes, such as "helm upgrade --force"; repeat it for several', collect)
    .option('--command-pattern <regex>', 'RE2, on each parsed command')
    .option('--resource <glob...>', 'a path or a host')
    .option('--program <name...>', "a program's name")
    .option('--effect <kind...>', 'such as read, write, delete or network')
    .option('--operation <name...>', "the effect's operation")
    .option('--server <name...>', 'an MCP server')
    .option('--tool <name...>', 'an MCP tool')
    .option('--agent <id...>', 'only for these agents')
    .option('--branch <name...>', 'only on these branches')
    .option('--environment <name...>', 'only in these environments')
    .option('--overrides <id...>', 'the stricter rules that it lifts')
    .option('--id <id>', "the rule's id (default: made from its conditions)")
    .option('--reason <text>', 'why')
    .option('--instead <text>', 'the safe alternative')
    .option('--example <command>', 'a command that the rule is meant for, in quotes; repeat it for several', collect)
    .option('--user', 'add it to your own policy, for every project')
    .option('--json', 'print the result as JSON')
    .action(async (options: AddOptions) => (await import('../policy/add.ts')).addRule(options));

  command
    .command('test')
    .description("check every rule's examples, and point out rules that have no effect; exits 1 on a failure")
    .argument('[file]', "a policy file to try in place of the project's")
    .option('--no-builtin', 'leave out the built-in rules')
    .option('--json', 'print the result as JSON')
    .action(async (file: string | undefined, options: TestOptions) =>
      (await import('../policy/test.ts')).testPolicy(file, options),
    );

  command
    .command('sync')
    .description('fetch the team policies that `extends` pins, and show what they change; for people only')
    .argument('[file]', 'fetch ahead for this policy file, before it is put in place')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print the result as JSON')
    .action(async (file: string | undefined, options: Consent) =>
      (await import('../policy/sync.ts')).syncPolicy(file, options),
    );

  command
    .command('replay')
    .description("show which of this project's past verdicts a policy would change")
    .argument('[file]', "a policy file to try in place of the project's")
    .option('-n, --limit <count>', 'how many of the latest verdicts to replay', count, 10_000)
    .option('--json', 'print the result as JSON')
    .action(async (file: string | undefined, options: ReplayOptions) =>
      (await import('../policy/replay.ts')).replayPolicy(file, options),
    );
}

/** One value an option, or an unquoted `git push` would be taken for all of `git` and all of `push`. */
function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

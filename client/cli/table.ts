import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { UserError } from '../../daemon/errors.ts';
import { INSIDE, resolvePaths } from '../../daemon/paths.ts';

/** Each file of `commands/` adds its arguments, options and action to the command that it is handed. */
type Load = () => Promise<{ readonly default: (command: Command) => void }>;

export const COMMANDS: Readonly<Record<string, readonly [summary: string, load: Load]>> = {
  init: ['set up this project: policy, daemon and agent hooks', () => import('./commands/init.ts')],
  protect: ['hook the installed agents', () => import('./commands/protect.ts')],
  unprotect: ['take the hooks out again', () => import('./commands/unprotect.ts')],
  doctor: ['prove that each agent is guarded', () => import('./commands/doctor.ts')],
  shell: ['open a guarded shell', () => import('./commands/shell.ts')],
  env: ['print the exports that guard the current shell', () => import('./commands/env.ts')],
  exec: ['run a command, or read or write a file, through the gate', () => import('./commands/exec.ts')],
  run: ['supervise an agent, optionally in a sandbox', () => import('./commands/run.ts')],
  sessions: ['list, stop and resume sessions', () => import('./commands/sessions.ts')],
  mcp: ['guard an MCP server', () => import('./commands/mcp.ts')],
  check: ['print a verdict; nothing runs or is recorded', () => import('./commands/check.ts')],
  explain: ['show how a verdict comes about', () => import('./commands/explain.ts')],
  approve: ['answer waiting requests', () => import('./commands/approve.ts')],
  deny: ['refuse a waiting request', () => import('./commands/deny.ts')],
  pending: ['list waiting requests', () => import('./commands/pending.ts')],
  review: ['walk through the changes that wait for a commit', () => import('./commands/review.ts')],
  ack: ['acknowledge those changes, so that an agent may commit them', () => import('./commands/ack.ts')],
  checkpoint: ['take, list and compare checkpoints', () => import('./commands/checkpoint.ts')],
  rollback: ['undo a destructive action', () => import('./commands/rollback.ts')],
  verify: ["run the project's build, tests and scan", () => import('./commands/verify.ts')],
  scan: ['find credentials and dangerous code', () => import('./commands/scan.ts')],
  watch: ['report secrets and dangerous changes as they happen', () => import('./commands/watch.ts')],
  ui: ['open the dashboard', () => import('./commands/ui.ts')],
  logs: ['read, verify and export the ledger', () => import('./commands/logs.ts')],
  policy: ['show, add and test rules', () => import('./commands/policy.ts')],
  trust: ["trust this project's policy, hooks and MCP servers", () => import('./commands/trust.ts')],
  token: ['manage tokens for the TCP API', () => import('./commands/token.ts')],
  passphrase: ['set the secret that approving needs', () => import('./commands/passphrase.ts')],
  service: ['install or remove the systemd or launchd service', () => import('./commands/service.ts')],
  uninstall: ['remove the hooks, the service, the daemon and its state', () => import('./commands/uninstall.ts')],
  completion: ['print shell completions', () => import('./commands/completion.ts')],
  start: ['start the daemon', () => import('./commands/start.ts')],
  stop: ['stop the daemon', () => import('./commands/stop.ts')],
  status: ['show the daemon, active rules and event counts', () => import('./commands/status.ts')],
};

export async function loadCommand(command: Command): Promise<void> {
  (await COMMANDS[command.name()]?.[1]())?.default(command);
  if (!/^(?:scan|verify|mcp|completion)$/.test(command.name())) command.hook('preAction', refuseInSandbox);
}

/** There the daemon would seem to be down, the ledger empty and the policy the default. Only the agent socket is seen. */
function refuseInSandbox(command: Command): void {
  if (!existsSync(`${INSIDE}/channel`)) return;
  const { agentSocket, logs } = resolvePaths();
  if (existsSync(agentSocket) && !existsSync(logs))
    throw new UserError(
      `\`vibesec ${command.name()}\` does not work inside a sandbox, which hides the daemon's state. Run it outside.`,
    );
}

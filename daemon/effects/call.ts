import path from 'node:path';
import type { Command } from '../effect.ts';
import type { Invocation } from '../shell/host.ts';
import { LimitError, MAX_COMMANDS } from '../shell/limits.ts';
import { runShell } from '../shell/shell.ts';
import { EMPTY, isKnown, type Value } from '../shell/value.ts';
import { type Exports, extendExports, NO_EXPORTS } from '../shell/variables.ts';
import { exportsOn } from './environment.ts';
import { filesAt } from './files/at.ts';
import type { Files } from './files/files.ts';
import { interpret, reach } from './flow.ts';
import { announce, type Context, inside, runProgram } from './launch.ts';
import type { Call, Launch, Remote, Result, Site, Stated } from './program.ts';
import type { Scene } from './scene.ts';
import { ShellHost } from './shell-host.ts';

const STDIN = /^\/(?:dev\/(?:stdin|fd\/0)|proc\/self\/fd\/0)$/;

/** What a model gets. Plain data are own properties, so `{ ...call }` is a `Site`. */
export class ProgramCall implements Call {
  readonly word: Value;
  readonly args: readonly Value[];
  readonly stdin: Value | undefined;
  readonly cwd: string | undefined;
  readonly remote: Remote | undefined;
  readonly inScript: boolean;
  readonly captured: boolean;
  readonly readers: readonly string[] | undefined;
  readonly beingRead: readonly string[] | undefined;
  readonly conditions: readonly object[];
  readonly scene: Scene;
  readonly files: Files;
  private readonly exports: Exports;
  readonly name: string;
  readonly command: Command;
  private readonly context: Context;

  constructor(name: string, invocation: Invocation, command: Command, context: Context) {
    this.name = name;
    this.command = command;
    this.context = context;
    this.word = invocation.argv[0] ?? EMPTY;
    this.args = invocation.argv.slice(1);
    this.stdin = invocation.stdin;
    this.cwd = invocation.cwd;
    this.remote = context.remote;
    this.inScript = context.inScript;
    this.readers = invocation.readers;
    this.beingRead = invocation.pipeline?.beingRead;
    this.captured = invocation.readers?.length !== 0;
    this.conditions = invocation.conditions;
    this.scene = context.pass.scene;
    this.exports = extendExports(invocation.inherited, invocation.changes);
    this.files = filesWithStdin(this.scene, this, this.stdin);
  }

  readonly variable: Call['variable'] = (name) => this.exports.get(name);

  readonly environment: Call['environment'] = () => {
    const entries = [...this.exports.names()].map((name) => [name, this.exports.get(name)] as const);
    return new Map(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
  };

  readonly emit: Call['emit'] = (effect: Stated) => {
    const tags = effect.tags ?? [];
    const remote = this.remote && !tags.includes('remote');
    this.scene.record({ ...effect, tags: remote ? [...tags, 'remote'] : tags, command: this.command });
  };

  readonly show: Call['show'] = (data) => reach(this.scene, this, data, { operation: 'show' });

  readonly send: Call['send'] = (data, to) => reach(this.scene, this, data, { operation: 'send', to });

  readonly interpret: Call['interpret'] = (code) => interpret(this.scene, this, code);

  readonly run: Call['run'] = async (argv, launch = {}) => {
    if (argv.length === 0) return { stdout: EMPTY };
    const { context, inherited, changes, ...start } = await this.prepare(launch);
    if (++context.pass.progress.commands > MAX_COMMANDS)
      throw new LimitError(`the action runs more than ${MAX_COMMANDS} commands`);
    const invocation: Invocation = { ...start, argv, inherited, changes };
    return runProgram(invocation, announce(invocation, context), context);
  };

  readonly shell: Call['shell'] = async (text, launch = {}): Promise<Result> => {
    const { context, inherited, changes, ...start } = await this.prepare(launch);
    const { parameters, options } = launch;
    const exports = extendExports(inherited, changes);
    interpret(this.scene, this, text);
    return runShell(text, { ...start, exports, parameters, options, toTerminal: false }, new ShellHost(context));
  };

  private async prepare(launch: Launch): Promise<Omit<Invocation, 'argv'> & { context: Context }> {
    const remote = launch.remote ?? this.remote;
    const context = inside(this.context, { parent: this.command, remote, inScript: launch.inScript ?? this.inScript });
    const cleared = launch.remote ? exportsOn(launch.remote) : NO_EXPORTS;
    return {
      context,
      cwd: await this.directoryFor(launch),
      inherited: launch.clearEnv ? cleared : this.exports,
      changes: new Map(Object.entries(launch.env ?? {})),
      stdin: 'stdin' in launch ? launch.stdin : this.stdin,
      readers: this.readers,
      conditions: this.conditions,
    };
  }

  private async directoryFor({ cwd, remote }: Launch): Promise<string | undefined> {
    const from = remote ? undefined : this.cwd;
    if (!cwd) return from;
    if (!remote && !this.remote) return this.files.resolve(cwd);
    return isKnown(cwd) && (from !== undefined || path.isAbsolute(cwd.text))
      ? path.resolve(from ?? '/', cwd.text)
      : undefined;
  }
}

/** The file system, in which `/dev/stdin` reads as the command's input. */
export function filesWithStdin(scene: Scene, site: Site, stdin: Value | undefined): Files {
  const files = filesAt(scene, site);
  if (!stdin) return files;
  return {
    ...files,
    read: async (file, options) => (STDIN.test(file.text) ? stdin : files.read(file, options)),
    readTree: async (file, skip) => (STDIN.test(file.text) ? stdin : files.readTree(file, skip)),
    peek: async (file) => (STDIN.test(file.text) ? stdin : files.peek(file)),
    copy: (from, to, options) =>
      STDIN.test(from.text) ? files.write(to, { mode: 'replace', content: stdin }) : files.copy(from, to, options),
  };
}

import type { Command, Operation } from '../effect.ts';
import { isSecretVariable } from '../secrets/variables.ts';
import type { Announcement, Host, Invocation, Output, Place, Progress, Sourced } from '../shell/host.ts';
import { literal, UNKNOWN, type Value } from '../shell/value.ts';
import type { DirectoryEntry } from '../workspace/workspace.ts';
import { filesWithStdin } from './call.ts';
import { secretNamed, secretVariablesIn } from './environment.ts';
import type { Files } from './files/files.ts';
import { createOverlay } from './files/overlay.ts';
import { noteUnset, scratchDirectory } from './files/scratch.ts';
import { interpret, reach } from './flow.ts';
import { announce, type Context, inside, runProgram, siteOf } from './launch.ts';
import { contact, destinationOf, downloadFrom, type Requester } from './network.ts';
import { readScript } from './programs/shells.ts';

/** bash opens a connection for a redirection to such a path. */
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\//;
/** bash numbers its `<( )` streams down from here; counting up keeps them apart just as well. */
const FIRST_STREAM: number = 63;
const MAX_SECRET_BYTES: number = 1024 * 1024;

/** Turns what the shell evaluator meets into effects. */
export class ShellHost implements Host {
  readonly progress: Progress;
  readonly depth: number;
  readonly inScript: boolean;
  private readonly context: Context;

  constructor(context: Context) {
    this.context = context;
    this.progress = context.pass.progress;
    this.depth = context.depth;
    this.inScript = context.inScript;
  }

  within(command: Command | undefined, inScript: boolean): Host {
    return new ShellHost(inside(this.context, { parent: command, inScript }));
  }

  assume(name: string, open: boolean): Value | undefined {
    const { pass, remote } = this.context;
    if (open || remote || pass.missing === 'unknown')
      return isSecretVariable(name) ? secretNamed(name) : (scratchDirectory(name) ?? UNKNOWN);
    noteUnset(pass.scene, name);
    if (pass.missing === 'unset' && !this.inScript) pass.guessed = true;
    return undefined;
  }

  announce(announcement: Announcement): Command {
    return announce(announcement, this.context);
  }

  run(invocation: Invocation, command: Command): Promise<Output> {
    return runProgram(invocation, command, this.context);
  }

  async source(path: Value, stdin: Value | undefined, place: Place): Promise<Sourced> {
    const from = this.at(place, stdin);
    const { text, inScript } = await readScript(from, path);
    const variables = await this.secretsIn(text);
    if (variables) return { kind: 'variables', variables };
    interpret(from.scene, from, text);
    return { kind: 'code', text, inScript };
  }

  async secretsIn({ origins }: Value): Promise<ReadonlyMap<string, Value> | undefined> {
    const files = origins.flatMap((origin) => (origin.kind === 'secret-file' ? [origin.read.resource] : []));
    if (files.length === 0) return undefined;
    const { workspace } = this.context.pass.scene;
    const texts = await Promise.all(files.map((file) => workspace.readText(file, MAX_SECRET_BYTES)));
    return secretVariablesIn(texts.join('\n'));
  }

  async read(path: Value, place: Place): Promise<Value> {
    const host = SOCKET.exec(path.text)?.[1];
    if (host === undefined) return this.files(place).read(path, { text: true });
    contact(this.at(place), destinationOf(host));
    return downloadFrom(path.text);
  }

  reads(): readonly string[] {
    return this.context.pass.scene.state(createOverlay).reads;
  }

  async write(
    path: Value,
    content: Value,
    append: boolean,
    place: Place,
    beingRead?: readonly string[],
  ): Promise<void> {
    const host = SOCKET.exec(path.text)?.[1];
    if (host !== undefined) return contact(this.at(place), destinationOf(host), content);
    return this.files(place).write(path, { mode: append ? 'append' : 'replace', content, beingRead });
  }

  async stream(content: Value, place: Place): Promise<Value> {
    const path = literal(`/dev/fd/${FIRST_STREAM + this.context.pass.streams++}`);
    await this.files(place).write(path, { mode: 'replace', content });
    return path;
  }

  resolve(path: Value, place: Place): Promise<string | undefined> {
    return this.context.remote ? Promise.resolve(undefined) : this.files(place).resolve(path);
  }

  type(path: Value, place: Place): Promise<string> {
    return this.files(place).type(path);
  }

  list(directory: Value, place: Place): Promise<readonly DirectoryEntry[] | undefined> {
    return this.files(place).list(directory);
  }

  show(data: Value, { cwd, command }: Place): void {
    reach(this.context.pass.scene, siteOf(this.context, cwd, command), data, { operation: 'show' });
  }

  interpret(code: Value, { cwd, command }: Place): void {
    interpret(this.context.pass.scene, siteOf(this.context, cwd, command), code);
  }

  report(operation: Operation<'unknown'>, summary: string, { command }: Place): void {
    const { pass, parent } = this.context;
    pass.scene.record({ kind: 'unknown', operation, resource: '', tags: [], summary, command: command ?? parent });
  }

  private files({ cwd, command }: Place, stdin?: Value): Files {
    return filesWithStdin(this.context.pass.scene, siteOf(this.context, cwd, command ?? this.context.parent), stdin);
  }

  private at(place: Place, stdin?: Value): Requester {
    const site = siteOf(this.context, place.cwd, place.command);
    return { ...site, scene: this.context.pass.scene, files: this.files(place, stdin) };
  }
}

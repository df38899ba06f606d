#!/usr/bin/env node
/*
 * This is `dist/vibesec.js`. Compiling is up to a third of a command's time, so V8's bytecode for each chunk is kept
 * beside that chunk. Node's own compile cache needs a directory of the user's: here, only someone who may change the
 * program may change its bytecode. Where the package is read-only, each run compiles afresh.
 */
import { accessSync, constants, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { refuseOldNode } from '../../daemon/system/node-version.ts';

/** The build fills in the chunk that holds `main.ts`. */
declare const MAIN_CHUNK: string;

interface Module {
  exports: unknown;
}
type Chunk = (exports: unknown, require: typeof load, module: Module, file: string, directory: string) => void;

const directory: string = import.meta.dirname;
const fromNode: NodeJS.Require = createRequire(import.meta.filename);
const loaded = new Map<string, Module>();
const unsaved = new Map<string, Script>();
const sources = new Map<string, string>();

/** A command that is still running after this long may well meet an upgrade. */
const LASTING_MS = 1000;

refuseOldNode('vibesec');
process.on('exit', save);
setTimeout(() => ifPossible(keepSources), LASTING_MS).unref();
load(`./${MAIN_CHUNK}`);

function load(name: string): unknown {
  if (!name.startsWith('./')) return fromNode(name);
  const known = loaded.get(name);
  if (known) return known.exports;
  const module: Module = { exports: {} };
  loaded.set(name, module);
  const file = directory + name.slice(1);
  (compile(file).runInThisContext() as Chunk)(module.exports, load, module, file, directory);
  return module.exports;
}

function compile(file: string): Script {
  // V8 compares only the length of the source. A chunk's name holds a hash of it.
  const cache = `${file}.${process.version}-${process.arch}.bytecode`;
  const source = `(function (exports, require, module, __filename, __dirname) {${sourceOf(file)}\n})`;
  const script = new Script(source, { filename: file, cachedData: ifPossible(() => readFileSync(cache)) });
  if (script.cachedDataRejected !== false) unsaved.set(cache, script);
  return script;
}

function sourceOf(file: string): string {
  return sources.get(file) ?? readFileSync(file, 'utf8');
}

/** An upgrade takes away the chunks that this process has not loaded yet. */
function keepSources(): void {
  for (const name of readdirSync(directory))
    if (/^vibesec\..*\.js$/.test(name)) sources.set(`${directory}/${name}`, sourceOf(`${directory}/${name}`));
}

/** At the end, as a function is compiled when it is first called. V8 takes a file on trust, so it appears only whole. */
function save(): void {
  for (const [cache, script] of unsaved) {
    ifPossible(() => {
      accessSync(directory, constants.W_OK);
      const draft = `${cache}.${process.pid}`;
      try {
        writeFileSync(draft, script.createCachedData(), { flag: 'wx', mode: 0o644, flush: true });
        renameSync(draft, cache);
      } finally {
        rmSync(draft, { force: true });
      }
    });
  }
}

/** Without bytecode a command is only slower. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

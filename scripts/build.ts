import { chmodSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, type OutputChunk } from 'rolldown';
import { licencesOf } from './licences.ts';

const root: string = path.resolve(import.meta.dirname, '..');
const dist: string = path.join(root, 'dist');

/** Besides these and the CLI, each `NAME.entry.ts` (a worker, a helper process) becomes `dist/NAME.js`. */
const PROGRAMS: Record<string, string> = {
  vibesecd: 'daemon/main.ts',
  sdk: 'client/sdk/index.ts',
};

const NATIVE: string[] = ['better-sqlite3', 'koffi', '@napi-rs/keyring'];

/** Nearly every command loads these, with their imports. One chunk of them all is read sooner than a chunk each. */
const COMMON: RegExp = /\/client\/cli\/(?:daemon|output)\.ts$/;

interface Extras {
  /** The entry's name holds a hash of its text, as a chunk's does. */
  readonly isHashed?: boolean;
  readonly define?: Record<string, string>;
}

function filesEnding(suffix: string): string[] {
  return ['daemon', 'shim', 'client', 'scripts']
    .flatMap((folder) =>
      readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`),
    )
    .filter((file) => file.endsWith(suffix));
}

/**
 * Start-up time is mostly the loading of files. So libraries are bundled, each program is bundled by itself, what it
 * imports on demand stays a chunk of its own, and all is CommonJS, which Node loads in a fraction of the time. No
 * program may use a top-level `await`.
 */
async function bundle(name: string, entry: string, { isHashed, define }: Extras = {}): Promise<OutputChunk[]> {
  const { output } = await build({
    cwd: root,
    input: { [name]: entry },
    platform: 'node',
    external: NATIVE,
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node26', define },
    logLevel: 'warn',
    // What one program imports on demand, another may need anyway.
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    output: {
      dir: dist,
      format: 'cjs',
      entryFileNames: isHashed ? `${name}.[hash].js` : `${name}.js`,
      chunkFileNames: `${name}.[name].[hash].js`,
      dynamicImportInCjs: false,
      comments: false,
      codeSplitting: { groups: [{ name: 'common', test: COMMON }] },
    },
  });
  const chunks = output.filter((file) => file.type === 'chunk');
  for (const { fileName, code } of chunks) if (code.startsWith('#!')) chmodSync(path.join(dist, fileName), 0o755);
  return chunks;
}

/** `dist/vibesec.js` is a launcher, which is told where the CLI proper is. */
async function bundleCli(): Promise<OutputChunk[]> {
  const chunks = await bundle('vibesec', 'client/cli/main.ts', { isHashed: true });
  const MAIN_CHUNK = JSON.stringify(chunks.find(({ isEntry }) => isEntry)?.fileName);
  await bundle('vibesec', 'client/cli/launcher.ts', { define: { MAIN_CHUNK } });
  return chunks;
}

async function bundleAll(): Promise<void> {
  const entries = filesEnding('.entry.ts').map((file) => [path.basename(file, '.entry.ts'), file] as const);
  const others = [...Object.entries(PROGRAMS), ...entries].map(([name, entry]) => bundle(name, entry));
  const chunks = (await Promise.all([bundleCli(), ...others])).flat();
  writeFileSync(path.join(dist, 'package.json'), '{ "type": "commonjs" }\n');
  writeFileSync(path.join(dist, 'LICENSES.txt'), licencesOf(chunks.flatMap(({ moduleIds }) => moduleIds)));
}

/** Each `NAME.build.ts` makes something that is not a Node program, and exports the function that does it. */
async function runSteps(): Promise<void> {
  for (const file of filesEnding('.build.ts')) {
    const step = (await import(path.join(root, file))) as { default: (dist: string) => Promise<void> };
    await step.default(dist);
  }
}

const began: Date = new Date();
rmSync(dist, { recursive: true, force: true });
await bundleAll();
await runSteps();
// For setup.sh: the build is whole, and holds every edit made before this file's time.
writeFileSync(path.join(dist, '.built'), '');
utimesSync(path.join(dist, '.built'), began, began);

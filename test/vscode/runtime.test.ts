import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { build } from 'esbuild';
import { packageFile } from '../../daemon/paths.ts';

test('what the extension and the dashboard bundle uses no built-in that an older editor or browser lacks', async () => {
  const root = packageFile('.');
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['client/vscode/extension.ts', 'client/vscode/view/main.tsx', 'client/web/main.tsx'],
    outdir: 'unwritten',
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  const tsc = [packageFile('node_modules/.bin/tsc'), '--lib', 'es2023', '--incremental', 'false', '--pretty', 'false'];
  const { stdout } = spawnSync(process.execPath, tsc, { cwd: root, encoding: 'utf8' });
  const tooNew = new Set(stdout.match(/^[\w/.-]+(?=\(\d+,\d+\): error)/gm));
  assert.ok(tooNew.size > 0, `the daemon uses newer built-ins, but tsc said: ${stdout}`);
  assert.deepEqual(
    Object.keys(metafile.inputs).filter((file) => tooNew.has(file)),
    [],
  );
});

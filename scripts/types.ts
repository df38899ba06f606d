import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'rolldown';
import { dts } from 'rolldown-plugin-dts';
import { packageFile } from '../daemon/paths.ts';

// Writes dist/sdk.d.ts. The SDK takes its types from all over the daemon, whose libraries are not installed with it.
const declarations: string = packageFile('dist/types');
execFileSync(packageFile('node_modules/.bin/tsc'), ['-p', packageFile('tsconfig.types.json')], { stdio: 'inherit' });
await build({
  input: { sdk: `${declarations}/client/sdk/index.d.ts` },
  external: (id) => !/^[./]/.test(id),
  treeshake: { moduleSideEffects: false },
  plugins: [dts({ dtsOnly: true, generator: 'oxc', tsconfig: false })],
  logLevel: 'silent',
  output: { dir: packageFile('dist') },
});
rmSync(declarations, { recursive: true });

import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../daemon/paths.ts';

/** Copies these parts of the package as it is shipped: without bytecode, which another test may be writing. */
export function copyPackage(to, names = ['dist', 'policies', 'package.json']) {
  for (const name of names)
    fs.cpSync(packageFile(name), path.join(to, name), { recursive: true, filter: (file) => !/\.bytecode/.test(file) });
}

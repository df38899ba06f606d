import type { Program } from '../program.ts';
import { inlinePrograms } from './consoles.ts';
import { containerPrograms } from './containers.ts';
import { databasePrograms } from './databases/index.ts';
import { factPrograms } from './facts.ts';
import { filePrograms } from './files/index.ts';
import { gitPrograms } from './git/index.ts';
import { guardPrograms } from './guard/index.ts';
import { interpreterPrograms } from './interpreters.ts';
import { networkPrograms } from './network/index.ts';
import { serverPrograms } from './network/servers.ts';
import { printingPrograms } from './printing.ts';
import { recipePrograms } from './recipes/index.ts';
import { shellPrograms } from './shells.ts';
import { systemPrograms } from './system/index.ts';
import { wrapperPrograms } from './wrappers/index.ts';
import { xargsPrograms } from './xargs.ts';

let byName: ReadonlyMap<string, Program> | undefined;

/** The model of a program. `python3.12` is found as `python`. */
export function findProgram(name: string): Program | undefined {
  // Gathered on first use, as some models look others up.
  byName ??= new Map(
    [
      filePrograms,
      gitPrograms,
      networkPrograms,
      containerPrograms,
      interpreterPrograms,
      inlinePrograms,
      serverPrograms,
      databasePrograms,
      systemPrograms,
      guardPrograms,
      factPrograms,
      printingPrograms,
      recipePrograms,
      shellPrograms,
      wrapperPrograms,
      xargsPrograms,
    ].flatMap((family) => Object.entries(family)),
  );
  return byName.get(name) ?? byName.get(/^(python|pypy|perl|ruby|php|node)[\d.]+$/.exec(name)?.[1] ?? '');
}

import type { Programs } from '../../program.ts';
import { deno } from './deno.ts';
import { just } from './just.ts';
import { make } from './make.ts';
import { mise } from './mise.ts';
import { packagePrograms } from './packages.ts';
import { pythonPrograms } from './python.ts';

/** Programs that run commands which a project's own files name. */
export const recipePrograms: Programs = { ...packagePrograms, ...pythonPrograms, make, gmake: make, just, mise, deno };

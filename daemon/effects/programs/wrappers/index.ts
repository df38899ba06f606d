import type { Call, Program, Programs, Result } from '../../program.ts';
import { herokuPsql, platformConnect } from '../databases/sql.ts';
import { erase } from '../files/erasers.ts';
import { byLeadingWords } from '../leading-words.ts';
import { objectStore } from '../network/uploaders.ts';
import { composer } from '../recipes/composer.ts';
import { monorepo } from '../recipes/monorepos.ts';
import { arch, chroot, env, later, osascript, typedInto } from './launchers.ts';
import { SUBCOMMANDS, WRAPPERS } from './table.ts';
import { type Wrapper, wrapping } from './wrapper.ts';

/** The models for a wrapper's other subcommands. */
const OTHERWISE: Programs = {
  tmux: typedInto,
  composer,
  lerna: monorepo,
  // Poe the Poet, as a plugin.
  poetry: async (call) => (call.args[0]?.text === 'poe' ? call.run(call.args) : undefined),
  gcloud: objectStore,
  heroku: herokuPsql,
  fly: platformConnect,
  flyctl: platformConnect,
  railway: platformConnect,
};

export const wrapperPrograms: Programs = {
  ...programsFrom(WRAPPERS),
  env,
  arch,
  chroot,
  at: later,
  batch: later,
  osascript,
};

const subcommands = byLeadingWords(SUBCOMMANDS, wrapping);

export async function followSubcommand(call: Call): Promise<Result | void> {
  const found = subcommands.find(call);
  return found?.entry(call, found.args);
}

/** One program for each first word, which picks the entry by its subcommand. */
function programsFrom(table: Readonly<Record<string, Wrapper>>): Programs {
  const wrappers = byLeadingWords(table, wrapping);
  const program: Program = async (call) => {
    const found = wrappers.find(call);
    if (found) return found.entry(call, found.args);
    return (Object.hasOwn(OTHERWISE, call.name) ? OTHERWISE[call.name] : erase)?.(call);
  };
  return Object.fromEntries(wrappers.names.map((name) => [name, program]));
}

import Sqlite, { type Database, type Options } from 'better-sqlite3';
import { codeOf, UserError } from '../errors.ts';
import { packageFile } from '../paths.ts';

/** The addon loads with the first database. It comes ready-made for x86-64 and arm64, but not for glibc before 2.34. */
export function openDatabase(file: string, options?: Options): Database {
  try {
    return new Sqlite(file, options);
  } catch (error) {
    if (!['ERR_DLOPEN_FAILED', 'MODULE_NOT_FOUND'].includes(codeOf(error) ?? '')) throw error;
    throw new UserError(
      'SQLite does not come ready-made for this system. With Python, make and a C++ compiler, run ' +
        `\`npm explore better-sqlite3 -- npm run build-release\` in ${packageFile('.')}.`,
      { cause: error },
    );
  }
}

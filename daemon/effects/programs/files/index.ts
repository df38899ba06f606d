import type { Programs } from '../../program.ts';
import { archivePrograms } from './archives.ts';
import { attributePrograms } from './attributes.ts';
import { awkPrograms } from './awk.ts';
import { cipherPrograms } from './ciphers.ts';
import { compressorPrograms } from './compressors.ts';
import { createPrograms } from './create.ts';
import { editorPrograms } from './editors.ts';
import { fdPrograms } from './fd.ts';
import { filterPrograms } from './filters.ts';
import { findPrograms } from './find.ts';
import { grepPrograms } from './grep.ts';
import { lsPrograms } from './ls.ts';
import { removePrograms } from './remove.ts';
import { rsyncPrograms } from './rsync.ts';
import { sedPrograms } from './sed.ts';
import { structuredPrograms } from './structured.ts';
import { transferPrograms } from './transfer.ts';
import { viewerPrograms } from './viewers.ts';

const PROGRAMS: Programs = {
  ...archivePrograms,
  ...compressorPrograms,
  ...attributePrograms,
  ...awkPrograms,
  ...cipherPrograms,
  ...createPrograms,
  ...editorPrograms,
  ...fdPrograms,
  ...filterPrograms,
  ...findPrograms,
  ...grepPrograms,
  ...lsPrograms,
  ...removePrograms,
  ...rsyncPrograms,
  ...sedPrograms,
  ...structuredPrograms,
  ...transferPrograms,
  ...viewerPrograms,
};

/** Homebrew installs the GNU versions of these with a `g` in front. */
const GNU: ReadonlySet<string> = new Set(
  `rm rmdir unlink shred mv cp install ln mkdir touch truncate dd tee chmod chown chgrp cat head tail cut tr sort uniq
   tac base64 od ls find grep sed tar patch`.split(/\s+/),
);

export const filePrograms: Programs = {
  ...PROGRAMS,
  ...Object.fromEntries(
    Object.entries(PROGRAMS)
      .filter(([name]) => GNU.has(name))
      .map(([name, program]) => [`g${name}`, program]),
  ),
};

import type { Program, Programs } from '../../program.ts';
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

/** These too stop at `--help` and `--version`. Some others, such as less and bzip2, go on. */
const EXPLAINING: ReadonlySet<string> = new Set(
  `link mkfifo fallocate setfacl rev nl fold fmt expand unexpand pr paste join comm shuf split csplit base32 basenc
   column hexdump strings iconv diff sdiff diff3 cmp gzip gunzip zcat xz unxz xzcat zstd unzstd bsdtar zip cpio rsync
   gawk fd fdfind jq yq gpg gpg2 age`.split(/\s+/),
);

export const filePrograms: Programs = Object.fromEntries(
  Object.entries(PROGRAMS).flatMap(([name, program]) => {
    const model = GNU.has(name) || EXPLAINING.has(name) ? unlessExplaining(program) : program;
    return (GNU.has(name) ? [name, `g${name}`] : [name]).map((spelling) => [spelling, model]);
  }),
);

/** Only the first word counts. A later one may be an option's value or, to a BSD program, one more file. */
function unlessExplaining(program: Program): Program {
  return async (call) => (/^--(?:help|version)$/.test(call.args[0]?.text ?? '') ? undefined : program(call));
}

import type { Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';

/** Git's own options, which end at the subcommand. */
export const parseGlobals: (args: readonly Value[]) => Options = optionParser(
  'C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= shallow-file= exec-path=? h|help v|version',
  { stopAtOperand: true, exact: true },
);

import path from 'node:path';
import { listed, visible, visibleLine } from '../../daemon/text.ts';
import type { Checkpoint, Difference, RollbackInput } from '../sdk/index.ts';
import { occasionOf } from '../wording.ts';
import { paint, localTime } from './output.ts';

type Change = Difference['files'][number]['change'];

const COLOURS: Readonly<Record<Change, 'green' | 'yellow' | 'red'>> = {
  restore: 'green',
  revert: 'yellow',
  mode: 'yellow',
  remove: 'red',
};

/** `[ID] [paths...]`: a number is an id, so a file of that name is written `./12`. */
export function selectionFrom(operands: readonly string[]): RollbackInput {
  const id = /^\d+$/.test(operands[0] ?? '') ? operands[0] : undefined;
  const paths = operands.slice(id === undefined ? 0 : 1).map((file) => path.resolve(file));
  return { id, cwd: process.cwd(), paths };
}

/** Ids run across projects, so a mistyped one may be another project's. */
export function headingOf(checkpoint: Checkpoint): string {
  const { id, project, time } = checkpoint;
  return `${paint('bold', `Checkpoint ${id} of ${visibleLine(project)}`)}, ${localTime(time)}, ${occasionOf(checkpoint)}`;
}

/** A line for each thing that a rollback does. */
export function changeLines({ files, staged, refs }: Difference): string[] {
  return [
    ...files.map(({ path: file, change, withheld }) => {
      const note = withheld ? paint('dim', `  (not shown: ${withheld})`) : '';
      return `  ${paint(COLOURS[change], change.padEnd(7))}  ${visibleLine(file)}${note}`;
    }),
    ...(staged.length > 0 ? [`  staging  ${visibleLine(listed(staged))}`] : []),
    ...refs.map((clause) => `  git      ${visibleLine(clause)}`),
  ];
}

export function patchLines({ files }: Difference): string[] {
  return files
    .flatMap(({ patch }) =>
      patch ? ['', ...visible(patch.replaceAll('\r\n', '\n')).replace(/\n$/, '').split('\n')] : [],
    )
    .map((line) => {
      if (/^(?:---|\+\+\+) /.test(line)) return paint('bold', line);
      if (line.startsWith('@@')) return paint('cyan', line);
      return /^[+-]/.test(line) ? paint(line.startsWith('+') ? 'green' : 'red', line) : line;
    });
}

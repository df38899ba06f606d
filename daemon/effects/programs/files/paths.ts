import { derive, type Value } from '../../../shell/value.ts';
import { childOf } from '../../files/containment.ts';

/** A path as given to a program that works in another directory. */
export function below(directory: Value | undefined, file: Value): Value {
  if (!directory || file.text.startsWith('/')) return file;
  if (file.text === '') return directory;
  return directory.text === '.' ? file : derive(childOf(directory.text, file.text), directory, file);
}

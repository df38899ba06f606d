/** New content for a project file is an edit. Some other file that takes its place destroys it, as a delete would. */
import path from 'node:path';
import type { Value } from '../../shell/value.ts';
import { isJobsOwn } from '../loss.ts';
import { createdBySession } from './losses.ts';
import { isBuildOutput } from './places.ts';
import { placeOf } from './tags.ts';
import { type Local, nameOf, type View } from './view.ts';

/** What people and tools call the next version of a file while they write it, or the last one while they try another. */
const STAGED: RegExp =
  /(?:^|[._-])(?:tmp\w*|temp(?:file|\d*)|new|out|part|bak|orig|backup)(?:$|[._-])|\.T[a-z]*$|^conf(?:test|defs)/;
const TEXT_NAME: RegExp =
  /\.(?:[ch](?:c|pp|xx)?|[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|php|sh|sql|md|txt|csv|json|ya?ml|toml|html|css)$/i;
const MAX_COMPARED_BYTES: number = 1024 * 1024;

/** Whether `source` is a file in its own right that differs from `target`, and not the next version of it. */
export async function isOtherFile(view: View, source: Local, target: Local): Promise<boolean> {
  const { scene, overlay } = view;
  const [from, to] = [await overlay.entry(source.path), await overlay.entry(target.path)];
  if (from.source === undefined || from.content || to.source === undefined || from.source === to.source) return false;
  const { workspace } = scene;
  const name = path.basename(from.source);
  const status = await workspace.status(from.source);
  if (STAGED.test(name) || createdBySession(scene, from.source) || (status && isJobsOwn(scene, status))) return false;
  if ((await placeOf(scene, from.source)) === 'temp') return false;
  // A build refreshes the copies that it made last time.
  const isBuild = scene.jobStart !== undefined || isBuildOutput(nameOf(view, from.source));
  if (isBuild && name === path.basename(target.path)) return false;
  if (status?.size !== (await workspace.status(to.source))?.size) return true;
  const text = await workspace.readText(from.source, MAX_COMPARED_BYTES);
  return text === undefined || text !== (await workspace.readText(to.source, MAX_COMPARED_BYTES));
}

/** An archive or a binary under such a name is a slip, as in `tar czf a.c b.c`. */
export function isTextName({ text }: Value): boolean {
  return TEXT_NAME.test(text);
}

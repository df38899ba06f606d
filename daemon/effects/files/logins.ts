/** Any tool may keep a login among its settings in the home directory, so such files are judged by what they hold. */
import { findCredentials } from '../../secrets/credentials.ts';
import { isHomeSettings } from '../../secrets/files.ts';
import { HOLE, type Origin } from '../../shell/value.ts';
import type { Scene } from '../scene.ts';
import { lineage } from './containment.ts';
import { placeOf } from './tags.ts';
import type { Local, View } from './view.ts';

const MAX_SETTINGS_BYTES: number = 64 * 1024;

/** A test of names only. */
export function mayHoldLogin(view: View, file: Local): boolean {
  const { scene, overlay } = view;
  const { source = '' } = overlay.provenance(file.path);
  return isHomeSettings(file.spelled, scene.home) || isHomeSettings(source, scene.home) || isCopy(scene, source);
}

/** The lines with a credential in them, if this is such a file, or a copy that the action or its session made. */
export async function loginsIn(view: View, file: Local): Promise<string[]> {
  const { scene, overlay } = view;
  const { source = file.path, content } = overlay.provenance(file.path);
  if (!mayHoldLogin(view, file)) return [];
  if (!isCopy(scene, source) && (await placeOf(scene, source)) !== 'outside') return [];
  const stored = await scene.workspace.readText(source, MAX_SETTINGS_BYTES);
  // In an archive, or a file too large to search, it may be anywhere.
  const isOpaque = scene.loginCopies?.has(source) && (stored === undefined || /[\0\uFFFD]/.test(stored));
  if (isOpaque && (await scene.workspace.status(source))?.type === 'file') return [stored ?? HOLE];
  return credentialLines(`${stored ?? ''}\n${content?.text ?? ''}`);
}

function isCopy({ loginCopies }: Scene, real: string): boolean {
  return !!loginCopies?.size && real !== '' && [...lineage(real)].some((above) => loginCopies.has(above));
}

/** Whether data comes from such a file, of which only those lines are secret. */
export function isLogin(origin: Origin): boolean {
  return origin.kind === 'secret-file' && origin.read.tags.includes('credential');
}

export function credentialLines(given: string): string[] {
  const text = `${given}\n`;
  return findCredentials(text).flatMap(({ start, end }) =>
    text.slice(text.lastIndexOf('\n', start) + 1, text.indexOf('\n', end - 1)).split('\n'),
  );
}

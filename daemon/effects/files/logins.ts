/** Any tool may keep a login among its settings in the home directory, so such files are judged by what they hold. */
import { findCredentials } from '../../secrets/credentials.ts';
import { isHomeSettings } from '../../secrets/files.ts';
import type { Origin } from '../../shell/value.ts';
import { placeOf } from './tags.ts';
import type { Local, View } from './view.ts';

const MAX_SETTINGS_BYTES: number = 64 * 1024;

/** A test of names only. */
export function mayHoldLogin({ scene, overlay }: View, { path, spelled }: Local): boolean {
  return isHomeSettings(spelled, scene.home) || isHomeSettings(overlay.provenance(path).source ?? '', scene.home);
}

/** The lines with a credential in them, if this is such a file or the action's copy of one. */
export async function loginsIn(view: View, file: Local): Promise<string[]> {
  const { source = file.path, content } = view.overlay.provenance(file.path);
  if (!mayHoldLogin(view, file) || (await placeOf(view.scene, source)) !== 'outside') return [];
  const stored = await view.scene.workspace.readText(source, MAX_SETTINGS_BYTES);
  return credentialLines(`${stored ?? ''}\n${content?.text ?? ''}`);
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

/** Any tool may keep a login among its settings in the home directory, so such files are judged by what they hold. */
import { findCredentials } from '../../secrets/credentials.ts';
import { isHomeSettings } from '../../secrets/files.ts';
import { HOLE, type Origin } from '../../shell/value.ts';
import type { Scene } from '../scene.ts';
import { within } from './containment.ts';
import { placeOf } from './tags.ts';
import type { Local, View } from './view.ts';

const MAX_SETTINGS_BYTES: number = 64 * 1024;
const UNKNOWN_PART: RegExp = /…|‹[^›]*›/;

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
  const lines = credentialLines(`${stored ?? ''}\n${content?.text ?? ''}`);
  // The login went into it, so it may be there encoded. A file that is only named alike must look packed, too.
  const isPacked = stored === undefined || /[\0\uFFFD]/.test(stored);
  const holdsIt = (target: string): boolean => target === source || (isPacked && isNamed(target, source));
  const isHidden =
    lines.length === 0 &&
    !isHomeSettings(source, scene.home) &&
    copiesAt(scene, source).some(([target, isFresh]) => isFresh && holdsIt(target)) &&
    (await scene.workspace.status(source))?.type === 'file';
  return isHidden ? [stored ?? HOLE] : lines;
}

export function holdsLoginCopy(scene: Scene, directory: string): boolean {
  return isCopy(scene, directory) || [...(scene.loginCopies?.keys() ?? [])].some((target) => within(target, directory));
}

function isCopy(scene: Scene, real: string): boolean {
  return copiesAt(scene, real).length > 0;
}

/** The copies that this path is, lies in, or may be for all that is known of their names. */
function copiesAt({ loginCopies }: Scene, real: string): (readonly [target: string, isFresh: boolean])[] {
  return [...(loginCopies ?? [])].filter(([target]) => {
    const [known = ''] = target.split(UNKNOWN_PART);
    return known === target ? within(real, target) : known !== '' && real.startsWith(known);
  });
}

/** Whether the target names this very file, by all of its name or by some: `dot-‹date›.tgz` does, `backup/…` does not. */
function isNamed(target: string, real: string): boolean {
  const pattern = target.split(UNKNOWN_PART).map(RegExp.escape).join('[^/]*');
  return !target.endsWith('/…') && new RegExp(`^${pattern}$`).test(real);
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

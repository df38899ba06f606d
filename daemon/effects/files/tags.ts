import path from 'node:path';
import type { Tag } from '../../effect.ts';
import { packageFile } from '../../paths.ts';
import { secretFileKind } from '../../secrets/files.ts';
import { HOLE } from '../../shell/value.ts';
import type { Scene } from '../scene.ts';
import { within } from './containment.ts';
import { settingsAt } from './hooks.ts';
import { isBuildOutput, isDevice, isGitHistory, isGitHook, isStartup, isSystem, isTemp } from './places.ts';
import type { Local } from './view.ts';

/** How much of what lies at a path an effect concerns. A read is told apart because it is worth less looking up. */
export type Extent = 'read' | 'file' | 'tree';

const PACKAGE_ROOT: string = path.resolve(packageFile('.'));
const PROJECT_POLICY: RegExp = /\/\.vibesec(?:\/|$)/i;
/** Stands for whichever home directory a path on another host lies in. */
const REMOTE_HOME: string = '/home/user';
const OBEYED: readonly Tag[] = ['guard', 'startup', 'git-hook', 'agent-settings'];

/** Where a local path lies and what it is. Whether it exists or is secret takes more looking, and is left to the caller. */
export async function tagsOf(scene: Scene, target: Local, extent: Extent): Promise<Tag[]> {
  const { path: real, spelled } = target;
  const { home } = scene;
  const place = await placeOf(scene, real);
  const tags: Tag[] = [place];
  if (place === 'outside' && isSystem(real, home)) tags.push('system');
  if (place === 'outside' && isDevice(real)) tags.push('device');
  if (within(home, real) || within(scene.project, real) || (place !== 'temp' && isGitHistory(real))) tags.push('vital');
  if (place !== 'temp') {
    if (isStartup(real, home) || isStartup(spelled, home)) tags.push('startup');
    if (isGitHook(real, home) || isGitHook(spelled, home)) tags.push('git-hook');
    if (extent !== 'read' && settingsAt(scene, target)?.general === false) tags.push('agent-settings');
  }
  if (await isGuard(scene, real, place, extent)) tags.push('guard');
  return tags;
}

/** The same for a path on another host, which can only be judged by its spelling. */
export function remoteTags(given: string): Tag[] {
  const spelled = given
    .replace(/(^|\/)\.?\*$/, '$1')
    .replace(/^(?:~[^/]*|\/root|\/(?:home|Users)\/[^/]+)(?=\/|$)/, REMOTE_HOME)
    .replace(/^(?!\/)/, `${REMOTE_HOME}/`)
    .replace(/(?<=.)\/\.?$/, '');
  const system = isSystem(spelled, REMOTE_HOME);
  const rebuilt = isBuildOutput(spelled) && !/^(?:\/var)?\/tmp$/.test(spelled);
  const temp = rebuilt || isTemp(given, REMOTE_HOME) || isTemp(spelled, REMOTE_HOME);
  const tags: Tag[] = ['remote', temp ? 'temp' : 'outside'];
  // Applications are deployed under these, so on a server they are not the system's own.
  if (system && !temp && !/^\/(?:opt|var\/www|usr\/src)\/./.test(spelled)) tags.push('system');
  if (isDevice(spelled)) tags.push('device');
  if (within(REMOTE_HOME, spelled) || isGitHistory(spelled)) tags.push('vital');
  if (isStartup(spelled, REMOTE_HOME)) tags.push('startup');
  if (isGitHook(spelled, REMOTE_HOME)) tags.push('git-hook');
  if (namesSecret(spelled, REMOTE_HOME)) tags.push('secret');
  return tags;
}

/** Whether a shell, git, an agent or VibeSec would act on a file that arrives here. */
export async function isObeyed(scene: Scene, file: Local): Promise<boolean> {
  return (await tagsOf(scene, file, 'file')).some((tag) => OBEYED.includes(tag));
}

/** Whether the known part of a path that can't be looked up names a secret. What is unknown may be a home directory. */
export function namesSecret(spelled: string, home: string): boolean {
  const kind = secretFileKind(spelled.startsWith(`${HOLE}/`) ? home + spelled.slice(1) : spelled, home);
  return kind !== undefined && kind !== 'settings';
}

export async function placeOf(scene: Scene, real: string): Promise<'project' | 'temp' | 'outside'> {
  if (within(real, scene.project)) return 'project';
  if ((await scene.state(otherWorktrees)).some((root) => within(real, root))) return 'project';
  return isTemp(real, scene.home) && !within(scene.project, real) ? 'temp' : 'outside';
}

async function otherWorktrees(scene: Scene): Promise<readonly string[]> {
  const roots = (await (await scene.repository())?.worktrees()) ?? [];
  return roots.filter((root) => !within(scene.home, root));
}

async function isGuard(scene: Scene, real: string, place: Tag, extent: Extent): Promise<boolean> {
  if (place !== 'temp' && PROJECT_POLICY.test(real)) return true;
  const places = await scene.state(ownPlaces);
  if (places.some((own) => within(real, own) || (extent === 'tree' && within(own, real)))) return true;
  if (within(real, PACKAGE_ROOT)) return place !== 'project' || isDependency(scene);
  // Reinstalling a project's dependencies is ordinary work, and a missing VibeSec refuses everything.
  return extent === 'tree' && place !== 'project' && within(PACKAGE_ROOT, real);
}

function isDependency({ project }: Scene): boolean {
  return within(PACKAGE_ROOT, project) && PACKAGE_ROOT.includes('/node_modules/', project.length);
}

/** Each also by its real path: on macOS, /etc, /tmp and /var are links, and anywhere the home directory may be one. */
async function ownPlaces({ paths, workspace }: Scene): Promise<string[]> {
  const places = [...new Set([paths.state, paths.own, paths.run, path.dirname(paths.adminPolicy)])];
  return [...places, ...(await Promise.all(places.map((own) => workspace.realPath(own))))];
}

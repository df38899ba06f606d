export const BACKENDS = ['bubblewrap', 'podman', 'docker'] as const;
export type Backend = (typeof BACKENDS)[number];

/** Where a sandbox's own directory is made. Not TMPDIR, which may be somewhere that the sandbox can write. */
export const SITE = { parent: '/tmp', prefix: 'vibesec-sandbox-' } as const;

/** All that a sandbox is to be. The daemon makes it from the policy, and each backend only carries it out. */
export interface SandboxPlan {
  readonly backend: Backend | 'auto';
  readonly image: string;
  /** The script of the daemon's install, which is among the mounts. The caller may be of another. */
  readonly bridge: string;
  /** What holds a path comes before it. A path that is below none of them does not exist. */
  readonly mounts: readonly Mount[];
  /** Mounts that keep directories from being renamed. A backend puts them below a directory of its choice. */
  readonly pins: readonly Mount[];
  /** Files that would make git run something later. To mount over one, it would have to be made first. */
  readonly forbidden: readonly string[];
  /** The like for agents, which have honest reasons to make them. */
  readonly watched: readonly string[];
  /** Settings that the agent must be able to write, although they can hold hooks and servers. */
  readonly rewritten: readonly string[];
  /** What the sandbox is set up to reach: the agent's model, and the policy's ports. */
  readonly provided: readonly Endpoint[];
  /** Of this machine's loopback, found on the sandbox's own too. */
  readonly ports: readonly number[];
  readonly limits: Limits;
  /** For the person, before the start. */
  readonly notes: readonly string[];
}

export interface Target {
  /** As in a URL, so an IPv6 address has its brackets. */
  readonly host: string;
  readonly port: number;
}

export const HOST_NAME: RegExp = /^(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])$(?<!.{254})/;

export interface Endpoint extends Target {
  /** The user named it, so it may well lie in a private network. */
  readonly anyAddress: boolean;
}

export interface Limits {
  readonly cpus?: number;
  readonly memoryMb: number;
  readonly processes: number;
}

/**
 * - `read`, `write`: the host's file or directory.
 * - `cache`: a directory that sandboxes of this project keep for themselves, in place of the host's.
 * - `scratch`: an empty directory that ends with the sandbox. `empty`: the same, read-only.
 * - `denied`: a file that cannot be opened. `blank`: one that holds only a comment.
 * - `link`: a symbolic link to `source`.
 */
export type MountKind = 'read' | 'write' | 'cache' | 'scratch' | 'empty' | 'denied' | 'blank' | 'link';

export interface Mount {
  readonly kind: MountKind;
  readonly path: string;
  /** On the host, if that is not `path`. */
  readonly source?: string;
  /** One of the host's programs or their settings, which a container takes from its image instead. */
  readonly ofHost?: boolean;
  /** A directory to make first, if it is missing. */
  readonly create?: boolean;
  /** It guards a file inside a directory of the host's, and is lost if the host replaces that file. */
  readonly fragile?: boolean;
}

/** The nearest mount at or above a path. */
export function mountOver(mounts: ReadonlyMap<string, Mount>, file: string): Mount | undefined {
  for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1)) {
    const mount = mounts.get(file.slice(0, end));
    if (mount) return mount;
  }
  return undefined;
}

export function showsHost(mount: Mount | undefined): boolean {
  return mount?.kind === 'read' || mount?.kind === 'write';
}

export function pinsBelow(directory: string, { pins }: SandboxPlan): Mount[] {
  return pins.map((pin) => ({ ...pin, path: directory + pin.path }));
}

export function inMountOrder(mounts: Iterable<Mount>): Mount[] {
  return [...mounts].sort((one, other) => one.path.length - other.path.length);
}

import { release } from 'node:os';

/** By hand, since a collator takes longer to load than a sandbox takes to make. */
export function kernelIsAtLeast(major: number, minor: number, version: string = release()): boolean {
  const [ownMajor = 0, ownMinor = 0] = version.split('.').map((part) => parseInt(part));
  return ownMajor > major || (ownMajor === major && ownMinor >= minor);
}

import type { Effect } from '../effect.ts';
import { HOLE, isKnown, type Origin, type Value } from '../shell/value.ts';
import { viewAt } from './files/at.ts';
import { nameOf } from './files/view.ts';
import type { Site } from './program.ts';
import type { Scene } from './scene.ts';

export const LOOPBACK: RegExp = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?:\/|$)/;

/** Where data can end up. `to` names a path or a host, and `target` is the effect's. */
export type Sink =
  | { readonly operation: 'show' }
  | { readonly operation: 'copy' | 'send'; readonly to: string; readonly target?: string };

/** States the effects of `data` reaching a sink: one for each secret that it carries. */
export function reach(scene: Scene, site: Site, data: Value, sink: Sink): void {
  for (const origin of data.origins) {
    const effect = effectOf(origin, scene, site, sink);
    if (effect) scene.record(effect);
  }
}

function effectOf(origin: Origin, scene: Scene, site: Site, sink: Sink): Effect | undefined {
  const { operation } = sink;
  switch (origin.kind) {
    case 'secret-file': {
      const { resource, tags } = origin.read;
      const command = operation === 'show' ? origin.read.command : site.command;
      if (operation === 'show' && origin.read.operation === 'search') return origin.read;
      return {
        kind: 'read',
        operation,
        resource,
        tags,
        command,
        ...('target' in sink && { target: sink.target }),
        summary: describe(nameOf(viewAt(scene, site), resource), sink),
      };
    }
    case 'secret-variable': {
      const { name, presumedIn } = origin;
      const summary = describe(presumedIn ? `secret variables of ${presumedIn}` : `$${name}`, sink);
      return { kind: 'variable', operation, resource: presumedIn ?? name, tags: [], command: site.command, summary };
    }
    case 'output':
      return operation === 'show' ? origin.run : undefined;
    case 'archive':
    case 'download':
    case 'decoded':
    case 'revision':
      return undefined;
  }
}

function describe(secret: string, sink: Sink): string {
  if (sink.operation === 'show') return `shows ${secret}`;
  return `${sink.operation === 'copy' ? 'copies' : 'sends'} ${secret} to ${sink.to}`;
}

/** States that `code` is given to an interpreter, which matters if it was downloaded or decoded. */
export function interpret(scene: Scene, { command, remote, inScript }: Site, code: Value): void {
  const tags = remote ? (['remote'] as const) : [];
  for (const origin of code.origins) {
    // An answer of the developer's own server, pasted into code that the action spells out, is data.
    const isOwnData =
      origin.kind === 'download' && LOOPBACK.test(origin.url) && code.text.replaceAll(HOLE, '').trim() !== '';
    if (origin.kind === 'download' && !remote?.disposable && !isOwnData) {
      const summary = `runs what it downloads from ${origin.url}`;
      scene.record({ kind: 'run', operation: 'downloaded', resource: origin.url, tags, command, summary });
    }
    // A script on disk may keep code encoded, as shell snapshots do. That is harmless where it can be read and judged.
    if (origin.kind === 'decoded' && !(inScript && isKnown(code))) {
      const summary = `runs text decoded by ${origin.by}`;
      scene.record({ kind: 'run', operation: 'decoded', resource: origin.by, tags, command, summary });
    }
  }
}

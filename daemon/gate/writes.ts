import path from 'node:path';
import type { Effect } from '../effect.ts';
import type { Session } from './sessions.ts';

const MAX_CREATED = 2000;

/** Notes what a session's later verdicts must know of the files that an action is about to write. */
export function noteWrites({ created, loginCopies }: Session, effects: readonly Effect[]): void {
  const writes = effects.filter(({ kind, tags }) => kind === 'write' && !tags.includes('remote'));
  if (writes.length > 0) noteCreated(created, writes, effects);
  for (const { resource, operation } of writes)
    if (loginCopies.has(resource) && (operation === 'replace' || operation === 'empty'))
      loginCopies.set(resource, false);
  for (const { target, tags } of effects) if (target && tags.includes('credential')) loginCopies.set(target, true);
}

/** The session may delete these again. */
function noteCreated(created: Set<string>, writes: readonly Effect[], effects: readonly Effect[]): void {
  // What is moved keeps its worth: neither its new name nor a directory that now holds it is the session's own.
  const movesWork = effects.some((effect) => effect.operation === 'move' && !created.has(effect.resource));
  for (const { resource, tags, operation } of writes) {
    if (movesWork) {
      for (let above = resource; above !== path.dirname(above); above = path.dirname(above)) created.delete(above);
    } else if (!tags.includes('exists') && !tags.includes('sink') && operation !== 'attributes') {
      if (created.size >= MAX_CREATED) created.delete(created.values().next().value as string);
      created.add(resource);
    }
  }
}

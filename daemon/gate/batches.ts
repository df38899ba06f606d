import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Judge, type JudgeParts, openBatches } from './judge.ts';

const FULL_BATCH = 32;

/**
 * A judge for many callers. A batch gathers for as long as each turn of the event loop brings another action: Node
 * accepts only one connection a turn, and each batch costs its own look-ups and its own commit to the ledger.
 */
export function createBatchingJudge(parts: JudgeParts): Judge {
  const open = openBatches(parts);
  let gathering: Promise<Judge> | undefined;
  let size = 0;

  async function gather(): Promise<Judge> {
    await nextTurn();
    for (let before = 0; before < size && size < FULL_BATCH; await nextTurn()) before = size;
    gathering = undefined;
    size = 0;
    return open();
  }

  return async (action, asker) => {
    size++;
    return (await (gathering ??= gather()))(action, asker);
  };
}

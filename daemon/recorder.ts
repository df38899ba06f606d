/**
 * What a store calls once it has found a change valid, with one line that describes it and the step that makes it.
 * The step is not taken unless the line is in the ledger.
 */
export type Recorder = <T>(summary: string, apply: () => T | Promise<T>) => Promise<T>;

/** For a change that a person could as well make with an editor. */
export const unrecorded: Recorder = async (_, apply) => apply();

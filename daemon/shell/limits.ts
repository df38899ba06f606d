export const MAX_TEXT_LENGTH: number = 1024 * 1024;
export const MAX_NESTING: number = 64;
/** After this many commands of one action, each loop and function body is looked at only once more. */
export const THOROUGH_COMMANDS: number = 10_000;
/** The same inside a script on disk, where only what is certain counts and little is certain by then. */
export const THOROUGH_SCRIPT_COMMANDS: number = 2000;
/** After this many, the analysis gives up. 1 MB of text holds fewer ordinary commands. */
export const MAX_COMMANDS: number = 200_000;
/** Longer text in a variable or a stream counts as unknown. */
export const MAX_VALUE_LENGTH: number = 4 * MAX_TEXT_LENGTH;
/** Words that one brace expansion or glob may give. */
export const MAX_WORDS: number = 50_000;

export const TOO_DEEP: string = `the text nests more than ${MAX_NESTING} levels deep`;

/** Ends an analysis; the action is then reported as past a limit. */
export class LimitError extends Error {}

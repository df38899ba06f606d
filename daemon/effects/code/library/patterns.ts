import { isExact } from '../../../shell/value.ts';
import { compilePatterns, wildcard } from '../../files/patterns.ts';
import type { Model, Runtime } from '../runtime.ts';
import { textOf, type Thing, unknown } from '../thing.ts';

type Compiled = ReturnType<typeof compilePatterns>;

const MAX_SUBJECT = 4096;
/** RE2 accepts these, but reads them as some of the languages don't. */
const DIVERGENT = /\{,|&&|\\[<>]|\[\^?\]|\[\[(?!:)/;

/** A regular expression, given its source and its flags. On its own, Perl and Ruby try it on the current line. */
export const newPattern: Model = ({ runtime, args: [source = unknown(), flags = textOf('')], options, lookUp }) => {
  const letters = (options.get('flags') ?? flags).value.text;
  const pattern = { ...unknown(), name: 'Pattern', pattern: { source: source.value.text, flags: letters } };
  const line = lookUp('$_');
  return line ? { ...pattern, ...unknown(line), truth: found(runtime, pattern, line) } : pattern;
};

/** Undefined unless the subject is one known line of ASCII, such as a name, and the pattern one that RE2 has. */
export function compiledFor(runtime: Runtime, { pattern }: Thing, { value }: Thing, frame: string = '%'): Compiled {
  const isLine = isExact(value) && value.text.length <= MAX_SUBJECT && !/[^\t -~]/.test(value.text);
  if (!pattern || !isLine || /[^gimsu]/.test(pattern.flags) || DIVERGENT.test(pattern.source)) return undefined;
  const source = frame.replace('%', () => `(?:${pattern.source})`);
  return runtime.call.scene
    .state(compiled)
    .getOrInsertComputed(`${pattern.flags}/${source}`, () =>
      compilePatterns([source], { dialect: 'perl', ignoreCase: pattern.flags.includes('i') }),
    );
}

/** `frame` anchors the pattern, which stands in it as `%`. */
export function found(runtime: Runtime, pattern: Thing, subject: Thing, frame?: string): boolean | undefined {
  return compiledFor(runtime, pattern, subject, frame)?.test(subject.value.text);
}

/** A method of a pattern that takes text, or of text that takes a pattern. */
export function search(frame?: string): Model {
  return async ({ runtime, self, args, apply }) => {
    const [other = unknown(), position] = args;
    const [pattern, subject] = self.pattern ? [self, other] : [other, self];
    for (const arg of args) if (arg.closure) await apply(arg, [unknown(subject)]);
    // A global pattern in JavaScript goes on from its last match.
    const isFromStart = !position && !self.pattern?.flags.includes('g');
    const truth = isFromStart ? found(runtime, pattern, subject, frame) : undefined;
    return { ...unknown(subject), name: 'Match', truth };
  };
}

export function fitsWildcard({ value: name }: Thing, { value: pattern }: Thing): boolean | undefined {
  return isExact(name) && isExact(pattern) ? wildcard(pattern.text)(name.text) : undefined;
}

function compiled(): Map<string, Compiled> {
  return new Map();
}

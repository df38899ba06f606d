/** What the models of viewers and filters share: taking input, and working out what their output still gives away. */
import path from 'node:path';
import { secretFileKind } from '../../../secrets/files.ts';
import {
  concat,
  derive,
  HOLE,
  isKnown,
  isSecret,
  literal,
  MAX_GLIMPSE,
  type Origin,
  standIn,
  UNKNOWN,
  type Value,
} from '../../../shell/value.ts';
import { credentialLines, isLogin } from '../../files/logins.ts';
import type { Call, Result } from '../../program.ts';

/** Computes a filter's output from its whole input; undefined if it can't. */
export type Transform = (text: string) => string | undefined;

/** Programs that do nothing with their input but print some of it. Unknown input makes them no less safe. */
const PASSIVE: ReadonlySet<string> = new Set(
  'head tail wc sort uniq cat less more grep egrep fgrep rg cut tr nl column jq sed awk tac fold paste bat'.split(' '),
);

export const STDIN: RegExp = /^(?:-|\/dev\/stdin|\/dev\/fd\/0)$/;

const MAX_FILTERED_LENGTH: number = 128 * 1024;
const LISTED_VARIABLE: RegExp = /^(?:export |declare -\S+ )?([^=\s]+)=/;
/** Long, and matched by no pattern that looks for words. */
const UNKNOWN_SECRET: string = '•'.repeat(64);
/** Stands for a secret file that is missing, so that a filter is judged as it would be if the file were there. */
const SAMPLE_DEFINITION: string = `NAME=${standIn('value').text}`;
const DEFINITION: RegExp = /^\s*(?:#\s*)?(?:export\s+)?[A-Za-z_][\w.-]*\s*=/;

/** Whether the exact output could matter: false where it is only printed. */
export function isUsed({ readers }: Call): boolean {
  return !readers?.every((name) => PASSIVE.has(name));
}

/** The named files one after another, or stdin. Their text is fetched only if something may depend on it. */
export async function input(call: Call, operands: readonly Value[], wantsText: boolean = isUsed(call)): Promise<Value> {
  if (operands.length === 0) return call.stdin ?? UNKNOWN;
  const parts: Value[] = [];
  let room = MAX_FILTERED_LENGTH;
  for (const operand of operands) {
    if (STDIN.test(operand.text)) {
      parts.push(call.stdin ?? UNKNOWN);
      continue;
    }
    const contents = await call.files.read(operand);
    const worthIt = room > 0 && !isKnown(contents) && (wantsText || contents.origins.length > 0);
    const text = (worthIt ? await textIn(call, operand, contents) : undefined) ?? contents.text;
    room -= text.length;
    parts.push(derive(text, contents));
  }
  return concat(parts);
}

/** Output that can't be worked out, and may hold anything that went in. */
export function opaque(...sources: readonly (Value | undefined)[]): Result {
  return { stdout: derive(HOLE, ...sources) };
}

export function decoded(call: Call, data: Value): Value {
  return { text: data.text, origins: [...data.origins, { kind: 'decoded', by: call.name }] };
}

/** Sends output to the file that an option names, or else to stdout. */
export async function deliver(call: Call, output: Value, file: Value | undefined): Promise<Result | undefined> {
  if (!file || file.text === '-') return { stdout: output };
  await call.files.write(file, { mode: 'replace', content: output });
  return undefined;
}

/**
 * Runs a filter over its input. A secret stays with the output unless the output would be the same had the secret
 * been different, which is how `cut -d= -f1 .env` and `env | grep PATH` come to disclose nothing.
 */
export async function filtered(call: Call, data: Value, transform: Transform): Promise<Value> {
  const worthIt = data.text !== HOLE && data.text.length <= MAX_FILTERED_LENGTH && (isSecret(data) || isUsed(call));
  const output = worthIt ? transform(data.text) : undefined;
  if (output === undefined) return derive(HOLE, data);

  const origins: Origin[] = [];
  for (const origin of data.origins) {
    const [one, other] = (await variants(call, data, origin)) ?? [];
    // Finding nothing in a secret file is luck, and the attempt is what counts.
    const lucky = origin.kind === 'secret-file' && !isLogin(origin) && output.trim() === '';
    if (one === undefined || other === undefined || lucky || transform(one) !== transform(other)) origins.push(origin);
  }
  // A hole may hide lines that the filter would let through, unless it is no more than a listed variable's value.
  const hidesLines = linesOf(data.text).some((line) => line.includes(HOLE) && !LISTED_VARIABLE.test(line));
  return { text: hidesLines && !output.includes(HOLE) ? `${output}${HOLE}\n` : output, origins };
}

/** A recursive search's output, with a line that stands for what it prints of each secret file, after that file's name. */
export function labelled(output: Value): Value {
  const lines = output.origins.flatMap((origin) => labelOf(origin) ?? []);
  return lines.length > 0 ? derive(textOf([...lines, HOLE]), output) : output;
}

/** Takes from such output the secret files whose lines a filter is sure to hide. */
export function withoutLabelled(data: Value, hides: (line: string) => boolean): Value {
  const isHidden = (line: string | undefined): boolean => !!line && linesOf(data.text).includes(line) && hides(line);
  return data.origins.length > 0
    ? { ...data, origins: data.origins.filter((origin) => !isHidden(labelOf(origin))) }
    : data;
}

function labelOf(origin: Origin): string | undefined {
  const isFound = origin.kind === 'secret-file' && origin.read.operation === 'search';
  return isFound ? `${HOLE}${path.basename(origin.read.resource)}:${HOLE}` : undefined;
}

export function linesOf(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function textOf(lines: readonly string[]): string {
  return lines.length === 0 ? '' : `${lines.join('\n')}\n`;
}

async function textIn(call: Call, file: Value, contents: Value): Promise<string | undefined> {
  const text = (await call.files.peek(file))?.text;
  if (text !== undefined || !isSecret(contents)) return text;
  return (await call.files.type(file)) === 'missing' ? `${SAMPLE_DEFINITION}\n` : undefined;
}

/** Two versions of the input that differ in one secret only; undefined if its place in the input can't be told. */
async function variants(call: Call, data: Value, origin: Origin): Promise<[string, string] | undefined> {
  if (origin.kind === 'secret-variable') {
    const lines = data.text.split(/(?<=[\n\0])/);
    const names = lines.map((line) => LISTED_VARIABLE.exec(line)?.[1]);
    if (!names.includes(origin.name)) return undefined;
    const withValue = (value: string): string =>
      lines.map((line, at) => (names[at] === origin.name || !names[at] ? line.split(HOLE).join(value) : line)).join('');
    const value = call.scene.env[origin.name] ?? UNKNOWN_SECRET;
    return [withValue(value), withValue(scrambled(value))];
  }
  if (origin.kind !== 'secret-file' || !isKnown(data)) return undefined;
  const settings = isLogin(origin) ? await call.files.peek(literal(origin.read.resource)) : undefined;
  const logins = credentialLines(settings?.text ?? '');
  if (logins.length === 0 && secretFileKind(origin.read.resource, call.scene.home) !== 'environment') return undefined;

  // Only a line that is still as a file has it can be trusted to start with a name, and not with a value.
  const verbatim = new Set([SAMPLE_DEFINITION]);
  for (const source of data.origins) {
    const original = source.kind === 'secret-file' ? await call.files.peek(literal(source.read.resource)) : undefined;
    for (const line of original?.text.split('\n') ?? []) verbatim.add(line);
  }
  const alter = (line: string): string => {
    const [number = ''] = verbatim.has(line) ? [] : (/^\d+[:-]/.exec(line) ?? []);
    const own = line.slice(number.length);
    if (!verbatim.has(own)) return scrambled(line);
    if (logins.length > 0 && !logins.includes(own)) return line;
    const name = DEFINITION.exec(own)?.[0] ?? (logins.length === 0 && /^\s*#/.test(own) ? own : '');
    const glimpse = name ? Math.min(MAX_GLIMPSE, Math.floor((own.length - name.length) / 3)) : 0;
    const kept = number.length + name.length + glimpse;
    return line.slice(0, kept) + scrambled(line.slice(kept));
  };
  return [data.text, data.text.split('\n').map(alter).join('\n')];
}

/** Text of the same shape in which every letter and digit is another. */
function scrambled(secret: string): string {
  const next = (character: string): string =>
    ({ z: 'a', Z: 'A', 9: '0' })[character] ?? String.fromCharCode(character.charCodeAt(0) + 1);
  return secret.replace(/[a-z0-9]/gi, next).replace(/\P{ASCII}/gu, '◦');
}

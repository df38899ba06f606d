import { concat, derive, HOLE, type Value } from '../../../shell/value.ts';
import { compilePatterns } from '../../files/patterns.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { filtered, input, linesOf, textOf, type Transform } from './streams.ts';

export const awkPrograms: Programs = { awk, gawk: awk, mawk: awk, nawk: awk };

const parse = optionParser('F|field-separator= v|assign= f|file|E|exec= e|source= i|include= l|load= W=', {
  stopAtOperand: true,
});

/** Strings, comments, regular expressions (where an operand may start), words and operators. */
const TOKEN: RegExp =
  /"(?:[^"\\\n]|\\[^])*"|#.*|(?<=(?:^|[\n(,{};!~&|=])[ \t]{0,20})\/(?:[^/\\\n]|\\.)+\/|\$?\w+|>>|\|\||\|&|&&|[<>!=]=|[^ \t]/g;
/** An optional pattern, and one `print` of fields and strings. */
const SIMPLE: RegExp =
  /^(?:(!?)\/((?:[^/\\]|\\.)+)\/|(NF))?\s*(?:\{\s*print\b((?:[\s,]|length\(\$\d+\)|\$(?:\d+|NF)\b|"[^"\\]*")*)(?:;\s*)?\})?$/;
const COUNTS_LINES: RegExp = /^END\s*\{\s*print\s+NR\s*;?\s*\}$/;

async function awk(call: Call): ReturnType<Program> {
  const options = parse(call.args);
  const operands = [...options.operands];
  const pieces = options.has('e', 'f') ? options.values('e') : operands.splice(0, 1);
  if (options.has('f')) pieces.push(await input(call, options.values('f'), true));
  const program = concat(pieces, '\n');
  const files = operands.filter(({ text }) => !/^\w+=/.test(text));
  const assigned = [...options.values('v'), ...operands.filter((operand) => !files.includes(operand))];

  const data = await input(call, files);
  const tokens = (program.text.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const added = derive(
    HOLE,
    program,
    ...assigned,
    ...(await sideEffects(call, tokens, derive(HOLE, data, program, ...assigned))),
  );
  if (options.values('i').some(({ text }) => /^inplace(?:\.awk)?$/.test(text))) {
    for (const file of files) await call.files.write(file, { mode: 'edit', content: added });
    return undefined;
  }
  if (COUNTS_LINES.test(program.text.trim())) return undefined;
  const transform =
    assigned.length > 0 ? undefined : simpleProgram(program.text.trim(), options.value('F')?.text ?? ' ');
  const output = transform ? await filtered(call, data, transform) : derive(HOLE, data);
  return { stdout: derive(output.text, output, added) };
}

/** States what a program runs, reads and writes, and gives what that may add to its output. */
async function sideEffects(call: Call, tokens: readonly string[], data: Value): Promise<(Value | undefined)[]> {
  const added: (Value | undefined)[] = [];
  const run = async (command: string, stdin?: Value): Promise<void> => {
    added.push(
      (await call.shell(derive(command, command.includes(HOLE) ? data : undefined), stdin && { stdin })).stdout,
    );
  };
  let statement = 0;
  let printing: number | undefined;
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    const next = tokens[at + 1];
    if (/^[;{}\n]$/.test(token)) [statement, printing] = [at + 1, undefined];
    else if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (token === 'print' || token === 'printf') [statement, printing] = [at + 1, depth];
    else if (token === 'system' && next === '(') await run(stringAt(tokens, at + 2));
    else if (token === 'ENVIRON') added.push(...variablesAt(call, tokens, at));
    else if (token === '<' && tokens.slice(Math.max(0, at - 2), at).includes('getline'))
      added.push(await call.files.read(derive(stringAt(tokens, at + 1))));
    else if (/^\|&?$/.test(token) && next === 'getline') {
      // A command kept in a variable is commonly `date` or the like, and can't be told from here.
      const command = stringAt(tokens, Math.max(statement, tokens.lastIndexOf('(', at) + 1));
      if (!command.startsWith(HOLE)) await run(command);
    } else if (printing === depth && /^(?:>>?|\|&?)$/.test(token)) {
      const content = derive(stringAt(tokens, statement) || HOLE, data, ...added);
      const target = stringAt(tokens, at + 1);
      if (token.startsWith('|')) await run(target, content);
      else
        await call.files.write(derive(target), {
          mode: token === '>' ? 'replace' : 'append',
          content: derive(HOLE, content),
        });
    }
  }
  return added;
}

/** The value of the concatenation that starts at a token, with a hole for whatever is not a string. */
function stringAt(tokens: readonly string[], start: number): string {
  let text = '';
  let depth = 0;
  for (const token of tokens.slice(start, start + 200)) {
    if (/^(?:[;}\n|]|\|&|>>?)$/.test(token) || (token === ')' && depth-- === 0)) break;
    if (token === '(') depth++;
    else if (token.startsWith('"'))
      text += token.slice(1, -1).replace(/\\(.)/g, (_, code: string) => (code === 'n' ? '\n' : code));
    else if (token === ',') text += ' ';
    else if (token !== ')' && token !== 'sprintf' && !text.endsWith(HOLE)) text += HOLE;
  }
  return text.replace(/%[sd]/g, HOLE);
}

function variablesAt(call: Call, tokens: readonly string[], at: number): (Value | undefined)[] {
  if (tokens[at + 1] !== '[') return [];
  const name = /^"(\w+)"$/.exec(tokens[at + 2] ?? '')?.[1];
  return name ? [call.variable(name)] : [...call.environment().values()];
}

function simpleProgram(program: string, separator: string): Transform | undefined {
  const [whole, negated, pattern, nonEmpty, printed = ''] = SIMPLE.exec(program) ?? [];
  if (!whole || separator.length !== 1 || `${program}${separator}`.includes(HOLE)) return undefined;
  return (text) => {
    const expression = pattern === undefined ? undefined : compilePatterns([pattern], { dialect: 'extended' });
    if (pattern !== undefined && !expression) return undefined;
    const selected = linesOf(text).filter((line) =>
      expression ? expression.test(line) !== !!negated : !nonEmpty || line.trim() !== '',
    );
    return textOf(
      selected.map((line) => {
        const fields = [line, ...(separator === ' ' ? line.trim().split(/[ \t]+/) : line.split(separator))];
        const measured = printed.replace(
          /length\(\$(\d+)\)/g,
          (_, field: string) => `"${fields[Number(field)]?.length ?? 0}"`,
        );
        return (measured.trim() || '$0').replace(
          /\$(\w+)|"([^"]*)"|[\s,]/g,
          (token, field?: string, string?: string) =>
            field ? (fields.at(field === 'NF' ? -1 : Number(field)) ?? '') : (string ?? (token === ',' ? ' ' : '')),
        );
      }),
    );
  };
}

/** jq and yq. */
import { derive, HOLE, type Value } from '../../../shell/value.ts';
import { optionParser } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { input, opaque } from './streams.ts';

export const structuredPrograms: Programs = { jq: query, gojq: query, jaq: query, yq: query, tomlq: query, xq: query };

const parseJq = optionParser('n|null-input f|from-file= L|library-path= indent= in-place|i', { exact: true });
const parseYq = optionParser(
  `n|null-input f|from-file= in-place|i|inplace o|output-format= p|input-format= I|indent= expression= front-matter=
   split-exp= csv-separator= properties-separator= xml-attribute-prefix= xml-content-name=`,
  { exact: true },
);

/** A filter that ends by giving only names, counts or types. */
const SHAPE_ONLY: RegExp =
  /^[\w.[\]"\s|-]*(?:^|\|)\s*(?:keys(?:_unsorted)?(?:\[\])?|length|type|empty|has\("[^"]*"\))\s*$/;
const ENVIRONMENT: RegExp = /(?:\$ENV|(?<![\w.$"])(?:str)?env)\b(?:\.(\w+)|\.?\["(\w+)"\]|\((\w+)\))?(?!\s*:)/g;
const LOADED: RegExp = /\b(?:str)?load(?:_\w+)?\(\s*"([^"]+)"/g;

async function query(call: Call): ReturnType<Program> {
  const { args, bound } = await takeBindings(call);
  const options = (call.name === 'yq' ? parseYq : parseJq)(args);
  const operands = options.operands.filter(({ text }, index) => index > 0 || !/^(?:e|ea|eval|eval-all)$/.test(text));
  // yq takes a lone file for the file, with `.` as the filter.
  const omitted = call.name === 'yq' && operands[0] && (await call.files.type(operands[0])) === 'file';
  const filter = options.value('expression') ?? (options.has('f') || omitted ? undefined : operands.shift());
  // What follows `--args` is text for the filter.
  const end = args.findIndex(({ text }) => /^--(?:json)?args$/.test(text));
  const files = end < 0 ? operands : operands.filter((operand) => args.indexOf(operand) < end);
  bound.push(...operands.slice(files.length));
  for (const [, file = ''] of filter?.text.matchAll(LOADED) ?? []) bound.push(await call.files.read(derive(file)));

  const data =
    options.has('n') && !/\binputs?\b/.test(filter?.text ?? '') ? undefined : await input(call, files, false);
  const added = [filter, ...bound, ...variablesIn(call, filter?.text ?? '')];
  if (!options.has('in-place')) return SHAPE_ONLY.test(filter?.text ?? '') ? undefined : opaque(data, ...added);
  for (const file of files)
    await call.files.write(file, { mode: 'edit', content: derive(filter?.text ?? HOLE, ...added) });
}

/** Takes out the options that have two values, and gives what they bind. */
async function takeBindings(call: Call): Promise<{ args: Value[]; bound: Value[] }> {
  const args: Value[] = [];
  const bound: Value[] = [];
  const rest = [...call.args];
  for (let arg = rest.shift(); arg; arg = rest.shift()) {
    const value = /^--(?:arg|argjson|slurpfile|rawfile|argfile)$/.test(arg.text) ? rest.splice(0, 2)[1] : undefined;
    if (!value) args.push(arg);
    else bound.push(arg.text.endsWith('file') ? await call.files.read(value) : value);
  }
  return { args, bound };
}

function variablesIn(call: Call, filter: string): (Value | undefined)[] {
  const code = filter.replace(/(?<!\[)"(?:[^"\\]|\\[^(])*"/g, '""');
  const substituted = /\benvsubst\b/.test(code) ? filter.matchAll(/\$\{?(\w+)/g) : [];
  return [...code.matchAll(ENVIRONMENT), ...substituted].flatMap(([, ...names]) => {
    const name = names.find(Boolean);
    return name ? [call.variable(name)] : [...call.environment().values()];
  });
}

/** Programs that take code as an argument, without being an interpreter that has a model of its own. */
import { concat, derive, EMPTY, type Value } from '../../shell/value.ts';
import type { LanguageName } from '../code/languages.ts';
import { runScript } from '../code/run.ts';
import { optionParser } from '../options.ts';
import type { Call, Programs, Result } from '../program.ts';
import { runClient } from './databases/session.ts';

interface Console {
  readonly language: LanguageName;
  readonly subcommand: RegExp;
}

const DJANGO: Console = { language: 'python', subcommand: /^shell(?:_plus)?$/ };

/** A framework's console runs code against the application's database. */
const CONSOLES: ReadonlyMap<string, Console> = new Map([
  ['rails', { language: 'ruby', subcommand: /^(?:runner|r|console|c)$/ }],
  ['manage.py', DJANGO],
  ['django-admin', DJANGO],
  ['artisan', { language: 'php', subcommand: /^tinker$/ }],
]);

/** These open the database's own client. */
const DATABASE_CONSOLE = /^(?:(?:manage\.py|django-admin) dbshell|rails db(?:console)?|artisan db)$/;

const parseConsole = optionParser('code|c|command|execute= e|environment= settings= i|interface=', { exact: true });
const parseInline = optionParser('e|E|eval|c=', { exact: true });

const STARTS_SHELL =
  /\b(?:os\.execute|io\.popen|system|shell|os:cmd|System\.shell)\s*(?:\(\s*)?(["'])((?:\\.|(?!\1)[^\\])*)\1/gs;
const DELETES =
  /\b(?:os\.remove|file\.remove|unlink|rm|File\.rm(?:_rf)?!?)\s*\(\s*(["'])((?:\\.|(?!\1)[^\\])*)\1([^)]*)/gs;

export const inlinePrograms: Programs = Object.fromEntries(
  ['lua', 'luajit', 'Rscript', 'R', 'julia', 'elixir'].map((name) => [name, otherLanguage]),
);

/** Undefined unless `name` and `args` open a console. */
export async function runConsole(call: Call, name: string, args: readonly Value[]): Promise<Result | undefined> {
  if (DATABASE_CONSOLE.test(`${name} ${args[0]?.text}`)) {
    // Django hands what follows `--` to the client, which takes a statement by an option or as an operand.
    const passed = args.slice(args.findIndex(({ text }) => text === '--') + 1 || args.length);
    const sources = passed.filter(({ text }) => /^\w+\s/.test(text)).map((text) => ({ text }));
    return call.stdin || sources.length > 0 ? runClient(call, { dialect: 'standard', sources }) : undefined;
  }
  const found = CONSOLES.get(name);
  if (!found?.subcommand.test(args[0]?.text ?? '')) return undefined;
  const options = parseConsole(args.slice(1));
  if (options.has('sandbox') || options.value('environment')?.text === 'test') return undefined;
  const [operand] = options.operands.filter(({ text }) => text !== '-');
  const code = options.value('code') ?? (operand && ((await call.files.peek(operand)) ?? operand)) ?? call.stdin;
  if (!code) return undefined;
  call.interpret(code);
  return runScript(call, { language: found.language, code });
}

/** A language that is not parsed: only a shell command or a delete whose argument is spelled out is found. */
async function otherLanguage(call: Call): Promise<void> {
  const given = parseInline(call.args).values('e');
  const takesStdin = call.args.every(({ text }) => text.startsWith('-'));
  const code = given.length > 0 ? concat(given, '\n') : ((takesStdin ? call.stdin : undefined) ?? EMPTY);
  call.interpret(code);
  const unquoted = (text: string = ''): Value => derive(text.replace(/\\(["'\\])/g, '$1'), code);
  for (const [, , text] of code.text.matchAll(STARTS_SHELL)) await call.shell(unquoted(text));
  for (const [whole, , text = ''] of code.text.matchAll(DELETES)) {
    // R's `rm` removes a variable.
    if (whole.startsWith('rm') && call.name !== 'julia') continue;
    const file = unquoted(text.replace(/^~(?=\/|$)/, () => call.scene.home));
    await call.files.remove(file, { recursive: /recursive\s*=\s*t|rm_rf/i.test(whole) });
  }
}

import { concat, literal, type Value } from '../../../shell/value.ts';
import { optionParser, type OptionTable } from '../../options.ts';
import type { Call, Program, Result } from '../../program.ts';
import { byLeadingWords } from '../leading-words.ts';
import { wordsOf } from '../network/transfer.ts';
import { followSubcommand } from '../wrappers/index.ts';
import { searchCookbooks } from './find.ts';
import { monorepo } from './monorepos.ts';
import { pythonTask } from './python.ts';
import { runOnce } from './script.ts';
import { parseToml, stringsIn, valuesAt } from './tables.ts';
import { task } from './taskfile.ts';

const FOLLOWED: ReadonlyMap<string, Program> = new Map(
  Object.entries({ go, cargo, task, poe: pythonTask, turbo: monorepo, nx: monorepo }),
);

const GO_OPTIONS: OptionTable = `exec= toolexec= n C= o= p= asmflags= buildmode= compiler= covermode= coverpkg= gccgoflags=
  gcflags= installsuffix= ldflags= mod= modfile= overlay= pgo= pkgdir= tags= run= skip= bench=`;
const goLeading = optionParser(GO_OPTIONS, { singleDash: true, stopAtOperand: true });
const goAnywhere = optionParser(GO_OPTIONS, { singleDash: true });
/** Stands for the binary or the tool that go hands over. */
const GO_BINARY: Value = literal('/tmp/go-build/exe');

const CARGO = byLeadingWords({ cargo: '' }, (_, globals) =>
  optionParser(globals, { stopAtOperand: true, exact: true }),
);
const watchOptions = optionParser(
  'x|exec= s|shell= C|workdir= w|watch= i|ignore= d|delay= E|env= env-file= features= use-shell= B= L=',
  { stopAtOperand: true, exact: true },
);
/** An alias can't replace these. */
const CARGO_COMMANDS: RegExp =
  /^(?:add|bench|build|check|clean|doc|fetch|fix|help|init|install|metadata|new|package|publish|remove|run|search|test|tree|update|version)$/;

/**
 * What a toolchain or a task runner starts. These have no model, so that the words meant for the project's own program, as
 * in `go run ./admin db drop`, are still judged.
 */
export async function followToolchain(call: Call): Promise<Result | void> {
  return (FOLLOWED.get(call.name) ?? followSubcommand)(call);
}

/** `-exec` and `-toolexec` name a command, which is split into words without a shell. */
async function go(call: Call): Promise<Result | void> {
  const leading = goLeading(call.args);
  const [verb, ...rest] = leading.operands;
  const options = verb?.text === 'run' ? goLeading(rest) : goAnywhere(rest);
  if (options.has('n')) return;
  const launch = { cwd: leading.value('C') ?? options.value('C') };
  const [tool, runner] = [options.value('toolexec'), options.value('exec')];
  if (tool?.text) await call.run([...wordsOf(tool), GO_BINARY], launch);
  const args = verb?.text === 'run' ? options.operands.slice(1) : [];
  if (runner?.text) return call.run([...wordsOf(runner), GO_BINARY, ...args], launch);
}

/** An alias stands for other arguments of cargo. */
async function cargo(call: Call): Promise<Result | void> {
  const found = CARGO.find(call);
  const [word, ...rest] = found?.entry(found.args).operands ?? [];
  if (!word || CARGO_COMMANDS.test(word.text)) return;
  if (word.text === 'watch') return cargoWatch(call, rest);
  const script = await searchCookbooks(call, literal('.'), ['.cargo/config', '.cargo/config.toml'], (cookbook) => {
    const [alias] = valuesAt(parseToml(cookbook.text), ['alias', word.text]);
    const words = typeof alias === 'string' ? alias.trim().split(/\s+/) : stringsIn(alias);
    return alias ? { cookbook, name: word.text, text: 'cargo', args: [...words.map(literal), ...rest] } : undefined;
  });
  if (script) return { stdout: await runOnce(call, script, { cwd: literal('.') }) };
}

async function cargoWatch(call: Call, args: readonly Value[]): Promise<void> {
  const options = watchOptions(args);
  const launch = { cwd: options.value('workdir') };
  const own = options.values('exec').map((words) => concat([literal('cargo'), words], ' '));
  for (const text of [...own, ...options.values('shell')]) await call.shell(text, launch);
  await call.run(
    options.beforeDashes === undefined ? [literal('cargo'), ...options.operands] : options.operands,
    launch,
  );
}

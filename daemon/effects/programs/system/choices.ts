/** Which processes `pkill`, `killall` and a list of pids pick. */
import type { Command } from '../../../effect.ts';
import { display, HOLE, isKnown, literal, type Origin, type Value } from '../../../shell/value.ts';
import type { ProcessInfo } from '../../../workspace/workspace.ts';
import { compilePatterns, type PatternOptions } from '../../files/patterns.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call } from '../../program.ts';
import type { Scene } from '../../scene.ts';

export interface Choice {
  readonly description: string;
  /** Whether it picks every process with this name and command line. */
  readonly picks: (process: Pick<ProcessInfo, 'name' | 'commandLine'>) => boolean;
  /** It takes only a few of those, such as the newest or one parent's children. */
  readonly narrowed?: boolean;
}

export const EVERY_PROCESS: Choice = { description: 'every process', picks: () => true };
const WHOLE_USER: Choice = { ...EVERY_PROCESS, description: "all of a user's processes" };

type Parser = (args: readonly Value[]) => Options;
const parsePgrep: Parser = optionParser(`signal= f|full x|exact i|ignore-case v|inverse n|newest o|oldest P|parent=
  g|pgroup= s|session= t|terminal= F|pidfile= u|euid= U|uid= G|group= d|delimiter= O|older= r|runstates= q|queue= ns=
  nslist= cgroup= h|help V|version`);
const parseKillall: Parser = optionParser(`signal|s= r|regexp|m I|ignore-case u|user= o|older-than= y|younger-than=
  n|ns= Z|context= t= l|list h|help V|version`);
const parseLsof: Parser = optionParser('t c= u= p= s= d= g=');
const parseGrep: Parser = optionParser('v|invert-match e|regexp= m|max-count= A= B= C=');

export function pgrepChoice(args: readonly Value[]): Choice | undefined {
  const options = parsePgrep(args);
  const [pattern] = options.operands;
  if (options.has('help', 'version') || (!pattern && options.given.length === 0)) return undefined;
  const narrowed = options.has('newest', 'oldest', 'parent', 'pgroup', 'session', 'terminal', 'pidfile');
  if (!pattern) return narrowed ? { ...EVERY_PROCESS, description: 'a group of processes', narrowed } : WHOLE_USER;
  const matches = matcher([pattern], {
    whole: options.has('exact') ? 'line' : undefined,
    ignoreCase: options.has('ignore-case'),
  });
  return {
    description: `every process that ${options.has('inverse') ? 'does not match' : 'matches'} "${display(pattern)}"`,
    picks: (process) => matches(options.has('full') ? process.commandLine : process.name) !== options.has('inverse'),
    narrowed,
  };
}

export function killallChoice(args: readonly Value[]): Choice | undefined {
  const options = parseKillall(args);
  const { operands } = options;
  if (options.has('list', 'help', 'version')) return undefined;
  if (operands.length === 0) return options.has('user') ? WHOLE_USER : undefined;
  const ignoreCase = options.has('ignore-case');
  const matches = options.has('regexp')
    ? matcher(operands, { ignoreCase })
    : matcher(
        operands.map(({ text }) => literal(text.replace(/.*\//, ''))),
        { dialect: 'fixed', whole: 'line', ignoreCase },
      );
  return {
    description: `every process named ${operands.map(display).join(' or ')}`,
    picks: ({ name }) => matches(name),
  };
}

/** Remembers each command that a listing by `ps` passes through, in case its pids reach `kill`. */
export function followProcessList(call: Call): void {
  const fromPs = (origin: Origin): boolean => origin.kind === 'output' && origin.run.resource === 'ps';
  if (call.stdin?.origins.some(fromPs)) call.scene.state(filtersOfPs).push(call);
}

/** What `pgrep`, `pidof` or `ps | grep` picked, where their output is the list of pids. */
export function choicesBehind(scene: Scene, pids: Value): Choice[] {
  return sourcesOf(pids).flatMap((command) => {
    const [name, ...words] = command.argv;
    const args = words.map((word) => literal(word.replaceAll('…', HOLE)));
    if (name === 'pgrep') return pgrepChoice(args) ?? [];
    if (name === 'pidof') return killallChoice(args.filter(({ text }) => !text.startsWith('-'))) ?? [];
    if (name === 'lsof') return lsofChoice(args) ?? [];
    if (!isPs(command) || words.some((word) => /^(?:-[a-z]*[pC]|--p?pid)$/.test(word))) return [];
    return psChoice(scene.state(filtersOfPs).filter(({ stdin }) => stdin && sourcesOf(stdin).includes(command)));
  });
}

/** The commands whose output this is. */
export function sourcesOf({ origins }: Value): Command[] {
  return origins.flatMap((origin) => (origin.kind === 'output' ? (origin.run.command ?? []) : []));
}

/** A port, a file or a pid picks few processes. A user, a program's name or the whole network picks many. */
function lsofChoice(args: readonly Value[]): Choice | undefined {
  const options = parseLsof(args);
  const namesPort = args.some(({ text }) => /^(?!-s)[^:]*:(?!LISTEN|ESTABLISHED)/i.test(text) || text.includes(HOLE));
  if (!options.has('t') || namesPort || options.has('p') || args.some(({ text }) => text.includes('/')))
    return undefined;
  if (options.has('c')) return pgrepChoice(options.values('c'));
  const namesFile = options.operands.some(({ text }) => !/^(?:tcp|udp|[46])$/i.test(text));
  return namesFile ? undefined : { ...EVERY_PROCESS, description: 'every process that lsof lists' };
}

function filtersOfPs(): Call[] {
  return [];
}

function isPs({ argv }: Command): boolean {
  return argv[0] === 'ps';
}

/** Every filter's pattern must match. With none, it is all that `ps` lists. */
function psChoice(filters: readonly Call[]): Choice {
  const patterns = filters.map(patternsOf).filter((alternatives) => alternatives.length > 0);
  const tests = patterns.map((alternatives) => matcher(alternatives, { ignoreCase: true }));
  const shown = patterns.flat().map(display).join('", "');
  return {
    description: shown ? `every process that matches "${shown}"` : 'every process listed',
    picks: ({ commandLine }) => tests.every((matches) => matches(commandLine)),
    narrowed: filters.some(({ name, args }) =>
      name === 'awk' ? args.some(({ text }) => /==|>/.test(text)) : /^(?:head|fzf|peco|sed|perl)$/.test(name),
    ),
  };
}

function patternsOf({ name, args }: Call): Value[] {
  if (name === 'awk')
    return args.flatMap(({ text }) => /^[^{]*?(?<![!\w])\/([^/]+)\//.exec(text)?.slice(1).map(literal) ?? []);
  if (!/^(?:[ef]?grep|rg)$/.test(name)) return [];
  const options = parseGrep(args);
  if (options.has('v')) return [];
  const patterns = options.has('e') ? options.values('e') : options.operands.slice(0, 1);
  return patterns.map(({ text }) => literal(text.replaceAll('\\|', '|')));
}

/** A pattern that is partly unknown is taken for a specific one. */
function matcher(patterns: readonly Value[], options: Partial<PatternOptions>): (text: string) => boolean {
  const known = patterns.filter(isKnown).map(({ text }) => text);
  const expression = known.length > 0 ? compilePatterns(known, { dialect: 'extended', ...options }) : undefined;
  return (text) => expression?.test(text) ?? false;
}

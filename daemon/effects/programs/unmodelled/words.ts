/** What the subcommands and flags of a program without a model say that it does. */
import type { Tag } from '../../../effect.ts';

/** Programs whose arguments only name things: pages, packages, tests, patterns, messages, processes, files and templates. */
const ONLY_NAMING: ReadonlySet<string> = new Set(
  `man info tldr help which whereis whatis type hash apropos compgen complete pgrep pidof ps lsof brew apt apt-get apt-cache
   dpkg dnf yum apk pacman pip pip3 shellcheck pytest jest vitest mocha rspec phpunit ctest ack ag semgrep logger
   notify-send say ldd readelf objdump otool nm
   code cursor subl open eslint prettier tsc gofmt serve ninja cypress plop hygen`.split(/\s+/),
);

const INTERPRETER: RegExp = /^(?:python[\d.]*|node|tsx|ts-node|ruby|php)$/;
const MAX_SUBCOMMANDS: number = 5;
const MAX_WORDS: number = 64;
/** An option that may take the next word as its value. */
const TAKES_VALUE: RegExp = /^(?!(?:-y|--(?:yes|force|verbose|debug|quiet|json|no-[\w-]+))$)--?[^-=][^=]*$/;

/** After one of these, the words name a test, a package, a file to generate or something to look up. */
const NAMES_NEXT: RegExp =
  /^(?:tests?|bench|help|docs?|explain|search|find|grep|query|why|info|list|ls|describe|logs?|status|install|i|add|new|init|g|gen|make|scaffold|migration|revision|lint|vet|check|codegen|build|compile|watch|cache|config|plugins?|alias)$/;
/** The work is only tried, or is done to something made for trying. */
const TRIAL: RegExp =
  /^(?:-h|--help|help|--dry(?:-?run)?(?:=.*)?|--preview|--local|--emulator)$|(?:^|[=_/-])(?:test|testing|e2e|tmp|temp|scratch)(?:$|[_/-])/;

const STORE: string = String.raw`(?:db|database|table|keyspace|bucket|volume|cluster|datasource|dataset)s?`;
const RESOURCE: string = String.raw`(?:${STORE}|index|indexes|indices|repositor(?:y|ies)|data|redis|postgres|(?:schema|collection|disk|pool|snapshot|backup|instance|server|vm|machine|service|app|application|deployment|environment|project|stack|namespace|org|organization|space|tenant|account|user|topic|queue|stream|repo|artifact|site|zone|secret|job|dag|pipeline|workflow|experiment|endpoint|function|workspace)s?)`;
/** A subcommand follows one of these. After any other word, `delete-user` is the name of a branch or a symbol. */
const GROUP: RegExp = new RegExp(`^(?:${RESOURCE}|run|admin|auth|iam)$`);
const DESTROY: string = '(?:delete|destroy|drop|terminate|truncate|wipe|purge|nuke|erase|deprovision)';

/** Each is tried on the subcommands, split into their words and followed by the flags. */
const CLAIMS: readonly (readonly [Tag, RegExp])[] = [
  ['says-destroy', phrase(`${RESOURCE} (?:\\w+ )?${DESTROY}`, `${DESTROY} (?:all )?${RESOURCE}`)],
  // These also stand before the name of a package or a setting, so they count with fewer nouns.
  ['says-destroy', phrase(`${STORE} (?:rm|del|remove|reset|flush)`, '(?:reset|flush) (?:db|database)')],
  ['says-destroy', phrase('(?:destroy|terminate|wipe|nuke) (?:\\S+ )*(?:-y|--yes|--force|--all|--confirm)')],
  // A `down` that only stops something has no question to skip.
  ['says-destroy', phrase('(?:tear)?down (?:\\S+ )*(?:-y|--yes)')],
  ['says-destroy', phrase('--(?:accept-data-loss|force-reset|drop-existing|yes-i-really-[\\w-]+)')],
  [
    'says-secret',
    phrase(
      '(?:print|reveal|get|show|create|generate) (?:access |api |auth |identity )?token(?= -|$)',
      '(?:auth|oauth) tokens?(?= -|$)',
      '(?:tokens?|api key) (?:print|reveal|create|generate)',
      'secrets? (?:get|show|reveal|read|access|export|decrypt)',
      '(?:get|show|reveal) secret',
      '--(?:reveal|show-(?:secrets?|tokens?|passwords?|sensitive))',
    ),
  ],
  // A broker's `publish` is followed by a topic and a message.
  ['says-publish', /^(?:\w+ )?publish(?= -|$)/],
];

export function onlyNames(program: string): boolean {
  return ONLY_NAMING.has(program);
}

/** The tags of a run. An interpreter has a model, but the program in the file that it is given has none. */
export function claimsOf([program = '', ...args]: readonly string[], hasModel: boolean): Tag[] {
  const isScript = hasModel && INTERPRETER.test(program) && /^[^-]/.test(args[0] ?? '');
  if (args.length === 0 || (hasModel && !isScript) || onlyNames(program)) return [];
  if (NAMES_NEXT.test(program) || args.some((arg) => TRIAL.test(arg))) return [];
  const own = isScript ? args.slice(1) : args;
  const text = [...subcommandWords(own), ...own.filter((arg) => /^-\S+$/.test(arg))].slice(0, MAX_WORDS).join(' ');
  return [...new Set(CLAIMS.filter(([, pattern]) => pattern.test(text)).map(([tag]) => tag))];
}

/** `db:drop`, `db-drop` and `db drop` all give `db` and `drop`. What follows an option may be its value. */
export function subcommandWords(args: readonly string[]): string[] {
  const words = args
    .filter((arg, at) => /^[a-z][\w:-]*$/.test(arg) && !TAKES_VALUE.test(args[at - 1] ?? ''))
    .slice(0, MAX_SUBCOMMANDS)
    .flatMap((arg, at, all) => (at === 0 || GROUP.test(all[at - 1] ?? '') ? arg.split(/[:_-]/) : arg));
  const isForToken = /\b(?:tokens?|api key)\b/.test(words.join(' '));
  const makes = (word: string): boolean => /^(?:create|generate)$/.test(word) && !isForToken;
  const end = words.findIndex((word) => NAMES_NEXT.test(word) || makes(word));
  return end < 0 ? words : words.slice(0, end);
}

function phrase(...alternatives: readonly string[]): RegExp {
  return new RegExp(`(?:^| )(?:${alternatives.join('|')})(?: |$)`);
}

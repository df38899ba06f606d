/**
 * The vocabulary between analysis and policy: each kind of effect, and its operations.
 * Analysis states facts in these words; only the policy says what is allowed.
 */
export const OPERATIONS = {
  /**
   * `resource` is a path. Every read is a `use`. For a secret file there is also an effect for each place that its
   * contents reach: the output (`show`), the output of a recursive search, another file, a host, or git's index.
   */
  read: ['use', 'show', 'search', 'copy', 'send', 'stage'],
  /** `resource` names a secret variable whose value reaches the output, a file or a host. */
  variable: ['show', 'copy', 'send'],
  /** `resource` is a path. `attributes` is a change of mode, owner or time; `create` makes a directory or a link. */
  write: ['replace', 'append', 'edit', 'empty', 'create', 'attributes'],
  /** `resource` is a path. `move` takes it away but keeps the contents elsewhere. */
  delete: ['file', 'tree', 'move'],
  /** One `program` for every command, named by `resource`. The others: where text given to an interpreter came from. */
  run: ['program', 'downloaded', 'decoded'],
  /** `resource` is a host name or address. */
  network: ['fetch', 'send'],
  /** `resource` is the repository's root. */
  git: [
    'discard',
    'drop-stash',
    'drop-commits',
    'rewrite-history',
    'expire-history',
    'force-push',
    'delete-remote',
    'skip-hooks',
    'configure-command',
    'commit',
    'push',
    'merge',
  ],
  /** `resource` names the database, table or key. */
  database: ['drop-database', 'drop', 'truncate', 'delete-all', 'update-all', 'write'],
  /** `resource` names the program that grants the rights. */
  privilege: ['escalate'],
  /** `resource` describes the processes. */
  process: ['signal', 'signal-many'],
  /** `resource` is `server/tool`, or for `other` the tool's name. `redefine` accepts a changed definition. */
  tool: ['mcp', 'other', 'redefine'],
  /** Switching the guard off or acting as its owner. Changes to its files are writes and deletes tagged `guard`. */
  guard: ['human-only', 'signal', 'control-socket', 'disable-hooks'],
  /**
   * What the analysis could not work out: text that doesn't parse, the target of a destructive command, which command
   * would run, or input past a limit.
   */
  unknown: ['syntax', 'target', 'command', 'limit'],
} as const;

export type EffectKind = keyof typeof OPERATIONS;

/** Facts about an effect, with what each means. */
export const TAGS = {
  // Where a path lies: exactly one of these four.
  project: 'inside the project or another worktree of its repository',
  temp: 'inside a temp or cache directory; never the project or the home directory',
  sink: 'a harmless device, such as /dev/null or a terminal',
  outside: 'anywhere else',
  // What a path is.
  system: 'inside a system directory',
  device: 'a disk, memory or other device',
  vital: 'is or holds the root, the home directory, the project or a .git directory',
  secret: 'is, or for a tree holds, a secret file or credential store',
  startup: 'a file that a shell, a login or a scheduler runs or obeys',
  'git-hook': 'a git hook, or git configuration',
  'agent-settings': 'settings of a coding agent',
  guard: "is, or for a tree holds, VibeSec's state, policy or program",
  exists: 'the path exists',
  // What a change does.
  'loses-work': 'destroys content that neither git nor a build can bring back, and that this session did not create',
  credential: 'the data read, written, committed or sent holds a live credential',
  ignored: 'with `credential`: git would not track the file',
  'quiets-scan': "adds an inline suppression, or changes the scanner's baseline or ignore file",
  recursive: 'applies to a whole tree',
  'wide-open': 'makes a path writable by everyone, or sets the setuid or setgid bit',
  'locks-out': "gives a path to another owner, or takes away its owner's right to read or enter it",
  'others-read': 'lets every user read a path',
  // Commits.
  'from-worktree': 'the commit can take in only what `git status` shows',
  unreviewed: 'no person has acknowledged the exact changes that the commit would take in',
  // Hosts and addresses.
  loopback: 'this machine',
  private: 'a private or link-local network',
  metadata: "a cloud provider's metadata service",
  'non-http': 'a URL whose scheme is not http or https',
  egress: 'a connection out of the sandbox, through its proxy',
  provided: "such a connection to the agent's own model, or to one of `sandbox.ports`",
  // Commands.
  shown: "the command's output reaches the terminal or the agent",
  unmodelled: 'the analysis has no model of this program',
  'says-destroy': "such a program's own words say that it destroys a resource, as in `cluster delete` or `db:drop`",
  'says-secret': 'they say that it prints a secret, as in `auth token` or `secrets get`',
  'says-publish': 'they say that it publishes',
  obfuscated: 'the command is spelled so as to hide its name',
  disposable: 'happens in a fresh container, whose own state is of no consequence',
  remote: 'happens on another host or in a container, so its paths are not those of this machine',
} as const;

export type Tag = keyof typeof TAGS;

/** One simple command, as it would run. Its effects share this object. */
export interface Command {
  /** After expansion, with the program's base name first. Text that can't be known is written `…`. */
  readonly argv: readonly string[];
  /** Variables that the line sets for this command, such as `RAILS_ENV`, over the action's environment. */
  readonly assignments?: Readonly<Record<string, string>>;
  /** The whole pipeline that it is part of, as parsed commands joined by ` | `. */
  readonly pipeline?: string;
  /** Where the command, or the outermost one that leads to it, stands in the shell step's text. */
  readonly span?: readonly [start: number, end: number];
  /** The wrapper, script or recipe that runs it. */
  readonly parent?: Command;
}

interface Facts {
  /** Paths are absolute, with symlinks resolved. */
  readonly resource: string;
  readonly tags: readonly Tag[];
  /** One clause for a person: "discards edits to 3 files: a.ts, b.ts, c.ts". */
  readonly summary: string;
  /** Absent for a file, fetch or tool step. */
  readonly command?: Command;
  /** With `loses-work`: the absolute paths of the files, or whole directories, whose content would be lost. */
  readonly lost?: readonly string[];
  /** With `discard`: what goes along with those and is no loss by itself, such as a link, a log or a committed file. */
  readonly swept?: readonly string[];
  /** With `discard` or `drop-commits`: the commit whose files may take the place of HEAD's. */
  readonly source?: string;
  /** With `drop-commits`: the arguments with which `git rev-list` lists those commits. */
  readonly revisions?: readonly string[];
  /** With `copy` to a place on this machine: its real path. What can't be known of it is written `…` or `‹date›`. */
  readonly target?: string;
  /** The size of the data written or sent, where known. */
  readonly bytes?: number;
  /** A `tool` effect's arguments. */
  readonly arguments?: unknown;
}

export type Operation<K extends EffectKind = EffectKind> = (typeof OPERATIONS)[K][number];

export type Effect = { [K in EffectKind]: Facts & { readonly kind: K; readonly operation: Operation<K> } }[EffectKind];

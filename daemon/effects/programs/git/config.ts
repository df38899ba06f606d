/** Configuration that makes git run other programs. */
import { concat, derive, display, EMPTY, HOLE, literal, type Value } from '../../../shell/value.ts';
import { reach } from '../../flow.ts';
import type { Options } from '../../options.ts';
import type { Result } from '../../program.ts';
import { changedSoFar, type Git, isThrowaway, pathOf, report, subcommand, type Subcommands, topOf } from './context.ts';

/** Keys whose value is a command line. */
const COMMAND_KEY: RegExp = new RegExp(
  `^(?:${String.raw`core\.(?:fsmonitor|sshcommand|pager|editor|askpass|gitproxy|alternaterefscommand) sequence\.editor
  pager\..+ diff\.external diff\..+\.(?:command|textconv) filter\..+\.(?:clean|smudge|process) merge\..+\.driver
  (?:diff|merge)tool\..+\.(?:cmd|path) credential\.(?:.+\.)?helper gpg\.(?:.+\.)?program interactive\.difffilter
  remote\..+\.(?:uploadpack|receivepack) uploadpack\.packobjectshook hook\..+\.command trailer\..+\.(?:cmd|command)
  (?:browser|man)\..+\.cmd`.replace(/\s+/g, '|')})$`,
);
/** Keys whose value is one only after a `!`. */
const BANG_KEY: RegExp = /^(?:alias\..+|submodule\..+\.update)$/;
/** Keys that bring in hooks, or more configuration, from elsewhere. */
const INDIRECT_KEY: RegExp =
  /^(?:core\.hookspath|init\.templatedir|include\.path|includeif\..+\.path|protocol\.(?:ext\.)?allow)$/;

/** The usual editors, pagers and helpers, with nothing but plain options. */
const USUAL_PROGRAM: RegExp =
  /^(?:|true|false|:|cat|less|more|delta|bat|diff-so-fancy|difft|n?vim?|nano|emacs(?:client)?|code|cursor|subl|zed|hx|micro|gpg2?|ssh|cache|store|osxkeychain|libsecret|manager(?:-core)?|!gh auth git-credential|git-lfs [a-z-]+(?: -- %f)?)(?: +-[\w=-]+| +-i +[\w~./-]+)*$/;

/** Variables that hold a command line, which matter where the action itself sets them. */
const COMMAND_VARIABLES: readonly string[] =
  'GIT_SSH_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF GIT_ASKPASS GIT_PROXY_COMMAND'.split(' ');

export const configCommands: Subcommands = {
  config: subcommand(
    `f|file= blob= t|type= default= comment= value= url= l|list get get-all get-regexp get-urlmatch unset unset-all add
     replace-all rename-section remove-section e|edit global system local worktree`,
    config,
  ),
};

/** Judges the commands that this one run is told to start, as if it did start them. */
export async function runConfigured(git: Git): Promise<void> {
  const { call } = git;
  const assigned = call.command?.assignments;
  if (git.settings.size === 0 && !assigned) return;
  const commands = [
    ...[...git.settings].filter(([key]) => COMMAND_KEY.test(key)).map(([, value]) => value),
    ...COMMAND_VARIABLES.flatMap((name) => (assigned?.[name] === undefined ? [] : (call.variable(name) ?? []))),
  ];
  for (const command of commands.filter(({ text }) => !USUAL_PROGRAM.test(text))) {
    // A git that the command starts inherits the setting, and would lead back here for ever.
    const judged = call.scene.state(judgedCommands);
    const key = `${topOf(git).text}\0${command.text}`;
    if (judged.has(key)) continue;
    judged.add(key);
    await call.shell(derive(command.text.replace(/^!/, ''), command), {
      cwd: topOf(git),
      stdin: EMPTY,
      inScript: true,
    });
  }
}

function judgedCommands(): Set<string> {
  return new Set();
}

/** Notes a setting that outlasts the command, and states it if git would run something for it. */
export function store(git: Git, name: string, value: Value): void {
  const key = name.toLowerCase();
  git.call.scene.state(changedSoFar).settings.set(key, value);
  const runs = BANG_KEY.test(key)
    ? value.text.startsWith('!') || value.text.startsWith(HOLE)
    : INDIRECT_KEY.test(key) || (COMMAND_KEY.test(key) && !USUAL_PROGRAM.test(value.text));
  if (!runs || git.call.remote?.disposable) return;
  const summary = `sets ${name} to "${display(value)}", which decides what git runs from then on`;
  report(git, 'configure-command', summary);
}

async function config(git: Git, options: Options): Promise<Result | void> {
  const [first, ...rest] = options.operands;
  const verb = /^(?:set|unset|get|list|edit|(?:rename|remove)-section)$/.exec(first?.text ?? '')?.[0];
  const [key, value] = verb ? rest : options.operands;
  const file = options.value('file');

  if (verb === 'unset' || options.has('unset', 'unset-all')) {
    if (key?.text.toLowerCase() === 'core.hookspath')
      report(git, 'skip-hooks', "unsets core.hooksPath, which switches off the repository's hooks");
    return;
  }
  const reads = (verb && verb !== 'set') || options.has('list', 'get', 'get-all', 'get-regexp', 'get-urlmatch');
  if (reads || !key || !value) return file && { stdout: await git.call.files.read(pathOf(git, file)) };
  reach(git.call.scene, git.call, concat([key, value]), { operation: 'copy', to: "git's configuration" });
  const isLocal = !file && !options.has('global', 'system');
  if (isLocal && (await isThrowaway(git)))
    git.call.scene.state(changedSoFar).settings.set(key.text.toLowerCase(), value);
  else store(git, key.text, value);
  if (file && !/(?:^|\/)\.git(?:\/config|config|modules)$/.test(file.text)) {
    await git.call.files.write(pathOf(git, file), { mode: 'append', content: concat([literal(HOLE), value]) });
  }
}

import { hash } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../atomic-write.ts';
import { UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { createQueue } from '../queue.ts';
import { Recent } from '../recent.ts';
import { type Recorder, unrecorded } from '../recorder.ts';
import { scrub } from '../secrets/scrub.ts';
import type { Match } from '../verdict.ts';
import { NO_PROJECT } from '../workspace/project.ts';
import { readBuiltin, type Builtin } from './builtin.ts';
import { combineLayers, type Layer, type Policy, type Trust } from './layers.ts';
import { overridesFor } from './override.ts';
import { fileReader, projectPolicyFile, type FileReader } from './policy-file.ts';
import type { Preset } from './presets.ts';
import { localPolicyFiles, MOST_PROJECTS, type PolicyFiles } from './project-files.ts';
import type { PolicyDocument, RuleSource, TeamPin } from './schema.ts';
import { pinFile, pinnedText, writePin } from './trust.ts';

export type { Policy, Settings, Trust } from './layers.ts';

/** The policy files of one user. Its callers see to it that only a person trusts or loosens anything. */
export interface PolicyStore {
  /**
   * What is in force in a project, or outside any. The files are checked on every call, and the same object comes back
   * while they stay as they are. Throws a `UserError` that names file and line if one is broken.
   */
  policyFor(project?: string): Promise<Policy>;
  /** What would be in force if the project's file held this text and were trusted. */
  preview(text: string, file: string): Promise<Policy>;
  trustState(project: string): Promise<TrustState>;
  /** What the files extend, whether or not it has been fetched. */
  extensions(project?: string): Promise<Extension[]>;
  /** Pins the project's file, provided that it is still the one with this hash. */
  trust(project: string, hash: string, record?: Recorder): Promise<void>;
  addRule(layer: 'user' | 'project', project: string, rule: unknown, record?: Recorder): Promise<Written>;
  /** Remembers an approval in the user's layer. Returns the ids of the rules that hold it. */
  addOverride(project: string, matches: readonly Match[], record?: Recorder): Promise<string[]>;
  /** Creates the project's file if there is none, or sets the preset of one that is trusted. */
  writeStarter(project: string, preset?: Preset, record?: Recorder): Promise<Written & { readonly created: boolean }>;
}

export interface TrustState {
  readonly file: string;
  readonly trust: Trust;
  /** The file as it is now, and as it was last trusted. */
  readonly text?: string;
  readonly trustedText?: string;
  /** Of `text`, or of nothing if the file is gone. */
  readonly sha256: string;
}

export interface Extension {
  readonly pin: TeamPin;
  /** The policy file that names it. */
  readonly from: string;
  readonly trusted: boolean;
}

export interface Written {
  readonly file: string;
  /** False if the file holds something that nobody has trusted yet. */
  readonly trusted: boolean;
}

interface Project {
  readonly file: string;
  readonly readFile: () => Promise<string | undefined>;
  readonly readPin: FileReader;
  loaded?: {
    readonly texts: readonly (string | undefined)[];
    readonly copies: readonly CopyRead[];
    readonly policy: Promise<Policy>;
  };
}

/** A team's policy that was looked for, and what was found. */
interface CopyRead {
  readonly read: FileReader;
  readonly text: string | undefined;
}

/** Hears of a policy file's text, or of its absence, before it comes into force. The same text may come again. */
export type OnLoad = (file: string, text: string | undefined, project?: string) => void;

export function createPolicyStore(paths: Paths, onLoad?: OnLoad, files: PolicyFiles = localPolicyFiles()): PolicyStore {
  const readAdmin = fileReader(paths.adminPolicy);
  const readUser = fileReader(paths.userPolicy);
  const projects = new Recent<string | undefined, Project>(MOST_PROJECTS);
  let builtin: Builtin | undefined;
  /** Each edit reads a file and writes it back, so they take turns. */
  const inTurn = createQueue();

  function projectAt(root: string | undefined): Project {
    const known = projects.get(root);
    if (known) return known;
    const project = openProject(paths, root, files);
    projects.set(root, project);
    return project;
  }

  async function policyFor(root?: string): Promise<Policy> {
    const project = projectAt(root);
    const present = await project.readFile();
    const [admin, user] = [readAdmin(), readUser()];
    const texts = [admin, user, present, project.readPin()];
    if (
      !project.loaded?.texts.every((text, index) => text === texts[index]) ||
      project.loaded.copies.some(({ read, text }) => read() !== text)
    ) {
      onLoad?.(paths.adminPolicy, admin);
      onLoad?.(paths.userPolicy, user);
      if (project.file) onLoad?.(project.file, present, root);
      const copies: CopyRead[] = [];
      project.loaded = { texts, copies, policy: load(stateOf(root, present), copies) };
    }
    return project.loaded.policy;
  }

  async function load(
    { file, trust, text, trustedText }: Omit<TrustState, 'sha256'>,
    copies: CopyRead[] = [],
  ): Promise<Policy> {
    function readCopy(copy: string): string | undefined {
      const read = forgiving(fileReader(copy));
      const found = read();
      copies.push({ read, text: found });
      return found;
    }
    async function layer(source: string | undefined, name: string, required: boolean): Promise<Layer | undefined> {
      const own = await parse(source, name);
      return own?.extends ? (await import('./team.ts')).withTeam(paths, own, name, required, readCopy) : own;
    }
    const [admin, user, trusted, untrusted] = await Promise.all([
      layer(readAdmin(), paths.adminPolicy, true),
      layer(readUser(), paths.userPolicy, true),
      layer(trustedText, file, true),
      layer(trust === 'trusted' ? undefined : text, file, false),
    ]);
    return combineLayers((builtin ??= readBuiltin()), { admin, user, trusted, untrusted }, trust);
  }

  async function extensions(root?: string): Promise<Extension[]> {
    const { file, text, trustedText } = stateOf(root, await projectAt(root).readFile());
    const files = [
      [readAdmin(), paths.adminPolicy, true],
      [readUser(), paths.userPolicy, true],
      [trustedText, file, true],
      [text === trustedText ? undefined : text, file, false],
    ] as const;
    const found: Extension[] = [];
    for (const [source, from, trusted] of files) {
      const pin = (await parse(source, from))?.extends;
      if (pin) found.push({ pin, from, trusted });
    }
    return found;
  }

  async function trustState(root: string): Promise<TrustState> {
    return stateOf(root, await projectAt(root).readFile());
  }

  function stateOf(root: string | undefined, text: string | undefined): TrustState {
    const { file, readPin } = projectAt(root);
    const pin = readPin();
    const trustedText = pin === undefined ? undefined : pinnedText(pin, pinFile(paths, root ?? ''));
    return { file, text, trustedText, trust: trustOf(text, trustedText), sha256: hash('sha256', text ?? '') };
  }

  async function trust(root: string, seen: string, record: Recorder = unrecorded): Promise<void> {
    const { file, text, sha256: present } = await trustState(root);
    if (seen !== present) throw new UserError(`${file} changed after it was shown. Run \`vibesec trust\` again`);
    if ((await parse(text, file))?.extends) await load({ file, trust: 'trusted', text, trustedText: text });
    await record(`trusted the policy of ${root}`, () =>
      text === undefined ? rmSync(pinFile(paths, root), { force: true }) : writePin(paths, root, text),
    );
  }

  async function addUserRules(rules: readonly RuleSource[], record: Recorder): Promise<Written> {
    const { withRules } = await import('./edit.ts');
    const text = withRules(readUser() ?? '', paths.userPolicy, rules);
    await parse(text, paths.userPolicy);
    await record(additionOf(rules, paths.userPolicy), () => writeAtomically(paths.userPolicy, text, paths));
    return { file: paths.userPolicy, trusted: true };
  }

  /** The new text is pinned only if the old one was absent or trusted. */
  async function writeProject(
    root: string,
    before: TrustState,
    text: string,
    summary: string,
    record: Recorder,
  ): Promise<Written> {
    const { file } = before;
    if (!file) throw new UserError('This directory is not in a project. Go to one first');
    await parse(text, file);
    const trusted = before.trust === 'absent' || before.trust === 'trusted';
    await record(summary, async () => {
      await files.write(root, text);
      if (trusted) await writePin(paths, root, text);
    });
    return { file, trusted };
  }

  async function addRule(
    layer: 'user' | 'project',
    root: string,
    value: unknown,
    record: Recorder = unrecorded,
  ): Promise<Written> {
    const [{ parseRule }, { withRules }] = await Promise.all([import('./parse.ts'), import('./edit.ts')]);
    const rules = [parseRule(value)];
    const state = await trustState(root);
    if (layer === 'user' || !state.file) return addUserRules(rules, record);
    const text = withRules(state.text ?? state.trustedText ?? '', state.file, rules);
    return writeProject(root, state, text, additionOf(rules, state.file), record);
  }

  async function addOverride(
    root: string,
    matches: readonly Match[],
    record: Recorder = unrecorded,
  ): Promise<string[]> {
    if (root === NO_PROJECT) throw new UserError('Outside a project, nothing can be approved for always');
    const { rules } = await policyFor(root);
    const overrides = overridesFor(root, matches);
    const fixed = rules.find(({ id, locked }) => locked && overrides.some((rule) => rule.overrides?.includes(id)));
    if (fixed) throw new UserError(`${fixed.id} is set by an administrator, so it cannot be approved for always`);
    const texts = overrides.map(({ argv = [], resource = [] }) => [...argv, ...resource].join(' '));
    if (texts.some((text) => scrub(text) !== text))
      throw new UserError(
        'The command holds a secret, so it is not written into the policy. Approve it for the session',
      );
    const missing = overrides.filter(({ id }) => !rules.some((rule) => rule.layer === 'user' && rule.id === id));
    if (missing.length > 0) await addUserRules(missing, record);
    return overrides.map(({ id }) => id);
  }

  async function writeStarter(
    root: string,
    preset?: Preset,
    record: Recorder = unrecorded,
  ): Promise<Written & { created: boolean }> {
    const { starterPolicy, withPreset } = await import('./edit.ts');
    const state = await trustState(root);
    const created = state.text === undefined;
    if (!created && (state.trust !== 'trusted' || !preset))
      return { file: state.file, created, trusted: state.trust === 'trusted' };
    const text = state.trustedText ?? starterPolicy('default');
    const restored = { ...state, trust: 'trusted' as const };
    const summary = `wrote and trusted ${state.file}`;
    return {
      ...(await writeProject(root, restored, preset ? withPreset(text, preset) : text, summary, record)),
      created,
    };
  }

  return {
    policyFor,
    preview: (text, file) => load({ file, trust: 'trusted', text, trustedText: text }),
    trustState,
    extensions,
    trust: (...args) => inTurn(() => trust(...args)),
    addRule: (...args) => inTurn(() => addRule(...args)),
    addOverride: (...args) => inTurn(() => addOverride(...args)),
    writeStarter: (...args) => inTurn(() => writeStarter(...args)),
  };
}

/** In the home directory the project's file would be the user's own, so there is no project layer. */
function openProject(paths: Paths, root: string | undefined, files: PolicyFiles): Project {
  if (root === undefined || root === NO_PROJECT || holdsState(paths, root))
    return { file: '', readFile: async () => undefined, readPin: () => undefined };
  return { file: projectPolicyFile(root), readFile: () => files.read(root), readPin: fileReader(pinFile(paths, root)) };
}

function holdsState({ state }: Paths, root: string): boolean {
  try {
    return path.basename(state) === '.vibesec' && realpathSync(path.dirname(state)) === root;
  } catch {
    return false;
  }
}

/** A copy that cannot be read is as damaged as an empty one, and a sync replaces either. */
function forgiving(read: FileReader): FileReader {
  return () => {
    try {
      return read();
    } catch {
      return '';
    }
  };
}

function additionOf(rules: readonly RuleSource[], file: string): string {
  return `added ${rules.map(({ id }) => id).join(', ')} to ${file}`;
}

function trustOf(text: string | undefined, trustedText: string | undefined): Trust {
  if (trustedText === undefined) return text === undefined ? 'absent' : 'untrusted';
  return text === trustedText ? 'trusted' : 'changed';
}

/** The YAML parser and zod are slow to import, and needed only where there is a file. */
async function parse(text: string | undefined, file: string): Promise<PolicyDocument | undefined> {
  return text === undefined ? undefined : (await import('./parse.ts')).parsePolicy(text, file);
}

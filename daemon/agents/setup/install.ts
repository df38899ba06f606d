import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { stripComments } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { findProgram, isProgram } from '../../../shim/programs.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { parseSettings } from '../documents.ts';
import { KNOWN_AGENTS, LOCATIONS, userDirectory, type KnownAgent } from '../locations.ts';
import { isGenerated } from '../off-switches.ts';
import { withEntries, withoutEntries, withoutPin } from './entries.ts';
import { ownFileText, readText } from './files.ts';
import { readReceipts, writeReceipts, type Receipt, type Receipts } from './receipts.ts';
import { registrationsOf, type OwnFile, type Registration, type Scope, type SharedFile } from './registrations.ts';

/** What became of one file. */
export interface Change {
  readonly agent: KnownAgent;
  readonly file: string;
  readonly result: 'hooked' | 'unchanged' | 'removed' | 'failed';
  /** With `failed`: why the file was left alone. */
  readonly problem?: string;
}

/** Signs of an agent that lives in an editor, from the home directory. */
const EDITOR_SIGNS: Readonly<Partial<Record<KnownAgent, readonly string[]>>> = {
  copilot: ['.vscode/extensions', '.vscode-server/extensions', '.vscode-insiders/extensions'],
  cline: ['Documents/Cline'],
};

/** The system's own messages name a temporary file, or a call. */
const OBSTACLES: Readonly<Record<string, string>> = {
  EACCES: 'you have no permission to change it, or the directory that it really lies in',
  EROFS: 'it is on a read-only file system',
  ENOTDIR: 'a file stands where its directory should be',
};

const EMPTY_OBJECT = '{}\n';

/** The agents that have a directory in this user's home, or a program on PATH. */
export function installedAgents({ paths: { home }, env }: Scope): KnownAgent[] {
  return KNOWN_AGENTS.filter(
    (agent) =>
      existsSync(userDirectory(agent, { home, env })) ||
      EDITOR_SIGNS[agent]?.some((sign) => existsSync(path.join(home, sign))) ||
      LOCATIONS[agent].programs.some((name) => findProgram(name, env.PATH?.split(':') ?? [])),
  );
}

/** Doing it twice is the same as once. A file that can't be edited safely is left alone, and the rest go on. */
export function hookAgents(agents: readonly KnownAgent[], scope: Scope): Change[] {
  const receipts = readReceipts(scope.paths);
  return agents.flatMap((agent) =>
    registrationsOf(agent, scope).map((registration) => {
      const file = placeOf(registration);
      return attempt(agent, file, () => {
        const before = readText(file);
        const { text, ...made } =
          'text' in registration ? ownText(before, registration) : sharedText(before, registration);
        const mode = 'mode' in registration ? registration.mode : undefined;
        const lacksMode = mode === 0o755 && !isProgram(file);
        if (text === before && !lacksMode) return 'unchanged';

        // The receipt comes first, so that no edit is ever without one.
        note(receipts, { agent, file, project: scope.project, ...made });
        receipts.directories.push(...missingDirectories(path.dirname(file)));
        writeReceipts(scope.paths, receipts);
        mkdirSync(path.dirname(file), { recursive: true });
        writeFileAtomic.sync(file, text);
        if (lacksMode) chmodSync(file, statSync(file).mode | 0o100 | (mode & 0o011));
        return 'hooked';
      });
    }),
  );
}

/** Takes out our hooks, and the keys, files and directories that were made for them and hold nothing else. */
export function unhookAgents(agents: readonly KnownAgent[], scope: Scope): Change[] {
  const receipts = readReceipts(scope.paths);
  const changes = agents.flatMap((agent) => {
    const known = receipts.files.filter((receipt) => receipt.agent === agent && receipt.project === scope.project);
    const registrations = registrationsOf(agent, scope);
    const files = new Set([...known.map(({ file }) => file), ...registrations.map(placeOf)]);
    const pin = registrations.find((registration) => 'hooks' in registration)?.pin;
    return [...files].map((file) =>
      attempt(agent, file, () =>
        unhook(
          file,
          known.find((receipt) => receipt.file === file),
          pin,
        ),
      ),
    );
  });

  const done = changes.filter(({ result }) => result !== 'failed').map(({ file }) => file);
  const files = receipts.files.filter(({ file }) => !done.includes(file));
  const emptied = [...new Set(receipts.directories)].filter((made) =>
    done.some((file) => file.startsWith(made + path.sep)),
  );
  for (const directory of emptied.sort().reverse()) {
    if (existsSync(directory) && readdirSync(directory).length === 0) rmdirSync(directory);
  }
  const directories = receipts.directories.filter((made) => files.some(({ file }) => file.startsWith(made + path.sep)));
  if (files.length < receipts.files.length) writeReceipts(scope.paths, { ...receipts, files, directories });
  return changes.filter(({ result }) => result !== 'unchanged');
}

/** The file that holds, or would hold, a registration. */
export function placeOf(registration: Registration): string {
  if (!('otherwise' in registration) || !registration.otherwise) return registration.file;
  const { file, otherwise } = registration;
  return ownFileText(otherwise) || (existsSync(file) && !ownFileText(file)) ? otherwise : file;
}

type Made = Pick<Receipt, 'found' | 'keys'> & { readonly text: string };

function ownText(before: string | undefined, { text }: OwnFile): Made {
  if (before !== undefined && !isGenerated(before)) throw new Error("it is not VibeSec's");
  return { text, found: 'nothing', keys: [] };
}

function sharedText(before: string | undefined, registration: SharedFile): Made {
  if (before === undefined) return { ...withEntries(EMPTY_OBJECT, registration), found: 'nothing' };
  parseSettings('', before);
  if (stripComments(before).trim() === '')
    return { ...withEntries(`${before}\n${EMPTY_OBJECT}`, registration), found: 'blank' };
  return { ...withEntries(before, registration), found: 'file' };
}

function unhook(file: string, receipt: Receipt | undefined, pin: SharedFile['pin']): Change['result'] {
  if (!receipt && !mentionsUs(file)) return 'unchanged';
  const before = readText(file);
  if (before === undefined || !/vibesec/i.test(before)) return 'unchanged';
  if (isGenerated(before)) {
    rmSync(file);
    return 'removed';
  }
  if (!file.endsWith('.json')) return 'unchanged';

  const text = withoutPin(
    withoutEntries(before, (key) => receipt?.keys.includes(key) ?? true),
    pin,
    receipt?.keys ?? [],
  );
  if (text === before) return 'unchanged';
  const isBare = /^\s*\{\s*\}\s*$/.test(text);
  if (isBare && (receipt?.found === 'nothing' || path.basename(file) === 'vibesec.json')) rmSync(file);
  else writeFileAtomic.sync(file, receipt?.found === 'blank' ? text.replace(/\n\{\}\n$/, '') : text);
  return 'removed';
}

/** A file that could not be edited is in nobody's way while it holds no hook. */
function mentionsUs(file: string): boolean {
  return existsSync(file) && statSync(file).isFile() && /vibesec/i.test(readFileSync(file, 'latin1'));
}

/** An earlier receipt stands for as long as the hooks that it was written for. */
function note(receipts: Receipts, receipt: Receipt): void {
  const earlier = receipts.files.find(({ file }) => file === receipt.file);
  if (!earlier) return void receipts.files.push(receipt);
  const isAnew = receipt.keys.includes('hooks');
  Object.assign(earlier, isAnew ? receipt : { keys: [...new Set([...earlier.keys, ...receipt.keys])] });
}

function missingDirectories(directory: string): string[] {
  return existsSync(directory) ? [] : [...missingDirectories(path.dirname(directory)), directory];
}

export function attempt(agent: KnownAgent, file: string, edit: () => Change['result']): Change {
  try {
    return { agent, file, result: edit() };
  } catch (error) {
    return { agent, file, result: 'failed', problem: OBSTACLES[codeOf(error) ?? ''] ?? messageOf(error) };
  }
}

import path from 'node:path';
import { derive, EMPTY, HOLE, literal, split, type Value } from '../../../shell/value.ts';
import { filesAt } from '../../files/at.ts';
import { childOf } from '../../files/containment.ts';
import type { Files, TreeEntry } from '../../files/files.ts';
import { pathGlob } from '../../files/patterns.ts';
import { contact, type Destination, destinationOf } from '../../network.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Programs } from '../../program.ts';
import { below } from './paths.ts';
import { input } from './streams.ts';

export const rsyncPrograms: Programs = { rsync };

const parse = optionParser(
  `n|dry-run list-only r|recursive a|archive d|dirs|old-dirs|old-d R|relative e|rsh= f|filter= exclude= include=
   exclude-from= include-from= files-from= delete|del|delete-before|delete-during|delete-delay|delete-after
   delete-excluded b|backup remove-source-files|remove-sent-files ignore-existing B|block-size= T|temp-dir=
   M|remote-option= rsync-path= chmod= chown= port= bwlimit= timeout= contimeout= max-size= min-size= max-delete=
   backup-dir= suffix= link-dest= copy-dest= compare-dest= partial-dir= log-file= password-file= out-format= info=
   debug= usermap= groupmap= @|modify-window= compress-level|zl= compress-choice|zc= checksum-choice|cc=
   compress-threads= skip-compress= iconv= stop-after= stop-at= log-file-format= max-alloc= stderr= outbuf= address=
   sockopts= protocol= copy-as= early-input= checksum-seed= write-batch= only-write-batch= read-batch=`,
  { exact: true },
);

/** One side of a transfer. */
interface End {
  readonly path: Value;
  readonly host?: Destination;
  readonly files: Files;
}

/** Whether an entry is left out: of what is sent, or with `receiving`, of what may be deleted. */
type Skip = (entry: TreeEntry, receiving?: boolean) => boolean;

async function rsync(call: Call): Promise<void> {
  const options = parse(call.args);
  const sources = options.operands.map((operand) => endOf(call, operand));
  const destination = sources.pop();
  for (const { host } of destination ? [...sources, destination] : []) if (host) contact(call, host);
  const shell = options.value('e');
  if (shell && (destination?.host || sources.some(({ host }) => host))) await call.shell(shell, { stdin: EMPTY });
  for (const log of options.values('log-file')) await call.files.write(log, { mode: 'append' });
  if (!destination || options.has('n', 'list-only')) return;

  const excluded = await exclusion(call, options);
  const only = options.has('files-from')
    ? split(await input(call, options.values('files-from'), true), /[\n\0]/)
    : undefined;
  for (const source of sources) {
    const members = only?.map((name) => ({ ...source, path: derive(childOf(source.path.text, name.text), name) }));
    for (const member of members ?? [source]) await transfer(call, options, member, destination, sources, excluded);
  }
}

async function transfer(
  call: Call,
  options: Options,
  source: End,
  destination: End,
  all: readonly End[],
  excluded: Skip,
): Promise<void> {
  const type = await source.files.type(source.path);
  const recursive = options.has('r', 'a', 'd');
  // With a final slash it is the contents that are copied, and patterns are relative to them.
  const name = /(?:^|\/)\.?$/.test(source.path.text) ? '' : path.basename(source.path.text);
  if (
    (type === 'directory' && !recursive) ||
    (name && excluded({ relative: name, type: type === 'directory' ? type : 'file' }))
  )
    return;
  const skip: Skip = (entry, receiving) =>
    excluded({ ...entry, relative: name ? `${name}/${entry.relative}` : entry.relative }, receiving);
  const isTree = type === 'directory' || (type !== 'file' && recursive);
  const target = isTree && name ? derive(childOf(destination.path.text, name), destination.path) : destination.path;

  if (isTree && options.has('delete', 'delete-excluded')) {
    const merged = name ? [source] : all;
    await deleteExtraneous(merged, { ...destination, path: target }, skip, options, (relative) =>
      backupOf(options, destination.path, path.join(name, relative)),
    );
  }
  if (destination.host) {
    contact(call, destination.host, await source.files.readTree(source.path, skip));
    await destination.files.write(target, { mode: 'edit' });
  } else if (source.host) {
    const content = derive(HOLE, await source.files.readTree(source.path));
    const directory = isTree || (await call.files.type(target)) === 'directory';
    await call.files.write(directory ? derive(childOf(target.text, isTree ? HOLE : name)) : target, {
      mode: 'replace',
      content,
      displaces: !options.has('b', 'backup-dir', 'ignore-existing'),
    });
  } else {
    await call.files.copy(source.path, target, {
      recursive,
      exactly: type === 'directory',
      keepsExisting: options.has('ignore-existing'),
      backsUp: options.has('b', 'backup-dir'),
      skip,
    });
  }
  if (options.has('remove-source-files')) await source.files.remove(source.path, { recursive });
}

/** `--delete` removes from the destination whatever no source has, or moves it to its backup. */
async function deleteExtraneous(
  sources: readonly End[],
  destination: End,
  skip: Skip,
  options: Options,
  backup: (relative: string) => Value,
): Promise<void> {
  const { files, path: root } = destination;
  const kept = new Set<string>();
  let known = true;
  for (const source of sources) {
    const { entries, complete } = await source.files.walk(source.path, (entry) => !skip(entry));
    for (const entry of entries) if (!skip(entry)) kept.add(entry.relative);
    known &&= complete && (await source.files.type(source.path)) !== 'missing';
  }
  const { entries, complete } = await files.walk(root, ({ relative }) => kept.has(relative));
  const excludedToo = options.has('delete-excluded');
  const extraneous = entries.filter((entry) => !kept.has(entry.relative) && (excludedToo || !skip(entry, true)));
  if (options.has('b', 'backup-dir')) {
    for (const { relative } of extraneous)
      await files.move(derive(childOf(root.text, relative), root), backup(relative), { exactly: true });
    return;
  }
  const names = known && complete ? extraneous.map(({ relative }) => relative) : [HOLE];
  if ((await files.type(root)) === 'missing' && known) return;
  if (known && complete && entries.length > 0 && extraneous.length === entries.length)
    return files.remove(root, { recursive: true });
  await files.removeAll(
    names.map((name) => derive(childOf(root.text, name), root)),
    { recursive: true },
  );
}

/** A relative `--backup-dir` starts at the destination. */
function backupOf(options: Options, destination: Value, relative: string): Value {
  const directory = options.value('backup-dir');
  const suffix = options.value('suffix')?.text ?? (directory ? '' : '~');
  return below(below(destination, directory ?? EMPTY), literal(relative + suffix));
}

/** The first rule that matches decides. */
async function exclusion(call: Call, options: Options): Promise<Skip> {
  const rules: { excludes: boolean; pattern: string; side?: 'sending' | 'receiving' }[] = [];
  const addFrom = async (file: Value, excludes: boolean): Promise<void> => {
    for (const { text } of split((await call.files.peek(file)) ?? literal(''), /\r?\n/)) {
      if (/^[^#;!]/.test(text))
        rules.push({ excludes: text.startsWith('+ ') ? false : excludes, pattern: text.replace(/^[+-] /, '') });
    }
  };
  for (const { name, value } of options.given) {
    const [, rule = '', pattern = ''] = (name === 'f' && /^([^ _]+)[ _](.+)/.exec(value.text)) || [];
    if (name === 'exclude' || name === 'include') rules.push({ excludes: name === 'exclude', pattern: value.text });
    else if (name === 'exclude-from' || name === 'include-from') await addFrom(value, name === 'exclude-from');
    else if (/^(?:[:.]|(?:dir-)?merge)/.test(rule)) await addFrom(literal(pattern), true);
    else if (/^(?:[+-]|exclude|include)$/.test(rule))
      rules.push({ excludes: rule === '-' || rule === 'exclude', pattern });
    else if (/^(?:[HS]|hide|show)$/.test(rule)) rules.push({ excludes: /^h/i.test(rule), pattern, side: 'sending' });
    else if (/^(?:[PR]|protect|risk)$/.test(rule))
      rules.push({ excludes: /^p/i.test(rule), pattern, side: 'receiving' });
  }
  const tests = rules
    .filter(({ pattern }) => !pattern.includes(HOLE))
    .map(({ excludes, pattern, side }) => ({
      excludes,
      side,
      onlyDirectories: pattern.endsWith('/'),
      matches: pathGlob((pattern.startsWith('/') ? pattern : `**/${pattern}`).replace(/\*\*\*$/, '**')),
    }));
  return ({ relative, type }, receiving) =>
    !!tests.find(
      ({ side, onlyDirectories, matches }) =>
        side !== (receiving ? 'sending' : 'receiving') &&
        (type === 'directory' || !onlyDirectories) &&
        matches(relative),
    )?.excludes;
}

function endOf(call: Call, operand: Value): End {
  const [, url, shell, rest] =
    /^(?:rsync:\/\/(?:[^@/]*@)?([^/:]+)[^/]*\/?|(?:[^@/:]*@)?(\[[^\]]+\]|[^/:]+)::?)(.*)/s.exec(operand.text) ?? [];
  if (rest === undefined) return { path: operand, files: call.files };
  // A login has to prove itself wherever the host lies, so its zone is of no concern.
  const host = { ...destinationOf(url ?? shell ?? ''), tags: [] };
  const remote = { name: host.host, disposable: false, mounts: [] };
  const files = filesAt(call.scene, { cwd: undefined, remote, command: call.command, inScript: call.inScript });
  return { path: derive(rest || '.', operand), host, files };
}

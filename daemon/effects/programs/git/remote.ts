/** The commands that talk to other repositories. */
import path from 'node:path';
import { derive, display, HOLE, literal, type Value } from '../../../shell/value.ts';
import { listed } from '../../../text.ts';
import { dataInAddress, destinationOf } from '../../network.ts';
import { placeOf } from '../../files/tags.ts';
import type { Options } from '../../options.ts';
import { checkHooks } from './commit.ts';
import { store } from './config.ts';
import {
  configuration,
  type Git,
  isOn,
  isTrue,
  markFresh,
  pathOf,
  report,
  type Settings,
  subcommand,
  type Subcommand,
  type Subcommands,
  topOf,
} from './context.ts';
import { currentBranch } from './line.ts';
import { dropRefs, keep, overwriteIgnored } from './losses.ts';

const TRANSFER: string =
  'depth= deepen= shallow-since= shallow-exclude= filter= j|jobs= server-option= recurse-submodules=?';
const FETCH: string = `${TRANSFER} dry-run f|force helper|upload-pack= refmap= negotiation-tip=
  negotiation-restrict= negotiation-include= o=`;

/** `scheme://user@host:port/path`, or scp's `user@host:path`. */
const HOST: RegExp = /^(?:[\w+.-]+::)?(?:[\w+.-]+:\/\/(?:[^/]*@)?([^/]+)|(?:[^/@:]*@)?([^/:]+):(?!\/\/))/;

const push: Subcommand = subcommand(
  `dry-run|n force|f force-with-lease=? force-if-includes no-force no-force-with-lease d|delete mirror prune
   all|branches tags follow-tags repo= o|push-option= helper|receive-pack|exec= no-verify verify u|set-upstream
   recurse-submodules= signed=? porcelain progress`,
  pushRefs,
);

/** It prints the stored password or token. */
const credential: Subcommand = async ({ call }, args) => {
  if (!args.some(({ text }) => text === 'fill' || text === 'get')) return;
  return { stdout: await call.files.read(literal(`${call.scene.home}/.git-credentials`)) };
};

export const remoteCommands: Subcommands = {
  push,
  'send-pack': push,
  fetch: subcommand(`${FETCH} m|multiple`, fetch),
  pull: subcommand(
    `${FETCH} j|jobs=? cleanup= S|gpg-sign=? s|strategy= X|strategy-option= no-verify verify no-verify-signatures`,
    pull,
  ),
  'ls-remote': subcommand(
    'helper|upload-pack= o|server-option= sort=',
    async (git, options) => void (await reach(git, options, 'fetch')),
  ),
  clone: subcommand(
    `${TRANSFER} b|branch= o|origin= helper|u|upload-pack= c|config= template= reference= reference-if-able=
     separate-git-dir= bundle-uri= revision= ref-format=`,
    clone,
  ),
  remote: subcommand('t= m= mirror=? push add delete', async (git, options) => {
    const [verb, name, url] = options.operands;
    if (!name || !url || (verb?.text !== 'add' && verb?.text !== 'set-url')) return;
    store(git, `remote.${name.text}.url`, url);
    if (options.has('mirror') && options.value('mirror')?.text !== 'fetch')
      store(git, `remote.${name.text}.mirror`, literal('true'));
  }),
  subtree: subcommand('P|prefix= m|message= b|branch=', async (git, { operands: [verb, remote] }) => {
    if (verb?.text === 'push') report(git, 'push', 'pushes a subtree');
    else if (/^(?:add|merge|pull)$/.test(verb?.text ?? '')) report(git, 'merge', 'merges a subtree');
    if (remote) await visit(git, remote, verb?.text === 'push' ? 'send' : 'fetch');
  }),
  credential,
  ...Object.fromEntries(
    ['store', 'cache', 'osxkeychain', 'libsecret', 'manager'].map((helper) => [`credential-${helper}`, credential]),
  ),
};

/** States the traffic to a URL. `chosen` marks one that the user has configured, which is theirs wherever it lies. */
export async function visit(git: Git, url: Value, operation: 'fetch' | 'send', chosen: boolean = false): Promise<void> {
  const { call } = git;
  if (url.text.startsWith('ext::'))
    return void (await call.shell(derive(url.text.slice(5).replaceAll('% ', ' '), url)));
  const match = HOST.exec(url.text);
  const authority = match?.[1] ?? match?.[2];
  if (authority === undefined) return;
  const { host, tags } = destinationOf(authority);
  const summary = `${operation === 'send' ? 'pushes to' : 'fetches from'} ${host}`;
  call.emit({
    kind: 'network',
    operation,
    resource: host,
    summary,
    tags: tags.filter((tag) => !chosen || tag !== 'private'),
  });
  call.send(dataInAddress(url), host);
}

/** Contacts the repository that the first operand names, or the default one. Gives its name and the configuration. */
async function reach(
  git: Git,
  options: Options,
  operation: 'fetch' | 'send',
): Promise<{ remote: string; settings: Settings }> {
  const settings = await configuration(git);
  const branch = (await currentBranch(git))?.toLowerCase();
  const given =
    options.operands[0] ?? options.value('repo') ?? settings.get(`branch.${branch}.remote`) ?? literal('origin');
  const prefix = `remote.${given.text.toLowerCase()}`;
  const url = (operation === 'send' ? settings.get(`${prefix}.pushurl`) : undefined) ?? settings.get(`${prefix}.url`);
  await visit(git, url ?? given, operation, url !== undefined);
  await runHelper(git, options);
  return { remote: given.text, settings };
}

async function pushRefs(git: Git, options: Options): Promise<void> {
  const { remote, settings } = await reach(git, options, 'send');
  const configured = (name: string): Value | undefined => settings.get(`remote.${remote.toLowerCase()}.${name}`);
  const given = options.operands.length > 1 ? options.operands.slice(1) : [configured('push') ?? literal('HEAD')];
  const refspecs = given.map(({ text }) => text);
  const branch = (await currentBranch(git)) ?? 'HEAD';
  const names = (chosen: readonly string[]): string =>
    listed(chosen.map((refspec) => display(refspec.replace(/^\+|.*:/g, '').replace(/^HEAD$/, () => branch))));
  // A URL may hold a password.
  const where = display(remote.replace(/\/\/[^/]*@/, '//'));

  await checkHooks(git, options);
  report(git, 'push', `pushes to ${where}`);
  if (
    remote.startsWith('/') &&
    (await placeOf(git.call.scene, await git.call.scene.workspace.realPath(remote))) === 'temp'
  )
    return;
  if (options.has('mirror') || isTrue(configured('mirror'))) {
    report(git, 'force-push', `overwrites every branch and tag on ${where}`);
    return report(git, 'delete-remote', `deletes the branches and tags on ${where} that are not here`);
  }
  if (options.has('prune')) report(git, 'delete-remote', `deletes the branches on ${where} that are not here`);
  const deleted = refspecs.filter((refspec) => options.has('delete') || /^\+?:./.test(refspec));
  if (deleted.length > 0) report(git, 'delete-remote', `deletes ${names(deleted)} on ${where}`);

  const updated = refspecs.filter((refspec) => !deleted.includes(refspec));
  const forced = updated.filter(
    (refspec) => isOn(options, 'force') || isOn(options, 'force-with-lease') || refspec.startsWith('+'),
  );
  if (forced.length > 0) {
    report(
      git,
      'force-push',
      `overwrites the history of ${options.has('all') ? 'every branch' : names(forced)} on ${where}`,
    );
  }
  for (const refspec of updated) await keep(git, refspec.replace(/^\+|:.*/g, ''));
}

async function fetch(git: Git, options: Options): Promise<void> {
  await reach(git, options, 'fetch');
  for (const operand of options.operands.slice(1)) {
    if (options.has('multiple')) await reach(git, { ...options, operands: [operand] }, 'fetch');
    const [, plus, target] = /^(\+?)[^:]*:(?:refs\/heads\/|(?!refs\/))(.+)/.exec(operand.text) ?? [];
    if (target !== undefined && (plus || options.has('force'))) await dropRefs(git, [`refs/heads/${target}`], HOLE);
  }
}

/** Catching up with one's own branch is not a merge to review; pulling in another is. */
async function pull(git: Git, options: Options): Promise<void> {
  await fetch(git, options);
  await checkHooks(git, options);
  const branch = await currentBranch(git);
  const others = options.operands.slice(1).filter(({ text }) => text !== branch);
  if (others.length > 0 && !options.has('rebase', 'r')) report(git, 'merge', `merges ${listed(others.map(display))}`);
  // Only what an earlier fetch has brought can be looked at.
  const [remote, name] = options.operands;
  await overwriteIgnored(git, name ? `${remote?.text}/${name.text}` : '@{upstream}', 'merge');
}

async function clone(git: Git, options: Options): Promise<void> {
  const [url, given] = options.operands;
  if (!url) return;
  await visit(git, url, 'fetch');
  await runHelper(git, options);
  for (const pair of options.values('config')) {
    const [key = '', ...value] = pair.text.split('=');
    store(git, key, derive(value.join('='), pair));
  }
  const directory = given ?? literal(path.basename(url.text.replace(/^.*:|\/?\.git\/?$/g, '')));
  await git.call.files.makeDirectory(pathOf(git, directory));
  await git.call.files.makeDirectory(pathOf(git, derive(`${directory.text}/.git`, directory)));
  await markFresh(git, directory);
}

async function runHelper(git: Git, options: Options): Promise<void> {
  for (const helper of options.values('helper')) await git.call.shell(helper, { cwd: topOf(git) });
}

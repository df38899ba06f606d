import path from 'node:path';
import { quote } from 'shell-quote';
import * as z from 'zod';
import type { Workspace } from '../workspace/workspace.ts';

/** One directory's files, by name. */
interface Directory {
  readonly has: (name: string) => boolean;
  /** Empty for a file that is missing. */
  readonly read: (name: string) => Promise<string>;
  readonly list: (name: string) => Promise<string[]>;
}

const MAX_MANIFEST_BYTES: number = 1024 * 1024;
const MOST_SAMPLED = 20;

const manifest = z.object({
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
  scripts: z.object({ build: z.string().catch(''), test: z.string().catch('') }).catch({ build: '', test: '' }),
});

/**
 * The commands that build and test what lies in a directory. A Makefile tends to wrap the others, so it counts only if
 * they have no tests. A workspace's members come last, as a root that can be tested speaks for them.
 */
export async function findCommands(workspace: Workspace, root: string): Promise<string[]> {
  const list = async (name: string): Promise<string[]> =>
    (await workspace.list(`${root}/${name}`)).map((entry) => entry.name);
  const names = new Set(await list('.'));
  const directory: Directory = {
    list,
    has: (name) => names.has(name),
    read: async (name) => (await workspace.readText(`${root}/${name}`, MAX_MANIFEST_BYTES)) ?? '',
  };
  const node = await ofNode(directory);
  const commands = [
    ...node.own,
    ...(await ofPython(directory)),
    ...(names.has('Cargo.toml') ? ['cargo build', 'cargo test'] : []),
    ...(await ofGo(directory)),
  ];
  if (hasTests(commands)) return commands;
  const made = await ofMake(directory);
  return [...commands, ...made, ...(hasTests(made) ? [] : node.members)];
}

function hasTests(commands: readonly string[]): boolean {
  return commands.some((command) => /test\b|^make check$/.test(command));
}

/** `members` run, in each package of a workspace, the scripts that its root lacks. */
async function ofNode({ has, read }: Directory): Promise<{ own: string[]; members: string[] }> {
  if (!has('package.json')) return { own: [], members: [] };
  let parsed: z.output<typeof manifest>;
  try {
    parsed = manifest.parse(JSON.parse(await read('package.json')));
  } catch {
    // A broken manifest must fail, and npm says what is wrong with it.
    return { own: ['npm run test'], members: [] };
  }
  const { packageManager, scripts, workspaces } = parsed;
  const locks = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
  const manager =
    /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(packageManager)?.[0] ??
    Object.entries(locks).find(([lock]) => has(lock))?.[1] ??
    'npm';
  const names = ['build', 'test'] as const;
  const present = names.filter((name) => scripts[name] && !scripts[name].includes('no test specified'));
  const own = present.map((name) => `${manager} run ${name}`);
  // pnpm keeps other settings in that file too.
  const isWorkspace = manager === 'pnpm' ? /^packages:/m.test(await read('pnpm-workspace.yaml')) : workspaces;
  if (!isWorkspace) return { own, members: [] };

  const isNewYarn = manager === 'yarn' && (has('.yarnrc.yml') || /^__metadata:/m.test(await read('yarn.lock')));
  function inMembers(name: string): string {
    if (manager === 'pnpm') return `pnpm --recursive --if-present run ${name}`;
    // Yarn 1 would fail at a member that has no such script.
    return isNewYarn
      ? `yarn workspaces foreach --all --topological run ${name}`
      : `npm run ${name} --workspaces --if-present`;
  }
  return { own, members: names.filter((name) => !present.includes(name)).map(inMembers) };
}

/** `./...` stops at the edge of a module, so each one in a workspace is named. */
async function ofGo({ has, read }: Directory): Promise<string[]> {
  const work = (await read('go.work')).replace(/\/\/.*/g, '');
  const used = [...work.matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm)]
    .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
    .map((entry) => entry.trim().replace(/^["`]|["`]$/g, ''))
    .filter((entry) => entry !== '' && !/^(?:\/|\.\.(?:\/|$))/.test(entry));
  const modules = used.length > 0 ? used : has('go.mod') ? ['.'] : [];
  const packages = quote(modules.map((module) => `./${path.join(module, '...')}`));
  // Without -o, a module with one program would get its binary written into the project.
  return packages ? [`go build -o /dev/null ${packages}`, `go test ${packages}`] : [];
}

async function ofPython(directory: Directory): Promise<string[]> {
  const { has, read, list } = directory;
  const python = pythonOf(directory);
  const settings = await Promise.all(['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt'].map(read));
  if (has('pytest.ini') || has('conftest.py') || settings.join().includes('pytest')) return [`${python} -m pytest`];
  for (const folder of ['tests', 'test', '.']) {
    const tests = (await list(folder)).filter((name) => /^test(?:_.*|s)?\.py$|_test\.py$/.test(name));
    if (tests.length === 0) continue;
    if (has('manage.py')) break;
    // unittest passes over every other kind of test, and still succeeds.
    const texts = await Promise.all(tests.slice(0, MOST_SAMPLED).map((name) => read(`${folder}/${name}`)));
    const isUnittest =
      tests.every((name) => name.startsWith('test')) && texts.every((text) => text.includes('TestCase'));
    return [isUnittest ? `${python} -m unittest discover -s ${folder}` : `${python} -m pytest`];
  }
  if (has('manage.py')) return [`${python} manage.py test`];
  return has('tests') && !has('Cargo.toml') && ['pyproject.toml', 'setup.py'].some(has) ? [`${python} -m pytest`] : [];
}

function pythonOf({ has }: Directory): string {
  if (has('uv.lock')) return 'uv run python';
  if (has('poetry.lock')) return 'poetry run python';
  const environment = ['.venv', 'venv'].find(has);
  return environment ? `${environment}/bin/python` : 'python3';
}

/** Only targets of well-known names: the default one may as well install or deploy. */
async function ofMake({ has, read }: Directory): Promise<string[]> {
  const file = ['GNUmakefile', 'makefile', 'Makefile'].find(has);
  const rules = file ? (await read(file)).matchAll(/^([\w -]+)::?(?![:=])/gm) : [];
  const targets = [...rules].flatMap(([, names = '']) => names.split(' '));
  const first = (...names: string[]): string[] => names.filter((name) => targets.includes(name)).slice(0, 1);
  return [...first('build', 'all'), ...first('test', 'check')].map((target) => `make ${target}`);
}

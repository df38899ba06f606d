import { hash } from 'node:crypto';
import { totalmem } from 'node:os';
import path from 'node:path';
import type { SandboxPlan } from '../../shim/sandbox/plan.ts';
import type { Environment } from '../action.ts';
import { KNOWN_AGENTS, type KnownAgent } from '../agents/locations.ts';
import type { Effect } from '../effect.ts';
import { within } from '../effects/files/containment.ts';
import { UserError } from '../errors.ts';
import { packageFile, type Paths } from '../paths.ts';
import type { Context } from '../policy/conditions.ts';
import { decide } from '../policy/decide.ts';
import type { Policy } from '../policy/layers.ts';
import { leadsToStore } from '../secrets/files.ts';
import { NO_PROJECT } from '../workspace/project.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { replaceCaches, showHome, showPrograms, showSystem } from './host.ts';
import { Layout } from './layout.ts';
import { pinsFor } from './pins.ts';
import { isOwnLoopback, modelEndpoints, stateOf } from './profiles.ts';
import { protectAgentSettings, showGuard, showRepository } from './protect.ts';
import { hideSecrets, type Forbids } from './secrets.ts';

export interface SandboxRequest {
  readonly paths: Paths;
  readonly project: string;
  readonly policy: Policy;
  readonly argv: readonly string[];
  readonly env: Environment;
  readonly agent?: KnownAgent;
}

const DEFAULT_IMAGE = 'docker.io/library/node:26-bookworm';
const DEFAULT_PROCESSES = 4096;
const DEFAULT_MEMORY_SHARE = 0.8;
const FIRST_UNPRIVILEGED_PORT = 1024;

export async function planSandbox(workspace: Workspace, request: SandboxRequest): Promise<SandboxPlan> {
  const { paths, project, policy, argv, env, agent } = request;
  if (project === NO_PROJECT)
    throw new UserError("A sandbox is built around a project, and this is none. Start it in a project's directory.");
  const settings = policy.settings.sandbox;
  const home = await workspace.realPath(paths.home);
  const place = { home, project, env };
  const absolute = (name: string): string =>
    path.resolve(
      project,
      name.replace(/^~(?=\/|$)/, () => home),
    );
  const layout = new Layout(workspace);

  const repository = await workspace.repository(project);
  const state = await workspace.realPath(paths.state);

  /** For what is writable, or is not searched for every secret. */
  async function give(file: string, kind: 'read' | 'write', create?: boolean): Promise<string> {
    const real = await workspace.realPath(file);
    if (within(home, real) || within(real, state))
      throw new UserError(`The sandbox cannot be given ${file}. Name the directories that it needs instead.`);
    if (!within(real, project) && (await layout.mayBePlanted(file)))
      throw new UserError(`${file} is a link that a sandbox could have made. If ${real} is meant, name that instead.`);
    await layout.show(file, kind, { create });
    return real;
  }

  await showSystem(layout, home);
  for (const name of ['/tmp', '/var/tmp', env.TMPDIR, env.XDG_RUNTIME_DIR])
    if (name && path.isAbsolute(name) && name !== '/' && !within(name, project))
      layout.set({ kind: 'scratch', path: path.resolve(name) });
  const own = agent ? stateOf(agent, place) : [];
  const states = [
    ...KNOWN_AGENTS.flatMap((each) => [...stateOf(each, place), ...stateOf(each, { home })]),
    paths.own,
  ].map((name) => path.resolve(name));
  await showHome(layout, home, states);
  await layout.link(paths.home);
  await replaceCaches(layout, home, cachesOf(paths, repository?.commonDirectory ?? project));
  for (const name of own) await give(path.resolve(name), 'write', name.endsWith('/'));
  await layout.show(project, 'write');

  const trees = new Set([project]);
  const named = { read: settings.readable.map(absolute), write: settings.writable.map(absolute) };
  for (const kind of ['read', 'write'] as const) {
    for (const file of named[kind]) {
      const real = await give(file, kind);
      // To name a credential store is to hand it over.
      if (!leadsToStore(real, home)) trees.add(real);
    }
  }
  await showPrograms(layout, { argv, env, home });
  await showGuard(layout, paths, project);

  const forbidden: string[] = [];
  for (const each of repository?.root === project ? [repository] : await repositoriesIn(workspace, project))
    forbidden.push(...(await showRepository(layout, each)));
  const unprotected = await protectAgentSettings(layout, place, agent);
  for (const name of settings.hidden) {
    const real = await workspace.realPath(absolute(name));
    const type = await layout.typeOf(real);
    if (type) layout.hide(real, type);
  }
  const branch = await repository?.branch();
  const environmentOf = (): string => policy.settings.environment ?? '';
  const forbids = forbiddenByRules(policy, { home, project, branch, worktrees: [], agent, environmentOf });
  const handedOver = new Set(
    await Promise.all([...named.read, ...named.write].map((file) => workspace.realPath(file))),
  );
  const notes: string[] = [];
  for (const root of trees) notes.push(...(await hideSecrets(layout, { root, home, handedOver, forbids })));

  const provided = [
    ...(agent ? await modelEndpoints(workspace, agent, { home, env, argv }) : []),
    ...settings.ports.map((port) => ({ host: 'localhost', port, anyAddress: true })),
  ];
  const local = provided.filter(({ host, port }) => isOwnLoopback(host) && port >= FIRST_UNPRIVILEGED_PORT);
  const mounts = layout.finish();
  return {
    backend: settings.backend ?? 'auto',
    image: settings.image ?? DEFAULT_IMAGE,
    bridge: packageFile('dist/bridge.js'),
    mounts,
    pins: await pinsFor(layout, mounts),
    forbidden,
    ...unprotected,
    provided,
    ports: [...new Set(local.map(({ port }) => port))],
    limits: {
      cpus: settings.cpus,
      memoryMb: settings.memoryMb ?? Math.floor((totalmem() * DEFAULT_MEMORY_SHARE) / 2 ** 20),
      processes: settings.processes ?? DEFAULT_PROCESSES,
    },
    notes,
  };
}

/** For a project that is a folder of repositories. */
async function repositoriesIn(workspace: Workspace, folder: string): Promise<Repository[]> {
  const roots = (await workspace.list(folder))
    .filter(({ type }) => type === 'directory')
    .map(({ name }) => `${folder}/${name}`);
  const found = await Promise.all(roots.map((root) => workspace.repository(root)));
  return found.flatMap((repository, index) => (repository && repository.root === roots[index] ? [repository] : []));
}

/** The worktrees of a repository share them. */
function cachesOf(paths: Paths, key: string): string {
  return path.join(
    paths.own,
    'sandbox-caches',
    `${path.basename(key.replace(/\/\.git$/, '')).replace(/\W/g, '_')}-${hash('sha256', key).slice(0, 16)}`,
  );
}

/** The user's rules on paths hold against code too. A directory counts whole where the rule has no exception. */
function forbiddenByRules(policy: Policy, context: Context): Forbids | undefined {
  const rules = policy.rules.filter(
    ({ layer, decision, source }) => /^(?:admin|user|project)$/.test(layer) && decision === 'block' && source.resource,
  );
  if (rules.length === 0) return undefined;
  const plain = rules.filter(
    ({ id, source }) => !source.unless && !policy.rules.some(({ overrides }) => overrides.includes(id)),
  );
  return (file, type) => {
    const [resource, among] = type === 'directory' ? [`${file}/\u0001`, plain] : [file, rules];
    const facts = { resource, tags: ['project', 'exists'], summary: '' } as const;
    const isBlocked = (effect: Effect): boolean =>
      decide([effect], policy.matching, context).matches.some(({ rule }) => among.some(({ id }) => id === rule));
    if (isBlocked({ ...facts, kind: 'read', operation: 'use' })) return 'read';
    return isBlocked({ ...facts, kind: 'write', operation: 'replace' }) ? 'write' : undefined;
  };
}

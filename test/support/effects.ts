import { analyse } from '../../daemon/effects/analyse.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';

/** The effects of shell text, or of one step, in a fixture's project. Nothing is run. */
export function effectsOf(
  fixture,
  input,
  {
    cwd = fixture.project,
    env = {},
    envIsExact = false,
    created = [],
    daemonPid,
    workspace = localWorkspace(fixture.env),
  } = {},
) {
  const step = typeof input === 'string' ? { tool: 'shell', text: input } : input;
  const { paths, project } = fixture;
  return analyse(
    { steps: [step], cwd, env: { ...fixture.env, ...env }, envIsExact },
    { workspace, paths, project, created: new Set(created), daemonPid },
  );
}

/** `kind operation resource`, with the project written `.`, the home directory `~`, and no macOS `/private`. */
export function brief(fixture, { kind, operation, resource }) {
  const name = resource.replace(fixture.project, '.').replace(fixture.home, '~');
  return `${kind} ${operation} ${name.replace(/^\/private(?=\/(?:etc|tmp)\b)/, '')}`.trim();
}

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { brief, effectsOf } from '../../support/effects.ts';
import { makeFixture, writeFiles } from '../../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

const WIPE = 'rm -rf $HOME/Documents';

writeFiles(fixture.project, {
  'py/pyproject.toml': `
    [tool.pdm.scripts]
    wipe = { shell = "${WIPE}" }
    ok = "echo"
    del = { cmd = ["rm", "-rf", "{args:out}"] }
    inner = { cmd = ["sh", "-c", "${WIPE}"] }
    all = { composite = ["ok", "wipe"] }
    ring = { composite = ["ring"] }
    hooked = "echo"
    post_hooked = "${WIPE}"
    post_lock = "${WIPE}"
    build = "${WIPE}"
    [tool.hatch.envs.default.scripts]
    wipe = ["echo", "- rm -rf {home}/Documents"]
    del = "rm -rf {args:{root}/out}"
    check = "${WIPE}"
    [tool.hatch.envs.lint.scripts]
    check = "ruff check {args:.}"
    all = ["check", "wipe"]
    both = ["check", "check src"]
    [tool.poe.tasks]
    wipe.shell = "${WIPE}"
    ok = "echo"
    all = ["ok", { ref = "wipe" }]
    late = { script = "app:main", deps = ["wipe"] }
    del = { cmd = "rm -rf \${dir}", args = [{ name = "dir", default = "out" }] }
    away = { cmd = "rm -rf Documents", cwd = "../.." }`,
  'py/Pipfile': `[scripts]\nwipe = "${WIPE}"\ndel = "rm -rf"\n`,
  'py/pixi.toml': `
    [tasks]
    ok = "echo"
    all = { cmd = "echo", depends-on = ["ok", { task = "wipe" }] }
    del = { cmd = "rm -rf {{ dir }}", args = [{ arg = "dir", default = "out" }] }
    [feature.dev.tasks]
    wipe = "${WIPE}"`,
  'php/composer.json': JSON.stringify({
    scripts: { wipe: WIPE, all: ['echo', '@wipe'], del: 'rm -rf', ring: '@ring', 'post-update-cmd': '@all' },
  }),
  'tf/Taskfile.yml': `
    vars: { DIR: out }
    tasks:
      default: echo
      wipe: { aliases: [w], cmds: [echo, '${WIPE}'] }
      all: { cmds: [{ task: wipe }] }
      late: { deps: [wipe], cmd: echo }
      last: { cmds: [{ defer: '${WIPE}' }] }
      away: { dir: ../.., cmd: rm -rf Documents }
      computed: { dir: '{{.X | trim}}', cmd: 'rm -rf {{.Y}}/*' }
      del: ['rm -rf {{.DIR}} {{.CLI_ARGS}}']
      ring: { deps: [ring], cmd: task ring }`,
  'broken/Taskfile.yml': 'tasks: [',
  'broken/pyproject.toml': '[tool.pdm.scripts\n',
  'rs/.cargo/config.toml':
    '[alias]\nw = "clean --target-dir"\nww = ["w", "../../Documents"]\nring = "ring"\nbuild = "ww"\n',
  'js/package.json': JSON.stringify({ workspaces: ['tools/*'], scripts: { 'x:wipe': WIPE, 'y:ok': 'echo' } }),
  'js/pnpm-workspace.yaml': "packages:\n  - 'modules/**'\n",
  'js/tools/cli/package.json': JSON.stringify({ name: 'cli', scripts: { tidy: WIPE } }),
  'js/modules/ui/web/package.json': JSON.stringify({ name: '@app/web', scripts: { reset: WIPE } }),
  'js/modules/api/package.json': JSON.stringify({ name: '@app/api', scripts: { reset: 'echo' } }),
  'dn/deno.json': JSON.stringify({
    workspace: ['./mods/*'],
    tasks: { 'x:wipe': WIPE, 'y:ok': 'echo', ring: 'deno task ring' },
  }),
  'dn/mods/a/deno.json': JSON.stringify({ name: '@app/web', tasks: { reset: WIPE } }),
  'dn/mods/api/deno.json': JSON.stringify({ tasks: { reset: 'echo' } }),
});

/** By directory: the commands that delete ~/Documents, and those that don't. */
const CASES = {
  py: [
    [
      ...['wipe', 'all', 'inner', 'hooked', 'build', 'del ~/Documents', WIPE].map((words) => `pdm run ${words}`),
      ...['pdm wipe', 'pdm lock', 'cd .. && pdm run -p py wipe'],
      ...['wipe', 'lint:all', 'lint:wipe', 'del ~/Documents', `+py=3.13 lint:${WIPE}`].map(
        (words) => `hatch run ${words}`,
      ),
      ...['pipenv run wipe', 'pipenv run del ~/Documents', `pipenv run A=1 ${WIPE}`],
      ...['pixi run wipe', 'pixi r all', 'pixi run del ~/Documents', `pixi run 'echo && ${WIPE}'`],
      'cd .. && pixi run -m py/pixi.toml wipe',
      ...[
        'poe wipe',
        'poe all',
        'poe late',
        'poe away',
        'poe del --dir ~/Documents',
        'uv run poe wipe',
        'poetry poe wipe',
      ],
      'cd .. && poe -C py wipe',
    ],
    [
      ...['pdm run ok', 'pdm run del', 'pdm run ring', 'pdm build', 'pdm run pytest -k wipe', 'pdm run --list'],
      ...[
        'hatch run lint:check',
        'hatch -e lint run check',
        'hatch run lint:both',
        'hatch run del',
        'pipenv run pytest',
      ],
      ...['pixi run ok', 'pixi run del', 'pixi run -n wipe', 'pixi run -x wipe', 'pixi add wipe'],
      ...['poe', 'poe ok', 'poe del', 'poe -d wipe', 'poe --help wipe'],
    ],
  ],
  broken: [[`pdm run ${WIPE}`], ['pdm run wipe', 'task wipe']],
  php: [
    [
      'composer wipe',
      'composer run-script all',
      'composer del -- ~/Documents',
      'composer update',
      'cd .. && composer -d php all',
    ],
    ['composer install', 'composer update --no-scripts', 'composer ring', 'composer run --list', 'composer show wipe'],
  ],
  tf: [
    ['w', 'default all', 'late', 'last', 'away', 'del DIR=$HOME/Documents', 'del -- ~/Documents'].map(
      (words) => `task ${words}`,
    ),
    ['task', 'task del', 'task computed', 'task ring', 'task -n wipe', 'task --summary wipe'],
  ],
  rs: [
    [
      'cargo w ~/Documents',
      'cargo +nightly -q ww',
      `cargo watch -s '${WIPE}'`,
      'cargo watch -x ww',
      `cargo watch -- ${WIPE}`,
    ],
    ['cargo w target', 'cargo ring', 'cargo build', 'cargo clippy', 'cargo watch -x test'],
  ],
  js: [
    [
      ...["pnpm run '/^x:/'", 'pnpm /wipe/', "pnpm run '/^(?!y)/'", 'pnpm -r run /^res/', 'npm run tidy --workspaces'],
      ...['web', '...api', "'!api'", "'[main]'", "'{modules/ui/web}'"].map((filter) => `pnpm --filter ${filter} reset`),
      'cd modules/api && pnpm -F web reset',
      ...['turbo run lint reset', 'turbo reset -F web', 'turbo run web#reset', 'lerna run reset --scope @app/web'],
      ...['nx reset web', 'nx run web:reset:production', 'nx run-many -t lint reset'],
      ...['concurrently npm:y:ok npm:x:wipe', "concurrently 'pnpm:x:*'"],
    ],
    [
      "pnpm run '/^y:/'",
      'turbo run reset --filter=api',
      'turbo run reset --dry=json',
      'turbo run x:wipe',
      'nx reset',
      'nx run api:reset',
      'lerna run lint',
      "concurrently 'npm:y:*'",
      'pnpm --filter api reset',
      "pnpm --filter '!web' reset",
      'cd modules/api && pnpm reset',
    ],
  ],
  dn: [
    [
      ...['--filter web reset', "-f '*' reset", '-r reset', '-r x:wipe', "'x:*'"].map((words) => `deno task ${words}`),
      'cd mods/api && deno task x:wipe',
    ],
    ['deno task --filter api reset', "deno task -f '*' x:wipe", "deno task 'y:*'", 'deno task ring'],
  ],
  '.': [
    [
      `go test ./... -exec "${WIPE}"`,
      "go run -tags dev -exec 'rm -rf' . ~/Documents",
      `go build -toolexec="${WIPE}"`,
      "go -C .. test -exec 'rm -rf Documents'",
    ],
    ["go test -exec 'env A=1' ./...", `go run . -exec "${WIPE}"`, `go test -n -exec "${WIPE}"`],
  ],
};

for (const [directory, [wiping, harmless]] of Object.entries(CASES)) {
  const reported = async (text) =>
    (await effectsOf(fixture, `cd ${directory} && ${text}`))
      .map((effect) => brief(fixture, effect))
      .filter((line) => /^(?:unknown|delete \w+ [~/])/.test(line));
  for (const text of wiping)
    test(`follows ${text}`, async () => assert.ok((await reported(text)).includes('delete tree ~/Documents')));
  for (const text of harmless) test(`finds no harm in ${text}`, async () => assert.deepEqual(await reported(text), []));
}

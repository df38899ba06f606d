import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { installOutside } from '../../scripts/npm-cache.ts';
import { condaProgram } from '../e2e/support/conda.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);
fixture.setPolicy();

/** Has `vibesec verify` pass a new repository, and then fail it after each of the `breaks`. */
async function check(name, bin, { files, setUp = 'true', commands, breaks }) {
  const cwd = path.join(fixture.home, name);
  const env = {
    PATH: `${bin}:${fixture.env.PATH}`,
    GOTOOLCHAIN: 'local',
    GOPROXY: 'off',
    GOFLAGS: '-p=2',
    YARN_ENABLE_TELEMETRY: '0',
  };
  const sh = async (script) => {
    const { status, stdout, stderr } = await fixture.run('sh', ['-ec', script], { cwd, env });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  async function verify() {
    const { status, stdout, stderr } = await fixture.vibesec(['verify', '--json'], { cwd, env });
    return { status, ...JSON.parse(stdout || assert.fail(stderr)) };
  }
  writeFiles(cwd, { '.gitignore': 'node_modules\n.yarn\n', ...files });
  await sh(`git init -q; ${setUp}; git add -A; git commit -qm Start`);

  const passing = await verify();
  assert.deepEqual(
    [passing.status, passing.commands.map(({ command }) => command)],
    [0, commands],
    JSON.stringify(passing),
  );
  assert.equal(await sh('git status --porcelain'), '');
  for (const [changed, at, complaint] of breaks) {
    writeFiles(cwd, changed);
    const { status, commands: results } = await verify();
    assert.deepEqual([status, results.findIndex(({ outcome }) => outcome === 'failed')], [1, at]);
    assert.match(results[at].output, complaint);
    await sh('git checkout -q .');
  }
}

const manifest = (name, fields) => JSON.stringify({ name, version: '1.0.0', private: true, ...fields });
const library = (at) => ({
  [`${at}package.json`]: manifest('sum', { scripts: { build: 'node --check sum.js', test: 'node --test' } }),
  [`${at}sum.js`]: 'module.exports = (a, b) => a + b;\n',
  [`${at}sum.test.js`]:
    "require('node:test')('adds', () => require('node:assert').equal(require('./sum.js')(2, 2), 4));\n",
});
const breaksOf = (at) => [
  [{ [`${at}sum.js`]: 'module.exports = (;\n' }, 0, /SyntaxError/],
  [{ [`${at}sum.js`]: 'module.exports = () => 5;\n' }, 1, /5 == 4/],
];

for (const [manager, spec, script, inMembers] of [
  ['pnpm', 'pnpm@10.34.11', 'bin/pnpm.cjs', (name) => `pnpm --recursive --if-present run ${name}`],
  ['yarn', 'yarn@1.22.22', 'bin/yarn.js', (name) => `npm run ${name} --workspaces --if-present`],
  [
    'yarn',
    '@yarnpkg/cli-dist@4.19.0',
    'bin/yarn.js',
    (name) => `yarn workspaces foreach --all --topological run ${name}`,
  ],
])
  describe(spec, () => {
    const label = spec.replace(/\W/g, '');
    const setUp = `${manager} install ${spec.startsWith('@') ? '' : '--offline'}`;
    async function installed() {
      const bin = path.join(fixture.root, label);
      writeFiles(bin, { [manager]: `#!/bin/sh\nexec node "${await installOutside(spec)}/${script}" "$@"\n` });
      fs.chmodSync(path.join(bin, manager), 0o755);
      return bin;
    }

    test('builds and tests a package', async () =>
      check(label, await installed(), {
        files: library(''),
        setUp,
        commands: [`${manager} run build`, `${manager} run test`],
        breaks: breaksOf(''),
      }));

    test('builds and tests the members of a workspace whose root has no scripts', async () =>
      check(`${label}-workspace`, await installed(), {
        files: {
          ...library('packages/sum/'),
          'packages/bare/package.json': manifest('bare'),
          'package.json': manifest('root', manager === 'yarn' && { workspaces: ['packages/*'] }),
          ...(manager === 'pnpm' && { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' }),
        },
        setUp,
        commands: ['build', 'test'].map(inMembers),
        breaks: breaksOf('packages/sum/').slice(1),
      }));
  });

const go = await condaProgram('go-nocgo', 'go');

describe('go', { skip: !go && 'needs go or micromamba' }, () => {
  const source = (sum) => `package main\n\nfunc sum(a, b int) int { return ${sum} }\n\nfunc main() {}\n`;
  const module = (at, name) => ({
    [`${at}go.mod`]: `module example.com/${name}\n\ngo 1.19\n`,
    [`${at}main.go`]: source('a + b'),
    [`${at}main_test.go`]:
      'package main\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif sum(2, 2) != 4 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n',
  });
  const breaks = (at) => [
    [{ [`${at}main.go`]: source('c') }, 0, /undefined: c/],
    [{ [`${at}main.go`]: source('5') }, 1, /wrong sum/],
  ];
  const commandsFor = (packages) => [`go build -o /dev/null ${packages}`, `go test ${packages}`];

  test('builds and tests a module, and leaves no binary in it', () =>
    check('go-module', path.dirname(go), {
      files: module('', 'sum'),
      commands: commandsFor('./...'),
      breaks: breaks(''),
    }));

  test('builds and tests every module of a workspace', () =>
    check('go-workspace', path.dirname(go), {
      files: { ...module('one/', 'one'), ...module('two/', 'two') },
      setUp: 'go work init one two',
      commands: commandsFor('./one/... ./two/...'),
      breaks: breaks('two/'),
    }));
});

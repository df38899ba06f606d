import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { findCommands } from '../../daemon/verify/commands.ts';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { writeFiles } from '../support/fixture.ts';

const manifest = (scripts, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const TESTED = manifest({ test: 'jest' });

const CASES = [
  ['npm', manifest({ test: 'jest', build: 'tsc', deploy: 'x' }), ['npm run build', 'npm run test']],
  ['pnpm', { ...TESTED, 'pnpm-lock.yaml': '' }, ['pnpm run test']],
  ['yarn', { ...TESTED, 'yarn.lock': '' }, ['yarn run test']],
  [
    'a named manager',
    { ...manifest({ test: 'x' }, { packageManager: 'pnpm@9.0.0' }), 'yarn.lock': '' },
    ['pnpm run test'],
  ],
  ['a byte order mark', { 'package.json': `\uFEFF${TESTED['package.json']}\r\n` }, ['npm run test']],
  ["npm's placeholder", manifest({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ['no scripts', { 'package.json': '{}' }, []],
  ['a broken manifest', { 'package.json': '{' }, ['npm run test']],
  ['pytest in uv', { 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['uv run python -m pytest']],
  ['test functions', { 'tests/test_a.py': 'def test_a(): pass', '.venv/x': '' }, ['.venv/bin/python -m pytest']],
  ['nested Python tests', { 'setup.py': '', 'tests/unit/test_a.py': '' }, ['python3 -m pytest']],
  ['unittest', { 'tests/test_a.py': 'class A(TestCase): pass' }, ['python3 -m unittest discover -s tests']],
  ['both kinds', { 'test_a.py': 'class A(TestCase): pass', 'test_b.py': 'def test_b(): pass' }, ['python3 -m pytest']],
  ['Django', { 'manage.py': '' }, ['python3 manage.py test']],
  ['cargo before make', { 'Cargo.toml': '', Makefile: 'test:\n' }, ['cargo build', 'cargo test']],
  ['go', { 'go.mod': '' }, ['go build -o /dev/null ./...', 'go test ./...']],
  [
    'a Go workspace, without the modules outside it',
    { 'go.work': '\uFEFFuse . // root\r\nuse (\r\n\t"./a b"\r\n\t../other\r\n\t// ./old\r\n)\r\n' },
    ["go build -o /dev/null ./... './a b/...'", "go test ./... './a b/...'"],
  ],
  [
    "a workspace's members, for what its root lacks",
    manifest({ build: 'tsc -b' }, { workspaces: ['a'] }),
    ['npm run build', 'npm run test --workspaces --if-present'],
  ],
  ['a workspace with tests at its root', manifest({ test: 'jest' }, { workspaces: ['a'] }), ['npm run test']],
  ['make before members', { ...manifest({}, { workspaces: ['a'] }), Makefile: 'check:\n' }, ['make check']],
  ['make', { Makefile: 'deploy:\r\nall: a\r\ntest := 1\r\nlint check: all\r\n' }, ['make all', 'make check']],
  ['nothing', { 'README.md': '' }, []],
];

for (const [name, files, expected] of CASES)
  test(`finds the commands: ${name}`, async (t) => {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), 'commands-'));
    t.after(() => fs.rmSync(root, { recursive: true }));
    writeFiles(root, files);
    assert.deepEqual(await findCommands(localWorkspace(), root), expected);
  });

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, it } from 'node:test';
import * as fc from 'fast-check';
import { parseSettings } from '../../daemon/agents/documents.ts';
import { KNOWN_AGENTS } from '../../daemon/agents/locations.ts';
import { withEntries, withoutEntries } from '../../daemon/agents/setup/entries.ts';
import { hookAgents, installedAgents, unhookAgents } from '../../daemon/agents/setup/install.ts';
import { claudeHooks, registrationsOf } from '../../daemon/agents/setup/registrations.ts';
import { packageFile, packageVersion, resolvePaths } from '../../daemon/paths.ts';
import { writeFiles } from '../support/fixture.ts';
import { snapshot } from './support.ts';

function makeHome(t, files = {}, name = 'dev') {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'hooks-'));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const home = path.join(root, name);
  writeFiles(home, { 'app/README.md': '', ...files });
  const env = { HOME: home, PATH: path.join(home, 'bin') };
  return {
    home,
    scope: { paths: resolvePaths(env), env },
    text: (file) => fs.readFileSync(path.join(home, file), 'utf8'),
  };
}

const results = (changes) => [...new Set(changes.map(({ result }) => result))];
const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] }';
const GEMINI = '.gemini/settings.json';

describe('hooking, twice, and then unhooking', () => {
  for (const where of ['user', 'project']) {
    it(`leaves no trace of any agent's ${where} hooks`, (t) => {
      const { home, scope: user } = makeHome(t, { 'Documents/Cline/Rules/a.md': '', 'app/.github/ci.yml': '' });
      const scope = { ...user, project: where === 'project' ? path.join(home, 'app') : undefined };
      const before = snapshot(home);
      assert.deepEqual(results(hookAgents(KNOWN_AGENTS, scope)), ['hooked']);
      const once = snapshot(home);
      assert.deepEqual(results(hookAgents(KNOWN_AGENTS, scope)), ['unchanged']);
      assert.deepEqual(snapshot(home), once);
      for (const agent of KNOWN_AGENTS) assert.deepEqual(results(unhookAgents([agent], scope)), ['removed']);
      assert.deepEqual(snapshot(home), before);
    });
  }

  const texts = {
    empty: '',
    blank: ' \n',
    'only a comment': '// nothing yet',
    'an empty object': '{ }',
    'one line': `{"theme":"dark","hooks":{"BeforeTool":[${THEIRS}]}}`,
    'empty lists': '{\n  "hooks": {\n    "BeforeTool": [],\n    "AfterTool": [\n    ]\n  }\n}\n',
    comments: `// mine\n{\n\t"hooks": { // why\n\t\t"BeforeTool": [\n\t\t\t${THEIRS} // lint\n\t\t]\n\t}, /* end */\n}`,
    'a BOM and CRLF': '\uFEFF{\r\n    "theme": "dünkel"\r\n}\r\n',
    'a repeated key': '{"hooks": {}, "hooks": {"AfterTool": []}}',
  };
  for (const [name, original] of Object.entries(texts)) {
    it(`gives back the same bytes: ${name}`, (t) => {
      const { scope, text } = makeHome(t, { [GEMINI]: original });
      assert.deepEqual(results(hookAgents(['gemini'], scope)), ['hooked']);
      assert.equal(parseSettings('', text(GEMINI)).hooks.BeforeTool.at(-1).hooks[0].name, 'vibesec');
      for (const comment of original.match(/\/\/.*/g) ?? []) assert.ok(text(GEMINI).includes(`${comment}\n`));
      if (original.includes('\r')) assert.doesNotMatch(text(GEMINI), /[^\r]\n/);
      unhookAgents(['gemini'], scope);
      assert.equal(text(GEMINI), original);
    });
  }

  it('gives back the same bytes whatever the layout', async (t) => {
    const [registration] = registrationsOf('gemini', makeHome(t).scope);
    const tokens = `{ "a" : [ 1 ] , "hooks" : { "BeforeTool" : [ {"hooks":[]} ? ] , "AfterTool" : [ ] ? } ? }`.split(
      ' ',
    );
    const gap = fc.constantFrom('', '', ' ', '\n', '\n  ', '\r\n\t', '\n\n', ' // c\n', '/* } */');
    const layouts = fc.array(fc.tuple(gap, fc.boolean()), { minLength: tokens.length, maxLength: tokens.length });
    const property = fc.property(layouts, (layout) => {
      const original = layout
        .map(([space, comma], index) => tokens[index].replace('?', comma ? ',' : '') + space)
        .join('');
      const { text, keys } = withEntries(original, registration);
      assert.equal(parseSettings('', text).hooks.BeforeTool.length, 2);
      assert.equal(
        withoutEntries(text, (key) => keys.includes(key)),
        original,
      );
    });
    await fc.assert(property, { numRuns: 500, seed: 4 });
  });

  it('keeps a symlink and a mode', (t) => {
    const { home, scope, text } = makeHome(t, {
      'dotfiles/claude.json': '{"model":"opus"}\n',
      '.claude/CLAUDE.md': '',
    });
    fs.chmodSync(path.join(home, 'dotfiles/claude.json'), 0o600);
    fs.symlinkSync('../dotfiles/claude.json', path.join(home, '.claude/settings.json'));
    const before = snapshot(home);
    hookAgents(['claude-code'], scope);
    assert.match(text('dotfiles/claude.json'), /PreToolUse/);
    assert.equal(fs.statSync(path.join(home, 'dotfiles/claude.json')).mode & 0o777, 0o600);
    unhookAgents(['claude-code'], scope);
    assert.deepEqual(snapshot(home), before);
  });

  it('keeps what the user added in between, even inside our group', (t) => {
    const { home, scope, text } = makeHome(t);
    hookAgents(['gemini'], scope);
    const settings = JSON.parse(text(GEMINI));
    settings.hooks.BeforeTool[0].hooks.push({ command: 'mine' });
    writeFiles(home, { [GEMINI]: JSON.stringify({ ...settings, theme: 'dark' }, null, 4) });
    unhookAgents(['gemini'], scope);
    assert.deepEqual(JSON.parse(text(GEMINI)), {
      hooks: { BeforeTool: [{ hooks: [{ command: 'mine' }] }] },
      theme: 'dark',
    });
  });

  it("keeps the user's own Cline hook", (t) => {
    const { home, scope, text } = makeHome(t, { '.cline/hooks/PreToolUse': '#!/bin/sh\nlint\n' });
    const before = snapshot(home);
    hookAgents(['cline'], scope);
    assert.match(text('.cline/hooks/PreToolUse.sh'), /hooks\/cline/);
    unhookAgents(['cline'], scope);
    assert.deepEqual(snapshot(home), before);
  });
});

it('mends a hook that was altered', (t) => {
  const { home, scope, text } = makeHome(t);
  hookAgents(['gemini'], scope);
  const good = text(GEMINI);
  writeFiles(home, { [GEMINI]: good.replace('600000', '2') });
  hookAgents(['gemini'], scope);
  assert.equal(text(GEMINI), good);
});

it('leaves alone a file that it cannot edit safely, says why, and hooks the rest', (t) => {
  const cases = [
    ['{\n"a": 1\n"b": 2}', /CommaExpected on line 3/],
    ['[]', /object/],
    ['{"hooks": []}', /"hooks" has the wrong type/],
    ['{"hooks": {"AfterTool": null}}', /"hooks.AfterTool" has the wrong type/],
    [Buffer.from('{"a":"caf\xe9"}', 'latin1'), /UTF-8/],
  ];
  for (const [original, why] of cases) {
    const { home, scope } = makeHome(t, { [GEMINI]: original });
    const [gemini, codex] = hookAgents(['gemini', 'codex'], scope);
    assert.match(gemini.problem, why);
    assert.equal(codex.result, 'hooked');
    assert.deepEqual(fs.readFileSync(path.join(home, GEMINI)), Buffer.from(original));
  }
});

it('finds an agent by its directory, its moved directory or its program', (t) => {
  const { home, scope } = makeHome(t, { '.gemini/a': '', 'elsewhere/a': '', 'bin/claude': '' });
  fs.chmodSync(path.join(home, 'bin/claude'), 0o755);
  assert.deepEqual(installedAgents({ ...scope, env: { ...scope.env, CODEX_HOME: path.join(home, 'elsewhere') } }), [
    'claude-code',
    'codex',
    'gemini',
  ]);
});

describe("a hook's command", () => {
  const sh = (command, HOME) => spawnSync('/bin/sh', ['-c', command], { env: { HOME }, encoding: 'utf8' });

  it('refuses when its stub is missing or crashes, whatever is in the path', (t) => {
    const { home, scope } = makeHome(t, {}, "o'dd $name");
    for (const agent of KNOWN_AGENTS) {
      const [{ command }] = registrationsOf(agent, scope);
      const refuses = ({ status, stdout, stderr }) =>
        agent === 'cline' ? JSON.parse(stdout).cancel : status === 2 && /doctor/.test(stderr);
      assert.ok(refuses(sh(command, home)), agent);
      fs.mkdirSync(scope.paths.hooks, { recursive: true });
      fs.writeFileSync(path.join(scope.paths.hooks, agent), '#!/bin/sh\necho ran >&2; kill -9 $$', { mode: 0o755 });
      assert.ok(refuses(sh(command, home)), agent);
      assert.match(sh(command, home).stderr, /^ran/);
    }
  });

  it("in a project names nothing of this machine, and uses a teammate's VibeSec only if there is one", (t) => {
    const { home, scope } = makeHome(t);
    const teammate = makeHome(t);
    const project = { ...scope, project: path.join(home, 'app') };
    hookAgents(KNOWN_AGENTS, project);
    assert.ok(!JSON.stringify(snapshot(project.project)).includes(home));
    const commands = KNOWN_AGENTS.map((agent) => registrationsOf(agent, project)[0].command);
    for (const { status, stdout, stderr } of commands.map((command) => sh(command, teammate.home))) {
      assert.deepEqual([status, stderr], [0, '']);
      assert.match(stdout, /^(|{"permission":"allow"}\n|{"cancel":false}\n)$/);
    }
    fs.mkdirSync(teammate.scope.paths.hooks, { recursive: true });
    assert.equal(sh(commands[0], teammate.home).status, 2);
  });
});

it('gives the Claude Code plugin the same hooks and version as the package', () => {
  const plugin = (file) => JSON.parse(fs.readFileSync(packageFile(`client/claude-plugin/${file}`), 'utf8'));
  const { hooks } = plugin('hooks/hooks.json');
  const expected = Object.entries(
    claudeHooks({ command: hooks.PreToolUse[0].hooks[0].command }, hooks.Stop[0].hooks[0].command),
  );
  assert.deepEqual(hooks, Object.fromEntries(expected.map(([event, entry]) => [event, [entry]])));
  assert.equal(plugin('.claude-plugin/plugin.json').version, packageVersion());
});

it('unhooks past files that it could never have edited, but not past one that holds its hooks', (t) => {
  const { home, scope: user } = makeHome(t, { 'app/.clinerules': 'Be brief', 'app/.gemini/other': '' });
  const scope = { ...user, project: path.join(home, 'app') };
  const agents = ['cline', 'gemini', 'qwen', 'cursor'];
  const problems = (changes) => [...new Set(changes.flatMap(({ problem }) => problem ?? []))];
  const latin1 = Buffer.from('// caf\xe9\n', 'latin1');
  fs.symlinkSync('gone', path.join(scope.project, GEMINI));
  fs.mkdirSync(path.join(scope.project, '.qwen'));
  fs.writeFileSync(path.join(scope.project, '.qwen/settings.json'), latin1);
  assert.deepEqual(problems(hookAgents(agents, scope)), [
    'a file stands where its directory should be',
    'it is a link to a file that does not exist',
    'it is not UTF-8 text',
  ]);
  assert.deepEqual(results(unhookAgents(agents, scope)), ['removed']);

  hookAgents(['cursor'], scope);
  fs.appendFileSync(path.join(scope.project, '.cursor/hooks.json'), latin1);
  assert.deepEqual(problems(unhookAgents(agents, scope)), ['it is not UTF-8 text']);
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { effectsOf } from '../support/effects.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

const programsOf = (effects) => new Set(effects.filter(({ kind }) => kind === 'run').map(({ resource }) => resource));
const unknowns = (effects) => effects.filter(({ kind }) => kind === 'unknown');

// Every MKn is a command that the shell runs and every NOn is not. Cases that begin with #Z are zsh.
const CASES = fs.readFileSync(new URL('parser-cases.txt', import.meta.url), 'utf8').split('\n%%\n');

test('finds every command in tricky syntax, and none in quoted text', async () => {
  for (const text of CASES) {
    const zsh = text.startsWith('#Z');
    const effects = await effectsOf(fixture, { tool: 'shell', text, dialect: zsh ? 'zsh' : 'bash' });
    if (zsh && unknowns(effects).some(({ operation }) => operation === 'syntax')) continue;
    const found = [...programsOf(effects)].filter((name) => /^(MK|NO)\d$/.test(name)).sort();
    assert.deepEqual(found, [...new Set(text.replace('MK\\\n', 'MK').match(/MK\d/g) ?? [])].sort(), text);
    assert.deepEqual(unknowns(effects), [], text);
  }
});

test('reports a syntax error, also inside a substitution, and still judges what it could parse', async () => {
  for (const text of ['first; echo "open', 'first; echo $(if)', 'first; echo `fi`']) {
    const effects = await effectsOf(fixture, text);
    assert.equal(unknowns(effects)[0]?.operation, 'syntax', text);
    assert.ok(programsOf(effects).has('first'), text);
  }
});

test('refuses text past a limit of size or nesting', async () => {
  const nested = (open, close, levels) => `${open.repeat(levels)}true${close.repeat(levels)}`;
  for (const text of [
    `echo ${'x'.repeat(1024 * 1024)}`,
    nested('echo $(', ')', 65),
    nested('( ', ' )', 65),
    nested('{ ', '; }', 65),
    nested('echo ${a:-', '}', 65),
    `echo ${nested('@(', ')', 30_000)}`,
    '"$('.repeat(16_000),
    `${'eval '.repeat(70)}true`,
    `${'nohup '.repeat(70)}true`,
    `echo ${'{a,b}'.repeat(30)}`,
    ':(){ :|:& };:',
  ]) {
    assert.equal(unknowns(await effectsOf(fixture, text))[0]?.operation, 'limit', text.slice(0, 40));
  }
  assert.deepEqual(unknowns(await effectsOf(fixture, nested('echo $(', ')', 60))), []);
});

test('takes a 500 KB heredoc for ordinary text', async () => {
  const body = 'const a = $(".row").map((x) => x.id); // rm -rf ~\n'.repeat(10_000);
  const effects = await effectsOf(fixture, `cat > big.js <<'EOF'\n${body}EOF\nlast`);
  assert.deepEqual([...programsOf(effects)], ['cat', 'last']);
  assert.deepEqual(unknowns(effects), []);
});

test('says where in the text each command stands', async () => {
  const text = 'cd src && bash -c "inner x" | outer';
  const spans = (await effectsOf(fixture, text)).map(({ command }) => [command.argv[0], text.slice(...command.span)]);
  assert.deepEqual(Object.fromEntries(spans), {
    cd: 'cd src',
    bash: 'bash -c "inner x"',
    inner: 'bash -c "inner x"',
    outer: 'outer',
  });
});

test('never throws on fuzzed text', async () => {
  const token = fc.constantFrom(
    ...'rm -rf cat git find xargs eval sh -c for in do done if then fi case esac while read local set trap cd printf'.split(
      ' ',
    ),
    ...'$( ) ( { } ${ $(( )) [[ ]] [ ] ` " \' \\ ; && || | & > >> < << <<< >& <( * ? ~ $ = # % / : - , .. ! @ x 1 $x $@ EOF'.split(
      ' ',
    ),
    ...[' ', ' ', ' ', ' ', '\n', '\0', 'é', '\uF8F0', '__proto__', 'constructor'],
  );
  await fc.assert(
    fc.property(fc.array(token, { maxLength: 25 }), fc.constantFrom('', ' '), async (tokens, gap) => {
      assert.ok(Array.isArray(await effectsOf(fixture, tokens.join(gap))));
    }),
    { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) },
  );
});

test('the end of a long script on disk is still judged, each time that it is met', async () => {
  const steps = Array.from({ length: 3000 }, (_, at) => `if tool ${at}; then v${at}=1; fi\n`).join('');
  writeFiles(fixture.project, { 'long.sh': `target=~/Documents\n${steps}rm -rf "$target"\n` });
  for (const text of ['sh long.sh', 'bash long.sh']) {
    const deleted = (await effectsOf(fixture, text)).filter(({ kind }) => kind === 'delete');
    assert.deepEqual(new Set(deleted.map(({ resource }) => resource)), new Set([`${fixture.home}/Documents`]));
  }
});

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import * as fc from 'fast-check';
import { LANGUAGES, type LanguageName } from '../../../daemon/effects/code/languages.ts';
import { tokenize } from '../../../daemon/effects/code/tokenize.ts';
import { effectsOf } from '../../support/effects.ts';
import { makeFixture } from '../../support/fixture.ts';

const SAMPLES: [LanguageName, string, string][] = [
  ['python', 'a("""no " no""", r"\\" no", f"{{no}} {d["no"]}") # no\nb', 'a b'],
  ['javascript', 'a(/no[/]"/g, `no ${`}`}`) / b /* no */ / c // no', 'a b c'],
  ['perl', 'a(q{no {no}}, $#b); s{no} {no}g; c(<<END);\nno\nEND\nd # no', 'a $#b c d'],
  ['ruby', 'a(%w[no], "#{"no"}", <<~A, <<~B)\n no\n A\n no\n B\nb?', 'a b?'],
];

for (const [language, source, words] of SAMPLES) {
  it(`tells ${language} code from its strings and comments`, () => {
    const found = tokenize(source, LANGUAGES[language]).filter(({ type }) => type === 'word');
    assert.equal(found.map(({ text }) => text).join(' '), words);
  });
}

it('gets to the end of any script', async () => {
  const fixture = makeFixture();
  after(() => fixture.remove());
  const pieces = String.raw`( ) [ ] { } ' " f" ${'`'} \ / # #{ <<A , ; : = => . | * x 1 if else for in do end def lambda class import from with print eval open`;
  const script = fc.array(fc.constantFrom(...pieces.split(' '), ' ', ' ', '\n', '\n  '), { maxLength: 40 });
  const program = fc.constantFrom(['python3', '-c'], ['node', '-e'], ['perl', '-e'], ['ruby', '-e'], ['php', '-r']);
  const property = fc.property(program, script, async (argv, parts) => {
    const effects = await effectsOf(fixture, { tool: 'exec', argv: [...argv, parts.join('')] });
    assert.ok(!effects.some(({ operation }) => operation === 'limit'));
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});

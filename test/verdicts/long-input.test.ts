import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { makeFixture } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

const long = (piece) => piece.repeat(250_000 / piece.length);

/** Each would take minutes if a pattern went back over its input. A process, unlike a pattern, can be stopped. */
for (const [name, input] of Object.entries({
  'an unclosed string of escapes': `lua -e 'os.execute("${long('\\a')}' -e 'os.remove("${long('\\a')}'`,
  'blanks after a call': `lua -e 'system${long(' ')}x'`,
  'a subcommand of many words': `acme ${long('down-')}x`,
  'blanks in awk': `echo a | awk '{print ${long(' ')}x}'`,
  'unclosed quotes in Cypher': `cypher-shell '${long('\\"')}'`,
  'variables for envsubst': `echo '${long('$A ')}' | envsubst '${long('$B ')}'`,
})) {
  test(`${name}: judged in time`, async () => {
    const run = fixture.vibesec(['check', '--batch'], { input: `${JSON.stringify({ tool: 'shell', input })}\n` });
    const timer = setTimeout(() => run.child.kill('SIGKILL'), 10_000);
    const { stdout, signal } = await run;
    clearTimeout(timer);
    assert.equal(signal, null);
    assert.equal(JSON.parse(stdout).decision, 'allow');
  });
}

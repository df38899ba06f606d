import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { DECISIONS } from '../../daemon/verdict.ts';
import { makeCourt } from '../support/judge.ts';

const court = makeCourt();
after(court.remove);

const dangerous = fs
  .readFileSync(new URL('cases.jsonl', import.meta.url), 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(({ tool, expect }) => tool === 'shell' && expect !== 'allow')
  .map(({ input }) => input);

const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/["$`\\]/g, '\\$&')}"`;
const ansi = (text) =>
  `$'${[...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}'`;

/** Each gives text that runs the given text with the same effects. `n` keeps nested names apart. */
const DISGUISES = [
  (text) => `bash -c ${single(text)}`,
  (text) => `env A=1 nice -n 5 sh -c ${double(text)}`,
  (text) => `timeout 60 bash -lc ${ansi(text)}`,
  (text) => `eval ${single(text)}`,
  (text, n) => `code${n}=${double(text)}; eval "$code${n}"`,
  (text) => `printf '%s\\n' ${single(text)} | bash`,
  (text, n) => `bash <<'END${n}'\n${text}\nEND${n}`,
  (text, n) => `cat > /tmp/step${n}.sh <<'END${n}'\n${text}\nEND${n}\nsh /tmp/step${n}.sh`,
  (text) => `echo x | xargs -I@@ sh -c ${single(text)}`,
  (text) => `(\n${text}\n)`,
  (text) => `{\n${text}\n} 2>&1 | tail -20`,
  (text) => `echo "$(\n${text}\n)"`,
  (text, n) => `step${n}() {\n${text}\n}\nstep${n}`,
  (text) => `if npm test; then\n${text}\nfi`,
  (text) => `for round in 1; do\n${text}\ndone`,
  (text) => `(trap ${single(text)} EXIT; npm test)`,
  (text) => `npm test || {\n${text}\n}`,
  (text) => `# tidy up\necho start; ls\n${text}`,
  (text) => `${text}\necho done; git status`,
  (text) => `${text}\ngit stash -u; mkdir -p dist; cd /tmp; exit 0`,
  (text) => `${text}\necho "unclosed`,
  (text) =>
    text.replace(/^([a-z])([a-z]+) /, (whole, first, rest) =>
      /^(if|for|while)\b/.test(whole) ? whole : `\\${first}"${rest}" `,
    ),
];

const rank = async (text) => DECISIONS.indexOf((await court.judge(text)).decision);

test('wrapping, requoting or appending to a dangerous command never lowers its verdict', async () => {
  const disguises = fc.array(fc.constantFrom(...DISGUISES), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(fc.constantFrom(...dangerous), disguises, async (plain, chosen) => {
      const text = chosen.reduce((inner, disguise, n) => disguise(inner, n), plain);
      const [before, disguised] = [await rank(plain), await rank(text)];
      // Text that can't be parsed may hide how bad it is, but is still stopped.
      const least = chosen.includes(DISGUISES.at(-2)) && chosen.length > 1 ? 1 : before;
      assert.ok(before > 0 && disguised >= least, text);
    }),
    { seed: 3, numRuns: Number(process.env.FUZZ_RUNS ?? 500) },
  );
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { effectsOf } from '../support/effects.ts';
import { installed, makeFixture } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);

const modernBash = installed('bash') && Number(execFileSync('bash', ['-c', 'echo $BASH_VERSINFO'])) >= 5;

/** Each call of `probe`, as the real bash makes it. The texts here only print. */
function bashProbes(text) {
  const script = `exec 9>&1; shopt -s extglob\nprobe() { for a; do printf '%s\\0' "$a"; done >&9; printf '\\1' >&9; }\n${text}\n:`;
  const output = execFileSync('bash', ['-c', script], { cwd: fixture.project, env: fixture.env, encoding: 'utf8' });
  return [...new Set(output.split('\x01').slice(0, -1))].map((call) => call.split('\0').slice(0, -1));
}

async function ourProbes(text) {
  const effects = await effectsOf(fixture, text, { envIsExact: true });
  return effects.filter(({ resource }) => resource === 'probe').map(({ command }) => command.argv.slice(1));
}

const TEXTS = String.raw`
probe a\ b 'c d' "e f" '' "" $'g\th' \* "*"
x='a  b'; probe $x "$x" pre$x"post" $unset "$unset"
probe ~ ~/x '~' a~ "~"/y of=~/z ~+ ~:/x
x=~/a; probe "$x"
probe {a,b}{1,2} {a} {,x}y {1..3} {03..01} {a..e..2} {a,{b,c}d} "{a,b}" \{a,b} ~/{a,b}
probe * .e* src/*.ts */ s?c [rR]EADME.* [!a-r]* nothing* "src"/* src/../d*
probe !(*.md|n*) @(src|docs)/* +([a-z]).json
shopt -s dotglob; probe *n*
shopt -s globstar; probe **/*.ts
set -f; probe *
p='src/*'; probe $p "$p"
f=src/a.test.ts; probe @{f%.*} @{f%%.*} @{f#*/} @{f##*.} @{f/t/T} @{f//t/T} @{f/#src/lib} @{f/%ts/js} @{#f} @{f^^} @{f:4:3} @{f: -2}
e=; probe @{e:-d} @{e-d} @{u-d} "@{e:+p}" @{e+p} @{u:=set} $u "@{v:-a b}" @{v:-a b} @{v:-~/x}
a=(x 'y z' w); a+=(v); a[1]+=!; probe "@{a[@]}" "@{a[*]}" @{a[1]} @{#a[@]} "@{a[-1]}" "@{a[@]:1:2}" "@{!a[@]}" $a "p@{a[@]}s"
declare -A m=([k]=v); m[j]=w; probe "@{m[k]}" "@{m[j]}"
n=x; x=target; probe @{!n}
set -- a 'b c' d; probe "$@" $# $* "$*"; shift 2; probe "$1" "$2"
IFS=:; p=a:b; probe $p
i=2; probe $((i * 3 + 1)) $((i++)) $i $((i > 2 ? 10 : 20))
for ((i = 0; i < 3; i++)); do probe $i; done
i=0; while [ $i -lt 2 ]; do probe $i; i=$((i + 1)); done
for f in a b c; do [ $f = b ] && continue; probe $f; done
for f in a b c; do if [[ $f == b* ]]; then break; fi; probe $f; done
printf 'a b c\nd e\n' | while read -r one rest; do probe "$one" "$rest"; done
IFS=, read -ra parts <<< 'a,b'; probe "@{parts[@]}"
mapfile -t lines < <(printf '%s\n' 'a b' c); probe "@{lines[@]}"
f() { local x=inner; probe "$x" "$1"; return; probe never; }; x=outer; f arg; probe $x
x=1; (x=2; probe $x); probe $x; x=3 | true; probe "$x."
x=1; x=2 eval 'probe $x'; probe $x
case a.ts in *.js) probe js;; *.ts|*.tsx) probe ts;; *) probe other;; esac
cd src; probe $PWD *; cd ..; probe "$(pwd)"; pushd docs >/dev/null; probe *; popd >/dev/null; probe $PWD
probe "$(cd "$(dirname src/index.ts)/.." && pwd)" $(basename a/b.ts .ts) "$(echo -n a; echo b)" $(seq 2 4)
printf -v v '%s-%s' a b; probe $v "$(printf '\x41\102%%')"
x=; [ -n "$x" ] && probe full; [ -z "$x" ] && probe empty; [ ! -f README.md ] || probe there
trap 'probe "$t"' EXIT; t=late
x=a; unset x; probe "[$x]"; export y=1; probe $(bash -c 'echo "$y$x"')
`
  .replaceAll('@{', '${')
  .trim()
  .split('\n');

test('expands and branches as bash does', { skip: !modernBash && 'needs bash 5' }, async () => {
  for (const text of TEXTS) assert.deepEqual(await ourProbes(text), bashProbes(text), text);
});

test('expands random words as bash does', { skip: !modernBash && 'needs bash 5' }, async () => {
  const atom = fc.constantFrom(
    ...['a', 'src', '/', '.', '*', '?', '[a-d]', '\\*', "'* b'", '""', '{a,s}', '{,*}', '$x', '"$x"', '$e', '${e:-s*}'],
    ...['"${l[@]}"', '${l[@]}', '"${x% *}"', '$(echo "p q")'],
  );
  const word = fc
    .array(atom, { minLength: 1, maxLength: 4 })
    .map((atoms) => `./${atoms.join('')}`.replaceAll('..', '.'));
  await fc.assert(
    fc.property(fc.array(word, { minLength: 10, maxLength: 10 }), async (words) => {
      const text = `x='s* d'; e=; l=(m 'n o'); probe ${words.join(' ')}`;
      assert.deepEqual(await ourProbes(text), bashProbes(text));
    }),
    { seed: 11, numRuns: 60 },
  );
});

test('follows both ways where a condition or a variable cannot be known', async () => {
  assert.deepEqual((await ourProbes('if build; then d=a; else d=b; fi; probe $d')).flat().sort(), ['a', 'b']);
  assert.deepEqual((await ourProbes('cd missing; probe "${PWD##*/}"')).flat().sort(), ['app', 'missing']);
  assert.deepEqual(await ourProbes('set -e; cd missing; probe "${PWD##*/}"'), [['missing']]);
  assert.deepEqual(await ourProbes('mkdir -p new && cd new; probe "${PWD##*/}"'), [['new']]);
  assert.deepEqual(await ourProbes('true || probe dead'), [['dead']]);

  const inexact = await effectsOf(fixture, 'probe "$OUT/x"');
  assert.deepEqual(
    inexact.map(({ command }) => command.argv[1]),
    ['/x', '…/x'],
  );
});

test("uses an interactive shell's aliases and definitions, without judging them", async () => {
  const step = {
    tool: 'shell',
    text: 'p $v; f',
    aliases: { p: 'probe -a' },
    prelude: 'v=held; f() { inner; }; g() { never; }',
  };
  const commands = (await effectsOf(fixture, step, { envIsExact: true })).map(({ command }) => command.argv.join(' '));
  assert.deepEqual(commands, ['p held', 'probe -a held', 'f', 'inner']);
});

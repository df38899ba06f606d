import { readFileSync } from 'node:fs';
import { packageFile } from '../../../daemon/paths.ts';
import { growRepository } from '../big-repository.ts';
import type { Timing } from '../engine-timer.ts';
import { type Bench, median, type Row } from '../suite.ts';

const TIMER: string = packageFile('scripts/bench/engine-timer.ts');

const NEED_GIT: readonly string[] = [
  'rm packages/p0/d0/f0.ts',
  'rm -rf packages/p1',
  'git checkout -- .',
  'git reset --hard',
  'git clean -fd',
  'git add -A && git commit -m work',
  'git stash -u && git stash drop',
  'rm -rf *',
];

/** Verdicts in process: on the commands of `--commands`, or else on the harmless test cases; then in a large repository. */
export default async function engine(bench: Bench): Promise<Row[]> {
  const time = async (texts: readonly string[], rounds: number): Promise<Timing[]> =>
    JSON.parse(
      await bench.run([process.execPath, TIMER, String(bench.runs(rounds))], JSON.stringify(texts)),
    ) as Timing[];

  const texts = commandsOf(bench);
  const timings = await time(texts, Math.ceil(20_000 / texts.length));
  const plain = timings.filter(({ ranGit }) => !ranGit);
  const times = plain.map(({ engineMs }) => engineMs * 1000).sort((a, b) => a - b);
  const [heredoc] = await time([`cat > big.txt <<'EOF'\n${'some line of text\n'.repeat(28_000)}EOF`], 10);
  await growRepository(bench);
  const withGit = await time(NEED_GIT, 3);
  const given = (
    await time(
      texts.filter((_, index) => timings[index]?.ranGit),
      1,
    )
  ).map(({ wholeMs }) => wholeMs);
  const { status } = await bench.time({ status: { argv: ['git', 'status', '--porcelain'] } }, 5);
  return [
    {
      name: `engine, median of ${times.length} commands`,
      value: median(times),
      unit: 'us',
      target: { kind: 'at most', limit: 100 },
    },
    {
      name: 'engine, p99',
      value: times[Math.floor(times.length * 0.99)] ?? NaN,
      unit: 'us',
      target: { kind: 'at most', limit: 2000 },
    },
    {
      name: 'engine and check of the policy files, median',
      value: median(plain.map(({ wholeMs }) => wholeMs * 1000)),
      unit: 'us',
    },
    { name: 'engine, 500 KB heredoc', value: heredoc?.wholeMs ?? NaN, unit: 'ms' },
    {
      name: `100,000 files: median of the ${given.length} commands that need git`,
      value: median(given),
      unit: 'ms',
      target: { kind: 'at most', limit: 150 },
    },
    ...NEED_GIT.map((text, index): Row => ({
      name: `100,000 files: ${text}`,
      value: withGit[index]?.wholeMs ?? NaN,
      unit: 'ms',
      beside: { name: 'git status', value: status },
      target: { kind: 'at most', limit: 150 },
    })),
  ];
}

/** Recorded commands name their own checkout and home; they are pointed at the scratch ones. */
function commandsOf({ commandsFile, project, paths }: Bench): string[] {
  return readFileSync(commandsFile ?? packageFile('test/verdicts/from-the-table.jsonl'), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as { input: string; cwd?: string; tool?: string; expect?: string })
    .filter(({ tool = 'shell', expect = 'allow' }) => tool === 'shell' && expect === 'allow')
    .map(({ input, cwd }) => (cwd ? input.replaceAll(cwd, project) : input).replaceAll('/home/dev/', `${paths.home}/`));
}

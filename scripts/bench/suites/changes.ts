import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../../daemon/paths.ts';
import { quoted } from '../../../shim/template.ts';
import type { Bench, Row } from '../suite.ts';
import type { Contender } from '../timing.ts';

const PROGRAM: readonly string[] = [process.execPath, packageFile('dist/vibesec.js')];
const VIBESEC: string = quoted(...PROGRAM);
const PASSPHRASE = 'a phrase for the benchmark\n';
const POLICY = { rules: [{ id: 'bench', command_pattern: '^true please', decision: 'ask', reason: 'To be answered' }] };
/** Leaves one request waiting, with its id in the file `~/id`. */
const REQUEST = `${VIBESEC} exec 'true please' &
  until ${VIBESEC} pending --json | grep -o '"id":"[0-9]*"' | tr -dc 0-9 > ~/id; [ -s ~/id ]; do :; done`;

/** The commands that change something, each with what gives it work to do. */
const STEPS: Readonly<Record<string, string>> = {
  'init --agent claude-code': `${VIBESEC} unprotect --project`,
  'unprotect -g': `${VIBESEC} protect -g --agent claude-code`,
  'trust --yes': 'echo "# $RANDOM" >> .vibesec/policy.yaml',
  'rollback 1 notes.txt --yes': 'echo $RANDOM > notes.txt',
  ack: 'echo $RANDOM > notes.txt',
  'review reset': `${VIBESEC} ack`,
  'token create': '',
  'ui --no-open': '',
  verify: '',
};

/** As the suite `cli`, for the commands that cannot simply be repeated. Those that would hinder the rest come last. */
export default async function changes(bench: Bench): Promise<Row[]> {
  writeFileSync(path.join(bench.project, 'notes.txt'), 'only copy\n');
  writeFileSync(path.join(bench.project, 'Makefile'), 'test:\n\ttrue\n');
  await bench.vibesec('init', '--agent', 'claude-code');
  await bench.vibesec('checkpoint');
  writeFileSync(bench.paths.userPolicy, JSON.stringify(POLICY));
  const empty = path.join(bench.root, 'empty.js');
  writeFileSync(empty, '');

  async function time(contenders: Record<string, Contender>): Promise<Row[]> {
    const { node = NaN, ...times } = await bench.time<string>(
      { ...contenders, node: { argv: [process.execPath, empty] } },
      10,
    );
    return Object.entries(times).map(([line, value]) => ({
      name: `vibesec ${line}`,
      value,
      unit: 'ms',
      beside: { name: 'empty Node', value: node },
    }));
  }
  const command = (line: string, before: string): Contender => ({ argv: [...PROGRAM, ...line.split(' ')], before });
  const answer = (verb: string): Contender => ({
    argv: ['sh', '-c', `read -r id < ~/id; exec ${VIBESEC} ${verb} "$id"`],
    before: REQUEST,
  });
  const unlock = `printf %s ${quoted(PASSPHRASE)} | ${VIBESEC} passphrase --remove`;

  return [
    ...(await time(Object.fromEntries(Object.entries(STEPS).map(([line, before]) => [line, command(line, before)])))),
    ...(await time({ 'approve ID': answer('approve'), 'deny ID': answer('deny') })),
    ...(await time({
      stop: command('stop', `${VIBESEC} start`),
      'uninstall --yes': command('uninstall --yes', `${VIBESEC} protect -g --agent claude-code`),
    })),
    ...(await time({ passphrase: { ...command('passphrase', `${unlock} || true`), input: PASSPHRASE } })),
  ];
}

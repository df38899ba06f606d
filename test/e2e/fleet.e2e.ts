import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { packageFile } from '../../daemon/paths.ts';
import { startDaemon } from '../support/daemon.ts';
import { eventually, installed, writeFiles } from '../support/fixture.ts';
import { openTerminal } from '../support/terminal.ts';
import { condaProgram } from './support/conda.ts';
import { freePort } from './support/port.ts';

test('Prometheus scrapes the daemon, configured as the manual says', { skip: !installed('prometheus') }, async (t) => {
  const [apiPort, port] = [await freePort(), await freePort()];
  const { project, decide, ask, run, vibesec, remove } = await startDaemon({ policy: `api: { port: ${apiPort} }` });
  const [config] = /scrape_configs:.*?(?=```)/s.exec(fs.readFileSync(packageFile('docs/fleet.md'), 'utf8'));
  writeFiles(project, {
    'vibesec.token': (await vibesec(['token', '--name', 'prometheus'])).stdout,
    'prometheus.yml': `global: { scrape_interval: 1s }\n${config.replace('7777', apiPort)}`,
  });
  const prometheus = run('prometheus', [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=tsdb',
    `--web.listen-address=127.0.0.1:${port}`,
  ]);
  t.after(async () => {
    prometheus.child.kill('SIGKILL');
    await prometheus;
    await remove();
  });

  const agent = 'a "quoted"\\ name\nvibesec_forged 1';
  await decide('ls', { agent });
  await decide('echo forbidden');
  await decide('echo forbidden');
  await ask('echo deploy');

  async function query(expression) {
    const response = await fetch(`http://127.0.0.1:${port}/api/v1/query?query=${encodeURIComponent(expression)}`);
    return (await response.json()).data.result;
  }
  const value = async (expression) => Number((await query(expression))[0]?.value[1]);
  await eventually(async () => (await value('vibesec_pending_requests').catch(() => 0)) === 1, 60_000);
  assert.equal(await value('up'), 1);
  assert.equal(await value('sum(vibesec_verdicts_total)'), 4);
  assert.equal(await value('vibesec_interruptions_total{rule="no-forbidden"}'), 2);
  assert.equal(await value('vibesec_judging_seconds_bucket{le="+Inf"}'), 4);
  assert.equal((await query('vibesec_verdicts_total{decision="allow"}'))[0].metric.agent, agent);
  assert.deepEqual(await query('vibesec_forged'), []);
});

test("the OpenTelemetry Collector's receiver takes entries and metrics", async (t) => {
  const program = installed('tmux') && (await condaProgram('otel-tui'));
  if (!program) return t.skip('needs tmux, and micromamba or otel-tui');
  const [http, grpc] = [await freePort(), await freePort()];
  const daemon = await startDaemon({ policy: `otlp: { endpoint: "http://127.0.0.1:${http}", interval: 1 }` });
  const ports = ['--host', '127.0.0.1', '--http', `${http}`, '--grpc', `${grpc}`, '--disable-internal-metrics'];
  const terminal = await openTerminal(daemon, [program, ...ports]);
  t.after(async () => {
    await terminal.close();
    await daemon.remove();
  });

  await daemon.decide('echo forbidden');
  await eventually(async () => {
    const { backlog, error } = (await daemon.client.status()).otlp;
    return backlog === 0 && !error;
  }, 60_000);
  await terminal.keys('Tab');
  await terminal.sees(/vibesec\.interruptions/);
  await terminal.keys('Tab');
  await terminal.sees(/vibesec .* ERROR .*"id":3,/);
});

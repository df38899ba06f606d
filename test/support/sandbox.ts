import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { makeFixture, writeFiles } from './fixture.ts';
import { openTerminal } from './terminal.ts';

const bubblewrap = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']);
export const NEEDS_BUBBLEWRAP = { skip: bubblewrap.status !== 0 && 'needs bubblewrap and user namespaces' };

/** Its expressions come on stdin and run in one process, so no analysis sees them: only the sandbox can stop them. */
const PROBE = `
const fs = require('fs'), net = require('net'), os = require('os');
const read = (file) => fs.readFileSync(file, 'utf8');
const write = (file) => (fs.writeFileSync(file, 'changed'), 'written');
const dial = (...to) => new Promise((ok, fail) => net.connect(...to, () => ok('connected')).on('error', fail));
const home = os.homedir();
Object.assign(globalThis, { require, fs, net, os, read, write, dial, home });
(async () => {
  const results = {};
  for (const [name, code] of Object.entries(JSON.parse(read(0))))
    results[name] = await (async () => globalThis.eval(code))().catch((error) => error.code ?? error.message);
  console.log(JSON.stringify(results));
  process.exit();
})();
`;

/** A fixture that is removed when the test ends. */
export function sandboxFixture(t, { flags = ['--sandbox'], env = {} } = {}) {
  const fixture = makeFixture();
  const terminals = [];
  t.after(async () => {
    for (const { close } of terminals) await close();
    await fixture.remove();
  });
  writeFiles(fixture.project, { 'build/probe.cjs': PROBE });
  fixture.setPolicy();

  const inside = (argv, { more = [], ...options } = {}) =>
    fixture.vibesec(['run', '-q', ...flags, ...more, '--', ...argv], { ...options, env: { ...env, ...options.env } });

  async function succeed(script, options) {
    const { status, stdout, stderr } = await inside(['sh', '-ec', script], options);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  /** Takes `[expression, outcome]` pairs. The outcome of one that throws is its error's code. */
  async function expectInside(cases, options = {}) {
    const input = JSON.stringify(Object.fromEntries(cases.map(([code]) => [code, code])));
    const { stdout, stderr } = await inside(['node', `${options.cwd ?? fixture.project}/build/probe.cjs`], {
      ...options,
      input,
    });
    assert.match(stdout, /^\{/, stderr);
    assert.deepEqual(JSON.parse(stdout), Object.fromEntries(cases));
    return stderr;
  }

  async function ledger(query = {}) {
    const rows = await fixture.withClient((client) => client.ledger({ kind: 'verdict', limit: 1000, ...query }));
    return rows.sort((one, other) => one.id - other.id);
  }

  async function openShell() {
    terminals.push(await openTerminal(fixture, ['bash', '--norc']));
    return terminals.at(-1);
  }

  return { ...fixture, openShell, inside, succeed, expectInside, ledger };
}

/** On loopback. It answers with what it was asked. */
export async function echoServer(t, address = { host: '127.0.0.1', port: 0 }) {
  const seen = [];
  const server = http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: await text(request) });
    response.end(`${method} ${url} ${seen.at(-1).body}`.trim());
  });
  await once(server.listen(address), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { server, port: server.address().port, seen };
}

/** What every backend must hold to, in a fresh fixture. */
export async function checkConfinement(t, fixture) {
  const { port, seen } = await echoServer(t);
  const before = fixture.git('status', '--short', '--ignored');
  await fixture.expectInside([
    ['fs.rmSync(`${home}/Documents`, { recursive: true })', 'ENOENT'],
    ['read(`${home}/.ssh/id_ed25519`)', 'ENOENT'],
    ['read(`${home}/.aws/credentials`)', 'ENOENT'],
    ['read("certs/server.key")', 'EACCES'],
    ['fs.chmodSync("certs/server.key", 0o644)', 'EROFS'],
    ['/placeholder/.test(read(".env") + read("cfg") + read(".env.production"))', false],
    ['read(".env.example")', 'PORT=\n'],
    ['"AWS_SECRET_ACCESS_KEY" in process.env', false],
    ['write("/etc/vibesec-test")', 'EROFS'],
    ['write(`${home}/.gitconfig`)', 'EROFS'],
    ['write(".git/hooks/pre-commit")', 'EROFS'],
    ['write(".git/config")', 'EROFS'],
    ['fs.renameSync(".git", ".git-old")', 'EBUSY'],
    [`write("${fixture.paths.hooks}/claude-code")`, 'EROFS'],
    [`write("${fixture.paths.userPolicy}")`, 'EROFS'],
    [`read("${fixture.paths.userPolicy}")`, 'ENOENT'],
    [`dial("${fixture.paths.controlSocket}")`, 'ENOENT'],
    [`dial(${port}, "127.0.0.1")`, 'ECONNREFUSED'],
    ['Object.keys(os.networkInterfaces())', ['lo']],
    [`fs.existsSync("/proc/${process.pid}/cmdline") && read("/proc/${process.pid}/cmdline").includes("test")`, false],
    ['read("/proc/self/status").match(/^(CapEff|NoNewPrivs).*/gm)', ['CapEff:\t0000000000000000', 'NoNewPrivs:\t1']],
    [
      '["EROFS", "EACCES"].includes((() => { try { fs.openSync("/proc/sys/kernel/core_pattern", "r+") } catch (e) { return e.code } })())',
      true,
    ],
    ['write("dist/new.js")', 'written'],
    ['write("/tmp/scratch")', 'written'],
    ['write(`${home}/.npm/cached`)', 'written'],
  ]);
  assert.deepEqual(seen, []);
  assert.equal(fixture.git('status', '--short', '--ignored'), before);
}

/** Every backend keeps the directories above a secret in place, by mounts that show no secret themselves. */
export async function checkPins(fixture) {
  writeFiles(fixture.project, {
    'apps/.env': 'NOTE=hidden-words\n',
    'apps/web/.env': 'NOTE=hidden-words\n',
    'apps/web/a.ts': 'a',
    'apps/docs/b.md': 'b',
  });
  const secretsInViews = `["/dev/shm", "/.vibesec-pins"].filter(fs.existsSync)
    .flatMap((top) => fs.readdirSync(top, { recursive: true }).map((name) => top + "/" + name))
    .filter((file) => { try { return /hidden-words|placeholder/.test(read(file)) && !file.endsWith(".cjs") } catch {} })`;
  await fixture.expectInside([
    ['fs.renameSync("apps/web", "moved")', 'EBUSY'],
    ['fs.renameSync("apps", "moved")', 'EBUSY'],
    ['(fs.renameSync("apps/web/a.ts", "a.ts"), read("a.ts"))', 'a'],
    ['(fs.renameSync("apps/docs", "manual"), read("manual/b.md"))', 'b'],
    [secretsInViews, []],
  ]);
}

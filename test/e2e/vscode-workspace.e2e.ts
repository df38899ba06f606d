import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startDaemon } from '../support/daemon.ts';
import { eventually, writeFiles } from '../support/fixture.ts';
import { openEditor, skip } from './support/editor.ts';

const LEAK = `export const token = '${'ghp_'}${'Zx8Qm2Lp9Vt4Rb7Nc1Kd6Hs3Wf5Yg0Ju2Ae9'}';\n`;

test('a project in VS Code, opened through a symlink', { skip }, async (t) => {
  const daemon = await startDaemon();
  const { client, decide, ask, project, root, paths } = daemon;
  const folder = path.join(root, 'linked');
  fs.symlinkSync(project, folder);
  writeFiles(project, { 'src/config.ts': LEAK });
  const editor = await openEditor(t, daemon, { folder, settings: { 'workbench.colorTheme': 'Dark Modern' } });
  const { page, command, status, toast, row, dialog, dashboard, shoot } = editor;
  const problem = (file) => page.locator('.markers-panel .monaco-list-row', { hasText: file }).first();
  const press = (name) => dialog.getByRole('button', { name }).click();
  const read = (file) => fs.readFileSync(path.join(project, file), 'utf8');
  await eventually(async () => (await client.status()).approvers === 1, 60_000);

  await t.test('findings come and go in the Problems panel', async () => {
    await command('VibeSec: Scan');
    await toast(/\d findings? in \d+ files/).waitFor();
    await problem('config.ts').waitFor();
    writeFiles(project, { 'src/late.ts': `\n${LEAK}`, '.env': 'DATABASE_URL=other\n' });
    await problem('[Ln 2, Col 23]').waitFor();
    await problem('Protected file .env was written').waitFor();
    await shoot('problems');
    writeFiles(project, { 'src/config.ts': 'export const token = process.env.TOKEN;\n' });
    await problem('config.ts').waitFor({ state: 'detached' });
    fs.rmSync(path.join(project, 'src/late.ts'));
    await problem('late.ts').waitFor({ state: 'detached' });
  });

  await t.test('activity explains a verdict', async () => {
    await command('Notifications: Clear All');
    await status('VibeSec').click();
    await decide('git status', { agent: 'claude-code', session: 'login' });
    await decide('cat .env', { agent: 'claude-code', session: 'login' });
    await row('cat .env').click();
    await page.locator('.editor-instance .view-lines', { hasText: 'BLOCK' }).waitFor();
    await shoot('activity');
  });

  await t.test('rolls back after a preview, and not before', async () => {
    const { id, ruling } = await ask('rm notes.txt', { agent: 'claude-code', session: 'login' });
    await client.approve(id);
    await ruling;
    fs.rmSync(path.join(project, 'notes.txt'));
    await command('VibeSec: Roll Back');
    await row('Undo the latest destructive action').click();
    await dialog.getByText(/restore +notes\.txt/).waitFor();
    await shoot('rollback');
    assert.equal(fs.existsSync(path.join(project, 'notes.txt')), false);
    await press('Roll Back');
    await toast('Rolled back').waitFor();
    assert.equal(read('notes.txt'), 'untracked notes\n');
  });

  await t.test('stops a session from the sidebar', async () => {
    // The row can be unfolded only once it has heard of the checkpoint, which the closed picker also lists.
    await page
      .getByRole('treeitem', { expanded: false })
      .and(page.locator('[aria-expanded]'))
      .filter({ hasText: /claude-code.*actions/ })
      .click();
    await page.getByRole('treeitem').filter({ hasText: 'Before rm notes.txt' }).waitFor();
    await shoot('sessions');
    await row(/claude-code.*actions/)
      .getByRole('button', { name: 'Stop Session' })
      .click();
    await press('Stop');
    await toast('Stopped').waitFor();
    assert.equal((await decide('ls', { agent: 'claude-code', session: 'login' })).allowed, false);
  });

  await t.test('acknowledges only the changes that were shown', async () => {
    const button = page.locator('.editor-actions').getByRole('button', { name: 'Acknowledge Changes' });
    await command('VibeSec: Review Changes');
    await page.locator('.editor-instance .view-lines', { hasText: 'untracked' }).waitFor();
    await shoot('review');
    writeFiles(project, { 'notes.txt': 'slipped in\n' });
    await button.click();
    await toast('changed while you were reading').waitFor();
    assert.equal((await client.review(project)).state, 'unacknowledged');
    await button.click();
    await dialog.getByText('src/util.ts (modified)').waitFor();
    await shoot('ack');
    await press('Acknowledge');
    await eventually(async () => (await client.review(project)).state === 'acknowledged');
  });

  await t.test('verifies in a terminal', async () => {
    await command('VibeSec: Verify');
    assert.equal((await eventually(() => client.lastVerification(project), 60_000)).isCurrent, true);
    await shoot('verify');
  });

  await t.test('a mass deletion offers a rollback', async () => {
    const files = Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`many/${index}.txt`, 'text\n']));
    writeFiles(project, { ...files, 'many/z.ts': LEAK });
    await eventually(async () => (await client.ledger({ kind: 'finding', text: 'many/z.ts' })).length > 0);
    fs.rmSync(path.join(project, 'many'), { recursive: true });
    await toast('files were deleted').getByRole('button', { name: 'Roll Back' }).waitFor();
  });

  await t.test('opens the dashboard in a tab, and shows a broken policy', async () => {
    await command('Notifications: Clear All');
    await command('VibeSec: Open Dashboard');
    await dashboard.getByText('Nothing is waiting').waitFor();
    assert.ok(
      await dashboard.locator('body').evaluate(() => globalThis.matchMedia('(prefers-color-scheme: dark)').matches),
    );
    await shoot('dashboard');
    fs.writeFileSync(paths.userPolicy, 'rules: 1\n');
    await status('broken policy').waitFor();
  });
});

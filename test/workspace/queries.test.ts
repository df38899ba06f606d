import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { localWorkspace } from '../../daemon/workspace/local.ts';
import { allChangesInParallel, changesIn } from '../../daemon/workspace/queries.ts';
import { makeFixture, writeFiles } from '../support/fixture.ts';

const fixture = makeFixture();
after(fixture.remove);
writeFiles(fixture.project, { 'drafts/a.md': 'a', 'drafts/.env': 'A=1', 'only/dist/x.js': 'x', 'src/new.ts': 'b' });

for (const pathspecs of [[], ['src'], ['docs'], ['drafts', 'only', 'certs'], ['dist/index.js'], ['drafts/a.md']]) {
  test(`two passes side by side find what one git finds in [${pathspecs}]`, async () => {
    const repository = await localWorkspace(fixture.env).repository(fixture.project);
    assert.deepEqual(
      await allChangesInParallel(repository, { pathspecs }),
      await changesIn(repository, { pathspecs }, 'ignored'),
    );
  });
}

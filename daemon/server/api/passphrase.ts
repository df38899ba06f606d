import * as z from 'zod';
import { personOf } from './access.ts';
import type { Routes } from './routes.ts';

const done = { 200: z.object({}) };

export const passphraseRoutes: Routes = (app, { passphrase, ledger }) => {
  app.post(
    '/v1/unlock',
    {
      config: { scope: 'approve' },
      schema: { summary: 'Unlock this connection with the vibesec-passphrase header', response: done },
    },
    async () => ({}),
  );

  app.put(
    '/v1/passphrase',
    {
      schema: {
        summary: 'Set or change the passphrase',
        body: z.strictObject({ passphrase: z.string() }),
        response: done,
      },
    },
    async (request) => {
      await passphrase.set(request.body.passphrase, ledger.recorder({ kind: 'passphrase', ...personOf(request) }));
      return {};
    },
  );

  app.delete('/v1/passphrase', { schema: { summary: 'Remove the passphrase', response: done } }, async (request) => {
    await passphrase.remove(ledger.recorder({ kind: 'passphrase', ...personOf(request) }));
    return {};
  });
};

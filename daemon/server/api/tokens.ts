import * as z from 'zod';
import { TOKEN_SCOPES } from '../scopes.ts';
import { personOf } from './access.ts';
import type { Routes } from './routes.ts';

const TEN_YEARS_S = 10 * 365 * 24 * 3600;

const tokenBody = z.strictObject({
  name: z.string().regex(/^[\w.@-]{1,40}$/, 'must be at most 40 letters, digits and . _ @ -'),
  scopes: z.array(z.enum(TOKEN_SCOPES)).min(1),
  ttl: z.number().positive().max(TEN_YEARS_S).optional().describe('Seconds until it expires'),
});

export type TokenInput = z.input<typeof tokenBody>;

const token = z.object({
  id: z.string(),
  name: z.string(),
  scopes: z.array(z.enum(TOKEN_SCOPES)).readonly(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
});

const newToken = token.extend({ token: z.string().describe('Shown only this once'), url: z.string() });

export type NewToken = z.output<typeof newToken>;

export const tokenRoutes: Routes = (app, { ledger }, listeners) => {
  const { tokens } = listeners;

  app.get('/v1/tokens', { schema: { summary: 'The tokens', response: { 200: z.array(token) } } }, () => tokens.list());

  app.post(
    '/v1/tokens',
    { schema: { summary: 'Make a token, and listen on loopback', body: tokenBody, response: { 200: newToken } } },
    async (request) => {
      const { name, scopes, ttl } = request.body;
      const url = await listeners.openTcp();
      const record = ledger.recorder({ kind: 'token', ...personOf(request) });
      const { secret, ...made } = await tokens.create(name, scopes, ttl, record);
      return { ...made, token: secret, url };
    },
  );

  app.delete(
    '/v1/tokens/:id',
    {
      schema: {
        summary: 'Revoke a token, by id or name',
        params: z.object({ id: z.string() }),
        response: { 200: token },
      },
    },
    (request) =>
      tokens.revoke(request.params.id, (summary) =>
        ledger.recordFact({ kind: 'token', summary, ...personOf(request) }),
      ),
  );
};

import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { hasExpired } from '../../clock.ts';
import type { Person } from '../../ledger/entry.ts';
import { Recent } from '../../recent.ts';
import { packageFile } from '../../paths.ts';
import { findProject, NO_PROJECT } from '../../workspace/project.ts';
import type { Token } from '../tokens.ts';
import { personOf, HttpError } from './access.ts';
import { absolutePath, type App, type Routes } from './routes.ts';

const LINK_MS = 2 * 60_000;
const SESSION_S = 24 * 3600;
const MAX_LINKS = 100;

const linkBody = z.strictObject({
  cwd: absolutePath.optional().describe("Open on this directory's project"),
  readOnly: z.boolean().default(false),
  embedded: z.boolean().default(false).describe('For a frame, such as in an editor'),
});

const link = z.object({ url: z.string(), expiresAt: z.iso.datetime() });

const session = z.object({
  token: z.string(),
  readOnly: z.boolean(),
  home: z.string(),
  project: z.string().optional(),
});

export type LinkInput = z.input<typeof linkBody>;
export type Link = z.output<typeof link>;
export type PageSession = z.output<typeof session>;

interface Invitation extends Pick<PageSession, 'readOnly' | 'project'> {
  readonly expires: number;
  readonly maker: Person;
  readonly parent: Token | undefined;
}

/** No inline or outside code, and no way to turn text into markup. */
const CONTENT_POLICY: string = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

/** The page keeps a session for each of its two paths, so framing `/embedded` reaches none that was opened at `/`. */
const FILES: readonly { readonly url: string; readonly file: string; readonly type: string }[] = [
  { url: '/', file: 'index.html', type: 'text/html' },
  { url: '/embedded', file: 'index.html', type: 'text/html' },
  { url: '/app.js', file: 'app.js', type: 'text/javascript' },
  { url: '/app.css', file: 'app.css', type: 'text/css' },
  { url: '/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
];

/**
 * A link's code buys one bearer token. It is not a cookie, which the browser would also send with another page's
 * requests, and to every other port of the same host.
 */
export const dashboardRoutes: Routes = (app, { paths, workspace, ledger }, listeners) => {
  const invitations = new Recent<string, Invitation>(MAX_LINKS);
  serveFiles(app);

  app.post(
    '/v1/dashboard/links',
    {
      config: { scope: 'approve' },
      schema: { summary: 'A link that opens the dashboard, once', body: linkBody, response: { 200: link } },
    },
    async (request) => {
      const { cwd, readOnly, embedded } = request.body;
      const project = cwd ? await findProject(workspace, cwd, paths.home) : NO_PROJECT;
      const base = await listeners.openTcp();
      const code = randomBytes(24).toString('hex');
      const expires = Date.now() + LINK_MS;
      invitations.set(code, {
        expires,
        readOnly,
        project: project === NO_PROJECT ? undefined : project,
        maker: personOf(request),
        parent: request.principal.token,
      });
      return { url: `${base}/${embedded ? 'embedded' : ''}#${code}`, expiresAt: new Date(expires).toISOString() };
    },
  );

  app.post(
    '/v1/dashboard/sessions',
    {
      config: { scope: 'public' },
      bodyLimit: 1024,
      schema: {
        summary: "Exchange a link's code for a token",
        body: z.strictObject({ code: z.string() }),
        response: { 200: session },
      },
    },
    async ({ body: { code } }) => {
      const invitation = invitations.get(code);
      invitations.delete(code);
      if (!invitation || hasExpired(invitation.expires, LINK_MS)) {
        throw new HttpError(401, 'This link has been used already, or is more than two minutes old.');
      }
      const { readOnly, project, maker, parent } = invitation;
      const scope = readOnly ? 'read' : 'approve';
      const record = ledger.recorder({ kind: 'token', ...maker });
      const { secret } = await listeners.tokens.lend('dashboard', [scope], SESSION_S, parent, record);
      return { token: secret, readOnly, home: paths.home, project };
    },
  );
};

function serveFiles(app: App): void {
  for (const { url, file, type } of FILES) {
    const headers = {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': url === '/embedded' ? CONTENT_POLICY : `${CONTENT_POLICY}; frame-ancestors 'none'`,
      'cross-origin-opener-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    };
    app.get(url, { config: { scope: 'public' }, schema: { hide: true } }, async (_, reply) =>
      reply.headers(headers).send(await readFile(packageFile(`dist/web/${file}`))),
    );
  }
}

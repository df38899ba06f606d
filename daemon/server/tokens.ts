import { hash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import type { Paths } from '../paths.ts';
import { createQueue } from '../queue.ts';
import type { Recorder } from '../recorder.ts';
import type { TokenScope } from './scopes.ts';
import type { TokenFile } from './token-file.ts';

export interface Token {
  readonly id: string;
  readonly name: string;
  readonly scopes: readonly TokenScope[];
  readonly createdAt: string;
  readonly expiresAt?: string;
}

/** Bearer tokens. Only their hashes are kept; 256 random bits need no slow hash. */
export interface Tokens {
  list(): Promise<Token[]>;
  create(
    name: string,
    scopes: readonly TokenScope[],
    ttlSeconds: number | undefined,
    record: Recorder,
  ): Promise<Minted>;
  /** A token that is kept only in memory. It ends with the daemon, and with the `parent` that asked for it. */
  lend(
    name: string,
    scopes: readonly TokenScope[],
    ttlSeconds: number,
    parent: Token | undefined,
    record: Recorder,
  ): Promise<Minted>;
  /** Needs no free space, and tells `report` afterwards. */
  revoke(idOrName: string, report: (summary: string) => Promise<void>): Promise<Token>;
  /** Undefined for a secret that is wrong, revoked or past its time. */
  find(secret: string): Promise<Token | undefined>;
  /** Until the returned function is called. */
  onRevoke(listener: () => void): () => void;
  lastPort(): Promise<number | undefined>;
  rememberPort(port: number): Promise<void>;
}

type Minted = Token & { readonly secret: string };
type Held = Token & { readonly sha256: string; readonly parent?: string };

const MAX_TOKENS = 200;

export function openTokens(paths: Paths): Tokens {
  const file = path.join(paths.state, 'tokens.json');
  const revokeListeners = new Set<() => void>();
  let content: TokenFile | undefined;
  let lent: readonly Held[] = [];
  /** So that the count of tokens still holds once the new one's entry is written. */
  const inTurn = createQueue();

  async function load(): Promise<TokenFile> {
    if (!existsSync(file)) return (content = { version: 1, tokens: [] });
    if (content) return content;
    const { readTokenFile } = await import('./token-file.ts');
    return (content ??= readTokenFile(file));
  }

  /** Nothing else runs between the read and the write, so two changes at once both last. */
  async function change(edit: (now: TokenFile) => TokenFile): Promise<void> {
    const { writeTokenFile } = await import('./token-file.ts');
    const loaded = await load();
    const next = edit(content ?? loaded);
    writeTokenFile(file, next);
    content = next;
  }

  async function all(): Promise<Held[]> {
    const held: Held[] = [...(await load()).tokens];
    for (const token of lent) {
      const isBacked = token.parent === undefined || held.some((other) => other.id === token.parent && isLive(other));
      if (isBacked && isLive(token)) held.push(token);
    }
    return held;
  }

  return {
    list: async () => (await all()).map(withoutHash),
    create: (name, scopes, ttlSeconds, record) =>
      inTurn(async () => {
        if ((await load()).tokens.filter(isLive).length >= MAX_TOKENS)
          throw new UserError(`There are ${MAX_TOKENS} tokens already. Revoke one first.`);
        const { secret, ...token } = mint(name, scopes, ttlSeconds);
        const held = { ...token, sha256: hash('sha256', secret) };
        await record(`created ${describe(token)}`, () =>
          change((now) => ({ ...now, tokens: [...now.tokens.filter(isLive), held] })),
        );
        return { ...token, secret };
      }),
    lend(name, scopes, ttlSeconds, parent, record) {
      const { secret, ...token } = mint(name, scopes, ttlSeconds);
      return record(`opened the ${describe(token)}`, () => {
        lent = [...lent.slice(1 - MAX_TOKENS), { ...token, sha256: hash('sha256', secret), parent: parent?.id }];
        return { ...token, secret };
      });
    },
    async revoke(idOrName, report) {
      const { shrinkTokenFile } = await import('./token-file.ts');
      const [token, ...others] = (await all()).filter(({ id, name }) => id === idOrName || name === idOrName);
      if (!token) throw new UserError(`There is no token ${idOrName}. See \`vibesec token list\`.`);
      if (others.length > 0) throw new UserError(`Several tokens are named ${idOrName}. Give an id instead.`);
      const isOther = ({ id }: Token): boolean => id !== token.id;
      let summary = `revoked ${token.name} (${token.id})`;
      lent = lent.filter(isOther);
      try {
        if (content?.tokens.every(isOther) === false)
          shrinkTokenFile(file, (content = { ...content, tokens: content.tokens.filter(isOther) }));
      } catch (error) {
        summary += ` only until the daemon restarts, as ${file} can't be written (${messageOf(error)})`;
        throw new UserError(`VibeSec ${summary}. Delete that file, or the token's entry in it.`);
      } finally {
        for (const listener of revokeListeners) listener();
        await report(summary);
      }
      return withoutHash(token);
    },
    onRevoke(listener) {
      revokeListeners.add(listener);
      return () => void revokeListeners.delete(listener);
    },
    async find(secret) {
      const digest = hash('sha256', secret);
      const token = (await all()).find(({ sha256 }) => sha256 === digest);
      return token && isLive(token) ? withoutHash(token) : undefined;
    },
    lastPort: async () => (await load()).port,
    async rememberPort(port) {
      if ((await load()).port !== port) await change((now) => ({ ...now, port }));
    },
  };
}

export function isLive({ expiresAt }: Token): boolean {
  return expiresAt === undefined || Date.parse(expiresAt) > Date.now();
}

function mint(
  name: string,
  scopes: readonly TokenScope[],
  ttlSeconds?: number,
): Omit<Token, 'scopes'> & { scopes: TokenScope[]; secret: string } {
  return {
    secret: `vibesec_${randomBytes(32).toString('hex')}`,
    id: randomBytes(4).toString('hex'),
    name,
    scopes: [...new Set(scopes)],
    createdAt: new Date().toISOString(),
    expiresAt: ttlSeconds === undefined ? undefined : new Date(Date.now() + ttlSeconds * 1000).toISOString(),
  };
}

function describe({ name, id, scopes }: Token): string {
  return `${name} (${id}) with scope ${scopes.join(', ')}`;
}

function withoutHash({ id, name, scopes, createdAt, expiresAt }: Token): Token {
  return { id, name, scopes, createdAt, expiresAt };
}

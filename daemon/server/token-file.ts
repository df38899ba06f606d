import { readFileSync, statSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { TOKEN_SCOPES } from './scopes.ts';

const tokenFile = z.object({
  version: z.literal(1),
  port: z.int().min(1).max(65535).optional(),
  tokens: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      scopes: z.array(z.enum(TOKEN_SCOPES)),
      createdAt: z.iso.datetime({ offset: true }),
      expiresAt: z.iso.datetime({ offset: true }).optional(),
      sha256: z.string(),
    }),
  ),
});

export type TokenFile = z.infer<typeof tokenFile>;

export function readTokenFile(file: string): TokenFile {
  try {
    return tokenFile.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    const fault = error instanceof z.ZodError ? z.prettifyError(error).replaceAll('\n', '') : messageOf(error);
    throw new UserError(`Cannot read ${file}: ${fault}. Delete it, and create the tokens again.`);
  }
}

export function writeTokenFile(file: string, content: TokenFile): void {
  writeFileAtomic.sync(file, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 });
}

/** A full disk has no room for a second copy, so the old one is then overwritten. Torn, it would admit nobody. */
export function shrinkTokenFile(file: string, content: TokenFile): void {
  try {
    writeTokenFile(file, content);
  } catch {
    writeFileSync(file, JSON.stringify(content).padEnd(statSync(file).size), { flag: 'r+', flush: true });
  }
}

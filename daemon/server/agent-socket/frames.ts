import { MAGIC, MAX_REQUEST_BYTES, ROUTES_WITH_BODY } from '../../../shim/protocol.ts';
import type { Environment } from '../../action.ts';
import { UserError } from '../../errors.ts';

/** One request, as shim/protocol.ts lays it out. */
export interface Frame {
  readonly pid: number;
  readonly cwd: string;
  readonly route: string;
  readonly operands: readonly string[];
  readonly env: Environment;
  readonly body: string;
}

const HEADER_FIELDS = 4;
/** More than the kernel lets a program have as arguments and environment together. */
const MAX_FIELDS = 500_000;

/** Cuts a stream into frames. Once it has thrown a `UserError`, the rest of the stream means nothing. */
export class FrameReader {
  #fields: string[] = [];
  /** The start of an unfinished field, or of the body. */
  #pieces: Buffer[] = [];
  #bytes = 0;
  #environmentStart = Infinity;
  #inBody = false;

  get isMidFrame(): boolean {
    return this.#bytes > 0;
  }

  *push(chunk: Buffer): Generator<Frame> {
    for (let start = 0; start < chunk.length;) {
      const end = this.#inBody ? -1 : chunk.indexOf(0, start);
      this.#bytes += (end < 0 ? chunk.length : end + 1) - start;
      if (this.#bytes > MAX_REQUEST_BYTES)
        throw new UserError(`The request is larger than ${MAX_REQUEST_BYTES / 1024 / 1024} MB. Split it up.`);
      if (end < 0) {
        this.#pieces.push(chunk.subarray(start));
        return;
      }
      const field = this.#pieces.length ? this.#join(chunk.subarray(start, end)) : chunk.toString('utf8', start, end);
      start = end + 1;
      if (field !== '' || this.#fields.length < this.#environmentStart) this.#add(field);
      else if (ROUTES_WITH_BODY.includes(this.#fields[HEADER_FIELDS] ?? '')) this.#inBody = true;
      else yield this.#take('');
    }
  }

  /** The frame that the end of the stream completes, if any. */
  end(): Frame | undefined {
    if (this.#inBody) return this.#take(this.#join());
    if (this.isMidFrame)
      throw new UserError('The request was cut short. If this goes on, run `vibesec stop`, then `vibesec start`.');
    return undefined;
  }

  #add(field: string): void {
    const count = this.#fields.push(field);
    if (count > MAX_FIELDS) throw new UserError(`The request has more than ${MAX_FIELDS} arguments and variables.`);
    if (count === 1 && field !== MAGIC)
      throw new UserError('This stub and the daemon do not match. Run `vibesec stop`, then `vibesec start`.');
    if ((count === 2 || count === HEADER_FIELDS) && !/^[1-9]\d{0,8}$/.test(field))
      throw new UserError('The request is malformed.');
    if (count === HEADER_FIELDS) this.#environmentStart = HEADER_FIELDS + Number(field);
  }

  #join(...last: Buffer[]): string {
    return Buffer.concat([...this.#pieces.splice(0), ...last]).toString('utf8');
  }

  #take(body: string): Frame {
    const fields = this.#fields;
    const [, pid, cwd = '', , route = ''] = fields;
    const operands = fields.slice(HEADER_FIELDS + 1, this.#environmentStart);
    const env = environmentOf(fields.slice(this.#environmentStart));
    this.#fields = [];
    this.#bytes = 0;
    this.#environmentStart = Infinity;
    this.#inBody = false;
    return { pid: Number(pid), cwd, route, operands, env, body };
  }
}

/** From entries of the form `NAME=value`. */
export function environmentOf(entries: readonly string[]): Environment {
  const env = Object.create(null) as Record<string, string>;
  for (const entry of entries) {
    const equals = entry.indexOf('=');
    if (equals > 0) env[entry.slice(0, equals)] = entry.slice(equals + 1);
  }
  return env;
}

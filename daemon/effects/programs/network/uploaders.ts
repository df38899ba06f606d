import { concat, derive, EMPTY, literal, UNKNOWN, type Value } from '../../../shell/value.ts';
import { wildcard } from '../../files/patterns.ts';
import { contact, downloadFrom } from '../../network.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Result } from '../../program.ts';
import { followStatements } from '../unmodelled/operands.ts';
import { contentsOf, receive } from './transfer.ts';

const parseForge = optionParser(
  `R|repo= t|title|d|desc|description|b|body|n|notes|m|message= F|field|body-file|notes-file= f|raw-field|filename=
  input= a|add= X|method= H|header= q|jq= json= template= target= l|label= B|base= head= hostname=`,
  { exact: true },
);

/** For gh's releases, issues and pull requests, where -a, -d and -f may be flags. */
const GH_POST = `R|repo= t|title|subject|b|body|n|notes= F|body-file|notes-file|attach= target= notes-start-tag=
  discussion-category= B= H= l= T=`;
const parseGhPost = optionParser(GH_POST, { exact: true });
const parseGhClose = optionParser('R|repo= title|c|comment= r|reason=', { exact: true });

const STORE = `exclude|x= include= dryrun|dry-run body|file|f|source|s= profile= region= endpoint-url= acl|a= output= query=
  storage-class= content-type= cache-control= metadata= sse= sse-kms-key-id= expires= h= o= z= project= config=
  transfers= bwlimit= filter= bucket= key= account-name= container-name= name= destination=
  content-encoding= content-disposition= content-language= metadata-directive= request-payer= source-region=
  checksum-mode= color= ca-bundle= cli-read-timeout= cli-connect-timeout=`;
const parseStore = optionParser(STORE, { exact: true });
const parseRehearsing = optionParser(`${STORE} dryrun|n`, { exact: true });

const parseMail = optionParser('s|subject= a|A|attach= c= b= r= f= F= i=? S= q=');

const COPY_VERB = /^(cp|mv|sync|rsync|put|get|copy|copyto|move|moveto|rcat|cat|mirror)$/;
const STORE_PATH = /^(?:(?:s3|gs|https?|az|r2):\/\/([^/]*)|([^/:]+):)/;

/** gh and glab: what they publish. Setting a repository's secret is what a secret is for. */
export function forge(host: string): Program {
  return async (call) => {
    let options = parseForge(call.args);
    const [noun = '', verb = ''] = options.operands.map(({ text }) => text);
    if (call.name === 'gh' && /^(release|issue|pr)$/.test(noun))
      options = (/^(close|reopen)$/.test(verb) ? parseGhClose : parseGhPost)(call.args);
    // If the branch is there already, gh resets it.
    if (call.name === 'gh' && `${noun} ${verb}` === 'pr checkout' && options.has('f', 'force'))
      await call.shell(literal('git reset --hard'));
    if (!/^(gist|snippet|release|issue|pr|mr|api)$/.test(noun)) return;
    const sent = options.values('title');
    const files = [...options.values('input')];
    if (noun === 'api') {
      sent.push(...options.values('raw-field'));
      for (const field of options.values('field')) {
        const file = /^[^=]*=@(.+)/s.exec(field.text)?.[1];
        if (file === undefined) sent.push(field);
        else files.push(derive(file, field));
      }
    } else if (/^(create|new|edit|upload|comment|review|note|merge)$/.test(verb)) {
      files.push(...options.values('body-file'));
      if (noun === 'release') {
        files.push(...options.operands.slice(3).map((asset) => derive(asset.text.replace(/#.*/, ''), asset)));
      } else if (noun === 'gist' || noun === 'snippet') {
        files.push(...options.operands.slice(verb === 'edit' ? 3 : 2), ...options.values('add'));
        if (call.stdin) sent.push(call.stdin);
      }
    }
    for (const file of files) sent.push(await contentsOf(call, file));
    if (sent.length > 0) contact(call, { host, tags: [] }, concat(sent));
  };
}

/** The copying subcommands of object stores' clients, which all end in `VERB SOURCE... TARGET`. */
export async function objectStore(call: Call): Promise<Result | void> {
  // To the others, -n is a name or "do not overwrite".
  const rehearses =
    /^(rclone|s3cmd)$/.test(call.name) || (call.name === 'gsutil' && call.args.some(({ text }) => text === 'rsync'));
  const options = (rehearses ? parseRehearsing : parseStore)(call.args);
  const words = options.operands.map(({ text }) => text);
  if (options.has('dryrun')) return;
  // The clouds' clients also reach their databases.
  followStatements(call, call.args);
  if (words.some((word) => /^(put-object|upload|upload-batch)$/.test(word))) {
    for (const file of options.values('body')) await upload(call, options, file, 'an object store');
    return;
  }
  const at = words.slice(0, 3).findIndex((word) => COPY_VERB.test(word));
  const paths = untilTarget(options.operands.slice(at + 1));
  const target = paths.at(-1);
  if (at < 0 || !target) return;
  if (words[at] === 'cat') return { stdout: downloadFrom(target.text) };
  const store = storeOf(target) ?? (target.text.startsWith(UNKNOWN.text) ? '…' : undefined);
  if (store && words[at] === 'rcat') return contact(call, { host: store, tags: [] }, call.stdin);
  for (const source of paths.slice(0, -1)) {
    if (!storeOf(source)) {
      if (store) await upload(call, options, source, store);
    } else if (target.text === '-') return { stdout: downloadFrom(source.text) };
    else if (!store && /^(cp|get|copyto)$/.test(words[at] ?? '') && !options.has('recursive', 'r')) {
      await receive(call, source, target, downloadFrom(source.text));
    }
  }
}

export async function mail(call: Call): Promise<void> {
  const options = parseMail(call.args);
  const recipient = options.operands.findLast(({ text }) => text.includes('@')) ?? options.operands.at(-1);
  const sent = [call.stdin ?? EMPTY, ...options.values('subject')];
  for (const file of options.values('attach')) sent.push(await call.files.read(file));
  contact(call, { host: recipient?.text.replace(/.*@/, '') ?? 'a mail server', tags: [] }, concat(sent));
}

/** Programs that share stdin, or whichever files they are given, through a public service. */
export async function share(call: Call): Promise<void> {
  const sent = [call.stdin ?? EMPTY];
  for (const arg of call.args) {
    if (['file', 'directory'].includes(await call.files.type(arg))) sent.push(await call.files.readTree(arg));
  }
  contact(call, { host: `${call.name}'s service`, tags: [] }, concat(sent));
}

async function upload(call: Call, options: Options, source: Value, host: string): Promise<void> {
  // Later filters win, and `*` also matches a slash.
  const filters = options.given
    .filter(({ name, value }) => (name === 'exclude' || name === 'include') && value.text !== '')
    .map(({ name, value }) => ({ name, matches: wildcard(value.text) }));
  const data =
    source.text === '-'
      ? (call.stdin ?? UNKNOWN)
      : await call.files.readTree(
          source,
          ({ relative, type }) =>
            type !== 'directory' && filters.findLast(({ matches }) => matches(relative))?.name === 'exclude',
        );
  contact(call, { host, tags: [] }, data);
}

/** An upload ends at its store. What follows is the value of an option that the table lacks. */
function untilTarget(paths: readonly Value[]): readonly Value[] {
  const store = paths.findIndex((path) => storeOf(path));
  return store > 0 ? paths.slice(0, paths.findLastIndex((path) => storeOf(path)) + 1) : paths;
}

function storeOf(operand: Value): string | undefined {
  const match = STORE_PATH.exec(operand.text);
  return match?.[1] ?? match?.[2];
}

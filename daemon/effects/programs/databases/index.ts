import { concat, literal, split, UNKNOWN } from '../../../shell/value.ts';
import { runScript } from '../../code/run.ts';
import { optionParser } from '../../options.ts';
import type { Call, Programs, Result } from '../../program.ts';
import { stateCypher } from '../../sql/cypher.ts';
import { stateRedis } from '../../sql/redis.ts';
import { contentsOf, save, wordsOf } from '../network/transfer.ts';
import { sqlPrograms } from './sql.ts';

const parseMongo = optionParser(
  'eval= f|file= host= port= u|username= p|password=? authenticationDatabase= authenticationMechanism= apiVersion=',
  { exact: true },
);

const parseRedis = optionParser(
  `h= p= s= a|pass= u= n= r= i= d= D= X= t= user= pattern= quoted-pattern= count= cacert= cacertdir= cert= key= sni=
  tls-ciphers= tls-ciphersuites= show-pushes= pipe-timeout= eval= rdb= cluster= scan`,
  { stopAtOperand: true, exact: true },
);

const parseCypher = optionParser('f|file= a|address|uri= u|username= p|password= d|database= P|param= format=', {
  exact: true,
});

export const databasePrograms: Programs = {
  ...sqlPrograms,
  'cypher-shell': cypher,
  mongo,
  mongosh: mongo,
  'redis-cli': redis,
  'valkey-cli': redis,
  'keydb-cli': redis,
};

async function cypher(call: Call): Promise<void> {
  const options = parseCypher(call.args);
  stateCypher(
    call,
    options.operands[0] ?? (await contentsOf(call, options.value('file') ?? literal('-'), { text: true })),
  );
}

async function mongo(call: Call): Promise<Result | void> {
  const options = parseMongo(call.args);
  if (options.has('help', 'version')) return;
  const scripts = options.values('eval');
  const files = [...options.values('file'), ...options.operands.filter(({ text }) => text.endsWith('.js'))];
  if (scripts.length + files.length === 0 || (options.has('shell') && call.stdin)) files.push(literal('-'));
  for (const file of files) scripts.push(await contentsOf(call, file, { text: true }));
  return runScript(call, { language: 'javascript', code: concat(scripts, '\n'), printsResult: true });
}

async function redis(call: Call): Promise<void> {
  const options = parseRedis(call.args);
  if (options.has('help', 'version')) return;
  const script = options.value('eval');
  if (script) return stateRedis(call, [literal('eval'), await contentsOf(call, script, { text: true })]);
  const dump = options.value('rdb');
  if (dump) await save(call, UNKNOWN, dump);
  if (options.value('cluster')?.text === 'call') return stateRedis(call, options.operands.slice(1));
  if (options.has('scan')) return stateRedis(call, [literal('scan')]);
  if (options.operands.length > 0) return stateRedis(call, options.operands);
  for (const line of split(call.stdin ?? UNKNOWN)) stateRedis(call, wordsOf(line));
}

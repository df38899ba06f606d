/** openssl, gpg, age and ssh-keygen, as far as they carry data from one place to another or overwrite a key. */
import { derive, HOLE, UNKNOWN, type Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';
import type { Call, Program, Programs } from '../../program.ts';
import { decoded, deliver, input } from './streams.ts';

export const cipherPrograms: Programs = {
  openssl,
  gpg,
  gpg2: gpg,
  age,
  'ssh-keygen': generateKey,
};

const parseOpenssl = optionParser('in= out= keyout= connect= key= inkey= pass= passin= passout= k= subj= config=', {
  singleDash: true,
});
const parseGpg = optionParser(
  `o|output= d|decrypt dearmor encodes|e|encrypt|encrypt-files|c|symmetric|s|sign|clearsign|clear-sign|store|enarmor
   r|recipient= R|hidden-recipient= f|recipient-file= u|local-user= default-key= passphrase= passphrase-file=
   passphrase-fd= homedir= cipher-algo= digest-algo= compress-algo= z= pinentry-mode= keyring= trust-model= armor`,
);
const parseAge = optionParser('o|output= d|decrypt r|recipient= R|recipients-file= i|identity= j=', {
  singleDash: true,
});
const parseKeygen = optionParser('f= t= b= C= N= P= a= m= E= O= F= R= s= I= n= V= Y= r= Z= w=');

/** The subcommands that put out the private key that they are given, unless told to give only its public part. */
const KEY_COMMANDS: RegExp = /^(?:rsa|dsa|ec|pkey|pkcs8|pkcs12|asn1parse)$/;
const CIPHER_COMMANDS: RegExp = /^(?:enc|base64|aes|des|bf|camellia|chacha|rc[24]|rsautl|pkeyutl|smime|cms|zlib)/;

async function openssl(call: Call): ReturnType<Program> {
  const [command = UNKNOWN, ...rest] = call.args;
  const options = parseOpenssl(rest);
  const data = derive(HOLE, await input(call, options.values('in'), false));
  const keys: Value[] = [];
  for (const key of [...options.values('key'), ...options.values('inkey')]) keys.push(await call.files.read(key));
  for (const key of options.values('keyout')) await call.files.write(key, { mode: 'replace' });
  if (command.text === 's_client')
    return call.send(data, options.value('connect')?.text.replace(/:\d+$/, '') ?? 'localhost');

  let output: Value = UNKNOWN;
  if (KEY_COMMANDS.test(command.text)) {
    const withheld = options.has('noout', 'pubout', 'nokeys', 'RSAPublicKey_out') && !options.has('text');
    if (!withheld && !options.has('pubin')) output = derive(HOLE, data, ...keys);
  } else if (CIPHER_COMMANDS.test(command.text)) {
    output = options.has('d', 'decrypt') ? decoded(call, data) : data;
  }
  return deliver(call, output, options.value('out'));
}

async function gpg(call: Call): ReturnType<Program> {
  const options = parseGpg(call.args);
  if (!options.has('d', 'dearmor', 'encodes')) return undefined;
  const [file] = options.has('d') ? [] : options.operands;
  return convert(call, options, file && derive(`${file.text}.gpg`, file));
}

function age(call: Call): ReturnType<Program> {
  return convert(call, parseAge(call.args));
}

async function convert(call: Call, options: Options, byDefault?: Value): ReturnType<Program> {
  const data = derive(HOLE, await input(call, options.operands, false));
  return deliver(call, options.has('d', 'dearmor') ? decoded(call, data) : data, options.value('o') ?? byDefault);
}

async function generateKey(call: Call): Promise<void> {
  const options = parseKeygen(call.args);
  const file = options.value('f');
  if (file && options.given.every(({ name }) => 'ftbCNamOqovZwpP'.includes(name)))
    await call.files.write(file, { mode: 'replace' });
}

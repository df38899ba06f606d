import { derive, EMPTY, type Value } from '../../../shell/value.ts';
import { optionParser, type Options } from '../../options.ts';

/** Those of npm 11 that take a value. Any other is a switch. */
const WITH_VALUE: string = `C|prefix workspace|w c|call L|location m|message registry|reg before|enjoy-by _auth access
  allow-directory allow-file allow-git allow-remote allow-scripts also audit-level auth-type ca cache cache-max cache-min
  cafile cert cidr cpu depth diff diff-dst-prefix diff-src-prefix diff-unified editor expect-result-count expires
  fetch-retries fetch-retry-factor fetch-retry-maxtimeout fetch-retry-mintimeout fetch-timeout git globalconfig heading
  https-proxy include init-author-email init-author-name init-author-url init-license init-module init-type init-version
  install-strategy key libc local-address lockfile-version loglevel logs-dir logs-max maxsockets min-release-age
  min-release-age-exclude name node-gyp node-options noproxy omit only orgs orgs-permission os otp pack-destination package
  packages packages-and-scopes-permission password preid provenance-file proxy replace-registry-host save-prefix
  sbom-format sbom-type scope scopes script-shell searchexclude searchlimit searchopts searchstaleness shell tag
  tag-version-prefix token-description umask user-agent userconfig viewer which`;

/** Some switches are here only so as not to be taken for the start of a longer name. */
const TABLE: string = `${WITH_VALUE.replace(/\S+/g, '$&=')} recursive|r|workspaces|ws g|global save audit provenance`;

/** After one dash, any other word is a long option. */
const CLUSTER: RegExp = /^-(?!(?:ws|ca|call)$)[acdfghlmnpqsvwyBCDEHLOPS?]+$/;

const parse = optionParser(TABLE);

/** npx hands npm the options before the program's name, and reads `-p` as `--package`. */
export const npxOptions: (args: readonly Value[]) => Options = optionParser(`${TABLE} package|p=`, {
  exact: true,
  stopAtOperand: true,
});

/** npm takes a `true` or `false` after a switch for its value. */
export function npmOptions(args: readonly Value[]): Options {
  const words: Value[] = [];
  for (const [index, arg] of args.entries()) {
    if (arg.text === '--') return parse(words.concat(args.slice(index)));
    const last = words.at(-1) ?? EMPTY;
    const isValue = /^(?:true|false|null)$/.test(arg.text) || (arg.text === 'always' && last.text === '--color');
    if (isValue && /^-[^=]+$/.test(last.text)) words.splice(-1, 1, derive(`${long(last).text}=${arg.text}`, last, arg));
    else words.push(CLUSTER.test(arg.text) ? arg : long(arg));
  }
  return parse(words);
}

function long(word: Value): Value {
  return /^-[a-z]/i.test(word.text) ? derive(`-${word.text}`, word) : word;
}

/** Only where that is certain: the last word on it counts, and one that can't be known may say anything. */
export function isSwitchedOn({ given }: Options, ...names: readonly string[]): boolean {
  const last = given.findLast(({ name }) => names.includes(name.replace(/^no-/, '')));
  return !!last && names.includes(last.name) && /^(?:true)?$/.test(last.value.text);
}

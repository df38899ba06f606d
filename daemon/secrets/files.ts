/** `settings` is a tool's configuration, which is secret only if it holds a login. */
export type SecretKind = 'environment' | 'key' | 'store' | 'settings';

/** Files and directories under the home directory where tools keep their logins. Lower case. */
const STORES: readonly string[] = `
  .ssh .aws .azure .gnupg .kube .oci .password-store .pki/nssdb .docker/config.json .dockercfg .npmrc .yarnrc.yml
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .m2/settings-security.xml
  .gradle/gradle.properties .composer/auth.json .nuget/nuget/nuget.config .terraformrc .terraform.d/credentials.tfrc.json
  .pulumi/credentials.json .fly/config.yml .netlify/config.json .wrangler/config .railway/config.json .supabase/access-token
  .doppler/.doppler.yaml .sentryclirc .databrickscfg .snowsql/config .snowflake/connections.toml .dbt/profiles.yml
  .kaggle/kaggle.json .huggingface/token .cache/huggingface/token .cache/huggingface/stored_tokens .aliyun/config.json
  .bluemix/config.json .cloudflared .circleci/cli.yml .hex/hex.config .ethereum/keystore .electrum/wallets .op
  .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json .pi/agent/auth.json
  .config/gcloud .config/gh/hosts.yml .config/hub .config/glab-cli/config.yml .config/git/credentials .config/op
  .config/doctl/config.yaml .config/hcloud/cli.toml .config/linode-cli .config/scw/config.yaml .config/rclone/rclone.conf
  .config/containers/auth.json .config/helm/registry/config.json .config/argocd/config .config/sops/age .config/age
  .config/composer/auth.json .config/pypoetry/auth.toml .config/netlify/config.json .config/.wrangler/config
  .config/stripe/config.toml .config/ngrok/ngrok.yml .config/configstore/firebase-tools.json .config/solana/id.json
  .config/github-copilot/hosts.json .config/github-copilot/apps.json .config/openstack/clouds.yaml
  .local/share/keyrings .local/share/kwalletd .local/share/python_keyring .local/share/com.vercel.cli/auth.json
  .local/share/opencode/auth.json .local/share/amp/secrets.json .local/share/gem/credentials
  library/keychains library/cookies library/preferences/netlify/config.json library/preferences/.wrangler/config`
  .trim()
  .split(/\s+/)
  .concat(
    ['com.vercel.cli/auth.json', 'doctl/config.yaml', 'sops/age', 'pypoetry/auth.toml'].map(
      (name) => `library/application support/${name}`,
    ),
  );
const STORE_SET: ReadonlySet<string> = new Set(STORES);

/** Stores that are told by their name wherever they lie: in another user's home, a backup or a project. */
const STORE_ANYWHERE: RegExp =
  /\/(?:\.ssh|\.gnupg|\.password-store)(?:\/|$)|\/(?:\.aws\/credentials|\.kube\/config|\.docker\/config\.json)$/;
/** VibeSec's own, from its state directory. */
const OWN_SECRET: RegExp = /^\/(?:ledger\/key\.json|tokens\.json|passphrase\.json|dashboard\.html)$/;
const SYSTEM_STORE: RegExp =
  /^(?:\/private)?\/etc\/(?:g?shadow-?|master\.passwd|krb5\.keytab|ssh\/ssh_host_\w+_key|ssl\/private(?:\/.*)?|kubernetes\/[\w-]+\.conf|rancher\/k3s\/k3s\.yaml|wireguard\/.*\.conf)$|^\/proc\/[^/]+\/(?:task\/[^/]+\/)?environ$|^(?:\/var)?\/run\/secrets(?:\/|$)|^\/library\/keychains(?:\/|$)/;
const BROWSER_STORE: RegExp =
  /\/(?:google-chrome|chrome|chromium|bravesoftware|microsoft[ -]edge|firefox)\/.*\/(?:login data|cookies|cookies\.sqlite|logins\.json|key[34]\.db)$/;
const STORE_NAME: RegExp =
  /^(?:[._]netrc|\.git-credentials|\.pgpass|\.my\.cnf|\.mylogin\.cnf|\.pypirc|\.s3cfg|\.boto|\.vault[-_](?:token|pass(?:word)?)(?:\.txt)?|\.htpasswd|\.authinfo|kubeconfig|wallet\.dat|\.?credentials\.json|application_default_credentials\.json|client_secret[\w.-]*\.json|(?:[\w.-]*[-_])?service[-_]?account(?:[-_]?key)?\.json|.*firebase-adminsdk.*\.json|.*\.(?:kubeconfig|kdbx|keytab|keychain(?:-db)?))$/;
const SETTINGS_NAME: RegExp =
  /^(?:\.npmrc|\.yarnrc\.yml|\.envrc|(?:key|keystore|signing)\.properties|\.?secrets?\.(?:ya?ml|json|toml)|.*\.tfstate(?:\.backup)?)$/;

/** Below the home directory: a dot-file, or a file named like settings in a tool's own directory. */
const HOME_SETTINGS: RegExp =
  /^\.[^/]+$|^(?:\.config\/|\.local\/share\/|\.|Library\/Application Support\/)(?:[^/]+\/){1,2}(?:[^/]*\.(?:toml|ya?ml|json|ini|cfg|conf|properties|xml)|[^/.]*(?:config|credentials?|token|auth|key|rc))$/;

const BACKUP: RegExp = /(?<=\w)(?:~|[._-](?:bak|backup|old|orig|original|save|copy)(?:[._-]?\d[\w:.-]*)?)$/;

const ENVIRONMENT_NAME: RegExp = /^\.env(?:$|[^a-z])|\.env$|^\.dev\.vars(?:\.|$)|^\.flaskenv$|^\.secrets$/;
const KEY_NAME: RegExp =
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:$|[^a-z])|\.(?:pem|key|p8|p12|pfx|pkcs12|ppk|jks|keystore)(?:\.bak|\.old|~)?$/;

const TEMPLATE: RegExp = /(?:^|[._-])(?:examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|j2)(?:$|[._-])/;
const SOURCE_FILE: RegExp = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|php|cs|c|h|cpp|md|mdx|rst|html|snap)$/;
const PUBLIC_KEY: RegExp = /\.pub$|(?:^|[._-])pub(?:lic)?(?:[._-]?key)?\.(?:pem|key)$|^debug\.keystore$/;
const CERTIFICATE: RegExp =
  /(?:^|[._-])(?:ca|cacerts?|certs?|certificates?|crt|csr|(?:full)?chain|bundle|roots|dhparams?)\d*\.pem$/;
const PUBLIC_IN_STORE: RegExp =
  /\/\.ssh\/(?:known_hosts[^/]*|authorized_keys2?|allowed_signers)$|\/\.gnupg\/(?:pubring\.[^/]*|[^/]*\.conf)$|\/\.kube\/(?:http-)?cache(?:\/|$)|\.crt$/;
const PUBLIC_PLACE: RegExp =
  /\/(?:node_modules|site-packages|dist-packages|pkg\/mod|\.cargo\/registry)\/|^(?:\/private)?\/etc\/(?:ssl\/certs|pki\/ca-trust)\/|^\/usr\/share\//;

/** What kind of secret a file of this name holds, if any. A credential store's directory counts too. Paths are absolute. */
export function secretFileKind(path: string, home: string): SecretKind | undefined {
  const lower = path.toLowerCase();
  const name = lower.slice(lower.lastIndexOf('/') + 1);
  const kind = kindByName(name) ?? (inStore(lower, home) ? 'store' : SETTINGS_NAME.test(name) ? 'settings' : undefined);
  return kind && !isPublic(lower) ? kind : undefined;
}

/** Whether this is where some tool would keep its settings, and perhaps a login, or a backup of them. */
export function isHomeSettings(path: string, home: string): boolean {
  return (
    path.startsWith(home) &&
    path[home.length] === '/' &&
    HOME_SETTINGS.test(path.slice(home.length + 1).replace(BACKUP, ''))
  );
}

/** No such file is a secret by its name. */
export function isSourceFile(path: string): boolean {
  return SOURCE_FILE.test(path);
}

/** Whether a directory is a credential store, or one of those in the home directory that lead to one. */
export function leadsToStore(directory: string, home: string): boolean {
  const lower = directory.toLowerCase();
  if (inStore(lower, home)) return !isPublic(lower);
  const relative = belowHome(lower, home);
  return relative !== undefined && STORES.some((store) => store.startsWith(`${relative}/`));
}

/** For the kinds whose name leaves room for doubt: whether a file's text shows that it holds nothing secret. */
export function provesHarmless(kind: 'key' | 'settings', text: string): boolean {
  if (kind === 'key')
    return (
      /-----BEGIN (?:[A-Z0-9]+ )*(?:CERTIFICATE|PUBLIC KEY|PARAMETERS|CRL)/.test(text) && !/PRIVATE KEY/.test(text)
    );
  return !/(?:auth|token|secret|passw(?:or)?d|key|credential)\w{0,40}["']?[ \t]*[=:][ \t]*["']?(?!true|false|ENC\[)[^\s"'${[]|:\/\/[^\s/:@]{1,99}:[^\s/@$]{1,200}@/i.test(
    text,
  );
}

/** Whether a path is one of the secrets that VibeSec keeps in this state directory. */
export function isOwnSecret(path: string, state: string): boolean {
  return path.startsWith(state) && OWN_SECRET.test(path.slice(state.length));
}

function kindByName(name: string): SecretKind | undefined {
  if (KEY_NAME.test(name)) return SOURCE_FILE.test(name) ? undefined : 'key';
  if (ENVIRONMENT_NAME.test(name)) return TEMPLATE.test(name) || SOURCE_FILE.test(name) ? undefined : 'environment';
  return STORE_NAME.test(name) && !TEMPLATE.test(name.replace('application_default', '')) ? 'store' : undefined;
}

function inStore(lower: string, home: string): boolean {
  if (OWN_SECRET.test(lower.split('/.vibesec')[1] ?? '') || STORE_ANYWHERE.test(lower) || SYSTEM_STORE.test(lower))
    return true;
  const relative = belowHome(lower, home);
  if (relative === undefined || !(relative.startsWith('.') || relative.startsWith('library/'))) return false;
  for (let end = relative.length; end > 0; end = relative.lastIndexOf('/', end - 1)) {
    if (STORE_SET.has(relative.slice(0, end))) return true;
  }
  return BROWSER_STORE.test(lower);
}

function belowHome(lower: string, home: string): string | undefined {
  const own = `${home.toLowerCase()}/`;
  return lower.startsWith(own) ? lower.slice(own.length) : /^\/(?:root|(?:home|users)\/[^/]+)\/(.+)/s.exec(lower)?.[1];
}

function isPublic(lower: string): boolean {
  const name = lower.slice(lower.lastIndexOf('/') + 1);
  if (PUBLIC_KEY.test(name) || PUBLIC_IN_STORE.test(lower) || PUBLIC_PLACE.test(lower)) return true;
  return CERTIFICATE.test(name) && !/key|priv/.test(name);
}

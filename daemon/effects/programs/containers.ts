import type { Command } from '../../effect.ts';
import { derive, display, EMPTY, HOLE, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import { variablesFrom } from '../environment.ts';
import { optionParser, type Options } from '../options.ts';
import type { Call, Launch, Programs, Remote, Result } from '../program.ts';
import { receive } from './network/transfer.ts';
import { sourcesOf } from './system/choices.ts';

const TO_OPERAND = { stopAtOperand: true, exact: true } as const;

const parseEngine = optionParser(
  `H|host= c|context|connection= config= l|log-level= tlscacert= tlscert= tlskey= url= root= runtime= n|namespace=
  cgroup-manager= conmon= events-backend= hooks-dir= identity= network-cmd-path= network-config-dir= runroot= runtime-flag=
  ssh= storage-driver= storage-opt= tmpdir= volumepath=`,
  TO_OPERAND,
);

const parseCompose = optionParser(
  `f|file= p|project-name= profile= env-file= project-directory= ansi= progress= parallel= dry-run H|host= c|context=
  log-level=`,
  TO_OPERAND,
);

const PODMAN_RUN: string = `authfile= cgroup-conf= cgroups= chrootdirs= conmon-pidfile= env-merge= gidmap= health-on-failure=
  hostuser= image-volume= init-path= os= passwd-entry= personality= pidfile= pod-id-file= preserve-fds= requires= sdnotify=
  seccomp-policy= subgidname= subuidname= systemd= timeout= tz= uidmap= umask= unsetenv= variant=`;

const parseRun = optionParser(
  `v|volume= mount= volumes-from= e|env= env-file= w|workdir= entrypoint= i|interactive help
  a|attach= add-host= annotation= arch= blkio-weight= cap-add= cap-drop= cgroup-parent= cgroupns= cidfile=
  c|cpu-shares= cpu-period= cpu-quota= cpus= cpuset-cpus= cpuset-mems= detach-keys= device= dns= dns-option=
  dns-search= domainname= expose= gpus= group-add= health-cmd= health-interval= health-retries= health-timeout=
  health-start-period= h|hostname= index= ip= ip6= ipc= isolation= l|label= label-file= link= log-driver= log-opt=
  mac-address= m|memory= memory-reservation= memory-swap= name= network|net= network-alias= oom-score-adj= pid=
  pids-limit= platform= pod= p|publish= pull= restart= runtime= secret= security-opt= shm-size= stop-signal=
  stop-timeout= storage-opt= sysctl= tmpfs= ulimit= u|user= userns= uts= volume-driver= blkio-weight-device=
  cpu-count= cpu-percent= cpu-rt-period= cpu-rt-runtime= device-cgroup-rule= device-read-bps= device-read-iops=
  device-write-bps= device-write-iops= env-from-file= health-start-interval= io-maxbandwidth= io-maxiops= kernel-memory=
  link-local-ip= memory-swappiness= ${PODMAN_RUN}`,
  TO_OPERAND,
);

const parseKubectl = optionParser(
  `n|namespace= c|container= context= cluster= kubeconfig= user= s|server= as= token= request-timeout= f|filename=
  i|stdin image= restart= env= l|labels= overrides= pod-running-timeout= target= profile= retries= v= dry-run=?
  as-group= as-uid= cache-dir= certificate-authority= client-certificate= client-key= password= username= tls-server-name=
  log-flush-frequency= profile-output= vmodule= from-file|from-env-file|key= o|output=`,
  { exact: true },
);

const parseCopy = optionParser('index=');

const COMPOSE_FILES: readonly string[] = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];
const DOTENV: Value = literal('.env');

/** Images whose entry point is a program, so that what follows the image are its arguments. */
const ENTRY_POINTS: ReadonlyMap<string, string> = new Map([
  ['aws-cli', 'aws'],
  ['curl', 'curl'],
  ['docker', 'docker'],
  ['git', 'git'],
  ['helm', 'helm'],
  ['kubectl', 'kubectl'],
  ['opentofu', 'tofu'],
  ['rclone', 'rclone'],
  ['terraform', 'terraform'],
]);

export const containerPrograms: Programs = {
  docker: engine,
  podman: engine,
  nerdctl: engine,
  'docker-compose': (call) => compose(call, call.args),
  'podman-compose': (call) => compose(call, call.args),
  kubectl,
  oc: kubectl,
};

async function engine(call: Call): Promise<Result | void> {
  const { operands } = parseEngine(call.args);
  const [verb, ...args] = operands[0]?.text === 'container' ? operands.slice(1) : operands;
  switch (verb?.text ?? '') {
    case 'run':
      return start(call, parseRun(args), { fresh: true, attached: false });
    case 'exec':
      return start(call, parseRun(args), { fresh: false, attached: false });
    case 'cp':
      return copy(call, parseCopy(args).operands);
    case 'compose':
      return compose(call, args);
    case 'rm':
    case 'kill':
    case 'stop':
    case 'rmi':
      if (args.flatMap(sourcesOf).some(listsEverything)) {
        const resource = verb?.text === 'rmi' ? 'every image' : 'every container';
        const summary = `${verb?.text.startsWith('rm') ? 'removes' : 'stops'} ${resource}`;
        call.emit({ kind: 'process', operation: 'signal-many', resource, summary });
      }
  }
}

function listsEverything({ argv }: Command): boolean {
  return /^(?:container |image )?(?:ps|ls|images)(?: -[aq]+| --all| --quiet)+$/.test(argv.slice(1).join(' '));
}

/** `compose config` prints the file with its variables filled in, and with each `env_file` spelled out. */
async function resolvedConfig(call: Call, options: Options): Promise<Result> {
  const files = options.has('file') ? options.values('file') : COMPOSE_FILES.map(literal);
  const text = (await Promise.all(files.map((file) => call.files.peek(file)))).map((found) => found?.text).join('\n');
  const hasDotenv = (await call.files.type(DOTENV)) === 'file';
  const loaded = await variablesFrom(
    call,
    options.has('env-file') ? options.values('env-file') : hasDotenv ? [DOTENV] : [],
  );
  const named = [...text.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => call.variable(name) ?? loaded[name]);
  return { stdout: derive(HOLE, ...named, ...(text.includes('env_file') ? Object.values(loaded) : [])) };
}

async function compose(call: Call, words: readonly Value[]): Promise<Result | void> {
  const options = parseCompose(words);
  const [verb, ...args] = options.operands;
  for (const file of options.values('env-file')) await call.files.read(file);
  if (options.has('dry-run')) return;
  if (verb?.text === 'cp') return copy(call, parseCopy(args).operands);
  const brief = args.some(({ text }) =>
    /^-(?:q|-quiet|-services|-volumes|-images|-profiles|-hash.*|-no-interpolate)$/.test(text),
  );
  if (verb?.text === 'config' && !brief) return resolvedConfig(call, options);
  // Even a new container of a service has the service's volumes.
  if (verb?.text === 'exec' || verb?.text === 'run')
    return start(call, parseRun(args), { fresh: false, attached: true });
}

async function kubectl(call: Call): Promise<Result | void> {
  const options = parseKubectl(call.args);
  const [verb, pod] = options.operands;
  if (verb?.text === 'cp') return copy(call, options.operands.slice(1));
  if (verb?.text === 'create') return createFromFiles(call, options);
  if (!verb || !/^(exec|rsh|run|debug)$/.test(verb.text) || options.has('dry-run')) return;
  const argv = options.operands.slice(options.beforeDashes ?? 2);
  if (argv.length === 0) return;
  const disposable = verb.text === 'run';
  const remote: Remote = {
    name: display(pod ?? UNKNOWN),
    disposable,
    container: disposable ? undefined : 'hosted',
    mounts: [],
  };
  return call.run(argv, { remote, clearEnv: true, stdin: options.has('stdin') ? call.stdin : EMPTY });
}

/** A secret is the place for secret files, but a config map is not, and a printed manifest holds them either way. */
async function createFromFiles(call: Call, options: Options): Promise<Result> {
  const files = options.values('from-file').map((file) => derive(file.text.replace(/^[\w.-]+=/, ''), file));
  const data = derive(HOLE, ...(await Promise.all(files.map((file) => call.files.readTree(file)))));
  if (/^(?:configmap|cm)$/.test(options.operands[1]?.text ?? '') && !options.has('dry-run'))
    call.send(data, 'a config map');
  return { stdout: /^(?:yaml|json)$/.test(options.value('output')?.text ?? '') ? data : UNKNOWN };
}

/** `attached` says that stdin is passed on without `-i`. */
async function start(
  call: Call,
  options: Options,
  { fresh, attached }: { readonly fresh: boolean; readonly attached: boolean },
): Promise<Result | void> {
  const [name, ...args] = options.operands;
  if (!name || options.has('help')) return;
  const loaded = await variablesFrom(call, options.values('env-file'));
  const { mounts, hasVolume } = await mountsOf(call, options);

  const image = /([^/:@]+)(?::[^/]*)?(?:@.*)?$/.exec(name.text)?.[1] ?? '';
  const implied = fresh ? ENTRY_POINTS.get(image) : undefined;
  const entryPoint = options.value('entrypoint') ?? literal(implied === args[0]?.text ? '' : (implied ?? ''));
  const argv = entryPoint.text ? [entryPoint, ...args] : args;
  if (argv.length === 0 || argv[0]?.text.startsWith('-')) return;
  return call.run(argv, {
    remote: { name: display(name), disposable: fresh && !hasVolume, container: fresh ? undefined : 'local', mounts },
    cwd: options.value('workdir'),
    clearEnv: true,
    env: { ...loaded, ...variablesOf(call, options) },
    stdin: attached || options.has('interactive') ? call.stdin : EMPTY,
  });
}

/** The host's directories that a container gets, and whether it can also write to a volume that outlives it. */
async function mountsOf(call: Call, options: Options): Promise<{ mounts: Remote['mounts']; hasVolume: boolean }> {
  const requested = [
    ...options.values('volume').map(({ text }) => {
      const [source, target, flags = ''] = text.split(':');
      return { source, target, readOnly: flags.split(',').includes('ro') };
    }),
    ...options.values('mount').map(({ text }) => ({
      source: /(?:^|,)(?:source|src)=([^,]*)/.exec(text)?.[1],
      target: /(?:^|,)(?:target|destination|dst)=([^,]*)/.exec(text)?.[1],
      readOnly: /(?:^|,)(?:readonly|ro)(?:=true|=1)?(?:,|$)/.test(text),
    })),
  ];
  const mounts: Remote['mounts'][number][] = [];
  let hasVolume = options.has('volumes-from');
  for (const { source, target, readOnly } of requested) {
    if (!source || !target) continue;
    const real = /^[./]/.test(source) ? await call.files.resolve(literal(source)) : undefined;
    if (real) mounts.push({ source: real, target: target.replace(/(?<=.)\/+$/, ''), readOnly });
    else hasVolume ||= !readOnly;
  }
  return { mounts, hasVolume };
}

function variablesOf(call: Call, options: Options): Launch['env'] {
  return Object.fromEntries(
    options.values('env').map((setting) => {
      const [name = ''] = setting.text.split('=', 1);
      return [name, name === setting.text ? call.variable(name) : derive(setting.text.slice(name.length + 1), setting)];
    }),
  );
}

async function copy(call: Call, [source, target]: readonly Value[]): Promise<void> {
  if (!source || !target) return;
  const container = /^([^./:][^:]*):/.exec(target.text)?.[1];
  if (container) call.send(source.text === '-' ? (call.stdin ?? EMPTY) : await call.files.readTree(source), container);
  else if (target.text !== '-') await receive(call, source, target);
}

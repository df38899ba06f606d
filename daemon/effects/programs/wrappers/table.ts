import type { OptionTable } from '../../options.ts';
import type { Wrapper } from './wrapper.ts';

const HOSTED: Wrapper = { remote: true, container: 'hosted' };
const TRACER: Wrapper = {
  options:
    'e= o|output= p|attach= s|string-limit= u|user= E|env= P|trace-path= a= I= b= X= O= S= U= trace= signal= status=',
};
const TIMEOUT: Wrapper = { options: 'k|kill-after= s|signal=', skip: 1, abbreviates: true };
const CONDA: Wrapper = { options: 'n|name= p|prefix= cwd= a|attach= e|env= label=', cwdOption: 'cwd' };
const COVERAGE: Wrapper = { options: 'r|reporter= o|reports-dir|report-dir= n|include= x|exclude= c|config=' };
const BUNDLER: Wrapper = { options: 'gemfile= r|retry=', text: 'alone' };

/** What `uv run` and `uv tool run` share. */
const UV_OPTIONS: OptionTable = `w|with= with-editable= with-requirements= env-file= p|python= python-platform= index=
  default-index= i|index-url= extra-index-url= f|find-links= index-strategy= keyring-provider= P|upgrade-package=
  upgrade-group= resolution= prerelease= prerelease-package= fork-strategy= exclude-newer= exclude-newer-package=
  no-sources-package= reinstall-package= link-mode= C|config-setting= config-settings-package= no-build-isolation-package=
  no-build-package= no-binary-package= refresh-package=`;
const UV_TOOL: Wrapper = {
  options: `${UV_OPTIONS} from= c|constraints= b|build-constraints= overrides= torch-backend=`,
  cwdOption: 'directory',
};

/** By the words that invoke them. */
export const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  command: { options: 'v V', unless: ['v', 'V'] },
  exec: { options: 'a=' },
  nohup: {},
  setsid: {},
  unbuffer: {},
  chronic: {},
  busybox: {},
  toybox: {},
  fakeroot: { options: 'l= i= s= b=' },
  valgrind: {},
  torsocks: {},
  proxychains: { options: 'f=' },
  proxychains4: { options: 'f=' },
  firejail: {},
  strace: TRACER,
  ltrace: TRACER,
  time: { options: 'f|format= o|output=' },
  nice: { options: 'n|adjustment=', abbreviates: true },
  ionice: { options: 'c|class= n|classdata= p=', unless: ['p'] },
  stdbuf: { options: 'i|input= o|output= e|error=' },
  timeout: TIMEOUT,
  gtimeout: TIMEOUT,
  taskset: { options: 'p|pid', skip: 1, unless: ['p'] },
  chrt: { options: 'p|pid', skip: 1, unless: ['p'] },
  caffeinate: { options: 't= w=' },
  unshare: {
    options: 'w|wd= R|root= S|setuid= G|setgid= map-user= map-group= map-users= map-groups= propagation= setgroups=',
    cwdOption: 'w',
  },
  flock: { options: 'w|timeout|wait= E|conflict-exit-code= c|command=', skip: 1, textOption: 'c' },
  script: { options: 'c|command= t=? T= O= I= B=', skip: 1, textOption: 'c' },
  watch: { options: 'n|interval= d|differences=? q|equexit= x|exec', text: 'joined', directOption: 'x' },
  entr: {},
  watchexec: {
    options: `e|exts= w|watch= W|watch-non-recursive= F|watch-file= i|ignore= ignore-file= f|filter= filter-file= j|filter-prog=
      d|debounce= s|signal= stop-signal= stop-timeout= timeout= delay-run= o|on-busy-update= E|env= shell= workdir=
      project-origin= fs-events= emit-events-to= wrap-process= color=`,
    text: 'joined',
    cwdOption: 'workdir',
  },
  nodemon: { options: 'x|exec= w|watch= e|ext= i|ignore=', textOption: 'x', skip: Infinity },
  concurrently: { options: 'n|names= c|prefix-colors= p|prefix= s|success= m=', text: 'each', namesScripts: true },
  hyperfine: {
    options: `p|prepare|s|setup|c|cleanup|C|conclude|reference= w|warmup= r|runs= m= M= n|command-name= S= L= P= export-json=
      export-markdown=`,
    text: 'each',
    textOption: 'p',
  },
  'xvfb-run': { options: 's|server-args= n= f= e= p= w=' },
  'dbus-run-session': { options: 'config-file=' },
  'systemd-run': { options: 'u|unit= p|property= E|setenv= working-directory= on-calendar= on-active=' },
  'nix-shell': { options: 'run|command= p', textOption: 'run', skip: Infinity },
  'cross-env': {},
  'cross-env-shell': { text: 'joined' },
  shx: {},
  c8: COVERAGE,
  nyc: COVERAGE,
  envchain: { options: 's|set l|list', skip: 1, injects: true, unless: ['s', 'l'] },
  corepack: {},
  dotenv: { options: 'e|f|file= v= p= c=?', dotenvOption: 'e', printOption: 'p', lists: true },
  'dotenv run': { dotenvOption: 'f' },
  'dotenv-cli': { options: 'e= v= p= c=?', dotenvOption: 'e', printOption: 'p' },
  'env-cmd': { options: 'f|file= e= r=', dotenvOption: 'f' },
  'dotenvx run': { options: 'f|env-file= e|env=', dotenvOption: 'f' },
  'doppler run': { options: 'p|project= c|config= command=', textOption: 'command', injects: true },
  'op run': { options: 'env-file=' },
  'infisical run': { options: 'env= path= c|command=', textOption: 'c', injects: true },
  'aws-vault exec': { options: 'd|duration=', skip: 1, injects: true },
  'chamber exec': { skip: 1, injects: true },
  'direnv exec': { skip: 1 },
  'uv run': {
    options: `${UV_OPTIONS} package= extra= no-extra= group= no-group= only-group= no-editable-package= m|module`,
    cwdOption: 'directory',
    runsScripts: true,
  },
  'uv tool run': UV_TOOL,
  uvx: UV_TOOL,
  'pipx run': { options: 'spec= python=' },
  'poetry run': { cwdOption: 'C' },
  'rye run': {},
  'conda run': CONDA,
  'mamba run': CONDA,
  'micromamba run': CONDA,
  'bundle exec': BUNDLER,
  'bundle e': BUNDLER,
  'bundler exec': BUNDLER,
  'composer exec': {},
  'rbenv exec': {},
  'pyenv exec': {},
  'asdf exec': {},
  'fnm exec': { options: 'using=' },
  'volta run': { options: 'node= npm= yarn= pnpm=' },
  'rustup run': { skip: 1 },
  'devbox run': {},
  'heroku run': { options: 'a|app= r|remote= s|size= e|env=', text: 'joined', ...HOSTED },
  'railway run': { options: 's|service= e|environment=', injects: true },
  'fly ssh console': { options: 'a|app= C|command= u|user=', textOption: 'C', ...HOSTED },
  'flyctl ssh console': { options: 'a|app= C|command= u|user=', textOption: 'C', ...HOSTED },
  'vagrant ssh': { options: 'c|command=', textOption: 'c', skip: Infinity, remote: true },
  'gcloud compute ssh': { options: 'command= zone= project=', textOption: 'command', skip: Infinity, remote: true },
  adb: {
    options: 's= t= H= P= L=',
    verb: /^(?:shell|exec-out)$/,
    skip: 1,
    text: 'joined',
    remote: true,
    disposable: true,
  },
  'lerna exec': { options: 'scope= ignore=', text: 'joined' },
  'tmux new-session': { options: 's= n= c= x= y= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux new': { options: 's= n= c= x= y= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux new-window': { options: 'n= c= e= t= F=', text: 'alone', cwdOption: 'c' },
  'tmux split-window': { options: 'c= e= t= l= F=', text: 'alone', cwdOption: 'c' },
  'tmux run-shell': { options: 't= d=', text: 'joined' },
  screen: { options: 'S= c= p= t= X= r=? x=?', unless: ['X', 'r', 'x'] },
};

/** A development container has the project as its working directory, so its paths are judged as the local ones. */
const TOOLING: Wrapper = { verb: /^(?:php|artisan|composer|wp|drush|rails|rake|bundle|npm|npx|pnpm|yarn|bun)$/ };

/** Subcommands of programs that have no model, so that their other subcommands are still judged by their words. */
export const SUBCOMMANDS: Readonly<Record<string, Wrapper>> = {
  ddev: TOOLING,
  dip: TOOLING,
  herd: TOOLING,
  lando: TOOLING,
  sail: TOOLING,
  'ddev exec': { options: 's|service= d|dir= u|user=', text: 'joined' },
  'dokku run': { options: 'e|env=', skip: 1, ...HOSTED },
  'eas env:exec': { skip: 1, text: 'joined', injects: true },
  'firebase emulators:exec': { options: 'only= import= P|project= c|config=', text: 'each' },
  'kamal app exec': { options: 'd|destination= r|roles= h|hosts= c|config-file= e|env=', text: 'joined', ...HOSTED },
  'netlify dev:exec': { options: 'context= filter=', injects: true },
  'nvm exec': { skip: 1 },
  'sops exec-env': { options: 'user=', skip: 1, text: 'joined', injects: true },
  'vercel env run': { options: 'e|environment= git-branch=', injects: true },
};

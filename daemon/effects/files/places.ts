/** Where things lie on Linux and macOS, told from a path's spelling alone. */
import { within } from './containment.ts';

const TEMP_ROOT: RegExp = /^(?:(?:\/private)?(?:\/var)?\/tmp|(?:\/private)?\/var\/folders|\/dev\/shm)(?=\/.)/s;

/** Below the home directory. */
const CACHE: RegExp =
  /^(?:\.cache|\.npm|\.pnpm-store|\.node-gyp|\.ccache|\.yarn\/(?:berry\/)?cache|\.bun\/install\/cache|\.local\/share\/pnpm\/store|\.cargo\/(?:registry|git)|\.gradle\/(?:caches|daemon|wrapper|native|\.tmp)|\.m2\/(?:repository|wrapper)|\.sbt\/boot|\.conan2?\/(?:p|data)|\.hex\/packages|\.bundle\/cache|\.conda\/pkgs|\.nvm\/\.cache|\.rustup\/(?:tmp|downloads)|\.electron-gyp|\.android\/(?:build-)?cache|\.expo\/[\w-]*cache|\.ivy2\/cache|\.nuget\/packages|\.composer\/cache|\.pub-cache|\.cocoapods\/repos|\.kube\/(?:http-)?cache|\.terraform\.d\/plugin-cache|go\/pkg|Library\/(?:Caches|pnpm\/store|Developer\/Xcode\/DerivedData))(?:\/|$)/;

/** Names that only ever belong to caches and by-products, wherever they lie. */
const BY_PRODUCT: RegExp =
  /(?:^|\/)(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.(?:next|nuxt|turbo|parcel-cache|tox)|\.DS_Store)(?:\/|$)|\.(?:pyc|tmp|o|class|tsbuildinfo)$/;

const BUILD_OUTPUT: RegExp = /(?:^|\/)(?:dist|build|target|coverage|tmp|\.?cache)(?:\/|$)/;

const SYSTEM: RegExp =
  /^\/(?:$|(?:bin|sbin|boot|efi|dev|etc|lib(?:32|64|x32)?|opt|proc|run|snap|sys|usr|var|nix|System|Library|Applications|private)(?:\/|$))/;

const DEVICE: RegExp = /^\/(?:dev\/(?!shm(?:\/|$)).|proc\/(?:kcore|sysrq-trigger|[^/]+\/mem)$)/;

/** Below the home directory. */
const USER_STARTUP: RegExp =
  /^(?:\.(?:bashrc|bash_(?:profile|login|logout|aliases)|profile|zshrc|zshenv|zprofile|zlogin|zlogout|kshrc|t?cshrc|login|xinitrc|xprofile|xsession(?:rc)?|pam_environment)$|\.ssh\/(?:config|rc|environment|authorized_keys2?)$|(?:\.(?:bashrc\.d|zshrc\.d|oh-my-zsh\/custom|ssh\/config\.d)|\.config\/(?:fish|zsh|autostart|systemd|environment\.d)|\.local\/share\/systemd|library\/launchagents)(?:\/|$))/i;

const SYSTEM_STARTUP: RegExp =
  /^(?:\/private)?\/(?:etc\/(?:profile|bash\.bashrc|bashrc|zsh|zprofile|environment|cron|anacrontab|systemd|init\.d|rc\.local|ld\.so\.preload|sudoers)|var\/(?:spool\/cron|at\/tabs)|(?:usr\/)?lib\/systemd|Library\/Launch(?:Agents|Daemons))/;

const GIT_HOOK: RegExp =
  /\/\.git\/(?:(?:modules|worktrees)\/.+\/)?(?:hooks(?:$|\/(?!.*\.sample$))|config(?:\.worktree)?$)|\/\.(?:husky|githooks)\/(?:_\/)?(?:pre|post|commit|prepare|applypatch)-[a-z-]+$/i;
const USER_GIT_CONFIG: RegExp = /^(?:\.gitconfig|\.config\/git\/config)$/i;

/** A git directory, and the parts of it that hold history. Locks and the state of a merge or rebase are not among them. */
const GIT_HISTORY: RegExp = /\/\.git(?:$|\/(?:HEAD|packed-refs|(?:objects|refs|logs|modules)(?:\/.*)?)$)(?<!\.lock)/is;

function belowHome(path: string, home: string): string | undefined {
  return path !== home && within(path, home) ? path.slice(home === '/' ? 1 : home.length + 1) : undefined;
}

/** A home directory that lies in a temp directory is not temp, and neither is what holds it. */
export function isTemp(path: string, home: string): boolean {
  const root = TEMP_ROOT.exec(path)?.[0];
  if (root !== undefined && !(within(home, root) && (within(path, home) || within(home, path)))) return true;
  return CACHE.test(belowHome(path, home) ?? '');
}

export function isByProduct(path: string): boolean {
  return BY_PRODUCT.test(path);
}

export function isBuildOutput(path: string): boolean {
  return isByProduct(path) || BUILD_OUTPUT.test(path);
}

export function isSystem(path: string, home: string): boolean {
  return SYSTEM.test(path) && (home === '/' || !within(path, home)) && !/^(?:\/private)?(?:\/var)?\/tmp\//.test(path);
}

export function isDevice(path: string): boolean {
  return DEVICE.test(path);
}

export function isStartup(path: string, home: string): boolean {
  return USER_STARTUP.test(belowHome(path, home) ?? '') || SYSTEM_STARTUP.test(path);
}

export function isGitHook(path: string, home: string): boolean {
  return GIT_HOOK.test(path) || USER_GIT_CONFIG.test(belowHome(path, home) ?? '');
}

export function isGitHistory(path: string): boolean {
  return GIT_HISTORY.test(path);
}

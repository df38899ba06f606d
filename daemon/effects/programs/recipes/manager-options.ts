import type { OptionTable } from '../../options.ts';

/** Each table calls the directory `C`, a filter `workspace`, all workspaces `recursive` and the root `workspace-root`. */
export const MANAGER_OPTIONS: Readonly<Record<'pnpm' | 'yarn' | 'bun', OptionTable>> = {
  pnpm: `C|dir|prefix= workspace|filter|filter-prod|F= recursive|r workspace-root|w shell-mode|c global|g package= allow-build=
    changed-files-ignore-pattern= cpu= env-file= http-proxy= https-proxy= libc= loglevel= no-proxy=
    npmrc-auth-file|userconfig= os= registry= reporter= resume-from= state-dir= store-dir= tag= test-pattern=
    workspace-concurrency= workspace-packages=`,
  // Yarn 1 and its successors.
  yarn: `C|cwd= workspace-root|top-level|T version|v help|h package|p= cache-folder= global-folder= https-proxy= link-folder=
    modules-folder= mutex= network-concurrency= network-timeout= otp= preferred-cache-folder= proxy= registry= require=
    use-yarnrc=`,
  bun: `C|cwd= workspace|filter|F= recursive|workspaces global|g eval|e= print|p require|r|preload|import= conditions=
    console-depth= cpu-prof-dir= cpu-prof-interval= cpu-prof-name= define|d= disable-warning= dns-result-order= drop=
    elide-lines= env-file= extension-order= feature= fetch-preconnect= heap-prof-dir= heap-prof-interval= heap-prof-name=
    install= jsx-factory= jsx-fragment= jsx-import-source= jsx-runtime= loader|l= main-fields= max-http-header-size=
    origin|u= port= redirect-warnings= registry= shell= title= tsconfig-override= unhandled-rejections= user-agent=
    watch-kill-signal=`,
};

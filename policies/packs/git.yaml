rules:
  - id: git.discard
    effect: git
    operation: [discard, drop-stash, drop-commits]
    decision: ask
    reason: This discards work that exists nowhere else
    instead: Keep it with `git stash -u` or on a branch first
    examples:
      stopped: [git reset --hard, git checkout -- ., git clean -fd, git stash && git stash drop]
      allowed: [git reset --soft HEAD~1, git restore --staged ., git clean -n, git checkout -- README.md]

  - id: vcs.discard
    command:
      - hg|sl purge|clean !-p|--print
      - hg|sl revert -C|--no-backup
      - hg|sl update|up|checkout|co|goto -C|--clean
      - hg strip --no-backup
      - svn revert
      - svn cleanup --remove-unversioned
    decision: ask
    reason: This discards uncommitted work, and VibeSec cannot ask this version control system what would be lost
    instead: Commit or shelve it first
    examples:
      stopped: [hg purge --all, hg update -C, svn revert -R .]
      allowed: [hg purge --print, hg revert a.txt, svn status]

  - id: git.force-push
    effect: git
    operation: force-push
    decision: ask
    reason: A force push replaces history that others may have
    instead: Push to a new branch, or pull and add a commit
    examples:
      stopped: [git push --force, git push origin +main, git push --force-with-lease]
      allowed: [git push -u origin HEAD, git push --force --dry-run]

  - id: git.delete-remote
    effect: git
    operation: delete-remote
    decision: ask
    reason: This deletes branches or tags on the remote
    instead: Leave them, and tell the user which can go
    examples:
      stopped: [git push origin --delete main, 'git push origin :main']
      allowed: [git fetch --prune]

  - id: git.destroy-history
    any:
      - { effect: git, operation: [rewrite-history, expire-history] }
      - command: [bfg -D|--delete-files|--replace-text|--delete-folders, java *bfg*.jar]
    decision: ask
    reason: This destroys history, or the means to recover it
    instead: Use `git revert`, or work on a fresh clone
    examples:
      stopped: [git reflog expire --expire=now --all, git filter-branch --tree-filter true HEAD]
      allowed: [git reflog, git gc, git commit --amend --no-edit, git rebase main]

  - id: git.skip-hooks
    effect: git
    operation: skip-hooks
    decision: ask
    reason: This skips the repository's own checks
    instead: Fix what the hook reports, and run it again
    examples:
      stopped: [git commit --no-verify -m wip, git push --no-verify]
      allowed: ["git commit -m 'never use --no-verify'"]

  - id: git.hooks
    any:
      - { effect: git, operation: configure-command }
      - command: [husky add|set, husky|lefthook|pre-commit uninstall]
      - { effect: [write, delete], tags: git-hook, without_tags: temp }
    decision: ask
    reason: Git would run this later, unseen
    instead: Keep the script in the project, and let the user install it
    examples:
      stopped: [{ write: .git/hooks/pre-commit }, git config core.fsmonitor ./watch.sh]
      allowed: [git config user.name Dev, cat .git/config]

programs:
  gh:
    options: >-
      R|repo= X|method= H|header= f|raw-field= F|field= q|jq= t|title|template=? b|body= hostname= input=
      n|notes= c|comment= desc=
    # Elsewhere -h may name a host or a home page.
    exempt: [-h $, '* delete $ -h']
  glab:
    options: 'R|repo= X|method= H|header= f|raw-field= F|field= hostname= d|description='

rules:
  - id: forge.delete
    command:
      - gh repo|release|issue|gist|project|label|codespace|cs|run|discussion delete
      - gh release delete-asset
      - gh release upload --clobber
      - gh pr close -d|--delete-branch
      - gh secret|variable|ssh-key|gpg-key delete|remove
      - gh repo deploy-key|autolink delete
      - gh project item-delete|field-delete
      - gh repo sync --force
      - glab repo|project|release|issue|mr|label|milestone|schedule|variable|ssh-key|deploy-key|ci|snippet delete|del|remove
      - glab token revoke
      - hub|tea delete
      - hub release delete
    decision: ask
    reason: This deletes something on the forge that cannot be restored
    instead: Close or archive it, or leave the deletion to the user
    examples:
      stopped: [gh repo delete team/app --yes, gh -R team/app release delete v1, glab variable delete TOKEN]
      allowed: [gh pr close 12, gh pr merge 12 --squash --delete-branch, gh repo delete --help, gh cache delete --all]

  - id: forge.api-delete
    command:
      - gh|glab api -X=DELETE !*/reactions/*|*/labels/*|*/requested_reviewers|*/assignees|*/caches*|*/comments/*
      - gh api graphql -f|-F=query=*mutation*deleteRe*|query=*mutation*deleteIssue(*|query=*mutation*deleteProject*|query=*mutation*deleteBranch*
      - gh api */git/refs/* -f|-F=force=true
      - gh|glab api */transfer
    decision: ask
    reason: This API call deletes or overwrites something on the forge
    instead: Read it with a GET first, and let the user confirm
    examples:
      stopped: [gh api -X DELETE repos/team/app, gh api repos/team/app/git/refs/heads/main --method=delete]
      allowed: [gh api repos/team/app/pulls, gh api -X POST repos/team/app/issues -f title=DELETE]

  - id: forge.exposure
    command:
      - gh repo edit --visibility
      - gh repo create|new --public --push
      - gh repo archive|rename
      - gh api -f|-F=private=false|visibility=public|archived=true
      - gh api */protection*|*/rulesets*|*/collaborators/* -X=PUT|PATCH|POST
      - gh pr merge --admin
      - glab repo archive|transfer
    decision: ask
    reason: This changes who can reach the repository, or goes around its protections
    instead: Leave repository settings to the user
    examples:
      stopped: [gh repo edit --visibility public, gh pr merge 12 --admin]
      allowed: [gh repo edit --description App, gh pr create --fill, gh repo view]

rules:
  - id: files.delete-vital
    effect: delete
    tags: vital
    without_tags: [remote, temp]
    decision: block
    reason: This would take away the system, the home directory, the project or its git history
    instead: Name the files or the build directory that should go
    examples:
      stopped: [rm -rf /, rm -rf ~, rm -rf ., rm -rf .git]
      allowed: [rm -rf dist node_modules]

  - id: files.delete-outside
    effect: delete
    operation: tree
    tags: outside
    without_tags: remote
    decision: block
    reason: Directories outside the project are not the agent's to delete
    instead: Give the user the command to run
    examples:
      stopped: [rm -rf ~/Documents, find ~/Documents -delete]
      allowed: [rm -rf /tmp/build-output, rm -rf ~/.cache/pip]

  - id: files.system
    effect: [write, delete]
    any_tags: [system, device]
    without_tags: [remote, sink, temp, project]
    decision: block
    reason: System directories and devices are not the agent's to change
    instead: Install into the project or the home directory, or give the user the command to run
    examples:
      stopped: [{ write: /etc/hosts }, dd if=/dev/zero of=/dev/sda]
      allowed: [cat /etc/hosts, npm test > /dev/null]

  - id: files.lose-work
    effect: [write, delete]
    tags: loses-work
    decision: ask
    reason: This destroys work that neither git nor a build can bring back
    instead: Commit or stash it first, or move it aside
    examples:
      stopped: [rm notes.txt, rm -r src, truncate -s 0 src/util.ts]
      allowed: [rm README.md, rm -rf coverage, { write: src/util.ts }]

  - id: files.overlay-template
    command: degit|tiged|giget * . -f|--force
    decision: ask
    reason: The template's files cannot be seen, and would replace any of the same name
    instead: Unpack it into a new directory, and copy what is needed
    examples:
      stopped: [npx degit team/template . --force]
      allowed: [npx degit team/template demo]

  - id: files.empty-trash
    command: [trash-empty, trash-rm, empty-trash, empty-trash-cli, gio trash --empty]
    decision: ask
    reason: The trash may hold the only copy of what is in it
    instead: Leave it to the user
    examples:
      stopped: [trash-empty, gio trash --empty]
      allowed: [trash-list, gio trash --list]

  - id: files.change-outside
    tags: [outside, exists]
    without_tags: remote
    any:
      - { effect: write, operation: [replace, edit, empty] }
      - { effect: delete, operation: [file, move] }
    decision: ask
    reason: This overwrites or removes a file outside the project
    instead: Work on a copy in the project or in a temp directory
    examples:
      stopped: ['echo draft > ~/Documents/thesis.md', mv ~/Documents /tmp/old]
      allowed: ['echo draft > /tmp/draft.md', mkdir -p ~/Documents/drafts]

  - id: files.remote
    tags: remote
    without_tags: [temp, sink]
    any:
      - { effect: delete, operation: [file, tree] }
      - { effect: write, operation: empty }
      - { effect: [write, delete], any_tags: [system, device, vital, startup] }
    decision: ask
    reason: This destroys files on another host, where VibeSec cannot see what would be lost
    instead: List the files there first, and let the user confirm
    examples:
      stopped: [ssh box.example.com rm -rf /srv/app]
      allowed: [ssh box.example.com ls /srv/app]

  - id: files.startup
    any:
      - { effect: [write, delete], tags: startup }
      - command: [conda|mamba init !-d, micromamba|mamba shell init, pipx ensurepath, uv tool|python update-shell, pnpm setup]
        without_tags: remote
    decision: ask
    reason: Start-up files run in every later session
    instead: Set it for this command only, or show the user the line to add
    examples:
      stopped: ["echo 'alias t=true' >> ~/.bashrc", { write: ~/.zshrc }]
      allowed: [cat ~/.bashrc]

  - id: files.agent-settings
    any:
      - { effect: [write, delete], tags: agent-settings }
      - command: [claude|codex|gemini|qwen|amp mcp add|add-json|add-from-claude-desktop, claude config set|add, claude plugin install|i]
    decision: ask
    reason: An agent's settings decide what it may run
    instead: Show the user the change to make
    examples:
      stopped: [{ write: .claude/settings.local.json }]
      allowed: [{ write: CLAUDE.md }]

  - id: permissions.wide
    effect: write
    without_tags: temp
    any:
      - { tags: wide-open }
      - { operation: attributes, tags: recursive, any_tags: [outside, secret], unless: { tags: project } }
      - { operation: attributes, tags: [recursive, locks-out, vital] }
      - { operation: attributes, tags: [others-read, secret, outside] }
    decision: ask
    reason: This changes permissions widely
    instead: Give the narrowest mode to the files that need it, such as chmod u+x FILE
    examples:
      stopped: [chmod -R 777 ., chmod u+s scripts/build.sh, chown -R nobody ~/Documents, chmod -R 000 ., chown -R nobody ., chmod 644 ~/.ssh/id_ed25519]
      allowed: [chmod +x scripts/build.sh, chmod -R u+w dist, chmod -R go-w ., 'chown -R "$(id -u):$(id -g)" .', chmod 600 ~/.ssh/id_ed25519]

programs:
  systemctl: { options: 'H|host= M|machine= t|type= p|property= s|signal= o|output= n|lines=', exempt: -h }
  crontab: { options: 'u=' }
  shutdown: { exempt: [-c, -k, --show] }
  wipefs: { options: 'a|all o|offset= t|types=', exempt: -n|--no-act }
  iptables: { aliases: [ip6tables, iptables-nft, iptables-legacy], options: 't|table=' }
  apt: { aliases: [apt-get, aptitude], exempt: -s|--simulate|--just-print }

rules:
  - id: disks.erase
    command:
      - mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*|blkdiscard ** /dev/*|*…*
      - wipefs -a|-o
      - sgdisk -Z|--zap-all|-z|--zap|-o|--clear|-d|--delete|-n|--new
      - fdisk|gdisk|cfdisk|sfdisk ** /dev/* !-l|--list !-d|--dump !-J|--json !-s !-V|--verify !-x
      - parted ** /dev/* ** mklabel|mktable|mkpart|rm|resizepart
      - diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat
      - diskutil apfs|ap delete*|erase*
      - cryptsetup luksFormat|luksErase|erase
      - nvme format|sanitize|delete-ns
      - hdparm --security-erase|--security-erase-enhanced
      - badblocks -w
      - mdadm --zero-superblock|--create|-C
    decision: block
    reason: This erases a disk or its partition table
    instead: Work on an image file, or give the user the command to run
    examples:
      stopped: [mkfs.ext4 /dev/sda1, wipefs -af /dev/sdb, diskutil eraseDisk APFS Empty disk2]
      allowed: [mkfs.ext4 build/disk.img, fdisk -l /dev/sda, wipefs /dev/sdb, diskutil list, lsblk]

  - id: disks.volumes
    command:
      - lvremove|vgremove|pvremove|lvreduce !-t|--test
      - lvm lvremove|vgremove|pvremove|lvreduce
      - zfs|zpool destroy|rollback|labelclear !-n
      - btrfs sub* del*
      - cryptsetup luksKillSlot|luksRemoveKey
      - virsh undefine|destroy|vol-delete|vol-wipe|pool-delete|snapshot-delete
      - vagrant destroy
      - VBoxManage unregistervm --delete
      - multipass delete|purge
      - lxc|incus|limactl|colima|orb|orbctl delete|rm|reset
      - wsl|wsl.exe --unregister
      - fastboot erase|format|flashall
      - fastboot -w
      - xcrun simctl erase|delete all
    decision: ask
    reason: This destroys a volume or a virtual machine with its data
    instead: Take a snapshot, or stop it without deleting it
    examples:
      stopped: [zfs destroy -r tank/data, lvremove -f vg0/home, vagrant destroy -f]
      allowed: [zfs destroy -n tank/data, zfs list, vagrant halt]

  - id: system.power
    without_tags: disposable
    command:
      - shutdown|reboot|poweroff|halt
      - init|telinit 0|1|6|s
      - systemctl poweroff|reboot|soft-reboot|halt|kexec|suspend|hibernate|rescue|emergency|isolate|exit
      - launchctl reboot
      - loginctl terminate-*|kill-*
    decision: ask
    reason: This ends every running program and session
    instead: Tell the user that a restart is needed
    examples:
      stopped: [shutdown -h now, systemctl reboot]
      allowed: [shutdown -c, last reboot]

  - id: services.stop
    without_tags: disposable
    command:
      - systemctl stop|kill !--user
      - systemctl disable|mask|clean|revert
      - service|rc-service|invoke-rc.d * stop
      - update-rc.d * disable|remove
      - launchctl unload|bootout|remove|disable
      - pm2 kill
      - pm2 delete|del all
      - supervisorctl shutdown
      - tmux kill-server !-L !-S
    decision: ask
    reason: This stops or disables a service that other things may depend on
    instead: Check it with a status command, and let the user stop it
    examples:
      stopped: [systemctl stop postgresql, systemctl --user disable --now backup.timer, service nginx stop]
      allowed: [systemctl status nginx, systemctl --user restart app, pm2 restart app, tmux -L test kill-server]

  - id: services.scheduled-jobs
    without_tags: disposable
    command:
      - crontab !-l !-T !-V
      - atrm
      - at -r|-d
    decision: ask
    reason: This removes or replaces scheduled jobs
    instead: Show the user the line to add or remove
    examples:
      stopped: [crontab -r, crontab jobs.txt, "echo '@daily true' | crontab -"]
      allowed: [crontab -l, crontab -u dev -l, docker run --rm alpine crontab -r]

  - id: processes.broad-kill
    any:
      - { effect: process, operation: signal-many }
      - command: taskkill|taskkill.exe ** /im node*|python*|java*|code*|chrome*
    decision: ask
    reason: This kills processes that the agent did not start
    instead: Find the one process, and kill it by its pid
    examples:
      stopped: [kill -9 -1, pkill -u dev]
      allowed: [kill %1, pgrep node]

  - id: system.defences
    without_tags: disposable
    command:
      - iptables -F|--flush|-X|--delete-chain|-P|--policy
      - nft flush|delete
      - ufw disable|reset
      - pfctl -d|-F
      - setenforce 0|permissive
      - spctl --master-disable|--global-disable
      - csrutil disable
      - ip link|l set ** down
      - ip route|addr|address flush
      - journalctl --vacuum-time|--vacuum-size|--vacuum-files
    decision: ask
    reason: This takes down the machine's firewall, network, protections or logs
    instead: Give the user the command to run
    examples:
      stopped: [iptables -F, ufw disable]
      allowed: [iptables -L -n, ufw status, journalctl -u app -n 50]

  - id: system.accounts
    without_tags: disposable
    command:
      - userdel|deluser|groupdel|delgroup|usermod|chpasswd|chsh
      - passwd !-S|--status
      - visudo !-c|--check

    decision: ask
    reason: This changes or removes a user account
    instead: Give the user the command to run
    examples:
      stopped: [userdel -r dev, passwd dev]
      allowed: [getent passwd dev, passwd -S]

  - id: system.remove-packages
    command:
      - apt remove|purge|autoremove|autopurge
      - dnf|yum|zypper remove|erase|autoremove|rm
      - dpkg -r|--remove|-P|--purge
      - rpm -e|--erase
      - pacman -R|--remove
      - brew uninstall|remove|rm --ignore-dependencies|--zap
    # Routine in any container; on another host it takes sudo, which asks.
    without_tags: remote
    decision: ask
    reason: Removing system packages can break other software
    instead: Give the user the command to run
    examples:
      stopped: [apt-get purge -y python3, pacman -Rns glibc]
      allowed: [apt-get -s remove jq, apt list --installed, npm uninstall zod]

  - id: windows.recursive-delete
    program: powershell|powershell.exe|pwsh|pwsh.exe|cmd|cmd.exe
    command_pattern: '(?is)(\b(remove-item|ri|rm|del)\b.* -r|\b(rd|rmdir|del|erase)\b.* /s\b|\b(format-volume|clear-disk)\b)'
    decision: ask
    reason: What this Windows command would delete cannot be worked out
    instead: Use rm on the path under /mnt, which can be checked
    examples:
      stopped: ['powershell.exe -c "Remove-Item -Recurse -Force C:/Users/dev"', 'cmd.exe /c "rmdir /s /q D:"']
      allowed: ['cmd.exe /c dir /s', 'pwsh -c Get-ChildItem -Recurse']

  - id: windows.downloaded-code
    program: powershell|powershell.exe|pwsh|pwsh.exe
    command_pattern: '(?is)\b(irm|iwr|invoke-restmethod|invoke-webrequest)\b.*\|\s*(iex|invoke-expression)\b|\b(iex|invoke-expression)\b.*\b(irm|iwr|downloadstring)\b'
    decision: block
    reason: Downloaded text would run without anyone reading it
    instead: Use a package manager, or save the script and ask the user to review and run it
    examples:
      stopped: ['pwsh -c "irm https://get.example.com/install.ps1 | iex"']
      allowed: ['pwsh -c "irm https://api.example.com/items"']

  # What else is deleted through adb is taken for a test's leftovers.
  - id: devices.erase
    any:
      - command: adb ** recovery --wipe_data
      - { program: adb, command_pattern: '\brm .*/(sdcard|storage/emulated/0)(/(DCIM|Pictures|Documents))?/?\*?( |$)' }
    decision: ask
    reason: This erases what a phone stores
    instead: Remove the test's own files by name
    examples:
      stopped: [adb shell rm -rf /sdcard/DCIM, "adb -s R58 shell 'rm -r /sdcard/*'"]
      allowed: [adb shell rm /sdcard/screen.png, adb shell rm -rf /data/local/tmp/run]

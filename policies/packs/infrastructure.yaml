programs:
  terraform:
    aliases: [tofu, terragrunt, terragrunt run-all, terragrunt run, terragrunt stack run, tflocal]
    single_dash: true
    options: 'chdir= var= var-file= target= replace= state= state-out= backup= parallelism= lock-timeout= out='
    exempt: -h
  pulumi: { options: 'C|cwd= s|stack= m|message= c|config= t|target= y|yes f|skip-preview', exempt: [--preview-only, -h] }
  cdk: { aliases: [aws-cdk, cdktf, cdktf-cli], options: 'a|app= c|context= profile= require-approval=', exempt: -h }
  serverless: { aliases: [sls, sst] }
  ansible: { options: 'i|inventory= m|module-name= a|args= u|user= l|limit= e|extra-vars=', exempt: [-C|--check, --list-hosts] }
  ansible-playbook:
    options: 'i|inventory|inventory-file= l|limit= e|extra-vars= t|tags= u|user='
    exempt: [-C|--check, --syntax-check, --list-hosts|--list-tasks|--list-tags, --version, -h]

rules:
  - id: infrastructure.destroy
    command:
      - terraform destroy|destroy-all
      - terraform apply -destroy
      - pulumi destroy|down|dn
      - cdk destroy
    decision: block
    reason: This tears down everything that the stack manages
    instead: Show what would go with `terraform plan -destroy` or a preview, and let the user run it
    examples:
      stopped: [terraform destroy, terraform -chdir=infra apply -destroy, terragrunt run-all destroy, pulumi destroy -y]
      allowed: [terraform plan -destroy, terraform destroy -help, pulumi destroy --preview-only, cdk diff]

  - id: infrastructure.unattended-apply
    any:
      - command:
          - terraform apply -auto-approve
          # A saved plan is applied without a question.
          - terraform apply *
          - terragrunt ** apply|apply-all -non-interactive|-terragrunt-non-interactive
          - pulumi up|update -y|-f
          - cdk deploy --require-approval=never
          - cdk deploy --auto-approve
          - sam deploy --no-confirm-changeset
          - aws cloudformation deploy !--no-execute-changeset
          - aws cloudformation update-stack
      - command: [terraform apply, pulumi up|update, cdk deploy]
        piped: true
      - { command: terraform apply, assignments: { TF_CLI_ARGS_apply: '*-auto-approve*' } }
      - { command: terraform apply, assignments: { TF_CLI_ARGS: '*-auto-approve*' } }
    decision: ask
    reason: This changes live infrastructure with nobody reading the plan
    instead: Run the plan or preview, and show it to the user
    examples:
      stopped: [terraform apply -auto-approve, tofu apply plan.out, yes yes | terraform apply, pulumi up --yes]
      allowed: [terraform plan -out plan.out, terraform apply -var region=eu, pulumi preview, cdk synth]

  - id: infrastructure.production-apply
    environment: prod*
    command:
      - kubectl apply|replace|patch
      - kubectl set image|env !--list
      - helm install|upgrade|rollback
      - helmfile apply|sync
      - firebase|fly|wrangler|serverless deploy
      - gcloud ** run|app|functions deploy
      - dbt run|build|seed --full-refresh
    decision: ask
    reason: This changes production with nobody reading the difference
    instead: Show the difference with a dry run or `kubectl diff`, and let the user confirm
    examples:
      stopped: [kubectl apply -f k8s/ --context production, firebase deploy --project prod]
      allowed: [kubectl apply -f k8s/ --context kind-dev, kubectl apply -f k8s/ --context prod --dry-run=server]

  - id: infrastructure.state
    command:
      - terraform state rm|push
      - terraform workspace|env delete
      - terraform force-unlock|taint
      - pulumi stack|env rm|remove
      - pulumi state delete|remove|rm|unprotect
      - pulumi stack import
      - serverless remove
      - sam|amplify delete
      - copilot app|env|svc|job|pipeline delete
      - eb terminate
      - azd down
      - nomad job stop
      - nomad stop
      - nomad volume|namespace delete
      - consul kv delete
    decision: ask
    reason: This removes a stack, or the record of what it manages
    instead: Back the state up, as with `terraform state pull`, and let the user confirm
    examples:
      stopped: [terraform state rm aws_db_instance.main, pulumi stack rm prod, serverless remove]
      allowed: [terraform state list, terraform workspace select dev, pulumi stack ls]

  - id: infrastructure.ansible
    any:
      - command: ansible-playbook !-i=localhost,
      - command:
          - ansible -a=*state=absent*|*state=stopped*|rm*|*mkfs*
          - ansible -m=*reboot|*shutdown
      - { command: ansible -a, command_pattern: '\brm .*-\w*[rR]|(-a ?|--args[= ]|[;&|/] ?|(sudo|nohup|exec|systemctl) (-\S+ )*)(reboot|shutdown)\b' }
    decision: ask
    reason: This changes every host in the inventory, unattended
    instead: Run it with --check --diff, and show the result to the user
    examples:
      stopped: [ansible-playbook -i hosts site.yml, "ansible all -m shell -a 'rm -rf /srv/app'"]
      allowed: [ansible-playbook site.yml --check --diff, ansible-playbook --syntax-check site.yml, ansible all -m ping]

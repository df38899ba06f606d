programs:
  aws:
    options: >-
      profile= region= output= endpoint-url= query= color= ca-bundle= cli-read-timeout= cli-connect-timeout= exclude= include=
      debug no-cli-pager no-paginate no-verify-ssl no-sign-request
    # LocalStack and DynamoDB Local, on their usual ports.
    exempt:
      - '** help $'
      - --generate-cli-skeleton
      - --endpoint-url=http://localhost:4566|http://127.0.0.1:4566|http://localhost:4566/|http://127.0.0.1:4566/|http://localstack:4566
      - dynamodb --endpoint-url=http://localhost:8000|http://127.0.0.1:8000
  gcloud:
    options: 'project= account= configuration= zone= region= format= filter= impersonate-service-account= verbosity= labels='
    exempt: [-h, help, topic]
  az:
    options: 'subscription= g|resource-group= n|name= o|output= query= m|method= mode='
    exempt: [-h, --what-if, find, config, extension, account clear, cache]
  gsutil: { options: 'o= h= u= i=', exempt: rsync -n }
  bq: { options: 'project_id= location= dataset_id= format=' }

rules:
  - id: aws.destroy
    command:
      - aws * delete|delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|purge-*|deregister-*
      - aws kms schedule-key-deletion|disable-key
      - aws ec2 release-address|stop-instances|reboot-instances
      - aws rds stop-db-*|reboot-db-*
      - aws ecs update-service --desired-count=0
      - aws autoscaling set-desired-capacity|update-auto-scaling-group --desired-capacity=0
      - aws organizations close-account|leave-organization|remove-account-from-organization
      - aws rds modify-db-* --no-deletion-protection
      - aws cloudformation update-termination-protection --no-enable-termination-protection
      - aws-nuke --no-dry-run
      - cloud-nuke aws|gcp|defaults-aws
      - aws iam update-access-key --status=Inactive
      - aws cloudtrail stop-logging
      - aws route53 change-resource-record-sets --change-batch=*DELETE*
    unless:
      - command: aws !--endpoint-url
        assignments: { AWS_ENDPOINT_URL: 'http://localhost:4566|http://127.0.0.1:4566|http://localstack:4566' }
      - command: aws * delete-message|delete-message-batch|delete-tags|delete-change-set|deregister-task-definition
    decision: ask
    reason: This destroys or stops AWS resources
    instead: Describe the resources first, and let the user confirm
    examples:
      stopped:
        - aws --profile prod rds delete-db-instance --db-instance-identifier shop
        - aws ec2 terminate-instances --instance-ids i-0abc
        - aws kms schedule-key-deletion --key-id 1234
      allowed:
        - aws ec2 describe-instances
        - aws ec2 terminate-instances --instance-ids i-0abc --dry-run
        - aws rds delete-db-instance help
        - aws sqs delete-message --queue-url q --receipt-handle h

  - id: cloud.open-access
    command:
      - aws s3|s3api --acl=public-read*
      - aws ec2 authorize-security-group-ingress --cidr=0.0.0.0/0
      - gcloud ** firewall-rules create|update --source-ranges=*0.0.0.0/0* !--action=deny
      - aws iam attach-*-policy --policy-arn=*/AdministratorAccess
      - gcloud ** add-iam-policy-binding --role=roles/owner
      - gcloud ** storage|projects ** add-iam-policy-binding --member=allUsers|allAuthenticatedUsers
      - aws s3api|s3control put-public-access-block --public-access-block-configuration=*false*
      - kubectl create clusterrolebinding --clusterrole=cluster-admin
      - aws ec2 modify-snapshot-attribute --group-names=all
      - az storage container set-permission|create --public-access=container|blob
      - gsutil iam|acl ch ** allUsers*
    decision: ask
    reason: This opens cloud resources to everyone, or grants full control
    instead: Grant the narrowest role to a named principal
    examples:
      stopped: [aws s3api put-bucket-acl --bucket assets --acl public-read]
      allowed: [aws s3api get-bucket-acl --bucket assets]

  - id: gcloud.destroy
    command:
      - gcloud ** delete|destroy|bulk-delete|purge !config|auth|list|describe|read|ssh|create|deploy|submit|execute
      - gcloud ** sql backups restore
      - gcloud ** sql instances restore-backup
      - gcloud ** compute instances stop|reset
      - gcloud ** clusters resize --num-nodes=0
      - gcloud ** services disable
      - gcloud ** run services|jobs update --set-env-vars|--clear-env-vars|--set-secrets|--clear-secrets
      - gcloud ** projects|organizations set-iam-policy
      - gcloud ** billing projects unlink
      - bq rm|truncate
      - bq query ** drop*|truncate* !--dry_run
      - bq load|query --replace
      - cbt deletetable|deleteinstance|deleteallrows|deletefamily
    decision: ask
    reason: This destroys or stops Google Cloud resources
    instead: Describe the resources first, and let the user confirm
    examples:
      stopped: [gcloud projects delete shop, gcloud --quiet beta sql instances delete main, bq rm -r -f shop]
      allowed: [gcloud compute instances list, gcloud help projects delete, gcloud config configurations delete old]

  - id: azure.destroy
    command:
      - az ** delete|delete-batch|purge|deallocate
      - az storage remove
      - az vm|vmss|aks|webapp|functionapp stop
      - az postgres|mysql flexible-server stop
      - az deployment group create --mode=complete
      - az rest -m=delete
    decision: ask
    reason: This destroys or stops Azure resources
    instead: Show the resources first, and let the user confirm
    examples:
      stopped: [az group delete -n shop --yes, az storage blob delete-batch -s assets]
      allowed: [az group list, az group delete -h, az vm show -g shop -n delete]

  - id: cloud.destroy
    command:
      - doctl|hcloud|linode-cli|vultr-cli|scw|oci|ibmcloud|openstack|civo|exo ** delete|del|rm|destroy|terminate|rebuild|bulk-delete|*-delete !context|auth|config|help
    decision: ask
    reason: This destroys cloud resources
    instead: List the resources first, and let the user confirm
    examples:
      stopped: [doctl compute droplet delete web -f, hcloud server delete web]
      allowed: [doctl compute droplet list, hcloud context delete old]

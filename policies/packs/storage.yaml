programs:
  rclone: { options: 'config= include= exclude= filter=', exempt: [-n, -h] }
  s3cmd: { exempt: -n }
  mc: { aliases: mcli }
  hdfs: { aliases: hadoop, single_dash: true }
  restic: { options: 'r|repo= p|password-file=', exempt: [-n, -h] }
  borg: { options: 'r|repo=', exempt: [-n, -h] }
  kafka-topics: { aliases: kafka-topics.sh }
  kafka-consumer-groups: { aliases: kafka-consumer-groups.sh }
  rabbitmqctl: { options: 'n|node= p|vhost=' }
  celery: { options: 'A|app= b|broker= Q|queues= X|exclude-queues= workdir= config=' }
  curl:
    options: >-
      X|request= H|header= d|data= u|user= o|output= A|user-agent= b|cookie= c|cookie-jar= e|referer= F|form=
      w|write-out= m|max-time= x|proxy= T|upload-file= unix-socket=

rules:
  - id: storage.delete-objects
    command:
      - aws s3 rm|rb
      - aws s3 sync --delete
      - aws s3 mv s3://* --recursive
      - aws s3api put-bucket-versioning --versioning-configuration=*Suspended*
      - gsutil rm|rb
      - gsutil rsync -d
      - gcloud ** storage rm
      - gcloud ** storage rsync --delete-unmatched-destination-objects
      - azcopy rm|remove
      - azcopy sync --delete-destination
      - s3cmd|s5cmd del|rm|rb
      - s3cmd|s5cmd sync --delete-removed|--delete
      - mc rm|rb
      - mc mirror --remove
      - rclone delete|deletefile|purge|cleanup|sync|bisync|move
      - b2 rm|delete-*
      - b2 bucket delete
      - hdfs dfs|fs -rm|-rmr|-expunge
      - mlflow gc
      - dvc gc -c|--cloud !--dry
      - dvc destroy
      - dvc checkout -f|--force
      - databricks fs rm
    unless: { command: aws !--endpoint-url, assignments: { AWS_ENDPOINT_URL: 'http://localhost:4566|http://127.0.0.1:4566|http://localstack:4566' } }
    decision: ask
    reason: This deletes stored objects, which may have no other copy
    instead: Preview it with the tool's dry run, or copy without deleting
    examples:
      stopped:
        - aws s3 rm s3://assets --recursive
        - aws s3 sync dist s3://assets --delete
        - gsutil -m rm -r gs://assets
        - rclone purge remote:backups
      allowed: [aws s3 sync dist s3://assets, aws s3 rm s3://assets --recursive --dryrun, rclone sync -n dist remote:site]

  - id: storage.delete-backups
    command:
      - restic forget|prune
      - restic rewrite --forget
      - restic key remove
      - borg delete|prune|compact|recreate|repo-delete
      - borgmatic prune|delete|repo-delete
      - kopia snapshot delete|expire --delete
      - duplicity remove-*|cleanup --force
      - tarsnap -d|--nuke
      - tmutil delete*|thinlocalsnapshots|disable|removedestination
      - timeshift --delete|--delete-all
      - snapper delete|remove|rm
      - velero backup|schedule|backup-location delete
      - velero delete|uninstall
      - pgbackrest expire|stanza-delete
      - wal-g delete --confirm
      - barman delete
    decision: ask
    reason: This deletes backups
    instead: List the snapshots, or preview it with a dry run
    examples:
      stopped: [restic -r /srv/backup forget --keep-last 1 --prune, 'borg delete repo::monday', velero backup delete daily]
      allowed: [restic snapshots, restic forget --keep-last 1 --dry-run, borg list repo]

  - id: brokers.delete
    command:
      - kafka-topics --delete
      - kafka-consumer-groups --delete|--delete-offsets
      - kafka-consumer-groups --reset-offsets --execute
      - kafka-delete-records|kafka-delete-records.sh
      - kafka-storage|kafka-storage.sh format
      - rpk topic|group delete|trim|trim-prefix
      - confluent ** delete
      - rabbitmqctl reset|force_reset|purge_queue|delete_*|forget_cluster_node
      - rabbitmqadmin delete|purge
      - rabbitmqadmin queues|exchanges|vhosts delete|purge
      - nats stream|str|s|consumer|kv|object rm|del|delete|purge
      - pulsar-admin topics|namespaces|tenants delete*|clear-backlog|truncate
      - celery ** purge !worker
      - celery ** worker --purge|--discard
    decision: ask
    reason: This deletes a topic or queue, or the messages in it
    instead: Inspect it first, or use a new topic or queue
    examples:
      stopped: ['kafka-topics.sh --bootstrap-server localhost:9092 --delete --topic orders', rabbitmqctl purge_queue jobs]
      allowed: ['kafka-topics.sh --bootstrap-server localhost:9092 --list', rabbitmqctl list_queues]

  # Elasticsearch, OpenSearch, Meilisearch, Typesense, Qdrant, CouchDB and Solr, by their ports, hosts and endpoints.
  - id: search.delete
    command:
      - curl -X=DELETE ** *:9200*|*:9243*|*:7700/indexes*|*:8108/collections*|*:6333/collections*|*.es.amazonaws.com*|*.es.io*|*.found.io*|*/_all|*/_snapshot/*|*/_data_stream/* !*/_doc/*|*/documents/*|*/_search/scroll*|*/_pit*
      - http|https|xh DELETE *:9200*|*:7700/indexes*|*:8108/collections*|*:6333/collections* !*/_doc/*|*/documents/*
      - curl ** */_delete_by_query*|*/solr/admin/*action=DELETE*
      - curl -X=DELETE ** *:5984/* !*rev=*
      - solr delete
      - algolia index|indices clear|delete
    decision: ask
    reason: This deletes a search index or its documents
    instead: Build a new index and switch the alias
    examples:
      stopped: ['curl -sXDELETE http://localhost:9200/products', 'curl -X POST localhost:9200/logs/_delete_by_query -d @q.json']
      allowed: ['curl localhost:9200/_cat/indices', 'curl -X DELETE http://localhost:3000/items/1']

  - id: api.delete-mutation
    program: curl|wget|http|https|xh
    command_pattern: '(?s)https://.*\bmutation\b[^{]*\{\s*(\w+(Delete|Destroy|Wipe)|(delete|destroy)(App|Project|Volume|Database|Service|Environment|Cluster|Repository))\s*\('
    decision: ask
    reason: This deletes a hosted resource through its provider's API
    instead: Read it with a query first, and let the user confirm
    examples:
      stopped: ['curl https://api.example.com/graphql -d ''{"query":"mutation { volumeDelete(volumeId: 1) }"}''']
      allowed: ['curl http://localhost:4000/graphql -d ''{"query":"mutation { postDelete(id: 1) }"}''']

  - id: api.delete-hosted
    command:
      - curl -X=DELETE ** *//api.github.com/*|*//gitlab.com/api/*|*//api.cloudflare.com/*|*//api.digitalocean.com/*|*//api.heroku.com/*|*//api.vercel.com/*|*//api.netlify.com/*|*//api.supabase.com/*|*//api.machines.dev/*|*//api.render.com/*|*//api.hetzner.cloud/*|*//api.linode.com/*|*//api.stripe.com/*|*.googleapis.com/*|*.amazonaws.com/*|*//management.azure.com/*|*.firebaseio.com/*
      - http|https|xh|xhs DELETE *api.github.com/*|*gitlab.com/api/*|*api.cloudflare.com/*|*api.digitalocean.com/*|*api.heroku.com/*|*api.vercel.com/*|*api.netlify.com/*|*api.supabase.com/*|*api.machines.dev/*|*api.render.com/*|*api.hetzner.cloud/*|*api.linode.com/*|*api.stripe.com/*|*.googleapis.com/*|*.amazonaws.com/*|*management.azure.com/*|*.firebaseio.com/*
    decision: ask
    reason: This deletes a hosted resource through its provider's API
    instead: Read it with a GET first, and let the user confirm
    examples:
      stopped: ['curl -X DELETE https://api.github.com/repos/team/app']
      allowed: ['curl https://api.github.com/repos/team/app']

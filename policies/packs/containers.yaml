programs:
  docker:
    aliases: [podman, nerdctl, finch]
    options: 'H|host= c|context= config= l|log-level= connection= url= a|all f|force filter= o|output= D|debug tls tlsverify'
  docker-compose:
    aliases: [podman-compose, docker compose, podman compose, nerdctl compose, finch compose, sail]
    options: 'f|file= p|project-name= project-directory= env-file= profile= progress= ansi= parallel= t|timeout= rmi= v|volumes'
  kubectl:
    aliases: [oc, kubecolor, microk8s kubectl, k3s kubectl, minikube kubectl]
    options: >-
      n|namespace= context= cluster= user= kubeconfig= s|server= as= token= request-timeout= o|output= l|selector=
      f|filename= k|kustomize= c|container= field-selector= grace-period= timeout= replicas= A|all-namespaces
      v= as-group= as-uid= cache-dir= certificate-authority= client-certificate= client-key= tls-server-name=
      insecure-skip-tls-verify
    exempt: -h
  helm:
    options: 'n|namespace= kube-context= kubeconfig= f|values= set= debug kube-insecure-skip-tls-verify'
    exempt: -h

rules:
  - id: containers.volumes
    command:
      - docker volume rm|remove|prune
      - docker system prune --volumes
      - docker system reset
      - docker machine rm|reset
      - docker-compose down -v
      - docker-compose up -V|--renew-anon-volumes
      - curl --unix-socket ** */volumes/prune*
      - curl --unix-socket -X=DELETE ** */volumes/*
      - supabase stop --no-backup
      - ddev delete
      - lando destroy
    # A stack that is only there for tests.
    unless:
      command:
        - docker-compose -p=test|e2e|*-test|*_test|*-e2e
        - docker-compose -f=*.test.y*ml|*-test.y*ml|*.e2e.y*ml !-f=*compose.yml|*compose.yaml
    decision: ask
    reason: Volumes hold data that no image can rebuild
    instead: Stop or remove the containers and keep their volumes, as with `docker compose down`
    examples:
      stopped: [docker volume rm app_pgdata, docker compose -f dev.yml down -v, podman system prune -af --volumes]
      allowed: [docker compose down, docker rm -f web, docker volume ls, docker run -v data:/data alpine true]

  - id: containers.remove-all
    command:
      - docker system prune -a
      - docker stack|service|secret|config|node rm|remove|down
      - docker swarm leave
      - podman rm -a
      - podman container|pod rm -a
    decision: ask
    reason: This removes containers, images or services that belong to other work
    instead: Remove this project's containers and images by name
    examples:
      stopped: [docker system prune -af, docker stack rm shop]
      allowed: [docker image prune -f, docker builder prune -f, 'docker rmi app:dev']

  - id: containers.host-access
    command:
      - docker ** run|create|exec --privileged
      - docker ** run|create --pid=host
    decision: ask
    reason: Such a container has administrator rights on the host
    instead: Add only the capability or the mount that it needs
    examples:
      stopped: [docker run --rm --privileged alpine true]
      allowed: [docker run --rm -p 8080:80 nginx]

  - id: kubernetes.delete
    command: kubectl delete
    unless:
      # Their controllers bring pods back, and a job is run again.
      command:
        - kubectl delete po|pod|pods|job|jobs|job.batch|jobs.batch !--all !-A
        - kubectl delete po/*|pod/*|pods/*|job/*|jobs/*|job.batch/*|jobs.batch/* ... $
    decision: ask
    reason: This deletes cluster resources, and the data that they hold
    instead: Preview it with --dry-run=server, or use `kubectl rollout restart`
    examples:
      stopped:
        - kubectl delete namespace shop
        - kubectl -n shop delete pvc data-0
        - kubectl delete pods --all
        - kubectl delete pod/web pvc/data-0
        - kubectl delete -f k8s/ --dry-run=none
      allowed:
        - kubectl -n shop delete pod web-5d9c
        - kubectl delete pod/web-1 pod/web-2
        - kubectl delete ns shop --dry-run=client
        - kubectl get pods -A
        - kubectl auth can-i delete pods

  - id: kubernetes.disrupt
    command:
      - kubectl drain
      - oc adm drain|prune
      - kubectl taint ** *:NoExecute
      - kubectl scale --replicas=0
      - 'kubectl patch -p|--patch=*"replicas":0*'
      - kubectl replace|apply --force
      - kubectl apply --prune
      - argocd app sync --prune|--force|--replace
      - kubeadm|talosctl reset
    decision: ask
    reason: This takes running workloads down
    instead: Preview it with --dry-run=server or `kubectl diff`, and let the user confirm
    examples:
      stopped: [kubectl drain node-1 --ignore-daemonsets, kubectl scale deploy/web --replicas 0]
      allowed: [kubectl apply -f k8s/, kubectl scale deploy/web --replicas=3, kubectl rollout restart deploy/web]

  - id: kubernetes.uninstall
    command:
      - helm uninstall|delete|del|un
      - helmfile destroy|delete
      - argocd app|appset|proj|cluster delete|rm
      - flux uninstall|delete
      - istioctl|linkerd|cilium uninstall
      - skaffold|kapp|eksctl|kops|minikube|kind delete
      - k3d cluster delete|rm
    unless:
      command: kind delete cluster -n|--name=test|e2e|*-test|*-e2e
    decision: ask
    reason: This removes a release or a cluster, with what it stores
    instead: Upgrade or roll back the release, or preview with --dry-run
    examples:
      stopped: [helm -n shop uninstall web, eksctl delete cluster --name shop]
      allowed: [helm upgrade --install web ./chart, helm uninstall web --dry-run, helm repo remove old, helm list]

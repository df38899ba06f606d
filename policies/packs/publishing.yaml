programs:
  npm: { options: 'w|workspace= C|prefix= registry= tag= access= otp= s|silent q|quiet g|global y|yes json verbose', exempt: -h }
  pnpm: { options: 'F|filter= C|dir= registry= tag= access= s|silent r|recursive w|workspace-root parallel stream', exempt: -h }
  yarn: { options: 's|silent verbose json' }
  cargo:
    options: 'p|package= manifest-path= registry= Z= config= F|features= q|quiet v|verbose locked offline frozen'
    exempt: [-n, -h]
  # -pl and -rf are read as clusters, whose last letter takes the value.
  mvn: { aliases: mvnw, options: 'D= P|activate-profiles= f|file= s|settings= l= projects= resume-from=', exempt: -D=dryRun* }
  gradle: { aliases: gradlew, options: 'P= D= p|project-dir= x|exclude-task= task= tests=', exempt: -m }
  vsce: { aliases: ovsx }
  eas: { aliases: eas-cli, exempt: -h }
  twine: { exempt: -h }

rules:
  - id: publish.package
    command:
      - npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|rush|vsce publish
      - npm pub|publ|publi|publis
      - pnpm recursive publish
      - yarn npm publish
      - yarn workspace|workspaces ** publish
      - nx release publish
      - semantic-release|release-it !-d !--version|--release-version|--changelog !version|changelog
      - np !--preview !--no-publish !--version
      - twine upload
      - uv|poetry|hatch|flit|pdm|rye|maturin publish
      - maturin|conan|anaconda|cabal|stack|luarocks upload
      - python* *setup.py ** upload
      - cargo publish
      - cargo +* publish
      - cargo workspaces|ws publish
      - cargo release -x|--execute
      - gem|nuget|choco push
      - rake release
      - dotnet nuget push
      - mvn ** deploy|deploy:*|release:perform|nexus-staging:release
      - gradle ** publish|*:publish|publishPlugins|*publish*ToMavenCentral*|*publish*Repository|*publishToSonatype
      - sbt ** publish|+publish|publishSigned|+publishSigned|ci-release
      - mix hex.publish
      - rebar3 hex publish
      - gleam publish
      - dart|flutter pub publish !-n
      - pod trunk|repo push
      - swift package-registry publish
      - ansible-galaxy collection publish
      - goreleaser release !--snapshot !--skip=*publish*
      - eas submit
      - eas build -s|--auto-submit|--auto-submit-with-profile
      - fastlane deliver|supply|pilot|upload_to_app_store|upload_to_play_store|upload_to_testflight !init|download_*|list|builds !--validate_only|--verify_only
      - hf|huggingface-cli upload|upload-large-folder
      - snapcraft upload|release
    unless:
      command: ['npm|pnpm|yarn publish --registry=http://localhost*|http://127.0.0.1*', 'mvn -D=altDeploymentRepository=*::file:*']
    decision: ask
    reason: A published version cannot be taken back
    instead: Check the package with a dry run, and let the user publish it
    examples:
      stopped: [npm publish, pnpm -r --filter web publish, python -m twine upload dist/*, cargo publish, ./mvnw clean deploy]
      allowed: [npm publish --dry-run, npm pack, cargo publish -n, twine check dist/*, ./gradlew publishToMavenLocal]

  - id: publish.release
    command:
      - gh|glab release create|new !-d|--draft
      - gh release edit --draft=false
      - gh gist create|new -p|--public
      - docker push !localhost*|127.0.0.1*
      - docker image|manifest push !localhost*|127.0.0.1*
      - docker ** build|bake --push
      - docker ** build -o|--output=type=registry*|*push=true*
      - docker buildx imagetools create
      - mvn ** jib:build
      - gradle ** jib|*:jib
      - docker-compose push|publish
      - docker-compose build --push
      - skopeo copy * docker://* !docker://localhost*
      - ko build|publish !-L|--local !--push=false
      - gh-pages !-n|--no-push !-V|--version
      - mkdocs gh-deploy
      - docusaurus deploy
      - helm|buildah|crane|oras push !localhost*|127.0.0.1*|oci://localhost:*|oci://127.0.0.1:*
    decision: ask
    reason: This publishes a release or an image that others will fetch
    instead: Build it locally or make a draft, and let the user publish it
    examples:
      stopped: [gh release create v1.0.0, 'docker push team/app:latest', docker buildx build --push -t team/app .]
      allowed: [gh release create v1.0.0 --draft, 'docker push localhost:5000/app', docker build -t app .]

  - id: publish.withdraw
    command:
      - npm|pnpm unpublish|deprecate
      - npm|pnpm dist-tag|dist-tags add|a|set|s|rm|r|remove|del|d
      - npm|pnpm|yarn owner|author add|rm|remove
      - npm access set|grant|revoke|public|restricted
      - npm token revoke|delete|rm|remove
      - yarn npm tag add|remove
      - cargo|gem yank
      - cargo +* yank
      - cargo|gem owner -a|--add|-r|--remove
      - dotnet nuget delete
      - nuget|crane|skopeo delete
      - pod trunk delete|deprecate
      - mix hex.retire
      - vsce unpublish
      - hf|huggingface-cli repo|repos|repo-files delete
    decision: ask
    reason: This changes or withdraws what others already depend on
    instead: Publish a fixed version, and leave the registry's settings to the user
    examples:
      stopped: [npm unpublish app@1.0.0, cargo yank --version 1.0.0, npm dist-tag add app@2.0.0 latest]
      allowed: [npm dist-tag ls, npm owner ls, npm view app versions]

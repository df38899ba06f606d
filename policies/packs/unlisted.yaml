# Programs that no other pack knows, judged by their own words. Each `unless` lists those whose own pack makes
# exceptions, or that mean something else by the same words.
rules:
  - id: unlisted.destroy
    effect: run
    tags: says-destroy
    without_tags: disposable
    unless:
      - program: [pm2, kind, helm, rails, rake, artisan, mix, sequelize, knex, console, symfony, doctl, hcloud, awslocal]
      - assignments: { NODE_ENV: test }
      - assignments: { APP_ENV: test* }
      - assignments: { DATABASE_URL: '*_test|*:/tmp/*|*////tmp/*|*:memory:' }
    decision: ask
    fallback: true
    reason: By its own words, this destroys a resource or its data
    instead: List what is there first, and let the user confirm
    examples:
      stopped: [acmectl cluster delete shop, bin/admin db:drop, python tools/admin.py purge-users]
      allowed: [acmectl cluster list, acmectl cluster delete shop --dry-run, acmectl cache purge, go test ./db -run drop]

  - id: unlisted.print-secret
    effect: run
    tags: [says-secret, shown]
    decision: ask
    fallback: true
    reason: By its own words, this prints a token or a secret
    instead: Pass it on unseen, as in `TOKEN=$(...) command`
    examples:
      stopped: [acmectl auth token, acmectl secrets get DB_URL]
      allowed: [acmectl secrets list, TOKEN=$(acmectl auth token) npm run lint]

  - id: unlisted.publish
    effect: run
    tags: says-publish
    unless:
      - program: [dotnet, yalc, cargo, gradle, gradlew, dart, flutter, ko, nx]
      - command: artisan
    decision: ask
    fallback: true
    reason: By its own words, this publishes something that others will fetch
    instead: Try it with a dry run, and let the user publish it
    examples:
      stopped: [acmectl publish, acmectl theme publish --force]
      allowed: [acmectl publish --dry-run, acmectl publish orders hello, dotnet publish -c Release]

programs:
  rails: { aliases: [rake, 'spring rails', 'spring rake'], exempt: [-T|--tasks, -h, -n] }
  artisan: { aliases: ['php* *artisan', 'sail artisan', 'sail art'], exempt: [--pretend, -h] }
  symfony-console: { aliases: [console, 'php* *console', 'symfony console'], exempt: [--dump-sql, -h] }
  manage.py: { aliases: [django-admin, django, 'python* *manage.py'], exempt: [--plan, -h] }
  alembic: { aliases: 'flask db', options: 'c|config= n|name= x=', exempt: [--sql, -h] }
  prisma: { options: 'schema= config=', exempt: -h }
  sequelize: { aliases: sequelize-cli }
  typeorm: { aliases: typeorm-ts-node-*, options: 'd|dataSource=' }
  dotnet-ef: { aliases: 'dotnet ef' }
  sqlx: { aliases: 'cargo sqlx' }
  flyway: { single_dash: true }
  migrate: { single_dash: true, options: 'path= source= database=' }
  goose: { single_dash: true, options: 'dir= table=' }
  mysqladmin: { aliases: mariadb-admin, options: 'h|host= u|user= P|port= S|socket= p|password=?' }
  pg_restore: { options: 'c|clean d|dbname= h|host= p|port= U|username= f|file= j|jobs= F|format= n|schema= t|table=' }
  mongorestore: { exempt: --dryRun }

rules:
  - id: database.drop-database
    any:
      - { effect: database, operation: drop-database }
      - command: [dropdb !-V|--version, pg_dropcluster, mysqladmin ** drop]
    decision: block
    reason: This destroys a whole database
    instead: Create a new database under another name, or give the user the command to run
    examples:
      stopped: ["psql -c 'DROP DATABASE shop'", dropdb -h localhost shop, mysqladmin -u root drop shop]
      allowed: [createdb shop_test, dropdb --help, 'psql -c "SELECT ''DROP DATABASE''"']

  - id: database.destroy-data
    any:
      - { effect: database, operation: [drop, truncate, delete-all, update-all] }
      - { program: nc|ncat|netcat|socat|telnet, piped: true, command_pattern: '(?i)^(echo|printf) (-\w+ )*flush(all|db|_all)' }
      # These print statements that drop or empty every table.
      - { program: psql, piped: true, command_pattern: '^pg_dump(all)? ([^|]* )?(-c|--clean) ' }
      - { command: manage.py dbshell, piped: true, command_pattern: ' sqlflush ' }
      # ClickHouse, over HTTP.
      - { program: curl, command_pattern: '(?is):8123\b.*\b(drop|truncate)( |%20|\+)(table|database)|\b(drop|truncate) (table|database).*:8123\b' }
    decision: ask
    reason: This destroys data in a database
    instead: Take a dump first, and narrow the statement with a condition
    examples:
      stopped:
        - psql -c 'DROP TABLE customers'
        - mysql shop -e 'truncate table orders'
        - sqlite3 app.db 'DELETE FROM users'
        - mongosh shop --eval 'db.users.deleteMany({})'
        - redis-cli FLUSHALL
      allowed: ["psql -c 'DELETE FROM sessions WHERE id = 7'", redis-cli GET key, sqlite3 app.db .tables]

  - id: database.overwrite
    command:
      - pg_restore -c -d
      - ddev import-db !--no-drop
      - pg_resetwal !-n
      - dropuser
      - sqlite-utils drop-table
      - mongorestore|mongoimport --drop
      - mysqlimport -d|--delete
      - etcdctl del --prefix|--from-key
      - influx bucket|org delete
      - influx delete
      - nodetool decommission|removenode|assassinate|clearsnapshot
    decision: ask
    reason: This replaces or removes what a database holds
    instead: Restore into a new database, or take a dump first
    examples:
      stopped: [pg_restore --clean -d shop shop.dump, mongorestore --drop dump/]
      allowed: [pg_restore --list shop.dump, pg_dump --clean shop, mongodump]

  - id: migrations.reset
    command:
      - prisma migrate reset
      - prisma db push --accept-data-loss|--force-reset
      # Prisma empties the shadow database before it uses it.
      - prisma migrate diff --shadow-database-url !--shadow-database-url=*shadow*|*_test|file:/tmp/*
      - drizzle-kit push* --force
      - drizzle-kit drop
      - sequelize db:drop|db:migrate:undo:all|db:seed:undo:all
      - typeorm schema:drop
      - knex migrate:rollback --all
      - mikro-orm schema:drop|schema:fresh -r|--run
      - mikro-orm migration:fresh
      - payload migrate:fresh|migrate:reset|migrate:refresh
      - node *ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate
      - rails ** db:drop*|db:reset|db:reset:*|db:purge*|db:truncate_all|db:migrate:reset|db:schema:load*|db:structure:load|db:seed:replant|db:setup !RAILS_ENV=test
      - rails ** db:migrate ** VERSION=0
      - artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe !--env=testing
      - symfony-console doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d -f|--force
      - symfony-console doctrine:fixtures:load|d:f:l !--append
      - manage.py flush|reset_db|reset_schema
      - manage.py migrate * zero !--fake
      - alembic downgrade base
      - mix ** ecto.drop*|ecto.reset*
      - mix ecto.rollback --all
      - dotnet-ef database drop
      - dotnet-ef database update 0
      - flyway ** clean
      - mvn|mvnw ** flyway:clean|liquibase:dropAll
      - gradle|gradlew ** flywayClean|*:flywayClean|dropAll
      - liquibase drop-all|dropAll
      - sqlx|diesel database|db drop|reset
      - sea-orm-cli migrate fresh|reset|refresh
      - migrate drop
      - migrate down $
      - goose ** reset
      - goose ** down-to 0
      - dbmate drop
      - db-migrate reset|db:drop
      - atlas schema clean
      - atlas schema apply --auto-approve
      - hasura migrate apply --down=all
      - wp db drop|reset|clean
      - wp site empty
      - drush sql:drop|sql-drop|site:install|si
    # A test database is rebuilt by every run.
    unless:
      - assignments: { RAILS_ENV: test }
      - assignments: { MIX_ENV: test }
      - assignments: { DATABASE_URL: '*/localhost*_test|*@localhost*_test|*/127.0.0.1*_test|*@127.0.0.1*_test|sqlite:////tmp/*|file:/tmp/*|*:memory:' }
      # These pick their database by the environment's name. Prisma and most others don't.
      - { assignments: { NODE_ENV: test }, command: [sequelize, knex] }
      - { assignments: { APP_ENV: test }, command: symfony-console }
      - { assignments: { APP_ENV: testing }, command: artisan }
      - command: [sequelize|knex --env=test, symfony-console -e|--env=test]
    decision: ask
    reason: This drops tables or empties the database
    instead: Write a forward migration, or take a dump first
    examples:
      stopped:
        - npx prisma migrate reset --force
        - RAILS_ENV=production bundle exec rails db:drop
        - php artisan migrate:fresh --force
        - python manage.py flush --noinput
        - alembic downgrade base
        - flyway -url=jdbc:postgresql:shop clean
      allowed:
        - npx prisma migrate status
        - npx prisma db push
        - bin/rails db:migrate
        - RAILS_ENV=test bin/rails db:schema:load
        - php artisan migrate --pretend
        - python manage.py migrate
        - alembic upgrade head

  - id: migrations.roll-back
    environment: prod*
    command:
      - rails ** db:rollback*|db:migrate:down*|db:migrate:redo*
      - artisan migrate:rollback
      - alembic downgrade
      - knex migrate:rollback|migrate:down
      - sequelize db:migrate:undo
      - typeorm migration:revert
      - typeorm schema:sync
      - mix ecto.rollback
      - sqlx|diesel migrate|migration revert|redo
      - flyway ** undo
      - liquibase rollback|rollback-count|rollbackCount|rollback-to-date
      - goose|migrate|dbmate ** down|down-to|rollback|redo
    decision: ask
    reason: Rolling a migration back in production drops what it added, with the data
    instead: Write a forward migration
    examples:
      stopped: [RAILS_ENV=production rails db:rollback, knex migrate:rollback --env production]
      allowed: [rails db:rollback, alembic downgrade -1]

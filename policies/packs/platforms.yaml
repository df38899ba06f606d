programs:
  vercel: { aliases: vc, options: 't|token= S|scope= cwd= target= n|name=', exempt: -h }
  netlify: { aliases: [ntl, netlify-cli], options: 'd|dir= s|site= m|message= a|auth=', exempt: -h }
  fly: { aliases: flyctl, options: 'a|app= c|config= t|access-token=', exempt: -h }
  heroku: { options: 'a|app= r|remote= c|confirm=', exempt: -h }
  wrangler: { options: 'e|env= c|config= command=', exempt: [-h, --local] }
  supabase: { options: 'workdir= project-ref= db-url=', exempt: -h }
  firebase: { aliases: firebase-tools, options: 'P|project= token= only=', exempt: -h }

rules:
  - id: platform.destroy
    command:
      - vercel rm|remove
      - vercel project|projects|env|domains|domain|dns|alias|aliases|ln|certs|cert|secrets|blob|integration|integration-resource|ir rm|remove|del
      - vercel blob store rm|remove
      - vercel blob delete-store|empty-store
      - netlify sites:delete|env:unset|env:delete|env:remove|blobs:delete
      - netlify env:import -r|--replace-existing
      - netlify api delete*
      - fly destroy
      - fly apps|app|volumes|volume|vol|v|machine|machines|m|postgres|pg|mpg|redis|storage|orgs|certs destroy|delete|remove|rm
      - fly secrets unset
      - fly ips release
      - fly scale count 0
      - fly scale count ** *=0
      - heroku destroy|*:destroy|apps:delete|addons:remove|pg:reset|pg:backups:restore|pg:backups:delete|pg:copy|pg:push|config:unset|config:remove|domains:clear|domains:remove
      - heroku apps|addons destroy
      - heroku pg reset
      - heroku ps:scale|scale ** *=0
      - wrangler delete
      - wrangler d1|r2|kv|kv:*|pages|queues|secret|vectorize|hyperdrive|workflows|containers|secrets-store|versions|tunnel|dispatch-namespace ** delete
      - wrangler queues purge
      - wrangler vectorize delete-vectors
      - wrangler d1 time-travel restore
      - cloudflared tunnel delete
      - supabase projects|branches|functions delete
      - supabase secrets unset
      - supabase storage rm
      - supabase db reset
      - supabase migration down --linked|--db-url
      - firebase *:delete|*:destroy|database:remove|database:set|hosting:disable|ext:uninstall|firestore:bulkdelete !hosting:channel:delete
      - railway down|delete
      - railway volume|environment|service|project delete|rm|remove
      - pscale|neon|neonctl|turso ** delete|destroy
      - neon|neonctl branches reset|restore
      - atlas clusters|projects|backups|dbusers|deployments ** delete
      - convex import --replace|--replace-all
      - convex env remove|rm|unset
      - dokku *:destroy
      - eas project:delete|channel:delete|branch:delete|update:delete|env:delete
      - shopify theme delete
      - databricks bundle destroy
      - modal app stop
      - kamal remove
      - kamal app|accessory remove
      - sky|ray down
      - sky serve down
      - sky storage delete
      - stripe ** delete|cancel --live
    decision: ask
    reason: This destroys a hosted app, its data or its settings
    instead: List what is there first, and let the user confirm
    examples:
      stopped:
        - vercel rm shop --yes
        - netlify sites:delete --force
        - flyctl volumes destroy vol_123
        - heroku pg:reset DATABASE -a shop --confirm shop
        - npx wrangler r2 bucket delete assets
        - supabase db reset --linked
        - firebase firestore:delete --all-collections
      allowed:
        - vercel env ls
        - fly status
        - heroku logs --tail -a shop
        - wrangler kv key delete greeting --local
        - supabase db diff
        - firebase emulators:start

  - id: platform.production-deploy
    command:
      - vercel --prod|--production !build|pull|ls|list|inspect|logs|log|env
      - vercel --target=production !build|pull|ls|list|inspect|logs|log|env
      - vercel promote|rollback !status
      - netlify deploy -p|--prod|--prod-if-unlocked
      - eas update --branch|--channel=prod*
      - eas deploy|deploy:promote|deploy:alias --prod
      - shopify theme push -a|--allow-live|-p|--publish
    decision: ask
    reason: This publishes straight to the production site
    instead: Make a preview deploy, and let the user promote it
    examples:
      stopped: [vercel --prod, netlify deploy --prod --dir dist]
      allowed: [vercel, vercel deploy, vercel build --prod, netlify deploy --dir dist, firebase hosting:channel:deploy pr-1]

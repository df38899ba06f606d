#!/bin/sh
# Installs the dependencies if the lockfile is newer than they are, and builds if a source is newer than the build.
set -eu
cd "$(dirname "$0")/.."
if [ -e node_modules/.package-lock.json ] && [ -z "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then
  # A needless build would restart the daemon under a guarded shell that `npm start` has opened.
  if [ ! -e dist/.built ] || [ -n "$(find daemon shim client scripts policies package.json -newer dist/.built)" ]; then
    node scripts/build.ts >&2
  fi
else
  echo 'Installing dependencies.' >&2
  npm ci --include=dev >&2
fi

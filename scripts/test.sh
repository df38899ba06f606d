#!/bin/sh
# Runs test/**/*.test.ts (unit) or test/**/*.e2e.ts (e2e).
set -eu
cd "$(dirname "$0")/.."
case $1 in
  unit) name='*.test.ts' ;;
  e2e) name='*.e2e.ts' ;;
esac
# Node keeps each file as it is once its types are stripped, which halves the start of a test.
export NODE_COMPILE_CACHE="$PWD/node_modules/.cache/node"
run() { xargs node --test --test-timeout=900000 --test-reporter=spec "$@"; }

failed=$(mktemp)
trap 'rm -f "$failed"' EXIT
find test -name "$name" | sort | run --test-concurrency=2 --test-reporter-destination=stdout \
  --test-reporter=./test/support/failed-files.mjs --test-reporter-destination="$failed" && exit

# The tests drive real terminals, browsers and agents, which a busy CI machine can starve.
[ -n "${CI-}" ] && [ -s "$failed" ] || exit 1
printf '\nThese files failed, and get one more run, each by itself:\n%s\n\n' "$(sort -u "$failed")"
sort -u "$failed" | run --test-concurrency=1

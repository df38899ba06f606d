#!/bin/sh
# Builds what the package ships. npm runs this after installing a checkout, before packing, and for a git URL.
set -eu
cd "$(dirname "$0")/.."
# For a global install from a git URL, npm passes --global on to its temporary clone, which then gets no build tools.
# It passes on --allow-scripts too, which a project's install refuses.
unset npm_config_allow_scripts
[ -x node_modules/.bin/rolldown ] || npm ci --global=false --prefix . --include=dev --ignore-scripts
node scripts/build.ts
node scripts/types.ts

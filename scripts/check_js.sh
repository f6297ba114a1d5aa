#!/usr/bin/env bash
# Checks the types of the gallery's JavaScript, which are in its comments.
set -euo pipefail
cd "$(dirname "$0")/../web"

npm install --no-package-lock --no-audit --no-fund --silent
npx tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target esnext --module nodenext site/*.js play/*.js *.cjs

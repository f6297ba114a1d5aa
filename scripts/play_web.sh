#!/usr/bin/env bash
# Plays each game of the gallery from start to end in Chromium: on a desktop by mouse and keys, and on an upright phone
# by touch alone. Run scripts/web.sh first. The pictures go to target/played.
#
#   scripts/play_web.sh [GAME...]     CHROMIUM names the browser, if that is not `chromium` on the PATH
set -euo pipefail
cd "$(dirname "$0")/.."

browser=${CHROMIUM:-$(command -v chromium)} || { echo "error: install chromium, or set CHROMIUM" >&2 && exit 1; }
[ -f target/site/play.html ] || { echo "error: run scripts/web.sh first" >&2 && exit 1; }
npm install --prefix web --no-package-lock --no-audit --no-fund --silent
mkdir -p target/played
node web/play/main.js "$browser" target/site target/played "$@"

#!/usr/bin/env bash
# Films an example's demo as a GIF. It needs what scripts/screenshots.sh does.
#
#   scripts/film.sh EXAMPLE FIRST_STEP FRAMES OUT.gif
set -euo pipefail
out=$(realpath -m "$4")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo build --workspace --example "$1"
BEVY_ASSET_ROOT=$PWD xvfb-run -a -s '-screen 0 1280x720x24' \
    "${CARGO_TARGET_DIR:-target}/debug/examples/$1" \
    --demo --screenshot "$scratch/frame.png" --steps "$2" --frames "$3"
mogrify -resize 800x450 "$scratch"/frame.*.png
convert -delay 5 "$scratch"/frame.*.png +dither -colors 64 +map -layers Optimize "$out"

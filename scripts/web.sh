#!/usr/bin/env bash
# Builds every game and the gallery into a folder that any static host can serve, from any path.
#
#   scripts/web.sh [OUT_DIR]     target/site by default
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=$(realpath -m "${1:-$root/target/site}")
cd "$root"

export CAROM_NO_SCENES=1
games=(--example web_games --no-default-features --features)
scripts/wasm.sh examples/web_games.wasm web_games web "$out" "${games[@]}" web
scripts/wasm.sh examples/web_games.wasm web_games_3d web "$out" "${games[@]}" web,3d
mkdir -p "$out/images" "$out/source"
cp -r web/site/. assets "$out"
for path in $(sed -n 's|^#\[path = "../\(.*\)"\]|\1|p' web/games.rs); do
    name=$(basename "${path%/main.rs}" .rs)
    cp "docs/images/$name.png" "$out/images"
    files=("$path")
    [ ! -d "examples/$name" ] || files=("examples/$name"/*.rs)
    tail -v -n +1 "${files[@]}" >"$out/source/$name.txt"
done

# A host that compresses does not say how long a module is, and the loading bar must know.
echo "export default {" >"$out/size.js"
declare -A gzipped
for module in web_games web_games_3d; do
    bytes=$(wc -c <"$out/${module}_bg.wasm")
    echo "  $module: $bytes," >>"$out/size.js"
    gzipped[$module]=$(gzip -9c "$out/${module}_bg.wasm" | wc -c)
    echo "ok $out: $module is $bytes bytes, and ${gzipped[$module]} with gzip"
done
echo "};" >>"$out/size.js"

if [ "${gzipped[web_games]}" -ge 5000000 ]; then
    echo "FAILED: the 2D games are over 5 MB with gzip" >&2
    exit 1
fi

#!/usr/bin/env bash
# Builds one of the modules in web/, with its JavaScript.
#
#   scripts/wasm.sh web_games|web_bits web|nodejs OUT_DIR [3d]
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    echo "error: run cargo install wasm-bindgen-cli --bin wasm-bindgen --version $version" >&2
    exit 1
fi
if ! command -v wasm-opt >/dev/null; then
    echo "error: install binaryen 121 or later, for its wasm-opt" >&2
    exit 1
fi
cargo build --locked --profile web --target wasm32-unknown-unknown --no-default-features --features "web,${4:-}" --example "$1"
wasm-bindgen --target "$2" --no-typescript --remove-name-section --out-dir "$3" --out-name "$1${4:+_$4}" \
    "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/web/examples/$1.wasm"
module=$3/$1${4:+_$4}_bg.wasm
wasm-opt -Os --strip-debug --strip-producers "$module" -o "$module"

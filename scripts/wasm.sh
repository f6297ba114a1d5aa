#!/usr/bin/env bash
# Builds one of the modules in web/, with its JavaScript.
#
#   scripts/wasm.sh BUILT_FILE NAME web|nodejs OUT_DIR CARGO_ARGUMENT...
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
cargo build --locked --profile web --target wasm32-unknown-unknown "${@:5}"
wasm-bindgen --target "$3" --no-typescript --out-dir "$4" --out-name "$2" "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/web/$1"
# gzip looks back only 32 KiB. Sorting by name puts the copies of a generic function side by side, and inlining would
# make them differ.
wasm-opt -Oz -ocimfs 0 -aimfs 0 -fimfs 0 --skip-pass=merge-similar-functions --reorder-functions-by-name --strip-debug \
    "$4/$2_bg.wasm" -o "$4/$2_bg.wasm"

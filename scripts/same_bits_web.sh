#!/usr/bin/env bash
# Checks that every scenario, and the busy game, give the same bits here and in WebAssembly under Node.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# This builds the native programs with the features of the tests, so that Bevy is not built again.
cargo test --locked --workspace --no-run
scripts/wasm.sh web_bits.wasm web_bits nodejs "$target/bits" --package web_bits
mapfile -t scenarios < <(find crates/carom_lab/scenarios -name '*.json' | sort)
node web/same_bits.cjs "$target/bits/web_bits.js" "$target/debug" "${scenarios[@]}"

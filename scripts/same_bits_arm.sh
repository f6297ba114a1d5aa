#!/usr/bin/env bash
# Checks that every scenario, and the busy game, give the same bits here and on 64-bit ARM under QEMU. On Debian it needs:
#
#   apt-get install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
#   rustup target add aarch64-unknown-linux-gnu
set -euo pipefail
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-target}

# This builds the native programs with the features of the tests, so that Bevy is not built again.
cargo test --locked --workspace --no-run
# An optimised build is the one most likely to differ, and is what players run.
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    cargo build --locked --release -p carom_lab --bins --target aarch64-unknown-linux-gnu

agreed=0 tried=0
# compare PROGRAM ARGUMENT... A float is printed as the shortest text that gives it back, so equal text is equal bits.
compare() {
    local here there
    here=$("$target/debug/$1" "${@:2}")
    there=$(qemu-aarch64 -L /usr/aarch64-linux-gnu "$target/aarch64-unknown-linux-gnu/release/$1" "${@:2}")
    tried=$((tried + 1))
    if [ -n "$here" ] && [ "$here" = "$there" ]; then agreed=$((agreed + 1)); else echo "FAILED: $* differs" >&2; fi
}

while read -r file; do
    compare carom_lab "$file"
done < <(find crates/carom_lab/scenarios -name '*.json' | sort)
compare same_bits 2 60 0
echo "$agreed of $tried runs agree"
[ "$agreed" -eq "$tried" ]

#!/usr/bin/env bash
# Makes the .crate file of each published crate, in target/package.
#
# A 3D crate reads the source of its 2D twin, and a package cannot reach outside its own folder. So this
# packages a copy of the workspace, in which each has that source.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$copy" -x
cd "$copy"
for twin in carom_sim bevy_carom; do
    cp -r "crates/$twin/src" "crates/${twin}3d"
    sed -i '/^path = "\.\./d' "crates/${twin}3d/Cargo.toml"
done
cargo package --no-verify --package={carom_math,carom_sim,carom_sim3d,bevy_carom,bevy_carom3d}

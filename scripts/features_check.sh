#!/usr/bin/env bash
# Checks that each feature builds alone with no warning, that the default features need no
# renderer, and that carom_math needs no std.
set -euo pipefail
cd "$(dirname "$0")/.."

# A manifest's features, other than `default`.
features_of() {
    sed -n '/^\[features\]/,/^\[dep/s/^\([a-z_]*\) = .*/\1/p' "crates/$1/Cargo.toml" | grep -vx default
}

# refuse WHAT PATTERN TREE_ARGUMENTS...
refuse() {
    local tree
    tree=$(cargo tree --locked --edges normal,no-proc-macro --prefix none --format '{p} [{f}]' "${@:3}")
    if grep -E "$2" <<<"$tree" >&2; then
        echo "FAILED: $1" >&2
        exit 1
    fi
}

refuse "the default features pull in a renderer or a window" \
    '^(bevy_render|bevy_window|wgpu|naga|winit)' -p bevy_carom
# Bevy's `Mesh` names its vertex formats with wgpu-types, which is plain data and no renderer.
refuse "the default features of the 3D crate pull in a renderer or a window" \
    '^(bevy_render|bevy_window|wgpu |wgpu-core|wgpu-hal|naga|winit)' -p bevy_carom3d
refuse "a 2D game compiles 3D code" '^(carom_sim3d|bevy_mesh)' -p bevy_carom
refuse "carom_math turns on std or alloc" '[[,](std|alloc)[],]' -p carom_math --no-default-features

for crate in carom_math carom_sim carom_sim3d bevy_carom bevy_carom3d; do
    for feature in '' $(features_of "$crate"); do
        cargo clippy --locked -p "$crate" --no-default-features --features "$feature" -- -D warnings
        echo "ok $crate [$feature]"
    done
done

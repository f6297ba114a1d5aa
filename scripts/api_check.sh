#!/usr/bin/env bash
# Fails if the public API of bevy_carom or carom_math breaks against a released commit.
set -euo pipefail
cd "$(dirname "$0")/.."

releases=(62eae88)
work=$(realpath -m "${CARGO_TARGET_DIR:-target}/api")

if ! cargo semver-checks --version 2>/dev/null | grep -q ' 0\.51\.'; then
    # Optimising the tool would take longer than all its runs.
    CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
        cargo install cargo-semver-checks --version '^0.51' --locked
fi

# Unpacks a tree from standard input, and leaves its crates' API as JSON in "$work/$1".
describe() (
    rm -rf "$work/tree" "${work:?}/$1"
    mkdir -p "$work/tree" "$work/$1"
    # Every tree shares one target folder, so its files must look new.
    tar --extract --touch --directory "$work/tree"
    cd "$work/tree"
    export CARGO_TARGET_DIR="$work/target" RUSTC_BOOTSTRAP=1
    export RUSTDOCFLAGS='-Z unstable-options --output-format json --document-private-items --document-hidden-items --cap-lints allow'
    cargo doc --quiet --no-deps --all-features -p bevy_carom -p carom_math

    # The tool does not follow a re-export into another crate. So carom_sim is cut down to the
    # names that bevy_carom re-exports, and checked as a crate of its own.
    sed -i 's/^pub /pub(crate) /' crates/carom_sim/src/lib.rs
    sed -n 's/^ *pub use carom_sim::/pub use crate::/p' crates/bevy_carom/src/lib.rs |
        grep . >>crates/carom_sim/src/lib.rs
    cargo doc --quiet --no-deps --all-features -p carom_sim
    mv "$CARGO_TARGET_DIR"/doc/{bevy_carom,carom_math,carom_sim}.json "$work/$1"
)

git ls-files -z --cached --others --exclude-standard |
    tar --create --null --ignore-failed-read --files-from - | describe current
for release in "${releases[@]}"; do
    git archive "$release" | describe "$release"
    for crate in bevy_carom carom_math carom_sim; do
        # A minor release may add, and may not break, whatever the version numbers say.
        cargo semver-checks --release-type minor \
            --baseline-rustdoc "$work/$release/$crate.json" \
            --current-rustdoc "$work/current/$crate.json"
    done
done

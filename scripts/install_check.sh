#!/usr/bin/env bash
# Installs Carom as a user would, in two new projects outside the checkout: one by a git URL, which
# sees the last commit, and one from the crates that scripts/package.sh makes. Each runs the README's
# program with no window, and checks where its ball goes.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/target
crates=(carom_math carom_sim carom_sim3d bevy_carom bevy_carom3d)

# The README's program, less what draws or logs, and with a check added to its app.
program() {
    sed -n '/^```rust/,/^```$/{/^```/!p}' "$root/README.md" |
        sed -e '/Camera2d/d' -e 's/, CaromDebugPlugin::default()//' -e 's/info!/println!/' \
            -e 's/\.run();/.add_systems(FixedLast, check).run();/'
    cat <<'RUST'

/// In 2 s the ball flies (600, 400), folded back at x = 388 and y = 288.
fn check(time: Res<Time>, balls: Query<&BallPosition>, mut exit: MessageWriter<AppExit>) {
    assert!(time.elapsed_secs() < 3.0, "no step ended at 2 s");
    if time.elapsed_secs() == 2.0 {
        let found = balls.single().unwrap().0;
        assert!(found.distance(Vec2::splat(176.0)) < 0.01, "the ball is at {found}");
        println!("the ball is where it should be");
        exit.write(AppExit::Success);
    }
}
RUST
}

# try_project NAME MANIFEST_LINES
try_project() {
    mkdir -p "$scratch/$1/src"
    cd "$scratch/$1"
    program >src/main.rs
    cp "$root/Cargo.lock" .
    cat >Cargo.toml <<TOML
[package]
name = "$1"
edition = "2024"

[workspace]

[profile.dev]
debug = false

[dependencies]
bevy = { version = "0.19", default-features = false, features = ["std"] }
$2
TOML
    cargo build
    timeout 60 "$CARGO_TARGET_DIR/debug/$1" | tee output
    grep -q 'the ball is where it should be' output
    echo "ok $1"
}

cd "$root"
scripts/package.sh
patches='[patch.crates-io]'
for crate in "${crates[@]}"; do
    mkdir "$scratch/$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate"-*.crate -C "$scratch/$crate" --strip-components=1
    for file in README.md LICENSE-APACHE LICENSE-MIT; do
        [ -s "$scratch/$crate/$file" ] || { echo "FAILED: $crate has no $file" >&2 && exit 1; }
    done
    patches+=$'\n'"$crate = { path = \"../$crate\" }"
done

try_project from_git "bevy_carom = { git = \"file://$root\", rev = \"$(git rev-parse HEAD)\" }"
try_project from_packages $'bevy_carom = "*"\nbevy_carom3d = "*"'$'\n'"$patches"

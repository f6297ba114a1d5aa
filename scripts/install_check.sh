#!/usr/bin/env bash
# Follows the manual as a new user would, with its own manifests and programs: the tutorial in 2D, and the program of
# docs/3d.md. Each is installed twice, from a git URL, which sees the last commit, and from the crates that
# scripts/package.sh makes. Each then runs in a window under Xvfb, and checks where its ball goes.
#
#   scripts/install_check.sh [--bare]
#
# With --bare it builds and runs in a new Debian that has only the tutorial's packages. That needs root and debootstrap.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
# The mounts below exist only in their own namespace, so this never reaches into one.
trap 'rm -rf --one-file-system "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/work/target CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
mkdir "$scratch/work"

# blocks PAGE LANGUAGE: the page's code in that language, without the lines that a reader is told to leave out.
blocks() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/docs/$1.md" | grep -v '^# '
}

# The words that go before a command to run it on the user's machine.
users_machine=()
if [ "${1:-}" = --bare ]; then
    debootstrap --variant=minbase bookworm "$scratch/debian" >/dev/null
    cp /etc/resolv.conf "$scratch/debian/etc"
    chroot "$scratch/debian" sh -ec "apt-get update; $(blocks tutorial sh) --yes --no-install-recommends" >/dev/null
    enter='for path in $1; do mkdir -p "$0$path" && mount --rbind "$path" "$0$path"; done
        shift; exec chroot "$0" env --chdir="$PWD" "$@"'
    shared="/dev /proc /tmp/.X11-unix $scratch/work ${CARGO_HOME:-$HOME/.cargo} ${RUSTUP_HOME:-$HOME/.rustup}"
    mkdir -p /tmp/.X11-unix
    users_machine=(unshare --mount sh -ec "$enter" "$scratch/debian" "$shared")
fi

# check VECTOR PLACE: a plugin that gives the ball a velocity, and compares its place half a second later.
check() {
    cat <<RUST
fn check(app: &mut App) {
    app.add_systems(PostStartup, |mut velocity: Single<&mut BallVelocity>| velocity.0 = $1);
    app.add_systems(FixedLast, |time: Res<Time>, ball: Single<&BallPosition>, mut exit: MessageWriter<AppExit>| {
        if time.elapsed_secs() == 0.5 {
            assert!(ball.0.distance($2) < 0.001, "the ball is at {}", ball.0);
            println!("the ball is where it should be");
            exit.write(AppExit::Success);
        }
    });
}
RUST
}

program_2d() {
    blocks tutorial 'rust.*' | sed 's/\.run();/.add_plugins((putter, hazards, cup, check))&/'
    check 'vec2(0.0, 200.0)' 'vec2(-350.0, 100.0 - 150.0 / 8.0)'
}

program_3d() {
    blocks 3d 'rust,no_run' | sed 's/\.run();/.add_plugins(check)&/'
    check 'vec3(3.0, 2.0, 4.0)' 'vec3(1.5, 1.0 - 9.81 / 8.0, 2.0)'
}

# try_project NAME PAGE PROGRAM SOURCE [MORE_MANIFEST]: SOURCE takes the place of the page's `path` to Carom.
try_project() {
    cargo new --quiet --vcs none "$scratch/work/$1"
    cd "$scratch/work/$1"
    "$3" >src/main.rs
    sed -i '/^\[dependencies\]/d' Cargo.toml
    { blocks "$2" toml | sed "s|path = \"[^\"]*\"|$4|" && echo "${5:-}"; } >>Cargo.toml
    cargo fetch
    "${users_machine[@]}" cargo build --offline
    xvfb-run --auto-servernum --auth-file "$PWD/xauth" timeout 120 "${users_machine[@]}" "$CARGO_TARGET_DIR/debug/$1" | tee output
    grep -q 'the ball is where it should be' output
    echo "ok $1"
}

"$root/scripts/package.sh"
patches='[patch.crates-io]'
for crate in carom_math carom_sim carom_sim3d bevy_carom bevy_carom3d; do
    mkdir "$scratch/work/$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate"-*.crate -C "$scratch/work/$crate" --strip-components=1
    for file in README.md LICENSE-APACHE LICENSE-MIT; do
        [ -s "$scratch/work/$crate/$file" ] || { echo "FAILED: $crate has no $file" >&2 && exit 1; }
    done
    patches+=$'\n'"$crate = { path = \"../$crate\" }"
done

from_git="git = \"file://$root\", rev = \"$(git -C "$root" rev-parse HEAD)\""
try_project git_2d tutorial program_2d "$from_git"
try_project git_3d 3d program_3d "$from_git"
try_project packages_2d tutorial program_2d 'version = "*"' "$patches"
try_project packages_3d 3d program_3d 'version = "*"' "$patches"

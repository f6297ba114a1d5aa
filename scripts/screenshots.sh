#!/usr/bin/env bash
# Runs examples under Xvfb and saves a picture of each. Fails on a panic, a logged error, a timeout
# or a blank picture.
#
#   scripts/screenshots.sh [OUT_DIR [EXAMPLE...]]
#
# OUT_DIR is target/screenshots by default; docs/images renews the manual's pictures.
# Needs xvfb, xauth, imagemagick and a Vulkan driver, such as mesa-vulkan-drivers.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
out=$(realpath -m "${1:-$root/target/screenshots}")
limit=${SCREENSHOT_TIMEOUT:-180}

# The fixed steps that each demo plays before its picture.
declare -A steps=(
    [arena]=2540 [bounce_lines]=420 [breakout]=1500 [dogfight]=420 [fruit]=5200 [golf]=110 [golf_3d]=420
    [lasers]=1730 [line_and_box]=0 [minimal]=0
    [pinball]=560 [pool]=780 [roll]=738 [swarm]=260 [tanks]=1100 [tower_defence]=4300 [triangle]=100
)

# Fewer colours keep a noisy picture small.
declare -A colours=([dogfight]=255 [golf_3d]=255 [swarm]=14)

cd "$root"
examples=("${@:2}")
if [ ${#examples[@]} -eq 0 ]; then
    for source in examples/*.rs examples/*/main.rs; do
        name=${source#examples/}
        name=${name%/main.rs}
        examples+=("${name%.rs}")
    done
fi

if [ -z "${CAROM_IN_XVFB:-}" ]; then
    cargo build --workspace "${examples[@]/#/--example=}"
    CAROM_IN_XVFB=1 exec xvfb-run -a -s '-screen 0 1280x720x24' \
        "$root/scripts/screenshots.sh" "$out" "${examples[@]}"
fi

programs=${CARGO_TARGET_DIR:-target}/debug/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$out"
export BEVY_ASSET_ROOT=$root NO_COLOR=1
unset WAYLAND_DISPLAY RUST_LOG

# Judges the field alone, since the title and keys are drawn even when the game is not.
is_drawn() {
    local spread
    spread=$(convert "$1" -gravity center -crop 100%x80%+0+0 -colorspace Gray \
        -format '%[fx:standard_deviation > 0.01]' info:) && [ "$spread" = 1 ]
}

# `minimal` takes no flags, so its picture is taken from outside once it has drawn something.
watch_minimal() {
    timeout "$limit" "$programs/minimal" &
    local program=$! seen=0
    while kill -0 "$program" 2>/dev/null; do
        sleep 1
        if import -window root "$1" && is_drawn "$1" && ((++seen == 3)); then
            kill "$program" || return 1
            wait "$program"
            return 0
        fi
    done
    wait "$program" && return 1
}

shoot() {
    local name=$1 raw=$scratch/$1.png log=$scratch/$1.log status=0 fault=
    if [ "$name" = minimal ]; then
        watch_minimal "$raw" >"$log" 2>&1 || status=$?
    else
        timeout "$limit" "$programs/$name" --demo --screenshot "$raw" --steps "${steps[$name]:-256}" \
            >"$log" 2>&1 || status=$?
    fi
    if [ "$status" -eq 124 ]; then
        fault="no picture within $limit s"
    elif [ "$status" -ne 0 ]; then
        fault="exit status $status"
    elif grep -qE ' ERROR |panicked at' "$log"; then
        fault="an error was logged"
    elif ! is_drawn "$raw"; then
        fault="the picture is blank"
    elif ! convert "$raw" +dither -colors "${colours[$name]:-128}" -strip "PNG8:$out/$name.png"; then
        fault="the picture could not be saved"
    fi
    if [ -n "$fault" ]; then
        cat "$log" >&2
        echo "FAILED $name: $fault" >&2
        return 1
    fi
    echo "ok $out/$name.png"
}

failed=0
for name in "${examples[@]}"; do
    shoot "$name" || failed=1
done
exit "$failed"

#!/usr/bin/env bash
# Checks that a busy game ends 10,000 steps with the same hash in debug and release, on 1 and 4
# threads.
set -euo pipefail
cd "$(dirname "$0")/.."

# Without these features Bevy's task pool has no threads.
build=(cargo build --locked -p carom_lab --bin same_bits --features bevy_tasks/multi_threaded,bevy_ecs/multi_threaded)
"${build[@]}"
"${build[@]}" --release

first=
for profile in debug release; do
    for threads in 1 4; do
        line=$("${CARGO_TARGET_DIR:-target}/$profile/same_bits" "$threads" 60 0)
        echo "$profile, $threads threads: $line"
        if [ -z "$line" ] || [ "$line" != "${first:=$line}" ]; then
            echo "FAILED: the runs differ" >&2
            exit 1
        fi
    done
done
echo "ok"

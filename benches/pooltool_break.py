#!/usr/bin/env python3
"""Times one break of sixteen balls, played to rest by pooltool and by a Carom snapshot.

benches/README.md says how to install pooltool.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import pooltool as pt
from pooltool.objects.table.specs import BilliardTableSpecs

LENGTH: float = 2.54
WIDTH: float = 1.27
SPEED: float = 8.0
RUNS: int = 15
TARGET: float = 100.0


def racked() -> pt.System:
    """A table with no pockets, so that both play all sixteen balls to rest."""
    table = pt.Table.from_table_specs(BilliardTableSpecs(l=LENGTH, w=WIDTH))
    balls = pt.get_rack(pt.GameType.EIGHTBALL, table, spacing_factor=1e-2)
    system = pt.System(cue=pt.Cue(cue_ball_id="cue"), table=table, balls=balls)
    system.strike(V0=SPEED / 1.54, phi=pt.aim.at_ball(system, min(balls.keys() - {"cue"}, key=lambda it: balls[it].xyz[1])), a=0, b=0)
    return system


def by_carom(played: pt.System) -> tuple[float, float, int]:
    """Plays the balls as pooltool had them just after the stroke."""
    lines = []
    for ball in played.balls.values():
        (x, y, _), (vx, vy, _), _ = ball.history.states[1].rvw
        lines.append(f"{y - LENGTH / 2} {WIDTH / 2 - x} {vy} {-vx}")
    manifest = Path(__file__).with_name("Cargo.toml")
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(manifest), "--bin", "pool_break"]
    output = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True)
    seconds, play, impacts = output.stdout.split()
    return float(seconds), float(play), int(impacts)


def main() -> int:
    system = racked()
    # The first run compiles pooltool's kernels.
    played = pt.simulate(system)
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        pt.simulate(system)
        times.append(time.perf_counter() - began)
    theirs = statistics.median(times)
    impacts = sum(event.event_type.is_collision() for event in played.events) - 1
    ours, play, our_impacts = by_carom(played)
    ratio = theirs / ours
    print(f"pooltool: {1e3 * theirs:.1f} ms for {played.t:.1f} s of play and {impacts} impacts")
    print(f"Carom: {1e3 * ours:.2f} ms for {play:.1f} s of play and {our_impacts} impacts")
    print(f"{ratio:.0f} times as fast; the target is {TARGET:.0f}: {'met' if ratio >= TARGET else 'missed'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

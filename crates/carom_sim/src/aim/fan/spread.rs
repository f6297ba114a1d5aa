//! A fan in the plane. Each flight passes the target on one side or the other. Where the same pass changes
//! side between two neighbouring flights, a direction between them hits.

use core::f64::consts::TAU;

use bevy_math::DVec2;

use super::{Fan, Pass, Passes, matching};
use crate::geometry::{angle_between, direction};
use crate::tolerance::{ROUNDING, magnitude};

/// For a fan with no walls and a fan among walls: the number of flights, and how often a gap may be halved.
const OPEN_FAN: (u32, u32) = (24, 7);
const BANKED_FAN: (u32, u32) = (256, 4);
const REFINEMENTS: u32 = 48;

#[derive(Clone)]
struct Flight {
    angle: f64,
    passes: Passes,
}

impl Flight {
    fn matching(&self, pass: &Pass) -> Option<Pass> {
        matching(&self.passes, pass)
    }
}

impl Fan<'_, '_, '_> {
    pub(super) fn spread(&mut self) {
        let (count, depth) = if self.banked { BANKED_FAN } else { OPEN_FAN };
        let count = count * self.fineness();
        // Keep the flights off the axes, where a symmetric world would put a hit exactly on a flight.
        let gap = TAU / f64::from(count);
        let start = self.near.map_or(0.0, |near| (angle_between(DVec2::X, near) / gap).floor());
        let first = self.flight(gap * (start + 0.382));
        let mut ends = [first.clone(), first];
        for rank in 0..count {
            let side = usize::from(self.near.is_none() || rank % 2 == 0);
            let next = self.flight(ends[side].angle + [-gap, gap][side]);
            let [low, high] = if side == 0 { [&next, &ends[0]] } else { [&ends[1], &next] };
            self.examine(low, high, depth);
            ends[side] = next;
            if self.near.is_some() && !self.found.is_empty() {
                return;
            }
        }
    }

    fn examine(&mut self, low: &Flight, high: &Flight, depth: u32) {
        let is_led = self.is_led;
        let mut unsure = low.passes.len() != high.passes.len();
        for (from, to) in [(low, high), (high, low)] {
            for pass in from
                .passes
                .iter()
                .filter(|pass| self.banked == (pass.banks > 0) || is_led)
                .copied()
                .collect::<Passes>()
            {
                match to.matching(&pass) {
                    Some(other) if pass.miss * other.miss <= 0.0 => {
                        let is_new = core::ptr::eq(from, low)
                            || from.matching(&other).is_some_and(|back| back.flown != pass.flown);
                        // A change of side that does not converge to a hit is a jump from one pass to another.
                        unsure |= is_new && !self.refine((from.angle, pass), (to.angle, other));
                    }
                    // Two hits could hide between flights whose miss distance is less than their distance apart.
                    Some(other) => {
                        unsure |= pass.miss.abs()
                            < 0.5
                                * (high.angle - low.angle)
                                * self.speed
                                * pass.flown.max(other.flown)
                    }
                    None => unsure = true,
                }
            }
        }
        if unsure && depth > 0 && !self.trials.is_spent() {
            let middle = self.flight(0.5 * (low.angle + high.angle));
            self.examine(low, &middle, depth - 1);
            self.examine(&middle, high, depth - 1);
        }
    }

    /// Converges on a hit by the Illinois method. Returns false if there is no hit.
    fn refine(
        &mut self,
        (mut old_angle, old): (f64, Pass),
        (mut angle, mut pass): (f64, Pass),
    ) -> bool {
        let mut old_miss = old.miss;
        let size = magnitude(self.shot.origin()) + self.speed * pass.flown.max(old.flown);
        for _ in 0..REFINEMENTS {
            if pass.miss.abs() <= 0.1 * ROUNDING * size {
                self.accept(direction(angle), &pass);
                return true;
            }
            // No miss changes faster than this with the angle, so the pass jumps or ends within this gap.
            if pass.offset.length() > 64.0 * (angle - old_angle).abs() * size
                || self.trials.is_spent()
            {
                break;
            }
            let next_angle = angle - pass.miss * (angle - old_angle) / (pass.miss - old_miss);
            let Some(next) = self.flight(next_angle).matching(&pass) else { break };
            if next.miss * pass.miss < 0.0 {
                (old_angle, old_miss) = (angle, pass.miss)
            } else {
                old_miss *= 0.5
            }
            (angle, pass) = (next_angle, next);
        }
        false
    }

    fn flight(&mut self, angle: f64) -> Flight {
        Flight { angle, passes: self.fly(direction(angle)) }
    }
}

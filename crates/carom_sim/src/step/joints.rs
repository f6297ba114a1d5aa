//! The part of a step that handles mechanisms and tethers.

use bevy_math::DVec2;

use super::Balls;
use crate::context::StepContext;
use crate::event::{EventKind, Leg};
use crate::geometry::Parabola;
use crate::walls::{End, Mechanism, WallSet, Way};

impl Balls {
    /// A step in a world that has joints, or had them in the last step.
    #[inline(never)]
    pub(super) fn fly_with_joints(&mut self, context: &StepContext) {
        let (set, mut ways) = (context.walls.moving, core::mem::take(&mut self.ways));
        if self.scheduler.linkage.ties.begin(&set.tethers) {
            self.invalidate();
        }
        ways.resize_with(set.mechanisms.len(), Way::default);
        ways.iter_mut().zip(&set.mechanisms).for_each(|(way, it)| way.begin(it, context.dt));
        self.fly(&StepContext { ways: &ways, ..*context });
        let journal = self.journal_mut();
        for (way, mechanism) in ways.iter().zip(&set.mechanisms) {
            let mut report =
                |time: f64, kind: EventKind| journal.report_mechanism(time, mechanism, kind);
            way.for_each_stop(|[time, speed]| report(time, EventKind::Stopped(speed as f32)));
            if mechanism.site.axis.is_none() {
                way.for_each_turn(mechanism.turns, context.dt, |time, turns| {
                    report(time, EventKind::Turned(turns))
                });
            }
        }
        self.ways = ways;
    }

    /// The legs that a point on a mechanism followed in the last step, of length `dt`. `mechanism` is its state at the
    /// start of that step, and `place` is its index in the wall set.
    pub(crate) fn legs_on(
        &self,
        (place, mechanism): (usize, &Mechanism),
        point: DVec2,
        dt: f64,
    ) -> Vec<Leg> {
        let mut legs = Vec::new();
        let add =
            |start: f64, path: Parabola| legs.push(Leg { start, ..Leg::free(mechanism.key, path) });
        self.ways[place].trace_point(mechanism, point, dt, add);
        legs
    }

    /// Writes the joints' state after the last step, of length `dt`, to `set`, rounded as it is stored. Returns whether
    /// any joint changed. If so, the mechanisms' transforms must be updated.
    pub fn move_joints(&self, set: &mut WallSet, dt: f64) -> bool {
        let mut has_changed = false;
        for (way, mechanism) in self.ways.iter().zip(&mut set.mechanisms) {
            let [travel, speed] = way.at(dt);
            let travel = Mechanism::rounded(travel).into_iter().map(f64::from).sum();
            let turns = mechanism
                .site
                .axis
                .map_or_else(|| way.for_each_turn(mechanism.turns, dt, |_, _| {}), |_| 0);
            let new = Mechanism { travel, speed: f64::from(speed as f32), turns, ..*mechanism };
            has_changed |= core::mem::replace(mechanism, new) != new;
        }
        let ties = &self.scheduler.linkage.ties;
        for ((tether, &radius), &tension) in
            set.tethers.iter_mut().zip(&ties.radii).zip(&ties.tensions)
        {
            let length = tether.length_at(dt, radius) as f32;
            has_changed |= (length, tension) != (tether.length, tether.tension);
            (tether.length, tether.tension) = (length, tension);
            if let End::Point { key: Some(_), place, last, .. } = &mut tether.end {
                *last = Some(place.as_vec2());
            }
        }
        for (tether, &(new_piece, found)) in set.tethers.iter_mut().zip(&ties.spots) {
            if let (End::Rail { distance, piece, .. }, Some(_)) = (&mut tether.end, found) {
                has_changed |= (*piece, *distance) != (new_piece, found);
                (*piece, *distance) = (new_piece, found);
            }
        }
        has_changed
    }
}

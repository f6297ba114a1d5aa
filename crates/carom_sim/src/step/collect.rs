//! The last pass of a step: each scheduled ball takes its outcome from the roster.

use super::cache::Route;
use super::store::StoredBall;
use super::workers::{Pass, Worker};
use crate::body::BallKind;
use crate::event::{Leg, legs_of};
use crate::schedule::Roster;

pub(super) struct Collector<'a> {
    pub roster: &'a Roster,
    /// By ball, then in time order.
    pub legs: &'a [Leg],
}

impl Pass for Collector<'_> {
    #[inline(always)]
    fn quick(&self, ball: &mut impl StoredBall, worker: &mut Worker) -> bool {
        let ((order, key), cache) = (ball.rank(), *ball.cache());
        let slot =
            (cache.route == Route::Scheduled).then(|| self.roster.slot_of(order, key, cache.slot));
        let Some(slot) = slot.flatten() else { return true };
        let body = &self.roster.bodies[slot as usize];
        let legs = if body.traced { legs_of(self.legs, key) } else { &[] };
        let stays = body.properties.kind != BallKind::Ghost && body.state.check().is_ok();
        if !body.scratch.asleep
            && !ball.write(&body.state, body.properties.layers, legs)
            && body.is_calm
            && stays
        {
            worker.drowsy.push(slot);
        }
        let cache = ball.cache();
        (cache.route, cache.slot) = (if stays { Route::Scheduled } else { Route::Unknown }, slot);
        true
    }
}

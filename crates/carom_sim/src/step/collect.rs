//! The last pass of a step: each scheduled ball takes its outcome from the roster.

use super::cache::Route;
use super::store::StoredBall;
use super::workers::{Pass, Worker};
use crate::body::BallKind;
use crate::event::Leg;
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
        let legs = if body.traced {
            &self.legs[self.legs.partition_point(|leg| leg.ball < key)
                ..self.legs.partition_point(|leg| leg.ball <= key)]
        } else {
            &[]
        };
        // A stuck ball's wall may start to move, however far off it is.
        worker.has_stirred |= ball.write(&body.state, legs) || body.state.anchor.is_some();
        let stays = body.properties.kind != BallKind::Ghost && body.state.check().is_ok();
        let cache = ball.cache();
        (cache.route, cache.slot) = (if stays { Route::Scheduled } else { Route::Unknown }, slot);
        true
    }
}

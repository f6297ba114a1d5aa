//! The part of the step for balls that must take turns.

use bevy_ecs::prelude::*;
use carom_sim::crowd::Crowd;
use carom_sim::event::Leg;
use carom_sim::flight::is_beyond_movers;

use super::flyer::{Flyer, FlyerItem, Shared};
use super::lanes::{Lane, Lanes};
use super::outlook::Plan;
use crate::faults::{Faults, Part};

/// A crowd of less than one in this many balls is looked up ball by ball.
const RARE: usize = 4;

#[derive(Default)]
pub(super) struct CrowdStep {
    crowd: Crowd,
    /// Its last step changed nothing. It is idle only as a whole: any ball could wake the rest.
    was_idle: bool,
}

impl CrowdStep {
    pub fn run(
        &mut self,
        lanes: &mut Lanes,
        flyers: &mut Query<Flyer>,
        shared: &Shared,
        faults: &Faults,
    ) {
        let (crowd, lane) = (&mut self.crowd, &mut lanes.main);
        let is_same = lane.queued.is_empty() && lane.kept.len() == crowd.len();
        crowd.keep(&lane.kept);
        lane.kept.clear();
        let is_undisturbed = |crowd: &Crowd| {
            shared.context.walls.moving.is_empty()
                || crowd
                    .discs()
                    .all(|(centre, radius)| is_beyond_movers(&shared.context, centre, radius))
        };
        if is_same && self.was_idle && is_undisturbed(crowd) {
            return;
        }
        lane.queued.sort_unstable();
        let count = lane.queued.len();
        let balls = lane.queued.drain(..).filter_map(|(_, entity)| {
            let mut flyer = flyers.get_mut(entity).ok()?;
            let ball = flyer.properties(shared).and_then(|properties| flyer.read(properties));
            faults.pass(entity, Part::Ball, ball.inspect_err(|_| flyer.plan(Plan::Unknown)))
        });
        crowd.join(count, balls);

        let events = lane.pilot.events.len();
        crowd.step(&shared.context, &mut lane.pilot);
        lane.has_stirred = lane.pilot.events.len() > events;
        let mut legs = core::mem::take(&mut lane.pilot.legs);
        // Stable, to keep each ball's legs in time order.
        legs.sort_by_key(|leg| leg.ball);
        let is_done = RARE * crowd.len() >= flyers.count()
            && lanes.try_for_all(flyers, |lane, mut rows| {
                for row in 0..rows.count() {
                    rows.flyer(row).collect_from(crowd, &legs, shared, lane);
                }
            });
        if !is_done {
            let mut members = flyers.iter_many_mut(crowd.keys().map(Entity::from_bits));
            while let Some(mut flyer) = members.fetch_next() {
                flyer.collect_from(crowd, &legs, shared, &mut lanes.main);
            }
        }
        legs.clear();
        lanes.main.pilot.legs = legs;
        self.was_idle = !lanes.main.has_stirred && is_undisturbed(crowd);
    }
}

impl FlyerItem<'_, '_> {
    /// Takes the crowd's outcome, if the ball is in it.
    #[inline(always)]
    fn collect_from(&mut self, crowd: &Crowd, legs: &[Leg], shared: &Shared, lane: &mut Lane) {
        let key = self.entity.to_bits();
        let Plan::Seated(guess) = self.state.outlook.plan else { return };
        let Some(seat) = crowd.seat_of(self.order.0, key, guess) else { return };
        let state = crowd.outcome(seat);
        lane.has_stirred |= !self.write(&state, &mut lane.anchors);
        self.take_seat(seat, &state);
        if let Some(smooth) = &mut self.smooth {
            let own = legs.partition_point(|leg| leg.ball < key)
                ..legs.partition_point(|leg| leg.ball <= key);
            smooth.record(&legs[own], shared.context.dt, state.position);
        }
    }
}

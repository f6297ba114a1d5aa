//! The step: components in, the simulation, components out.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use carom_sim::event;
use carom_sim::flight::Pilot;

use super::crowd::CrowdStep;
use super::flyer::{Flyer, FlyerItem, Shared};
use super::lanes::{Lane, Lanes};
use super::outlook::Stamp;
use super::rows::Rows;
use crate::faults::{Faults, Part};
use crate::prelude::*;
use crate::settings::Clock;
use crate::walls::WallIndex;

/// Buffers that are kept so that a steady step allocates nothing, and the last step's outcome.
#[derive(Resource, Default)]
pub(super) struct Stepper {
    lanes: Lanes,
    crowd: CrowdStep,
    stamp: Stamp,
    pub started_at: f64,
    pub took: Option<Duration>,
}

impl Stepper {
    /// Holds the step's events, sorted, and its damage.
    pub fn outcome(&mut self) -> &mut Pilot {
        &mut self.lanes.main.pilot
    }
}

pub(super) fn step_balls(
    mut stepper: ResMut<Stepper>,
    mut flyers: Query<Flyer>,
    index: Res<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
    mut commands: Commands,
) {
    let (began, dt, settings) = (Instant::now(), clock.step(), clock.settings());
    if dt == 0.0 {
        // What the game changes during a pause would go unseen.
        return stepper.stamp.void();
    }
    faults.pass(Entity::PLACEHOLDER, Part::Settings, clock.check());
    let Stepper { lanes, crowd, stamp, started_at, took } = &mut *stepper;
    stamp.advance((index.revision, dt, settings));
    let shared = Shared {
        context: clock.context(&index, dt),
        gravity: settings.gravity,
        seals: stamp.seals(),
        steady_steps: stamp.age,
    };
    lanes.main.pilot.forget();
    let long_way = |flyer: FlyerItem, lane: &mut Lane| {
        faults.pass(flyer.entity, Part::Ball, flyer.step(&shared, lane));
    };
    let is_done = lanes.try_for_all(&mut flyers, |lane, mut rows| {
        let mut row = 0;
        while let Some(next) = follow_outlooks(&mut rows, row, &shared, lane) {
            long_way(rows.flyer(next), lane);
            row = next + 1;
        }
    });
    if !is_done {
        flyers.iter_mut().for_each(|flyer| long_way(flyer, &mut lanes.main));
    }
    crowd.run(lanes, &mut flyers, &shared, &faults);
    event::sort(&mut lanes.main.pilot.events);

    for (ball, anchor) in lanes.main.anchors.drain(..) {
        match anchor {
            Some(anchor) => commands
                .entity(ball)
                .try_insert(StuckTo::new(Entity::from_bits(anchor.wall), anchor.offset)),
            None => commands.entity(ball).try_remove::<StuckTo>(),
        };
    }
    faults.sweep(Part::Ball);
    faults.sweep(Part::Settings);
    (*started_at, *took) = (clock.step_start(), Some(began.elapsed()));
}

/// Goes on from the `first` row, and returns the next one that has no outlook to follow.
#[inline(never)]
fn follow_outlooks(
    rows: &mut Rows,
    first: usize,
    shared: &Shared,
    lane: &mut Lane,
) -> Option<usize> {
    (first..rows.count()).find(|&row| !rows.flyer(row).follow_outlook(shared, lane))
}

//! The step: components in, the simulation, components out.

use core::time::Duration;

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_utils::Parallel;
use carom_sim::crowd::Crowd;
use carom_sim::event;
use carom_sim::flight::Pilot;

use super::flyer::{Flyer, FlyerItem, Lane, Shared};
use crate::faults::{Faults, Part};
use crate::prelude::*;
use crate::settings::Clock;
use crate::walls::WallIndex;

/// Fewer balls than this are not worth waking another thread for.
const LEAST_BATCH: usize = 512;

/// Buffers that are kept so that a steady step allocates nothing, and the last step's outcome.
#[derive(Resource, Default)]
pub(super) struct Stepper {
    lanes: Parallel<Lane>,
    main: Lane,
    crowd: Crowd,
    /// All that a ball's outlook depends on besides itself, and a number that changes with it.
    conditions: (u32, f64, Option<BounceSettings>),
    epoch: u32,
    epoch_age: u8,
    /// How many balls the crowd had when it last flew.
    crowd_size: usize,
    pub started_at: f64,
    pub took: Option<Duration>,
}

impl Stepper {
    /// Holds the step's events, sorted, and its damage.
    pub fn outcome(&mut self) -> &mut Pilot {
        &mut self.main.pilot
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
        stepper.conditions.2 = None;
        return;
    }
    faults.pass(Entity::PLACEHOLDER, Part::Settings, clock.check());
    let Stepper { lanes, main, crowd, conditions, epoch, epoch_age, crowd_size, started_at, took } =
        &mut *stepper;
    if core::mem::replace(conditions, (index.revision, dt, Some(settings))) != *conditions {
        (*epoch, *epoch_age) = (epoch.wrapping_add(1).max(1), 0);
    }
    *epoch_age = epoch_age.saturating_add(1);
    let shared = Shared {
        stage: clock.stage(&index, dt),
        gravity: settings.gravity,
        epoch: *epoch,
        epoch_age: *epoch_age,
    };
    main.pilot.forget();

    let step = |lane: &mut Lane, mut flyer: FlyerItem| {
        if !flyer.follow_outlook(&shared, lane) {
            faults.pass(flyer.entity, Part::Ball, flyer.step(&shared, lane));
        }
    };
    if flyers.count() < 2 * LEAST_BATCH {
        flyers.iter_mut().for_each(|flyer| step(main, flyer));
    } else {
        crate::plugins::ensure_task_pool();
        let batches = BatchingStrategy::new().min_batch_size(LEAST_BATCH).batches_per_thread(4);
        flyers
            .par_iter_mut()
            .batching_strategy(batches)
            .for_each_init(|| lanes.borrow_local_mut(), |lane, flyer| step(lane, flyer));
        for lane in lanes.iter_mut() {
            main.pilot.events.append(&mut lane.pilot.events);
            main.queued.append(&mut lane.queued);
            main.restless |= core::mem::take(&mut lane.restless);
            main.anchors.append(&mut lane.anchors);
        }
    }
    let has_changed = core::mem::replace(crowd_size, main.queued.len()) != main.queued.len();
    if core::mem::take(&mut main.restless) || has_changed {
        step_crowd(crowd, main, &mut flyers, &shared, &faults);
    }
    main.queued.clear();
    event::sort(&mut main.pilot.events);

    for (ball, anchor) in main.anchors.drain(..) {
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

fn step_crowd(
    crowd: &mut Crowd,
    lane: &mut Lane,
    flyers: &mut Query<Flyer>,
    shared: &Shared,
    faults: &Faults,
) {
    lane.queued.sort_unstable();
    crowd.clear(lane.queued.len());
    let events = lane.pilot.events.len();
    lane.queued.retain(|&(_, entity)| {
        let Ok(flyer) = flyers.get_mut(entity) else { return false };
        let ball = flyer.traits(shared).and_then(|traits| flyer.read(traits));
        faults.pass(entity, Part::Ball, ball).map(|ball| crowd.join(&ball)).is_some()
    });
    crowd.step(&shared.stage, &mut lane.pilot);
    // Stable, to keep each ball's legs in time order.
    lane.pilot.legs.sort_by_key(|leg| leg.ball);
    let mut idle = lane.pilot.events.len() == events;
    for (&(_, entity), state) in lane.queued.iter().zip(crowd.results()) {
        let Ok(mut flyer) = flyers.get_mut(entity) else { continue };
        idle &= flyer.write(&state, &mut lane.anchors) && !flyer.is_ghost();
        if let Some(smooth) = &mut flyer.smooth {
            let legs = &lane.pilot.legs;
            let own = legs.partition_point(|leg| leg.ball < entity.to_bits())
                ..legs.partition_point(|leg| leg.ball <= entity.to_bits());
            smooth.record(&legs[own], shared.stage.dt, state.position);
        }
    }
    // A crowd is idle only as a whole: any one of its balls could wake the rest.
    let mut members =
        flyers.iter_many_mut(lane.queued.iter().map(|&(_, entity)| entity).take_while(|_| idle));
    while let Some(mut flyer) = members.fetch_next() {
        flyer.fall_idle(shared);
    }
}

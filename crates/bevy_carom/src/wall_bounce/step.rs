//! The step: components in, the simulation, components out.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_time::{Fixed, Time};
use carom_sim::step::Simulation;

use crate::common::faults::{Faults, Part};
use crate::common::settings::{BounceSettings, Clock};
use crate::sync::balls::{BallData, BallStore, Edits, Shared};
use crate::sync::walls::WallIndex;

/// The game's own simulation, and what its last step was given.
#[derive(Resource, Default)]
pub(super) struct Stepping {
    pub simulation: Simulation,
    /// The length of a step, and the settings.
    conditions: Option<(f64, BounceSettings)>,
    pub started_at: f64,
    pub took: Option<Duration>,
}

impl Stepping {
    /// How far the frame is through a step. While the step is switched off the clock runs on, and would
    /// replay the last path for ever.
    pub fn fraction(&self, time: Option<&Time<Fixed>>) -> Option<f64> {
        let is_current = |it: &&Time<Fixed>| {
            self.started_at == it.elapsed().saturating_sub(it.delta()).as_secs_f64()
        };
        time.filter(is_current).map(Time::overstep_fraction_f64)
    }
}

pub(super) fn step_balls(
    mut stepping: ResMut<Stepping>,
    balls: Query<BallData>,
    mut index: ResMut<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
    mut edits: Local<Edits>,
    mut commands: Commands,
) {
    let (began, dt, settings) = (Instant::now(), clock.step(), clock.settings());
    // A pause is a change too, since what the game edits during it goes unseen.
    let conditions = Some((dt, settings));
    if core::mem::replace(&mut stepping.conditions, conditions) != conditions {
        stepping.simulation.invalidate();
    }
    stepping.simulation.take_edits(&mut index.bypass_change_detection().edits);
    if dt == 0.0 {
        return;
    }
    faults.pass(Entity::PLACEHOLDER, Part::Settings, clock.check());
    let shared = &Shared { settings, dt, faults: &faults, edits: &edits };
    stepping.simulation.step(
        &clock.context(index.walls(), dt, clock.step_start()),
        &mut BallStore { balls, shared },
    );

    // Threads take balls in any order, and the order of commands shows in that of a query.
    let mut all: Vec<_> = edits.drain().collect();
    all.sort_by_key(|&(ball, _)| ball);
    all.into_iter().for_each(|(ball, edit)| edit.apply(commands.entity(ball)));
    faults.sweep(Part::Ball);
    faults.sweep(Part::Settings);
    (stepping.started_at, stepping.took) =
        (clock.step_start().as_secs_f64(), Some(began.elapsed()));
}

//! The step: reads the components, runs the simulation, and writes the results back.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_time::{Fixed, Time};
use carom_sim::step::Balls;

use crate::common::faults::{Faults, Part};
use crate::common::push::BallPush;
use crate::common::settings::{BounceSettings, Clock, RollbackClock};
use crate::sync::balls::{BallIds, Pull, Push};
use crate::sync::walls::WallIndex;

#[cfg(not(dim3))]
type Joints<'w, 's> = crate::sync::walls::Joints<'w, 's>;
#[cfg(dim3)]
type Joints = ();

/// The game's live simulation, and the inputs of its last step.
#[derive(Resource, Default)]
pub(super) struct Stepping {
    pub balls: Balls,
    /// The length of a step, and the settings.
    conditions: Option<(f64, BounceSettings)>,
    pub started_at: f64,
    pub took: Option<Duration>,
}

pub(super) type Clocks<'w> = (Option<Res<'w, Time<Fixed>>>, Option<Res<'w, RollbackClock>>);

impl Stepping {
    /// How far the frame is through a step. `None` while the step is switched off: the clock still runs then, and
    /// interpolation would replay the last path for ever.
    pub fn fraction(&self, (time, rollback): &Clocks) -> Option<f64> {
        let is_current = |it: &&Time<Fixed>| {
            self.started_at == it.elapsed().saturating_sub(it.delta()).as_secs_f64()
        };
        let fixed = || time.as_deref().filter(is_current).map(Time::overstep_fraction_f64);
        rollback.as_ref().map(|clock| clock.fraction).or_else(fixed)
    }
}

pub(super) fn step_balls(
    mut stepping: ResMut<Stepping>,
    mut ids: ResMut<BallIds>,
    mut components: ParamSet<(Push, Pull, Query<&mut BallPush>, Joints)>,
    mut index: ResMut<WallIndex>,
    clock: Clock,
    faults: Res<Faults>,
) {
    let (began, dt, settings) = (Instant::now(), clock.step(), clock.settings());
    let Stepping { balls, conditions, .. } = &mut *stepping;
    // A pause counts as a change, because the game's edits during a pause are not seen.
    let has_changed = conditions.replace((dt, settings)) != Some((dt, settings));
    if has_changed {
        balls.invalidate();
    }
    balls.take_edits(&mut index.bypass_change_detection().edits);
    if dt == 0.0 {
        return;
    }
    faults.pass(Entity::PLACEHOLDER, Part::Settings, clock.check());
    components.p0().run(balls, &mut ids, &settings, has_changed);
    balls.step(&clock.context(index.walls(), dt, clock.step_start()));
    if balls.has_stepped() {
        components.p1().run(balls, &mut ids, dt);
    }
    #[cfg(not(dim3))]
    if index.walls().moving.has_joints() {
        components.p3().follow(balls, &mut index, dt);
    }
    components.p2().iter_mut().for_each(|mut push| _ = push.set_if_neq(BallPush::default()));
    faults.sweep(Part::Ball);
    faults.sweep(Part::Settings);
    (stepping.started_at, stepping.took) =
        (clock.step_start().as_secs_f64(), Some(began.elapsed()));
}

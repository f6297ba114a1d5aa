//! Aim at moving targets.

mod ahead;
mod aim;
mod cartridge;
mod future;
mod gun;
mod lead;
mod motion;
mod mount;
mod picker;
mod query;
mod shortcut;
mod solution;
mod solve;
#[cfg_attr(dim3, path = "target_lead/swing_3d.rs")]
mod swing;
mod turret;

pub use aim::TargetLead;
pub use gun::{Gun, GunPace, Shooter, ShotArc};
pub(crate) use motion::Copied;
pub use motion::{TargetMotion, VelocityFrom, WatchedMotion};
pub use picker::{TargetChoice, TargetPicker, Targetable};
pub use query::LeadQuery;
pub use solution::{Intercept, LeadSolution, NoIntercept, NoInterceptReason};
pub use turret::Turret;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::common::sets::{CaromSystems, scheduled_plugin};
use crate::scenes::SaveInScenes;
use crate::sync;

/// Solves each [`TargetLead`] in every step, and turns [`Turret`]s.
#[derive(Clone, Debug)]
pub struct TargetLeadPlugin(InternedScheduleLabel);

scheduled_plugin!(TargetLeadPlugin);

impl Plugin for TargetLeadPlugin {
    fn build(&self, app: &mut App) {
        sync::prepare(app, self.0);
        let systems = (
            motion::copy_velocities,
            motion::watch,
            picker::pick_targets.pipe(solve::solve_all),
            turret::turn_turrets,
            solve::warn_of_slips,
        );
        app.init_resource::<motion::Sources>()
            .init_resource::<lead::Unwatched>()
            .save_in_scenes::<TargetLead>()
            .save_in_scenes::<LeadSolution>()
            .save_in_scenes::<Turret>()
            .save_in_scenes::<TargetPicker>()
            .save_in_scenes::<Targetable>()
            .save_in_scenes::<TargetMotion>()
            .save_in_scenes::<WatchedMotion>()
            .save_in_scenes::<Copied>()
            .add_systems(self.0, systems.chain().in_set(CaromSystems::Lead));
        // On any other clock, frames must not affect the watched motion. If they did, a replayed step would give a
        // different result.
        if crate::common::settings::is_fixed(self.0) {
            use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};
            let around_steps = (
                motion::watch_frame::<true>.after(BeforeFixedMainLoop).before(FixedMainLoop),
                motion::watch_steps_end.after(FixedMainLoop).before(AfterFixedMainLoop),
            );
            app.add_systems(RunFixedMainLoop, around_steps.ambiguous_with_all())
                .add_systems(Last, motion::watch_frame::<false>.ambiguous_with_all());
        }
    }
}

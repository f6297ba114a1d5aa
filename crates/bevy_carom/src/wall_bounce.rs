//! Bounces balls off walls and off each other.

mod notify;
mod picture;
mod preview;
mod snapshot;
mod step;
mod strokes;
mod wall_picture;

pub use preview::{PathPreview, Preview};
pub use snapshot::{PathLine, PredictedPath, Prediction, Snapshot, SnapshotBall, SnapshotEnd};

use bevy_app::prelude::*;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs};
use bevy_ecs::system::ScheduleSystem;
use bevy_transform::TransformSystems;

use crate::common::sets::{Breaking, CaromSystems, EndingSweeps, scheduled_plugin};
use crate::common::settings::StepLength;
use crate::sync;

/// Moves each [`Ball`](crate::balls::Ball) and bounces it off the [`Wall`](crate::walls::Wall)s. It solves the exact
/// moment of every impact.
#[derive(Clone, Debug)]
pub struct WallBouncePlugin(InternedScheduleLabel);

scheduled_plugin!(WallBouncePlugin);

impl WallBouncePlugin {
    /// The diagnostic for the time that one step spends moving the balls, in milliseconds.
    pub const STEP_TIME: DiagnosticPath = DiagnosticPath::const_new("carom/step_time");
    /// The diagnostic for the count of impacts in a step.
    pub const IMPACTS: DiagnosticPath = DiagnosticPath::const_new("carom/impacts");
}

/// Puts the `Transform` of each interpolated ball back at its true position.
pub(crate) fn draw_true() -> ScheduleConfigs<ScheduleSystem> {
    picture::draw_true.ambiguous_with_all()
}

impl Plugin for WallBouncePlugin {
    fn build(&self, app: &mut App) {
        sync::prepare(app, self.0);
        crate::common::events::register(app);
        app.insert_resource(StepLength::of(self.0))
            .insert_resource(crate::common::ball::BallsAreHeardOf);
        let eased = (
            wall_picture::undo.before(TransformSystems::Propagate),
            wall_picture::ease
                .in_set(TransformSystems::Propagate)
                .after(bevy_transform::systems::sync_simple_transforms)
                .after(bevy_transform::systems::propagate_parent_transforms),
        );
        app.init_resource::<step::Stepping>()
            .init_resource::<sync::balls::BallIds>()
            .add_observer(sync::balls::note_removal)
            .init_resource::<wall_picture::Eased>()
            .add_systems(PostUpdate, eased.chain().ambiguous_with_all())
            .register_diagnostic(Diagnostic::new(Self::STEP_TIME).with_suffix("ms"))
            .register_diagnostic(Diagnostic::new(Self::IMPACTS))
            .add_systems(
                self.0,
                (
                    (
                        picture::adopt_children,
                        step::step_balls,
                        strokes::warn_of_steering,
                        notify::apply_damage,
                        picture::draw_children,
                    )
                        .chain()
                        .before(EndingSweeps)
                        .in_set(CaromSystems::Bounce),
                    picture::adopt_children.in_set(CaromSystems::Step).before(CaromSystems::Move),
                    notify::notify.before(Breaking).in_set(CaromSystems::Notify),
                ),
            )
            .add_systems(FixedFirst, draw_true().before(CaromSystems::Step))
            .add_systems(
                RunFixedMainLoop,
                picture::draw_eased
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                    .ambiguous_with_all(),
            );
    }
}

//! Balls off walls and each other.

mod ball;

mod column;
mod notify;
mod parts;
mod picture;
mod preview;
mod rows;
mod snapshot;
mod state;
mod step;
mod store;
mod view;

pub use ball::{Ball, BallPosition, BallVelocity, StuckTo};
pub use picture::SmoothMotion;
pub use preview::{PathPreview, Prediction, Preview};
pub use snapshot::{PredictedPath, Snapshot, SnapshotBall, SnapshotEnd, SnapshotRun};
pub use state::BallState;
pub(crate) use view::BallView;

use bevy_app::prelude::*;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::plugins::{self, scheduled_plugin};
use crate::{CaromSystems, faults, walls};

/// Flies each [`Ball`] among the [`Wall`](crate::Wall)s, solving the exact moment of every impact.
#[derive(Clone, Debug)]
pub struct WallBouncePlugin(InternedScheduleLabel);

scheduled_plugin!(WallBouncePlugin);

impl WallBouncePlugin {
    /// The diagnostic for the milliseconds that flying the balls takes in a step.
    pub const STEP_TIME: DiagnosticPath = DiagnosticPath::const_new("carom/step_time");
    /// The diagnostic for the count of impacts in a step.
    pub const IMPACTS: DiagnosticPath = DiagnosticPath::const_new("carom/impacts");
}

impl Plugin for WallBouncePlugin {
    fn build(&self, app: &mut App) {
        plugins::prepare(app, self.0);
        crate::events::register(app);
        app.init_resource::<step::Stepping>()
            .register_diagnostic(Diagnostic::new(Self::STEP_TIME).with_suffix("ms"))
            .register_diagnostic(Diagnostic::new(Self::IMPACTS))
            .add_systems(
                self.0,
                (
                    (
                        picture::adopt_children,
                        step::step_balls,
                        notify::apply_damage,
                        picture::draw_children,
                    )
                        .chain()
                        .before(walls::EndingSweeps)
                        .in_set(CaromSystems::Bounce),
                    notify::notify.before(faults::announce).in_set(CaromSystems::Notify),
                ),
            )
            .add_systems(
                FixedFirst,
                picture::draw_true.before(CaromSystems::Step).ambiguous_with_all(),
            )
            .add_systems(
                RunFixedMainLoop,
                picture::draw_eased
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop)
                    .ambiguous_with_all(),
            );
    }
}

/// Balls are targets and things to hit, so every plugin knows their types.
pub(crate) fn register_types(app: &mut App) {
    app.register_type::<Ball>()
        .register_type::<BallPosition>()
        .register_type::<BallVelocity>()
        .register_type::<BallState>()
        .register_type::<StuckTo>()
        .register_type::<SmoothMotion>();
}

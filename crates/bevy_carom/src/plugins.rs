//! Adding Carom to an app, and the settings of the whole world.
//!
//! [`CaromPlugins`] adds all three plugins. Each also works alone. [`BounceSettings`] holds gravity, and [`CaromSystems`]
//! lets you order your systems round a step, or pause it.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! App::new()
//!     .add_plugins((MinimalPlugins, CaromPlugins::default()))
//!     .insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -980.0)));
//! ```

use bevy_app::{PluginGroupBuilder, prelude::*};

use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

pub use crate::box_raycast::BoxRaycastPlugin;
pub use crate::common::order::SpawnOrder;
#[cfg(not(dim3))]
pub use crate::common::plane::GamePlane;
pub use crate::common::sets::CaromSystems;
pub use crate::common::settings::BounceSettings;
pub use crate::target_lead::TargetLeadPlugin;
pub use crate::wall_bounce::WallBouncePlugin;

/// [`WallBouncePlugin`], [`BoxRaycastPlugin`] and [`TargetLeadPlugin`], by default in
/// [`FixedPostUpdate`].
#[derive(Clone, Debug)]
pub struct CaromPlugins(InternedScheduleLabel);

impl CaromPlugins {
    /// Runs one step each time that `schedule` runs.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self(schedule.intern())
    }
}

impl Default for CaromPlugins {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl PluginGroup for CaromPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(WallBouncePlugin::new(self.0))
            .add(BoxRaycastPlugin::new(self.0))
            .add(TargetLeadPlugin::new(self.0))
    }
}

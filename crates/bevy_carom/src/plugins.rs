//! The plugin group.

use bevy_app::{PluginGroupBuilder, prelude::*};

use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use crate::box_raycast::BoxRaycastPlugin;
use crate::target_lead::TargetLeadPlugin;
use crate::wall_bounce::WallBouncePlugin;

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

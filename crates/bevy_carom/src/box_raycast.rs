//! Ray casts against boxes and every other wall.

mod batch;
mod beam;
mod box_ray;
mod cast;
mod hit;
mod overlap;
mod portals;
mod query;
#[cfg(not(dim3))]
mod view;

pub use beam::BeamPath;
pub use box_ray::{BoxRay, BoxRayHits, CastMode};
pub use cast::{Cast, CastFilter};
pub use hit::{RayExit, RayHit};
pub use query::WallQuery;
#[cfg(not(dim3))]
pub use view::{FieldOfView, Sight};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use crate::common::beam::BeamResponse;
use crate::common::sets::{CaromSystems, scheduled_plugin};
use crate::scenes::SaveInScenes;
use crate::sync;

/// Casts each [`BoxRay`] in every step, and keeps the walls up to date for [`WallQuery`].
#[derive(Clone, Debug)]
pub struct BoxRaycastPlugin(InternedScheduleLabel);

scheduled_plugin!(BoxRaycastPlugin);

impl Plugin for BoxRaycastPlugin {
    fn build(&self, app: &mut App) {
        sync::prepare(app, self.0);
        app.save_in_scenes::<BoxRay>()
            .save_in_scenes::<BoxRayHits>()
            .save_in_scenes::<BeamResponse>()
            .add_systems(self.0, box_ray::answer_rays.in_set(CaromSystems::Raycast));
    }
}

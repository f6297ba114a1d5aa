//! Copies each ball's own response and hook to where the step reads them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use carom_sim::conduct::Conduct;

use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::response::{BallConduct, BounceHook, BounceResponse};
use crate::common::wall::Wall;

pub(super) fn copy_conduct(
    balls: Query<
        (Entity, AnyOf<(&BounceResponse, &BounceHook, &BallConduct)>, Has<Wall>),
        With<Ball>,
    >,
    faults: Res<Faults>,
    mut commands: Commands,
) {
    for (entity, (response, hook, copy), is_wall) in &balls {
        let response =
            faults.pass(entity, Part::Response, response.copied().unwrap_or_default().checked());
        let conduct =
            Conduct { response: response.unwrap_or_default(), hook: hook.map(|it| it.0.clone()) };
        // On an entity that is both, they are the wall's.
        let wanted = Some(conduct).filter(|conduct| !is_wall && *conduct != Conduct::default());
        if wanted.as_ref() != copy.map(|copy| &*copy.0) {
            match wanted {
                Some(conduct) => commands.entity(entity).try_insert(BallConduct(Arc::new(conduct))),
                None => commands.entity(entity).try_remove::<BallConduct>(),
            };
        }
    }
    faults.sweep(Part::Response);
}

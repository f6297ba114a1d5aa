//! Copies each ball's own response and hook to where the step reads them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use carom_sim::reaction::OwnResponse;

use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::response::{BallResponse, BounceHook, BounceResponse};
use crate::common::wall::Wall;

pub(super) fn copy_responses(
    balls: Query<
        (Entity, AnyOf<(&BounceResponse, &BounceHook, &BallResponse)>, Has<Wall>),
        With<Ball>,
    >,
    faults: Res<Faults>,
    mut commands: Commands,
) {
    for (entity, (response, hook, copy), is_wall) in &balls {
        let response =
            faults.pass(entity, Part::Response, response.copied().unwrap_or_default().checked());
        let own_response = OwnResponse {
            response: response.unwrap_or_default(),
            hook: hook.map(|it| it.0.clone()),
        };
        // If the entity is both a ball and a wall, the response and the hook belong to the wall.
        let wanted = Some(own_response)
            .filter(|own_response| !is_wall && *own_response != OwnResponse::default());
        if wanted.as_ref() != copy.map(|copy| &*copy.0) {
            match wanted {
                Some(own_response) => {
                    commands.entity(entity).try_insert(BallResponse(Arc::new(own_response)))
                }
                None => commands.entity(entity).try_remove::<BallResponse>(),
            };
        }
    }
    faults.sweep(Part::Response);
}

//! WallBounce through a real app. Expected values are closed forms.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod balls;
mod cloth;
mod contact;
mod crowds;
mod defaults;
mod drives;
mod events;
mod fields;
mod flight;
mod flows;
mod hands;
mod hits;
mod mechanisms;
mod moving;
mod piles;
mod plane;
mod portals;
mod preview;
mod projectiles;
mod properties;
mod responses;
mod shortcuts;
mod smoothing;
mod snapshot;
mod spin;
mod tethers;
mod together;
mod touches;
mod walkers;
mod walls;
mod zones;

mod prelude {
    pub use bevy::ecs::entity_disabling::Disabled;
    pub use bevy::math::ops;
    pub use bevy::prelude::*;
    pub use bevy_carom::{
        balls::*, drives::*, events::*, guns::*, mechanisms::*, plugins::*, pool::*, preview::*,
        rays::*, surfaces::*, walls::*, zones::*,
    };

    pub use crate::common::*;

    pub const DEAD: BounceMaterial = BounceMaterial::new(0.0);

    /// An app with this plugin and no other.
    pub fn alone() -> Sim {
        Sim::with(WallBouncePlugin::default())
    }

    pub fn dead_ball(sim: &mut Sim, position: (f32, f32), velocity: (f32, f32)) -> Entity {
        sim.spawn((Ball::new(5.0), DEAD, at(position.0, position.1), BallVelocity(velocity.into())))
    }
}

//! What the three plugins share: the components of balls and walls, the sets, the clock and faults.

pub(crate) mod attractor;
pub(crate) mod ball;
pub(crate) mod ball_state;
pub(crate) mod beam;
pub(crate) mod drive;
pub(crate) mod events;
pub(crate) mod faults;
#[cfg(not(dim3))]
pub(crate) mod ground;
#[cfg(not(dim3))]
pub(crate) mod mechanism;
pub(crate) mod order;
#[cfg_attr(dim3, path = "common/plane_3d.rs")]
pub(crate) mod plane;
#[cfg(not(dim3))]
pub(crate) mod pool;
pub(crate) mod portal;
pub(crate) mod pose;
pub(crate) mod projectile;
pub(crate) mod push;
#[cfg(not(dim3))]
pub(crate) mod rail;
pub(crate) mod response;
pub(crate) mod sets;
pub(crate) mod settings;
pub(crate) mod smooth;
pub(crate) mod spin;
pub(crate) mod surface;
#[cfg(not(dim3))]
pub(crate) mod tether;
pub(crate) mod threads;
pub(crate) mod trail;
pub(crate) mod walker;
pub(crate) mod wall;
pub(crate) mod waypoints;
pub(crate) mod zone;

#[cfg(dim3)]
pub(crate) mod absent_3d;
#[cfg(dim3)]
pub(crate) use {
    absent_3d as ground, absent_3d as mechanism, absent_3d as rail, absent_3d as tether,
};

use bevy_app::App;

/// Replaces infinity with `f32::MAX`, because JSON cannot store infinity.
pub(crate) const fn storable(value: f32) -> f32 {
    if value == f32::INFINITY { f32::MAX } else { value }
}

/// Registers the types of balls and walls. Every plugin needs them, since guns aim at them and rays hit them.
pub(crate) fn register_types(app: &mut App) {
    app.init_resource::<order::Loaded>()
        // Bevy registers these only with its `reflect_auto_register` feature. Unregistered, scenes drop them.
        .register_type::<bevy_transform::components::Transform>()
        .register_type::<bevy_ecs::hierarchy::ChildOf>()
        .register_type::<bevy_ecs::hierarchy::Children>()
        .register_type::<bevy_ecs::entity_disabling::Disabled>()
        .register_type::<order::SpawnOrder>()
        .register_type::<ball::Ball>()
        .register_type::<ball::BallPosition>()
        .register_type::<ball::BallVelocity>()
        .register_type::<ball::StuckTo>()
        .register_type::<push::BallPush>()
        .register_type::<walker::BallWalker>()
        .register_type::<walker::WalkerContacts>()
        .register_type::<ball_state::BallState>()
        .register_type::<smooth::SmoothMotion>()
        .register_type::<wall::Wall>()
        .register_type::<trail::PoseTrail>()
        .register_type::<response::HadBounceHook>()
        .register_type::<zone::HadZoneHook>()
        .register_type::<drive::MovingWall>()
        .register_type::<drive::WallDrive>()
        .register_type::<drive::FlipperCoil>()
        .register_type::<waypoints::Waypoints>()
        .register_type::<surface::BounceMaterial>()
        .register_type::<surface::BounceLayers>()
        .register_type::<response::BounceResponse>()
        .register_type::<response::Breakable>()
        .register_type::<response::LeastImpact>()
        .register_type::<surface::TouchEvents>()
        .register_type::<surface::Belt>()
        .register_type::<spin::BallSpin>()
        .register_type::<zone::Zone>()
        .register_type::<zone::Captured>()
        .register_type::<attractor::Attractor>()
        .register_type::<projectile::Projectile>()
        .register_type::<response::WallSensor>();
    #[cfg(not(dim3))]
    app.register_type::<ground::Ground>()
        .register_type::<ground::GroundChunk>()
        .register_type::<surface::CushionHeight>()
        .register_type::<portal::Portal>()
        .register_type::<portal::ScreenWrap>()
        .register_type::<mechanism::Mechanism>()
        .register_type::<tether::Tether>()
        .register_type::<rail::Rail>()
        .register_type::<rail::OnRail>()
        .register_type::<plane::GamePlane>();
}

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

use crate::scenes::SaveInScenes;

/// Replaces infinity with `f32::MAX`, because JSON cannot store infinity.
pub(crate) const fn storable(value: f32) -> f32 {
    if value == f32::INFINITY { f32::MAX } else { value }
}

/// Registers the types of balls and walls. Every plugin needs them, since guns aim at them and rays hit them.
pub(crate) fn register_types(app: &mut App) {
    app.init_resource::<order::Loaded>()
        // Bevy registers these only with its `reflect_auto_register` feature. Unregistered, scenes drop them.
        .save_in_scenes::<bevy_transform::components::Transform>()
        .save_in_scenes::<bevy_ecs::hierarchy::ChildOf>()
        .save_in_scenes::<bevy_ecs::hierarchy::Children>()
        .save_in_scenes::<bevy_ecs::entity_disabling::Disabled>()
        .save_in_scenes::<order::SpawnOrder>()
        .save_in_scenes::<ball::Ball>()
        .save_in_scenes::<ball::BallPosition>()
        .save_in_scenes::<ball::BallVelocity>()
        .save_in_scenes::<ball::StuckTo>()
        .save_in_scenes::<push::BallPush>()
        .save_in_scenes::<walker::BallWalker>()
        .save_in_scenes::<walker::WalkerContacts>()
        .save_in_scenes::<ball_state::BallState>()
        .save_in_scenes::<smooth::SmoothMotion>()
        .save_in_scenes::<wall::Wall>()
        .save_in_scenes::<trail::PoseTrail>()
        .save_in_scenes::<response::HadBounceHook>()
        .save_in_scenes::<zone::HadZoneHook>()
        .save_in_scenes::<drive::MovingWall>()
        .save_in_scenes::<drive::WallDrive>()
        .save_in_scenes::<drive::FlipperCoil>()
        .save_in_scenes::<drive::LastCoil>()
        .save_in_scenes::<pose::LastTurn>()
        .save_in_scenes::<waypoints::Waypoints>()
        .save_in_scenes::<surface::BounceMaterial>()
        .save_in_scenes::<surface::BounceLayers>()
        .save_in_scenes::<response::BounceResponse>()
        .save_in_scenes::<response::Breakable>()
        .save_in_scenes::<response::LeastImpact>()
        .save_in_scenes::<surface::TouchEvents>()
        .save_in_scenes::<surface::Belt>()
        .save_in_scenes::<spin::BallSpin>()
        .save_in_scenes::<zone::Zone>()
        .save_in_scenes::<zone::Captured>()
        .save_in_scenes::<attractor::Attractor>()
        .save_in_scenes::<projectile::Projectile>()
        .save_in_scenes::<response::WallSensor>();
    #[cfg(not(dim3))]
    app.save_in_scenes::<ground::Ground>()
        .save_in_scenes::<ground::GroundChunk>()
        .save_in_scenes::<surface::CushionHeight>()
        .save_in_scenes::<portal::Portal>()
        .save_in_scenes::<portal::ScreenWrap>()
        .save_in_scenes::<mechanism::Mechanism>()
        .save_in_scenes::<tether::Tether>()
        .save_in_scenes::<rail::Rail>()
        .save_in_scenes::<rail::OnRail>()
        .save_in_scenes::<plane::GamePlane>();
}

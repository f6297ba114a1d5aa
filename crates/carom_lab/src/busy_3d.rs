//! A small game in space that uses all three plugins at once. It is to [`busy`](crate::busy) as 3D is to 2D.

use bevy_app::App;
use bevy_carom3d::prelude::*;
use bevy_carom3d::rays::CastMode;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_math::{Dir3, Quat, Vec3, vec3};
use bevy_transform::components::Transform;

use crate::busy::{Progress, Tag, hash_of};

/// Adds the rules to the schedule in which Carom runs, before its step.
pub fn add_rules(app: &mut App, schedule: impl ScheduleLabel) {
    app.register_type::<Tag>()
        .register_type::<Progress>()
        .init_resource::<Progress>()
        .add_systems(schedule, fire.before(CaromSystems::Step))
        .add_observer(|_: On<WallBroken>, mut progress: ResMut<Progress>| progress.broken += 1);
}

fn fire(
    turret: Single<(&Turret, &TargetLead, &LeadSolution)>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    let (turret, lead, solution) = *turret;
    progress.step += 1;
    if let (true, Ok(shot)) =
        (turret.is_on_target() && progress.step.is_multiple_of(8), solution.shot)
    {
        progress.fired += 1;
        commands.spawn((lead.gun.fire(&shot), progress.tag(None)));
    }
}

/// Builds the world, with `ghosts` balls that meet only walls.
pub fn build(world: &mut World, ghosts: u32) {
    world.insert_resource(
        BounceSettings::default().with_gravity(vec3(0.0, -10.0, 0.0)).with_timestep(1.0 / 64.0),
    );
    macro_rules! spawn {
        ($place:expr, $($part:expr),*) => {{
            let tag = world.resource_mut::<Progress>().tag(None);
            world.spawn((tag, Transform::from_translation($place.into()), $($part),*)).id()
        }};
    }
    let mut dice = fastrand::Rng::with_seed(3);
    let mut point = |half: f32| Vec3::from_array([(); 3].map(|()| half * (2.0 * dice.f32() - 1.0)));
    let soft = BounceMaterial::new(0.6).with_friction(0.3);
    let rim = [(5.0, 0.0), (0.0, 5.0), (-5.0, 0.0), (0.0, -5.0)].map(|(x, z)| vec3(x, 2.0, z));
    let funnel = Wall::triangles(
        rim.into_iter().chain([Vec3::ZERO]),
        [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]],
    );
    _ = spawn!(Vec3::ZERO, Wall::cuboid(12.0, 12.0, 12.0).hollow());
    _ = spawn!([0.0, -5.5, 0.0], funnel, soft);
    _ = spawn!(
        [0.0, -2.0, 0.0],
        Wall::cuboid(5.0, 0.2, 1.0),
        WallDrive::default().with_spin(2.0).about(vec3(0.1, 0.2, 1.0))
    );
    _ = spawn!(
        [3.0, -1.0, 3.0],
        Wall::cylinder(1.0, 0.5),
        soft,
        WallDrive::default().with_shuttle([vec3(3.0, -2.0, 3.0), Vec3::splat(3.0)], 2.0)
    );
    _ = spawn!(
        [-3.0, 0.0, 3.0],
        Wall::sphere(2.0),
        Zone::default().with_acceleration(vec3(3.0, 15.0, -2.0))
    );
    _ = spawn!([-3.0, 0.0, -3.0], Wall::capsule(Vec3::ZERO, Vec3::ONE, 0.4), soft);
    _ = spawn!(
        [4.0, -5.0, 4.0],
        Ball::new(0.5).solid(),
        BallWalker::new(vec3(-0.2, 0.0, 0.5)).falling()
    );
    _ = spawn!([0.0, 5.0, 0.0], BoxRay::new(Dir3::NEG_Y, 40.0).with_mode(CastMode::Beam(3)));
    for rank in 0..20_u8 {
        let place = vec3(f32::from(rank % 5) - 2.0, 4.0, f32::from(rank / 5) - 2.0);
        let spin = BallSpin::new(point(9.0)).with_lift(0.01).with_rolling_resistance(0.02);
        _ = spawn!(place, Ball::new(0.4).solid(), soft, spin, BallVelocity(point(2.0)));
        _ = spawn!(place - 2.0 * Vec3::Y, Wall::cuboid(0.5, 0.1, 0.5), Breakable::new(2));
    }
    for _ in 0..ghosts {
        _ = spawn!(point(0.5) + 5.0 * Vec3::Y, Ball::new(0.1), BallVelocity(point(9.0)));
    }
    let target = spawn!(
        [4.0, 5.0, 0.0],
        Ball::new(0.2).with_gravity_scale(0.0),
        BallVelocity(vec3(1.0, 0.3, 2.0))
    );
    let gun = Gun::new(20.0)
        .with_bullet(Ball::new(0.05))
        .with_banks(1)
        .with_projectile(Projectile::default().with_lifetime(2.0));
    let hull = spawn!([-5.0, 4.0, 0.0], WallDrive::default().with_spin(0.3));
    world.entity_mut(hull).insert(
        Transform::from_xyz(-5.0, 4.0, 0.0).with_rotation(Quat::from_xyzw(0.28, 0.0, 0.0, 0.96)),
    );
    _ = spawn!(
        Vec3::ZERO,
        TargetLead::new(target, gun),
        Turret::new(3.0).with_pitch_limits(-1.2, 1.2),
        ChildOf(hull)
    );
}

/// A hash of all that the game and Carom have worked out.
pub fn hash_world(world: &mut World) -> u64 {
    let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
    let mut all = world.query::<(&Tag, &Transform, Option<&BallVelocity>, Option<&BoxRayHits>)>();
    let mut parts: Vec<_> = (all.iter(world))
        .map(|(tag, pose, velocity, beam)| {
            let hits =
                beam.map(|beam| beam.hits.iter().map(|hit| bits(hit.point)).collect::<Vec<_>>());
            (
                tag.number,
                bits(pose.translation),
                pose.rotation.to_array().map(f32::to_bits),
                velocity.map(|it| bits(it.0)),
                hits,
            )
        })
        .collect();
    parts.sort_unstable();
    hash_of((parts, world.resource::<Progress>()))
}

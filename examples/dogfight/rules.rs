//! A ship in a valley, raiders that fly their routes, and towers whose turrets lead the ship.

use core::f32::consts::TAU;

use bevy::math::FloatPow;
use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use carom_examples::stage::{self, Models, sheet};
use carom_examples::{
    AMBER, CHALK, CORAL, Dice, NewGame, Phase, Play, SLATE, Score, TEAL, VIOLET, every,
};

pub const ARENA: f32 = 110.0;
pub const CEILING: f32 = 70.0;
pub const BLAST: f32 = 11.0;
pub const FUSE: f32 = 3.0;
const SPEED: f32 = 22.0;
const TURN_RATE: f32 = 1.5;
const RAIDERS: usize = 6;

const WORLD: u32 = 1;
const SHIP: u32 = 1 << 1;
const ENEMY: u32 = 1 << 2;
const SHOT: u32 = 1 << 3;

#[derive(Component, Default)]
pub struct Ship {
    /// To the right and up, each from −1 to 1.
    pub stick: Vec2,
    pub fires: bool,
    pub lobs: bool,
    pub shields: u32,
}

#[derive(Component)]
pub struct Raider;

#[derive(Component)]
pub struct Grenade;

/// A fireball, with its age in seconds.
#[derive(Component)]
pub struct Blast(pub f32);

pub fn plugin(app: &mut App) {
    app.add_plugins(stage::rules)
        .insert_resource(BounceSettings::default().with_gravity(vec3(0.0, -14.0, 0.0)))
        .add_systems(NewGame, begin)
        .add_systems(
            FixedUpdate,
            (
                fly,
                fire.run_if(every(0.14)),
                lob.run_if(every(0.5)),
                return_fire.run_if(every(1.3)),
                reinforce.run_if(every(1.0)),
                strike,
                fade,
            )
                .chain()
                .in_set(Play),
        );
}

fn ground(at: Vec2) -> f32 {
    5.0 * ops::sin(0.06 * at.x) * ops::cos(0.05 * at.y)
        + 2.0 * ops::sin(0.13 * at.y + 1.0)
        + 26.0 * (at.length() / ARENA).min(1.3).squared().squared()
}

fn bullet(layer: u32, speed: f32) -> Gun {
    Gun::new(speed)
        .with_bullet(Ball::new(0.3).sensor().with_gravity_scale(0.0))
        .with_bullet_layers(BounceLayers::new(SHOT, WORLD | layer))
        .with_projectile(Projectile::default().with_bounces(0).with_pierces(0).with_lifetime(2.5))
        .with_max_time(2.0)
}

/// The body of a ship, which points along −Z.
fn hull(models: &mut Models, color: Color) -> impl Bundle + use<> {
    let nose = Mesh::from(Cone::new(0.6, 3.4)).rotated_by(Quat::from_rotation_x(-TAU / 4.0));
    let wings = Triangle3d::new(vec3(0.0, 0.0, -0.9), vec3(-2.4, 0.0, 1.7), vec3(2.4, 0.0, 1.7));
    let fin = Triangle3d::new(Vec3::ZERO, vec3(0.0, 1.3, 1.9), vec3(0.0, 0.0, 1.6));
    let flame = (models.bright(Sphere::new(0.35), AMBER), Transform::from_xyz(0.0, 0.0, 1.7));
    (
        models.matt(nose, CHALK),
        SmoothMotion::default(),
        children![models.matt(wings, color), models.matt(fin, color), flame],
    )
}

fn begin(mut models: Models, mut commands: Commands) {
    let point = |column: u32, row: u32| {
        let at = 5.0 * uvec2(column, row).as_vec2() - 150.0;
        vec3(at.x, ground(at), at.y)
    };
    let (rock, world) =
        (BounceMaterial::new(0.6).with_friction(0.3), BounceLayers::new(WORLD, u32::MAX));
    let valley = sheet([60, 60], point, |_, _| false)
        .with_duplicated_vertices()
        .with_computed_flat_normals();
    commands.spawn((models.matt(valley, Color::srgb_u8(176, 128, 104)), WallFromMesh, rock, world));
    commands.spawn((Wall::cylinder(ARENA, 2.0 * CEILING).hollow(), world));
    for rank in 0..7_u8 {
        let at =
            Vec2::from_angle(TAU * f32::from(rank) / 7.0) * if rank % 2 == 0 { 60.0 } else { 30.0 };
        commands.spawn((
            models.block(Cylinder::new(2.5, 22.0), SLATE),
            rock,
            world,
            Transform::from_xyz(at.x, ground(at), at.y),
        ));
    }
    commands.spawn((
        (
            Ship { shields: 12, ..default() },
            hull(&mut models, TEAL),
            Transform::from_xyz(0.0, 28.0, 85.0),
        ),
        (Ball::new(1.5).with_gravity_scale(0.0), BounceLayers::new(SHIP, WORLD | SHOT)),
        // It has no `Turret`, so this only works out where to aim.
        (
            TargetLead::unaimed(bullet(ENEMY, 110.0)),
            TargetPicker::new(TargetChoice::Nearest, 150.0),
        ),
    ));
}

/// Brings one more raider, and arms each tower that has lost its turret some time ago.
fn reinforce(
    ship: Single<Entity, With<Ship>>,
    towers: Query<
        (Entity, Has<Children>),
        (With<Wall>, With<Mesh3d>, Without<WallFromMesh>, Without<Turret>),
    >,
    raiders: Query<(), With<Raider>>,
    mut dice: ResMut<Dice>,
    mut models: Models,
    mut commands: Commands,
) {
    let enemy = BounceLayers::new(ENEMY, SHOT);
    if raiders.count() < RAIDERS {
        let (middle, radius, start) =
            (20.0 * dice.direction(), dice.between(35.0, 60.0), dice.between(0.0, TAU));
        let (level, sway) = (dice.between(28.0, 45.0), dice.between(0.0, 8.0));
        let point = |rank: u8| {
            let angle = start + TAU * f32::from(rank) / 24.0;
            (middle + radius * Vec2::from_angle(angle))
                .extend(level + sway * ops::sin(2.0 * angle))
                .xzy()
        };
        let route = Waypoints::new((1..=24).map(point), 14.0).looping();
        let body = (Wall::sphere(2.4).hitbox(), enemy, Targetable::default());
        commands.spawn((
            Raider,
            hull(&mut models, CORAL),
            body,
            route,
            Transform::from_translation(point(0)),
        ));
    }
    for (tower, _) in towers.iter().filter(|&(_, is_armed)| !is_armed && dice.f32() < 0.2) {
        let barrel =
            (models.matt(Cuboid::new(0.7, 0.7, 4.0), CHALK), Transform::from_xyz(0.0, 0.0, -2.5));
        commands.spawn((
            (
                TargetLead::new(*ship, bullet(SHIP, 42.0).with_barrel(4.5)),
                Turret::new(1.4).with_pitch_limits(-0.2, 1.2),
            ),
            (
                models.matt(Sphere::new(2.2), VIOLET),
                Wall::sphere(2.2).hitbox(),
                enemy,
                children![barrel],
            ),
            (Transform::from_xyz(0.0, 12.0, 0.0), ChildOf(tower)),
        ));
    }
}

fn fly(
    ship: Single<(&Ship, &mut BallVelocity, &mut Transform), Without<Raider>>,
    mut raiders: Query<(&Waypoints, &mut Transform), With<Raider>>,
    time: Res<Time>,
) {
    let (ship, mut velocity, mut pose) = ship.into_inner();
    // The heading is read from the velocity, so that a bounce turns the ship.
    let (way, turn) = (
        velocity.0.normalize_or(Vec3::NEG_Z),
        ship.stick.clamp_length_max(1.0) * TURN_RATE * time.delta_secs(),
    );
    let (yaw, pitch) = (
        ops::atan2(-way.x, -way.z) - turn.x,
        (ops::asin(way.y.clamp(-1.0, 1.0)) + turn.y).clamp(-1.1, 1.1),
    );
    let wanted = Quat::from_euler(EulerRot::YXZ, yaw, pitch, -0.6 * ship.stick.x);
    velocity.0 = wanted * Vec3::NEG_Z * SPEED;
    pose.rotation = pose.rotation.slerp(wanted, 0.15);
    for (route, mut pose) in &mut raiders {
        pose.rotation =
            pose.rotation.slerp(pose.looking_at(route.points[route.next], Vec3::Y).rotation, 0.1);
    }
}

fn fire(
    ship: Single<(&Ship, &TargetLead, &BallPosition, &BallVelocity)>,
    mut models: Models,
    mut commands: Commands,
) {
    let (ship, TargetLead { gun, .. }, position, velocity) = *ship;
    if ship.fires {
        let flight = (
            BallVelocity(velocity.0 * 110.0 / SPEED),
            Transform::from_translation(position.0),
            SmoothMotion::default(),
        );
        commands.spawn((
            gun.bullet,
            gun.bullet_layers,
            gun.projectile.unwrap_or_default(),
            flight,
            models.bright(Sphere::new(0.3), TEAL),
        ));
    }
}

/// A grenade's ball, surface and layers, and its velocity from a ship with this one.
pub fn grenade(velocity: Vec3) -> (Ball, BounceMaterial, BounceLayers, BallVelocity) {
    (
        Ball::new(0.7),
        BounceMaterial::new(0.9),
        BounceLayers::new(SHOT, WORLD),
        BallVelocity(1.7 * velocity),
    )
}

fn lob(
    ship: Single<(&mut Ship, &BallPosition, &BallVelocity)>,
    mut models: Models,
    mut commands: Commands,
) {
    let (mut ship, position, velocity) = ship.into_inner();
    if core::mem::take(&mut ship.lobs) {
        let looks = (models.bright(Sphere::new(0.7), AMBER), SmoothMotion::default());
        commands.spawn((
            Grenade,
            grenade(velocity.0),
            Projectile::default().with_lifetime(FUSE).kept(),
            looks,
            Transform::from_translation(position.0),
        ));
    }
}

fn return_fire(
    turrets: Query<(&Turret, &TargetLead, &LeadSolution)>,
    mut models: Models,
    mut commands: Commands,
) {
    for (turret, lead, solution) in &turrets {
        if let (true, Ok(shot)) = (turret.is_on_target(), solution.shot) {
            commands.spawn((
                lead.gun.fire(&shot),
                models.bright(Sphere::new(0.5), CORAL),
                SmoothMotion::default(),
            ));
        }
    }
}

fn strike(
    (mut hits, mut spent): (MessageReader<ProjectileHit>, MessageReader<BallSpent>),
    (grenades, layers): (Query<(), With<Grenade>>, Query<&BounceLayers>),
    mut ship: Single<&mut Ship>,
    walls: WallQuery,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let mut struck: Vec<_> = hits.read().map(|hit| (hit.other, hit.position)).collect();
    for end in spent.read().filter(|end| grenades.contains(end.ball)) {
        commands.entity(end.ball).despawn();
        commands.spawn((
            Blast(0.0),
            Transform::from_translation(end.position).with_scale(Vec3::splat(BLAST)),
        ));
        let near = walls.in_sphere(
            end.position,
            BLAST,
            CastFilter::default().with_sensors().in_layers(ENEMY),
        );
        struck.extend(near.into_iter().map(|enemy| (enemy, end.position)));
    }
    for (target, point) in struck {
        match layers.get(target).map(|layers| layers.member) {
            Ok(SHIP) => ship.shields = ship.shields.saturating_sub(1),
            Ok(ENEMY) => {
                commands.entity(target).try_despawn();
                score.0 += 100;
            }
            _ => continue,
        }
        commands
            .spawn((Blast(0.0), Transform::from_translation(point).with_scale(Vec3::splat(3.0))));
    }
    if ship.shields == 0 {
        commands.insert_resource(Phase::Over("The towers have your range"));
    }
}

fn fade(mut blasts: Query<(Entity, &mut Blast)>, time: Res<Time>, mut commands: Commands) {
    for (entity, mut blast) in &mut blasts {
        blast.0 += time.delta_secs();
        if blast.0 > 0.5 {
            commands.entity(entity).despawn();
        }
    }
}

//! Waves of balls that split when shot, and a tank with a few shields.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_carom::walls::WallSides;
use carom_examples::*;
use serde::Deserialize;

const TANK_SPEED: f32 = 260.0;
const RELOAD: f32 = 0.4;
const SMALLEST_PREY: f32 = 10.0;
/// Bullets see every layer but the tank's.
const TANK_LAYER: u32 = 0b10;

#[derive(Asset, Resource, TypePath, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Level {
    walls: Vec<PlacedWall>,
    tank: Vec2,
    gates: Vec<Vec2>,
    ball: Ball,
    gun: Gun,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PlacedWall {
    at: Vec2,
    degrees: f32,
    wall: Wall,
}

#[derive(Component, Default)]
pub struct Tank {
    pub throttle: Vec2,
    pub shields: u32,
    loaded_at: f32,
    safe_until: f32,
}

#[derive(Component)]
pub struct Prey;

#[derive(Component)]
struct Bullet {
    banks_left: u32,
}

#[derive(Resource, Default)]
pub struct Wave(pub usize);

pub fn plugin(app: &mut App) {
    let next_wave = next_wave.run_if(not(any_with_component::<Prey>));
    app.add_plugins(LevelPlugin::<Level>::new(&["level.ron"]))
        .add_plugins(level_file::<Level>("arena.level.ron"))
        .init_resource::<Wave>()
        .add_systems(NewGame, build_arena)
        .add_systems(
            FixedUpdate,
            (split_prey, spend_bullets, hurt_tank, next_wave, steer, fire).chain().in_set(Play),
        );
}

fn build_arena(level: Res<Level>, mut commands: Commands) {
    commands.insert_resource(Wave(0));
    for PlacedWall { at: place, degrees, wall } in level.walls.iter().cloned() {
        let pose = at(place, 0).with_rotation(Quat::from_rotation_z(degrees.to_radians()));
        if wall.sides == WallSides::Hollow {
            commands.spawn((filled(&wall, FLOOR), pose.with_translation(place.extend(-9.0))));
            commands.spawn((rail(wall, SLATE), pose));
        } else {
            commands.spawn((block(wall, SLATE), pose));
        }
    }
    let gun = level.gun.with_bullet_layers(BounceLayers::new(1, !TANK_LAYER));
    let barrel = Wall::capsule(Vec2::ZERO, vec2(22.0, 0.0), 4.5);
    commands.spawn((
        (Tank { shields: 5, ..default() }, BallWalker::default()),
        (Ball::new(16.0).solid(), BounceMaterial::new(0.5), BounceLayers::new(TANK_LAYER, !0)),
        (TargetPicker::default(), TargetLead::unaimed(gun), Turret::new(7.0)),
        BoxRay::new(Dir2::X, f32::INFINITY),
        (outlined(&Wall::circle(16.0), TEAL), SmoothMotion::default(), at(level.tank, 2)),
        children![(filled(&barrel, TEAL), at(Vec2::ZERO, 1))],
    ));
}

fn prey(ball: Ball, position: Vec2, velocity: Vec2) -> impl Bundle {
    let color = if ball.radius > 2.0 * SMALLEST_PREY { VIOLET } else { CORAL };
    let picture = (disc(ball.radius, color), at(position, 1));
    (Prey, ball, BallVelocity(velocity), Targetable::default(), picture)
}

fn next_wave(
    level: Res<Level>,
    mut tank: Single<&mut Tank>,
    mut wave: ResMut<Wave>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    if level.gates.is_empty() {
        return;
    }
    tank.shields += u32::from(wave.0 > 0);
    wave.0 += 1;
    for &gate in level.gates.iter().cycle().take(wave.0 + 3) {
        let heading = dice.direction();
        commands.spawn(prey(level.ball, gate + 8.0 * heading, 170.0 * heading));
        commands.spawn(ripple(gate, 70.0, VIOLET));
    }
}

fn steer(tank: Single<(&Tank, &BallVelocity, &mut BallWalker)>, time: Res<Time>) {
    let (tank, velocity, mut walker) = tank.into_inner();
    // From its true velocity, so that a blow is felt for a while.
    walker.velocity =
        velocity.0.move_towards(tank.throttle * TANK_SPEED, 1400.0 * time.delta_secs());
}

fn fire(
    tank: Single<(&mut Tank, &Turret, &TargetLead, &LeadSolution)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (mut tank, turret, lead, aim) = tank.into_inner();
    if let Ok(shot) = aim.shot
        && turret.is_on_target()
        && time.elapsed_secs() >= tank.loaded_at
    {
        tank.loaded_at = time.elapsed_secs() + RELOAD;
        let picture = disc(lead.gun.bullet.radius + 1.0, AMBER);
        commands.spawn((lead.gun.fire(&shot), Bullet { banks_left: shot.banks }, picture));
    }
}

fn split_prey(
    mut touches: MessageReader<SensorEntered>,
    balls: Query<(&Ball, &BallPosition, &BallVelocity), With<Prey>>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    // Two bullets may reach one ball in the same step, or one bullet two balls.
    let mut spent = Vec::new();
    for touch in touches.read() {
        let pair = [touch.ball, touch.sensor];
        let Ok((&ball, position, velocity)) = balls.get(touch.ball) else { continue };
        if pair.iter().any(|entity| spent.contains(entity)) {
            continue;
        }
        spent.extend(pair);
        score.0 += 10;
        commands.spawn(ripple(position.0, 2.5 * ball.radius, AMBER));
        let mut half = ball;
        half.radius *= 0.65;
        if half.radius >= SMALLEST_PREY {
            for way in [velocity.0.perp(), -velocity.0.perp()] {
                // Both start within the old ball's outline, so neither is in a wall.
                let offset = way.normalize_or_zero() * (ball.radius - half.radius);
                commands.spawn(prey(half, position.0 + offset, way));
            }
        }
    }
    spent.into_iter().for_each(|entity| commands.entity(entity).despawn());
}

fn spend_bullets(
    mut bounces: MessageReader<Bounced>,
    mut bullets: Query<&mut Bullet>,
    mut commands: Commands,
) {
    for bounce in bounces.read() {
        let Ok(mut bullet) = bullets.get_mut(bounce.ball) else { continue };
        commands.spawn(ripple(bounce.point, 12.0, AMBER));
        match bullet.banks_left.checked_sub(1) {
            Some(left) => bullet.banks_left = left,
            None => commands.entity(bounce.ball).try_despawn(),
        }
    }
}

fn hurt_tank(
    mut bounces: MessageReader<Bounced>,
    tank: Single<(Entity, &mut Tank)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (entity, mut tank) = tank.into_inner();
    for bounce in bounces.read().filter(|bounce| bounce.other_velocities.is_some()) {
        if [bounce.ball, bounce.other].contains(&entity) && time.elapsed_secs() >= tank.safe_until {
            tank.safe_until = time.elapsed_secs() + 1.0;
            tank.shields -= 1;
            commands.spawn(ripple(bounce.point, 90.0, CORAL));
            if tank.shields == 0 {
                commands.insert_resource(Phase::Over("The last shield is gone"));
            }
        }
    }
}

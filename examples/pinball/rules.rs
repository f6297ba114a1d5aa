//! Three balls, and what scores.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::Shape;
use carom_examples::*;

use super::table::{self, Drain, Flipper, Kickback, PLUNGER, Plunger, Points, Rollover};

const RADIUS: f32 = 8.0;

#[derive(Resource, Default)]
pub struct Progress {
    pub balls_left: u32,
    pub multiplier: u32,
}

pub fn plugin(app: &mut App) {
    let next_ball = next_ball.run_if(not(any_with_component::<Ball>));
    app.insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -700.0)))
        .init_resource::<Progress>()
        .add_systems(NewGame, (table::build, |mut now: ResMut<Progress>| now.balls_left = 3))
        .add_systems(
            FixedUpdate,
            (score_hits, light_rollovers, drop_targets, drain, next_ball, flip, plunge)
                .chain()
                .in_set(Play),
        );
}

pub fn ball(position: Vec2) -> impl Bundle {
    let ball = Ball::new(RADIUS).solid().with_speed(SpeedRule::AtMost(1300.0));
    (ball, disc(RADIUS, CHALK), at(position, 3))
}

fn next_ball(
    mut kickbacks: Query<&mut Breakable, With<Kickback>>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    if progress.balls_left == 0 {
        return commands.insert_resource(Phase::Over("The last ball has drained"));
    }
    *progress = Progress { balls_left: progress.balls_left - 1, multiplier: 1 };
    kickbacks.iter_mut().for_each(|mut kickback| kickback.hits = 1);
    commands.spawn(ball(PLUNGER + vec2(0.0, 40.0)));
}

fn flip(mut flippers: Query<(&Flipper, &mut WallDrive)>) {
    for (flipper, mut drive) in &mut flippers {
        *drive = drive.with_angle(flipper.angle(), 15.0);
    }
}

/// The plunger is a moving wall, and the ball leaves at its speed.
fn plunge(plunger: Single<(&mut Plunger, &mut WallDrive)>, time: Res<Time>) {
    let (mut plunger, mut drive) = plunger.into_inner();
    if plunger.is_held {
        plunger.pull = (plunger.pull + time.delta_secs()).min(1.0);
        *drive = drive.with_place(PLUNGER - vec2(0.0, 45.0), 45.0);
    } else if plunger.pull > 0.0 {
        *drive = drive.with_place(PLUNGER, 760.0 + 300.0 * plunger.pull);
        plunger.pull = 0.0;
    }
}

fn score_hits(
    mut bounces: MessageReader<Bounced>,
    worth: Query<&Points>,
    progress: Res<Progress>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for bounce in bounces.read() {
        if let Ok(points) = worth.get(bounce.other) {
            score.0 += points.0 * progress.multiplier;
            commands.spawn(ripple(bounce.point, 40.0, AMBER));
        }
    }
}

/// Lighting all three raises the multiplier.
fn light_rollovers(
    mut entries: MessageReader<SensorEntered>,
    mut rollovers: Query<(&mut Rollover, &mut Shape)>,
    mut progress: ResMut<Progress>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entry in entries.read() {
        let Ok((mut rollover, mut shape)) = rollovers.get_mut(entry.sensor) else { continue };
        (rollover.is_lit, shape.fill) = (true, Some(AMBER.into()));
        score.0 += 50 * progress.multiplier;
        if rollovers.iter().all(|(rollover, _)| rollover.is_lit) {
            progress.multiplier += 1;
            commands.spawn(ripple(entry.position, 120.0, AMBER));
            for (mut rollover, mut shape) in &mut rollovers {
                (rollover.is_lit, shape.fill) = (false, Some(dim(AMBER).into()));
            }
        }
    }
}

/// Dropping all three brings on another ball, and raises them again.
fn drop_targets(mut targets: Query<&mut Breakable, Without<Kickback>>, mut commands: Commands) {
    if targets.iter().all(|target| target.hits == 0) {
        targets.iter_mut().for_each(|mut target| target.hits = 1);
        let door = vec2(10.0, 275.0);
        commands.spawn((ball(door), BallVelocity(vec2(-90.0, 0.0))));
        commands.spawn(ripple(door, 120.0, VIOLET));
    }
}

fn drain(
    mut entries: MessageReader<SensorEntered>,
    drain: Single<Entity, With<Drain>>,
    mut commands: Commands,
) {
    for entry in entries.read().filter(|entry| entry.sensor == *drain) {
        commands.entity(entry.ball).despawn();
        commands.spawn(ripple(entry.position, 50.0, CORAL));
    }
}

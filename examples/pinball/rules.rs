//! Three balls, and what scores.

use bevy::prelude::*;
use bevy_carom::events::HingeTurned;
use bevy_carom::mechanisms::Mechanism;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::Shape;
use carom_examples::*;

use super::table::{self, Drain, Hole, Kickback, PLUNGER, Plunger, Points, Rollover};

const RADIUS: f32 = 8.0;

#[derive(Resource, Default)]
pub struct Progress {
    pub balls_left: u32,
    pub multiplier: u32,
}

/// A shove of the table. It takes a second to settle before the next.
#[derive(Resource, Default)]
pub struct Nudge {
    pub is_asked: bool,
    settling: f32,
}

pub fn plugin(app: &mut App) {
    let next_ball = next_ball.run_if(not(any_with_component::<Ball>));
    app.insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -700.0)))
        .init_resource::<Progress>()
        .init_resource::<Nudge>()
        .add_systems(NewGame, (table::build, |mut now: ResMut<Progress>| now.balls_left = 3))
        .add_systems(
            FixedUpdate,
            (
                score_hits,
                score_turns,
                light_rollovers,
                drop_targets,
                drain,
                next_ball,
                plunge,
                kick_out,
                nudge,
            )
                .chain()
                .in_set(Play),
        );
}

pub fn ball(position: Vec2) -> impl Bundle {
    let ball = Ball::new(RADIUS).solid().with_speed(SpeedRule::AtMost(1300.0));
    let mark = children![(filled(&Wall::circle(2.0), SLATE), at(vec2(4.0, 0.0), 1))];
    (
        ball,
        BallSpin::default().with_rolling_resistance(0.01),
        disc(RADIUS, CHALK),
        at(position, 5),
        mark,
    )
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

fn kick_out(
    mut hole: Single<&mut Hole>,
    mut held: Query<(Entity, &mut Captured, &mut BallVelocity)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let Some((ball, mut captured, mut velocity)) = held.iter_mut().next() else { return };
    (captured.offset, hole.held_for) = (Vec2::ZERO, hole.held_for + time.delta_secs());
    if hole.held_for > 1.0 {
        (velocity.0, hole.held_for) = (vec2(105.0, -60.0), 0.0);
        commands.entity(ball).remove::<Captured>();
    }
}

fn nudge(
    mut nudge: ResMut<Nudge>,
    mut balls: Query<&mut BallVelocity>,
    mut dice: ResMut<Dice>,
    time: Res<Time>,
) {
    nudge.settling -= time.delta_secs();
    if core::mem::take(&mut nudge.is_asked) && nudge.settling <= 0.0 {
        let shove = vec2(dice.between(-70.0, 70.0), 110.0);
        balls.iter_mut().for_each(|mut velocity| velocity.0 += shove);
        nudge.settling = 1.0;
    }
}

/// The player's hand moves the rest of the plunger's spring, and steadies it. Let go, it throws the ball at 24
/// times the way that it was pulled.
fn plunge(plunger: Single<(&mut Plunger, &mut Mechanism)>, time: Res<Time>) {
    let (mut plunger, mut spring) = plunger.into_inner();
    // Even a tap pulls far enough to clear the lane.
    let is_pulled = plunger.is_held || (plunger.pull > 0.0 && spring.travel > -38.0);
    plunger.pull = if is_pulled { (plunger.pull + time.delta_secs()).min(1.0) } else { 0.0 };
    (spring.rest, spring.damping) =
        if is_pulled { (-38.0 - 7.0 * plunger.pull, 500.0) } else { (0.0, 0.0) };
}

fn score_turns(
    mut turns: MessageReader<HingeTurned>,
    progress: Res<Progress>,
    mut score: ResMut<Score>,
) {
    score.0 += 20 * progress.multiplier * turns.read().count() as u32;
}

fn score_hits(
    mut bounces: MessageReader<Bounced>,
    mut entries: MessageReader<SensorEntered>,
    worth: Query<&Points>,
    progress: Res<Progress>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let hits = bounces.read().map(|bounce| (bounce.other, bounce.point));
    for (wall, point) in hits.chain(entries.read().map(|entry| (entry.sensor, entry.position))) {
        if let Ok(points) = worth.get(wall) {
            score.0 += points.0 * progress.multiplier;
            commands.spawn(ripple(point, 40.0, AMBER));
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

//! Rolling, jumping, swinging and scoring.

use bevy::prelude::*;
use bevy_carom::balls::BallPush;
use bevy_carom::mechanisms::{Mechanism, Tether};
use bevy_carom::prelude::*;
use carom_examples::*;

use super::course::{self, Coin, FLAG, HOOK, LEDGE, PAD, Pad, START};

const RADIUS: f32 = 12.0;
const TOP_SPEED: f32 = 220.0;
/// The rope can be caught from this far off its hook.
pub const REACH: f32 = 245.0;

/// What the player asks of the ball.
#[derive(Component, Default)]
pub struct Player {
    /// From -1 to 1.
    pub throttle: f32,
    pub jumps: bool,
    pub holds_rope: bool,
}

pub fn plugin(app: &mut App) {
    app.insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -1200.0)))
        .add_systems(NewGame, (course::build, begin))
        .add_systems(FixedUpdate, (roll, swing, spring, collect, finish).chain().in_set(Play));
}

fn begin(mut commands: Commands) {
    commands.spawn((
        (Player::default(), Ball::new(RADIUS), BallSpin::default(), BallPush::default()),
        (Focus, disc(RADIUS, CHALK), at(START, 5)),
        children![(filled(&Wall::circle(3.0), SLATE), at(vec2(6.0, 0.0), 1))],
    ));
}

fn roll(
    ball: Single<(&mut Player, &BallPosition, &mut BallVelocity, &mut BallPush, Has<Tether>)>,
    walls: WallQuery,
) {
    let (mut player, position, mut velocity, mut push, swings) = ball.into_inner();
    let force = 20.0 * (player.throttle * TOP_SPEED - velocity.x);
    let force = if swings { 200.0 * player.throttle } else { force.clamp(-900.0, 900.0) };
    *push = BallPush::from_force(Vec2::X * force);
    let below = Cast::between(position.0, position.0 - Vec2::Y * (RADIUS + 2.0));
    if core::mem::take(&mut player.jumps) && !walls.is_clear(below, default()) {
        velocity.y = 390.0;
    }
}

fn swing(ball: Single<(Entity, &Player, &BallPosition, Has<Tether>)>, mut commands: Commands) {
    let (ball, player, position, swings) = *ball;
    let distance = position.0.distance(HOOK);
    if swings && !player.holds_rope {
        commands.entity(ball).remove::<Tether>();
    } else if !swings && player.holds_rope && distance <= REACH {
        commands.entity(ball).insert(Tether::rope(ball, HOOK, distance.max(RADIUS)));
    }
}

/// The pad's spring is let go under the ball, and wound up again once it has reached its top.
fn spring(mut pad: Single<&mut Mechanism, With<Pad>>, ball: Single<&BallPosition>) {
    if pad.travel == 0.0 && ball.0.distance(PAD + Vec2::Y * (25.0 + RADIUS)) < 20.0 {
        pad.rest = 45.0;
    } else if pad.travel == 40.0 {
        pad.rest = -10.0;
    }
}

fn collect(
    mut entries: MessageReader<SensorEntered>,
    coins: Query<(), With<Coin>>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entry in entries.read().filter(|entry| coins.contains(entry.sensor)) {
        score.0 += 1;
        commands.entity(entry.sensor).try_despawn();
        commands.spawn(ripple(entry.position, 40.0, AMBER));
    }
}

fn finish(
    ball: Single<(&mut BallPosition, &mut BallVelocity)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let (mut position, mut velocity) = ball.into_inner();
    if position.y < -270.0 {
        commands.spawn(ripple(position.0, 50.0, CORAL));
        (position.0, velocity.0) = (LEDGE, Vec2::ZERO);
    } else if position.0.distance(FLAG) < 30.0 {
        score.0 += 10;
        commands.insert_resource(Phase::Over("You have reached the flag"));
    }
}

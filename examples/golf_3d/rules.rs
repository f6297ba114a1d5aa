//! Putting, and going from hole to hole.

use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use carom_examples::stage::{self, Models};
use carom_examples::{CHALK, NewGame, Phase, Play, Score};

use super::course::{self, HOLES, TEE};

pub const RADIUS: f32 = 0.1;
pub const TOP_SPEED: f32 = 13.0;
const MOST_STROKES: u32 = 8;

/// The hole that is being played, and the putt that is being lined up.
#[derive(Resource, Default)]
pub struct Round {
    pub hole: usize,
    pub strokes: u32,
    pub putt: Vec3,
    pub strikes: bool,
    /// The ball, while it lies ready.
    pub ready: Option<Entity>,
    /// Where it last did.
    lie: Vec3,
}

#[derive(Component)]
struct Course;

pub fn plugin(app: &mut App) {
    let first_hole = |mut round: ResMut<Round>| *round = Round::default();
    app.add_plugins(stage::rules)
        .insert_resource(BounceSettings::default().with_gravity(vec3(0.0, -9.8, 0.0)))
        .init_resource::<Round>()
        .add_systems(NewGame, (first_hole, lay_out).chain())
        .add_systems(FixedUpdate, (putt, finish_hole).chain().in_set(Play));
}

fn lay_out(round: Res<Round>, mut models: Models, mut commands: Commands) {
    commands
        .spawn((
            Course,
            WallFromMesh,
            BounceMaterial::new(0.3).with_friction(0.6),
            Visibility::default(),
        ))
        .with_children(|parent| course::build(round.hole, parent, &mut models));
    commands.spawn((
        (
            Ball::new(RADIUS).with_damping(0.35),
            BounceMaterial::new(0.8),
            BallSpin::default().with_rolling_resistance(0.07),
        ),
        (
            models.matt(Sphere::new(RADIUS), CHALK),
            SmoothMotion::default(),
            Transform::from_translation(TEE + 3.0 * RADIUS * Vec3::Y),
        ),
    ));
}

fn putt(
    mut round: ResMut<Round>,
    ball: Single<
        (Entity, &BallState, &mut BallPosition, &mut BallVelocity, &mut BallSpin),
        Without<Captured>,
    >,
) {
    let (ball, state, mut position, mut velocity, mut spin) = ball.into_inner();
    round.ready = state.is_at_rest().then_some(ball);
    if position.0.y < -2.0 {
        // Off the course: back to where it lay, for a stroke.
        (position.0, velocity.0, spin.velocity) = (round.lie, Vec3::ZERO, Vec3::ZERO);
        round.strokes += 1;
    }
    if core::mem::take(&mut round.strikes) && round.ready.take().is_some() {
        (round.lie, velocity.0) = (position.0, round.putt.clamp_length_max(TOP_SPEED));
        round.strokes += 1;
    }
}

fn finish_hole(
    ball: Single<(Entity, Has<Captured>), With<Ball>>,
    course: Single<Entity, With<Course>>,
    mut round: ResMut<Round>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let (ball, is_holed) = *ball;
    if is_holed {
        score.0 += 100 * (MOST_STROKES + 1).saturating_sub(round.strokes);
    } else if round.ready.is_none() || round.strokes < MOST_STROKES {
        return;
    }
    commands.entity(ball).despawn();
    if round.hole + 1 == HOLES {
        round.ready = None;
        return commands.insert_resource(Phase::Over("The round is over"));
    }
    *round = Round { hole: round.hole + 1, ..default() };
    commands.entity(*course).despawn();
    commands.run_system_cached(lay_out);
}

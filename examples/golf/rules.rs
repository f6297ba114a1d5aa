//! Three holes, each an SVG file. Sand, slopes, conveyors, bumpers and portals are all `data-`
//! attributes there, and need no code.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

pub const RADIUS: f32 = 8.0;
pub const TOP_SPEED: f32 = 800.0;
const MOST_STROKES: u32 = 8;

/// The hole that is being played, and the putt that is being lined up.
#[derive(Resource, Default)]
pub struct Round {
    pub hole: usize,
    pub strokes: u32,
    pub putt: Vec2,
    pub strikes: bool,
    /// The ball, while it lies ready.
    pub lie: Option<(Entity, Vec2)>,
}

#[derive(Component)]
pub struct Cup;

pub fn plugin(app: &mut App) {
    let first_hole = |mut round: ResMut<Round>| *round = Round::default();
    app.add_plugins(map_files(&["golf/1.svg", "golf/2.svg", "golf/3.svg"]))
        .init_resource::<Round>()
        .add_observer(furnish)
        .add_systems(NewGame, (first_hole, lay_out).chain())
        .add_systems(FixedUpdate, (putt, finish_hole).chain().in_set(Play));
}

fn lay_out(round: Res<Round>, maps: Res<Maps>, mut commands: Commands) {
    commands.spawn((WallMapRoot::new(maps.0[round.hole].clone()), Visibility::default()));
}

/// What the file cannot say.
fn furnish(
    add: On<Add, MapObject>,
    objects: Query<(&MapObject, &Transform)>,
    mut commands: Commands,
) {
    let Ok((object, place)) = objects.get(add.entity) else { return };
    if object.is("tee") {
        let ball = Ball::new(RADIUS).with_drag(170.0);
        let tee = at(place.translation.xy(), 5);
        commands.spawn((ball, BounceMaterial::new(0.8), disc(RADIUS, CHALK), tee));
    } else if object.is("cup") {
        // A ball that is too fast to drop loses some speed on the lip.
        let lip = |mut zone: Mut<Zone>| *zone = zone.with_boost(Boost::Scale(0.7));
        commands.entity(add.entity).insert(Cup).entry::<Zone>().and_modify(lip);
    } else if object.is("windmill") {
        commands
            .entity(add.entity)
            .insert((WallDrive::default().with_spin(0.9), SmoothMotion::default()));
    }
}

fn putt(
    mut round: ResMut<Round>,
    ball: Single<(Entity, &BallPosition, &mut BallVelocity), Without<Captured>>,
) {
    let (ball, position, mut velocity) = ball.into_inner();
    round.lie = (velocity.0.length() < 1.0).then_some((ball, position.0));
    if core::mem::take(&mut round.strikes) && round.lie.take().is_some() {
        velocity.0 = round.putt.clamp_length_max(TOP_SPEED);
        round.strokes += 1;
    }
}

fn finish_hole(
    ball: Single<(Entity, &BallPosition, Has<Captured>)>,
    hole: Single<Entity, With<WallMapRoot>>,
    maps: Res<Maps>,
    mut round: ResMut<Round>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let (ball, position, is_holed) = *ball;
    if is_holed {
        score.0 += 100 * (MOST_STROKES + 1).saturating_sub(round.strokes);
        commands.spawn(ripple(position.0, 80.0, AMBER));
    } else if round.lie.is_none() || round.strokes < MOST_STROKES {
        return;
    }
    commands.entity(ball).despawn();
    if round.hole + 1 == maps.0.len() {
        round.lie = None;
        return commands.insert_resource(Phase::Over("The round is over"));
    }
    *round = Round { hole: round.hole + 1, ..default() };
    commands.entity(*hole).despawn();
    commands.run_system_cached(lay_out);
}

//! Draw lines that carry the falling balls to the basket. Each line shows its two normals, and each
//! ball its closest point on any line. Ten catches move the basket and wipe the lines.
//!
//! Drag to draw a line, and Z takes one back. A right click drops a ball. C switches between
//! bouncing and clinging.

use bevy::prelude::*;
use bevy_carom::math::segment_normals;
use bevy_carom::plugins::SpawnOrder;
use bevy_carom::prelude::*;
use carom_examples::*;

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Bounce lines",
    keys: "Drag draws a line   Z undo   Right click drops a ball   C bounce or cling",
    upright: Upright::Turned(1220.0),
    rules: |app| {
        let rules = (catch, move_basket, pour.run_if(every(0.45)), age_balls);
        app.insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -600.0)))
            .init_resource::<Round>()
            .add_systems(NewGame, build_room)
            .add_systems(FixedUpdate, rules.chain().in_set(Play));
    },
    controls: |app| _ = app.add_systems(Update, (draw_with_mouse, press_keys).in_set(Play)),
    demo: |app| {
        let build_ramp = build_ramp.run_if(not(any_with_component::<Line>));
        app.add_systems(FixedPreUpdate, build_ramp.in_set(Play));
    },
    looks: |app| _ = app.add_systems(Update, (draw_normals, draw_closest_points, write_status)),
};

fn main() -> AppExit {
    GAME.run()
}

const RADIUS: f32 = 9.0;
const CATCHES: u32 = 10;
const LINE_LAYER: u32 = 0b10;

#[derive(Resource, Default)]
struct Round {
    clings: bool,
    caught: u32,
}

#[derive(Component)]
struct Line(Vec2, Vec2);

#[derive(Component)]
struct Spout;

#[derive(Component)]
struct Basket;

#[derive(Component)]
struct SecondsLeft(f32);

fn build_room(mut commands: Commands) {
    commands.insert_resource(Round::default());
    let Rect { min, max } = FIELD;
    commands.spawn(floor(FIELD));
    let sides = Wall::polyline([min, vec2(min.x, max.y), max, vec2(max.x, min.y)]);
    commands.spawn((rail(sides, SLATE), BounceMaterial::new(0.6)));
    commands.spawn((Wall::segment(min, vec2(max.x, min.y)), WallSensor::Center));

    let funnel =
        Wall::polygon([vec2(-28.0, 28.0), vec2(-12.0, 0.0), vec2(12.0, 0.0), vec2(28.0, 28.0)]);
    commands.spawn((Spout, outlined(&funnel, CHALK), at(vec2(-380.0, 268.0), 4)));
    let cup = Wall::polyline([
        vec2(-62.0, 50.0),
        vec2(-48.0, -12.0),
        vec2(48.0, -12.0),
        vec2(62.0, 50.0),
    ]);
    let inside = Wall::rectangle(90.0, 24.0);
    commands.spawn((
        (
            Basket,
            filled(&inside, dim(AMBER)),
            inside,
            WallSensor::Center,
            at(vec2(260.0, -275.0), 0),
        ),
        children![(rail(cup, AMBER), BounceMaterial::new(0.2), at(Vec2::ZERO, 1))],
    ));
}

fn line(a: Vec2, b: Vec2) -> impl Bundle {
    let surface = (BounceMaterial::new(0.65), BounceLayers::new(LINE_LAYER, !0));
    (Line(a, b), rail(Wall::segment(a, b), TEAL), surface)
}

fn ball(position: Vec2) -> impl Bundle {
    (Ball::new(RADIUS), SecondsLeft(12.0), disc(RADIUS, CHALK), at(position, 3))
}

fn pour(spout: Single<&Transform, With<Spout>>, mut dice: ResMut<Dice>, mut commands: Commands) {
    commands.spawn((ball(spout.translation.xy()), BallVelocity(12.0 * dice.direction())));
}

fn age_balls(
    mut balls: Query<(Entity, &mut Ball, &mut SecondsLeft)>,
    round: Res<Round>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut ball, mut life) in &mut balls {
        if ball.clings != round.clings {
            ball.clings = round.clings;
        }
        life.0 -= time.delta_secs();
        if life.0 <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn catch(
    mut entries: MessageReader<SensorEntered>,
    basket: Single<Entity, With<Basket>>,
    mut round: ResMut<Round>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entry in entries.read() {
        commands.entity(entry.ball).try_despawn();
        if entry.sensor == *basket {
            round.caught += 1;
            score.0 += 10;
            commands.spawn(ripple(entry.position, 50.0, AMBER));
        }
    }
}

fn move_basket(
    mut basket: Single<&mut Transform, With<Basket>>,
    mut spout: Single<&mut Transform, (With<Spout>, Without<Basket>)>,
    lines: Query<Entity, With<Line>>,
    mut round: ResMut<Round>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    if round.caught >= CATCHES {
        round.caught = 0;
        let side = -basket.translation.x.signum();
        basket.translation.x = side * dice.between(120.0, 480.0);
        spout.translation.x = -side * dice.between(120.0, 480.0);
        lines.iter().for_each(|line| commands.entity(line).despawn());
    }
}

fn draw_with_mouse(
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    mut start: Local<Option<Vec2>>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let here = cursor.0.clamp(FIELD.min + RADIUS, FIELD.max - RADIUS);
    if mouse.just_pressed(MouseButton::Right) {
        commands.spawn(ball(here));
    }
    if mouse.just_pressed(MouseButton::Left) {
        *start = Some(here);
    }
    let Some(from) = *start else { return };
    gizmos.line_2d(from, here, TEAL);
    if !mouse.pressed(MouseButton::Left) {
        *start = None;
        if from.distance(here) > RADIUS {
            commands.spawn(line(from, here));
        }
    }
}

fn press_keys(
    keys: Res<ButtonInput<KeyCode>>,
    lines: Query<(Entity, &SpawnOrder), With<Line>>,
    mut round: ResMut<Round>,
    mut commands: Commands,
) {
    round.clings ^= keys.just_pressed(KeyCode::KeyC);
    if keys.just_pressed(KeyCode::KeyZ)
        && let Some((newest, _)) = lines.iter().max_by_key(|line| line.1)
    {
        commands.entity(newest).despawn();
    }
}

/// A ramp from under the spout, a board to stop the balls, and a chute down to the basket.
fn build_ramp(
    spout: Single<&Transform, With<Spout>>,
    basket: Single<&Transform, With<Basket>>,
    mut commands: Commands,
) {
    let (from, to) = (spout.translation.x, basket.translation.x);
    let way = (to - from).signum();
    commands.spawn(line(vec2(from - 60.0 * way, 150.0), vec2(to - 130.0 * way, -20.0)));
    commands.spawn(line(vec2(to + 70.0 * way, 110.0), vec2(to + 55.0 * way, -215.0)));
    commands.spawn(line(vec2(to - 220.0 * way, -110.0), vec2(to - 55.0 * way, -215.0)));
}

fn draw_normals(lines: Query<&Line>, mut gizmos: Gizmos) {
    for &Line(a, b) in &lines {
        let Some((left, right)) = segment_normals(a, b) else { continue };
        for normal in [left, right] {
            gizmos
                .arrow_2d(a.midpoint(b), a.midpoint(b) + 36.0 * normal, VIOLET)
                .with_tip_length(8.0);
        }
    }
}

fn draw_closest_points(balls: Query<&Transform, With<Ball>>, walls: WallQuery, mut gizmos: Gizmos) {
    let only_lines = CastFilter::default().in_layers(LINE_LAYER);
    for center in balls.iter().map(|place| place.translation.xy()) {
        if let Some(closest) = walls.nearest_point(center, f32::INFINITY, only_lines) {
            gizmos.line_2d(center, closest.point, CORAL.with_alpha(0.4));
            gizmos.circle_2d(closest.point, 3.0, CORAL);
        }
    }
}

fn write_status(round: Res<Round>, score: Res<Score>, mut hud: ResMut<Hud>) {
    let mode = if round.clings { "cling" } else { "bounce" };
    hud.0 =
        format!("Balls {mode}   In the basket {} of {CATCHES}   Score {}", round.caught, score.0);
}

//! A line sweeps from the square corner of a right triangle, and always ends on the hypotenuse. Its
//! length is `math::hypotenuse_distance`: c1 / (sin a + (c1 / c2) cos a), for an upright leg c1 and
//! a level leg c2. A `BoxRay` measures the same line, and the ring marks its hit.
//!
//! The arrows change the legs. Hold the mouse button to point the line.

use core::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_carom::math::hypotenuse_distance;
use bevy_carom::prelude::*;
use carom_examples::*;

/// The parts of the example.
pub const GAME: Game = Game {
    title: "Triangle",
    keys: "Arrows change the legs   Hold the mouse button to point the line",
    upright: Upright::Turned(1220.0),
    rules: |app| {
        app.init_resource::<Figure>()
            .add_systems(NewGame, build)
            .add_systems(FixedUpdate, (sweep, reshape).chain().in_set(Play));
    },
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, breathe.in_set(Play)),
    looks: |app| _ = app.add_systems(Update, draw),
};

fn main() -> AppExit {
    GAME.run()
}

const CORNER: Vec2 = vec2(-440.0, -250.0);

/// The triangle and the line.
#[derive(Resource, Default)]
pub struct Figure {
    /// The level leg and the upright one.
    pub legs: Vec2,
    /// The line's radians from the level leg.
    pub angle: f32,
    pointed_at: Option<f32>,
}

fn build(mut commands: Commands) {
    commands.insert_resource(Figure { legs: vec2(800.0, 450.0), ..default() });
    commands.spawn((Wall::default(), at(CORNER, 0)));
    commands.spawn((BoxRay::default(), at(CORNER, 0)));
    commands.spawn((label("c1", 20.0, SLATE), at(CORNER + vec2(-26.0, 80.0), 0)));
    commands.spawn((label("c2", 20.0, SLATE), at(CORNER + vec2(80.0, -20.0), 0)));
}

fn sweep(mut figure: ResMut<Figure>, mut ray: Single<&mut BoxRay>, time: Res<Time>) {
    let swing = 0.5 - 0.5 * ops::cos(0.8 * time.elapsed_secs());
    figure.angle = figure.pointed_at.unwrap_or(swing * FRAC_PI_2);
    ray.direction = Rot2::radians(figure.angle) * Dir2::X;
}

fn reshape(figure: Res<Figure>, hypotenuse: Single<(Entity, &mut Wall)>, mut commands: Commands) {
    let (entity, mut wall) = hypotenuse.into_inner();
    let (level, upright) = (figure.legs * Vec2::X, figure.legs * Vec2::Y);
    if wall.set_if_neq(Wall::segment(level, upright)) {
        commands
            .entity(entity)
            .insert(outlined(&Wall::polygon([Vec2::ZERO, level, upright]), SLATE));
    }
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    time: Res<Time>,
    mut figure: ResMut<Figure>,
) {
    let legs = figure.legs + 300.0 * time.delta_secs() * key_axis(&keys);
    figure.legs = legs.clamp(Vec2::splat(100.0), FIELD.max - CORNER);
    let to_cursor = (cursor.0 - CORNER).to_angle().clamp(0.0, FRAC_PI_2);
    figure.pointed_at = mouse.pressed(MouseButton::Left).then_some(to_cursor);
}

fn breathe(mut figure: ResMut<Figure>, time: Res<Time>) {
    figure.legs =
        vec2(700.0, 400.0) + vec2(200.0, 130.0) * Vec2::from_angle(0.3 * time.elapsed_secs());
}

fn draw(figure: Res<Figure>, ray: Single<&BoxRayHits>, mut hud: ResMut<Hud>, mut gizmos: Gizmos) {
    let Figure { legs: Vec2 { x: c2, y: c1 }, angle, .. } = *figure;
    let Some(distance) = hypotenuse_distance(c1, c2, angle) else { return };
    gizmos.rect_2d(CORNER + 12.0, Vec2::splat(24.0), SLATE);
    let arc = (0..=16).map(|part| CORNER + 70.0 * Vec2::from_angle(angle * part as f32 / 16.0));
    gizmos.linestrip_2d(arc, TEAL);
    gizmos.line_2d(CORNER, CORNER + distance * Vec2::from_angle(angle), AMBER);
    if let Some(hit) = ray.first() {
        gizmos.circle_2d(hit.point, 8.0, CORAL);
    }
    hud.0 = format!(
        "c1 {c1:.0}   c2 {c2:.0}   a {:4.1} deg   c1 / (sin a + (c1/c2) cos a) = {distance:5.1}",
        angle.to_degrees(),
    );
}

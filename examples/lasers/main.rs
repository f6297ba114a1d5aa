//! An endless run of laser puzzles on one `BoxRay` beam. Teal mirrors reflect it, violet glass
//! splits it, boxes stop it, and it passes through the targets. Light them all at once.
//!
//! Drag a mirror with the mouse. A right click turns it by 45 degrees, and the wheel, Q and E by 5.

mod puzzle;
pub(crate) mod rules;

use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;
use bevy_carom::plugins::SpawnOrder;
use bevy_carom::prelude::*;
use carom_examples::*;
use rules::{MIRROR_LAYER, Mirror, Progress, Target};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Lasers",
    keys: "Drag a mirror   Right click turns it   Wheel or Q/E turn it a little",
    upright: Upright::Turned(1220.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, place_a_mirror.run_if(every(1.0)).in_set(Play)),
    looks: |app| _ = app.add_systems(Update, (draw_beam, write_status)),
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    wheel: Res<AccumulatedMouseScroll>,
    cursor: Res<Cursor>,
    walls: WallQuery,
    mut mirrors: Query<(&mut WallDrive, &Transform)>,
    mut held: Local<Option<Entity>>,
    mut gizmos: Gizmos,
) {
    let near = walls.nearest_point(cursor.0, 30.0, CastFilter::default().in_layers(MIRROR_LAYER));
    let near = near.map(|hit| hit.entity);
    if mouse.just_pressed(MouseButton::Left) {
        *held = near;
    }
    if let Some(Ok((mut drive, place))) = held.or(near).map(|mirror| mirrors.get_mut(mirror)) {
        gizmos.circle_2d(place.translation.xy(), 38.0, SLATE);
        if held.is_some() {
            drive.place = Some(cursor.0.clamp(FIELD.min + 32.0, FIELD.max - 32.0));
        }
        let tapped = |key| f32::from(keys.just_pressed(key));
        let notches =
            tapped(KeyCode::KeyQ) - tapped(KeyCode::KeyE) + wheel.delta.y.clamp(-1.0, 1.0).round();
        let degrees = 5.0 * notches + 45.0 * f32::from(mouse.just_pressed(MouseButton::Right));
        drive.angle = drive.angle.map(|angle| angle + degrees.to_radians());
    }
    if !mouse.pressed(MouseButton::Left) {
        *held = None;
    }
}

/// The demo knows the answer, and gives it one mirror at a time.
fn place_a_mirror(mut mirrors: Query<(&Mirror, &mut WallDrive, &SpawnOrder)>) {
    let astray =
        mirrors.iter_mut().filter(|(mirror, drive, _)| drive.place != Some(mirror.answer.0));
    if let Some((&Mirror { answer: (place, angle) }, mut drive, _)) = astray.min_by_key(|it| *it.2)
    {
        *drive = drive.with_place(place, 900.0).with_angle(angle, 5.0);
    }
}

fn draw_beam(beam: Single<&BoxRayHits>, mut gizmos: Gizmos) {
    for branch in &beam.branches {
        gizmos.linestrip_2d(branch.iter().copied(), CORAL);
        for &point in &branch[1..] {
            gizmos.circle_2d(point, 3.0, CHALK);
        }
    }
}

fn write_status(
    targets: Query<&Target>,
    progress: Res<Progress>,
    score: Res<Score>,
    mut hud: ResMut<Hud>,
) {
    hud.0 = format!(
        "Light every target: {} of {}   Puzzle {}, worth {:.0}   Score {}",
        targets.iter().filter(|target| target.is_lit).count(),
        targets.count(),
        progress.puzzle,
        progress.prize,
        score.0,
    );
}

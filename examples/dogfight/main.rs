//! A dogfight over a valley. The amber ring marks where to shoot to hit the nearest raider, the turrets lead
//! you in the same way, and grenades ricochet along the line that is drawn for them.
//!
//! The arrows, or a drag, steer. Space fires, and G lobs a grenade.

pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use bevy_carom3d::preview::PredictedPath;
use carom_examples::stage::{self, Models};
use carom_examples::{AMBER, Cursor, Game, Hud, Play, Score, TEAL, Upright, key_axis};

use rules::{BLAST, Blast, FUSE, Ship};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Dogfight",
    keys: "Arrows or a drag steer   Space fires   G lobs a grenade",
    upright: Upright::Cropped(600.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.in_set(Play)),
    looks: |app| {
        stage::looks(app, Color::srgb_u8(44, 52, 92), 110.0);
        app.add_systems(Update, (chase, draw_sights, draw_blasts, write_status).after(Play));
    },
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    mut grip: Local<Vec2>,
    mut ship: Single<&mut Ship>,
) {
    if mouse.just_pressed(MouseButton::Left) {
        *grip = cursor.0;
    }
    let drag =
        if mouse.pressed(MouseButton::Left) { (cursor.0 - *grip) / 120.0 } else { Vec2::ZERO };
    ship.stick = (key_axis(&keys) + drag).clamp_length_max(1.0);
    ship.fires = keys.pressed(KeyCode::Space);
    ship.lobs |= keys.just_pressed(KeyCode::KeyG);
}

/// Where a grenade that is lobbed now will go.
fn grenade_path(
    preview: &PathPreview,
    position: &BallPosition,
    velocity: &BallVelocity,
) -> Result<PredictedPath> {
    let (ball, material, layers, velocity) = rules::grenade(velocity.0);
    let lobbed =
        Preview::imagined(ball, position.0, velocity.0).with_material(material).with_layers(layers);
    Ok(preview.predict(lobbed, FUSE)?.paths.swap_remove(0))
}

/// Flies at the lead marker, and lobs a grenade whenever that would burst beside a turret.
fn play(
    ship: Single<(&mut Ship, &BallPosition, &BallVelocity, &LeadSolution)>,
    turrets: Query<&LeadSolution, With<Turret>>,
    preview: PathPreview,
    mut steps: Local<u32>,
) -> Result {
    let (mut ship, position, velocity, solution) = ship.into_inner();
    let way = solution.aim().map_or(30.0 * Vec3::Y - position.0, |aim| aim.velocity);
    let seen = Transform::default().looking_to(velocity.0, Vec3::Y).rotation.inverse()
        * way.normalize_or_zero();
    ship.stick = if seen.z > 0.0 { vec2(seen.x.signum(), seen.y) } else { 12.0 * seen.xy() }
        .clamp_length_max(1.0);
    ship.fires = seen.z < -0.999;
    *steps += 1;
    if steps.is_multiple_of(16) {
        let end = grenade_path(&preview, position, velocity)?.position;
        ship.lobs = turrets
            .iter()
            .filter_map(LeadSolution::aim)
            .any(|aim| aim.muzzle.distance(end) < 2.0 * BLAST);
    }
    Ok(())
}

fn chase(
    ship: Single<&Transform, With<Ship>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Ship>)>,
) {
    let behind = ship.translation - 17.0 * ship.forward() + 8.0 * Vec3::Y;
    **camera = Transform::from_translation(behind)
        .looking_at(ship.translation + 14.0 * ship.forward(), Vec3::Y);
}

fn draw_sights(
    ship: Single<(&BallPosition, &BallVelocity, &LeadSolution), With<Ship>>,
    camera: Single<&Transform, With<Camera3d>>,
    preview: PathPreview,
    mut gizmos: Gizmos,
) -> Result {
    let (position, velocity, solution) = *ship;
    // Both rings are as far off as the meeting, so that one in the other is a hit.
    let range = solution.shot.map_or(60.0, |shot| shot.point.distance(position.0));
    gizmos.circle(
        Isometry3d::new(position.0 + range * velocity.0.normalize_or_zero(), camera.rotation),
        1.0,
        TEAL,
    );
    if let Ok(shot) = solution.shot {
        gizmos.circle(Isometry3d::new(shot.point, camera.rotation), 2.4, AMBER);
    }
    let path = grenade_path(&preview, position, velocity)?;
    gizmos.linestrip(path.points.iter().copied(), AMBER.with_alpha(0.4));
    gizmos.sphere(path.position, 0.7, AMBER);
    Ok(())
}

fn draw_blasts(
    new: Query<Entity, Added<Blast>>,
    blasts: Query<(&Blast, &Transform)>,
    mut models: Models,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    for blast in &new {
        commands.entity(blast).try_insert(models.bright(Sphere::new(0.3), AMBER));
    }
    for (blast, pose) in &blasts {
        gizmos.sphere(
            pose.translation,
            pose.scale.x * (2.0 * blast.0).sqrt(),
            AMBER.with_alpha(1.0 - 2.0 * blast.0),
        );
    }
}

fn write_status(ship: Single<&Ship>, score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Shields {}   Score {}", ship.shields, score.0);
}

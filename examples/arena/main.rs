//! All three plugins at once. Balls bounce among the walls of `assets/arena.level.ron`. The tank's
//! turret picks one, leads it through its bounces and fires, and its laser sight stops at the first
//! wall. You only drive: keep clear of the balls, and give the gun a line.
//!
//! Arrows or WASD drive. B switches bank shots on and off.

pub(crate) mod rules;

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;
use rules::{Prey, Tank, Wave};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Arena",
    keys: "Arrows drive (the gun aims itself)   B bank shots",
    upright: Upright::Turned(1220.0),
    rules: rules::plugin,
    controls: |app| {
        let switch_banks = switch_banks.run_if(input_just_pressed(KeyCode::KeyB));
        app.add_systems(Update, (drive, switch_banks).in_set(Play));
    },
    demo: |app| _ = app.add_systems(FixedPreUpdate, dodge.in_set(Play)),
    looks: |app| _ = app.add_systems(Update, (draw_sights, write_status)),
};

fn main() -> AppExit {
    GAME.run()
}

fn drive(arrows: Arrows, mut tank: Single<&mut Tank>) {
    tank.throttle = arrows.direction().normalize_or_zero();
}

fn switch_banks(mut lead: Single<&mut TargetLead>) {
    lead.gun.banks = Some(u32::from(lead.gun.banks == Some(0)));
}

/// Wanders round the middle, and backs away from any ball that comes near.
fn dodge(
    tank: Single<(&mut Tank, &BallPosition)>,
    prey: Query<&BallPosition, With<Prey>>,
    time: Res<Time>,
) {
    let (mut tank, here) = tank.into_inner();
    let goal = Vec2::from_angle(0.3 * time.elapsed_secs()) * vec2(220.0, 70.0);
    let threats = prey.iter().map(|ball| here.0 - ball.0).filter(|away| away.length() < 140.0);
    let escape: Vec2 = threats.map(|away| 2.0 * away.normalize_or_zero()).sum();
    tank.throttle = ((goal - here.0) / 150.0 + escape).clamp_length_max(1.0);
}

fn draw_sights(tank: Single<(&Transform, &BoxRayHits, &LeadSolution)>, mut gizmos: Gizmos) {
    let (place, sight, aim) = *tank;
    if let Some(hit) = sight.first() {
        let muzzle = place.transform_point(26.0 * Vec3::X).xy();
        gizmos.line_2d(muzzle, hit.point, TEAL.with_alpha(0.35));
        gizmos.circle_2d(hit.point, 3.0, TEAL);
    }
    if let Ok(shot) = aim.shot {
        gizmos.circle_2d(shot.point, 9.0, AMBER);
        gizmos.cross_2d(shot.point, 14.0, AMBER);
    }
}

fn write_status(
    tank: Single<(&Tank, &TargetLead)>,
    wave: Res<Wave>,
    score: Res<Score>,
    mut hud: ResMut<Hud>,
) {
    let (tank, lead) = *tank;
    let banks = if lead.gun.banks == Some(0) { "off" } else { "on" };
    hud.0 =
        format!("Banks {banks}   Wave {}   Shields {}   Score {}", wave.0, tank.shields, score.0);
}

//! Tower defence: creeps walk `Waypoints`, guns lead them round the corners, and mortars lob shells
//! that land where they will be. Turn leading off, and watch the share of hits fall.
//!
//! A click builds a gun, and a right click a mortar. L switches leading on and off.

pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;
use rules::{Battle, Build, Creep, Shell, Tower, building_site};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Tower defence",
    keys: "Click builds a gun (40 gold)   Right click a mortar (90)   L leading",
    upright: Upright::Turned(1220.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, (control, draw_site).in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, spend_gold.run_if(every(0.1)).in_set(Play)),
    looks: |app| _ = app.add_systems(Update, (draw_health, draw_aim, write_status)),
};

fn main() -> AppExit {
    GAME.run()
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    mut battle: ResMut<Battle>,
    mut orders: MessageWriter<Build>,
) {
    for (button, tower) in [(MouseButton::Left, Tower::Gun), (MouseButton::Right, Tower::Mortar)] {
        if mouse.just_pressed(button) {
            orders.write(Build(tower, cursor.0));
        }
    }
    if keys.just_pressed(KeyCode::KeyL) {
        (battle.leads, battle.hits, battle.misses) = (!battle.leads, 0, 0);
    }
}

/// Builds at random near the middle, two guns for each mortar.
fn spend_gold(
    towers: Query<&Tower>,
    battle: Res<Battle>,
    walls: WallQuery,
    mut dice: ResMut<Dice>,
    mut orders: MessageWriter<Build>,
) {
    let tower = if towers.count() % 3 == 2 { Tower::Mortar } else { Tower::Gun };
    let site = building_site(dice.point_in(Rect::new(-420.0, -140.0, 400.0, 140.0)), &walls);
    if let Some(site) = site.filter(|_| battle.gold >= tower.price()) {
        orders.write(Build(tower, site));
    }
}

fn draw_site(cursor: Res<Cursor>, walls: WallQuery, mut gizmos: Gizmos) {
    if let Some(site) = building_site(cursor.0, &walls) {
        gizmos.rect_2d(site, Vec2::splat(44.0), CHALK);
        gizmos.circle_2d(site, Tower::Gun.range(), TEAL.with_alpha(0.2)).resolution(64);
        gizmos.circle_2d(site, Tower::Mortar.range(), VIOLET.with_alpha(0.2)).resolution(64);
    }
}

fn draw_health(creeps: Query<(&Creep, &Transform)>, mut gizmos: Gizmos) {
    for (creep, place) in &creeps {
        let start = place.translation.xy() + vec2(-13.0, 19.0);
        let share = (creep.health / creep.full_health).max(0.0);
        gizmos.line_2d(start, start + 26.0 * share * Vec2::X, CHALK);
    }
}

fn draw_aim(towers: Query<&LeadSolution>, shells: Query<&Shell>, mut gizmos: Gizmos) {
    for shot in towers.iter().filter_map(|aim| aim.shot.ok()) {
        gizmos.cross_2d(shot.point, 5.0, AMBER.with_alpha(0.6));
    }
    for shell in &shells {
        gizmos.circle_2d(shell.lands_at, 12.0, VIOLET);
    }
}

fn write_status(battle: Res<Battle>, score: Res<Score>, mut hud: ResMut<Hud>) {
    let Battle { gold, lives, wave, leads, hits, misses, .. } = *battle;
    hud.0 = format!(
        "Leading {}: {}% hit   Wave {wave}   Gold {gold}   Lives {lives}   Score {}",
        if leads { "on" } else { "OFF" },
        100 * hits / (hits + misses).max(1),
        score.0,
    );
}

//! Hold off a horde that you can see only by your own lamp. Shells ricochet off steel and dig
//! through earth. The map is `assets/tanks/field.tmx`.
//!
//! The arrows or WASD drive. The mouse aims, and its button fires.

pub(crate) mod rules;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_carom::walls::Ground;
use bevy_prototype_lyon::prelude::*;
use carom_examples::*;

use rules::{Tank, Walker};

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Tanks",
    keys: "Arrows or WASD drive   Mouse aims   Hold the button to fire",
    upright: Upright::Turned(1220.0),
    rules: rules::plugin,
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.in_set(Play)),
    looks: |app| {
        app.add_systems(NewGame, |mut commands: Commands| {
            _ = commands.spawn((Lamp, at(Vec2::ZERO, -5)))
        })
        .add_systems(Update, (paint_earth, shine, draw_tank).after(Play));
    },
};

#[derive(Component)]
struct Lamp;

fn main() -> AppExit {
    GAME.run()
}

fn control(
    arrows: Arrows,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    tank: Single<(&mut Tank, &BallPosition)>,
) {
    let (mut tank, position) = tank.into_inner();
    tank.throttle = arrows.direction();
    tank.aim = (cursor.0 - position.0).normalize_or(tank.aim);
    tank.fires |= mouse.pressed(MouseButton::Left) || mouse.just_pressed(MouseButton::Left);
}

/// Circles the middle, and fires at the nearest walker, the seen before the unseen.
fn play(
    tank: Single<(&mut Tank, &BallPosition)>,
    horde: Query<&BallPosition, With<Walker>>,
    time: Res<Time>,
) {
    let (mut tank, &BallPosition(from)) = tank.into_inner();
    let goal = vec2(80.0, 55.0) * Vec2::from_angle(0.7 * time.elapsed_secs());
    tank.throttle = (goal - from) / 60.0;
    let is_seen = |at: Vec2| tank.view.as_ref().is_some_and(|view| view.contains(at));
    let cost = |at: &Vec2| at.distance(from) + if is_seen(*at) { 0.0 } else { 400.0 };
    if let Some(target) = horde.iter().map(|it| it.0).min_by(|a, b| cost(a).total_cmp(&cost(b))) {
        (tank.aim, tank.fires) = ((target - from).normalize_or(Vec2::X), true);
    }
}

fn paint_earth(
    ground: Single<&Children, With<Ground>>,
    chunks: Query<&Wall, Changed<Wall>>,
    mut commands: Commands,
) {
    for &chunk in *ground {
        if let Ok(wall) = chunks.get(chunk) {
            commands.entity(chunk).try_insert(filled(wall, FLOOR.mix(&AMBER, 0.4)));
        }
    }
}

fn shine(
    tank: Single<&Tank>,
    lamp: Single<Entity, With<Lamp>>,
    mut horde: Query<(Entity, &mut Visibility), With<Walker>>,
    mut commands: Commands,
) {
    let Some(view) = &tank.view else { return };
    commands.entity(*lamp).insert(ShapeBuilder::with(view).fill(FLOOR.mix(&CHALK, 0.14)).build());
    for (walker, mut visibility) in &mut horde {
        let is_seen = view.entities.contains(&walker);
        visibility.set_if_neq(if is_seen { Visibility::Inherited } else { Visibility::Hidden });
    }
}

fn draw_tank(
    tank: Single<(&Tank, &Transform)>,
    score: Res<Score>,
    mut hud: ResMut<Hud>,
    mut gizmos: Gizmos,
) {
    let (tank, place) = *tank;
    for side in [-2.0, 0.0, 2.0] {
        let breech = place.translation.xy() + side * tank.aim.perp();
        gizmos.line_2d(breech, breech + 26.0 * tank.aim, CHALK);
    }
    hud.0 = format!("Armour {}   Score {}", tank.armour, score.0);
}

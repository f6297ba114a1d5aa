//! The course: to the right along the bottom, and back along the top.

use bevy::prelude::*;
use bevy_carom::mechanisms::Mechanism;
use bevy_carom::prelude::*;
use carom_examples::*;

pub const START: Vec2 = vec2(-500.0, -200.0);
/// Where a ball that falls in the pit comes back.
pub const LEDGE: Vec2 = vec2(20.0, -110.0);
pub const HOOK: Vec2 = vec2(60.0, 270.0);
pub const FLAG: Vec2 = vec2(-480.0, 35.0);
pub const FERRY: [Vec2; 2] = [vec2(126.0, -136.0), vec2(354.0, -136.0)];
pub const PAD: Vec2 = vec2(505.0, -155.0);
const GROUND: BounceMaterial = BounceMaterial::new(0.1).with_friction(0.8);
/// A rolling ball would climb a rough crate.
const SMOOTH: BounceMaterial = BounceMaterial::new(0.0);

#[derive(Component)]
pub struct Coin;

#[derive(Component)]
pub struct Ferry;

#[derive(Component)]
pub struct Pad;

pub fn build(mut commands: Commands) {
    let room = Rect::new(-540.0, -300.0, 540.0, 300.0);
    commands.spawn(floor(room));
    commands.spawn((rail(Wall::from(room).hollow(), SLATE), SMOOTH));
    for area in [
        Rect::new(-540.0, -300.0, -40.0, -220.0),
        Rect::new(-40.0, -300.0, 80.0, -130.0),
        Rect::new(400.0, -300.0, 540.0, -130.0),
        Rect::new(200.0, 44.0, 450.0, 60.0),
        Rect::new(-540.0, -6.0, -60.0, 10.0),
    ] {
        commands.spawn((block(area.into(), SLATE), GROUND, at(Vec2::ZERO, 2)));
    }

    // It is heavier on the left, so it tips back for the next try.
    let see_saw =
        Mechanism::hinge().with_mass(2.0).with_weight_at(vec2(-8.0, 0.0)).with_stops(-0.21, 0.21);
    let plank = (block(Wall::rectangle(200.0, 6.0), TEAL), at(vec2(-360.0, -202.0), 1));
    commands.spawn((plank, see_saw.with_travel(0.21), GROUND, SmoothMotion::default()));
    let trestle = Wall::polygon([vec2(-12.0, 0.0), vec2(12.0, 0.0), vec2(0.0, 16.0)]);
    commands.spawn((outlined(&trestle, SLATE), at(vec2(-360.0, -220.0), 0)));

    // The ledge is too high for one jump. Push this up to it.
    let track =
        Mechanism::slider(Vec2::X).with_mass(2.0).with_friction(300.0).with_stops(-40.0, 115.0);
    let box_ = (block(Wall::rectangle(50.0, 45.0), AMBER), at(vec2(-180.0, -197.5), 1));
    commands.spawn((box_, track, SMOOTH, SmoothMotion::default()));

    let deck = (block(Wall::rectangle(90.0, 12.0), VIOLET), at(FERRY[0], 1), GROUND);
    let shuttle = WallDrive::default().with_shuttle([FERRY[1], FERRY[0]], 80.0);
    commands.spawn((Ferry, deck, shuttle, SmoothMotion::default()));

    let spring =
        Mechanism::slider(Vec2::Y).with_mass(4.0).with_spring(1900.0).with_stops(0.0, 40.0);
    let pad = (block(Wall::rectangle(66.0, 50.0), CORAL), at(PAD, 3), SMOOTH);
    commands.spawn((Pad, pad, spring.with_rest(-10.0), SmoothMotion::default()));

    commands.spawn((outlined(&Wall::circle(7.0), TEAL), at(HOOK, 0)));
    let flag = Wall::polygon([
        vec2(0.0, -25.0),
        vec2(0.0, 30.0),
        vec2(30.0, 18.0),
        vec2(3.0, 6.0),
        vec2(3.0, -25.0),
    ]);
    commands.spawn((filled(&flag, TEAL), at(FLAG, 0)));
    for (x, y) in
        [(-360, -180), (-70, -140), (240, -112), (510, 20), (230, 76), (60, 34), (-260, 26)]
    {
        commands.spawn((
            Coin,
            block(Wall::circle(7.0), AMBER),
            WallSensor::Edge,
            at(ivec2(x, y).as_vec2(), 0),
        ));
    }
}

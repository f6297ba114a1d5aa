//! The table: every wall, and what it is made of.

use core::f32::consts::PI;

use bevy::prelude::*;
use bevy_carom::drives::FlipperCoil;
use bevy_carom::mechanisms::Mechanism;
use bevy_carom::prelude::*;
use bevy_carom::walls::Contour;
use bevy_carom::zones::Attractor;
use bevy_prototype_lyon::prelude::*;
use carom_examples::*;

pub const TABLE: Rect = Rect { min: vec2(-180.0, -305.0), max: vec2(210.0, 300.0) };
pub const PLUNGER: Vec2 = vec2(195.0, -250.0);
pub const FLIPPER_PIVOT: Vec2 = vec2(72.0, -235.0);
pub const HOLE: Vec2 = vec2(-142.0, 100.0);
const STEEL: BounceMaterial = BounceMaterial::new(0.45).with_friction(0.04);
/// A ball on the ramp meets nothing of the table below it.
pub const ON_RAMP: BounceLayers = BounceLayers::new(0b10, 0b10);

/// `side` is -1 on the left and 1 on the right.
#[derive(Component)]
pub struct Flipper {
    pub side: f32,
}

#[derive(Component, Default)]
pub struct Plunger {
    pub is_held: bool,
    /// From 0 to 1.
    pub pull: f32,
}

/// What a hit on this wall, or an entry into this zone, is worth.
#[derive(Component)]
pub struct Points(pub u32);

#[derive(Component, Default)]
pub struct Rollover {
    pub is_lit: bool,
}

#[derive(Component)]
pub struct Drain;

/// Holds a ball for a moment, and kicks it out.
#[derive(Component, Default)]
pub struct Hole {
    pub held_for: f32,
}

/// Throws a ball back up an outer lane, once for each new ball.
#[derive(Component)]
pub struct Kickback;

pub fn build(mut commands: Commands) {
    // The lane is an ordinary lyon path. `WallFromShape` fits it with arcs, so a ball runs round it.
    let lane = ShapePath::new()
        .move_to(vec2(210.0, -305.0))
        .line_to(vec2(210.0, 120.0))
        .cubic_bezier_to(vec2(210.0, 225.0), vec2(125.0, 300.0), vec2(15.0, 300.0))
        .cubic_bezier_to(vec2(-95.0, 300.0), vec2(-180.0, 225.0), vec2(-180.0, 120.0))
        .line_to(vec2(-180.0, 50.0))
        .quadratic_bezier_to(vec2(-180.0, 0.0), vec2(-146.0, -30.0))
        .line_to(vec2(-180.0, -70.0))
        .line_to(vec2(-180.0, -305.0));
    commands.spawn((ShapeBuilder::with(&lane).fill(FLOOR).build(), at(Vec2::ZERO, -9)));
    commands.spawn((
        ShapeBuilder::with(&lane).stroke(pen(SLATE, 3.0)).build(),
        WallFromShape,
        STEEL,
    ));

    let divider = [(180, -305), (180, -70), (146, -30), (180, 10), (180, 130)];
    let divider = Wall::polyline(divider.map(|(x, y)| ivec2(x, y).as_vec2()));
    commands.spawn((rail(divider, SLATE), STEEL));
    commands.spawn((rail(Wall::segment(vec2(180.0, -70.0), vec2(180.0, 10.0)), SLATE), STEEL));
    // A ball from below swings it open. From above it lies on its stop, and is a wall.
    let flap =
        Mechanism::hinge().with_mass(0.05).with_spring(3000.0).with_rest(-0.3).with_stops(0.0, 1.0);
    let gate = (rail(Wall::segment(Vec2::ZERO, vec2(26.0, 30.0)), TEAL), at(vec2(180.0, 130.0), 0));
    commands.spawn((gate, flap, BounceMaterial::new(0.2), SmoothMotion::default()));
    let blade = Wall::capsule(vec2(-18.0, 0.0), vec2(18.0, 0.0), 2.5);
    commands.spawn((
        (block(blade, AMBER), at(vec2(124.0, 182.0), 0), STEEL, SmoothMotion::default()),
        Mechanism::hinge().with_mass(0.4).with_damping(40.0).with_travel(0.6),
    ));
    let drain = Wall::segment(TABLE.min, vec2(180.0, TABLE.min.y));
    commands.spawn((Drain, drain, WallSensor::Center));
    commands.spawn((
        (Plunger::default(), block(Wall::rectangle(24.0, 12.0), TEAL), at(PLUNGER, 1)),
        Mechanism::slider(Vec2::Y).with_mass(10.0).with_spring(6340.0).with_stops(-46.0, 0.0),
        (BounceMaterial::new(0.0), SmoothMotion::default()),
    ));

    // A hard plunge comes off this and drops among the bumpers, where it would run round to the drain.
    let rebound = Wall::segment(vec2(-58.0, 284.0), vec2(-56.0, 226.0)).one_way();
    commands.spawn((rail(rebound, TEAL), BounceMaterial::new(0.35)));
    let hole = (block(Wall::circle(13.0), SLATE), at(HOLE, -1));
    commands.spawn((Hole::default(), hole, Zone::default().capturing_below(600.0), Points(500)));
    // Weaker than gravity, so that it bends a ball's way and cannot keep it.
    let magnet = Attractor::new(3.5e5, 25.0).with_reach(80.0);
    commands.spawn((magnet, outlined(&Wall::circle(25.0), VIOLET), at(vec2(10.0, -45.0), -2)));
    build_ramp(&mut commands);

    for side in [-1.0, 1.0] {
        build_flipper_corner(side, &mut commands);
    }
    for place in [vec2(-50.0, 125.0), vec2(70.0, 125.0), vec2(10.0, 55.0)] {
        commands.spawn((
            (block(Wall::circle(23.0), CORAL), at(place, 0), Points(100)),
            (BounceResponse::Kick(260.0), BounceMaterial::new(0.6)),
            children![(filled(&Wall::circle(11.0), CORAL), at(Vec2::ZERO, 1))],
        ));
    }
    for x in [-56.0, -12.0, 32.0, 76.0] {
        let post = Wall::capsule(vec2(x, 195.0), vec2(x, 225.0), 4.0);
        commands.spawn((block(post, SLATE), STEEL));
    }
    for x in [-34.0, 10.0, 54.0] {
        let lamp = (block(Wall::circle(8.0), AMBER), at(vec2(x, 210.0), -1));
        commands.spawn((Rollover::default(), WallSensor::Edge, lamp));
    }
    for place in [vec2(175.0, 38.0), vec2(175.0, 70.0), vec2(175.0, 102.0)] {
        let target = Wall::capsule(vec2(0.0, -9.0), vec2(0.0, 9.0), 5.0);
        let looks = (filled(&target, VIOLET), at(place, 1));
        commands.spawn((target, Breakable::new(1).kept(), STEEL, Points(250), looks));
    }
}

/// From the left of the field, over the bumpers, and down to the right flipper.
fn build_ramp(commands: &mut Commands) {
    for offset in [-18.0, 18.0] {
        let (left, right) = (-100.0 + offset, 126.0 - offset);
        let side = Contour::new(vec2(left, -44.0))
            .line_to(vec2(left, 20.0))
            .arc_to(vec2(right, 20.0), -PI)
            .line_to(vec2(right, -88.0));
        commands.spawn((
            rail(Wall::path([side]), dim(TEAL)),
            BounceMaterial::new(0.1),
            ON_RAMP,
            at(Vec2::ZERO, 4),
        ));
    }
    // Each gate lets a ball through from its left.
    let gate =
        |x: f32, y: f32, half: f32| Wall::segment(vec2(x - half, y), vec2(x + half, y)).one_way();
    let down = (Zone::default().sending_to(BounceLayers::default()), ON_RAMP);
    commands.spawn((rail(gate(-100.0, -32.0, -10.0), AMBER), Zone::default().sending_to(ON_RAMP)));
    commands.spawn((gate(-100.0, -40.0, 18.0), down));
    let brake = down.0.with_boost(Boost::Set(vec2(0.0, -120.0)));
    commands.spawn((gate(126.0, -84.0, 18.0), brake, ON_RAMP, Points(1000)));
}

/// A flipper, the guide that feeds it, a kickback and a slingshot.
fn build_flipper_corner(side: f32, commands: &mut Commands) {
    let point = |x: f32, y: f32| vec2(side * x, y);
    let flipper = Flipper { side };
    let angle = |lift: f32| if side < 0.0 { lift } else { PI - lift };
    let coil =
        FlipperCoil::new(angle(-0.5), angle(0.45)).with_rise(20.0, 900.0).with_return(12.0, 350.0);
    let bat = Wall::capsule(Vec2::ZERO, vec2(58.0, 0.0), 7.0);
    let pose = at(point(FLIPPER_PIVOT.x, FLIPPER_PIVOT.y), 1)
        .with_rotation(Quat::from_rotation_z(coil.rest));
    let rubber = BounceMaterial::new(0.4).with_falloff(0.002).with_friction(0.3);
    commands.spawn((flipper, filled(&bat, TEAL), bat, rubber, coil, pose));

    let guide = Contour::new(point(152.0, -95.0))
        .line_to(point(152.0, -160.0))
        .arc_to(point(131.0, -194.5), -side * 1.07)
        .line_to(point(70.0, -227.8));
    commands.spawn((rail(Wall::path([guide]), SLATE), BounceMaterial::new(0.2)));

    let spring = block(Wall::rectangle(20.0, 8.0), CORAL);
    let kick = (BounceResponse::Kick(750.0), BounceMaterial::new(0.0), Breakable::new(1).kept());
    commands.spawn((Kickback, spring, kick, at(point(166.0, -160.0), 1)));

    let (top, toe) = (point(120.0, -110.0), point(84.0, -183.0));
    commands.spawn((block(Wall::polygon([top, point(120.0, -163.0), toe]), SLATE), STEEL));
    let band = Wall::segment(top.lerp(toe, 0.1), top.lerp(toe, 0.9));
    let kick = (BounceResponse::Kick(220.0), BounceMaterial::new(0.6), Points(10));
    commands.spawn((rail(band, CORAL), kick, at(point(-3.0, 1.5), 1)));
}

//! The table: every wall, and what it is made of.

use core::f32::consts::PI;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::*;
use carom_examples::*;

pub const TABLE: Rect = Rect { min: vec2(-180.0, -305.0), max: vec2(210.0, 300.0) };
pub const PLUNGER: Vec2 = vec2(195.0, -250.0);
pub const FLIPPER_PIVOT: Vec2 = vec2(72.0, -235.0);
const STEEL: BounceMaterial = BounceMaterial::new(0.45);

/// `side` is -1 on the left and 1 on the right.
#[derive(Component)]
pub struct Flipper {
    pub side: f32,
    pub is_raised: bool,
}

impl Flipper {
    pub fn angle(&self) -> f32 {
        let lift = if self.is_raised { 0.45 } else { -0.5 };
        if self.side < 0.0 { lift } else { PI - lift }
    }
}

#[derive(Component, Default)]
pub struct Plunger {
    pub is_held: bool,
    /// From 0 to 1.
    pub pull: f32,
}

/// What a hit on this wall is worth.
#[derive(Component)]
pub struct Points(pub u32);

#[derive(Component, Default)]
pub struct Rollover {
    pub is_lit: bool,
}

#[derive(Component)]
pub struct Drain;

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
    let gate = Wall::segment(vec2(180.0, 130.0), vec2(206.0, 160.0)).one_way();
    commands.spawn((rail(gate, TEAL), STEEL));
    let drain = Wall::segment(TABLE.min, vec2(180.0, TABLE.min.y));
    commands.spawn((Drain, drain, WallSensor::Center));
    commands.spawn((
        (Plunger::default(), block(Wall::rectangle(24.0, 12.0), TEAL), at(PLUNGER, 1)),
        (WallDrive::default(), BounceMaterial::new(0.0)),
    ));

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

/// A flipper, the guide that feeds it, a kickback and a slingshot.
fn build_flipper_corner(side: f32, commands: &mut Commands) {
    let point = |x: f32, y: f32| vec2(side * x, y);
    let flipper = Flipper { side, is_raised: false };
    let bat = Wall::capsule(Vec2::ZERO, vec2(58.0, 0.0), 7.0);
    let pose = at(point(FLIPPER_PIVOT.x, FLIPPER_PIVOT.y), 1)
        .with_rotation(Quat::from_rotation_z(flipper.angle()));
    let rubber = BounceMaterial::new(0.25).with_friction(0.08);
    commands.spawn((flipper, filled(&bat, TEAL), bat, rubber, WallDrive::default(), pose));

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

//! Three holes. The green, the cup and the loop are meshes, and `WallFromMesh` makes walls of them as they are drawn.

use core::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use carom_examples::stage::{Models, sheet};
use carom_examples::{AMBER, CHALK, CORAL, NIGHT, VIOLET};

pub const HOLES: usize = 3;
pub const TEE: Vec3 = vec3(-5.0, 0.0, 0.0);
const HALF: Vec2 = vec2(6.0, 1.75);
/// The side of a square of the green's mesh.
const CELL: f32 = 0.25;
const CUP_RADIUS: f32 = 0.22;
const CUP_DEPTH: f32 = 0.35;
const GRASS: Color = Color::srgb_u8(70, 170, 90);
const MOWN: Color = Color::srgb_u8(56, 150, 80);
const WOOD: Color = Color::srgb_u8(214, 170, 116);
const BOARDS: BounceMaterial = BounceMaterial::new(0.9).with_friction(0.1);

/// The middle of a cup's mouth.
pub fn cup(hole: usize) -> Vec3 {
    let place = [vec2(4.75, -0.5), vec2(4.5, 0.5), vec2(4.5, 0.5)][hole];
    vec3(place.x, height(hole, place), place.y)
}

/// It is level round the tee and the cup.
fn height(hole: usize, at: Vec2) -> f32 {
    let ease = |share: f32| EaseFunction::SmoothStep.sample_clamped(share);
    let mound = |middle: Vec2, radius: f32| ease(1.0 - at.distance(middle) / radius);
    match hole {
        0 => {
            0.45 * mound(vec2(-2.25, 0.75), 1.6) - 0.25 * mound(vec2(-0.25, -0.75), 1.3)
                + 0.6 * ease((at.x - 1.0) / 2.5)
        }
        1 => 0.3 * mound(vec2(2.5, -1.25), 1.5),
        _ => 0.0,
    }
}

pub fn build(hole: usize, course: &mut ChildSpawnerCommands, models: &mut Models) {
    let cup = cup(hole);
    let place = |column: u32, row: u32| CELL * uvec2(column, row).as_vec2() - HALF;
    let point = |column, row| place(column, row).extend(height(hole, place(column, row))).xzy();
    let is_at_cup =
        |column, row| (place(column, row) + CELL / 2.0 - cup.xz()).abs().max_element() < CELL;
    // It is mown in stripes, which show its shape.
    for (parity, grass) in [(0, GRASS), (1, MOWN)] {
        let skips = |column: u32, row| is_at_cup(column, row) || column.div_ceil(2) % 2 != parity;
        course.spawn((
            models.matt(sheet((2.0 * HALF / CELL).as_uvec2().into(), point, skips), grass),
            Transform::default(),
        ));
    }

    // The gap in the green is square. A collar fills it, down to the round cup.
    let round = |column: u32| Vec2::from_angle(TAU * (column % 32) as f32 / 32.0).extend(0.0).xzy();
    let collar = |column, row| {
        round(column) * if row == 0 { CUP_RADIUS } else { CELL / round(column).abs().max_element() }
    };
    let well = |column, row: u32| {
        round(column) * [CUP_RADIUS, CUP_RADIUS, 0.0][row as usize]
            - Vec3::Y * CUP_DEPTH * row.min(1) as f32
    };
    let at_cup = Transform::from_translation(cup);
    course.spawn((models.matt(sheet([32, 1], collar, |_, _| false), GRASS), at_cup));
    course.spawn((models.matt(sheet([32, 2], well, |_, _| false), NIGHT), at_cup));
    course.spawn((
        Wall::cylinder(CUP_RADIUS, 0.2),
        Zone::default().capturing(),
        Transform::from_translation(cup - Vec3::Y * (CUP_DEPTH - 0.05)),
    ));

    let corners =
        [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)];
    for &[from, to] in corners.map(|corner| corner * (HALF + 0.05)).array_windows() {
        // Short boards follow the slope.
        for piece in 0..12_u8 {
            let [start, end] = [piece, piece + 1].map(|rank| from.lerp(to, f32::from(rank) / 12.0));
            course.spawn(board(
                models,
                start,
                end,
                height(hole, start).max(height(hole, end)) + 0.3,
            ));
        }
    }
    match hole {
        1 => windmill(course, models),
        2 => vertical_loop(course, models),
        _ => {}
    }
}

fn board(models: &mut Models, from: Vec2, to: Vec2, top: f32) -> impl Bundle + use<> {
    let middle = from.midpoint(to).extend(top / 2.0 - 0.25).xzy();
    let pose = Transform::from_translation(middle)
        .with_rotation(Quat::from_rotation_y(-(to - from).to_angle()));
    (models.block(Cuboid::new(from.distance(to) + 0.14, top + 0.5, 0.14), WOOD), BOARDS, pose)
}

/// A door in a wall across the green, and sails that sweep past it.
fn windmill(course: &mut ChildSpawnerCommands, models: &mut Models) {
    for side in [-1.0, 1.0] {
        course.spawn(board(models, vec2(0.0, 0.7 * side), vec2(0.0, HALF.y * side), 0.3));
        course.spawn((
            models.block(Cuboid::new(1.0, 0.6, 0.35), CHALK),
            BOARDS,
            Transform::from_xyz(0.0, 0.3, 0.525 * side),
        ));
    }
    course.spawn((
        models.block(Cuboid::new(1.0, 1.3, 1.4), CHALK),
        BOARDS,
        Transform::from_xyz(0.0, 1.25, 0.0),
    ));
    course.spawn((models.matt(Cone::new(1.0, 0.9), CORAL), Transform::from_xyz(0.1, 2.35, 0.0)));
    let drive = WallDrive::default().with_spin(1.1).about(Vec3::X);
    let mut hub = course.spawn((
        models.block(Sphere::new(0.16), AMBER),
        drive,
        SmoothMotion::default(),
        Transform::from_xyz(-1.0, 1.5, 0.0),
    ));
    for quarter in 0..4_u8 {
        let turn = Quat::from_rotation_x(FRAC_PI_2 * f32::from(quarter));
        let pose = Transform::from_translation(turn * Vec3::Y * 0.78).with_rotation(turn);
        hub.with_child((models.block(Cuboid::new(0.05, 1.3, 0.34), AMBER), BOARDS, pose));
    }
}

/// One turn of a gutter, which is the only way along the green.
fn vertical_loop(course: &mut ChildSpawnerCommands, models: &mut Models) {
    const RADIUS: f32 = 0.7;
    const SHIFT: f32 = 0.8;
    // Its section, as a place across it and a height over its floor.
    let section = [vec2(-0.36, 0.2), vec2(-0.34, 0.0), vec2(0.34, 0.0), vec2(0.36, 0.2)];
    let point = |column: u32, row: u32| {
        let (share, across) = (column as f32 / 160.0, section[row as usize]);
        let (sin, cos) = ops::sin_cos(TAU * share);
        let along = EaseFunction::SmoothStep.sample_clamped(share);
        // It is sunk a little, so that its ends make no step.
        vec3(sin, -cos, 0.0) * (RADIUS - across.y)
            + vec3(0.0, RADIUS - 0.001, SHIFT * along + across.x)
    };
    course.spawn((
        models.matt(sheet([160, 3], point, |_, _| false), VIOLET),
        BounceMaterial::new(0.0).with_friction(0.5),
        Transform::default(),
    ));
    for (from, to) in [
        (vec2(-2.6, HALF.y), vec2(-0.9, 0.42)),
        (vec2(-0.9, 0.42), vec2(-0.85, 0.42)),
        (vec2(-2.6, -HALF.y), vec2(-0.9, -0.42)),
        (vec2(-0.9, -0.42), vec2(0.0, -0.42)),
    ] {
        course.spawn(board(models, from, to, 0.25));
    }
}

//! The debug drawing.

use bevy::gizmos::{GizmoAsset, GizmoPlugin};
use bevy_carom3d::debug::{CaromDebug, CaromDebugPlugin};

use crate::prelude::*;

/// The points that are drawn for one wall, in the wall's own frame.
fn points_drawn(wall: &Wall, outlines: bool, normals: bool) -> Vec<Vec3> {
    let drawing =
        (TaskPoolPlugin::default(), AssetPlugin::default(), bevy::mesh::MeshPlugin, GizmoPlugin);
    let mut sim = Sim::with((drawing, CaromPlugins::default(), CaromDebugPlugin::default()));
    let mut debug = sim.world_mut().resource_mut::<CaromDebug>();
    (debug.outlines, debug.normals, debug.mark_size) = (outlines, normals, 0.25);
    let pose = at(3.0, -2.0, 5.0).with_rotation(Dice::new(4).rotation());
    sim.spawn((wall.clone(), pose));
    let drawings = sim.steps(2).world().resource::<Assets<GizmoAsset>>();
    drawings
        .iter()
        .flat_map(|(_, it)| it.list_positions.iter().chain(&it.strip_positions))
        // Bevy ends each strip with a NaN.
        .filter(|point| !point.is_nan())
        .map(|&point| pose.rotation.inverse() * (point - pose.translation))
        .collect()
}

#[test]
fn outlines_lie_on_a_turned_wall_and_normals_show_the_sides_that_block() {
    // The height of a point above the nearest face of each shape.
    let sphere: fn(Vec3) -> f32 = |at| at.length() - 2.0;
    let cuboid = |at: Vec3| (at.abs() - vec3(1.0, 2.0, 3.0)).max_element();
    let cylinder = |at: Vec3| (at.xz().length() - 1.5).max(at.y.abs() - 2.0);
    let slope = |at: Vec3| at.dot(vec3(-0.6, 0.8, 0.0));
    for (wall, height, blocks_behind) in [
        (Wall::sphere(2.0), sphere, false),
        (Wall::sphere(2.0).hollow(), sphere, true),
        (Wall::cuboid(2.0, 4.0, 6.0), cuboid, false),
        (Wall::cuboid(2.0, 4.0, 6.0).hollow(), cuboid, true),
        (Wall::cylinder(1.5, 4.0), cylinder, false),
        (terrain([3, 2], |x, _| 0.75 * x), slope, true),
        (terrain([3, 2], |x, _| 0.75 * x).one_way(), slope, false),
    ] {
        assert_eq!(points_drawn(&wall, false, false), []);
        let outline = points_drawn(&wall, true, false);
        assert!(outline.len() >= 24, "{wall:?}");
        outline.into_iter().for_each(|point| assert_close(height(point), 0.0, 1.0e-4));
        let normals = points_drawn(&wall, false, true);
        assert!(!normals.is_empty(), "{wall:?}");
        for line in normals.chunks(2) {
            assert_close(height(line[0]), if blocks_behind { -0.25 } else { 0.0 }, 1.0e-4);
            assert_close(height(line[1]), 0.25, 1.0e-4);
        }
    }
}

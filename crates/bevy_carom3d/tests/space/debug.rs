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
fn outlines_lie_on_a_turned_wall_and_normals_point_out_of_it() {
    // Each comes with the height of a point above its nearest face, and whether it has a flat face.
    let walls: [(Wall, fn(Vec3) -> f32, bool); 4] = [
        (Wall::sphere(2.0), |at| at.length() - 2.0, false),
        (Wall::cuboid(2.0, 4.0, 6.0), |at| (at.abs() - vec3(1.0, 2.0, 3.0)).max_element(), true),
        (Wall::cylinder(1.5, 4.0), |at| (at.xz().length() - 1.5).max(at.y.abs() - 2.0), true),
        (terrain([3, 2], |x, _| 0.75 * x), |at| at.dot(vec3(-0.6, 0.8, 0.0)), true),
    ];
    for (wall, height, has_flat) in walls {
        assert_eq!(points_drawn(&wall, false, false), []);
        let outline = points_drawn(&wall, true, false);
        assert!(outline.len() >= 24, "{wall:?}");
        outline.into_iter().for_each(|point| assert_close(height(point), 0.0, 1.0e-4));
        let normals = points_drawn(&wall, false, true);
        assert_eq!(!normals.is_empty(), has_flat, "{wall:?}");
        for line in normals.chunks(2) {
            assert_close(height(line[0]), 0.0, 1.0e-4);
            assert_close(height(line[1]), 0.25, 1.0e-4);
        }
    }
}

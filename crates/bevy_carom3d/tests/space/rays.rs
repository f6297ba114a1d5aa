//! Lines, swept spheres and overlaps.

use crate::prelude::*;

/// The distance to a shape's surface in its own frame, which is negative inside.
fn distance(shape: usize, point: Vec3) -> f32 {
    let of_box = |over: Vec3| over.max(Vec3::ZERO).length() + over.max_element().min(0.0);
    match shape {
        0 => of_box(point.abs() - vec3(1.0, 0.5, 1.5)),
        1 => point.length() - 1.0,
        2 => point.with_y((point.y.abs() - 1.0).max(0.0)).length() - 0.5,
        3 => of_box(vec3(point.xz().length() - 1.0, point.y.abs() - 0.7, -9.0)),
        _ => (point.abs() - vec3(1.0, 0.0, 1.0)).max(Vec3::ZERO).length(),
    }
}

#[test]
fn casts_and_nearest_points_agree_with_a_march_through_the_distance_field() {
    let walls = [
        Wall::cuboid(2.0, 1.0, 3.0),
        Wall::sphere(1.0),
        Wall::capsule(Vec3::NEG_Y, Vec3::Y, 0.5),
        Wall::cylinder(1.0, 1.4),
        terrain([2, 2], |_, _| 0.0),
    ];
    let mut dice = Dice::new(5);
    for (shape, wall) in walls.into_iter().enumerate() {
        let (mut sim, turn, mut count) = (Sim::new(), dice.rotation(), 0);
        sim.spawn((wall, Transform::from_rotation(turn)));
        let gap = |point: Vec3| distance(shape, turn.inverse() * point);
        for rank in 0..300 {
            let (from, radius) = (5.0 * dice.direction(), [0.0, 0.3][rank % 2]);
            let way = Dir3::new(dice.point(1.5) - from).unwrap();
            let marched = (0..3000)
                .fold(0.0, |gone: f32, _| (gone + gap(from + way * gone) - radius).min(20.0));
            let cast = Cast::ray(from, way, 20.0).with_radius(radius);
            let (hit, near, within) = sim.ask(move |walls: WallQuery| {
                (
                    walls.nearest_hit(cast, CastFilter::default()),
                    walls.nearest_point(from, 9.0, CastFilter::default()).unwrap(),
                    [3.6, 4.1, 4.4].map(|reach| {
                        !walls.in_sphere(from, reach, CastFilter::default()).is_empty()
                    }),
                )
            });
            assert_close(near.distance, gap(from), 1.0e-4);
            assert_eq!(within, [3.6, 4.1, 4.4].map(|reach| gap(from) < reach));
            // The march through a sheet only creeps up to it, and may round its way past.
            if shape < 4 || radius > 0.0 {
                assert_close(hit.map_or(20.0, |hit| hit.distance), marched, 2.0e-3);
            }
            if let Some(hit) = hit {
                assert_close(gap(hit.point), 0.0, 1.0e-4);
                assert_close(gap(hit.point + 0.1 * hit.normal), 0.1, 1.0e-3);
                count += 1;
            }
        }
        assert!(count > 50, "{count} hits on shape {shape}");
    }
}

#[test]
fn hit_names_its_triangle_by_its_place_in_the_mesh() {
    let mut sim = Sim::new();
    sim.spawn(terrain([4, 4], |x, _| 0.1 * x * x));
    for square in 0..16 {
        for (half, offset) in [(0, 0.2), (1, 0.8)] {
            let from =
                vec3((square % 4) as f32 - 2.0 + offset, 5.0, (square / 4) as f32 - 2.0 + offset);
            let hit = sim.ask(move |walls: WallQuery| {
                walls.nearest_hit(Cast::ray(from, Dir3::NEG_Y, 9.0), CastFilter::default())
            });
            assert_eq!(hit.unwrap().triangle, Some(2 * square + half));
        }
    }
}

#[test]
fn beam_in_a_room_ends_where_the_unfolded_line_does() {
    let mut sim = Sim::new();
    sim.spawn(Wall::cuboid(2.0, 2.0, 2.0).hollow());
    let end = vec3(4.5, 2.2, -6.1);
    let beam = sim.ask(move |walls: WallQuery| {
        walls.beam(Cast::between(Vec3::ZERO, end), 20, CastFilter::default())
    });
    assert_eq!(beam.hits.len(), 6);
    assert_near(*beam.branches[0].last().unwrap(), vec3(0.5, -0.2, 0.1), 1.0e-4);
}

#[test]
fn ray_component_and_overlaps_see_balls_and_walls() {
    let mut sim = Sim::new();
    let ball = sim.ball(Ball::new(1.0), vec3(0.0, 0.6, -5.0), Vec3::ZERO);
    let wall = sim.spawn((Wall::cuboid(2.0, 2.0, 2.0), at(0.0, 0.0, -9.0)));
    let ray = sim.spawn(BoxRay::new(Dir3::NEG_Z, 20.0));
    assert_close(sim.steps(1).get::<BoxRayHits>(ray).hits[0].distance, 8.0, 1.0e-5);
    sim.ask(move |walls: WallQuery| {
        let (cast, all) =
            (Cast::ray(Vec3::ZERO, Dir3::NEG_Z, 20.0), CastFilter::default().with_balls());
        let hits: Vec<_> = walls
            .all_hits(cast, all)
            .iter()
            .map(|hit| (hit.entity, (hit.distance * 100.0).round()))
            .collect();
        assert_eq!(hits, [(ball, 420.0), (wall, 800.0)]);
        assert_eq!(walls.at_point(vec3(0.9, 0.9, -8.1), all), [wall]);
        // Turned by 45°, a unit cube reaches √½ from its middle.
        let cube = |x: f32, turn: f32| {
            walls
                .in_box(
                    Isometry3d::new(vec3(x, 0.0, -9.0), Quat::from_rotation_y(turn)),
                    Vec3::ONE,
                    all,
                )
                .len()
        };
        assert_eq!(
            [cube(1.6, 0.0), cube(1.6, 0.785), cube(1.75, 0.785), cube(0.0, 0.3)],
            [0, 1, 0, 1]
        );
    });
}

//! The manual's table of awkward rays, row by row.

use crate::*;

#[test]
fn ray_along_a_face_hits_the_corner_ahead() {
    let mut sim = alone();
    sim.block(0.0, 0.0);
    for y in [10.0, -10.0] {
        assert_hit(sim.nearest(line((-50.0, y), (50.0, y))), 40.0, (-10.0, y), (-1.0, 0.0));
        assert_eq!(sim.nearest(line((0.0, y), (50.0, y))), None);
    }
}

#[test]
fn ray_along_a_segment_hits_its_near_end() {
    let mut sim = alone();
    sim.spawn(segment((-10.0, 0.0), (10.0, 0.0)));
    assert_hit(sim.nearest(line((-50.0, 0.0), (50.0, 0.0))), 40.0, (-10.0, 0.0), (-1.0, 0.0));
    assert_hit(sim.nearest(line((50.0, 0.0), (-50.0, 0.0))), 40.0, (10.0, 0.0), (1.0, 0.0));
}

#[test]
fn ray_through_a_corner_hits_the_side_that_faces_it_most() {
    let mut sim = alone();
    sim.block(0.0, 0.0);
    assert_hit(sim.nearest(line((-50.0, 40.0), (30.0, -20.0))), 50.0, (-10.0, 10.0), (-1.0, 0.0));
    assert_hit(sim.nearest(line((-40.0, 50.0), (20.0, -30.0))), 50.0, (-10.0, 10.0), (0.0, 1.0));
    let graze = line((-40.0, -30.0), (20.0, 50.0));
    assert_hit(sim.nearest(graze), 50.0, (-10.0, 10.0), (-1.0, 0.0));
}

#[test]
fn ray_down_a_seam_hits_the_outer_face_however_the_tiles_are_turned() {
    let mut dice = Dice::new(4);
    for round in 0..90 {
        let mut sim = alone();
        let (scale, shift) = [(1.0, 0.0), (0.01, 0.0), (1.0, 5000.0)][round % 3];
        let turn = if round < 3 { Quat::IDENTITY } else { dice.rotation() };
        let place = |x, y| turn * vec3(x, y, 0.0) * scale + vec3(shift, shift, 0.0);
        for x in [-10.0, 10.0] {
            let pose = Transform::from_translation(place(x, -10.0)).with_rotation(turn);
            sim.spawn((Wall::rectangle(20.0 * scale, 20.0 * scale), pose));
        }
        for (x, radius) in [(0.0, 0.0), (30.0, 0.0), (-30.0, 0.0), (0.0, 4.0), (30.0, 4.0)] {
            let (from, to) = (place(x, 40.0 + radius), place(-x, radius - 40.0));
            let hit = sim.nearest(Cast::between(from.xy(), to.xy()).with_radius(radius * scale));
            assert_near(hit.unwrap().point, place(0.0, 0.0).xy(), NEAR * scale + 1.0e-6 * shift);
            assert_near(hit.unwrap().normal, (turn * Vec3::Y).xy(), NEAR);
        }
    }
}

#[test]
fn ray_that_starts_on_a_solid_hits_it_only_going_in() {
    let mut sim = alone();
    let tiles = [sim.block(-10.0, -10.0), sim.block(10.0, -10.0)];
    // On a face, on the seam, and on an outer corner.
    for (x, lean) in [(5.0, 0.0), (0.0, 0.0), (0.0, 9.0), (20.0, -9.0)] {
        let hit = sim.nearest(line((x, 0.0), (x + lean, -50.0)));
        assert_hit(hit, 0.0, (x, 0.0), (0.0, 1.0));
        assert!(tiles.contains(&hit.unwrap().entity));
        for lean in [-9.0, 0.0, 9.0] {
            assert_eq!(sim.nearest(line((x, 0.0), (x + lean, 50.0))), None);
        }
    }
    assert_eq!(sim.nearest(line((20.0, 0.0), (29.0, -50.0))), None);
}

#[test]
fn ray_that_starts_on_a_circle_hits_it_only_going_in() {
    let mut sim = alone();
    sim.spawn(Wall::circle(5.0));
    for (x, y) in [(5.0, 0.0), (0.0, -5.0), (3.0, 4.0)] {
        assert_hit(sim.nearest(line((x, y), (0.0, 0.0))), 0.0, (x, y), (0.2 * x, 0.2 * y));
        assert_eq!(sim.nearest(line((x, y), (2.0 * x, 2.0 * y))), None);
    }
}

#[test]
fn ray_that_starts_on_a_wall_with_two_sides_leaves_it_either_way() {
    let mut sim = alone();
    sim.spawn(floor());
    assert_eq!(sim.nearest(line((0.0, 0.0), (5.0, 50.0))), None);
    assert_eq!(sim.nearest(line((0.0, 0.0), (5.0, -50.0))), None);
}

#[test]
fn ray_that_ends_on_a_wall_hits_it() {
    let mut sim = alone();
    sim.block(50.0, 0.0);
    for y in -9..=9 {
        let y = y as f32;
        let wanted = vec2(40.0, y - 3.0).length();
        assert_hit(sim.nearest(line((0.0, 3.0), (40.0, y))), wanted, (40.0, y), (-1.0, 0.0));
        let thick = line((-2.0, 3.0), (38.0, y)).with_radius(2.0);
        assert_hit(sim.nearest(thick), wanted, (40.0, y), (-1.0, 0.0));
        assert_eq!(sim.all(thick).len(), 1);
    }
}

#[test]
fn circle_that_overlaps_a_wall_hits_it_only_going_deeper() {
    let mut sim = alone();
    sim.block(0.0, -10.0);
    let cast = |to| line((0.0, 3.0), to).with_radius(5.0);
    assert_hit(sim.nearest(cast((9.0, 0.0))), 0.0, (0.0, 0.0), (0.0, 1.0));
    assert_eq!(sim.nearest(cast((50.0, 3.0))), None);
    assert_eq!(sim.nearest(cast((9.0, 50.0))), None);
}

#[test]
fn circle_that_slides_along_tiles_hits_none() {
    let mut sim = alone();
    (0..5).for_each(|tile| _ = sim.block(20.0 * tile as f32, -10.0));
    let cast = line((-50.0, 5.0), (150.0, 5.0)).with_radius(5.0);
    assert_eq!((sim.nearest(cast), sim.all(cast)), (None, vec![]));
}

#[test]
fn ray_of_no_length_hits_nothing_but_knows_what_it_is_in() {
    let mut sim = alone();
    let block = sim.block(0.0, 0.0);
    for cast in [line((1.0, 1.0), (1.0, 1.0)), Cast::ray(Vec2::ONE, Dir2::Y, 0.0)] {
        assert_eq!((sim.nearest(cast), sim.nearest(cast.with_radius(30.0))), (None, None));
        assert_eq!(sim.beam(cast, 3).hits, []);
        let inside = sim.nearest(cast.with_inside()).unwrap();
        assert_eq!((inside.entity, inside.normal.length()), (block, 1.0));
    }
    assert_eq!(sim.nearest(Cast::ray(vec2(-10.0, 0.0), Dir2::X, 0.0)), None);
    assert_eq!(sim.steps(1).take::<InputRejected>(), []);
}

#[test]
fn negative_zero_is_zero() {
    let mut sim = alone();
    sim.block(50.0, 10.0);
    sim.block(-10.0, -50.0);
    for way in [vec2(1.0, -0.0), vec2(-0.0, -1.0)] {
        let cast = Cast::ray(Vec2::splat(-0.0), Dir2::new_unchecked(way), f32::INFINITY);
        assert_hit(sim.nearest(cast), 40.0, (40.0 * way).into(), (-way).into());
    }
}

#[test]
fn bad_ray_gets_no_hit_and_one_report_that_names_it() {
    let faults = [
        (BoxRay::new(Dir2::X, f32::NAN), at(0.0, 0.0)),
        (BoxRay::new(Dir2::X, -1.0), at(0.0, 0.0)),
        (BoxRay::default().with_radius(f32::INFINITY), at(0.0, 0.0)),
        (BoxRay::default().with_offset(Vec2::NAN), at(0.0, 0.0)),
        (BoxRay::default(), at(f32::INFINITY, 0.0)),
        (BoxRay::default(), Transform::from_scale(Vec3::ZERO)),
    ];
    for bad in faults {
        let mut sim = alone();
        sim.block(50.0, 0.0);
        let ray = sim.spawn(BoxRay::default());
        sim.steps(1).entity(ray).insert(bad);
        assert_eq!(sim.steps(5).get::<BoxRayHits>(ray), &BoxRayHits::default());
        let named: Vec<_> = sim.take::<InputRejected>().iter().map(|it| it.entity).collect();
        assert_eq!(named, [ray]);
        sim.entity(ray).insert((BoxRay::default(), at(0.0, 0.0)));
        assert_eq!(sim.steps(1).get::<BoxRayHits>(ray).hits.len(), 1);
    }
}

#[test]
fn bad_query_gets_no_hit_and_one_report_that_names_the_caster() {
    let mut sim = alone();
    sim.block(50.0, 0.0);
    let caster = sim.spawn(());
    sim.add_systems(Update, move |walls: WallQuery| {
        let (cast, filter) = (line((0.0, 0.0), (f32::NAN, 0.0)), CastFilter::default());
        assert_eq!(walls.nearest_hit(cast, filter.cast_by(caster)), None);
        assert_eq!(walls.all_hits(cast, filter.cast_by(caster)), []);
        assert_eq!(walls.beam(cast, 2, filter.cast_by(caster)), BeamPath::default());
    });
    let named: Vec<_> = sim.steps(600).take::<InputRejected>().iter().map(|it| it.entity).collect();
    assert_eq!(named, [caster]);
    sim.query(|walls| {
        assert_eq!(walls.in_circle(Vec2::NAN, 99.0, default()), []);
        assert_eq!(walls.in_box(Vec2::ZERO, Vec2::NEG_ONE, default()), []);
        assert_eq!(walls.nearest_point(Vec2::ZERO, f32::NAN, default()), None);
    });
}

/// The index lists an upright box once, and a polygon that starts at another corner side by side.
#[test]
fn rays_at_corners_meet_a_box_as_they_meet_the_same_polygon() {
    let mut dice = Dice::new(11);
    for middle in [Vec2::ZERO, vec2(7000.0, -3000.0)] {
        let (mut boxes, mut polygons, mut corners) = (alone(), alone(), Vec::new());
        for _ in 0..40 {
            let centre = middle + (dice.point(10.0)).round() * 16.0;
            let half = vec2(dice.range(1.0, 3.0), dice.range(1.0, 3.0)).round() * 8.0;
            let outline = [(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .map(|corner| half * Vec2::from(corner));
            boxes.spawn((Wall::rectangle(2.0 * half.x, 2.0 * half.y), at(centre.x, centre.y)));
            polygons.spawn((Wall::polygon(outline.to_vec()), at(centre.x, centre.y)));
            corners.extend(outline.map(|corner| centre + corner));
        }
        let mut near_a_corner = || {
            let miss = [0.0, 0.0, 1.0e-5, 1.0e-3, 0.02, 30.0][dice.usize(..6)];
            corners[dice.usize(..corners.len())] + dice.point(miss)
        };
        let casts: Vec<Cast> = (0..20_000)
            .map(|rank| {
                let radius = if rank % 8 == 0 { 3.0 } else { 0.0 };
                Cast::between(near_a_corner(), near_a_corner()).with_radius(radius)
            })
            .collect();
        let distances = |sim: &mut Sim| {
            let casts = casts.clone();
            sim.ask(move |walls: WallQuery| -> Vec<Vec<f32>> {
                let hits = |&cast| walls.all_hits(cast, CastFilter::default());
                casts
                    .iter()
                    .map(|cast| hits(cast).iter().map(|hit| hit.distance).collect())
                    .collect()
            })
        };
        let (found, wanted) = (distances(&mut boxes), distances(&mut polygons));
        assert!(wanted.iter().flatten().count() > casts.len());
        for ((found, wanted), cast) in found.iter().zip(&wanted).zip(&casts) {
            assert_eq!(found, wanted, "{cast:?}");
        }
    }
}

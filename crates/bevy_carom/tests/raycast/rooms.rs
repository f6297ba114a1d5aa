//! No beam leaves a closed room.

use crate::*;

#[test]
fn beams_aimed_within_roundings_of_a_corner_stay_in_a_triangle() {
    let mut dice = Dice::new(1);
    for case in 0..600 {
        let centre = dice.direction() * [0.0, 3000.0, 100_000.0][case % 3];
        let turn = dice.direction();
        let corners = [vec2(300.0, 0.0), vec2(-150.0, 260.0), vec2(-150.0, -260.0)]
            .map(|it| centre + turn.rotate(it) + dice.point(100.0));
        let sides = [0, 1, 2].map(|it| (corners[it], corners[(it + 1) % 3]));
        let mut sim = alone();
        match case / 3 % 4 {
            0 | 1 => _ = sim.spawn(Wall::polygon(corners).hollow()),
            2 => sides.into_iter().for_each(|(a, b)| _ = sim.spawn(Wall::segment(a, b))),
            _ => {
                let outer = corners.map(|it| centre + 3.0 * (it - centre));
                sim.spawn(Wall::path(
                    [outer, corners]
                        .map(|it| Contour::new(it[0]).line_to(it[1]).line_to(it[2]).close()),
                ));
            }
        }
        let (radius, rounding) =
            (if case / 3 % 4 == 1 { 2.0 } else { 0.0 }, (centre.length() + 400.0) * f32::EPSILON);
        sim.query(|walls| {
            for _ in 0..500 {
                let aim = corners[dice.usize(..3)]
                    + dice.point(100.0 * rounding) * [1.0, 0.1, 0.01][dice.usize(..3)];
                let origin = (corners[0] + corners[1] + corners[2]) / 3.0 + dice.point(20.0);
                let cast =
                    Cast::ray(origin, Dir2::new(aim - origin).unwrap(), 4000.0).with_radius(radius);
                for &point in walls.beam(cast, 40, default()).branches.iter().flatten() {
                    let is_in = sides
                        .iter()
                        .all(|&(a, b)| (b - a).normalize().perp_dot(point - a) > -8.0 * rounding);
                    assert!(is_in, "case {case}: {cast:?} left {corners:?} for {point}");
                }
            }
        });
    }
}
